"""Finding a node's best split: which features are tried, and in which orders their bins are cut."""

from typing import NamedTuple

from engine.common.arrays import Codes, Rows
from engine.kernels.arithmetic import random_below
from engine.kernels.compiled import inlined
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.cuts import NO_CUT, best_cut
from engine.trees.grower import HISTOGRAM_STRIDE, NO_HISTOGRAM, TIE, Grower, Search, node_rows, search_of
from engine.trees.histograms import BinSums, bin_sum, fill_histogram, sum_feature
from engine.trees.levels import in_order, level_penalty, mark_levels, order_levels

# Below this many rows, summing each feature's few bins is quicker than keeping a histogram of all of them.
HISTOGRAM_ROWS = 100


class BestSplit(NamedTuple):
    feature: int  # -1 if the node cannot be split
    last_left_bin: int  # for a category, see Grower.best_levels
    first_right_bin: int  # MISSING if it is not known
    missing_left: bool


class _Node(NamedTuple):
    place: int  # on the stack
    rows: Rows
    histogram: int
    drawn: int  # how many features were drawn in advance; if any, its histogram holds just those
    key: int  # which decides the features that are drawn


@inlined
def search_shares(grower: Grower, thread: int, threads: int, place: int, key: int) -> None:
    """Search one thread's shares of the features, for the node at `place` on the stack. See `best_share`."""
    shares, index = grower.shares, grower.pending[place]
    growing, rows = grower.nodes[index], node_rows(grower, index)
    first, stop = 0, len(shares) - 1
    if threads > 1:
        first, stop = stop * thread // threads, stop * (thread + 1) // threads
    is_large = len(rows) >= HISTOGRAM_ROWS
    drawn = grower.features_per_split if grower.sums_drawn_features and is_large else 0
    for tried in range(drawn):
        _draw_feature(grower, key, tried)
    histogram = 0 if drawn else growing["histogram"]
    if drawn or growing["fills_histogram"]:
        fill_histogram(grower, histogram, shares[first], drawn or shares[stop], rows)
    node = _Node(place, rows, histogram if is_large else NO_HISTOGRAM, drawn, key)
    for share in range(first, stop):
        _search_share(grower, search_of(grower, thread), share, node)


@inlined
def _draw_feature(grower: Grower, key: int, tried: int) -> None:
    order = grower.feature_order
    drawn = tried + random_below(key, tried, len(order) - tried)
    order[tried], order[drawn] = order[drawn], order[tried]


@inlined
def _search_share(grower: Grower, search: Search, share: int, node: _Node) -> None:
    found, order = grower.best_splits[share], grower.feature_order
    for channel in range(1, grower.outputs + 1):
        search.noise[channel] = -1.0
    # Under a penalty a split can lose, so it must gain. Without one it need not, which lets depth 2 solve XOR.
    found["feature"], found["gain_to_beat"] = -1, grower.scales[0]["least_gain"] if grower.l2 else -1.0
    for tried in range(grower.shares[share], grower.shares[share + 1]):
        # Features that cannot split this node are no reason to stop growing. Two rows split only one way.
        if (found["feature"] >= 0 or grower.l2) and tried >= grower.features_per_split:
            break
        if found["feature"] >= 0 and len(node.rows) == 2:
            break
        if node.drawn <= tried and grower.features_per_split < len(order):
            _draw_feature(grower, node.key, tried)
        feature = order[tried]

        bins = grower.all_bins[: grower.binned.bin_counts[feature]]
        if node.histogram != NO_HISTOGRAM and len(bins) <= MOST_BINS and not 0 < node.drawn <= tried:
            start = (tried if node.drawn else feature) * HISTOGRAM_STRIDE * grower.lanes
            sums = BinSums(grower.histograms[node.histogram], start, grower.lanes)
        else:
            sums, slots = (
                BinSums(search.sums, 0, grower.lanes),
                sum_feature(grower, search, feature, node.rows),
            )
            bins = bins if slots == len(bins) else search.bins[:slots]
        _search_feature(grower, search, share, node, feature, sums, bins)


@inlined
def _search_feature(
    grower: Grower, search: Search, share: int, node: _Node, feature: int, sums: BinSums, bins: Codes
) -> None:
    """Try each cut of each promising order of the bins, and note one that beats the share's best so far.

    A quantity has one order, and a second if values are missing: they come first and so go left, or are
    skipped and so stay right. A category's levels are ordered by their mean output (Fisher 1958).
    """
    found, totals, slots = grower.best_splits[share], grower.totals[node.place], grower.all_bins[: len(bins)]
    is_category, least = grower.binned.is_category[feature], grower.scales[0]["least_weight"]
    has_missing = bins[0] == MISSING and bin_sum(sums, 0, grower.count_channel) > least
    for attempt in range(grower.outputs if is_category else 1 + has_missing):
        walked = BinSums(sums.blocks, sums.start + attempt * sums.lanes, sums.lanes)
        cuts, penalty, needed = len(bins) - attempt - 1, 0.0, found["gain_to_beat"]
        if is_category:
            slots = search.level_order[: order_levels(grower, search, sums, slots, attempt + 1)]
            walked, cuts = in_order(search, sums, slots), len(slots) - 1
            penalty = level_penalty(grower, search, node.rows, totals, attempt + 1, len(slots))
            needed = max(needed, 0.0) + penalty if penalty else needed
        cut, reached = best_cut(grower, search, walked, cuts, totals, needed)
        if cut == NO_CUT:
            continue
        for channel in range(len(totals)):
            grower.best_sums[share, channel] = search.left[channel, cut]
        left_is_heavier = 2 * search.left[0, cut] >= totals[0]
        found["feature"], found["gain_to_beat"] = feature, reached - penalty
        found["missing_left"] = attempt == 0 if has_missing else left_is_heavier
        if is_category:
            mark_levels(grower.best_levels[share], bins, slots, cut, left_is_heavier)
        else:
            are_listed = len(bins) < grower.binned.bin_counts[feature]
            found["last_left_bin"] = bins[cut + attempt]
            found["first_right_bin"] = bins[cut + attempt + 1] if are_listed else MISSING


@inlined
def best_share(grower: Grower) -> tuple[int, BestSplit]:
    """The share that found the best split, and that split. Its sums and levels are in that share's rows."""
    splits, best = grower.best_splits, 0
    for share in range(1, len(splits)):
        to_beat = splits[best]["gain_to_beat"] * (1 + TIE) + grower.scales[0]["least_gain"]
        if splits[share]["feature"] >= 0 and splits[share]["gain_to_beat"] > to_beat:
            best = share
    found = splits[best]
    return best, BestSplit(
        found["feature"], found["last_left_bin"], found["first_right_bin"], bool(found["missing_left"])
    )
