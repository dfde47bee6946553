"""Gradient boosting (Friedman 2001), with row subsampling (Friedman 2002).

Start from the best constant F₀. For each round:
    1. compute the pseudo-residuals r = −∂L/∂F;
    2. fit a tree to them by least squares, one for each class if there are several;
    3. give each leaf the step γ that its loss calls for;
    4. F ← F + ν γ.
"""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from engine import settings
from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.link import ODDS, Link, fill_predictions
from engine.ensembles.losses import (
    HUBER,
    LOGISTIC,
    LOSS,
    NEWTON_CAP,
    Loss,
    fill_pseudo_residuals,
    find_loss,
    huber_threshold,
    leaf_step,
)
from engine.ensembles.members import Batch, Members
from engine.kernels.arithmetic import exp, log, random_below, random_bits
from engine.kernels.compiled import inlined, kernel
from engine.trees.binning import binning_of
from engine.trees.grower import Grower, make_grower, node_rows
from engine.trees.growing import grow_tree
from engine.trees.predicting import Walk, find_leaves, make_walk
from engine.trees.sharing import assisted
from engine.trees.storage import LEAF, Trees, first_trees

_VANISHED = 1e-12  # as a share of the target's range


@dataclass(frozen=True)
class GradientBoosting(Ensemble):
    learning_rate: float = 0.1
    iterations: int = 300
    depth: int = 3
    loss: str | None = None
    subsample: float = 1.0
    min_leaf: int = 1
    start: str = "best"
    seed: int = 0

    key: ClassVar[str] = "gradient_boosting"
    title: ClassVar[str] = "Gradient boosting"
    label: ClassVar[str] = "gradient boosting"
    member_name: ClassVar[str] = "round"
    size_field: ClassVar[str] = "iterations"
    field_settings: ClassVar[dict[str, settings.Setting]] = {
        "learning_rate": settings.LEARNING_RATE,
        "iterations": settings.ITERATIONS,
        "depth": settings.DEPTH,
        "loss": LOSS,
        "subsample": settings.SUBSAMPLE,
        "min_leaf": settings.MIN_LEAF,
        "start": settings.START,
        "seed": settings.SEED,
    }

    def loss_on(self, train: Dataset) -> Loss:
        return find_loss(self.loss, train.task, len(train.schema.classes))

    def builder(self, train: Dataset) -> Builder:
        return _BoostingBuilder(self, train)

    def describe(self, train: Dataset) -> str:
        return (
            f"rate {self.learning_rate:g}, depth {self.depth}, {self.loss_on(train).label} loss"
            + f", subsample {self.subsample:.0%}" * (self.subsample < 1)
            + f", leaf {self.min_leaf}" * (self.min_leaf > 1)
            + ", from zero" * (self.start == "zero")
        )


class _State(NamedTuple):
    rate: float
    loss: int
    sample_size: int
    seed: int
    negligible: float  # a residual this small has vanished
    outcome: Floats
    scores: Floats  # F on the training cases
    residuals: Floats
    in_sample: Floats  # 1 or 0 for each case
    earlier: Floats  # the scores before this round; only kept for several classes
    spare: Floats
    walk: Walk


@kernel
def _boost(state: _State, grower: Grower, first: int, trees: Trees, thresholds: Floats) -> int:
    """Run a round for each entry of `thresholds`, which takes Huber's δ. Returns how many ran."""
    outcome, scores, residuals, outputs = state.outcome, state.scores, state.residuals, len(state.scores)
    for round_ in range(len(thresholds)):
        if state.sample_size < len(outcome):
            fill_subsample(state.seed, first + round_, state.sample_size, state.in_sample)
        if state.loss == HUBER:
            thresholds[round_] = huber_threshold(outcome, scores[0], state.in_sample, state.spare)
        fill_pseudo_residuals(state.loss, outcome, scores, thresholds[round_], residuals)
        if first + round_ > 0 and _have_vanished(state):
            return round_

        for output in range(outputs):
            tree = round_ * outputs + output
            grow_tree(grower, residuals[output], state.in_sample, state.seed, trees, tree)
            _take_steps(state, grower, output, thresholds[round_], trees, tree)
        # Within a capped step the curvature grows by a bounded factor, which a small rate outweighs.
        if outputs > 1 and state.rate * exp(2 * state.rate * NEWTON_CAP) > 1:
            _shorten_round(
                state, trees.values[trees.roots[round_ * outputs] : trees.roots[(round_ + 1) * outputs]]
            )
    return len(thresholds)


