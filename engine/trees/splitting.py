"""Finding a node's best split by weighted least squares, which on class indicators is Gini, or by entropy."""

from typing import NamedTuple

from engine.common.arrays import Codes, Floats, Rows
from engine.kernels.arithmetic import random_below, wide
from engine.kernels.compiled import inlined
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.entropy import best_entropy_cut
from engine.trees.grower import (
    BEST,
    HISTOGRAM_STRIDE,
    NO_HISTOGRAM,
    RUNNING,
    TIE,
    Grower,
    Search,
    node_rows,
    search_of,
)
from engine.trees.histograms import BinSums, bin_sum, clear_sums, fill_histogram, list_bins, sum_feature
from engine.trees.levels import level_penalty, mark_levels, order_levels

# Below this many rows, summing each feature's few bins is quicker than keeping a histogram of all of them.
HISTOGRAM_ROWS = 100


class BestSplit(NamedTuple):
    feature: int  # -1 if the node cannot be split
    last_left_bin: int  # for a category, see Search.best_levels
    missing_left: bool


@inlined
def search_share(grower: Grower, share: int, place: int, key: int, is_alone: bool) -> None:
    """Search one share of the features, for the node at `place` on the stack. See `best_share` for the result.

    If this thread `is_alone`, it takes the shares in order, so the first can fill the histogram for the others.
    """
    search, order, binned = search_of(grower, share), grower.feature_order, grower.binned
    node, first, stop = grower.pending[place], grower.shares[share], grower.shares[share + 1]
    rows, histogram = node_rows(grower, node), grower.nodes[node]["histogram"]
    is_one_pass = is_alone and len(order) <= grower.features_per_pass
    if grower.nodes[node]["fills_histogram"] and not (is_one_pass and share):
        fill_histogram(grower, histogram, first, len(order) if is_one_pass else stop, rows)
    histogram = histogram if len(rows) >= HISTOGRAM_ROWS else NO_HISTOGRAM

    for channel in range(1, grower.outputs + 1):
        search.noise[channel] = -1.0

    # Under a penalty a split can lose, so it must gain. Without one it need not, which lets depth 2 solve XOR.
    best, to_beat = BestSplit(-1, 0, False), grower.negligible[0]["gain"] if grower.l2 else -1.0
    for tried in range(first, stop):
        # Features that cannot split this node are no reason to stop growing. Two rows split only one way.
        if (best.feature >= 0 or grower.l2) and tried >= grower.features_per_split:
            break
        if best.feature >= 0 and len(rows) == 2:
            break
        if grower.features_per_split < len(order):
            drawn = tried + random_below(key, tried, len(order) - tried)
            order[tried], order[drawn] = order[drawn], order[tried]
        feature = order[tried]

        sums, bins = BinSums(search.sums, 0, grower.lanes), grower.all_bins[: binned.bin_counts[feature]]
        is_sparse, has_histogram = (
            2 * len(rows) < len(bins),
            histogram != NO_HISTOGRAM and len(bins) <= MOST_BINS,
        )
        if has_histogram:
            sums = BinSums(
                grower.histograms[histogram], feature * HISTOGRAM_STRIDE * grower.lanes, grower.lanes
            )
        else:
            words = sum_feature(grower, search, binned.by_feature[feature], rows, is_sparse)
            if is_sparse:
                bins = search.bins[: list_bins(search, words)]
        best, to_beat = _search_feature(
            grower, search, feature, sums, bins, rows, grower.totals[place], best, to_beat
        )
        if not has_histogram:
            clear_sums(search, grower.lanes, bins, not is_sparse)
    found = grower.best_splits[share]
    found["gain_to_beat"], found["feature"] = to_beat, best.feature
    found["last_left_bin"], found["missing_left"] = best.last_left_bin, best.missing_left


@inlined
def best_share(grower: Grower) -> tuple[int, BestSplit]:
    """The share that found the best split, and that split. The share's Search holds its sums and levels."""
    splits, best = grower.best_splits, 0
    for share in range(1, len(splits)):
        to_beat = splits[best]["gain_to_beat"] * (1 + TIE) + grower.negligible[0]["gain"]
        if splits[share]["feature"] >= 0 and splits[share]["gain_to_beat"] > to_beat:
            best = share
    found = splits[best]
    return best, BestSplit(found["feature"], found["last_left_bin"], bool(found["missing_left"]))


