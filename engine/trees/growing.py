"""Growing one tree. Every ensemble uses this grower, and then gives the leaves its own values."""

from typing import Any

import numpy as np

from engine.common.arrays import Bits, Floats, Rows
from engine.kernels.arithmetic import random_bits, wide
from engine.kernels.compiled import inlined, shared
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.grower import NO_HISTOGRAM, PACKED, Grower, node_rows
from engine.trees.packing import pack_terms
from engine.trees.sharing import search_node
from engine.trees.splitting import HISTOGRAM_ROWS, BestSplit, best_share
from engine.trees.storage import LEAF, Trees, has_bit

_CACHED_ROWS = 8192  # a search of fewer leaves their bins by row in the cache


@shared
def grow_tree(grower: Grower, targets: Floats, weights: Floats, key: int, trees: Trees, tree: int) -> None:
    """Grow `trees`' tree number `tree` on the rows with positive weight.

    With several outputs, a target is the index of a class. `key` decides which features are drawn.
    """
    root, nodes, pending = trees.roots[tree], grower.nodes, grower.pending
    for feature in range(len(grower.feature_order)):
        grower.feature_order[feature] = feature
    _open_node(grower, trees, root, 0, 0, 0, _load_rows(grower, targets, weights))
    size, waiting, pending[0] = 1, 1, 0
    if tree == 0:
        grower.level_rows[0] = 0
    if len(grower.histograms) and not grower.sums_drawn_features:
        nodes[0]["histogram"], nodes[0]["fills_histogram"] = 0, True

    while waiting:
        waiting -= 1
        node = pending[waiting]
        growing, rows = nodes[node], node_rows(grower, node)
        depth, start, stop = growing["depth"], growing["start"], growing["stop"]
        is_leaf = len(rows) < max(2, 2 * grower.min_count) or _is_pure(targets, rows)
        # Even a leaf fills its histogram, since its sibling's comes from that.
        if growing["fills_histogram"] or not is_leaf:
            search_node(grower, waiting, random_bits(key, node))
        share, best = best_share(grower)
        if is_leaf or best.feature < 0:
            continue

        levels = grower.best_levels[share]
        middle = start + _partition(grower, best, levels, rows, grower.rows[(depth + 1) & 1, start:stop])
        _open_node(grower, trees, root, size, depth + 1, start, middle)
        _open_node(grower, trees, root, size + 1, depth + 1, middle, stop)
        _record_split(grower, best, levels, node_rows(grower, size + 1), trees, root + node, root + size)
        if depth + 1 < grower.depth:
            _queue_children(grower, grower.best_sums[share], size, waiting, growing["histogram"])
            waiting += 2
        size += 2
    trees.roots[tree + 1] = root + size


@shared
def mark_leaves(grower: Grower, trees: Trees, tree: int, leaves: Rows) -> None:
    """Note each training row's leaf in the tree that has just grown. A row without weight gets the root."""
    root = trees.roots[tree]
    for row in range(len(leaves) if len(node_rows(grower, 0)) < len(leaves) else 0):
        leaves[row] = root
    for node in range(trees.roots[tree + 1] - root):
        rows = node_rows(grower, node)
        for at in range(len(rows) if trees.nodes[root + node]["feature"] == LEAF else 0):
            leaves[rows[at]] = root + node


@shared
def fill_leaf_means(rows: Rows, targets: Floats, weights: Floats, means: Floats) -> float:
    """The weighted mean target, or with several outputs each class's share. Returns the leaf's weight."""
    weight = total = 0.0
    for output in range(len(means)):
        means[output] = 0
    for at in range(len(rows)):
        row = rows[at]
        weight += weights[row]
        total += weights[row] * targets[row]
        if len(means) > 1:
            means[int(targets[row])] += weights[row]
    for output in range(len(means)):
        means[output] = (means[output] if len(means) > 1 else total) / weight
    return weight


@inlined
def majority(shares: Floats) -> int:
    """The class with the largest share. Ties go to the second of two classes, and the first of more."""
    if len(shares) == 1:
        return int(shares[0] >= 0.5 - 1e-12)
    largest = 0
    for label in range(len(shares)):
        if shares[label] > shares[largest] + 1e-12:
            largest = label
    return largest


@inlined
def _load_rows(grower: Grower, targets: Floats, weights: Floats) -> int:
    """Fill the rows' terms and their totals, list the rows with any weight, and count those."""
    rows, totals, scales, count = grower.rows[0], grower.totals[0], grower.scales[0], 0
    for row in range(len(weights)):
        rows[np.uint64(count)] = row
        count += weights[row] > 0
    if grower.lanes == PACKED:
        scales["unit"], mean_square = pack_terms(targets, weights, grower.terms[0], totals), 1.0
    else:
        scales["unit"], mean_square = 1.0, _fill_terms(grower, targets, weights, totals)
    if grower.count_channel:
        totals[grower.count_channel] = count
    scales["least_gain"], scales["least_weight"] = 1e-26 * mean_square, 1e-12 * totals[0]
    return count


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
    whole, total, squares = 0.0, 0.0, 0.0
    for row in range(len(targets)):
        weight, output = weights[row], 1.0 * (targets[row] == 0) if several else targets[row]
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


