"""Summing a node's rows by bin. The sums are all that a split search needs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Floats, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined
from engine.kernels.instructions import add_together, lowest_bit, prefetch
from engine.trees.binning import MOST_BINS
from engine.trees.grower import HISTOGRAM_STRIDE, MOST_PER_PASS, Grower, Search

_PREFETCH_AHEAD = 40
_TILE = 4096  # rows that stay in the cache while each group of features is summed
_Block = tuple[float, float, float, float]


class BinSums(NamedTuple):
    """One feature's sums by bin."""

    blocks: Floats
    start: int  # of the feature, in each block
    lanes: int


@inlined
def bin_sum(sums: BinSums, bin_: int, channel: int) -> float:
    return float(sums.blocks[channel >> 2, sums.start + sums.lanes * bin_ + (channel & 3)])


@inlined
def sum_feature(grower: Grower, search: Search, bins: Codes, rows: Rows, marks: bool) -> np.uint64:
    """Add the rows to `search.sums`, by their bins for one feature.

    With `marks` it also sets each bin's bit in `search.occupied`, and returns a bit for each word in use,
    counted modulo 64.
    """
    if grower.lanes == 2:  # as a constant, the number of lanes gets a loop of its own
        return _sum_feature(2, search, bins, grower.terms[:1], rows, marks)
    return _sum_feature(4, search, bins, grower.terms, rows, marks)


@inlined
def _sum_feature(
    lanes: int, search: Search, bins: Codes, terms: Floats, rows: Rows, marks: bool
) -> np.uint64:
    one, words = np.uint64(1), np.uint64(0)
    for block in range(len(terms)):
        sums, block_terms = search.sums[block], terms[block]
        for at in range(len(rows)):
            row = wide(rows[at])
            bin_ = np.uint64(bins[row])
            _add_block(lanes, sums, wide(bin_), _block_of(lanes, block_terms, row))
            if marks:
                search.occupied[bin_ >> np.uint64(6)] |= one << (bin_ & np.uint64(63))
                words |= one << (bin_ >> np.uint64(6) & np.uint64(63))
    return words


@inlined
def _block_of(lanes: int, terms: Floats, row: int) -> _Block:
    """Two lanes come twice, since compiled code needs one type for both cases."""
    first, last = lanes * row, lanes * row + lanes - 1
    return terms[first], terms[first + 1], terms[last - 1], terms[last]


@inlined
def _add_block(lanes: int, sums: Floats, bin_: int, block: _Block) -> None:
    if lanes == 2:
        add_together(sums, 2 * bin_, (block[0], block[1]))
    else:
        add_together(sums, 4 * bin_, block)


@inlined
def clear_sums(search: Search, lanes: int, bins: Codes, are_all: bool) -> None:
    for block in range(len(search.sums)):
        sums = search.sums[block]
        if are_all:
            for at in range(lanes * len(bins)):
                sums[at] = 0
        else:
            for at in range(len(bins)):
                first = np.uint64(lanes * wide(bins[at]))
                sums[first] = sums[first + np.uint64(1)] = 0
                if lanes == 4:
                    sums[first + np.uint64(2)] = sums[first + np.uint64(3)] = 0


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
    lanes, bin_counts, by_row = grower.lanes, grower.binned.bin_counts, grower.binned.by_row
    groups, stride = -((first - stop) // grower.features_per_pass), HISTOGRAM_STRIDE * lanes
    for block in range(len(grower.terms)):
        sums, terms = grower.histograms[histogram, block], grower.terms[block]
        for feature in range(first, stop):
            in_use = sums[feature * stride :][: lanes * min(bin_counts[feature], MOST_BINS)]
            for at in range(len(in_use)):
                in_use[at] = 0
        for start in range(0, len(rows), _TILE):
            for group in range(groups):
                low = first + (stop - first) * group // groups
                count = first + (stop - first) * (group + 1) // groups - low
                group_sums, tile = sums[low * stride :], rows[start : start + _TILE]
                if lanes == 2:
                    _add_rows(2, by_row, low, count, tile, terms, group_sums)
                else:
                    _add_rows(4, by_row, low, count, tile, terms, group_sums)
        for feature in range(first, stop if histogram > 0 else first):
            child, parent = (
                sums[feature * stride :],
                grower.histograms[histogram - 1, block, feature * stride :],
            )
            for at in range(lanes * min(bin_counts[feature], MOST_BINS)):
                parent[at] -= child[at]


@inlined
def _add_rows(
    lanes: int, by_row: NDArray[np.uint8], first: int, count: int, rows: Rows, terms: Floats, sums: Floats
) -> None:
    for at in range(len(rows)):
        coming = wide(rows[min(at + _PREFETCH_AHEAD, len(rows) - 1)])
        prefetch(by_row[coming], first + count - 1)
        prefetch(terms, lanes * coming)
        row = wide(rows[at])
        bins, block = by_row[row], _block_of(lanes, terms, row)
        for feature in range(MOST_PER_PASS):  # a constant, so that the loop is unrolled
            if feature == count:
                break
            _add_block(
                lanes, sums, feature * HISTOGRAM_STRIDE + wide(bins[np.uint64(first + feature)]), block
            )
