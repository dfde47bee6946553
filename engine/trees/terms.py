"""The start of a tree: which rows take part, and what each adds to the sums."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Rows
from engine.kernels.arithmetic import total
from engine.kernels.compiled import inlined, shared
from engine.kernels.teams import divided, part_of
from engine.trees.grower import PACKED, ROW_MARK, STRETCH, Grower
from engine.trees.packing import Packing, pack_terms, packed_sum, packing_for, unpacked


@inlined
def load_rows(grower: Grower, targets: Floats, weights: Floats) -> int:
    """Fill the rows' terms and their totals, list the rows with any weight, and count those."""
    team, stretches, totals, scales = grower.team, grower.stretches, grower.totals[0, 0], grower.scales[0]
    words = grower.terms[0, : len(weights) * (grower.lanes == PACKED)]
    _measure(team, len(weights), stretches, targets, weights, words)
    count, weight, size, summed = 0, 0.0, 0.0, 0.0
    for at in range(len(stretches)):
        stretches[at]["rows_before"], count = count, count + stretches[at]["rows"]
        weight, size = weight + stretches[at]["weight"], size + stretches[at]["size"]
    bits = grower.weight_bits
    packing = packing_for(bits, weight, size) if len(words) else Packing(bits, 1.0, 1.0)
    _list_and_pack(team, len(weights), stretches, targets, weights, packing, grower.rows[0], words)

    if len(words):
        for at in range(len(stretches)):
            summed = packed_sum(summed, stretches[at]["summed"], 1)
        totals[0], totals[1] = unpacked(summed, 0, bits), unpacked(summed, 1, bits)
        typical = size * packing.target_scale / totals[0]
        scales["least_gain"] = 1e-22 * typical * typical
    else:
        scales["least_gain"] = 1e-26 * _fill_terms(grower, targets, weights, totals)
    if grower.count_channel:
        totals[grower.count_channel] = count
    scales["unit"], scales["least_weight"] = packing.weight_scale, 1e-12 * totals[0]
    return count


@divided
@shared
def _measure(
    part: int, parts: int, stretches: NDArray[Any], targets: Floats, weights: Floats, spare: Floats
) -> None:
    """Count each stretch's rows with any weight. If they are to be packed, sum their sizes too."""
    first, stop = part_of(len(stretches), part, parts)
    for at in range(first, stop):
        rows, count = slice(at * STRETCH, (at + 1) * STRETCH), 0
        own, own_targets = weights[rows], targets[rows]
        sizes = spare[first * STRETCH :][: len(own)]
        for row in range(len(own)):
            count += own[row] > 0
        for row in range(len(sizes)):
            sizes[row] = abs(own[row] * own_targets[row])
        stretches[at]["rows"], stretches[at]["weight"], stretches[at]["size"] = (
            count,
            total(own[: len(sizes)]),
            total(sizes),
        )


@divided
@shared
def _list_and_pack(
    part: int,
    parts: int,
    stretches: NDArray[Any],
    targets: Floats,
    weights: Floats,
    packing: Packing,
    listed: Rows,
    words: Floats,
) -> None:
    for at in range(*part_of(len(stretches), part, parts)):
        stretch, first = stretches[at], at * STRETCH
        own, places = weights[first : first + STRETCH], listed[stretch["rows_before"] :][: stretch["rows"]]
        if len(places) == len(own):
            for place in range(len(places)):
                places[place] = first + place
        else:
            row = place = 0
            while place < len(places):
                places[np.uint64(place)] = first + row
                place, row = place + (own[np.uint64(row)] > 0), row + 1
        if len(words):
            stretch["summed"] = pack_terms(targets[first:], own, packing, words[first:])


@inlined
def _fill_terms(grower: Grower, targets: Floats, weights: Floats, totals: Floats) -> float:
    """Returns the mean square of the outputs."""
    terms, lanes, several, count_channel = (
        grower.terms,
        grower.lanes,
        grower.outputs > 1,
        grower.count_channel,
    )
    first_block, counts = terms[0], terms[count_channel >> 2, count_channel & 3 :]
    whole, total, squares, mark = 0.0, 0.0, 0.0, ROW_MARK * grower.marks_rows
    for row in range(len(targets)):
        weight = weights[row] + mark * (weights[row] > 0)
        output = 1.0 * (targets[row] == 0) if several else targets[row]
        first_block[np.uint64(lanes * row)], first_block[np.uint64(lanes * row + 1)] = weight, weight * output
        if count_channel:
            counts[np.uint64(lanes * row)] = weight > 0
        whole, total, squares = whole + weight, total + weight * output, squares + weight * output * output
    totals[0], totals[1] = whole, total
    for channel in range(2, grower.outputs + 1):
        total = 0.0
        for row in range(len(targets)):
            term = weights[row] * (targets[row] == channel - 1)
            terms[channel >> 2, 4 * row + (channel & 3)] = term
            total += term
        totals[channel] = total
    return 1.0 if several else squares / whole
