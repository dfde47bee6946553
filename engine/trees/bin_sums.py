"""Summing a node's rows by the bins of one feature. The sums are all that a split search needs."""

from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, view
from engine.kernels.instructions import FEW_CODES, count_bits, places_below
from engine.trees.binning import MOST_BINS
from engine.trees.blocks import PACKED, add_block, block_of, clear
from engine.trees.grower import Grower
from engine.trees.packing import unpacked
from engine.trees.search_memory import Search

_STRANDS = 4


class BinSums(NamedTuple):
    """One feature's sums. They lie in slots: one for each of its bins, or for each that the node has."""

    blocks: Floats
    start: int  # of the first slot, in each block
    lanes: int
    weight_bits: int  # if they are packed


@view
def sums_in(grower: Grower, blocks: Floats, slot: int) -> BinSums:
    return BinSums(blocks, slot * grower.lanes, grower.lanes, grower.weight_bits)


@inlined
def bin_sum(sums: BinSums, slot: int, channel: int) -> float:
    block, first = sums.blocks[np.uint64(channel >> 2)], sums.start + sums.lanes * slot
    if sums.lanes == PACKED:
        return unpacked(block[np.uint64(first)], channel, sums.weight_bits)
    return float(block[np.uint64(first + (channel & 3))])


@inlined
def sum_feature(grower: Grower, search: Search, feature: int, rows: Rows) -> int:
    """Sum the rows into `search.sums`, by their bins for one feature, and count the slots.

    A small node gives slots only to the bins that it has, and lists those in `search.bins`. A tiny one has a
    slot for each row, so some may stay empty and unlisted.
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
    is_small, is_tiny = 5 * len(rows) < 2 * slots, len(rows) <= FEW_CODES
    is_crowded = 2 * _STRANDS * slots < min(len(rows), 2 * MOST_BINS)
    # A parent that summed drawn features left these rows in the cache.
    if is_small and grower.sums_drawn_features and slots <= MOST_BINS:
        _note_bins(search, binned.by_row[:, feature], rows)
    elif is_small:
        _note_bins(search, bins, rows)
    if is_small:
        slots = len(rows) if is_tiny else _mark_bins(search, slots, len(rows))
    for block in range(blocks):
        sums, terms = search.sums[block], grower.terms[block]
        clear(lanes, sums, 0, lanes * slots * (_STRANDS if is_crowded else 1))
        if is_small and is_tiny:
            for at in range(len(rows)):
                slot = _rank_of(search, search.row_bins[at], len(rows))
                add_block(lanes, sums, slot, block_of(lanes, terms, rows[at]))
        elif is_small:
            for at in range(len(rows)):
                slot = _slot_of(search, search.row_bins[at])
                add_block(lanes, sums, slot, block_of(lanes, terms, rows[at]))
        elif is_crowded:
            # The rows take turns in several sets of slots, or each would wait for the one before.
            for at in range(len(rows)):
                add_block(
                    lanes, sums, at % _STRANDS * slots + bins[rows[at]], block_of(lanes, terms, rows[at])
                )
            for slot in range((_STRANDS - 1) * slots - 1, -1, -1):
                add_block(lanes, sums, slot, block_of(lanes, sums, slot + slots))
        else:
            for at in range(len(rows)):
                add_block(lanes, sums, wide(bins[rows[at]]), block_of(lanes, terms, rows[at]))
    return int(slots)


@inlined
def _note_bins(search: Search, bins: Any, rows: Rows) -> None:
    for at in range(len(rows)):
        search.row_bins[at] = bins[rows[at]]


@inlined
def _rank_of(search: Search, bin_: Any, rows: int) -> int:
    """Among a few rows, a bin's slot is the number in lower bins, so ties leave gaps. This also lists it there."""
    slot = count_bits(places_below(search.row_bins, bin_) & np.uint64((1 << rows) - 1))
    search.bins[np.uint64(slot)] = bin_
    return int(slot)


@inlined
def _mark_bins(search: Search, bin_count: int, rows: int) -> int:
    """Set a bit for each bin in use, and count those."""
    occupied, words, count = search.occupied, (bin_count + 63) >> 6, 0
    for at in range(rows):
        bin_ = np.uint64(search.row_bins[at])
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
