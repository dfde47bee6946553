"""Repeated rows. A model that has seen one twin gets the other right for nothing."""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.tables.guessing import guess_uses
from engine.tables.table import Column, Table

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@cached
def find_twins(table: Table, target: str) -> Ints:
    """(2, copies): each row that repeats an earlier one but for its identifiers, above the first that it repeats.

    The user's choice of columns has no say, since it would move rows between the parts.
    """
    uses, outcome = guess_uses(table), table[target].values
    columns = [
        column
        for column in table.columns
        if column.name not in (target, *table.ignored) and uses[column.name].role != "left out"
        if not _may_number_rows(column)
    ]
    rows = np.flatnonzero(~np.isnan(outcome))
    originals = rows[_originals([column.values for column in columns], outcome, rows)]
    return np.array([rows, originals])[:, originals != rows]


def count_seen(train: Dataset, validation: Dataset) -> int:
    """How many validation rows are copies of training rows."""
    features = [np.append(*pair) for pair in zip(train.columns, validation.columns, strict=True)]
    outcome = np.append(train.outcome, validation.outcome)
    return int((_originals(features, outcome, np.arange(len(outcome)))[len(train) :] < len(train)).sum())


def _may_number_rows(column: Column) -> bool:
    """An identifier need not be named as one."""
    return (column.is_whole or column.kind == "date") and column.distinct_count == len(column.values)


def _originals(features: Sequence[Floats], outcome: Floats, rows: Ints) -> Ints:
    """For each of `rows`, the place of the first like it. If chance explains the repeats, each is an original."""
    digest = np.zeros(len(rows), np.uint64)
    for column in (*features, outcome):
        values = column[rows] + 0.0  # -0.0 becomes 0.0
        values[np.isnan(values)] = np.inf
        digest = (digest ^ values.view(np.uint64)) * _MIXER
        digest ^= digest >> np.uint64(29)
    _, first, groups, sizes = np.unique(digest, return_index=True, return_inverse=True, return_counts=True)
    if len(first) == len(rows) or _are_natural(features, rows[first], sizes):
        return np.arange(len(rows))
    return np.asarray(first[groups])


def _are_natural(features: Sequence[Floats], distinct_rows: Ints, sizes: Ints) -> bool:
    """Whether independent features this coarse would repeat about as often. Then new cases repeat too."""
    rows = int(sizes.sum())
    if len(sizes) <= min(30, rows / 5) or len(sizes) == 1:
        return True
    sample = distinct_rows[:5000]
    chance_of_match = 1.0
    for column in features:
        counts = np.unique(column[sample], return_counts=True)[1]
        chance_of_match *= float((counts * (counts - 1)).sum() / (len(sample) * (len(sample) - 1)))
    expected_share = -np.expm1(-rows * chance_of_match)
    return bool(3 * expected_share >= sizes[sizes > 1].sum() / rows)
