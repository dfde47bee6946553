"""Repeated rows. A model that has seen one twin gets the other right for nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.common.arrays import Bits, Floats, Ints
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.tables.guessing import guess_uses
from engine.tables.table import Column, Table

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FEW_COPIES, _CROWDED = 4, 3


@cached
def find_twins(table: Table, target: str) -> Ints:
    """(2, copies): each row that repeats an earlier one but for its identifiers, above the first that it repeats.

    The user's choice of columns has no say, since it would move rows between the parts. The outcome helps to tell
    whether the table has copies, but not which rows they are: a row's part would then depend on its outcome.
    """
    uses, outcome = guess_uses(table), table[target].values
    features = [
        column.values
        for column in table.columns
        if column.name not in (target, *table.ignored) and uses[column.name].role != "left out"
        if not _may_number_rows(column)
    ]
    rows = np.flatnonzero(~np.isnan(outcome))
    if _originals(features, outcome, rows) is None:
        return np.empty((2, 0), np.int64)
    first, patterns, sizes = _patterns(features, rows)
    originals = rows[first[patterns]]
    is_shared = np.isin(patterns, _common_by_chance(features, rows, first, sizes))
    return np.array([rows, originals])[:, (originals != rows) & ~is_shared]


def count_seen(train: Dataset, validation: Dataset) -> int:
    """How many validation rows are copies of training rows."""
    features = [np.append(*pair) for pair in zip(train.columns, validation.columns, strict=True)]
    outcome = np.append(train.outcome, validation.outcome)
    originals = _originals(features, outcome, np.arange(len(outcome)))
    return 0 if originals is None else int((originals[len(train) :] < len(train)).sum())


def _may_number_rows(column: Column) -> bool:
    """An identifier need not be named as one."""
    return (column.is_whole or column.kind == "date") and column.distinct_count == len(column.values)


def _patterns(columns: Sequence[Floats], rows: Ints) -> tuple[Ints, Ints, Ints]:
    """Among `rows`: where each pattern of values first occurs, each row's pattern, and each pattern's count."""
    digest = np.zeros(len(rows), np.uint64)
    for column in columns:
        digest = _mixed(digest, column[rows])
    return np.unique(digest, return_index=True, return_inverse=True, return_counts=True)[1:]


def _mixed(digest: Bits | np.uint64, values: Floats) -> Bits:
    values = np.where(np.isnan(values), np.inf, values + 0.0)  # -0.0 becomes 0.0
    mixed: Bits = (digest ^ values.view(np.uint64)) * _MIXER
    return mixed ^ (mixed >> np.uint64(29))


def _originals(features: Sequence[Floats], outcome: Floats, rows: Ints) -> Ints | None:
    """For each of `rows`, the place of the first like it. None if none repeats, or if chance explains it."""
    first, patterns, sizes = _patterns([*features, outcome], rows)
    return None if len(first) == len(rows) or _are_natural(features, rows[first], sizes) else first[patterns]


def _common_by_chance(features: Sequence[Floats], rows: Ints, first: Ints, sizes: Ints) -> Ints:
    """Patterns that many rows share because each of their values is common, as in a row of zeros.

    Features that go together, as a survey's answers do, repeat more than that. Then near misses are common too.
    """
    common = np.flatnonzero(sizes > _FEW_COPIES)
    expected = np.full(len(common), float(len(rows)))
    for column in features:
        if (expected >= 1).any():
            _, values, counts = _patterns([column], rows)
            expected *= counts[values[first[common]]] / len(rows)
    is_natural = expected >= 1
    if not is_natural.all():
        is_natural |= _ways_to_a_neighbour(features, rows[first], common) >= _CROWDED
    return common[is_natural]


def _ways_to_a_neighbour(features: Sequence[Floats], distinct_rows: Ints, asked: Ints) -> Ints:
    """For those `asked`, in how many of the features some other row differs from them in that one alone."""

    def digests() -> Iterator[Bits]:
        for at, column in enumerate(features):
            values = column[distinct_rows]
            yield _mixed(_mixed(np.uint64(at), values), values)

    whole, ways = sum(digests(), np.zeros(len(distinct_rows), np.uint64)), np.zeros(len(asked), np.int64)
    for digest in digests():
        rest = whole - digest
        ordered = np.sort(rest)
        ways += np.searchsorted(ordered, rest[asked], "right") - np.searchsorted(ordered, rest[asked]) > 1
    return ways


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
