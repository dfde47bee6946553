"""Growing one tree. Every ensemble uses this grower, and then gives the leaves its own values."""

import numpy as np

from engine.common.arrays import Floats, Rows
from engine.kernels.arithmetic import random_bits
from engine.kernels.compiled import inlined, is_compiler_on, kernel, shared
from engine.kernels.entries import entry_to, fails, words_of
from engine.kernels.teams import divided
from engine.trees.grower import NO_HISTOGRAM, WHOLE_TABLE, Grower, node_rows
from engine.trees.histograms import fill_histogram
from engine.trees.ordering import source_for_children
from engine.trees.partitioning import partition
from engine.trees.recording import GrowingTree, finish_tree, open_node, record_split
from engine.trees.splitting import search_node
from engine.trees.storage import Trees, room_for_trees
from engine.trees.subtrees import NONE_LEFT, close_gaps, exchange, plan_subtrees, take_largest
from engine.trees.terms import load_rows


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
    growing = GrowingTree(targets, key, trees, root)
    if tree == 0:
        grower.level_rows[0] = 0
    open_node(grower, growing, 0, 0, 0, rows, WHOLE_TABLE)
    subtracts = top["histogram"] < len(grower.histograms)
    top["node"], top["is_summed"], top["fills_histogram"] = 0, subtracts, subtracts
    size, subtrees = _grow_nodes(grower, 0, growing, 1, int(rows * grower.subtree_share))
    if subtrees:
        _grow_subtrees(grower.team, plan_subtrees(grower, subtrees, size), grower, growing, subtrees)
        size = close_gaps(grower, subtrees, size, trees, root)
    finish_tree(grower, trees, root, size)
    trees.roots[tree + 1] = root + size


_entry_to_grow = entry_to(_grow_tree)
grow_tree = _call_entry if is_compiler_on() else _grow_tree


@divided
@shared
def _grow_subtrees(part: int, parts: int, grower: Grower, tree: GrowingTree, count: int) -> None:
    for _ in range(count):
        taken = take_largest(grower.subtree_sizes[:count])
        if taken == NONE_LEFT:
            return
        exchange(grower, part, 0, taken)
        subtree = grower.subtrees[taken]
        subtree["stop"] = _grow_nodes(grower, part, tree, subtree["first"], 0)[0]


@shared
def _grow_nodes(
    grower: Grower, thread: int, tree: GrowingTree, size: int, least_rows: int
) -> tuple[int, int]:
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
        # One row short of two leaves, a node fails to split, but its draws decide those of later nodes.
        if len(rows) < max(2, 2 * grower.min_leaf - 1) or _is_pure(tree.targets, rows):
            continue
        if len(rows) < least_rows and subtrees < len(grower.subtrees):
            exchange(grower, thread, waiting, subtrees)
            subtrees += 1
            continue
        share, best = search_node(grower, thread, waiting, random_bits(tree.key, node))
        if best.feature < 0:
            continue

        growing = grower.nodes[node]
        depth, start, stop = growing["depth"] + 1, growing["start"], growing["stop"]
        levels, source = grower.best_levels[thread, share], source_for_children(grower, node)
        middle = start + partition(grower, best, levels, rows, grower.rows[depth & 1, start:stop])
        open_node(grower, tree, size, depth, start, middle, source)
        open_node(grower, tree, size + 1, depth, middle, stop, source)
        record_split(grower, best, levels, tree, node, size)
        if depth < grower.depth:
            waiting += _queue_children(grower, thread, waiting, grower.best_sums[thread, share], size)
        size += 2
    return size, subtrees


@inlined
def _is_pure(targets: Floats, rows: Rows) -> bool:
    for at in range(1, len(rows)):  # noqa: SIM110 (numba compiles no generator expressions)
        if targets[rows[at]] != targets[rows[0]]:
            return False
    return True


@inlined
def _queue_children(grower: Grower, thread: int, place: int, left_totals: Floats, left: int) -> int:
    """Put the children on the stack in their parent's place, the smaller on top. Returns how many need a visit."""
    totals, pending = grower.totals[thread], grower.pending[thread]
    larger, smaller = pending[place], pending[place + 1]
    left_is_smaller = len(node_rows(grower, left)) <= len(node_rows(grower, left + 1))
    larger["node"], smaller["node"] = left + left_is_smaller, left + 1 - left_is_smaller
    for channel in range(totals.shape[1]):
        on_left = left_totals[channel]
        on_right = totals[place, channel] - on_left
        totals[place + left_is_smaller, channel] = on_left
        totals[place + 1 - left_is_smaller, channel] = on_right
    most, fewest = len(node_rows(grower, larger["node"])), len(node_rows(grower, smaller["node"]))
    has_room = smaller["histogram"] < len(grower.histograms)
    subtracts = larger["is_summed"] and most >= grower.subtracts_from and has_room
    larger["is_summed"] = smaller["is_summed"] = smaller["fills_histogram"] = subtracts
    return 2 if subtracts else int(most > 1) + int(fewest > 1)
