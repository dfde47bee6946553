"""Summing a node's rows by bin. The sums are all that a split search needs."""

from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined
from engine.kernels.instructions import add_together, count_bits, prefetch
from engine.kernels.vectors import WIDTH, repeated, store
from engine.trees.binning import MOST_BINS
from engine.trees.grower import HISTOGRAM_STRIDE, MOST_PER_PASS, PACKED, Grower, Search
from engine.trees.packing import packed_sum, unpacked

_PREFETCH_AHEAD = 40
_TILE = 4096  # rows that stay in the cache while each group of features is summed
_Block = tuple[float, float, float, float]
_NOTHING = (0.0, 0.0, 0.0, 0.0)


class BinSums(NamedTuple):
    """One feature's sums. They lie in slots: one for each of its bins, or for each that the node has."""

    blocks: Floats
    start: int  # of the first slot, in each block
    lanes: int


@inlined
def bin_sum(sums: BinSums, slot: int, channel: int) -> float:
    block, first = sums.blocks[np.uint64(channel >> 2)], sums.start + sums.lanes * slot
    if sums.lanes == PACKED:
        return unpacked(block[np.uint64(first)], channel)
    return float(block[np.uint64(first + (channel & 3))])


@inlined
def sum_feature(grower: Grower, search: Search, feature: int, rows: Rows) -> int:
    """Sum the rows into `search.sums`, by their bins for one feature, and count the slots.

    A small node gives slots only to the bins that it has, and lists those in `search.bins`.
    """
    if grower.lanes == PACKED:  # as a constant, each number of lanes gets loops of its own
        return _sum_feature(PACKED, grower, search, feature, rows)
    if grower.lanes == 2:
        return _sum_feature(2, grower, search, feature, rows)
    return _sum_feature(4, grower, search, feature, rows)


@inlined
def _sum_feature(lanes: int, grower: Grower, search: Search, feature: int, rows: Rows) -> int:
    binned, blocks = grower.binned, len(grower.terms) if lanes > 2 else 1
    slots, bins = binned.bin_counts[feature], binned.by_feature[feature]
    is_small = 2 * len(rows) < slots
    if (
        is_small and grower.sums_drawn_features and slots <= MOST_BINS
    ):  # its parent left these rows in the cache
        slots = _mark_bins(search, binned.by_row[:, feature], slots, rows)
    elif is_small:
        slots = _mark_bins(search, bins, slots, rows)
    for block in range(blocks):
        sums, terms = search.sums[block], grower.terms[block]
        _clear(sums, 0, lanes * slots)
        if is_small:
            for at in range(len(rows)):
                _add_block(
                    lanes, sums, _slot_of(search, search.row_bins[at]), _block_of(lanes, terms, rows[at])
                )
        else:
            for at in range(len(rows)):
                _add_block(lanes, sums, wide(bins[rows[at]]), _block_of(lanes, terms, rows[at]))
    return int(slots)


@inlined
def _mark_bins(search: Search, bins: Any, bin_count: int, rows: Rows) -> int:
    """Note each row's bin, set a bit for each bin in use, and count those."""
    occupied, words, count = search.occupied, (bin_count + 63) >> 6, 0
    for at in range(len(rows)):
        search.row_bins[at] = bin_ = np.uint64(bins[rows[at]])
        search.marks[bin_ >> np.uint64(6)] |= np.uint64(1) << (bin_ & np.uint64(63))
    for word in range(words):
        occupied[word], search.marks[word], search.slots_before[word] = search.marks[word], 0, count
        count += count_bits(occupied[word])
    return count


@inlined
def _slot_of(search: Search, bin_: Any) -> int:
    """A bin's slot is the number of bins in use before it. This also lists it there."""
    word, one = np.uint64(bin_) >> np.uint64(6), np.uint64(1)
    earlier = search.occupied[word] & ((one << (np.uint64(bin_) & np.uint64(63))) - one)
    slot = search.slots_before[word] + count_bits(earlier)
    search.bins[np.uint64(slot)] = bin_
    return int(slot)


@inlined
def _block_of(lanes: int, terms: Floats, row: Any) -> _Block:
    """Fewer lanes are repeated, since compiled code needs one type for all cases."""
    first = np.uint64(lanes * wide(row))
    second, third, fourth = np.uint64(1 % lanes), np.uint64(2 % lanes), np.uint64(3 % lanes)
    return terms[first], terms[first + second], terms[first + third], terms[first + fourth]


