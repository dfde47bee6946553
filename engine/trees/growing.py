"""Growing one tree. Every ensemble uses this grower, and then gives the leaves its own values."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Floats, Rows
from engine.kernels.arithmetic import random_bits, wide
from engine.kernels.compiled import inlined, is_compiler_on, kernel, shared
from engine.kernels.entries import entry_to, fails, words_of
from engine.kernels.teams import divided, in_table_order, part_of
from engine.trees.binning import MISSING
from engine.trees.grower import NO_HISTOGRAM, Grower, node_rows, rows_of
from engine.trees.histograms import fill_histogram
from engine.trees.partitioning import partition
from engine.trees.splitting import BestSplit, search_node
from engine.trees.storage import LEAF, Trees, has_bit, room_for_trees
from engine.trees.subtrees import NONE_LEFT, close_gaps, exchange, plan_subtrees, take_largest
from engine.trees.terms import load_rows


class _Tree(NamedTuple):
    """The one that is growing."""

    targets: Floats
    key: int
    trees: Trees
    root: int


def prepare_trees(grower: Grower, count: int) -> Trees:
    """Room for so many trees, and the code to grow them. Kernels call that by address, so it is compiled once."""
    trees = room_for_trees(count, len(grower.nodes), grower.best_levels.shape[-1], grower.outputs)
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
    root, rows, top = trees.roots[tree], load_rows(grower, targets, weights), grower.pending[0, 0]
    growing = _Tree(targets, key, trees, root)
    if tree == 0:
        grower.level_rows[0] = 0
    _open_node(grower, growing, 0, 0, 0, rows)
    subtracts = top["histogram"] < len(grower.histograms)
    top["node"], top["is_summed"], top["fills_histogram"] = 0, subtracts, subtracts
    size, subtrees = _grow_nodes(grower, 0, growing, 1, int(rows * grower.subtree_share))
    if subtrees:
        _grow_subtrees(grower.team, plan_subtrees(grower, subtrees, size), grower, growing, subtrees)
        size = close_gaps(grower, subtrees, size, trees, root)
    _finish(grower, trees, root, size)
    trees.roots[tree + 1] = root + size


_entry_to_grow = entry_to(_grow_tree)
grow_tree = _call_entry if is_compiler_on() else _grow_tree


@divided
@shared
def _grow_subtrees(part: int, parts: int, grower: Grower, tree: _Tree, count: int) -> None:
    for _ in range(count):
        taken = take_largest(grower.subtree_sizes[:count])
        if taken == NONE_LEFT:
            return
        exchange(grower, part, 0, taken)
        subtree = grower.subtrees[taken]
        subtree["stop"] = _grow_nodes(grower, part, tree, subtree["first"], 0)[0]


@shared
def _grow_nodes(grower: Grower, thread: int, tree: _Tree, size: int, least_rows: int) -> tuple[int, int]:
    """Grow the node on a thread's stack, numbering its descendants from `size`. Set aside those with fewer rows.

    Returns the next free number, and how many were set aside.
    """
    pending, waiting, subtrees = grower.pending[thread], 1, 0
    for feature in range(len(grower.binned.bin_counts)):
        grower.feature_order[thread, feature] = feature
    while waiting:
        waiting -= 1
        top = pending[waiting]
        node, rows = top["node"], node_rows(grower, top["node"])
        if top["fills_histogram"]:  # even a leaf does, since that leaves its sibling, below it, the rest
            parent = pending[waiting - 1]["histogram"] if node else NO_HISTOGRAM
            fill_histogram(grower, grower.feature_order[thread, :0], top["histogram"], parent, rows)
            top["fills_histogram"] = False
        if len(rows) < max(2.0, 2 * grower.min_count) or _is_pure(tree.targets, rows):
            continue
        if len(rows) < least_rows and subtrees < len(grower.subtrees):
            exchange(grower, thread, waiting, subtrees)
            subtrees += 1
            continue
        share, best = search_node(grower, thread, waiting, random_bits(tree.key, node))
        if best.feature < 0:
            continue

        depth, start, stop = (
            grower.nodes[node]["depth"] + 1,
            grower.nodes[node]["start"],
            grower.nodes[node]["stop"],
        )
        levels = grower.best_levels[thread, share]
        middle = start + partition(grower, best, levels, rows, grower.rows[depth & 1, start:stop])
        _open_node(grower, tree, size, depth, start, middle)
        _open_node(grower, tree, size + 1, depth, middle, stop)
        _record_split(grower, best, levels, tree, node, size)
        if depth < grower.depth:
            waiting += _queue_children(grower, thread, waiting, grower.best_sums[thread, share], size)
        size += 2
    return size, subtrees


@shared
def mark_leaves(grower: Grower, trees: Trees, tree: int, leaves: Rows) -> None:
    """Note each training row's leaf in the tree that has just grown. A row without weight gets the root."""
    root = trees.roots[tree]
    if len(node_rows(grower, 0)) < len(leaves):
        _mark_all(grower.team, len(leaves), root, leaves)
    finished = trees.nodes[root : trees.roots[tree + 1]]
    _mark_rows(grower.team, len(leaves), grower.nodes, grower.rows, finished, root, leaves)


