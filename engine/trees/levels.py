"""A category's levels in a split: the order in which they are cut, and what their number costs."""

import numpy as np

from engine.common.arrays import Bits, Codes, Floats, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined
from engine.trees.grower import Grower, Search
from engine.trees.histograms import BinSums, bin_sum

# This many levels gain no more by chance than the thresholds of a quantity do.
FREE_LEVELS = 4


@inlined
def order_levels(grower: Grower, search: Search, sums: BinSums, bins: Codes, channel: int) -> int:
    """Copy the bins to `search.bins`, those that the node has first and by their mean in one channel. Count those."""
    ordered, means, count = search.bins, search.level_means, 0
    least = grower.negligible[0]["weight"]
    for at in range(len(bins)):
        ordered[at] = bin_ = bins[at]
        if bin_sum(sums, wide(bin_), grower.count_channel) > least:
            ordered[at], ordered[count] = ordered[count], bin_
            weight = max(bin_sum(sums, wide(bin_), 0), least)
            means[count] = bin_sum(sums, wide(bin_), channel) / weight
            count += 1
    _sort(means[:count], ordered)
    return count


@inlined
def _sort(means: Floats, bins: Codes) -> None:
    """Shell's sort, which needs no memory."""
    gap = 1
    while 9 * gap < len(means) and len(means) > 64:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, len(means)):
            mean, bin_, place = means[at], bins[at], at
            while place >= gap and means[place - gap] > mean:
                means[place], bins[place] = means[place - gap], bins[place - gap]
                place -= gap
            means[place], bins[place] = mean, bin_
        gap //= 3


@inlined
def level_penalty(
    grower: Grower, search: Search, rows: Rows, totals: Floats, channel: int, levels: int
) -> float:
    """What a split must gain before it counts: one variance for each level past the free ones, as in Mallows' Cp.

    Random labels gain about two thirds of that.
    """
    if levels <= FREE_LEVELS:
        return 0.0
    if grower.uses_entropy:  # 2 × rows × gain is a χ², so chance gains 1 for each level
        return float((levels - FREE_LEVELS) / (2 * totals[0]))
    if search.noise[channel] < 0:
        weights, terms, mean = grower.terms[0], grower.terms[channel >> 2], totals[channel] / totals[0]
        squares = 0.0
        for at in range(len(rows)):
            row = wide(rows[at])
            excess = terms[grower.lanes * row + (channel & 3)] - mean * weights[grower.lanes * row]
            squares += excess * excess / grower.copies[row] if len(grower.copies) else excess * excess
        search.noise[channel] = squares / (totals[0] * totals[0])
    return float((levels - FREE_LEVELS) * search.noise[channel])


@inlined
def mark_levels(levels: Bits, ordered: Codes, cut: int, left_is_heavier: bool) -> None:
    """Levels that the node has not seen go with the heavier child."""
    for word in range(len(levels)):
        levels[word] = ~np.uint64(0) if left_is_heavier else np.uint64(0)
    for at in range(len(ordered)):
        if (at <= cut) != left_is_heavier:
            levels[ordered[at] >> 6] ^= np.uint64(1) << np.uint64(ordered[at] & 63)
