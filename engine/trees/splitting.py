"""Finding a node's best split: which features are tried, and in which orders their bins are cut."""

from typing import NamedTuple

from engine.common.arrays import Codes, Ints, Rows
from engine.kernels.arithmetic import random_below
from engine.kernels.compiled import inlined
from engine.kernels.teams import divided, part_of
from engine.trees.bin_sums import BinSums, bin_sum, copy_node_terms, sum_feature, sums_in
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.cuts import NO_CUT, FeatureCuts, best_cut, gain_of_no_split
from engine.trees.grower import (
    HISTOGRAM_ROWS,
    HISTOGRAM_STRIDE,
    NO_HISTOGRAM,
    TIE,
    Grower,
    node_rows,
)
from engine.trees.histograms import fill_histogram
from engine.trees.levels import level_penalty, mark_levels, measure_noise, order_levels
from engine.trees.search_memory import Search, search_of


class BestSplit(NamedTuple):
    feature: int  # -1 if the node cannot be split
    last_left_bin: int  # for a category, see Grower.best_levels
    first_right_bin: int  # MISSING if it is not known
    missing_left: bool


class _Node(NamedTuple):
    thread: int  # that grows it
    place: int  # on that thread's stack
    rows: Rows
    histogram: int  # the thread's own is of the features that were drawn


class _Feature(NamedTuple):
    number: int
    bins: Codes  # of each slot
    sums: BinSums
    order: Codes  # where each slot lies in those; empty if they lie in order


@inlined
def search_node(grower: Grower, thread: int, place: int, key: int) -> tuple[int, BestSplit]:
    """The best split of the node at `place` on a thread's stack, and the share of the features that found it.

    Its sums and levels are in that share's rows of the grower. `key` decides which features are drawn.
    """
    pending, features = grower.pending[thread, place], len(grower.binned.bin_counts)
    rows, order = node_rows(grower, pending["node"]), grower.feature_order[thread, :features]
    first, stop = 0, 1 if len(rows) == 2 else grower.features_per_split  # two rows split only one way
    while True:
        for tried in range(first, stop if grower.features_per_split < features else 0):
            _draw_feature(order, key, tried)
        histogram = NO_HISTOGRAM
        if len(rows) >= HISTOGRAM_ROWS and pending["is_summed"]:
            histogram = pending["histogram"]
        elif len(rows) >= HISTOGRAM_ROWS and grower.sums_drawn_features and not first:
            histogram = thread
            fill_histogram(grower, order[:stop], histogram, NO_HISTOGRAM, rows)
        if grower.best_levels.shape[-1]:
            measure_noise(grower, thread, order[first:stop], rows, grower.totals[thread, place])
        size = (stop - first) * (4 * len(rows) if histogram == NO_HISTOGRAM else grower.search_size)
        _search_shares(grower.team, size, grower, _Node(thread, place, rows, histogram), first, stop)
        share, best = _best_share(grower, thread)
        # Features that cannot split this node are no reason to stop growing, but a penalty is.
        if best.feature >= 0 or stop >= (grower.features_per_split if grower.l2 else features):
            return share, best
        first, stop = stop, stop + 1


@inlined
def _draw_feature(order: Ints, key: int, tried: int) -> None:
    drawn = tried + random_below(key, tried, len(order) - tried)
    order[tried], order[drawn] = order[drawn], order[tried]