@divided
@shared
def _mark_all(part: int, parts: int, node: int, leaves: Rows) -> None:
    own = leaves[slice(*part_of(len(leaves), part, parts))]
    for row in range(len(own)):
        own[row] = node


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
        count = len(rows) * (finished[node]["feature"] == LEAF)
        for at in range(*part_of(count, in_table_order(rows[:count], part, parts), parts)):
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
def _open_node(grower: Grower, tree: _Tree, node: int, depth: int, start: int, stop: int) -> None:
    growing, record = grower.nodes[node], tree.trees.nodes[tree.root + node]
    growing["depth"], growing["start"], growing["stop"] = depth, start, stop
    record["feature"], record["left"], record["threshold"] = LEAF, 0, 0.0
    record["levels"], record["missing_left"], record["is_category"] = 0, False, False


@inlined
def _finish(grower: Grower, trees: Trees, root: int, size: int) -> None:
    """Clear the nodes' values, and move their levels up behind those of the earlier trees."""
    for node in range(root, root + size):
        _zero(trees.values[node])
    for node in range(root, root + size if trees.left_levels.shape[1] else root):
        record = trees.nodes[node]
        if record["is_category"]:
            _copy(trees.left_levels[record["levels"]], trees.left_levels[grower.level_rows[0]])
            record["levels"] = grower.level_rows[0]
            grower.level_rows[0] += 1


@inlined
def _copy(levels: Bits, copied: Bits) -> None:
    for word in range(len(levels)):
        copied[word] = levels[word]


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
def _record_split(grower: Grower, best: BestSplit, levels: Bits, tree: _Tree, node: int, left: int) -> None:
    record = tree.trees.nodes[tree.root + node]
    record["feature"], record["left"], record["missing_left"] = (
        best.feature,
        tree.root + left,
        best.missing_left,
    )
    if grower.binned.is_category[best.feature]:
        record["is_category"], record["missing_left"] = True, has_bit(levels, MISSING)
        record["levels"] = grower.level_rows[0] + node
        _copy(levels, tree.trees.left_levels[record["levels"]])
    elif best.last_left_bin == MISSING:
        record["threshold"] = np.nan
    else:
        record["threshold"] = _threshold(grower, best, node_rows(grower, left + 1))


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
def _queue_children(grower: Grower, thread: int, place: int, left_totals: Floats, left: int) -> int:
    """Put the children on the stack in their parent's place, the smaller on top. Returns how many need a visit."""
    totals, larger, smaller = (
        grower.totals[thread],
        grower.pending[thread, place],
        grower.pending[thread, place + 1],
    )
    left_is_smaller = len(node_rows(grower, left)) <= len(node_rows(grower, left + 1))
    larger["node"], smaller["node"] = left + left_is_smaller, left + 1 - left_is_smaller
    for channel in range(totals.shape[1]):
        on_left = left_totals[channel]
        on_right = totals[place, channel] - on_left
        totals[place + left_is_smaller, channel] = on_left
        totals[place + 1 - left_is_smaller, channel] = on_right
    most, fewest = len(node_rows(grower, larger["node"])), len(node_rows(grower, smaller["node"]))
    subtracts = (
        larger["is_summed"]
        and most >= grower.subtracts_from
        and smaller["histogram"] < len(grower.histograms)
    )
    larger["is_summed"] = smaller["is_summed"] = smaller["fills_histogram"] = subtracts
    return 2 if subtracts else int(most > 1) + int(fewest > 1)
