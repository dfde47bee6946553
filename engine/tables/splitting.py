"""Carrying out a TableSource's choices."""

from typing import TYPE_CHECKING

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.data.source import Sampling, Split
from engine.ensembles.ensemble import check_spread
from engine.tables import partition
from engine.tables.leakage import find_leakage
from engine.tables.matching import values_for
from engine.tables.partition import TEST, TRAIN, VALIDATION
from engine.tables.repeats import twin_groups
from engine.tables.table import Table

if TYPE_CHECKING:
    from engine.tables.source import TableSource


class _Cases:
    """The rows of a table that have an outcome. Columns are copied only when a part is taken."""

    def __init__(self, source: "TableSource", table: Table) -> None:
        self._schema = source.schema
        table.require([*self._schema.feature_names, source.target])
        self.features = [values_for(table, feature) for feature in self._schema.features]
        self.outcome = _outcome(source, table)
        self.rows = np.flatnonzero(~np.isnan(self.outcome))
        self.dropped = len(table) - len(self.rows)
        if not self.rows.size:
            raise InputError(f"The target {source.target!r} is empty in every row of {table.name}.")

    def take(self, rows: Ints) -> Dataset:
        columns = np.empty((len(self.features), len(rows)))
        for taken, values in zip(columns, self.features, strict=True):
            taken[:] = values[rows]
        return Dataset.from_columns(self._schema, columns, self.outcome[rows], rows + 1)


def split_table(source: "TableSource", sampling: Sampling) -> Split:
    if not source.feature_names:
        why = "; ".join(f"{name!r}: {reason}" for name, reason in list(source.ignored.items())[:5])
        raise InputError(f"No column is left to predict {source.target!r} from{f' ({why})' if why else ''}.")
    cases = _Cases(source, source.table)
    _check_varies(source, cases.outcome[cases.rows], "every row")
    parts, method = _deal(source, cases, sampling)
    train, validation, test = (cases.take(cases.rows[parts == part]) for part in (TRAIN, VALIDATION, TEST))
    dropped, seen = cases.dropped, 0
    if source.validation is not None:
        others = _Cases(source, source.validation)
        validation, dropped = others.take(others.rows), dropped + others.dropped
        if seen := _rows_seen(train, validation):
            method += (
                f"; {seen:,} of its {len(validation):,} rows repeat training rows, which flatters the scores"
            )
    if not (len(train) and len(validation)):
        raise InputError(
            f"The {len(cases.rows):,} rows with a target leave none for "
            f"{'validation' if len(train) else 'training'} when they are split {method}."
        )
    if source.task == "classification":
        _check_varies(source, train.outcome, f"every training row when the table is split {method}")
    check_spread(train)  # here, so that the open experiment is kept
    return Split(
        train,
        validation,
        test,
        method=method,
        dropped=dropped,
        ignored=source.ignored,
        leakage=find_leakage(train),
        repeated=seen,
    )


def _rows_seen(train: Dataset, validation: Dataset) -> int:
    """How many validation rows are copies of training rows, unless chance explains them."""
    features = [np.append(*pair) for pair in zip(train.columns, validation.columns, strict=True)]
    outcome = np.append(train.outcome, validation.outcome)
    twins = twin_groups(features, outcome, np.arange(len(outcome)))
    return 0 if twins is None else int(np.isin(twins[len(train) :], twins[: len(train)]).sum())


def _outcome(source: "TableSource", table: Table) -> Floats:
    if source.task == "regression":
        return values_for(table, Feature(source.target, is_date=source.table[source.target].kind == "date"))
    outcome = values_for(table, Feature(source.target, source.class_names))
    if (unknown := np.flatnonzero(outcome == source.class_count)).size:
        row = int(unknown[0])
        raise InputError(
            f"{table.name}, {table.place(row)}: the class {table[source.target].text(row)!r} "
            f"of {source.target!r} is not in the training table."
        )
    return outcome


def _check_varies(source: "TableSource", outcome: Floats, where: str) -> None:
    if outcome.min() == outcome.max():
        value = source.class_names[int(outcome[0])] if source.class_names else f"{outcome[0]:g}"
        raise InputError(f"The target {source.target!r} is {value} in {where}, so there is nothing to learn.")


def _deal(source: "TableSource", cases: _Cases, sampling: Sampling) -> tuple[Ints, str]:
    """Each case's part, and how that was decided, in words that follow 'split'."""
    rows, shares = cases.rows, (source.validation_share, source.test_share)
    column = None if source.split_column is None else source.table[source.split_column]
    if source.validation is not None:
        return np.full(len(rows), TRAIN), f"by file, with {source.validation.name} for validation"
    if source.method == "time":
        times = rows.astype(np.float64) if column is None else column.values[rows]
        return partition.deal_in_order(times, shares), f"in time order, by {column.name if column else 'row'}"
    if column and source.method == "flag" and (parts := partition.flag_parts(column)) is not None:
        return parts[rows], f"as the column {column.name} says"
    is_stratified = source.task == "classification" and source.method != "random"
    words = "at random" + ", stratified by class" * is_stratified
    if column:
        groups, words = partition.groups_of(column, rows), f"{words}, keeping each {column.name} together"
    elif (twins := twin_groups(cases.features, cases.outcome, rows)) is not None:
        repeats = len(rows) - int(twins.max()) - 1
        copies = (
            "1 repeated row with its twin" if repeats == 1 else f"{repeats:,} repeated rows with their twins"
        )
        groups, words = twins, f"{words}, keeping {copies}"
    else:
        groups = np.arange(len(rows))
    return partition.deal_at_random(groups, _classes(source, cases), is_stratified, shares, sampling), words


def _classes(source: "TableSource", cases: _Cases) -> Ints:
    """Numbered by first appearance, so that choosing the positive class moves no row."""
    if source.task == "regression":
        return np.zeros(len(cases.rows), np.int64)
    _, first, classes = np.unique(cases.outcome[cases.rows], return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(first))[classes])
