"""The best split of a node whose rows fit in one vector. Most nodes of a deep tree are that small.

Each place of the vector tries the cut just after one row, so nothing needs sorting.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints, Rows
from engine.kernels.compiled import inlined
from engine.kernels.instructions import lowest_bit
from engine.kernels.vectors import WIDTH, Vector, bits_of, gather, largest, repeated, store, where
from engine.trees.bin_sums import bin_sum, sums_in
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.cuts import (
    BestSplit,
    beaten_by,
    first_gain_to_beat,
    gains_of,
    least_squares_in,
    squared_excess,
)
from engine.trees.grower import Grower
from engine.trees.search_memory import Search

NOT_SEARCHED = -2  # in place of a feature
_BIN_BITS = 16


class _Cuts(NamedTuple):
    """The best so far in each place."""

    gain: Vector
    rank: Vector  # it breaks ties: by the feature's turn, and then by the bin
    weight: Vector  # on the left
    output: Vector


@inlined
def has_few_rows(grower: Grower, rows: Rows) -> bool:
    """And a criterion that needs no more than a weight and one output."""
    return len(rows) <= WIDTH and grower.outputs == 1 and grower.min_leaf == 1 and not grower.uses_entropy


@inlined
def search_few_rows(
    grower: Grower, search: Search, features: Ints, rows: Rows, totals: Floats, left_sums: Floats
) -> BestSplit:
    """It gives up, with NOT_SEARCHED, at a category or a missing value."""
    terms, padded = sums_in(grower, grower.terms, 0), search.few_rows
    weights, outputs = search.sums[0], search.left[0]
    for at in range(WIDTH):
        padded[at] = row = rows[min(at, len(rows) - 1)]
        weights[at], outputs[at] = bin_sum(terms, row, 0), bin_sum(terms, row, 1)
    criterion, nothing, bins_by_place = least_squares_in(grower, totals), repeated(0.0), search.gains
    best, negligible = _Cuts(repeated(-np.inf), nothing, nothing, nothing), grower.scales[0]["least_gain"]
    for turn in range(len(features)):
        bins = _bins_of(grower, features[turn], padded)
        if grower.binned.is_category[features[turn]] or bits_of(repeated(1.0 * MISSING) >= bins):
            return BestSplit(NOT_SEARCHED, MISSING, MISSING, False)
        store(bins_by_place, 0, bins)
        weight = output = nothing
        for at in range(len(rows)):
            goes_left = bins >= bins_by_place[at]
            weight = weight + where(goes_left, repeated(weights[at]), nothing)
            output = output + where(goes_left, repeated(outputs[at]), nothing)
        gain = gains_of(criterion, weight, squared_excess(criterion, weight, output))
        is_better = gain > beaten_by(negligible, best.gain)
        best = _Cuts(
            where(is_better, gain, best.gain),
            where(is_better, bins + float(turn << _BIN_BITS), best.rank),
            where(is_better, weight, best.weight),
            where(is_better, output, best.output),
        )

    most = largest(best.gain)
    if not most > first_gain_to_beat(grower, totals):
        return BestSplit(-1, MISSING, MISSING, False)
    ranks = where(beaten_by(negligible, best.gain) >= most, best.rank, repeated(np.inf))
    rank = _least(ranks)
    place = lowest_bit(bits_of(rank >= ranks))
    store(weights, 0, best.weight)
    store(outputs, 0, best.output)
    left_sums[0], left_sums[1] = weights[place], outputs[place]
    feature, last_left = features[int(rank) >> _BIN_BITS], int(rank) & (1 << _BIN_BITS) - 1
    bins = _bins_of(grower, feature, padded)
    first_right = int(_least(where(bins > 1.0 * last_left, bins, repeated(np.inf))))
    return BestSplit(feature, last_left, first_right, 2 * left_sums[0] >= totals[0])


@inlined
def _bins_of(grower: Grower, feature: int, rows: Rows) -> Vector:
    # A parent that summed drawn features left these rows in the cache.
    if grower.sums_drawn_features and grower.binned.bin_counts[feature] <= MOST_BINS:
        return gather(grower.binned.by_row[:, feature], rows, 0)
    return gather(grower.binned.by_feature[feature], rows, 0)


@inlined
def _least(vector: Vector) -> float:
    return -largest(0.0 - vector)