@inlined
def _add_block(lanes: int, sums: Floats, slot: int, block: _Block) -> None:
    if lanes == PACKED:
        sums[np.uint64(slot)] = packed_sum(sums[np.uint64(slot)], block[0], 1)
    elif lanes == 2:
        add_together(sums, 2 * slot, (block[0], block[1]))
    else:
        add_together(sums, 4 * slot, block)


@inlined
def _clear(sums: Floats, start: int, count: int) -> None:
    """It may clear a few more."""
    for at in range(start, start + count, WIDTH):
        store(sums, at, repeated(0.0))


@inlined
def fill_histogram(grower: Grower, histogram: int, first: int, stop: int, rows: Rows) -> None:
    """Sum the rows for features `first` up to `stop`, or for those drawn in these places, a row at a time.

    The histogram before holds the parent's sums. Taking these away leaves the sibling's, without reading its rows.
    """
    if grower.lanes == PACKED:
        _fill_histogram(PACKED, grower, histogram, first, stop, rows)
    elif grower.lanes == 2:
        _fill_histogram(2, grower, histogram, first, stop, rows)
    else:
        _fill_histogram(4, grower, histogram, first, stop, rows)


@inlined
def _fill_histogram(lanes: int, grower: Grower, histogram: int, first: int, stop: int, rows: Rows) -> None:
    groups, stride = -((first - stop) // grower.features_per_pass), HISTOGRAM_STRIDE * lanes
    for block in range(len(grower.terms)):
        sums, terms = grower.histograms[histogram, block], grower.terms[block]
        for start in range(0, len(rows), _TILE):
            for group in range(groups):
                low = first + (stop - first) * group // groups
                high = first + (stop - first) * (group + 1) // groups
                for place in range(low, low if start else high):
                    _clear(sums, place * stride, _size_at(grower, place))
                if grower.sums_drawn_features:
                    _add_rows(lanes, True, grower, low, high, rows[start:], terms, sums)
                else:
                    _add_rows(lanes, False, grower, low, high, rows[start:], terms, sums)
                for place in range(low, high if histogram and start + _TILE >= len(rows) else low):
                    parent = grower.histograms[histogram - 1, block, place * stride :]
                    _subtract(lanes, parent[: _size_at(grower, place)], sums[place * stride :])


@inlined
def _subtract(lanes: int, parent: Floats, child: Floats) -> None:
    for at in range(len(parent)):
        parent[at] = packed_sum(parent[at], child[at], -1) if lanes == PACKED else parent[at] - child[at]


@inlined
def _size_at(grower: Grower, place: int) -> int:
    feature = grower.feature_order[place] if grower.sums_drawn_features else place
    return int(grower.lanes * min(grower.binned.bin_counts[feature], MOST_BINS))


@inlined
def _add_rows(
    lanes: int, is_drawn: bool, grower: Grower, first: int, stop: int, rows: Rows, terms: Floats, sums: Floats
) -> None:
    """Add a tile of the first rows, two at a time."""
    by_row, features, count = grower.binned.by_row, grower.feature_order[first:stop], min(len(rows), _TILE)
    sums, last = sums[first * HISTOGRAM_STRIDE * lanes :], by_row.shape[1] - 1 if is_drawn else stop - 1
    for at in range(0, count, 2):
        if at + _PREFETCH_AHEAD + 1 < len(rows):
            for coming in (rows[np.uint64(at + _PREFETCH_AHEAD)], rows[np.uint64(at + _PREFETCH_AHEAD + 1)]):
                prefetch(by_row[coming], 0 if is_drawn else first)
                prefetch(by_row[coming], last)
                prefetch(terms, lanes * wide(coming))
        row, following = rows[np.uint64(at)], rows[np.uint64(min(at + 1, count - 1))]
        bins, block = by_row[row], _block_of(lanes, terms, row)
        next_bins, next_block = (
            by_row[following],
            _block_of(lanes, terms, following) if at + 1 < count else _NOTHING,
        )
        for place in range(MOST_PER_PASS):  # a constant, so that the loop is unrolled
            if place == len(features):
                break
            feature = np.uint64(features[place] if is_drawn else first + place)
            _add_block(lanes, sums, place * HISTOGRAM_STRIDE + wide(bins[feature]), block)
            _add_block(lanes, sums, place * HISTOGRAM_STRIDE + wide(next_bins[feature]), next_block)
