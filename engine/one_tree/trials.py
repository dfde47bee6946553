"""One split that a student tries at a node, beside the tree's own."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.display.maps import Grid
from engine.one_tree.thresholds import Cuts, NodeSearch, WorkedSplit
from engine.rounds.rules import Rule, rule_of
from engine.trees.cuts import TIE
from engine.trees.given_splits import GivenSplit
from engine.trees.grown import values_go_left


@dataclass(frozen=True, eq=False)
class Trial:
    search: NodeSearch
    cuts: Cuts  # of its feature
    at: int  # its place among them
    split: GivenSplit
    worked: WorkedSplit
    rule: Rule
    is_trees: bool  # whether the whole tree splits the node in this way

    @property
    def threshold(self) -> float:
        return float(self.cuts.thresholds[self.at])

    @property
    def is_best(self) -> bool:
        """Whether the greedy search finds none better."""
        merit = self.worked.gain - self.cuts.penalty
        return self.worked.is_allowed and merit >= self.search.ranked()[0].merit * (1 - 1e3 * TIE)

    def sides(self, grid: Grid) -> tuple[Floats, Floats]:
        """The regions of the two children, on a map that has the split's feature."""
        axis, placed = grid.canvas.features.index(self.cuts.feature), self.worked.placed
        is_left = values_go_left(placed.record[0], placed.left_levels, grid.canvas.cells[axis])
        region = self.search.nodes.region(self.search.node, grid)
        left = region * (is_left[:, None] if axis else is_left)
        return left, region - left

    def laid_over(self, predictions: Floats, grid: Grid) -> Floats:
        """A tree's map, with the node's region given to the two children."""
        for side, group in zip(self.sides(grid), (self.worked.left, self.worked.right), strict=True):
            predictions = np.where(side > TIE, group.prediction[:, None, None], predictions)
        return predictions


def trial_at(search: NodeSearch, name: str = "", place: float | None = None) -> Trial | None:
    """The cut of a feature that is nearest to a place. Left open, they are the tree's own, or else the best."""
    nodes, names = search.nodes, search.train.schema.feature_names
    if not (usable := {names[cuts.feature]: cuts for cuts in search.ranked() if len(cuts.gains)}):
        return None
    made = names[nodes.rule(search.node).feature] if nodes.grown.is_split[search.node] else None
    cuts = usable.get(name) or usable.get(made or "") or next(iter(usable.values()))
    is_made = names[cuts.feature] == made
    kept = {split.path: split for split in nodes.fit.model.kept if split.path in nodes.grown.kept_paths}
    if place is None and is_made and (split := kept.get(search.path)):
        is_levels = isinstance(split.left, tuple)
        at = cuts.nearest(len(split.left) + split.missing_left - 0.5 if is_levels else split.left)  # type: ignore[arg-type]
    else:
        best = int(cuts.gains.argmax()) if cuts.best is None else cuts.best
        at = best if place is None else cuts.nearest(place)
        split = search.split_at(cuts, cuts.thresholds[at])
    worked = search.work_out(split)
    assert worked is not None
    stump = copy(nodes.tree)
    stump.nodes, stump.left_levels = worked.placed.record, worked.placed.left_levels
    is_trees = is_made and np.array_equal(
        search.rows[worked.placed.is_left], nodes.rows(nodes.tree.children(search.node)[0])
    )
    return Trial(search, cuts, at, split, worked, rule_of(nodes.fit, stump, 0), is_trees)
