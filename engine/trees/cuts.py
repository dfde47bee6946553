"""Trying every cut of one feature's bins, eight at a time: by weighted least squares, or by entropy.

On class indicators, least squares is Gini.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Codes, Floats
from engine.kernels.arithmetic import log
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
from engine.trees.bin_sums import BinSums, bin_sum, block_of, set_block, sums_in
from engine.trees.grower import PACKED, ROW_MARK, TIE, Grower
from engine.trees.packing import packed_sum
from engine.trees.search_memory import Search

NO_CUT = -1
_FORBIDDEN = -np.inf


class FeatureCuts(NamedTuple):
    """One after each of the first `number` slots, which are taken in `order` unless that is empty."""

    sums: BinSums
    order: Codes
    number: int


@inlined
def best_cut(
    grower: Grower, search: Search, cuts: FeatureCuts, rows: int, totals: Floats, to_beat: float
) -> tuple[int, float]:
    """The last slot that goes left, or NO_CUT if none beats `to_beat`; and the new gain to beat.

    `search.left` then holds the sums on the left of each cut.
    """
    if grower.lanes == PACKED:  # as a constant, it leaves the loops without classes
        first, stop, gains = _try_cuts(PACKED, grower, search, cuts, rows, totals)
    elif grower.lanes == 2:
        first, stop, gains = _try_cuts(2, grower, search, cuts, rows, totals)
    else:
        first, stop, gains = _try_cuts(4, grower, search, cuts, rows, totals)
    if grower.uses_entropy:
        left = sums_in(grower, search.left, first)
        gains = repeated(_fill_information(search.gains[first:stop], left, totals, grower.outputs))
    if not bits_of(gains > to_beat):
        return NO_CUT, to_beat
    most, negligible, cut = largest(gains), grower.scales[0]["least_gain"], NO_CUT
    for at in range(first, stop, WIDTH):
        tied = bits_of(load(search.gains, at) * (1 + TIE) + negligible >= most)
        if tied:
            cut = at + lowest_bit(tied)
            break
    return cut, most * (1 + TIE) + negligible


@inlined
def gain_of_no_split(grower: Grower, totals: Floats) -> float:
    """What a cut must beat under a penalty λ: the gain of one that leaves a side empty."""
    l2 = grower.l2 * grower.scales[0]["unit"]
    mean = totals[1] / (totals[0] + 2 * l2)
    return float(mean * mean * l2 / (totals[0] + l2) * (1 + TIE) + grower.scales[0]["least_gain"])


@inlined
def _try_cuts(
    lanes: int, grower: Grower, search: Search, cuts: FeatureCuts, rows: int, totals: Floats
) -> tuple[int, int, Vector]:
    """The range of cuts that leave each side a minimum leaf, and their largest gains."""
    if len(cuts.order):
        _fill_left_in_order(lanes, cuts.sums, cuts.order[: cuts.number], search.left)
    else:
        _fill_left(lanes, cuts.sums, cuts.number, search.left)
    first, stop, left = 0, cuts.number, BinSums(search.left, 0, lanes, grower.weight_bits)
    if grower.min_count:
        while first < stop and _rows_in(grower, left, first) < grower.min_count:
            first += 1
        while first < stop and _rows_in(grower, left, stop - 1) > rows - grower.min_count:
            stop -= 1
    return first, stop, _fill_gains(grower, left, first, stop, totals, search.gains)


@inlined
def _rows_in(grower: Grower, sums: BinSums, slot: int) -> float:
    count = bin_sum(sums, slot, grower.count_channel) * (1 / grower.scales[0]["unit"])
    return float((count - int(count)) * (1 / ROW_MARK) if grower.marks_rows else count)


@inlined
def _fill_gains(
    grower: Grower, left: BinSums, first: int, stop: int, totals: Floats, gains: Floats
) -> Vector:
    """Fill `gains` for a range of cuts, and return the largest in each place of a vector.

    The fall in squared error is proportional to Σ (left sum − mean × left weight)² / (left weight × right
    weight), over the outputs.

    A penalty λ joins the weight of each side. That ranks cuts as XGBoost's G²/(H + λ), summed over the sides, does.
    """
    whole, scales, lanes = totals[0], grower.scales[0], left.lanes
    l2, least = grower.l2 * scales["unit"], scales["least_weight"]
    least_balance = least * (whole - least)  # one comparison of left weight × right weight tests both
    most = gain = forbidden = repeated(_FORBIDDEN)
    mean = totals[1] / (whole + 2 * l2)
    for at in range(first, stop, WIDTH):
        most = where(gain > most, gain, most)
        block = _block_at(lanes, left.blocks[0], at, left.weight_bits)
        weight = block[0]
        excess, balance = block[1] - mean * (weight + l2), weight * (whole - weight)
        spread, share = excess * excess, weight * (1 / whole)
        for lowest in range(0, grower.outputs + 1 if lanes > 2 else 0, 4):
            if lowest:
                block = _block_at(lanes, left.blocks[np.uint64(lowest >> 2)], at, 0)
            for lane in range(4):
                if 2 <= lowest + lane <= grower.outputs:
                    excess = block[lane] - totals[np.uint64(lowest + lane)] * share
                    spread = spread + excess * excess
        gain = where(balance > least_balance, spread / (balance + l2 * (whole + l2)), forbidden)
        store(gains, at, gain)
    # The last vector goes on past the cuts.
    gain = where(places() > (stop - first - 1) % WIDTH, forbidden, gain)
    return where(gain > most, gain, most)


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
def _fill_left_in_order(lanes: int, sums: BinSums, order: Codes, left: Floats) -> None:
    for block in range(len(left) if lanes > 2 else 1):
        added, running = sums.blocks[block, sums.start :], (0.0, 0.0, 0.0, 0.0)
        for cut in range(len(order)):
            terms = block_of(lanes, added, order[cut])
            first = packed_sum(running[0], terms[0], 1) if lanes == PACKED else running[0] + terms[0]
            running = first, running[1] + terms[1], running[2] + terms[2], running[3] + terms[3]
            set_block(lanes, left[block], cut, running)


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
