"""A category's levels in a split: the order in which they are cut, and what their number costs."""

from typing import Any

import numpy as np

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows
from engine.kernels.arithmetic import total, wide
from engine.kernels.compiled import inlined, shared
from engine.kernels.instructions import count_bits, lowest_bit
from engine.kernels.teams import divided, in_table_order, part_of
from engine.kernels.vectors import WIDTH, bits_of, gather, load, low_and_high, repeated, store, sum_of
from engine.trees.bin_sums import BinSums, bin_sum, sums_in
from engine.trees.blocks import PACKED
from engine.trees.grower import STRETCH, Grower
from engine.trees.search_memory import Search

# This many levels gain no more by chance than the thresholds of a quantity do.
FREE_LEVELS = 4
_FEW_LEVELS = 64  # one word has a bit for each


@inlined
def order_levels(grower: Grower, search: Search, sums: BinSums, slots: Codes, channel: int) -> int:
    """List in `search.level_order` the slots that hold any rows, by their mean in one channel. Count them."""
    used, means, count = search.levels_used, search.level_means, 0
    least = grower.scales[0]["least_weight"]
    for at in range(len(slots)):
        used[count] = slot = wide(slots[at])
        means[count] = bin_sum(sums, slot, channel) / max(bin_sum(sums, slot, 0), least)
        count += bin_sum(sums, slot, grower.count_channel) > least
    if count <= _FEW_LEVELS:
        _place_by_rank(means, used[:count], search.level_order)
    else:
        _sort(means[:count], used, search.level_order)
    return count


@shared
def _place_by_rank(means: Floats, slots: Codes, ordered: Codes) -> None:
    """Each goes to the first free place after those with a lower mean. That takes no unforeseeable branch."""
    free, one = ~np.uint64(0), np.uint64(1)
    store(means, len(slots), repeated(np.inf))
    for at in range(len(slots)):
        lower = 0
        for first in range(0, len(slots), WIDTH):
            lower += count_bits(bits_of(means[at] > load(means, first)))
        place = lower + lowest_bit(free >> np.uint64(lower))
        ordered[place], free = slots[at], free ^ one << np.uint64(place)


@shared
def _sort(means: Floats, slots: Codes, ordered: Codes) -> None:
    """Shell's sort, which needs no memory."""
    gap = 1
    while 9 * gap < len(means):
        gap = 3 * gap + 1
    for at in range(len(means)):
        ordered[at] = slots[at]
    while gap:
        for at in range(gap, len(means)):
            mean, slot, place = means[at], ordered[at], at
            while place >= gap and means[place - gap] > mean:
                means[place], ordered[place] = means[place - gap], ordered[place - gap]
                place -= gap
            means[place], ordered[place] = mean, slot
        gap //= 3


@inlined
def level_penalty(grower: Grower, totals: Floats, noise: float, levels: int) -> float:
    """What a split must gain before it counts: one variance for each level past the free ones, as in Mallows' Cp.

    Random labels gain about two thirds of that.
    """
    if levels <= FREE_LEVELS:
        return 0.0
    if grower.uses_entropy:  # 2 × rows × gain is a χ², so chance gains 1 for each level
        return float((levels - FREE_LEVELS) / (2 * totals[0]))
    penalised = totals[0] + 2 * grower.l2 * grower.scales[0]["unit"]
    return float((levels - FREE_LEVELS) * noise / (totals[0] * penalised))


@inlined
def measure_noise(grower: Grower, thread: int, features: Ints, rows: Rows, totals: Floats) -> None:
    """Fill the thread's `grower.noise`, if one of these features could need it for its penalty."""
    binned, is_needed = grower.binned, False
    for at in range(len(features) if len(rows) > FREE_LEVELS and not grower.uses_entropy else 0):
        is_needed |= binned.is_category[features[at]] & (binned.bin_counts[features[at]] > FREE_LEVELS)
    terms, squares = sums_in(grower, grower.terms, 0), grower.squares[thread, : -(-len(rows) // STRETCH)]
    for channel in range(1, grower.outputs + 1 if is_needed else 1):
        _sum_squares(
            grower.team, len(rows), terms, grower.copies, rows, channel, totals[channel] / totals[0], squares
        )
        grower.noise[thread, channel] = total(squares)


@divided
@shared
def _sum_squares(
    part: int,
    parts: int,
    terms: BinSums,
    copies: Floats,
    rows: Rows,
    channel: int,
    mean: float,
    stretches: Floats,
) -> None:
    for stretch in range(*part_of(len(stretches), in_table_order(rows, part, parts), parts)):
        own, strands = rows[stretch * STRETCH :][:STRETCH], repeated(0.0)
        tail = len(own) - len(own) % WIDTH if terms.lanes == PACKED and not len(copies) else 0
        for at in range(0, tail, WIDTH):
            weights, outputs = low_and_high(gather(terms.blocks[0], own, at), terms.weight_bits)
            strands = strands + _squared_excess(outputs, weights, mean)
        squares = sum_of(strands)
        for at in range(tail, len(own)):
            row = wide(own[at])
            square = _squared_excess(bin_sum(terms, row, channel), bin_sum(terms, row, 0), mean)
            squares += square / copies[row] if len(copies) else square
        stretches[stretch] = squares


@inlined
def _squared_excess(output: Any, weight: Any, mean: float) -> Any:
    """Of a row, or of a vector of them."""
    return (output - mean * weight) * (output - mean * weight)


@inlined
def mark_levels(levels: Bits, bins: Codes, ordered: Codes, cut: int, left_is_heavier: bool) -> None:
    """Levels that the node has not seen go with the heavier child."""
    for word in range(len(levels)):
        levels[word] = ~np.uint64(0) if left_is_heavier else np.uint64(0)
    for at in range(len(ordered)):
        if (at <= cut) != left_is_heavier:
            bin_ = bins[ordered[at]]
            levels[bin_ >> 6] ^= np.uint64(1) << np.uint64(bin_ & 63)
