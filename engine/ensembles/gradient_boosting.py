"""Gradient boosting (Friedman 2001), with row subsampling (Friedman 2002).

Start from the best constant F₀. For each round:
    1. compute the pseudo-residuals r = −∂L/∂F;
    2. fit a tree to them by least squares, one for each class if there are several;
    3. give each leaf the step γ that its loss calls for;
    4. F ← F + ν γ.

Newton splits (Chen and Guestrin 2016) fit the tree to r / h with weights h, the loss's curvature, and add a
penalty λ to the weight of every leaf.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine import settings
from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.link import ODDS, SUM, Link, fill_predictions
from engine.ensembles.loss import (
    Leaf,
    Loss,
    choose_threshold,
    fill_curvatures,
    fill_pseudo_residuals,
    find_loss,
    leaf_step,
)
from engine.ensembles.losses import NEWTON_CAP
from engine.ensembles.members import Batch, Members
from engine.ensembles.model import Twin, setting_field
from engine.ensembles.tuning_values import BOOSTING_VALUES, SEARCH_DEPTHS, search_features
from engine.kernels.arithmetic import exp, log, random_below, random_bits
from engine.kernels.compiled import inlined, kernel
from engine.trees.binning import binning_of
from engine.trees.grower import Grower, make_grower, node_rows
from engine.trees.growing import grow_tree
from engine.trees.predicting import Walk, find_leaves, make_walk
from engine.trees.sharing import assisted
from engine.trees.storage import LEAF, Trees, first_trees

_LEAST_CURVATURE = 1e-16  # a case without any would drop out of its tree
_FEATURE_STREAM = 2**40  # no round, so features and subsamples are drawn apart
_VANISHED = 1e-12  # as a share of the target's range


@dataclass(frozen=True)
class GradientBoosting(Ensemble):
    learning_rate: float = setting_field(settings.LEARNING_RATE)
    iterations: int = setting_field(settings.ITERATIONS)
    depth: int = setting_field(settings.DEPTH)
    loss: str | None = setting_field(settings.LOSS)
    subsample: float = setting_field(settings.SUBSAMPLE)
    min_leaf: int = setting_field(settings.MIN_LEAF)
    start: str = setting_field(settings.START)
    seed: int = setting_field(settings.SEED)
    splits: str = setting_field(settings.SPLITS)
    l2: float = setting_field(settings.L2)
    features_per_split: int | None = setting_field(settings.BOOSTING_FEATURES)
    huber_delta: float | None = setting_field(settings.HUBER_DELTA)

    key, title, label = "gradient_boosting", "Gradient boosting", "gradient boosting"
    short_name = "boost"
    colours: ClassVar = {"light": "#00806a", "dark": "#3ccaa6"}
    member_name, size_field = "round", "iterations"
    method, is_boosted = "gradient", True

    def loss_on(self, train: Dataset) -> Loss:
        return find_loss(self.loss, len(train.schema.classes))

    @property
    def penalty(self) -> float:
        """The λ in effect."""
        return self.l2 if self.splits == "newton" else 0.0

    def fixed_threshold(self, train: Dataset) -> float:
        """The δ in effect; 0 if the loss has none, or chooses it in each round."""
        return (self.huber_delta or 0.0) * self.loss_on(train).has_threshold

    def builder(self, train: Dataset) -> Builder:
        self.loss_on(train).check_target(train)
        return _BoostingBuilder(self, train)

    def features_on(self, train: Dataset) -> int:
        features = len(train.columns)
        return min(self.features_per_split or features, features)

    def details(self, train: Dataset) -> list[str]:
        tried, features = self.features_on(train), len(train.columns)
        return (
            [f"rate {self.learning_rate:g}", f"depth {self.depth}", f"{self.loss_on(train).label} loss"]
            + [f"δ {self.fixed_threshold(train):g}"] * (self.fixed_threshold(train) > 0)
            + [f"subsample {self.subsample:.0%}"] * (self.subsample < 1)
            + [f"leaf {self.min_leaf}"] * (self.min_leaf > 1)
            + [f"Newton splits with λ {self.l2:g}"] * (self.splits == "newton")
            + [f"{tried} of {features} features per split"] * (tried < features)
            + ["from zero"] * (self.start == "zero")
        )

    def tuning_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        return BOOSTING_VALUES

    def search_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        values: dict[str, tuple[Any, ...]] = {
            "depth": SEARCH_DEPTHS,
            "features_per_split": search_features(train),
        }
        return values | (
            {"l2": (0.0, 3.0, 20.0)} if self.splits == "newton" else {"subsample": (0.5, 0.7, 1.0)}
        )

    def automatic_values(self, train: Dataset) -> Mapping[str, Any]:
        return {"features_per_split": self.features_on(train)}

    def scikit_learn_twin(self, train: Dataset) -> Twin:
        loss, has_classes = self.loss_on(train), bool(train.schema.classes)
        arguments: dict[str, object] = {
            "loss": f'"{loss.scikit_learn_name}"',
            "n_estimators": self.iterations,
            "learning_rate": self.learning_rate,
            "max_depth": self.depth,
            "min_samples_leaf": self.min_leaf,
            "subsample": self.subsample,
        }
        notes = ["scikit-learn does not cap a leaf's Newton step."] * has_classes
        if self.start == "zero":
            arguments["init"] = '"zero"'
        if self.features_on(train) < len(train.columns):
            arguments["max_features"] = self.features_on(train)
        if self.splits == "newton":
            notes.append(
                "It has no Newton splits or λ. For those, see XGBoost's exact method and reg_lambda."
            )
        if self.fixed_threshold(train):
            notes.append("It has no fixed δ: it takes a quantile of the residuals in each round.")
        if loss.scikit_learn_name is None:
            del arguments["loss"]
            notes.append(f"It has no {loss.label} loss, so this uses its default.")
        return Twin(f"GradientBoosting{'Classifier' if has_classes else 'Regressor'}", arguments, notes)


class _State(NamedTuple):
    rate: float
    loss: int
    fixed_threshold: float  # δ, or 0 to let the loss choose it
    predicts_scores: bool  # so that y − F says how much is left to fit
    is_newton: bool
    sample_size: int
    seed: int
    negligible: float  # a residual this small has vanished
    outcome: Floats
    scores: Floats  # F on the training cases
    residuals: Floats
    in_sample: Floats  # 1 or 0 for each case
    targets: Floats  # r / h, for Newton splits
    weights: Floats  # h, or 0 outside the sample
    earlier: Floats  # the scores before this round; only kept for several classes
    spare: Floats
    walk: Walk


@kernel
def _boost(state: _State, grower: Grower, first: int, trees: Trees, thresholds: Floats) -> int:
    """Run a round for each entry of `thresholds`, which takes the loss's δ. Returns how many ran."""
    outcome, scores, residuals, outputs = state.outcome, state.scores, state.residuals, len(state.scores)
    for round_ in range(len(thresholds)):
        if state.sample_size < len(outcome):
            fill_subsample(state.seed, first + round_, state.sample_size, state.in_sample)
        thresholds[round_] = state.fixed_threshold or choose_threshold(
            state.loss, outcome, scores[0], state.in_sample, state.spare
        )
        fill_pseudo_residuals(state.loss, outcome, scores, thresholds[round_], residuals)
        if first + round_ > 0 and _have_vanished(state):
            return round_

        for output in range(outputs):
            tree = round_ * outputs + output
            targets, weights = residuals[output], state.in_sample
            if state.is_newton:
                _fill_newton_terms(state, output)
                targets, weights = state.targets, state.weights
            key = random_bits(random_bits(state.seed, _FEATURE_STREAM), (first + round_) * outputs + output)
            grow_tree(grower, targets, weights, key, trees, tree)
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
def _fill_newton_terms(state: _State, output: int) -> None:
    residual, weights = state.residuals[output], state.weights
    fill_curvatures(state.loss, state.outcome, state.scores[output], residual, weights)
    for case in range(len(weights)):
        curvature = max(weights[case], _LEAST_CURVATURE)
        state.targets[case], weights[case] = residual[case] / curvature, curvature * state.in_sample[case]


