"""The version of the tree that the Tree tab's options ask for. The tab, its exports and the lessons all ask here."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.data.source import Split
from engine.display import options
from engine.display.maps import Grid, prediction_map
from engine.display.options import END
from engine.ensembles.decision_tree import DecisionTree, TreeFit
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.refitting.resampling import sampler
from engine.experiment import Experiment
from engine.one_tree.nodes import TreeNodes
from engine.one_tree.sizes import AlphaChoice, SizeCurve, choose_alpha, growth_curve, pruning_curve
from engine.one_tree.thresholds import NodeSearch
from engine.one_tree.trials import Trial, trial_at

SAMPLES = 4


def page_of(experiment: Experiment, stored: Mapping[str, Any]) -> str:
    """A tree that its settings prune opens on the page that shows that."""
    is_pruned = experiment.tree.alpha or experiment.tree.leaves
    return options.TREE_PAGE.value_in(stored) or ("prune" if is_pruned else "grow")


class TreeStudy:
    """One whole tree, with whatever is slow to work out about it. It is kept while the timeline moves."""

    def __init__(self, experiment: Experiment, split: Split, model: DecisionTree) -> None:
        self.subject = _subject(experiment, split, model)
        self.fit = model.fit(split.train, split.validation or None)
        self.nodes = TreeNodes(self.fit)
        self.choice: AlphaChoice | None = None  # after `cross_validate`, unless the rows are too few
        self.samples = [self.nodes]  # this one, and then those of `resample`
        self._experiment, self._split = experiment, split
        self._search: NodeSearch | None = None

    @cached_property
    def growth(self) -> SizeCurve:
        return growth_curve(self.fit, self._experiment.chosen_metric)

    @cached_property
    def pruning(self) -> SizeCurve:
        return pruning_curve(self.fit, self._experiment.chosen_metric)

    @cached_property
    def sample_curves(self) -> list[SizeCurve]:
        """After `resample`."""
        metric = self._experiment.chosen_metric
        return [self.growth, *(growth_curve(nodes.fit, metric) for nodes in self.samples[1:])]

    def cross_validate(self) -> Iterator[float]:
        self.choice = self.choice or (yield from choose_alpha(self._experiment, self._split, self.fit))

    def resample(self) -> Iterator[float]:
        if len(self.samples) < SAMPLES:
            samples = [self.nodes]
            for fit in sample_trees(self._experiment, self.fit, SAMPLES - 1):
                samples.append(TreeNodes(fit))
                yield (len(samples) - 1) / SAMPLES
            self.samples = samples

    def search(self, node: int) -> NodeSearch:
        if self._search is None or self._search.node != node:
            self._search = NodeSearch(self.nodes, node)
        return self._search


def _subject(experiment: Experiment, split: Split, model: DecisionTree) -> tuple[object, ...]:
    return split.train, split.validation, model, experiment.chosen_metric, experiment.seed


class ShownTree:
    """Make one with `show_tree`. The timeline counts links on the pruning page, and splits on the others."""

    def __init__(
        self, experiment: Experiment, stored: Mapping[str, Any], greedy: TreeStudy, kept: TreeStudy
    ) -> None:
        self.experiment, self.page, self._stored = experiment, page_of(experiment, stored), stored
        self.greedy, self.kept = greedy, kept  # one and the same, unless the user has kept splits
        self.is_pruning = self.page == "prune"
        self.study = greedy if self.page == "samples" or options.TREE_GREEDY.value_in(stored) else kept
        self.grown = self.study.fit.grown

    @property
    def curve(self) -> SizeCurve:
        """It has an entry for each place on the timeline."""
        return self.study.pruning if self.is_pruning else self.study.growth

    @cached_property
    def last(self) -> int:
        if self.is_pruning:
            return len(self.study.fit.links.nodes)
        trees = self.study.samples if self.page == "samples" else [self.study.nodes]
        return max(len(tree.grown.best_first) for tree in trees)

    @cached_property
    def position(self) -> int:
        asked = self._links() if self.is_pruning else options.TREE_STEP.value_in(self._stored)
        if asked is None:
            asked = 1 if self.experiment.tree.max_splits is None else self.experiment.tree.max_splits
        return self.last if isinstance(asked, str) else min(asked, self.last)

    @cached_property
    def fit(self) -> TreeFit:
        whole = self.study.fit
        if self.is_pruning:
            return whole.after_links(self.position)
        return whole.after_splits(self.position if self.position < len(self.grown.best_first) else None)

    @cached_property
    def depth(self) -> int:
        return sum(bool(self.fit.is_split[splits].any()) for splits in self.study.nodes.tree.levels)

    @property
    def candidate(self) -> Candidate:
        """This version of the greedy tree. It is known by its leaves, since links can tie on α."""
        model = self.fit.model
        sizes = {"tree_splits": model.max_splits, "tree_leaves": model.leaves, "tree_alpha": 0.0}
        return Candidate(self.experiment.changed(**sizes), model.key, 1)

    @cached_property
    def latest(self) -> int | None:
        """The node that the last step split, or else the link that the next step cuts."""
        if self.is_pruning:
            return int(self.study.fit.links.nodes[self.position]) if self.position < self.last else None
        made = self.grown.best_first[: self.position]
        return int(made[-1]) if len(made) else None

    @cached_property
    def node(self) -> int:
        """The chosen node if this version has it, or else the latest."""
        path = options.TREE_NODE.value_in(self._stored)
        node = None if path is None else self.grown.node_at(path)
        if node is None or (node and not self.fit.is_split[self.grown.parents[node]]):
            return self.latest or 0
        return node

    @cached_property
    def trial(self) -> Trial | None:
        """The split that is being tried at that node; None if no feature parts its cases."""
        is_meant = options.TREE_NODE.value_in(self._stored) in (None, self.grown.path_of(self.node))
        stored = self._stored if is_meant else {}
        name, place = options.TREE_FEATURE.value_in(stored), options.TREE_THRESHOLD.value_in(stored)
        return trial_at(self.study.search(self.node), name, place)

    def splits_to_show(self, node: int) -> int:
        """The fewest with which the growing tree has this node as this version has it."""
        needed = node if self.fit.is_split[node] else self.grown.parents[node]
        return int(np.flatnonzero(self.grown.best_first == needed).sum()) + bool(self.fit.is_split[needed])

    def _links(self) -> int | str:
        asked, choice = options.TREE_LINKS.value_in(self._stored), self.study.choice
        if asked is None:
            return self.experiment.tree.links_cut(self.study.fit.links)
        if isinstance(asked, int) or asked == END:
            return asked
        return 0 if choice is None else choice.best if asked == "best" else choice.within_one_error


def show_tree(
    experiment: Experiment, split: Split, stored: Mapping[str, Any], known: Sequence[TreeStudy] = ()
) -> Generator[float, None, ShownTree]:
    """Yields the share done. `stored` holds display options, and `known` the studies of earlier calls."""

    def study_of(model: DecisionTree) -> TreeStudy:
        same = (study for study in known if study.subject == _subject(experiment, split, model))
        return next(same, None) or TreeStudy(experiment, split, model)

    whole = experiment.tree.changed(max_splits=None, alpha=0, leaves=None)
    greedy = kept = study_of(whole)
    if splits := options.TREE_KEPT.value_in(stored):
        yield 0.0
        kept = study_of(whole.changed(kept=splits))
    shown = ShownTree(experiment, stored, greedy, kept if kept.fit.grown.kept_paths else greedy)
    if shown.is_pruning:
        yield from shown.study.cross_validate()
    elif shown.page == "samples":
        yield from shown.study.resample()
    return shown


def sample_trees(experiment: Experiment, fit: TreeFit, count: int) -> Iterator[TreeFit]:
    """On fresh samples of simulated data, or else on bootstrap samples. The validation cases stay the same."""
    sample = sampler(experiment, fit.train)
    for repeat in range(count):
        yield fit.model.fit(sample(repeat), fit.run.datasets.get("validation"))


def sample_map(fit: TreeFit, grid: Grid) -> Floats:
    """On the axes of the first tree's map. Each sample bins a category's levels in its own way."""
    return prediction_map(fit, replace(grid, train=fit.train))
