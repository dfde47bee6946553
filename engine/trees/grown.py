"""One whole tree that knows the totals of every node, so that any of its splits can be undone."""

from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Flags, Floats, Ints
from engine.trees.binning import Binning
from engine.trees.impurity import split_gains
from engine.trees.storage import LEAF, NODE

Nodes = NDArray[Any]


@dataclass(frozen=True, eq=False)
class GrownTree:
    """Node 0 is the root, and children come after their parent. A path such as "LR" also names a node."""

    nodes: Nodes
    left_levels: Bits
    totals: Floats  # see engine.trees.impurity; classes are in their usual order
    criterion: str
    kept_paths: tuple[str, ...] = ()  # where a split was given, and not searched for

    @property
    def is_split(self) -> Flags:
        return np.asarray(self.nodes["feature"] != LEAF)

    @cached_property
    def parents(self) -> Ints:
        """The root is its own."""
        parents, splits = np.zeros(len(self.nodes), np.int64), np.flatnonzero(self.is_split)
        parents[children_of(self.nodes, splits)] = splits[:, None]
        return parents

    @cached_property
    def gains(self) -> Floats:
        """How far each node's split lowers the tree's mean impurity."""
        gains, splits = np.zeros(len(self.nodes)), np.flatnonzero(self.is_split)
        left, right = children_of(self.nodes, splits).T
        gains[splits] = split_gains(self.criterion, self.totals[left], self.totals[right]) / self.totals[0, 0]
        return gains

    @cached_property
    def best_first(self) -> Ints:
        """The splits in order, if the leaf that gains most is always split next. A given split goes first."""
        left, rises = (self.nodes["left"] * self.is_split).tolist(), (-self.gains).tolist()
        for path in self.kept_paths:
            rises[self.node_at(path) or 0] = -np.inf
        order, leaves = [], [(0.0, 0)] if left[0] else []
        while leaves:
            order.append(node := heappop(leaves)[1])
            for child in (left[node], left[node] + 1):
                if left[child]:
                    heappush(leaves, (rises[child], child))
        return np.array(order, np.int64)

    def node_at(self, path: str) -> int | None:
        """None if the path runs past a leaf."""
        node = 0
        for turn in path:
            if self.nodes["feature"][node] == LEAF:
                return None
            node = int(self.nodes["left"][node]) + (turn == "R")
        return node

    def path_of(self, node: int) -> str:
        turns = []
        while node:
            turns.append("L" if self.nodes["left"][self.parents[node]] == node else "R")
            node = int(self.parents[node])
        return "".join(reversed(turns))

    def rows_at(self, path: str, binning: Binning) -> Ints:
        """The training rows that reach a node."""
        rows, record = np.arange(binning.columns.shape[1]), self.nodes[0]
        for turn in path:
            is_left = values_go_left(record, self.left_levels, binning.values(record["feature"], rows))
            rows, record = rows[is_left == (turn == "L")], self.nodes[record["left"] + (turn == "R")]
        return rows

    def with_only(self, is_split: Flags) -> Self:
        """The tree with just these splits, which must include their ancestors. Nodes keep their order."""
        is_present = np.arange(len(self.nodes)) == 0
        is_present[children_of(self.nodes, np.flatnonzero(is_split))] = True
        nodes, is_leaf = self.nodes.compress(is_present), ~is_split[is_present]
        nodes["left"] = (np.cumsum(is_present) - 1)[nodes["left"]]
        nodes[is_leaf] = 0
        nodes["feature"][is_leaf] = LEAF
        return replace(self, nodes=nodes, totals=self.totals[is_present])

    def grafted(self, path: str, split: Nodes, left_levels: Bits, left: Self, right: Self) -> Self:
        """The tree with another split at a node, and these two trees under it."""
        size, levels = len(self.nodes), [self.left_levels, left.left_levels, right.left_levels, left_levels]
        level_starts = np.cumsum([len(rows) for rows in levels])
        parts = [self.nodes.copy(), left.nodes.copy(), right.nodes.copy(), split.copy()]
        for part, shift, start in zip(
            parts[1:], (size + 1, size + len(left.nodes), size), level_starts, strict=False
        ):
            part["left"] += shift * (part["feature"] != LEAF)
            part["levels"] += start * part["is_category"]
        parts[0][self.node_at(path)] = parts[3][0]

        def joined(old: NDArray[Any], first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([old, first[:1], second[:1], first[1:], second[1:]], dtype=old.dtype)

        nodes, totals = joined(*parts[:3]).view(NODE), joined(self.totals, left.totals, right.totals)
        is_reached = np.isin(np.arange(len(nodes)), np.concatenate(splits_by_depth(nodes)))
        whole = type(self)(nodes, np.concatenate(levels), totals, self.criterion, (*self.kept_paths, path))
        return whole.with_only(is_reached)


def children_of(nodes: Nodes, splits: Ints) -> Ints:
    """As (splits, 2)."""
    return np.asarray(nodes["left"][splits, None] + np.arange(2))


def splits_by_depth(nodes: Nodes) -> list[Ints]:
    depths, reached = [], np.zeros(1, np.int64)
    while len(splits := reached[nodes["feature"][reached] != LEAF]):
        depths.append(splits)
        reached = children_of(nodes, splits).ravel()
    return depths


def summed_upwards(nodes: Nodes, amounts: Floats) -> Floats:
    """For each node, its own amount plus those of all nodes under it."""
    sums = amounts.copy()
    for splits in reversed(splits_by_depth(nodes)):
        left = nodes["left"][splits]
        sums[splits] += sums[left] + sums[left + 1]
    return sums


def values_go_left(record: Any, left_levels: Bits, values: Floats) -> Flags:
    """`goes_left` for many values at once, outside a kernel."""
    if record["is_category"]:
        bits = np.unpackbits(left_levels[record["levels"]].view(np.uint8), bitorder="little")
        return np.asarray(bits[values.astype(np.int64)] == 1)
    return np.asarray((values <= record["threshold"]) | (record["missing_left"] & np.isnan(values)))
