"""Summing a node's rows by feature code. The sums are all that a split search needs."""

import numpy as np
from numpy.typing import NDArray

from engine.arithmetic import wide
from engine.arrays import Codes, Floats, Rows
from engine.compiled import inlined
from engine.instructions import add_pair, lowest_bit, prefetch
from engine.trees.grower import TABLE_STRIDE, Grower

_PREFETCH_AHEAD = 16
# A table is filled a few features and some thousand rows at a time, so that both stay in the cache.
_GROUP, _TILE = 10, 4096


@inlined
def sum_feature(grower: Grower, feature: int, rows: Rows) -> None:
    """Add the rows to `grower.sums`."""
    codes = grower.coded.by_feature[feature]
    for pair in range(len(grower.sums)):
        sums, terms = grower.sums[pair], grower.terms[pair]
        for at in range(len(rows)):
            row = wide(rows[at])
            add_pair(sums, 2 * wide(codes[row]), terms[2 * row], terms[2 * row + 1])


@inlined
def clear_sums(grower: Grower, codes: Codes, are_all: bool) -> None:
    for pair in range(len(grower.sums)):
        sums = grower.sums[pair]
        if are_all:
            for at in range(2 * len(codes)):
                sums[at] = 0
        else:
            for at in range(len(codes)):
                code = wide(codes[at])
                sums[2 * code] = sums[2 * code + 1] = 0


@inlined
def list_codes(grower: Grower, feature: int, rows: Rows) -> int:
    """Write the codes that the rows have, in order, to `grower.codes[0]`, and count them."""
    codes, occupied, listed = grower.coded.by_feature[feature], grower.occupied, grower.codes[0]
    one, words = np.uint64(1), np.uint64(0)
    for at in range(len(rows)):
        code = np.uint64(codes[rows[at]])
        occupied[code >> np.uint64(6)] |= one << (code & np.uint64(63))
        words |= one << (code >> np.uint64(6))
    count = 0
    while words:
        word = lowest_bit(words)
        words &= words - one
        bits, occupied[word] = occupied[word], 0
        while bits:
            listed[np.uint64(count)] = 64 * word + lowest_bit(bits)
            bits &= bits - one
            count += 1
    return count


@inlined
def fill_table(grower: Grower, table: Floats, rows: Rows) -> None:
    """Sum the rows for all features at once, reading each row's codes together."""
    by_row = grower.coded.by_row
    groups = -(-by_row.shape[1] // _GROUP)
    group = -(-by_row.shape[1] // groups)
    for pair in range(len(table)):
        sums, terms = table[pair], grower.terms[pair]
        for at in range(len(sums)):
            sums[at] = 0
        for start in range(0, len(rows), _TILE):
            tile = rows[start : start + _TILE]
            for first in range(0, by_row.shape[1], group):
                _add_rows(
                    by_row,
                    first,
                    min(group, by_row.shape[1] - first),
                    tile,
                    terms,
                    sums[first * TABLE_STRIDE :],
                )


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
        for feature in range(_GROUP):
            if feature == count:
                break
            code = wide(codes[np.uint64(first + feature)])
            add_pair(sums, feature * TABLE_STRIDE + 2 * code, weight, total)


@inlined
def subtract_table(parent: Floats, child: Floats) -> None:
    """Turn a parent's table into that of its other child, without reading any row."""
    for pair in range(len(parent)):
        whole, part = parent[pair], child[pair]
        for at in range(len(whole)):
            whole[at] -= part[at]
