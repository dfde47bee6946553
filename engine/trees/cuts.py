"""Trying every cut of one feature's bins, eight at a time: by weighted least squares, or by entropy.

On class indicators, least squares is Gini.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import ROUNDER, log
from engine.kernels.compiled import inlined, shared
from engine.kernels.instructions import lowest_bit
from engine.kernels.vectors import (
    WIDTH,
    Vector,
    bits_of,
    evens_and_odds,
    largest,
    load,
    low_and_high,
    places,
    repeated,
    running_four_sums,
    running_pair_sums,
    store,
    where,
)
from engine.trees.bin_sums import BinSums, bin_sum, sums_in
from engine.trees.grower import PACKED, ROW_MARK, TIE, Grower, Search
from engine.trees.packing import packed_sum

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
        gains = repeated(
            _fill_information(search.gains[:cuts], sums_in(grower, search.left, 0), totals, grower.outputs)
        )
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
def gain_of_no_split(grower: Grower, totals: Floats) -> float:
    """What a cut must beat under a penalty λ: the gain of one that leaves a side empty."""
    l2 = grower.l2 * grower.scales[0]["unit"]
    mean = totals[1] / (totals[0] + 2 * l2)
    return float(mean * mean * l2 / (totals[0] + l2) * (1 + TIE) + grower.scales[0]["least_gain"])


@inlined
def _fill_gains(
    lanes: int, grower: Grower, search: Search, sums: BinSums, cuts: int, totals: Floats
) -> Vector:
    """Fill `search.left` and `search.gains`, and return the largest gain in each place of a vector.

    The fall in squared error is proportional to Σ (left sum − mean × left weight)² / (left weight × right
    weight), over the outputs.

    A penalty λ joins the weight of each side. That ranks cuts as XGBoost's G²/(H + λ), summed over the sides, does.
    """
    _fill_left(lanes, sums, cuts, search.left)
    whole, scales = totals[0], grower.scales[0]
    l2, min_count = grower.l2 * scales["unit"], grower.min_count * scales["unit"]
    least = (
        scales["least_weight"]
        if lanes > 2 and grower.count_channel
        else max(scales["least_weight"], min_count)
    )
    # One comparison of left weight × right weight tests both.
    least_balance = least * (whole - least) if whole > 2 * least else np.inf
    most = gain = forbidden = repeated(_FORBIDDEN)
    mean = totals[1] / (whole + 2 * l2)
    for at in range(0, cuts, WIDTH):
        most = where(gain > most, gain, most)
        block = _block_at(lanes, search.left[0], at, sums.weight_bits)
        weight = block[0]
        excess, balance = block[1] - mean * (weight + l2), weight * (whole - weight)
        spread = excess * excess
        if lanes > 2:
            share = weight * (1 / whole)
            for first in range(0, len(totals), 4):
                if first:
                    block = _block_at(lanes, search.left[np.uint64(first >> 2)], at, 0)
                for lane in range(4):
                    channel = first + lane
                    if 2 <= channel <= grower.outputs:
                        excess = block[lane] - totals[np.uint64(channel)] * share
                        spread = spread + excess * excess
                    elif channel == grower.count_channel > 0:
                        rest = totals[np.uint64(channel)] - block[lane]
                        fewer = where(rest > block[lane], block[lane], rest)
                        balance = where(fewer > min_count, balance, forbidden)
        if lanes == 2 and grower.marks_rows:
            rows, all_rows = _marked_rows(weight), _marked_rows(repeated(whole))
            balance = where(rows * (all_rows - rows) > min_count * (all_rows - min_count), balance, forbidden)
        gain = where(balance > least_balance, spread / (balance + l2 * (whole + l2)), forbidden)
        store(search.gains, at, gain)
    gain = where(places() > (cuts - 1) % WIDTH, forbidden, gain)  # the last vector goes on past the cuts
    return where(gain > most, gain, most)


@inlined
def _marked_rows(weight: Vector) -> Vector:
    return (weight - (weight + ROUNDER - ROUNDER)) * (1 / ROW_MARK)


@inlined
def _fill_left(lanes: int, sums: BinSums, cuts: int, left: Floats) -> None:
    """Running sums. A bin without rows leaves them as they were, so no cut moves past it."""
    for block in range(len(left) if lanes > 2 else 1):
        added, carried, word = sums.blocks[block, sums.start :], repeated(0.0), 0.0
        for first in range(0, lanes * cuts, WIDTH):
            if lanes == PACKED:
                for at in range(WIDTH):
                    place = np.uint64(first + at)
                    left[block, place] = word = packed_sum(word, added[place], 1)
            else:
                vector = load(added, first)
                vector, carried = (
                    running_pair_sums(vector, carried) if lanes == 2 else running_four_sums(vector, carried)
                )
                store(left[block], first, vector)


@inlined
def _block_at(lanes: int, sums: Floats, slot: int, weight_bits: int) -> tuple[Vector, Vector, Vector, Vector]:
    """Each of a block's channels in eight neighbouring slots. Fewer lanes are repeated."""
    at = lanes * slot
    if lanes == PACKED:
        first, second = low_and_high(load(sums, at), weight_bits)
    else:
        first, second = evens_and_odds(load(sums, at), load(sums, at + WIDTH))
    if lanes <= 2:
        return first, second, first, second
    third, fourth = evens_and_odds(load(sums, at + 2 * WIDTH), load(sums, at + 3 * WIDTH))
    (first, third), (second, fourth) = evens_and_odds(first, third), evens_and_odds(second, fourth)
    return first, second, third, fourth


@shared
def _fill_information(gains: Floats, left: BinSums, totals: Floats, outputs: int) -> float:
    """Give each allowed cut its fall in entropy, in nats, and return the largest.

    That is Σ count × ln(share on its side / share in the node), for each case.
    """
    most = _FORBIDDEN
    for cut in range(len(gains)):
        if gains[cut] == _FORBIDDEN:
            continue
        nats, left_weight = 0.0, bin_sum(left, cut, 0)
        for channel in range(1, max(2, outputs) + 1):
            # Of two classes, only one has a channel.
            on_left = (
                bin_sum(left, cut, channel) if channel <= outputs else left_weight - bin_sum(left, cut, 1)
            )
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