@divided
@inlined
def _search_shares(part: int, parts: int, grower: Grower, node: _Node, first: int, stop: int) -> None:
    """Search the features in these places of their order."""
    search, splits = search_of(grower.searches, node.thread + part), grower.best_splits[node.thread]
    shares = len(splits)
    # Under a penalty a split can lose, so it must gain. Without one it need not, which lets depth 2 solve XOR.
    to_beat = gain_of_no_split(grower, grower.totals[node.thread, node.place]) if grower.l2 else -1.0
    # Reading all rows in order is quicker than summing a large node's own, if several features share its terms.
    binned, has_terms = grower.binned, False
    reads_in_order = 5 * len(node.rows) > 2 * binned.in_order.shape[1] and stop - first > 3
    for share in range(*part_of(shares, part, parts)):
        splits[share]["feature"], splits[share]["gain_to_beat"] = -1, to_beat
        low, high = part_of(stop - first, share, shares)
        for tried in range(first + low, first + high):
            feature = grower.feature_order[node.thread, tried]
            bins, order = grower.all_bins[: binned.bin_counts[feature]], grower.all_bins[:0]
            if node.histogram != NO_HISTOGRAM and len(bins) <= MOST_BINS:
                place = tried if node.histogram == node.thread else feature
                sums = sums_in(grower, grower.histograms[node.histogram], place * HISTOGRAM_STRIDE)
            elif reads_in_order and binned.is_untied[feature]:
                if not has_terms:
                    copy_node_terms(grower.lanes, grower.terms, node.rows, search.node_terms)
                sums, has_terms = sums_in(grower, search.node_terms, 0), True
                bins, order = bins[MISSING + 1 :], binned.in_order[feature]
            else:
                slots = sum_feature(grower, search, feature, node.rows)
                sums = sums_in(grower, search.sums, 0)
                bins = bins if slots == len(bins) else search.bins[:slots]
            _search_feature(grower, search, share, node, _Feature(feature, bins, sums, order))


@inlined
def _search_feature(grower: Grower, search: Search, share: int, node: _Node, summed: _Feature) -> None:
    """Try each cut of each promising order of the bins, and note one that beats the share's best so far.

    A quantity has one order, and a second if values are missing: they come first and so go left, or are
    skipped and so stay right. A category's levels are ordered by their mean output (Fisher 1958).
    """
    feature, bins, sums, order = summed
    found, left_sums = grower.best_splits[node.thread, share], grower.best_sums[node.thread, share]
    totals, slots = grower.totals[node.thread, node.place], grower.all_bins[: len(bins)]
    is_category, least = grower.binned.is_category[feature], grower.scales[0]["least_weight"]
    has_missing = bins[0] == MISSING and bin_sum(sums, 0, grower.count_channel) > least
    for attempt in range(grower.outputs if is_category else 1 + has_missing):
        rest = BinSums(sums.blocks, sums.start + attempt * sums.lanes, sums.lanes, sums.weight_bits)
        cuts, penalty, needed = FeatureCuts(rest, order, len(bins) - attempt - 1), 0.0, found["gain_to_beat"]
        if is_category:
            slots = search.level_order[: order_levels(grower, search, sums, slots, attempt + 1)]
            cuts = FeatureCuts(sums, slots, len(slots) - 1)
            penalty = level_penalty(grower, totals, grower.noise[node.thread, attempt + 1], len(slots))
            needed = max(needed, 0.0) + penalty if penalty else needed
        cut, reached = best_cut(grower, search, cuts, len(node.rows), totals, needed)
        if cut == NO_CUT:
            continue
        for channel in range(len(totals)):
            left_sums[channel] = bin_sum(sums_in(grower, search.left, 0), cut, channel)
        left_is_heavier = 2 * left_sums[0] >= totals[0]
        found["feature"], found["gain_to_beat"] = feature, reached - penalty
        found["missing_left"] = attempt == 0 if has_missing else left_is_heavier
        if is_category:
            mark_levels(grower.best_levels[node.thread, share], bins, slots, cut, left_is_heavier)
        else:
            # Subtracting floats leaves rounding in bins that have no rows.
            is_exact = (node.histogram <= node.thread or grower.sums_exactly) and not len(order)
            found["last_left_bin"] = bins[cut + attempt]
            found["first_right_bin"] = _next_bin(sums, bins, cut + attempt) if is_exact else MISSING


@inlined
def _next_bin(sums: BinSums, bins: Codes, slot: int) -> int:
    """The first after this slot that has any rows, or MISSING."""
    for following in range(slot + 1, len(bins)):
        if bin_sum(sums, following, 0):
            return int(bins[following])
    return MISSING


@inlined
def _best_share(grower: Grower, thread: int) -> tuple[int, BestSplit]:
    splits, best = grower.best_splits[thread], 0
    for share in range(1, len(splits)):
        to_beat = splits[best]["gain_to_beat"] * (1 + TIE) + grower.scales[0]["least_gain"]
        if splits[share]["feature"] >= 0 and (
            splits[best]["feature"] < 0 or splits[share]["gain_to_beat"] > to_beat
        ):
            best = share
    found = splits[best]
    return best, BestSplit(
        found["feature"], found["last_left_bin"], found["first_right_bin"], bool(found["missing_left"])
    )
