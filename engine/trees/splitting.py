"""Finding a node's best split by weighted least squares. On class indicators that is the Gini criterion."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Bits, Codes, Floats
from engine.kernels.arithmetic import random_below, wide
from engine.kernels.compiled import inlined
from engine.trees.binning import MISSING
from engine.trees.grower import NO_TABLE, TABLE_STRIDE, Grower, Search, node_rows, search_of
from engine.trees.histograms import clear_sums, fill_table, list_codes, sum_feature

# A split must beat the best so far by more than rounding could, so a tie goes to the one tried first.
_TIE = 1e-10
# Below this many rows, summing each feature's few codes is quicker than keeping a table of all of them.
TABLE_ROWS = 100


class Best(NamedTuple):
    feature: int  # -1 if the node cannot be split
    code: int  # the highest code that goes left; for a category, see Search.best_levels
    missing_left: bool


@inlined
def search_share(grower: Grower, share: int, place: int, key: int) -> None:
    """Search one share of the features, for the node at `place` on the stack. See `best_share` for the result."""
    search, order, coded, node = (
        search_of(grower, share),
        grower.feature_order,
        grower.coded,
        grower.pending[place],
    )
    rows, table, first, stop = (
        node_rows(grower, node),
        grower.spans[node, 3],
        grower.shares[share],
        grower.shares[share + 1],
    )
    if grower.spans[node, 4]:
        fill_table(grower, table, first, stop, rows)
    table = table if len(rows) >= TABLE_ROWS else NO_TABLE

    best, to_beat = Best(-1, 0, False), -1.0
    for tried in range(first, stop):
        # Features that cannot split this node are no reason to stop growing. Two rows split only one way.
        if best.feature >= 0 and (tried >= grower.features_per_split or len(rows) == 2):
            break
        if grower.features_per_split < len(order):
            drawn = tried + random_below(key, tried, len(order) - tried)
            order[tried], order[drawn] = order[drawn], order[tried]
        feature = order[tried]

        sums, offset, codes = search.sums, 0, grower.all_codes[: coded.code_counts[feature]]
        is_sparse = 2 * len(rows) < len(codes) and not coded.is_category[feature]
        if table != NO_TABLE:
            sums, offset = grower.tables[table], feature * TABLE_STRIDE
        else:
            words = sum_feature(search, coded.by_feature[feature], grower.terms, rows, is_sparse)
            if is_sparse:
                codes = search.codes[: list_codes(search, words)]
        best, to_beat = _search_feature(
            grower, search, feature, sums, offset, codes, grower.totals[place], best, to_beat
        )
        if table == NO_TABLE:
            clear_sums(search, codes, not is_sparse)
    search.found[0], search.found[1], search.found[2], search.found[3] = (
        to_beat,
        best.feature,
        best.code,
        best.missing_left,
    )


@inlined
def best_share(grower: Grower) -> tuple[int, Best]:
    """The share that found the best split, and that split. The share's Search holds its sums and levels."""
    found, best = grower.searches.found, 0
    for share in range(1, len(found)):
        if found[share, 1] >= 0 and found[share, 0] > found[best, 0] * (1 + _TIE) + grower.rounding[0]:
            best = share
    return best, Best(int(found[best, 1]), int(found[best, 2]), found[best, 3] > 0)


@inlined
def _search_feature(
    grower: Grower,
    search: Search,
    feature: int,
    sums: Floats,
    offset: int,
    codes: Codes,
    totals: Floats,
    best: Best,
    to_beat: float,
) -> tuple[Best, float]:
    """Try each cut of each promising order of the codes.

    A quantity has one order, and a second if values are missing: they come first and so go left, or are
    skipped and so stay right. A category's levels are ordered by their mean output (Fisher 1958).
    """
    is_category = grower.coded.is_category[feature]
    has_missing = _sum(sums, offset, MISSING, grower.count_channel) > grower.rounding[1]
    for attempt in range(grower.outputs if is_category else 1 + has_missing):
        walked = codes[attempt:]
        if is_category:
            walked = codes = search.codes[: _order_levels(grower, search, sums, offset, codes, attempt + 1)]
        cut, to_beat = _best_cut(grower, search.left, sums, offset, walked, totals, to_beat)
        if cut >= 0:
            left_is_heavier = 2 * search.left[1, 0] >= totals[0]
            best = Best(feature, wide(walked[cut]), attempt == 0 if has_missing else left_is_heavier)
            if is_category:
                _mark_levels(search.best_levels, walked, cut, left_is_heavier)
    return best, to_beat


@inlined
def _best_cut(
    grower: Grower,
    left: Floats,
    sums: Floats,
    offset: int,
    codes: Codes,
    totals: Floats,
    to_beat: float,
) -> tuple[int, float]:
    """The place of the last code that goes left, or -1 if no cut beats `to_beat`; and the new gain to beat.

    The fall in squared error is proportional to Σ (left sum − mean × left weight)² / (left weight × right
    weight), over the outputs. Comparing products spares a division for all but the winners.
    """
    first_pair, channels, whole = sums[0, offset:], len(totals), totals[0]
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
            if big_enough and min(weight, whole - weight) > grower.rounding[1]:
                best, to_beat = at, spread / balance * (1 + _TIE) + grower.rounding[0]
                for channel in range(channels):
                    left[1, channel] = left[0, channel]
    return best, to_beat


@inlined
def _sum(sums: Floats, offset: int, code: int, channel: int) -> float:
    return sums[channel >> 1, offset + 2 * code + (channel & 1)]  # type: ignore[no-any-return]


@inlined
def _order_levels(
    grower: Grower, search: Search, sums: Floats, offset: int, codes: Codes, channel: int
) -> int:
    """List the node's levels in `search.codes`, by their mean in one channel, and count them."""
    ordered, means, count = search.codes, search.level_means, 0
    for at in range(len(codes)):
        code = wide(codes[at])
        if _sum(sums, offset, code, grower.count_channel) > grower.rounding[1]:
            weight = max(_sum(sums, offset, code, 0), grower.rounding[1])
            mean, place = _sum(sums, offset, code, channel) / weight, count
            while place > 0 and means[place - 1] > mean:
                means[place], ordered[place] = means[place - 1], ordered[place - 1]
                place -= 1
            means[place], ordered[place] = mean, code
            count += 1
    return count


@inlined
def _mark_levels(levels: Bits, ordered: Codes, cut: int, left_is_heavier: bool) -> None:
    """Levels that the node has not seen go with the heavier child."""
    for word in range(len(levels)):
        levels[word] = ~np.uint64(0) if left_is_heavier else np.uint64(0)
    for at in range(len(ordered)):
        if (at <= cut) != left_is_heavier:
            levels[ordered[at] >> 6] ^= np.uint64(1) << np.uint64(ordered[at] & 63)
