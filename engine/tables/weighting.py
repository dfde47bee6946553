"""The columns that say how much each row counts, and for how long it was observed."""

from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.errors import InputError
from engine.data.dataset import LARGEST_OUTCOME, Schema
from engine.data.features import Feature
from engine.tables.matching import values_for
from engine.tables.table import Table

Weighting = Literal["weight", "exposure"]


class RowWeights(NamedTuple):
    weight: Floats | None
    exposure: Floats | None
    is_kept: Flags  # it has an outcome, and neither its weight nor its exposure is 0


def row_weights(table: Table, outcome: Floats, weight: str | None, exposure: str | None) -> RowWeights:
    """Only the cells of rows that count are checked."""
    is_kept, weights, spans = ~np.isnan(outcome), None, None
    if weight:
        weights = _amounts(table, weight, "weight", is_kept)
        is_kept = is_kept & (weights > 0)
    if exposure:
        spans = _amounts(table, exposure, "exposure", is_kept)
        is_impossible = is_kept & (spans == 0) & (outcome != 0)
        _refuse(table, exposure, is_impossible, "the exposure is 0, but the target is not")
        is_kept = is_kept & (spans > 0)
    return RowWeights(weights, spans, is_kept)


def exposure_in(table: Table, schema: Schema) -> Floats | None:
    """That of rows to be predicted, if the models have one and the table gives it. It may be 0, or missing."""
    if not schema.exposure or table.find(schema.exposure) is None:
        return None
    values = values_for(table, Feature(schema.exposure))
    _refuse(table, schema.exposure, values < 0, "the exposure {} is negative")
    return values


def _amounts(table: Table, name: str, role: Weighting, is_needed: Flags) -> Floats:
    """A column's weights or exposures. An InputError names the first needed cell that is none."""
    values = values_for(table, Feature(name))
    _refuse(table, name, is_needed & np.isnan(values), f"the {role} is missing")
    _refuse(table, name, is_needed & (values < 0), f"the {role} {{}} is negative")
    is_extreme = (values > LARGEST_OUTCOME) | ((values > 0) & (values < 1 / LARGEST_OUTCOME))
    _refuse(table, name, is_needed & is_extreme, f"the {role} {{}} is too large or too small to use")
    if not values[is_needed].any():
        _refuse(table, name, is_needed, f"the {role} is 0, and so is every other")
    return values


def _refuse(table: Table, name: str, is_wrong: Flags, problem: str) -> None:
    if is_wrong.any():
        row, column = int(is_wrong.argmax()), table[name]
        raise InputError(
            f"{table.name}, {table.place(row)}, column {column.name!r}: {problem.format(column.text(row))}."
        )
