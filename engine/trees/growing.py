"""Growing one tree. Every ensemble uses this grower, and then gives the leaves its own values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Floats, Rows
from engine.kernels.arithmetic import random_bits, wide
from engine.kernels.compiled import inlined, is_compiler_on, kernel, shared
from engine.kernels.entries import entry_to, fails, words_of
from engine.kernels.teams import divided, part_of
from engine.trees.binning import MISSING
from engine.trees.grower import NO_HISTOGRAM, ROOT_HISTOGRAM, Grower, node_rows, rows_of
from engine.trees.histograms import fill_histogram
from engine.trees.partitioning import partition
from engine.trees.splitting import BestSplit, search_node
from engine.trees.storage import LEAF, Trees, has_bit, room_for_trees
from engine.trees.terms import load_rows


def prepare_trees(grower: Grower, count: int) -> Trees:
    """Room for so many trees, and the code to grow them. Kernels call that by address, so it is compiled once."""
    trees = room_for_trees(count, len(grower.nodes), grower.best_levels.shape[1], grower.outputs)
    if count and not grower.entry[0] and is_compiler_on():
        grower.entry[0] = _find_entry(grower, np.empty(0), np.empty(0), 0, trees, 0)
    return trees


@kernel
def _find_entry(grower: Grower, targets: Floats, weights: Floats, key: int, trees: Trees, tree: int) -> int:
    return _entry_to_grow((grower, targets, weights, key, trees, tree))


@inlined
def _call_entry(grower: Grower, targets: Floats, weights: Floats, key: int, trees: Trees, tree: int) -> None:
    if fails(grower.entry[0], words_of((grower, targets, weights, key, trees, tree))[0], 0, 1):
        raise RuntimeError("A tree could not be grown.")


@shared
def _grow_tree(grower: Grower, targets: Floats, weights: Floats, key: int, trees: Trees, tree: int) -> None:
    """Grow `trees`' tree number `tree` on the rows with positive weight. The arrays must be contiguous.

    With several outputs, a target is the index of a class. `key` decides which features are drawn.
    """
    root, nodes, pending = trees.roots[tree], grower.nodes, grower.pending
    for feature in range(len(grower.feature_order)):
        grower.feature_order[feature] = feature
    _open_node(grower, trees, root, 0, 0, 0, load_rows(grower, targets, weights))
    size, waiting, pending[0] = 1, 1, 0
    if tree == 0:
        grower.level_rows[0] = 0
    if len(grower.histograms) > ROOT_HISTOGRAM:
        nodes[0]["histogram"], nodes[0]["fills_histogram"] = ROOT_HISTOGRAM, True

    while waiting:
        waiting -= 1
        node = pending[waiting]
        growing, rows = nodes[node], node_rows(grower, node)
        depth, start, stop = growing["depth"], growing["start"], growing["stop"]
        if growing["fills_histogram"]:  # even a leaf does, since its sibling's comes from that
            fill_histogram(grower, growing["histogram"], rows)
        if len(rows) < max(2.0, 2 * grower.min_count) or _is_pure(targets, rows):
            continue
        share, best = search_node(grower, waiting, random_bits(key, node))
        if best.feature < 0:
            continue

        levels = grower.best_levels[share]
        middle = start + partition(grower, best, levels, rows, grower.rows[(depth + 1) & 1, start:stop])
        _open_node(grower, trees, root, size, depth + 1, start, middle)
        _open_node(grower, trees, root, size + 1, depth + 1, middle, stop)
        _record_split(grower, best, levels, node_rows(grower, size + 1), trees, root + node, root + size)
        if depth + 1 < grower.depth:
            waiting += _queue_children(grower, grower.best_sums[share], size, waiting, growing["histogram"])
        size += 2
    trees.roots[tree + 1] = root + size


_entry_to_grow = entry_to(_grow_tree)
grow_tree = _call_entry if is_compiler_on() else _grow_tree


@shared
def mark_leaves(grower: Grower, trees: Trees, tree: int, leaves: Rows) -> None:
    """Note each training row's leaf in the tree that has just grown. A row without weight gets the root."""
    root = trees.roots[tree]
    for row in range(len(leaves) if len(node_rows(grower, 0)) < len(leaves) else 0):
        leaves[row] = root
    finished = trees.nodes[root : trees.roots[tree + 1]]
    _mark_rows(grower.team, len(leaves), grower.nodes, grower.rows, finished, root, leaves)


@divided
@shared
def _mark_rows(
    part: int,
    parts: int,
    growing: NDArray[Any],
    all_rows: Rows,
    finished: NDArray[Any],
    root: int,
    leaves: Rows,
) -> None:
    for node in range(len(finished)):
        rows = rows_of(growing[node], all_rows)
        for at in range(*part_of(len(rows) * (finished[node]["feature"] == LEAF), part, parts)):
            leaves[rows[np.uint64(at)]] = root + node


@inlined
def fill_leaf_means(rows: Rows, targets: Floats, weights: Floats, means: Floats) -> float:
    """The weighted mean target, or with several outputs each class's share. Returns the leaf's weight."""
    weight = total = 0.0
    _zero(means)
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
def _open_node(grower: Grower, trees: Trees, root: int, node: int, depth: int, start: int, stop: int) -> None:
    growing, record = grower.nodes[node], trees.nodes[root + node]
    growing["depth"], growing["start"], growing["stop"] = depth, start, stop
    growing["histogram"], growing["fills_histogram"] = NO_HISTOGRAM, False
    record["feature"], record["left"], record["threshold"] = LEAF, 0, 0.0
    record["levels"], record["missing_left"], record["is_category"] = 0, False, False
    _zero(trees.values[root + node])


@inlined
def _zero(values: Floats) -> None:
    values[0] = 0  # there is often just one, and the loop becomes a call of memset
    for at in range(1, len(values)):
        values[at] = 0


@inlined
def _is_pure(targets: Floats, rows: Rows) -> bool:
    for at in range(1, len(rows)):  # noqa: SIM110 (numba compiles no generator expressions)
        if targets[rows[at]] != targets[rows[0]]:
            return False
    return True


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
def _queue_children(grower: Grower, left_totals: Floats, left: int, waiting: int, histogram: int) -> int:
    """Put the children on the stack in their parent's place, the smaller on top. Returns how many need a visit."""
    nodes, totals = grower.nodes, grower.totals
    left_is_smaller = len(node_rows(grower, left)) <= len(node_rows(grower, left + 1))
    larger, smaller = left + left_is_smaller, left + 1 - left_is_smaller
    grower.pending[waiting], grower.pending[waiting + 1] = larger, smaller
    for channel in range(totals.shape[1]):
        on_left = left_totals[channel]
        on_right = totals[waiting, channel] - on_left
        totals[waiting + left_is_smaller, channel] = on_left
        totals[waiting + 1 - left_is_smaller, channel] = on_right
    if (
        0 <= histogram < len(grower.histograms) - 1
        and len(node_rows(grower, larger)) >= grower.subtracts_from
    ):
        nodes[larger]["histogram"], nodes[smaller]["histogram"] = histogram, histogram + 1
        nodes[smaller]["fills_histogram"] = True
        return 2
    return int(len(node_rows(grower, larger)) > 1) + int(len(node_rows(grower, smaller)) > 1)
