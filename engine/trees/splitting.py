"""Finding a node's best split: which features are tried, and in which orders their bins are cut."""

from typing import NamedTuple

from engine.common.arrays import Codes, Ints, Rows
from engine.kernels.arithmetic import random_below
from engine.kernels.compiled import inlined
from engine.kernels.teams import divided, part_of
from engine.trees.bin_sums import BinSums, bin_sum, sum_feature, sums_in
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.cuts import NO_CUT, BestSplit, FeatureCuts, beaten_by, best_cut, first_gain_to_beat
from engine.trees.few_rows import NOT_SEARCHED, has_few_rows, search_few_rows
from engine.trees.grower import HISTOGRAM_ROWS, HISTOGRAM_STRIDE, NO_HISTOGRAM, Grower, node_rows
from engine.trees.histograms import fill_histogram
from engine.trees.levels import level_penalty, mark_levels, measure_noise, order_levels
from engine.trees.ordering import flag_rows, is_worth_ordering, rows_in_order
from engine.trees.search_memory import Search, search_of


class _Node(NamedTuple):
    thread: int  # that grows it
    place: int  # on that thread's stack
    rows: Rows
    histogram: int
    is_of_drawn: bool  # that histogram has only the features that were drawn, in their order


class _Feature(NamedTuple):
    number: int
    bins: Codes  # of each slot
    sums: BinSums
    order: Codes  # the row in each slot, if the sums are the rows' own terms; `bins` then only counts them


@inlined
def search_node(grower: Grower, thread: int, place: int, key: int) -> tuple[int, BestSplit]:
    """The best split of the node at `place` on a thread's stack, and the share of the features that found it.

    Its sums and levels are in that share's rows of the grower. `key` decides which features are drawn.
    """
    features, rows = len(grower.binned.bin_counts), node_rows(grower, grower.pending[thread, place]["node"])
    order = grower.feature_order[thread, :features]
    first, stop = 0, 1 if len(rows) == 2 else grower.features_per_split  # two rows split only one way
    while True:
        for tried in range(first, stop if grower.features_per_split < features else 0):
            _draw_feature(order, key, tried)
        share, best = 0, BestSplit(NOT_SEARCHED, MISSING, MISSING, False)
        if has_few_rows(grower, rows):
            search, left_sums = search_of(grower.searches, thread), grower.best_sums[thread, share]
            best = search_few_rows(
                grower, search, order[first:stop], rows, grower.totals[thread, place], left_sums
            )
        if best.feature == NOT_SEARCHED:
            share, best = _search_bins(grower, thread, place, first, stop)
        # Features that cannot split this node are no reason to stop growing, but a penalty is.
        if best.feature >= 0 or stop >= (grower.features_per_split if grower.l2 else features):
            return share, best
        first, stop = stop, stop + 1


@inlined
def _search_bins(grower: Grower, thread: int, place: int, first: int, stop: int) -> tuple[int, BestSplit]:
    """By summing the node's rows into the bins of the features in these places of their order."""
    pending, order = grower.pending[thread, place], grower.feature_order[thread]
    rows = node_rows(grower, pending["node"])
    is_large = len(rows) >= HISTOGRAM_ROWS
    histogram = pending["histogram"] if is_large and pending["is_summed"] else NO_HISTOGRAM
    is_of_drawn = is_large and histogram == NO_HISTOGRAM and grower.sums_drawn_features and not first
    if is_of_drawn:
        histogram = thread
        fill_histogram(grower, order[:stop], histogram, NO_HISTOGRAM, rows)
    if grower.best_levels.shape[-1]:
        measure_noise(grower, thread, order[first:stop], rows, grower.totals[thread, place])
    size = (stop - first) * (4 * len(rows) if histogram == NO_HISTOGRAM else grower.search_size)
    _search_shares(grower.team, size, grower, _Node(thread, place, rows, histogram, is_of_drawn), first, stop)
    return _best_share(grower, thread)


@inlined
def _draw_feature(order: Ints, key: int, tried: int) -> None:
    drawn = tried + random_below(key, tried, len(order) - tried)
    order[tried], order[drawn] = order[drawn], order[tried]


@divided
@inlined
def _search_shares(part: int, parts: int, grower: Grower, node: _Node, first: int, stop: int) -> None:
    """Search the features in these places of their order."""
    search, splits = search_of(grower.searches, node.thread + part), grower.best_splits[node.thread]
    shares, to_beat = len(splits), first_gain_to_beat(grower, grower.totals[node.thread, node.place])
    binned, growing = grower.binned, grower.nodes[grower.pending[node.thread, node.place]["node"]]
    may_order, are_flagged = is_worth_ordering(grower, growing), False
    for share in range(*part_of(shares, part, parts)):
        splits[share]["feature"], splits[share]["gain_to_beat"] = -1, to_beat
        low, high = part_of(stop - first, share, shares)
        for tried in range(first + low, first + high):
            feature = grower.feature_order[node.thread, tried]
            bins, order = grower.all_bins[: binned.bin_counts[feature]], grower.all_bins[:0]
            if node.histogram != NO_HISTOGRAM and len(bins) <= MOST_BINS:
                place = tried if node.is_of_drawn else feature
                sums = sums_in(grower, grower.histograms[node.histogram], place * HISTOGRAM_STRIDE)
            elif may_order and binned.is_untied[feature]:
                flag_rows(node.rows[: len(node.rows) * (not are_flagged)], True, search.is_in_node)
                sums, are_flagged = sums_in(grower, grower.terms, 0), True
                order = rows_in_order(grower, growing, feature, search.is_in_node, search.bins)
                bins = bins[MISSING + 1 :][: len(order)]
            else:
                slots = sum_feature(grower, search, feature, node.rows)
                sums = sums_in(grower, search.sums, 0)
                bins = bins if slots == len(bins) else search.bins[:slots]
            _search_feature(grower, search, share, node, _Feature(feature, bins, sums, order))
    flag_rows(node.rows[: len(node.rows) * are_flagged], False, search.is_in_node)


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
        elif len(order):
            found["last_left_bin"] = grower.binned.by_feature[feature, order[cut]]
            found["first_right_bin"] = grower.binned.by_feature[feature, order[cut + 1]]
        else:
            # Subtracting floats leaves rounding in bins that have no rows.
            is_exact = node.histogram == NO_HISTOGRAM or node.is_of_drawn or grower.sums_exactly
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
        to_beat = beaten_by(grower.scales[0]["least_gain"], splits[best]["gain_to_beat"])
        if splits[share]["feature"] >= 0 and (
            splits[best]["feature"] < 0 or splits[share]["gain_to_beat"] > to_beat
        ):
            best = share
    found = splits[best]
    return best, BestSplit(
        found["feature"], found["last_left_bin"], found["first_right_bin"], bool(found["missing_left"])
    )
