"""The numbers that lessons read from the Tree tab."""

from itertools import combinations

import numpy as np

from engine.common.arrays import Floats
from engine.ensembles.decision_tree import TreeFit
from engine.lessons.fits import StepFits, given, require
from engine.one_tree.nodes import Group
from engine.one_tree.trials import Trial, trial_at


def score(part: str, fits: StepFits, is_greedy: bool = False) -> float:
    """On the "train" or "validation" cases: of the tree on show, or of the greedy one with as many splits."""
    tree = fits.shown_tree.fit
    if is_greedy:
        tree = fits.shown_tree.greedy.fit.after_splits(tree.leaf_count - 1)
    cases = given(tree.run.datasets.get(part), "validation cases")
    return fits.metric.score(tree.predictions_on(part), cases)


def chosen_node(fits: StepFits) -> Group:
    return fits.shown_tree.study.nodes.group(fits.shown_tree.node)


def validation_by_size(fits: StepFits) -> Floats:
    """Entry k is for k splits."""
    fits.split.require_validation()
    return fits.shown_tree.study.growth.validation


def chosen_leaves(fits: StepFits) -> int:
    study = fits.shown_tree.study
    return int(study.fit.links.leaves[given(study.choice, 'tree_page = "prune", and ten cases').best])


def tried_cut(fits: StepFits) -> Trial:
    return given(fits.shown_tree.trial, "a node that can be split")


def best_cut(fits: StepFits) -> Trial:
    search = tried_cut(fits).search
    cuts = search.ranked()[0]
    place = float(cuts.thresholds[given(cuts.best, "a cut that the minimum leaf allows")])
    return given(trial_at(search, search.train.schema.feature_names[cuts.feature], place), "a cut")


def mean_of(group: Group) -> float:
    require(not len(group.counts), "a number to predict")
    return group.mean


def features_used(splits: int | None, fits: StepFits) -> int:
    """By the first splits of the samples' trees, or else by all those on show."""
    trees = _sample_trees(fits)
    nodes = (tree.grown.nodes[tree.grown.best_first[: tree.leaf_count - 1][:splits]] for tree in trees)
    return len(np.unique(np.concatenate([each["feature"] for each in nodes])))


def sample_disagreement(fits: StepFits) -> float:
    """The share of validation cases on which two samples' trees differ, averaged over the pairs."""
    require(fits.split.schema.classes and len(fits.split.validation), "classes, and validation cases")
    trees = _sample_trees(fits)
    classes = [fits.experiment.costs.classes(tree.predictions_on("validation")) for tree in trees]
    return float(np.mean([one != other for one, other in combinations(classes, 2)]))


def _sample_trees(fits: StepFits) -> list[TreeFit]:
    shown = fits.shown_tree
    require(shown.page == "samples", 'tree_page = "samples"')
    return [nodes.fit.after_splits(shown.position) for nodes in shown.study.samples]
