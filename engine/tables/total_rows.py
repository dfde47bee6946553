"""Rows that add up other rows. One of them among the cases would swamp every score of a regression."""

import re

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.tables.cells import ColumnText
from engine.tables.numbers import read_numbers

TOTAL_WORDS = r"(?:grand |sub-? ?)?total[es]?|totaal|sum|suma|(?:zwischen)?summe|gesamt|(?:gesamt)?ergebnis"
_LABEL = re.compile(rf"\b(?:{TOTAL_WORDS})\b")
_LABEL_COLUMNS, _SUMMED_COLUMNS = 4, 20
_MOST_ROWS = 200_000  # a longer table comes from a database, and searching it would slow every read
_TAIL_ROWS = 100
_ROUNDING = 1e-3


def total_rows(columns: list[ColumnText]) -> Ints:
    """A word is not enough, since Total is also a company: the figures must add up too."""
    count = len(columns[0])
    if not 3 <= count <= _MOST_ROWS:
        return np.empty(0, np.int64)
    is_named = np.any([_is_labelled(column) for column in columns[:_LABEL_COLUMNS]], axis=0)
    if not (is_named.any() or any(map(_may_end_in_a_sum, columns[-_SUMMED_COLUMNS:]))):
        return np.empty(0, np.int64)
    read = (read_numbers(column, int(is_named.sum()) + count // 20) for column in columns[-_SUMMED_COLUMNS:])
    figures = np.array([numbers.values for numbers in read if numbers]).reshape(-1, count)
    with np.errstate(all="ignore"):
        is_total = is_named & _do_most_add_up(figures, is_named)
        sums = _sums_found(figures[:, -1], figures[:, :-1][:, ~is_total[:-1]])
    is_alone = np.isfinite(figures[:, -1]).sum() == 1 and not columns[0].text(count - 1)
    is_total[-1] |= count > 5 and sums >= (1 if is_alone else 2)
    return np.flatnonzero(is_total)


def _is_labelled(column: ColumnText) -> Flags:
    flags: list[bool] = []
    for block in map(str.lower, column.blocks()):
        if block.islower() and _LABEL.search(block):  # most blocks have no letters at all
            flags += [bool(_LABEL.search(text)) for text in block.split("\n")]
        else:
            flags += [False] * (block.count("\n") + 1)
    return np.array(flags)


def _may_end_in_a_sum(column: ColumnText) -> bool:
    """A sum of many rows towers over the last of them, so most long tables need no adding up."""
    if len(column) <= 10 * _TAIL_ROWS:
        return True
    if (tail := read_numbers(column.last(_TAIL_ROWS), _TAIL_ROWS // 2)) is None:
        return False
    return bool(abs(tail.values[-1]) / 2 > np.abs(np.nan_to_num(tail.values[:-1])).max())


def _do_most_add_up(figures: Floats, is_named: Flags) -> bool:
    """Each may sum the rows since the one before, the rows up to the next, or all of them."""
    rows = np.flatnonzero(is_named)
    stretches = np.split(figures, rows[:51], axis=1)
    cases = figures[:, ~is_named]
    verdicts = []
    for at, row in enumerate(rows[:50]):
        parts = stretches[at][:, min(at, 1) :], stretches[at + 1][:, 1:], cases
        found = max(_sums_found(figures[:, row], rows_summed) for rows_summed in parts)
        verdicts.append(3 * found >= max(1, np.isfinite(figures[:, row]).sum()))
    return 2 * sum(verdicts) > len(verdicts)


def _sums_found(totals: Floats, parts: Floats) -> int:
    """In how many columns the total is the sum of the parts, and too large to be just another of them."""
    parts = np.nan_to_num(parts)
    is_sum = np.isclose(totals, parts.sum(axis=1), rtol=_ROUNDING, atol=0)
    return int((is_sum & (np.abs(totals) > (1 + 2 * _ROUNDING) * np.abs(parts).max(axis=1, initial=0))).sum())
