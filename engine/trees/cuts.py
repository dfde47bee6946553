"""Trying every cut of one feature's bins, eight at a time: by weighted least squares, or by entropy.

On class indicators, least squares is Gini.
"""

from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Codes, Floats
from engine.kernels.arithmetic import log
from engine.kernels.compiled import inlined, shared
from engine.kernels.instructions import lowest_bit
from engine.kernels.vectors import (
    WIDTH,
    Vector,
    bits_of,
    largest,
    load,
    places,
    repeated,
    running_four_sums,
    running_pair_sums,
    store,
    where,
)
from engine.trees.bin_sums import BinSums, bin_sum, sums_in
from engine.trees.blocks import NO_SUMS, PACKED, Channels, block_of, block_sum, blocks_from, set_block
from engine.trees.grower import Grower
from engine.trees.packing import packed_sum
from engine.trees.search_memory import Search

NO_CUT = -1
TIE = 1e-10  # gains that differ by a smaller share are equal
_FORBIDDEN = -np.inf


class BestSplit(NamedTuple):
    feature: int  # -1 if the node cannot be split
    last_left_bin: int  # for a category, see Grower.best_levels
    first_right_bin: int  # MISSING if it is not known
    missing_left: bool


class _LeastSquares(NamedTuple):
    """What the gain of a node's every cut depends on."""

    whole: float  # its weight
    mean: float  # of the first output
    l2: float
    least_balance: float  # one comparison of left weight × right weight tests both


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
        tied = bits_of(beaten_by(negligible, load(search.gains, at)) >= most)
        if tied:
            cut = at + lowest_bit(tied)
            break
    return cut, beaten_by(negligible, most)


@inlined
def beaten_by(negligible: float, gain: Any) -> Any:
    """What a later cut must exceed. Rounding cannot add so much, so a tie goes to the one tried first."""
    return gain * (1 + TIE) + negligible


@inlined
def first_gain_to_beat(grower: Grower, totals: Floats) -> float:
    """Under a penalty λ a split can lose, so it must beat a cut that leaves a side empty.

    Without one it need not gain, which lets depth 2 solve XOR.
    """
    if not grower.l2:
        return -1.0
    whole, mean, l2, _ = least_squares_in(grower, totals)
    return float(beaten_by(grower.scales[0]["least_gain"], mean * mean * l2 / (whole + l2)))


@inlined
def least_squares_in(grower: Grower, totals: Floats) -> _LeastSquares:
    whole, scales = totals[0], grower.scales[0]
    l2, least = grower.l2 * scales["unit"], scales["least_weight"]
    # A node that is too light for two sides allows no cut. Rounding could otherwise pass one with an empty side.
    return _LeastSquares(whole, totals[1] / (whole + 2 * l2), l2, least * max(whole - least, least))


@inlined
def squared_excess(node: _LeastSquares, weight: Vector, output: Vector) -> Vector:
    """Of the first output on the left of eight cuts, over what the node's mean would give."""
    return _square(output - node.mean * (weight + node.l2))


@inlined
def gains_of(node: _LeastSquares, weight: Vector, squares: Vector) -> Vector:
    """The fall in squared error is proportional to the outputs' squared excesses / (left weight × right weight).

    A penalty λ joins the weight of each side. That ranks cuts as XGBoost's G²/(H + λ), summed over the sides, does.
    """
    balance = weight * (node.whole - weight)
    gain = squares / (balance + node.l2 * (node.whole + node.l2))
    return where(balance > node.least_balance, gain, repeated(_FORBIDDEN))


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
    if grower.min_leaf > 1:
        fewest = grower.min_leaf - 0.5  # counts are floats
        while first < stop and _rows_in(grower, left, first) < fewest:
            first += 1
        while first < stop and _rows_in(grower, left, stop - 1) > rows - fewest:
            stop -= 1
    return first, stop, _fill_gains(grower, left, first, stop, totals, search.gains)


@inlined
def _rows_in(grower: Grower, sums: BinSums, slot: int) -> float:
    scales = grower.scales[0]
    if not grower.row_bits:
        return float(bin_sum(sums, slot, grower.count_channel) * (1 / scales["unit"]))
    return float(int(bin_sum(sums, slot, 0) * (1 / scales["row_mark"])) & (1 << grower.row_bits) - 1)


@inlined
def _fill_gains(
    grower: Grower, left: BinSums, first: int, stop: int, totals: Floats, gains: Floats
) -> Vector:
    """Fill `gains` for a range of cuts, and return the largest in each place of a vector."""
    node, lanes = least_squares_in(grower, totals), left.lanes
    most = gain = forbidden = repeated(_FORBIDDEN)
    for at in range(first, stop, WIDTH):
        most = where(gain > most, gain, most)
        block = blocks_from(lanes, left.blocks[0], at, left.weight_bits)
        weight, squares = block[0], squared_excess(node, block[0], block[1])
        if lanes > 2 and grower.outputs > 1:
            squares = squares + _other_squares(left.blocks, at, block, totals[: grower.outputs + 1])
        gain = gains_of(node, weight, squares)
        store(gains, at, gain)
    # The last vector goes on past the cuts.
    gain = where(places() > (stop - first - 1) % WIDTH, forbidden, gain)
    return where(gain > most, gain, most)


@inlined
def _other_squares(left: Floats, slot: int, block: Channels, totals: Floats) -> Vector:
    """The squared excesses of the classes after the first, of which there are at least two. Given the first block."""
    share = block[0] * (1 / totals[0])
    squares = _square(block[2] - totals[2] * share) + _square(block[3] - totals[3] * share)
    for lowest in range(4, len(totals), 4):
        block = blocks_from(4, left[np.uint64(lowest >> 2)], slot, 0)
        for lane in range(4):
            if lowest + lane < len(totals):
                squares = squares + _square(block[lane] - totals[np.uint64(lowest + lane)] * share)
    return squares


@inlined
def _square(vector: Vector) -> Vector:
    return vector * vector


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
        added, running = sums.blocks[block, sums.start :], NO_SUMS
        for cut in range(len(order)):
            running = block_sum(lanes, running, block_of(lanes, added, order[cut]))
            set_block(lanes, left[block], cut, running)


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
