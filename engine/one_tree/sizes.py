"""A tree's score at every size, and the size that cross-validation on its training rows chooses."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from engine.auc import placements_by_rank, pseudo_values
from engine.common.arrays import Floats, Ints, as_floats
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.ensembles.decision_tree import TreeFit
from engine.evidence.choosing.training_scores import folds_of
from engine.experiment import Experiment
from engine.kernels.parallel import even_slices
from engine.metrics import AUC, Metric
from engine.one_tree.nodes import TreeNodes
from engine.trees.cuts import TIE
from engine.trees.grown import children_of, summed_upwards

_PREDICTIONS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class SizeCurve:
    leaves: Ints
    train: Floats
    validation: Floats  # empty if there are no validation cases


@dataclass(frozen=True, eq=False)
class AlphaChoice:
    """Entry k of each array is for the tree after k links."""

    alphas: Floats
    scores: Floats  # on the held-out training rows
    lower: Floats  # one standard error to either side
    upper: Floats
    chosen_on: str  # such as "5 folds of the training rows"

    @property
    def best(self) -> int:
        """The links cut in the smallest tree that has the lowest score."""
        return self._smallest_within(self.scores.min())

    @property
    def within_one_error(self) -> int:
        """The same for the smallest tree within one standard error of that."""
        return self._smallest_within(self.upper[self.best])

    def _smallest_within(self, score: float) -> int:
        return int(np.flatnonzero(self.scores <= score * (1 + TIE))[-1])


def growth_curve(fit: TreeFit, metric: Metric) -> SizeCurve:
    """Entry k is for `fit.after_splits(k)`."""
    order = fit.grown.best_first
    undone_at = np.zeros(len(fit.grown.nodes), np.int64)
    undone_at[order] = np.arange(len(order), 0, -1)
    train, validation = _scores(fit, metric, undone_at)
    return SizeCurve(np.arange(1, len(order) + 2), train[::-1], validation[::-1])


def pruning_curve(fit: TreeFit, metric: Metric) -> SizeCurve:
    """Entry k is for `fit.after_links(k)`."""
    return SizeCurve(fit.links.leaves, *_scores(fit, metric, fit.links.cut_with))


def choose_alpha(
    experiment: Experiment, split: Split, fit: TreeFit
) -> Generator[float, None, AlphaChoice | None]:
    """Yields the share done. It returns None if the training rows are too few to make folds.

    Each fold grows a tree of its own, and prunes it at the geometric middle of each range of α (Breiman et al. 1984).
    """
    folds = folds_of(split, experiment.source, experiment.seed)
    metric = experiment.chosen_metric
    alphas = fit.links.alphas
    usable = tuple(fold for fold in folds.splits if metric.has_pairs_in(fold.validation))
    folds = replace(folds, splits=usable)
    if not folds.splits:
        return None
    following = np.searchsorted(alphas, alphas * (1 + TIE), "right")
    middles = np.sqrt(alphas * np.append(alphas, 0)[following])
    middles[following == len(alphas)] = np.inf
    model = fit.model.changed(min_leaf=fit.model.min_leaf_on(fit.train), alpha=0, leaves=None)
    cases = sum(len(fold.validation) for fold in folds.splits)
    whole = sum(fold.validation.total_weight for fold in folds.splits)
    sums, squared_shares = np.zeros((3, len(alphas))), 0.0
    for done, fold in enumerate(folds.splits):
        yield done / len(folds.splits)
        grown = model.fit(fold.train)
        losses = _summed_losses(TreeNodes(grown), fold.validation, metric, grown.links.cut_with)
        share = fold.validation.total_weight / whole / fold.validation.case_weights.sum()  # of a weight of 1
        sums += losses[:, grown.links.cut_at(middles)] * np.array([[share], [share**2], [share**2]])
        squared_shares += share**2 * np.square(fold.validation.case_weights).sum()
    mean, crossed, squares = sums
    spread = np.maximum(squares - 2 * mean * crossed + mean * mean * squared_shares, 0)
    error = np.sqrt(spread * cases / max(1, cases - 1))
    scores, lower, upper = (metric.from_mean(np.maximum(mean + side * error, 0)) for side in (0, -1, 1))
    return AlphaChoice(alphas, scores, lower, upper, folds.description)


def _scores(fit: TreeFit, metric: Metric, undone_at: Ints) -> tuple[Floats, Floats]:
    nodes = TreeNodes(fit)
    scores = {
        part: metric.from_mean(_summed_losses(nodes, cases, metric, undone_at)[0] / cases.case_weights.sum())
        for part, cases in fit.run.datasets.items()
    }
    return scores["train"], scores.get("validation", np.empty(0))


def _summed_losses(nodes: TreeNodes, cases: Dataset, metric: Metric, undone_at: Ints) -> Floats:
    """The sums of w L, w² L and (w L)² over the cases, as (3, steps + 1), while splits are undone step by step.

    `undone_at` has each node's step, from 1, or 0 if it is not split to begin with.
    """
    metric.check(cases)
    if metric.code == AUC:
        return _summed_pseudo_values(nodes, cases, undone_at)
    losses, splits = _node_losses(nodes, cases, metric), np.flatnonzero(undone_at)
    children = children_of(nodes.grown.nodes, splits)
    leaves = np.append(children, 0)
    start = losses[:, leaves[undone_at[leaves] == 0]].sum(axis=1, keepdims=True)
    rises = losses[:, splits] - losses[:, children].sum(axis=2)
    steps = [np.bincount(undone_at[splits], rise, 1) for rise in rises]
    return np.asarray(np.maximum(start + np.cumsum(steps, axis=1), 0))


def _summed_pseudo_values(nodes: TreeNodes, cases: Dataset, undone_at: Ints) -> Floats:
    """The same sums for AUC. A case's loss depends on every leaf, so each step ranks the leaves afresh."""
    chances, ranks = np.unique(nodes.predictions[0], return_inverse=True)
    leaves = nodes.leaves_of(cases.columns)
    is_positive = cases.outcome == 1
    splits = np.flatnonzero(undone_at)
    amounts = (cases.case_weights**power * side for power in (1, 2) for side in (is_positive, ~is_positive))
    in_leaves = (as_floats(np.bincount(leaves, amount, len(ranks))) for amount in amounts)
    # (w or w², positive or negative, nodes)
    weights = np.array([summed_upwards(nodes.grown.nodes, sums) for sums in in_leaves]).reshape(2, 2, -1)
    children, by_rank = children_of(nodes.grown.nodes, splits), np.zeros((2, 2, len(chances)))

    def add(shown: Ints, sign: int) -> None:
        np.add.at(by_rank.T, ranks[shown], sign * weights.T[shown])

    every = np.append(children, 0)
    add(every[undone_at[every] == 0], 1)
    order, sums, totals = np.argsort(undone_at[splits]), [], weights[0, :, 0]
    ends = np.searchsorted(undone_at[splits][order], np.arange(undone_at.max()), "right")
    for undone in np.split(order, ends):
        add(splits[undone], 1)
        add(children[undone].ravel(), -1)
        wrong = placements_by_rank(by_rank[0])
        share = max(float(wrong[0] @ by_rank[0, 0] / totals[0]), 0.0)
        losses = pseudo_values(wrong, totals / totals.sum(), share)
        sums.append([share * totals.sum(), np.vdot(by_rank[1], losses), np.vdot(by_rank[1], losses * losses)])
    return np.array(sums).T


def _node_losses(nodes: TreeNodes, cases: Dataset, metric: Metric) -> Floats:
    """The same sums for each node, if it were a leaf. Each case climbs from its leaf to the root."""
    sums, leaves = np.zeros((3, len(nodes.cases))), nodes.leaves_of(cases.columns)
    for rows in even_slices(len(cases), 1 + len(cases) * len(nodes.predictions) // _PREDICTIONS_AT_ONCE):
        reached, outcome, weights = leaves[rows], cases.outcome[rows], cases.case_weights[rows]
        while len(reached):
            losses = weights * metric.case_losses(nodes.predictions.take(reached, axis=1), outcome)
            for summed, terms in zip(sums, (losses, weights * losses, losses * losses), strict=True):
                np.add.at(summed, reached, terms)
            goes_on = reached > 0
            reached = nodes.grown.parents[reached[goes_on]]
            outcome = outcome[goes_on]
            weights = weights[goes_on]
    return sums
