"""One decision tree (CART; Breiman et al. 1984).

1. Split each node where that lowers the impurity most, until the depth or the minimum leaf forbids it.
2. Cut the weakest links, for as long as they gain at most α for each leaf.
3. Give each leaf its cases' mean or class shares.
"""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from engine import settings
from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.common.wording import counted
from engine.data.dataset import Dataset, Task
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.link import SUM, Link
from engine.ensembles.members import Batch, Members
from engine.ensembles.model import setting_field
from engine.ensembles.random_forest import automatic_min_leaf, extra_vote, grow_without_bootstrap
from engine.ensembles.run import Wanted
from engine.trees.binning import binning_of
from engine.trees.given_splits import GivenSplit, place_split, read_splits
from engine.trees.grower import Grower, make_grower
from engine.trees.grown import GrownTree, summed_upwards
from engine.trees.impurity import ENTROPY, GINI, SQUARED_ERROR, means_of
from engine.trees.pruning import Links, weakest_links
from engine.trees.storage import LEAF, Trees, first_trees

_ONE_TREE = settings.Number("trees", "A single tree's size", "", 1, 1)


@dataclass(frozen=True)
class DecisionTree(Ensemble):
    """An ensemble of one member. It does not race, but it can be pinned and ranked."""

    depth: int | None = setting_field(settings.TREE_DEPTH)
    min_leaf: int | None = setting_field(settings.TREE_MIN_LEAF)
    criterion: str | None = setting_field(settings.TREE_CRITERION)
    max_splits: int | None = setting_field(settings.TREE_SPLITS)
    alpha: float = setting_field(settings.TREE_ALPHA)
    leaves: int | None = setting_field(settings.TREE_LEAVES)
    smoothing: bool = setting_field(settings.TREE_SMOOTHING)
    kept: tuple[GivenSplit, ...] = ()  # splits that take the place of the greedy ones
    # Studies reseed every model, but it draws nothing.
    seed: int = field(default=0, compare=False, repr=False)

    key, title, label = "single_tree", "Single tree", "a single tree"
    short_name = "tree"
    colours: ClassVar = {"light": "#5d6577", "dark": "#a3abbc"}
    member_name, size_field = "tree", ""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "kept", read_splits(self.kept))

    @classmethod
    def size_setting(cls) -> settings.Setting:
        return _ONE_TREE

    @property
    def member_count(self) -> int:
        return 1

    def with_count(self, count: int) -> Self:
        _ONE_TREE.check(count)
        return self

    def criterion_for(self, task: Task) -> str:
        suitable = [SQUARED_ERROR] if task == "regression" else [GINI, ENTROPY]
        if self.criterion not in (None, *suitable):
            choices = " or ".join(suitable)
            raise InputError(f"The criterion {self.criterion} does not apply to {task}; choose {choices}.")
        return self.criterion or suitable[0]

    def min_leaf_on(self, train: Dataset) -> int:
        return self.min_leaf or automatic_min_leaf(train, self.depth)

    def fit(self, train: Dataset, validation: Dataset | None = None, *, metric: Wanted = None) -> "TreeFit":
        """Its scores wait until they are asked for, unless a metric is named."""
        run = self.start_run(train, validation)
        run.grow(1)
        if metric is not None:
            run.curves(1, metric)
        return TreeFit(self, run, 1)

    def grown_on(self, train: Dataset) -> GrownTree:
        """Step 1. It is kept with the binning, which both choices of the positive class share."""
        key = GrownTree, self.depth, self.min_leaf_on(train), self.criterion_for(train.task), self.kept
        return CACHE.get(binning_of(train), key, partial(self._grow, train))

    def splits_in(self, grown: GrownTree) -> Flags:
        """Step 2: the nodes that are still split."""
        if self.alpha or self.leaves:
            links = weakest_links(grown, self.max_splits)
            return links.cut_with > self.links_cut(links)
        if self.max_splits is None:
            return grown.is_split
        return np.bincount(grown.best_first[: self.max_splits], minlength=len(grown.nodes)) > 0

    def links_cut(self, links: Links) -> int:
        return max(int(links.cut_at(self.alpha)), links.cut_for(self.leaves) if self.leaves else 0)

    def node_values(self, grown: GrownTree, train: Dataset) -> Floats:
        """Step 3: what each node would predict as a leaf, as (nodes, outputs), for classes in their usual order."""
        values, cases = means_of(grown.totals)[:, -output_count(train) :], grown.totals[:, :1]
        if not self.smoothing or (vote := extra_vote(train)) is None:
            return values
        return np.asarray((values * cases + (1 - vote if train.schema.is_reversed else vote)) / (cases + 1))

    def builder(self, train: Dataset) -> Builder:
        return _TreeBuilder(self, train)

    def details(self, train: Dataset) -> list[str]:
        leaf, kept = self.min_leaf_on(train), len(self.kept)
        return (
            ["full depth" if self.depth is None else f"depth {self.depth}"]
            + [f"leaf {leaf}"] * (leaf > 1)
            + ["entropy"] * (self.criterion == ENTROPY)
            + [f"{counted(kept, 'split')} by hand"] * (kept > 0)
            + [f"at most {counted(self.max_splits or 0, 'split')}"] * (self.max_splits is not None)
            + [f"pruned at α = {self.alpha:.3g}"] * (self.alpha > 0)
            + [f"pruned to {self.leaves} {'leaf' if self.leaves == 1 else 'leaves'}"] * bool(self.leaves)
            + ["smoothed"]
            * (self.smoothing and (train.task == "classification" or train.exposure is not None))
        )

    def _grow(self, train: Dataset) -> GrownTree:
        """A kept split is passed over if its node or its feature is gone, or if it breaks a limit."""
        tree = self._grow_greedily(train, np.arange(len(train)), 0)
        for split in self.kept:
            if tree.node_at(split.path) is None or len(split.path) == self.depth:
                continue
            rows = tree.rows_at(split.path, binning_of(train))
            placed = place_split(split, train, rows)
            if placed and min(placed.is_left.sum(), (~placed.is_left).sum()) >= self.min_leaf_on(train):
                sides = rows[placed.is_left], rows[~placed.is_left]
                left, right = (self._grow_greedily(train, side, len(split.path) + 1) for side in sides)
                tree = tree.grafted(split.path, placed.record, placed.left_levels, left, right)
        return tree

    def _grow_greedily(self, train: Dataset, rows: Ints, depth: int) -> GrownTree:
        """The tree under a node that has these rows, and lies at this depth."""
        criterion, classes = self.criterion_for(train.task), len(train.schema.classes)
        grower = make_grower(
            binning_of(train),
            self.depth and max(1, self.depth - depth),
            len(train) if depth == self.depth else self.min_leaf_on(train),  # no split leaves that many
            outputs=output_count(train),
            weighted=train.is_weighted,
            uses_entropy=criterion == ENTROPY,
        )
        counts = as_floats(np.bincount(rows, minlength=len(train)) * train.case_weights)
        trees = grow_without_bootstrap(grower, train.usual_outcome, classes > 0, counts)
        size = trees.roots[1]
        nodes, means = trees.nodes[:size].copy(), trees.values[:size]
        cases = _leaf_weights(grower, nodes["feature"] == LEAF, counts)[:, None]
        totals = cases * np.hstack([np.ones((size, 1)), *[1 - means] * (classes == 2), means])
        totals = summed_upwards(nodes, totals.round() if classes and not train.is_weighted else totals)
        return GrownTree(nodes, trees.left_levels[: grower.level_rows[0]].copy(), totals, criterion)


