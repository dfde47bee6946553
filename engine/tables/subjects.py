"""Recognising the column that says whose row it is, where people or things are measured repeatedly.

Nothing here depends on the order of the rows.
"""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Floats
from engine.tables.table import Column

_FEWEST_SUBJECTS, _SAMPLED_SUBJECTS, _FEWEST_TURNS = 20, 300, 5


def could_be_subjects(column: Column) -> bool:
    """Many labels or whole numbers, of which many repeat and none is common."""
    distinct, present = column.distinct_count, column.present_count
    if not (distinct >= _FEWEST_SUBJECTS and 4 / 3 <= present / distinct <= max(distinct, 200)):
        return False
    is_label = column.kind == "category" or (column.is_whole and column.present.min() >= 0)
    commonest = np.unique_counts(column.present).counts.max()
    return bool(is_label and column.missing_share < 0.1 and commonest < present / 8)


def is_numbered_densely(column: Column) -> bool:
    """People are numbered with few gaps. An income that is constant within each person is not."""
    return column.kind == "number" and bool(np.ptp(column.present) < 3 * column.distinct_count)


def traits_of(subject: Column, others: Sequence[Column], is_tag: bool) -> list[Column]:
    """The columns that are constant within each subject, as sex is. Empty if its rows are mere copies.

    A tag such as P017 is no measurement, so its traits need not jump about.
    """
    by_subject = _BySubject(subject)
    spreads = [by_subject.spread(other) for other in others]
    if not any((lowest != highest).mean() > 0.25 for lowest, highest in spreads):
        return []
    return [
        other
        for other, (lowest, highest) in zip(others, spreads, strict=True)
        if _is_trait(lowest, highest, other.kind == "category", is_tag or by_subject.is_panel)
    ]


def is_constant_within(subject: Column, other: Column) -> bool:
    lowest, highest = _BySubject(subject).spread(other)
    return bool((lowest != highest).sum() <= np.count_nonzero(lowest != np.median(lowest)) / 10)


class _BySubject:
    """A sample of the subjects that repeat, in the order of their ids."""

    def __init__(self, subject: Column) -> None:
        ids, sizes = np.unique(subject.present, return_counts=True)
        sampled = ids[sizes > 1][:: max(1, np.count_nonzero(sizes > 1) // _SAMPLED_SUBJECTS)]
        rows = np.flatnonzero(np.isin(subject.values, sampled))
        self._rows = rows[np.argsort(subject.values[rows])]
        self._starts = np.searchsorted(subject.values[self._rows], sampled)
        # Numbered 1, 2, 3, ..., and nearly all measured the same few times.
        is_regular = (sizes == sizes.max()).mean() >= 0.85 and 2 * sizes.max() < len(ids)
        self.is_panel = bool(is_regular and subject.kind == "number" and ids[0] <= 1 and ids[-1] <= len(ids))

    def spread(self, column: Column) -> tuple[Floats, Floats]:
        """Each subject's lowest and highest value. A gap counts as a value."""
        values = np.nan_to_num(column.values[self._rows], nan=-1e300)
        return np.minimum.reduceat(values, self._starts), np.maximum.reduceat(values, self._starts)


def _is_trait(lowest: Floats, highest: Floats, is_category: bool, is_panel: bool) -> bool:
    """An age settles the age group too, but in a few steps. A trait jumps about from one id to the next."""
    values, exceptions = lowest[lowest == highest], np.count_nonzero(lowest != highest)
    steps = np.flatnonzero(values[1:] != values[:-1])
    if is_panel and not exceptions and 0 < len(steps) < len(values) / 5:
        return True  # numbered one treatment after another
    if is_category:  # it has no direction, so count its returns to an earlier label
        turns = len(steps) + 1 - len(np.unique(values))
    else:
        turns = int(np.count_nonzero(np.diff(values[steps + 1] > values[steps])))
    return bool(turns >= _FEWEST_TURNS + 10 * exceptions)
