"""What there is to say about each node of a grown tree. Its earlier and pruned versions share these nodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.display.maps import Grid
from engine.ensembles.decision_tree import TreeFit
from engine.rounds.rules import Rule, rule_of
from engine.rounds.tree import Tree
from engine.trees.binning import binning_of
from engine.trees.grown import children_of, splits_by_depth, summed_upwards
from engine.trees.impurity import class_impurity, group_totals, means_of


@dataclass(frozen=True, eq=False)
class Group:
    """Some cases. With none, the mean and the impurity are 0."""

    cases: int
    counts: Ints  # of each class; empty for a number
    mean: float
    impurity: float
    weight: float  # its cases, if they have no weights
    shares: Floats  # of that, for each class

    @property
    def prediction(self) -> Floats:
        """As a leaf, with an entry for each output."""
        shares = self.shares
        return shares[len(shares) == 2 :] if len(shares) else np.array([self.mean])


class TreeNodes:
    """Arrays have an entry for each node. A version's `is_split` says which of them it splits."""

    def __init__(self, fit: TreeFit) -> None:
        self.fit = fit.after_splits(None)
        self.grown, self.train, self.tree = self.fit.grown, fit.train, Tree(self.fit.members, 0)
        self.weights, totals = self.grown.totals[:, 0], self.grown.totals
        order = -1 if fit.schema.is_reversed else 1
        # (nodes, classes), in the order of the fit's classes. For a number, one column holds the mean.
        self.means = means_of(self.grown.totals)[:, ::order]
        if self.train.is_weighted:
            leaves, outcome = self.leaves_of(self.train.columns), self.train.usual_outcome
            in_leaves = group_totals(leaves, len(totals), outcome, np.ones(len(outcome)), len(fit.classes))
            totals = summed_upwards(self.grown.nodes, in_leaves)
        self.cases = totals[:, 0]
        self.counts = totals[:, 1 : 1 + len(fit.classes)][:, ::order].astype(np.int64)

    @cached_property
    def impurity(self) -> Floats:
        """Gini, entropy in bits, or the mean squared error."""
        if self.fit.classes:
            return class_impurity(self.grown.criterion, self.means)
        leaves = self.leaves_of(self.train.columns)
        outcome = self.train.outcome
        weights = self.train.case_weights
        # Measured from one of its own outcomes, a pure leaf's error is exactly 0.
        origins = np.zeros(len(self.cases))
        origins[leaves] = outcome
        gaps = outcome - origins[leaves]
        gaps -= (np.bincount(leaves, weights * gaps, len(origins)) / self.weights)[leaves]
        in_leaves = np.bincount(leaves, weights * gaps * gaps, len(origins))
        return summed_upwards(self.grown.nodes, in_leaves + self.grown.gains * self.weights[0]) / self.weights

    @cached_property
    def predictions(self) -> Floats:
        """What each node predicts as a leaf, as (outputs, nodes), in the form that metrics and maps take."""
        values = self.fit.model.node_values(self.grown, self.train).T
        return self.fit.members.link.predictions(1 - values if self.fit.schema.is_reversed else values, 1)

    def group(self, node: int) -> Group:
        mean, impurity = 0.0 if self.fit.classes else float(self.means[node, 0]), float(self.impurity[node])
        weight, shares = float(self.weights[node]), self.means[node, : len(self.fit.classes)]
        return Group(int(self.cases[node]), self.counts[node], mean, impurity, weight, shares)

    def impurity_after(self, node: int) -> float:
        """The mean impurity of a split's children, by their weights."""
        children = list(self.tree.children(node))
        return float(self.weights[children] @ self.impurity[children] / self.weights[node])

    def rule(self, node: int) -> Rule:
        return rule_of(self.fit, self.tree, node)

    def rows(self, node: int) -> Ints:
        """The places of its training cases."""
        return self.grown.rows_at(self.grown.path_of(node), binning_of(self.train))

    def leaves_of(self, columns: Floats) -> Ints:
        """The leaf of the grown tree that each case reaches."""
        return self.tree.leaves_of(as_floats(columns))

    def region(self, node: int, grid: Grid) -> Floats:
        """For each cell of a map, the share of its cases that reach the node."""
        return self.tree.region(node, grid)

    def boxes(self, grid: Grid) -> Floats:
        """(nodes, axes, 2): where each node begins and ends along a map's axes. A category's is never narrowed."""
        nodes = self.grown.nodes
        boxes = np.tile([(axis.low, axis.high) for axis in grid.axes], (len(nodes), 1, 1)).astype(np.float64)
        for splits in splits_by_depth(nodes):
            boxes[children_of(nodes, splits)] = boxes[splits, None]
            for at, axis in enumerate(grid.axes):
                along = splits[(nodes["feature"][splits] == axis.index) & ~nodes["is_category"][splits]]
                # Where only gaps go left, the threshold is NaN and the left child gets no width.
                low, high = boxes[along, at].T
                cuts = np.minimum(np.fmax(nodes["threshold"][along], low), high)
                boxes[nodes["left"][along], at, 1] = boxes[nodes["left"][along] + 1, at, 0] = cuts
        return boxes

    def cut_lines(self, grid: Grid) -> Floats:
        """(nodes, axes, 2): the ends of each split's line on a map. NaN where it would not hold all along."""
        nodes, lines = self.grown.nodes, self.boxes(grid)
        is_along = [(nodes["feature"] == axis.index) & ~nodes["is_category"] for axis in grid.axes]
        has_line = np.any(is_along, axis=0)
        for splits in splits_by_depth(nodes):
            has_line[children_of(nodes, splits)] &= has_line[splits, None]
        for at, along in enumerate(is_along):
            lines[along, at] = nodes["threshold"][along, None]
        lines[~has_line] = np.nan
        return lines

    def leaf_at(self, place: tuple[float, ...], grid: Grid, is_split: Flags) -> int:
        """A version's leaf at a place on a map. Where other features have a say, the one that most cases reach."""
        columns = grid.background.copy()
        for axis, value in zip(grid.axes, place, strict=False):
            columns[axis.index] = axis.value_at(value)
        reached = self.tree.leaves_of(columns)
        while (is_hidden := (reached > 0) & ~is_split[self.grown.parents[reached]]).any():
            reached[is_hidden] = self.grown.parents[reached[is_hidden]]
        return int(np.bincount(reached).argmax())
