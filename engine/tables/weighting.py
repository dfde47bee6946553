"""The columns that say how much each row counts, and for how long it was observed."""

from typing import Literal

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.data.dataset import LARGEST_OUTCOME, Schema
from engine.data.features import Feature
from engine.tables.matching import values_for
from engine.tables.table import Table

Weighting = Literal["weight", "exposure"]


def row_weights(
    table: Table, outcome: Floats, weight: str | None, exposure: str | None
) -> tuple[Floats | None, Floats | None, Flags]:
    """The weights, the exposures, and the rows that count: those with an outcome, where neither is 0.

    Only their cells are checked.
    """
    is_kept, weights, spans = ~np.isnan(outcome), None, None
    if weight:
        weights = _amounts(table, weight, "weight", is_kept)
        is_kept = is_kept & (weights > 0)
    if exposure:
        spans = _amounts(table, exposure, "exposure", is_kept)
        is_impossible = is_kept & (spans == 0) & (outcome != 0)
        _refuse(table, exposure, is_impossible, "the exposure is 0, but the target is not")
        is_kept = is_kept & (spans > 0)
    return weights, spans, is_kept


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
        raise table.cell_error(column, row, problem.format(column.text(row)))
