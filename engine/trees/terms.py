"""The start of a tree: which rows take part, and what each adds to the sums."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Rows
from engine.kernels.arithmetic import total, weighted_total
from engine.kernels.compiled import inlined, shared
from engine.kernels.teams import divided, part_of
from engine.kernels.vectors import WIDTH, repeated, sum_of
from engine.trees.blocks import PACKED, blocks_from
from engine.trees.grower import STRETCH, Grower
from engine.trees.packing import (
    last_digit,
    pack_terms,
    packed_sum,
    packing_for,
    rounded,
    rounder_for,
    unpacked,
)


class _Cases(NamedTuple):
    targets: Floats
    weights: Floats


@inlined
def load_rows(grower: Grower, targets: Floats, weights: Floats) -> int:
    """Fill the rows' terms and their totals, list the rows with any weight, and count those."""
    team, stretches, totals, scales = grower.team, grower.stretches, grower.totals[0, 0], grower.scales[0]
    cases, is_packed, bits = _Cases(targets, weights), grower.lanes == PACKED, grower.weight_bits
    _measure(team, len(weights), grower, cases)
    count, weight, size, squares = 0, 0.0, 0.0, 0.0
    for at in range(len(stretches)):
        stretches[at]["rows_before"], count = count, count + stretches[at]["rows"]
        weight, size = weight + stretches[at]["weight"], size + stretches[at]["size"]
        squares += stretches[at]["squares"]
    _list_and_fill(team, len(weights), grower, cases, weight, size)

    sums = grower.stretch_totals
    for at in range(1, len(sums)):
        for channel in range(len(totals)):
            first, added = sums[0, channel], sums[at, channel]
            sums[0, channel] = packed_sum(first, added, 1) if is_packed else first + added
    for channel in range(len(totals)):
        totals[channel] = unpacked(sums[0, 0], channel, bits) if is_packed else sums[0, channel]
    if is_packed:
        packing = packing_for(bits, weight, size)
        typical = size * packing.target_scale / totals[0]
        scales["unit"], scales["least_gain"] = packing.weight_scale, 1e-22 * typical * typical
    else:
        mean_square = 1.0 if grower.outputs > 1 else squares / totals[0]
        scales["unit"], scales["least_gain"] = 1.0, 1e-26 * mean_square
    scales["row_mark"] = last_digit(rounder_for(weight))
    # Counted weights are exact, and no row may be overlooked.
    scales["least_weight"] = scales["row_mark"] if grower.row_bits else 1e-12 * totals[0]
    return count


@divided
@shared
def _measure(part: int, parts: int, grower: Grower, cases: _Cases) -> None:
    """Count each stretch's rows with any weight. Sum their sizes too, where those decide any rounding."""
    first, stop = part_of(len(grower.stretches), part, parts)
    spare = grower.terms[0, first * STRETCH * grower.lanes :]
    for at in range(first, stop):
        rows, stretch, count = slice(at * STRETCH, (at + 1) * STRETCH), grower.stretches[at], 0
        weights, targets = cases.weights[rows], cases.targets[rows]
        sizes = spare[: len(weights)]
        for row in range(len(weights)):
            count += weights[row] > 0
        for row in range(len(sizes)):
            sizes[row] = weights[row] * targets[row]
        stretch["squares"] = weighted_total(sizes, targets) if grower.lanes != PACKED else 0.0
        for row in range(len(sizes) * grower.sums_exactly):
            sizes[row] = abs(sizes[row])
        stretch["rows"], stretch["size"] = count, total(sizes) if grower.sums_exactly else 0.0
        stretch["weight"] = total(weights) if grower.sums_exactly or grower.row_bits else 0.0


@divided
@shared
def _list_and_fill(part: int, parts: int, grower: Grower, cases: _Cases, weight: float, size: float) -> None:
    """Given the sizes that were measured."""
    for at in range(*part_of(len(grower.stretches), part, parts)):
        stretch, first, totals = grower.stretches[at], at * STRETCH, grower.stretch_totals[at]
        own = _Cases(cases.targets[first : first + STRETCH], cases.weights[first : first + STRETCH])
        _list_rows(own.weights, first, grower.rows[0, stretch["rows_before"] :][: stretch["rows"]])
        if grower.lanes == PACKED:
            packing = packing_for(grower.weight_bits, weight, size)
            totals[0] = pack_terms(own.targets, own.weights, packing, grower.terms[0, first:])
        elif grower.lanes == 2:  # as a constant, it lets the loop take several rows at once
            _fill_terms(2, grower, own, first, (rounder_for(weight), rounder_for(size)), totals)
        else:
            _fill_terms(4, grower, own, first, (rounder_for(weight), rounder_for(size)), totals)


@inlined
def _list_rows(weights: Floats, first: int, places: Rows) -> None:
    if len(places) == len(weights):
        for place in range(len(places)):
            places[place] = first + place
        return
    row = place = 0
    while place < len(places):
        places[np.uint64(place)] = first + row
        place, row = place + (weights[np.uint64(row)] > 0), row + 1


@inlined
def _fill_terms(
    lanes: int, grower: Grower, cases: _Cases, first: int, rounders: tuple[float, float], totals: Floats
) -> None:
    (targets, weights), (for_weights, for_outputs) = cases, rounders
    mark, for_weights = last_digit(for_weights) * (grower.row_bits > 0), for_weights * (1 << grower.row_bits)
    terms, several = grower.terms[0, lanes * first :], lanes > 2 and grower.outputs > 1
    for row in range(len(targets)):
        is_in = 1.0 * (weights[row] > 0)
        weight = max(rounded(weights[row], for_weights), is_in * last_digit(for_weights)) + is_in * mark
        term = weight * (targets[row] == 0) if several else rounded(weights[row] * targets[row], for_outputs)
        terms[lanes * row], terms[lanes * row + 1] = weight, term
    for channel in range(2, grower.totals.shape[-1] if lanes > 2 else 0):
        own, counts = grower.terms[channel >> 2, 4 * first + (channel & 3) :], channel == grower.count_channel
        for row in range(len(targets)):
            own[4 * row] = (
                1.0 * (weights[row] > 0) if counts else terms[4 * row] * (targets[row] == channel - 1)
            )
    for block in range(len(grower.terms)):
        _sum_terms(lanes, grower.terms[block, lanes * first :], len(targets), totals[4 * block :])


@inlined
def _sum_terms(lanes: int, terms: Floats, rows: int, totals: Floats) -> None:
    first = second = third = fourth = repeated(0.0)
    for at in range(0, rows, WIDTH):
        added = blocks_from(lanes, terms, at, 0)
        first, second, third, fourth = (
            first + added[0],
            second + added[1],
            third + added[2],
            fourth + added[3],
        )
    totals[0], totals[1], totals[2], totals[3] = sum_of(first), sum_of(second), sum_of(third), sum_of(fourth)
