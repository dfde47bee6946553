"""Summing a node's rows by feature code. The sums are all that a split search needs."""

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Floats, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined
from engine.kernels.instructions import add_pair, lowest_bit, prefetch
from engine.trees.grower import TABLE_GROUP, TABLE_STRIDE, Grower, Search

_PREFETCH_AHEAD = 40
_TILE = 4096  # rows that stay in the cache while each group of features is summed


@inlined
def sum_feature(search: Search, codes: Codes, terms: Floats, rows: Rows, marks: bool) -> np.uint64:
    """Add the rows to `search.sums`, by their codes for one feature.

    With `marks` it also sets each code's bit in `search.occupied`, and returns a bit for each word in use.
    """
    one, words = np.uint64(1), np.uint64(0)
    for pair in range(len(terms)):
        sums, own = search.sums[pair], terms[pair]
        for at in range(len(rows)):
            row = wide(rows[at])
            code = np.uint64(codes[row])
            add_pair(sums, 2 * wide(code), own[2 * row], own[2 * row + 1])
            if marks:
                search.occupied[code >> np.uint64(6)] |= one << (code & np.uint64(63))
                words |= one << (code >> np.uint64(6))
    return words


@inlined
def clear_sums(search: Search, codes: Codes, are_all: bool) -> None:
    for pair in range(len(search.sums)):
        sums = search.sums[pair]
        if are_all:
            for at in range(2 * len(codes)):
                sums[at] = 0
        else:
            for at in range(len(codes)):
                code = wide(codes[at])
                sums[2 * code] = sums[2 * code + 1] = 0


@inlined
def list_codes(search: Search, words: np.uint64) -> int:
    """Move the marked codes, in order, to `search.codes`, and count them."""
    occupied, one, count = search.occupied, np.uint64(1), 0
    while words:
        word = lowest_bit(words)
        words &= words - one
        bits, occupied[word] = occupied[word], 0
        while bits:
            search.codes[np.uint64(count)] = 64 * word + lowest_bit(bits)
            bits &= bits - one
            count += 1
    return count


@inlined
def fill_table(grower: Grower, table: int, first: int, stop: int, rows: Rows) -> None:
    """Sum the rows for features `first` up to `stop`, reading each row's codes together.

    The table before holds the parent's sums. Taking these away leaves the sibling's, without reading its rows.
    """
    groups = (stop - first + TABLE_GROUP - 1) // TABLE_GROUP
    for pair in range(len(grower.terms)):
        sums, terms = (
            grower.tables[table, pair, first * TABLE_STRIDE : stop * TABLE_STRIDE],
            grower.terms[pair],
        )
        for at in range(len(sums)):
            sums[at] = 0
        for start in range(0, len(rows), _TILE):
            for group in range(groups):
                low, high = (stop - first) * group // groups, (stop - first) * (group + 1) // groups
                own, tile = sums[low * TABLE_STRIDE :], rows[start : start + _TILE]
                _add_rows(grower.coded.by_row, first + low, high - low, tile, terms, own)
        if table > 0:
            parent = grower.tables[table - 1, pair, first * TABLE_STRIDE :]
            for at in range(len(sums)):
                parent[at] -= sums[at]


@inlined
def _add_rows(
    by_row: NDArray[np.uint8], first: int, count: int, rows: Rows, terms: Floats, sums: Floats
) -> None:
    for at in range(len(rows)):
        coming = wide(rows[min(at + _PREFETCH_AHEAD, len(rows) - 1)])
        prefetch(by_row[coming], first + count - 1)
        prefetch(terms, 2 * coming)
        row = wide(rows[at])
        codes, weight, total = by_row[row], terms[2 * row], terms[2 * row + 1]
        for feature in range(TABLE_GROUP):  # a constant, so that the loop is unrolled
            if feature == count:
                break
            code = wide(codes[np.uint64(first + feature)])
            add_pair(sums, feature * TABLE_STRIDE + 2 * code, weight, total)