@inlined
def _have_vanished(state: _State) -> bool:
    for output in range(len(state.scores)):
        for case in range(len(state.outcome)):
            gap = state.outcome[case] - state.scores[0, case]
            if abs(gap if state.predicts_scores else state.residuals[output, case]) > state.negligible:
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
            leaf = Leaf(rows, state.outcome, score, residual, threshold, grower.l2, state.spare)
            step = leaf_step(state.loss, state.rate, leaf)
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
    fill_predictions(Link(ODDS, 1.0, False), scores, state.outcome, probabilities)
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
        # Where the curvature is 1 throughout, Newton's terms are the gradient's, and only λ differs.
        is_newton = model.splits == "newton" and not loss.has_unit_curvature
        self._grower = make_grower(
            binning,
            model.depth,
            model.min_leaf,
            weighted=is_newton,
            features_per_split=model.features_on(train),
            l2=model.penalty,
            is_shallow=True,
        )
        self._state = _State(
            rate=model.learning_rate,
            loss=loss.code,
            fixed_threshold=model.fixed_threshold(train),
            predicts_scores=loss.link.kind == SUM,
            is_newton=is_newton,
            sample_size=sample_size(model.subsample, rows),
            seed=model.seed,
            negligible=float(_VANISHED * scale),
            outcome=train.outcome,
            scores=scores,
            residuals=np.empty_like(scores),
            in_sample=np.ones(rows),
            targets=np.empty(rows * is_newton),
            weights=np.empty(rows * is_newton),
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
