"""Sending rows down a tree, with no branch that depends on a row.

Each node partitions its rows between its children. Where only a few rows are left, they join a list of
rows that all take one step at a time. A very small tree simply tests every row at every node.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Floats, Ints, Rows
from engine.kernels.compiled import inlined, shared, view
from engine.kernels.instructions import prefetch, touch
from engine.trees.binning import LevelBins, LevelLookup, level_bin, table_of
from engine.trees.dealing import dealing
from engine.trees.storage import LEAF, Trees, has_bit, is_sparse, leaf_entries, quantity_goes_left

_SMALL_TREE, _FEW_ROWS = 39, 24
_TILE = 1024  # rows that stay in the cache while each node tests them
_STACK = 40  # the smaller child goes first, so it never holds more than the logarithm of the rows
_PENDING = np.dtype([(name, np.int64) for name in ("node", "half", "start", "stop")])


class Walk(NamedTuple):
    """Some consecutive rows of a table, and the working memory to send them down trees."""

    columns: Floats  # (features, all rows)
    levels: LevelLookup
    first_row: int
    leaves: Rows  # the node that each row has reached
    node_rows: Rows  # a node's rows lie together, in one half at even depths and in the other at odd
    stepping: Rows  # the rows that go on one step at a time
    pending: NDArray[Any]  # a stack of nodes, each with the place of its rows in `node_rows`


def make_walk(columns: Floats, levels: LevelBins, rows: slice, parts: int = 1) -> Walk:
    lists, pending = np.empty((4, rows.stop - rows.start), np.uint32), np.empty(parts * _STACK, _PENDING)
    return Walk(columns, levels.lookup, rows.start, lists[0], lists[1:3].ravel(), lists[3], pending)


@view
def part_of_walk(walk: Walk, part: int, first: int, stop: int) -> Walk:
    """Some of its rows, with working memory that no other part uses."""
    return Walk(
        walk.columns,
        walk.levels,
        walk.first_row + first,
        walk.leaves[first:stop],
        walk.node_rows[2 * first : 2 * stop],
        walk.stepping[first:stop],
        walk.pending[part * _STACK :],
    )


@shared
def find_leaves(trees: Trees, tree: int, walk: Walk) -> None:
    """Fill `walk.leaves`."""
    root, end, leaves = trees.roots[tree], trees.roots[tree + 1], walk.leaves
    for row in range(len(leaves)):
        leaves[row] = root
    if end - root <= _SMALL_TREE and not trees.left_levels.shape[1]:
        for first in range(0, len(leaves), _TILE):
            _test_every_row(trees, root, end, walk, first)
    else:
        waiting = walk.node_rows
        for row in range(len(leaves)):
            waiting[row] = row
        _send_down(trees, tree, walk, leaves, len(leaves))


@shared
def find_other_leaves(trees: Trees, tree: int, walk: Walk, leaves: Rows) -> None:
    """Send on the rows that are still at the root."""
    root, waiting, count = trees.roots[tree], walk.node_rows, 0
    for row in range(len(leaves)):
        waiting[np.uint64(count)] = row
        count += leaves[row] == root
    _send_down(trees, tree, walk, leaves, count)


@shared
def _send_down(trees: Trees, tree: int, walk: Walk, leaves: Rows, count: int) -> None:
    """The first so many of `walk.node_rows`."""
    root, stop = trees.roots[tree], trees.roots[tree + 1]
    for node in range(root, stop if 16 * count > stop - root else root, 2):  # in order, they come quickly
        touch(trees.nodes, node)
    _step_to_leaves(trees, walk, leaves, _partition_down(trees, root, walk, leaves, count))


@inlined
def _test_every_row(trees: Trees, root: int, end: int, walk: Walk, first: int) -> None:
    leaves = walk.leaves[first : first + _TILE]
    for node in range(root, end):
        record = trees.nodes[node]
        if record["feature"] == LEAF:
            continue
        values = walk.columns[record["feature"], walk.first_row + first :]
        if record["missing_left"]:  # as a constant, it spares a comparison
            _move_down(node, record, values, True, leaves)
        else:
            _move_down(node, record, values, False, leaves)


@inlined
def _move_down(node: int, record: Any, values: Floats, missing_left: bool, leaves: Rows) -> None:
    here, right, threshold = np.uint32(node), np.uint32(record["left"] + 1), record["threshold"]
    for row in range(len(leaves)):
        child = np.uint32(right - quantity_goes_left(values[row], threshold, missing_left))
        # A choice here would become a masked store, which is very slow on some processors.
        leaves[row] ^= np.uint32((child ^ here) * np.uint32(leaves[row] == here))


@inlined
def _partition_down(trees: Trees, root: int, walk: Walk, leaves: Rows, count: int) -> int:
    """Returns the number of rows that are left to go step by step."""
    pending, stepping = walk.pending, 0
    waiting = _push(pending, 0, root, 0, 0, count)
    while waiting:
        waiting -= 1
        top = pending[waiting]
        node, half, start, stop = top["node"], top["half"], top["start"], top["stop"]
        rows, record = _half(walk, half)[start:stop], trees.nodes[node]
        feature, left = record["feature"], record["left"]
        if feature == LEAF:
            for at in range(len(rows)):
                leaves[rows[at]] = node
        elif len(rows) <= _FEW_ROWS:
            for at in range(len(rows)):
                leaves[rows[at]], walk.stepping[stepping + at] = node, rows[at]
            stepping += len(rows)
        else:
            middle = start + _partition(trees, node, walk, rows, _half(walk, 1 - half)[start:stop])
            if middle - start < stop - middle:
                waiting = _push(pending, waiting, left + 1, 1 - half, middle, stop)
                waiting = _push(pending, waiting, left, 1 - half, start, middle)
            else:
                waiting = _push(pending, waiting, left, 1 - half, start, middle)
                waiting = _push(pending, waiting, left + 1, 1 - half, middle, stop)
    return stepping


@view
def _half(walk: Walk, half: int) -> Rows:
    return walk.node_rows[half * len(walk.leaves) :]


@inlined
def _partition(trees: Trees, node: int, walk: Walk, rows: Rows, children: Rows) -> int:
    """Move the rows to the front (left) or the back (right) of `children`, and count those in front."""
    record = trees.nodes[node]
    values = walk.columns[record["feature"], walk.first_row :]
    if record["is_category"]:
        rule = trees.left_levels[record["levels"]], table_of(walk.levels, record["feature"])
        return _deal_by_level(values, rule, rows, children)
    if record["missing_left"]:  # as a constant, it leaves one comparison for each row
        return _deal_by_threshold(values, (record["threshold"], True), rows, children)
    return _deal_by_threshold(values, (record["threshold"], False), rows, children)


@dealing
@inlined
def _deal_by_threshold(rule: tuple[float, bool], value: float) -> bool:
    return quantity_goes_left(value, *rule)


@inlined
def _level_goes_left(rule: tuple[Bits, Ints], level: float) -> bool:
    return has_bit(rule[0], level_bin(rule[1], level))


_deal_by_level = dealing(_level_goes_left)


@inlined
def _push(pending: NDArray[Any], waiting: int, node: int, half: int, start: int, stop: int) -> int:
    top = pending[waiting]
    top["node"], top["half"], top["start"], top["stop"] = node, half, start, stop
    return waiting + (stop > start)


@inlined
def _step_to_leaves(trees: Trees, walk: Walk, leaves: Rows, count: int) -> None:
    nodes, first_row = trees.nodes, np.uint64(walk.first_row)
    while count:
        stepping, count = walk.stepping[:count], 0
        for at in range(len(stepping)):
            row = stepping[at]
            record = nodes[leaves[row]]
            value = walk.columns[np.uint32(record["feature"]), first_row + row]
            if record["is_category"]:
                is_left = _level_goes_left(
                    (trees.left_levels[record["levels"]], table_of(walk.levels, record["feature"])), value
                )
            else:
                is_left = quantity_goes_left(value, record["threshold"], record["missing_left"])
            leaves[row] = record["left"] + 1 - is_left
        # In a loop of its own, the shortening of the list holds up none of those reads.
        are_splits = walk.node_rows
        for at in range(len(stepping)):
            feature = nodes[leaves[stepping[at]]]["feature"]
            are_splits[at] = feature != LEAF
            prefetch(walk.columns[np.uint32(feature * (feature != LEAF))], first_row + stepping[at])
        for at in range(len(stepping)):
            stepping[np.uint64(count)] = stepping[at]
            count += are_splits[at]


@inlined
def add_leaves(trees: Trees, leaves: Rows, scores: Floats) -> None:
    """Add to `scores` (outputs, rows) the value of each row's leaf."""
    if is_sparse(trees):
        for row in range(len(leaves)):
            for entry in leaf_entries(trees, leaves[row]):
                scores[trees.value_outputs[entry], row] += trees.values[entry, 0]
        return
    for output in range(trees.values.shape[1]):
        add_output(trees, output, leaves, scores[output])


@inlined
def add_output(trees: Trees, output: int, leaves: Rows, score: Floats) -> None:
    values = trees.values[:, output]
    for row in range(len(leaves)):
        score[row] += values[leaves[row]]
