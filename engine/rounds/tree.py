"""One tree of an ensemble, on its own."""

from functools import cached_property

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.display.maps import Grid
from engine.ensembles.link import SUM, Link
from engine.ensembles.members import Batch, Members
from engine.ensembles.scoring import add_members
from engine.trees.painting import filled, paint
from engine.trees.storage import LEAF, Trees, node_values


class Tree:
    """Nodes count from its root, 0. A right child follows its left one."""

    def __init__(self, members: Members, member: int, output: int = 0) -> None:
        """`member` counts from 0. `output` chooses among a round's trees, if it has one for each class."""
        ((batch, start, _),), each = members.between(member, member + 1), members.trees_per_member
        trees, index = batch.trees, start * each + output % each
        span = slice(*trees.roots[index : index + 2])
        self._members = members
        self.nodes, self.left_levels = trees.nodes[span].copy(), trees.left_levels
        # What each leaf adds to the scores, shrinkage included.
        self.values = node_values(trees, span.start, span.stop, len(members.start) // each)
        self.is_leaf: Flags = self.nodes["feature"] == LEAF
        self.nodes["left"][~self.is_leaf] -= span.start

    def __len__(self) -> int:
        return len(self.nodes)

    def children(self, node: int) -> tuple[int, ...]:
        left = int(self.nodes["left"][node])
        return () if self.is_leaf[node] else (left, left + 1)

    def splits_below(self, node: int) -> list[Ints]:
        """The splits at and under a node, a level at a time."""
        levels, nodes = [], np.array([node])
        while len(nodes := nodes[~self.is_leaf[nodes]]):
            levels.append(nodes)
            nodes = (self.nodes["left"][nodes, None] + [0, 1]).ravel()
        return levels

    @cached_property
    def levels(self) -> list[Ints]:
        return self.splits_below(0)

    @cached_property
    def leaf_order(self) -> list[int]:
        """The leaves from left to right."""
        leaves, waiting = [], [0]
        while waiting:
            if self.is_leaf[node := waiting.pop()]:
                leaves.append(node)
            waiting += self.children(node)[::-1]
        return leaves

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = [node]
        while path[-1]:
            path.append(int(self._parents[path[-1]]))
        return path[::-1]

    def leaves_of(self, columns: Floats) -> Ints:
        """The leaf that each row reaches: the prediction of a tree whose leaves hold their own numbers."""
        numbered = Batch(0, 1, self._holding(np.arange(len(self), dtype=np.float64)))
        leaves = np.zeros((1, columns.shape[1]))
        alone = Members(np.zeros(1), Link(SUM), self._members.levels, 1, (numbered,))
        add_members(alone, columns, leaves, 0, 1)
        return np.asarray(leaves[0], np.int64)

    def totals(self, leaves: Ints, amounts: Floats | Flags) -> Floats:
        """For each node, the sum of an amount over the rows that pass through it."""
        totals = np.bincount(leaves, amounts, len(self)).astype(np.float64)
        for splits in self.levels[::-1]:
            left = self.nodes["left"][splits]
            totals[splits] = totals[left] + totals[left + 1]
        return totals

    @cached_property
    def leaf_counts(self) -> Floats:
        """How many leaves lie at or under each node."""
        return self.totals(np.arange(len(self)), self.is_leaf)

    def holds(self, node: int) -> Flags:
        """Which nodes are this one or lie under it."""
        under: Flags = np.arange(len(self)) == node
        for splits in self.splits_below(node):
            under[self.nodes["left"][splits, None] + [0, 1]] = True
        return under

    def region(self, node: int, grid: Grid) -> Floats:
        """For each cell, the share of its cases that reach the node. It is 0 or 1 unless the grid is partial."""
        return self.painted(self.holds(node).astype(np.float64), grid)

    def painted(self, values: Floats, grid: Grid) -> Floats:
        """The picture of this tree with other values in its leaves."""
        corners = np.zeros((1, grid.shape[0] + 1, grid.shape[1] + 1))
        paint(grid.canvas, self._holding(values), 0, 1, 1, corners)
        picture: Floats = filled(corners)[0]
        return picture

    @cached_property
    def _parents(self) -> Ints:
        parents, splits = np.zeros(len(self), np.int64), np.flatnonzero(~self.is_leaf)
        parents[self.nodes["left"][splits, None] + [0, 1]] = splits[:, None]
        return parents

    def _holding(self, values: Floats) -> Trees:
        return Trees(np.array([0, len(self)]), self.nodes, self.left_levels, values.reshape(-1, 1))
