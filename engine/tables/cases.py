"""A table's assigned rows as the training, validation and test cases of a Split."""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Schema, check_spread
from engine.data.features import Feature
from engine.data.source import Split
from engine.tables.leakage import find_leakage
from engine.tables.matching import values_for
from engine.tables.partition import TEST, TRAIN, VALIDATION
from engine.tables.repeats import count_seen
from engine.tables.splitting import Assignment
from engine.tables.table import Table
from engine.tables.weighting import row_weights


def make_split(
    table: Table, second: Table | None, schema: Schema, target: Feature, assignment: Assignment
) -> Split:
    """If there is a second table, it validates."""
    cases, (parts, words) = _Cases(table, schema, target), assignment
    _check_varies(target, cases.outcome[cases.rows], "every row")
    rows = (cases.rows[parts[cases.rows] == part] for part in (TRAIN, VALIDATION, TEST))
    train, validation, test = map(cases.take, rows)
    dropped, weightless, seen = cases.dropped, cases.weightless, 0
    if second is not None:
        others = _Cases(second, schema, target)
        validation, dropped = others.take(others.rows), dropped + others.dropped
        weightless += others.weightless
        words += f", with {second.name} for validation"
        if seen := count_seen(train, validation):
            words += f"; {seen:,} of its {len(validation):,} rows repeat training rows"
            words += ", which flatters the scores"
    if not (len(train) and len(validation)):
        raise InputError(
            f"The {len(cases.rows):,} rows with a target leave none for "
            f"{'validation' if len(train) else 'training'} when they are split {words}."
        )
    if schema.classes:
        _check_varies(target, train.outcome, f"every training row when the table is split {words}")
    check_spread(train)  # here, so that the open experiment is kept
    leakage = find_leakage(train)
    split = Split(train, validation, test, method=words, leakage=leakage, repeated=seen)
    return replace(split, dropped=dropped, weightless=weightless)


class _Cases:
    """The rows of a table that have an outcome and some weight. Columns are copied only when a part is taken."""

    def __init__(self, table: Table, schema: Schema, target: Feature) -> None:
        self._schema = schema
        table.require([*schema.feature_names, target.name, *filter(None, (schema.weight, schema.exposure))])
        self.features = [values_for(table, feature) for feature in schema.features]
        self.outcome = values_for(table, target)
        *self._amounts, is_kept = row_weights(table, self.outcome, schema.weight, schema.exposure)
        if target.levels is not None and (unknown := is_kept & (self.outcome == len(target.levels))).any():
            row = int(unknown.argmax())
            raise InputError(
                f"{table.name}, {table.place(row)}: the class {table[target.name].text(row)!r} "
                f"of {target.name!r} is not in the training table."
            )
        self.rows = np.flatnonzero(is_kept)
        self.dropped = len(table) - len(self.rows)
        self.weightless = self.dropped - int(np.isnan(self.outcome).sum())
        if not self.rows.size:
            raise InputError(f"The target {target.name!r} is empty in every row of {table.name}.")

    def take(self, rows: Ints) -> Dataset:
        columns = np.empty((len(self.features), len(rows)))
        for taken, values in zip(columns, self.features, strict=True):
            taken[:] = values[rows]
        weight, exposure = (None if values is None else values[rows] for values in self._amounts)
        return Dataset.from_columns(self._schema, columns, self.outcome[rows], rows + 1, weight, exposure)


def _check_varies(target: Feature, outcome: Floats, where: str) -> None:
    if outcome.min() == outcome.max():
        value = target.levels[int(outcome[0])] if target.levels else f"{outcome[0]:g}"
        raise InputError(f"The target {target.name!r} is {value} in {where}, so there is nothing to learn.")