@kernel
def fill_subsample(seed: int, round_: int, size: int, in_sample: Floats) -> None:
    """Choose exactly `size` cases, without replacement (Knuth's selection sampling)."""
    key = random_bits(seed, round_)
    for case in range(len(in_sample)):
        chosen = random_below(key, case, len(in_sample) - case) < size
        in_sample[case] = chosen
        size -= chosen


@inlined
def _have_vanished(state: _State) -> bool:
    for output in range(len(state.scores)):
        for case in range(len(state.outcome)):
            gap = state.outcome[case] - state.scores[0, case]
            if abs(state.residuals[output, case] if state.loss >= LOGISTIC else gap) > state.negligible:
                return False
    return True


@inlined
def _take_steps(
    state: _State, grower: Grower, output: int, threshold: float, trees: Trees, tree: int
) -> None:
    root, score, residual = trees.roots[tree], state.scores[output], state.residuals[output]
    for node in range(trees.roots[tree + 1] - root):
        if trees.nodes[root + node]["feature"] == LEAF:
            rows = node_rows(grower, node)
            step = leaf_step(
                state.loss, state.rate, rows, state.outcome, score, residual, threshold, state.spare
            )
            trees.values[root + node, 0] = step
            for at in range(len(rows)):
                score[rows[at]] += step
    if state.sample_size < len(score):
        find_leaves(trees, tree, state.walk)
        for case in range(len(score)):
            score[case] += (1 - state.in_sample[case]) * trees.values[state.walk.leaves[case], 0]


@inlined
def _shorten_round(state: _State, values: Floats) -> None:
    """Each class's steps are safe alone, but together they can overshoot. Halve them until they do not."""
    scores, earlier = state.scores, state.earlier
    before = _softmax_loss(state, earlier)
    for _ in range(30):
        if _softmax_loss(state, scores) <= before * (1 + 1e-12) + 1e-12:
            break
        for node in range(len(values)):
            values[node, 0] /= 2
        for label in range(len(scores)):
            for case in range(scores.shape[1]):
                scores[label, case] = (scores[label, case] + earlier[label, case]) / 2
    for label in range(len(scores)):
        for case in range(scores.shape[1]):
            earlier[label, case] = scores[label, case]


@inlined
def _softmax_loss(state: _State, scores: Floats) -> float:
    probabilities, loss = state.residuals, 0.0  # the round is done with its residuals
    fill_predictions(Link(ODDS, 1.0), scores, state.outcome, probabilities)
    for case in range(len(state.outcome)):
        loss -= state.in_sample[case] * log(max(probabilities[int(state.outcome[case]), case], 1e-300))
    return loss


def sample_size(subsample: float, rows: int) -> int:
    return max(1, round(subsample * rows))


class _BoostingBuilder(Builder):
    def __init__(self, model: GradientBoosting, train: Dataset) -> None:
        binning, loss, outputs, rows = (
            binning_of(train),
            model.loss_on(train),
            output_count(train),
            len(train),
        )
        start = loss.best_constant(train.outcome, len(train.schema.classes)) * (model.start == "best")
        scores = np.repeat(start[:, None], rows, axis=1)
        scale = 1.0 if train.schema.classes else np.ptp(train.outcome) + 1e-3 * np.abs(train.outcome).max()
        self._grower = make_grower(binning, model.depth, model.min_leaf)
        self._state = _State(
            rate=model.learning_rate,
            loss=loss.code,
            sample_size=sample_size(model.subsample, rows),
            seed=model.seed,
            negligible=float(_VANISHED * scale),
            outcome=train.outcome,
            scores=scores,
            residuals=np.empty_like(scores),
            in_sample=np.ones(rows),
            earlier=scores.copy(),
            spare=np.empty(rows),
            walk=make_walk(binning.columns, slice(0, rows)),
        )
        self.empty = Members(start, loss.link, binning.levels, trees_per_member=outputs)
        self.member_cost = self._grower.cost() * outputs
        self.scores = scores if outputs == 1 else None  # a shortened round is rounded differently

    def add(self, first: int, count: int) -> list[Batch]:
        outputs = self.empty.trees_per_member
        trees, thresholds = self._grower.room(count * outputs), np.zeros(count)
        grown = assisted(self._grower, partial(_boost, self._state, self._grower, first, trees, thresholds))
        if grown < count:
            self.stopped = "the residuals have vanished, so nothing is left to fit"
        return [
            Batch(first, grown, first_trees(trees, grown * outputs), {"huber_threshold": thresholds[:grown]})
        ]