def _leaf_weights(grower: Grower, is_leaf: Flags, weights: Floats) -> Floats:
    """For each node of the latest tree; 0 for a split."""
    leaves = np.flatnonzero(is_leaf)
    leaves = leaves[np.argsort(grower.nodes["start"][leaves])]
    starts, stops, depths = (grower.nodes[name][leaves] for name in ("start", "stop", "depth"))
    rows = grower.rows[np.repeat(depths & 1, stops - starts), np.arange(stops[-1])]
    return as_floats(np.bincount(leaves, np.add.reduceat(weights[rows], starts), len(is_leaf)))


class TreeFit(Fit):
    """A fitted tree. Its smaller and larger versions come from the same grown tree, with no new search."""

    model: DecisionTree

    @cached_property
    def grown(self) -> GrownTree:
        """The tree with all of its splits."""
        return self.model.grown_on(self.train)

    @cached_property
    def is_split(self) -> Flags:
        """Which nodes of the grown tree this one splits."""
        return self.model.splits_in(self.grown)

    @property
    def leaf_count(self) -> int:
        return int(self.is_split.sum()) + 1

    @property
    def links(self) -> Links:
        return weakest_links(self.grown, self.model.max_splits)

    @property
    def pruning_alphas(self) -> Floats:
        """0, and then the α at which each link of the unpruned tree is cut."""
        return self.links.alphas.copy()

    def pruned(self, alpha: float) -> "TreeFit":
        """The unpruned tree without the links that gain at most α for each leaf."""
        return self.changed(alpha=alpha, leaves=None)

    def after_links(self, count: int) -> "TreeFit":
        """The unpruned tree without its weakest links. Unlike an α, a count can part links that tie."""
        settings.Number("links", "The number of links", "", 0, len(self.links.nodes)).check(count)
        return self.changed(alpha=0, leaves=int(self.links.leaves[int(count)]) if count else None)

    def after_splits(self, count: int | None) -> "TreeFit":
        """The first splits, best first, and unpruned. None is all of them."""
        return self.changed(max_splits=count, alpha=0, leaves=None)

    def changed(self, **values: Any) -> "TreeFit":
        """A tree with other settings, on the same data."""
        return self.model.changed(**values).fit(self.train, self.run.datasets.get("validation"))


class _TreeBuilder(Builder):
    def __init__(self, model: DecisionTree, train: Dataset) -> None:
        self._model, self._train, binning = model, train, binning_of(train)
        self.empty = Members(np.zeros(output_count(train)), Link(SUM), binning.levels)
        self.member_cost = make_grower(binning, model.depth, model.min_leaf_on(train)).cost()

    def add(self, first: int, count: int) -> list[Batch]:
        grown = self._model.grown_on(self._train)
        tree = grown.with_only(self._model.splits_in(grown))
        values = as_floats(np.where(tree.is_split[:, None], 0, self._model.node_values(tree, self._train)))
        trees = Trees(np.array([0, len(values)]), tree.nodes, tree.left_levels, values)
        return [Batch(0, 1, first_trees(trees, 1))]