@inlined
def _open_node(grower: Grower, trees: Trees, root: int, node: int, depth: int, start: int, stop: int) -> None:
    growing, record = grower.nodes[node], trees.nodes[root + node]
    growing["depth"], growing["start"], growing["stop"] = depth, start, stop
    growing["histogram"], growing["fills_histogram"] = NO_HISTOGRAM, False
    record["feature"], record["left"], record["threshold"] = LEAF, 0, 0.0
    record["levels"], record["missing_left"], record["is_category"] = 0, False, False
    for output in range(trees.values.shape[1]):
        trees.values[root + node, output] = 0


@inlined
def _is_pure(targets: Floats, rows: Rows) -> bool:
    for at in range(1, len(rows)):  # noqa: SIM110 (numba compiles no generator expressions)
        if targets[rows[at]] != targets[rows[0]]:
            return False
    return True


@inlined
def _partition(grower: Grower, best: BestSplit, levels: Bits, rows: Rows, children: Rows) -> int:
    """Move the rows to the front (left) or the back (right) of `children`, and count those in front."""
    binned, feature, is_category = grower.binned, best.feature, grower.binned.is_category[best.feature]
    if grower.sums_drawn_features and len(rows) < _CACHED_ROWS and binned.bin_counts[feature] <= MOST_BINS:
        return _partition_by(binned.by_row[:, feature], is_category, best, levels, rows, children)
    return _partition_by(binned.by_feature[feature], is_category, best, levels, rows, children)


@inlined
def _partition_by(
    bins: Any, is_category: bool, best: BestSplit, levels: Bits, rows: Rows, children: Rows
) -> int:
    # With wrapping subtraction, one comparison tests both ends of the bins that go left.
    first = np.uint64(MISSING if best.missing_left else MISSING + 1)
    width, front, last = np.uint64(best.last_left_bin) - first, 0, len(rows) - 1
    for at in range(len(rows)):
        row = rows[at]
        # Writing both places costs less than a branch that cannot be predicted.
        children[np.uint64(front)] = children[np.uint64(last - at + front)] = row
        bin_ = np.uint64(bins[row])
        front += has_bit(levels, bin_) if is_category else bool(bin_ - first <= width)
    return front


@inlined
def _record_split(
    grower: Grower, best: BestSplit, levels: Bits, right_rows: Rows, trees: Trees, node: int, left: int
) -> None:
    record = trees.nodes[node]
    record["feature"], record["left"], record["missing_left"] = best.feature, left, best.missing_left
    if grower.binned.is_category[best.feature]:
        record["is_category"], record["missing_left"] = True, has_bit(levels, MISSING)
        record["levels"] = grower.level_rows[0]
        grower.level_rows[0] += 1
        for word in range(len(levels)):
            trees.left_levels[record["levels"], word] = levels[word]
    else:
        record["threshold"] = (
            np.nan if best.last_left_bin == MISSING else _threshold(grower, best, right_rows)
        )


@inlined
def _threshold(grower: Grower, best: BestSplit, right_rows: Rows) -> float:
    """Midway between the node's own values on either side of the split."""
    binned = grower.binned
    bins, beyond = binned.by_feature[best.feature], binned.bin_counts[best.feature]
    following = best.first_right_bin or beyond
    for at in range(0 if best.first_right_bin else len(right_rows)):
        bin_ = wide(bins[right_rows[at]])
        following = min(following, beyond if bin_ == MISSING else bin_)
        if following == best.last_left_bin + 1:
            break
    if following == beyond:
        return np.inf
    low, high = binned.highest[best.feature, best.last_left_bin], binned.lowest[best.feature, following]
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low  # type: ignore[no-any-return]


@inlined
def _queue_children(grower: Grower, left_totals: Floats, left: int, waiting: int, histogram: int) -> None:
    """Put the children on the stack in their parent's place, the smaller one on top."""
    nodes, totals = grower.nodes, grower.totals
    left_is_smaller = len(node_rows(grower, left)) <= len(node_rows(grower, left + 1))
    larger, smaller = left + left_is_smaller, left + 1 - left_is_smaller
    grower.pending[waiting], grower.pending[waiting + 1] = larger, smaller
    for channel in range(totals.shape[1]):
        on_left = left_totals[channel]
        on_right = totals[waiting, channel] - on_left
        totals[waiting + left_is_smaller, channel] = on_left
        totals[waiting + 1 - left_is_smaller, channel] = on_right
    if 0 <= histogram < len(grower.histograms) - 1 and len(node_rows(grower, larger)) >= HISTOGRAM_ROWS:
        nodes[larger]["histogram"], nodes[smaller]["histogram"] = histogram, histogram + 1
        nodes[smaller]["fills_histogram"] = True
