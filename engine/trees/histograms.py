"""Summing a node's rows by bin. The sums are all that a split search needs."""

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Floats, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined
from engine.kernels.instructions import add_pair, lowest_bit, prefetch
from engine.trees.grower import HISTOGRAM_GROUP, HISTOGRAM_STRIDE, Grower, Search

_PREFETCH_AHEAD = 40
_TILE = 4096  # rows that stay in the cache while each group of features is summed


@inlined
def sum_feature(search: Search, bins: Codes, terms: Floats, rows: Rows, marks: bool) -> np.uint64:
    """Add the rows to `search.sums`, by their bins for one feature.

    With `marks` it also sets each bin's bit in `search.occupied`, and returns a bit for each word in use,
    counted modulo 64.
    """
    one, words = np.uint64(1), np.uint64(0)
    for pair in range(len(terms)):
        sums, pair_terms = search.sums[pair], terms[pair]
        for at in range(len(rows)):
            row = wide(rows[at])
            bin_ = np.uint64(bins[row])
            add_pair(sums, 2 * wide(bin_), pair_terms[2 * row], pair_terms[2 * row + 1])
            if marks:
                search.occupied[bin_ >> np.uint64(6)] |= one << (bin_ & np.uint64(63))
                words |= one << (bin_ >> np.uint64(6) & np.uint64(63))
    return words


@inlined
def bin_sum(sums: Floats, offset: int, bin_: int, channel: int) -> float:
    return sums[channel >> 1, offset + 2 * bin_ + (channel & 1)]  # type: ignore[no-any-return]


@inlined
def clear_sums(search: Search, bins: Codes, are_all: bool) -> None:
    for pair in range(len(search.sums)):
        sums = search.sums[pair]
        if are_all:
            for at in range(2 * len(bins)):
                sums[at] = 0
        else:
            for at in range(len(bins)):
                bin_ = wide(bins[at])
                sums[2 * bin_] = sums[2 * bin_ + 1] = 0


@inlined
def list_bins(search: Search, words: np.uint64) -> int:
    """Move the marked bins to `search.bins`, and count them. A quantity's are few enough to come in order."""
    occupied, one, count = search.occupied, np.uint64(1), 0
    while words:
        first = lowest_bit(words)
        words &= words - one
        for word in range(first, len(occupied), 64):
            bits, occupied[word] = occupied[word], 0
            while bits:
                search.bins[np.uint64(count)] = 64 * word + lowest_bit(bits)
                bits &= bits - one
                count += 1
    return count


@inlined
def fill_histogram(grower: Grower, histogram: int, first: int, stop: int, rows: Rows) -> None:
    """Sum the rows for features `first` up to `stop`, reading each row's bins together.

    The histogram before holds the parent's sums. Taking these away leaves the sibling's, without reading its rows.
    """
    groups = (stop - first + HISTOGRAM_GROUP - 1) // HISTOGRAM_GROUP
    for pair in range(len(grower.terms)):
        sums, terms = (
            grower.histograms[histogram, pair, first * HISTOGRAM_STRIDE : stop * HISTOGRAM_STRIDE],
            grower.terms[pair],
        )
        for at in range(len(sums)):
            sums[at] = 0
        for start in range(0, len(rows), _TILE):
            for group in range(groups):
                low, high = (stop - first) * group // groups, (stop - first) * (group + 1) // groups
                group_sums, tile = sums[low * HISTOGRAM_STRIDE :], rows[start : start + _TILE]
                _add_rows(grower.binned.by_row, first + low, high - low, tile, terms, group_sums)
        if histogram > 0:
            parent = grower.histograms[histogram - 1, pair, first * HISTOGRAM_STRIDE :]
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
        bins, weight, total = by_row[row], terms[2 * row], terms[2 * row + 1]
        for feature in range(HISTOGRAM_GROUP):  # a constant, so that the loop is unrolled
            if feature == count:
                break
            bin_ = wide(bins[np.uint64(first + feature)])
            add_pair(sums, feature * HISTOGRAM_STRIDE + 2 * bin_, weight, total)