@inlined
def _search_feature(
    grower: Grower,
    search: Search,
    feature: int,
    sums: BinSums,
    bins: Codes,
    rows: Rows,
    totals: Floats,
    best: BestSplit,
    to_beat: float,
) -> tuple[BestSplit, float]:
    """Try each cut of each promising order of the bins.

    A quantity has one order, and a second if values are missing: they come first and so go left, or are
    skipped and so stay right. A category's levels are ordered by their mean output (Fisher 1958).
    """
    is_category = grower.binned.is_category[feature]
    has_missing = bin_sum(sums, MISSING, grower.count_channel) > grower.negligible[0]["weight"]
    for attempt in range(grower.outputs if is_category else 1 + has_missing):
        walked, penalty = bins[attempt:], 0.0
        if is_category:
            walked = bins = search.bins[: order_levels(grower, search, sums, bins, attempt + 1)]
            penalty = level_penalty(grower, search, rows, totals, attempt + 1, len(bins))
        needed = max(to_beat, 0.0) + penalty if penalty else to_beat
        if grower.uses_entropy:
            limits = grower.count_channel, grower.min_count, grower.negligible[0]["weight"]
            cut, reached = best_entropy_cut(
                grower.outputs, *limits, search.left, sums, walked, totals, needed
            )
        elif sums.lanes == 2:  # as a constant, it leaves the loop without classes and counts
            cut, reached = _best_cut(2, grower, search.left, sums, walked, totals, needed)
        else:
            cut, reached = _best_cut(4, grower, search.left, sums, walked, totals, needed)
        if cut >= 0:
            to_beat = reached - penalty
            left_is_heavier = 2 * search.left[BEST, 0] >= totals[0]
            best = BestSplit(feature, wide(walked[cut]), attempt == 0 if has_missing else left_is_heavier)
            if is_category:
                mark_levels(search.best_levels, walked, cut, left_is_heavier)
    return best, to_beat


@inlined
def _best_cut(
    lanes: int,
    grower: Grower,
    left: Floats,
    sums: BinSums,
    bins: Codes,
    totals: Floats,
    to_beat: float,
) -> tuple[int, float]:
    """The place of the last bin that goes left, or -1 if no cut beats `to_beat`; and the new gain to beat.

    The fall in squared error is proportional to Σ (left sum − mean × left weight)² / (left weight × right
    weight), over the outputs. Comparing products spares a division for all but the winners.

    With a penalty λ it is XGBoost's gain in the same units: G²/(H + λ) for each side, less that of the node.
    """
    first_block, whole = sums.blocks[0, sums.start :], totals[0]
    channels, outputs, count_channel = (
        (2, 1, 0) if lanes == 2 else (len(totals), grower.outputs, grower.count_channel)
    )
    mean = totals[1] / whole
    l2, unsplit = grower.l2, totals[1] * totals[1] / (whole + grower.l2)
    weight, total, best, counted = 0.0, 0.0, -1, 0
    for channel in range(2, channels):
        left[RUNNING, channel] = 0
    for at in range(len(bins) - 1):
        bin_ = wide(bins[at])
        weight += first_block[lanes * bin_]
        total += first_block[lanes * bin_ + 1]
        excess = total - mean * weight
        spread = excess * excess
        for channel in range(2, outputs + 1):
            left[RUNNING, channel] += bin_sum(sums, bin_, channel)
            excess = left[RUNNING, channel] - totals[channel] * (weight / whole)
            spread += excess * excess
        balance = weight * (whole - weight)
        if l2:
            rest, on_left, on_right = totals[1] - total, weight + l2, whole - weight + l2
            spread = total * total * on_right + rest * rest * on_left - unsplit * on_left * on_right
            balance = on_left * on_right * whole
        if spread > to_beat * balance:
            left[RUNNING, 0], left[RUNNING, 1] = weight, total
            while count_channel and counted <= at:  # only a winner needs its rows counted
                left[RUNNING, count_channel] += bin_sum(sums, wide(bins[counted]), count_channel)
                counted += 1
            count = left[RUNNING, count_channel]
            big_enough = min(count, totals[count_channel] - count) >= grower.min_count
            if big_enough and min(weight, whole - weight) > grower.negligible[0]["weight"]:
                best, to_beat = at, spread / balance * (1 + TIE) + grower.negligible[0]["gain"]
                for channel in range(channels):
                    left[BEST, channel] = left[RUNNING, channel]
    return best, to_beat
