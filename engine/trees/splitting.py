"""Finding a node's best split by weighted least squares. On class indicators that is the Gini criterion."""

from typing import NamedTuple

import numpy as np

from engine.arithmetic import random_below, wide
from engine.arrays import Codes, Floats, Rows
from engine.compiled import inlined
from engine.trees.coding import MISSING
from engine.trees.grower import TABLE_STRIDE, Grower
from engine.trees.histograms import clear_sums, list_codes, sum_feature

# A split must beat the best so far by more than rounding could, so a tie goes to the one tried first.
_TIE = 1e-10


class Rounding(NamedTuple):
    """Below these, a gain or a weight cannot be told from zero."""

    gain: float
    weight: float


class Best(NamedTuple):
    feature: int  # -1 if the node cannot be split
    code: int  # the highest code that goes left; for a category, see Grower.best_levels
    missing_left: bool


@inlined
def best_split(grower: Grower, rows: Rows, totals: Floats, table: int, key: int, rounding: Rounding) -> Best:
    """Also leaves the left child's sums in `grower.left[1]`."""
    order, coded = grower.feature_order, grower.coded
    best, to_beat = Best(-1, 0, False), -1.0
    for tried in range(len(order)):
        # Features that cannot split this node are no reason to stop growing.
        if tried >= grower.features_per_split and best.feature >= 0:
            break
        if grower.features_per_split < len(order):
            drawn = tried + random_below(key, tried, len(order) - tried)
            order[tried], order[drawn] = order[drawn], order[tried]
        feature = order[tried]

        sums, offset, codes = grower.sums, 0, grower.codes[1, : coded.code_counts[feature]]
        is_sparse = 2 * len(rows) < len(codes) and not coded.is_category[feature]
        if table >= 0:
            sums, offset = grower.tables[table], feature * TABLE_STRIDE
        else:
            sum_feature(grower, feature, rows)
            if is_sparse:
                codes = grower.codes[0, : list_codes(grower, feature, rows)]

        best, to_beat = _search_feature(grower, feature, sums, offset, codes, totals, rounding, best, to_beat)

        if table < 0:
            clear_sums(grower, codes, not is_sparse)
    return best


@inlined
def _search_feature(
    grower: Grower,
    feature: int,
    sums: Floats,
    offset: int,
    codes: Codes,
    totals: Floats,
    rounding: Rounding,
    best: Best,
    to_beat: float,
) -> tuple[Best, float]:
    """Try each cut of each promising order of the codes.

    A quantity has one order, and a second if values are missing: they come first and so go left, or are
    skipped and so stay right. A category's levels are ordered by their mean output (Fisher 1958).
    """
    is_category = grower.coded.is_category[feature]
    has_missing = _sum(sums, offset, MISSING, grower.count_channel) > rounding.weight
    for attempt in range(grower.outputs if is_category else 1 + has_missing):
        walked = codes[attempt:]
        if is_category:
            walked = codes = grower.codes[
                0, : _order_levels(grower, sums, offset, codes, attempt + 1, rounding)
            ]
        cut, to_beat = _best_cut(grower, sums, offset, walked, totals, rounding, to_beat)
        if cut >= 0:
            left_is_heavier = 2 * grower.left[1, 0] >= totals[0]
            best = Best(
                feature,
                wide(walked[cut]),
                attempt == 0 if has_missing else left_is_heavier or walked[cut] == MISSING,
            )
            if is_category:
                _mark_levels(grower, walked, cut, left_is_heavier)
    return best, to_beat


@inlined
def _best_cut(
    grower: Grower,
    sums: Floats,
    offset: int,
    codes: Codes,
    totals: Floats,
    rounding: Rounding,
    to_beat: float,
) -> tuple[int, float]:
    """The place of the last code that goes left, or -1 if no cut beats `to_beat`; and the new gain to beat.

    The fall in squared error is proportional to Σ (left sum − mean × left weight)² / (left weight × right
    weight), over the outputs. Comparing products spares a division for all but the winners.
    """
    first_pair, left, channels = sums[0, offset:], grower.left, len(totals)
    whole = totals[0]
    mean = totals[1] / whole
    weight, total, best = 0.0, 0.0, -1
    for channel in range(2, channels):
        left[0, channel] = 0
    for at in range(len(codes) - 1):
        code = wide(codes[at])
        weight += first_pair[2 * code]
        total += first_pair[2 * code + 1]
        excess = total - mean * weight
        spread = excess * excess
        for channel in range(2, channels):
            left[0, channel] += _sum(sums, offset, code, channel)
            excess = left[0, channel] - totals[channel] * (weight / whole)
            spread += excess * excess if channel <= grower.outputs else 0.0
        balance = weight * (whole - weight)
        if spread > to_beat * balance:
            left[0, 0], left[0, 1] = weight, total
            count = left[0, grower.count_channel]
            big_enough = min(count, totals[grower.count_channel] - count) >= grower.min_count
            if big_enough and min(weight, whole - weight) > rounding.weight:
                best, to_beat = at, spread / balance * (1 + _TIE) + rounding.gain
                for channel in range(channels):
                    left[1, channel] = left[0, channel]
    return best, to_beat


@inlined
def _sum(sums: Floats, offset: int, code: int, channel: int) -> float:
    return sums[channel >> 1, offset + 2 * code + (channel & 1)]  # type: ignore[no-any-return]


@inlined
def _order_levels(
    grower: Grower, sums: Floats, offset: int, codes: Codes, channel: int, rounding: Rounding
) -> int:
    """List the node's levels in `grower.codes[0]`, by their mean in one channel, and count them."""
    ordered, means, count = grower.codes[0], grower.level_means, 0
    for at in range(len(codes)):
        code = wide(codes[at])
        if _sum(sums, offset, code, grower.count_channel) > rounding.weight:
            weight = max(_sum(sums, offset, code, 0), rounding.weight)
            mean, place = _sum(sums, offset, code, channel) / weight, count
            while place > 0 and means[place - 1] > mean:
                means[place], ordered[place] = means[place - 1], ordered[place - 1]
                place -= 1
            means[place], ordered[place] = mean, code
            count += 1
    return count


@inlined
def _mark_levels(grower: Grower, ordered: Codes, cut: int, left_is_heavier: bool) -> None:
    """Levels that the node has not seen go with the heavier child."""
    levels = grower.best_levels
    for word in range(len(levels)):
        levels[word] = ~np.uint64(0) if left_is_heavier else np.uint64(0)
    for at in range(len(ordered)):
        if (at <= cut) != left_is_heavier:
            levels[ordered[at] >> 6] ^= np.uint64(1) << np.uint64(ordered[at] & 63)
