"""Trying every cut of one feature's bins, eight at a time: by weighted least squares, or by entropy.

On class indicators, least squares is Gini.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import log
from engine.kernels.compiled import inlined, shared
from engine.kernels.instructions import lowest_bit
from engine.kernels.vectors import (
    WIDTH,
    Vector,
    bits_of,
    evens,
    halves,
    largest,
    load,
    places,
    repeated,
    running_sums,
    running_word_sums,
    store,
    where,
)
from engine.trees.grower import PACKED, TIE, Grower, Search
from engine.trees.histograms import BinSums

NO_CUT = -1
_FORBIDDEN = -np.inf


@inlined
def best_cut(
    grower: Grower, search: Search, sums: BinSums, cuts: int, totals: Floats, to_beat: float
) -> tuple[int, float]:
    """The last slot that goes left, or NO_CUT if none beats `to_beat`; and the new gain to beat.

    `search.left` then holds the sums on the left of each cut.
    """
    if sums.lanes == PACKED:  # as a constant, it leaves the loop without classes and counts
        gains = _fill_gains(PACKED, grower, search, sums, cuts, totals)
    elif sums.lanes == 2:
        gains = _fill_gains(2, grower, search, sums, cuts, totals)
    else:
        gains = _fill_gains(4, grower, search, sums, cuts, totals)
    if grower.uses_entropy:
        gains = repeated(_fill_information(search.gains[:cuts], search.left, totals, grower.outputs))
    if not bits_of(gains > to_beat):
        return NO_CUT, to_beat
    most, negligible, cut = largest(gains), grower.scales[0]["least_gain"], NO_CUT
    for first in range(0, cuts, WIDTH):
        tied = bits_of(load(search.gains, first) * (1 + TIE) + negligible >= most)
        if tied:
            cut = first + lowest_bit(tied)
            break
    return cut, most * (1 + TIE) + negligible


@inlined
def _fill_gains(
    lanes: int, grower: Grower, search: Search, sums: BinSums, cuts: int, totals: Floats
) -> Vector:
    """Fill `search.left` and `search.gains`, and return the largest gain in each place of a vector.

    The fall in squared error is proportional to Σ (left sum − mean × left weight)² / (left weight × right
    weight), over the outputs.

    With a penalty λ it is XGBoost's gain in the same units: G²/(H + λ) for each side, less that of the node.
    """
    left, whole, scales = search.left, totals[0], grower.scales[0]
    l2, min_count, least = (
        grower.l2 * scales["unit"],
        grower.min_count * scales["unit"],
        scales["least_weight"],
    )
    mean, unsplit = totals[1] / whole, totals[1] * totals[1] / (whole + l2)
    words = weight = total = repeated(0.0)
    most, remaining = repeated(_FORBIDDEN), cuts - places()
    for at in range(0, cuts, WIDTH):
        is_allowed, remaining = remaining > 0, remaining - WIDTH
        if lanes == PACKED:
            words = running_word_sums(load(sums.blocks[0], sums.start + at), words)
            weight, total = halves(words)
        else:
            added = _channel(lanes, sums, at, 0)
            weight, total = running_sums(added, weight), running_sums(_channel(lanes, sums, at, 1), total)
            is_allowed = is_allowed & (added > 0)  # or rounding could move a cut past an empty bin
        store(left[0], at, weight)
        store(left[1], at, total)
        rest, excess = whole - weight, total - mean * weight
        spread, balance = excess * excess, weight * rest
        is_allowed = is_allowed & (weight > least) & (rest > least)

        for channel in range(2, len(totals) if lanes > 2 else 2):
            channel_sums = left[np.uint64(channel)]
            summed = running_sums(
                _channel(lanes, sums, at, channel), repeated(channel_sums[at - 1] if at else 0.0)
            )
            store(channel_sums, at, summed)
            if channel <= grower.outputs:
                excess = summed - totals[channel] * (weight / whole)
                spread = spread + excess * excess
        if min_count:
            count = load(left[grower.count_channel], at) if lanes > 2 else weight
            is_allowed = is_allowed & (count >= min_count)
            is_allowed = is_allowed & (totals[grower.count_channel] - count >= min_count)
        if l2:
            other, on_left, on_right = totals[1] - total, weight + l2, rest + l2
            spread = total * total * on_right + other * other * on_left - unsplit * on_left * on_right
            balance = on_left * on_right * whole

        gain = spread / balance
        gain = where(is_allowed, gain, repeated(_FORBIDDEN))
        store(search.gains, at, gain)
        most = where(gain > most, gain, most)
    return most


@inlined
def _channel(lanes: int, sums: BinSums, slot: int, channel: int) -> Vector:
    """One channel's sums in eight neighbouring slots."""
    block, first = sums.blocks[np.uint64(channel >> 2)], sums.start + lanes * slot + (channel & 3)
    halved = evens(load(block, first), load(block, first + WIDTH))
    if lanes == 2:
        return halved
    return evens(halved, evens(load(block, first + 2 * WIDTH), load(block, first + 3 * WIDTH)))


@shared
def _fill_information(gains: Floats, left: Floats, totals: Floats, outputs: int) -> float:
    """Give each allowed cut its fall in entropy, in nats, and return the largest.

    That is Σ count × ln(share on its side / share in the node), for each case.
    """
    most = _FORBIDDEN
    for cut in range(len(gains)):
        if gains[cut] == _FORBIDDEN:
            continue
        nats, left_weight = 0.0, left[0, cut]
        for channel in range(1, max(2, outputs) + 1):
            # Of two classes, only one has a channel.
            on_left = left[channel, cut] if channel <= outputs else left_weight - left[1, cut]
            in_node = totals[channel] if channel <= outputs else totals[0] - totals[1]
            for side in range(2):
                count, weight = (
                    (in_node - on_left, totals[0] - left_weight) if side else (on_left, left_weight)
                )
                nats += (
                    count * log(count * totals[0] / (weight * in_node)) if min(count, in_node) > 0 else 0.0
                )
        gains[cut] = max(nats, 0.0) / totals[0]
        most = max(most, gains[cut])
    return most
