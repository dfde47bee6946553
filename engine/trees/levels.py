"""A category's levels in a split: the order in which they are cut, and what their number costs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, shared
from engine.kernels.teams import divided, part_of
from engine.trees.bin_sums import BinSums, bin_sum, sums_in
from engine.trees.grower import STRETCH, Grower, Search

# This many levels gain no more by chance than the thresholds of a quantity do.
FREE_LEVELS = 4


@inlined
def order_levels(grower: Grower, search: Search, sums: BinSums, slots: Codes, channel: int) -> int:
    """List in `search.level_order` the slots that hold any rows, by their mean in one channel. Count them."""
    ordered, means, count = search.level_order, search.level_means, 0
    least = grower.scales[0]["least_weight"]
    for at in range(len(slots)):
        ordered[count] = slot = wide(slots[at])
        means[count] = bin_sum(sums, slot, channel) / max(bin_sum(sums, slot, 0), least)
        count += bin_sum(sums, slot, grower.count_channel) > least
    _sort(means[:count], ordered)
    return count


@inlined
def in_order(search: Search, sums: BinSums, slots: Codes) -> BinSums:
    """A copy of these slots, side by side."""
    for block in range(len(sums.blocks)):
        source, ordered = sums.blocks[block, sums.start :], search.ordered_sums[block]
        for at in range(len(slots)):
            for lane in range(sums.lanes):
                ordered[sums.lanes * at + lane] = source[sums.lanes * wide(slots[at]) + lane]
    return BinSums(search.ordered_sums, 0, sums.lanes, sums.weight_bits)


@inlined
def _sort(means: Floats, slots: Codes) -> None:
    """Shell's sort, which needs no memory."""
    gap = 1
    while 9 * gap < len(means) and len(means) > 64:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, len(means)):
            mean, slot, place = means[at], slots[at], at
            while place >= gap and means[place - gap] > mean:
                means[place], slots[place] = means[place - gap], slots[place - gap]
                place -= gap
            means[place], slots[place] = mean, slot
        gap //= 3


@inlined
def level_penalty(grower: Grower, totals: Floats, channel: int, levels: int) -> float:
    """What a split must gain before it counts: one variance for each level past the free ones, as in Mallows' Cp.

    Random labels gain about two thirds of that.
    """
    if levels <= FREE_LEVELS:
        return 0.0
    if grower.uses_entropy:  # 2 × rows × gain is a χ², so chance gains 1 for each level
        return float((levels - FREE_LEVELS) / (2 * totals[0]))
    penalised = totals[0] + 2 * grower.l2 * grower.scales[0]["unit"]
    return float((levels - FREE_LEVELS) * grower.noise[channel] / (totals[0] * penalised))


@inlined
def measure_noise(grower: Grower, features: Ints, rows: Rows, totals: Floats) -> None:
    """Fill `grower.noise`, if one of these features could need it for its penalty."""
    binned, is_needed = grower.binned, False
    for at in range(len(features) if len(rows) > FREE_LEVELS and not grower.uses_entropy else 0):
        is_needed |= binned.is_category[features[at]] & (binned.bin_counts[features[at]] > FREE_LEVELS)
    terms, stretches = sums_in(grower, grower.terms, 0), grower.stretches[: -(-len(rows) // STRETCH)]
    for channel in range(1, grower.outputs + 1 if is_needed else 1):
        mean, grower.noise[channel] = totals[channel] / totals[0], 0.0
        _sum_squares(grower.team, len(rows), terms, grower.copies, rows, channel, mean, stretches)
        for at in range(len(stretches)):
            grower.noise[channel] += stretches[at]["squares"]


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
    stretches: NDArray[Any],
) -> None:
    for stretch in range(*part_of(len(stretches), part, parts)):
        own, squares = rows[stretch * STRETCH :][:STRETCH], 0.0
        for at in range(len(own)):
            row = wide(own[at])
            excess = bin_sum(terms, row, channel) - mean * bin_sum(terms, row, 0)
            squares += excess * excess / copies[row] if len(copies) else excess * excess
        stretches[stretch]["squares"] = squares


@inlined
def mark_levels(levels: Bits, bins: Codes, ordered: Codes, cut: int, left_is_heavier: bool) -> None:
    """Levels that the node has not seen go with the heavier child."""
    for word in range(len(levels)):
        levels[word] = ~np.uint64(0) if left_is_heavier else np.uint64(0)
    for at in range(len(ordered)):
        if (at <= cut) != left_is_heavier:
            bin_ = bins[ordered[at]]
            levels[bin_ >> 6] ^= np.uint64(1) << np.uint64(bin_ & 63)
