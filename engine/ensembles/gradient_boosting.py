"""Gradient boosting (Friedman 2001), with row subsampling (Friedman 2002).

Start from the best constant F₀. For each round:
    1. compute the pseudo-residuals r = −∂L/∂F;
    2. fit a tree to them by least squares, one for each class if there are several;
    3. give each leaf the step γ that its loss calls for;
    4. F ← F + ν γ. Under a log link, all leaves then move alike to keep the predicted total right.

Newton splits (Chen and Guestrin 2016) fit the tree to r / h with weights h, the loss's curvature, and add a
penalty λ to the weight of every leaf.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from engine import settings
from engine.common.arrays import Floats, Rows
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.link import ODDS, SUM, Link, fill_predictions
from engine.ensembles.loss import (
    Leaf,
    Loss,
    balance,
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
from engine.metrics import Metric, find_metric
from engine.trees.binning import binning_of
from engine.trees.grower import Grower, make_grower, node_rows
from engine.trees.growing import grow_tree, mark_leaves
from engine.trees.predicting import Walk, add_leaves, find_other_leaves, make_walk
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
    tweedie_power: float = setting_field(settings.TWEEDIE_POWER)
    quantile: float = setting_field(settings.QUANTILE)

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

    def parameter_on(self, train: Dataset) -> float:
        """The loss's δ, power or level; 0 if it has none, or chooses it in each round."""
        return self.loss_on(train).parameter_in(self)

    def weights_on(self, train: Dataset) -> Floats:
        """The case weights, in the unit that λ is held against."""
        return train.case_weights * self.loss_on(train).weight_scale(train, self.parameter_on(train))

    def check_target(self, cases: Dataset) -> None:
        self.loss_on(cases).check_target(cases, self.parameter_on(cases))

    def metric_on(self, train: Dataset, name: str | None) -> Metric:
        return find_metric(name or self.loss_on(train).default_metric, train.task).following(self)

    def for_quantile(self, level: float) -> Self:
        return self.changed(loss="quantile", quantile=level)

    def builder(self, train: Dataset) -> Builder:
        return _BoostingBuilder(self, train)

    def features_on(self, train: Dataset) -> int:
        features = len(train.columns)
        return min(self.features_per_split or features, features)

    def details(self, train: Dataset) -> list[str]:
        tried, features = self.features_on(train), len(train.columns)
        setting, parameter = self.loss_on(train).setting, self.parameter_on(train)
        return (
            [f"rate {self.learning_rate:g}", f"depth {self.depth}", f"{self.loss_on(train).label} loss"]
            + ([f"{setting.label.split()[-1]} {parameter:g}"] if setting and parameter else [])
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
        arguments, imports = loss.scikit_learn_arguments(self.parameter_on(train))
        if loss.scikit_learn_bins:
            return self._histogram_twin(train, arguments, imports)
        arguments |= {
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
        if loss.has_threshold and self.huber_delta:
            notes.append("It has no fixed δ: it takes a quantile of the residuals in each round.")
        if "loss" not in arguments:
            notes.append(f"It has no {loss.label} loss, so this uses its default.")
        return Twin(
            f"GradientBoosting{'Classifier' if has_classes else 'Regressor'}", arguments, notes, imports
        )

    def _histogram_twin(self, train: Dataset, arguments: dict[str, object], imports: tuple[str, ...]) -> Twin:
        arguments |= {
            "max_iter": self.iterations,
            "learning_rate": self.learning_rate,
            "max_depth": self.depth,
            "max_leaf_nodes": None,
            "min_samples_leaf": self.min_leaf,
            "l2_regularization": self.penalty,
            "max_features": self.features_on(train) / len(train.columns),
            "early_stopping": False,
        }
        notes = ["It always takes Newton's splits and steps, and does not keep the predicted total right."]
        notes += ["It has no subsample."] * (self.subsample < 1)
        notes += ["It always starts from the best constant."] * (self.start == "zero")
        return Twin("HistGradientBoostingRegressor", arguments, notes, imports)


class _State(NamedTuple):
    rate: float
    loss: int
    parameter: float  # of the loss, or 0 to let it choose a δ
    predicts_scores: bool  # so that y − F says how much is left to fit
    is_newton: bool
    is_weighted: bool
    sample_size: int
    seed: int
    negligible: float  # a residual this small has vanished
    outcome: Floats
    case_weights: Floats
    scores: Floats  # F on the training cases
    residuals: Floats
    in_sample: Floats  # each case's weight, or 0
    targets: Floats  # r / h, for Newton splits
    weights: Floats  # that times h
    earlier: Floats  # the scores before this round; only kept for several classes
    last_loss: Floats  # one number: the training loss, as `Loss.balance` last gave it
    spare: Floats
    walk: Walk


@kernel
def _boost(
    state: _State, grower: Grower, first: int, trees: Trees, leaves: Rows, parameters: Floats, shifts: Floats
) -> int:
    """Run a round for each entry of `parameters` and `shifts`, and fill them in. Returns how many ran."""
    outcome, scores, residuals, outputs = state.outcome, state.scores, state.residuals, len(state.scores)
    for round_ in range(len(parameters)):
        if state.sample_size < len(outcome):
            fill_subsample(state.seed, first + round_, state.sample_size, state.in_sample)
            for case in range(len(outcome) if state.is_weighted else 0):
                state.in_sample[case] *= state.case_weights[case]
        elif first + round_ == 0:
            _balance(state, -np.inf)
        parameters[round_] = state.parameter or choose_threshold(
            state.loss, outcome, scores[0], state.in_sample, state.is_weighted, state.spare
        )
        fill_pseudo_residuals(state.loss, outcome, scores, parameters[round_], residuals)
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
            _take_steps(state, grower, output, parameters[round_], trees, tree, leaves[tree])
        # A subsample's steps may raise the training loss anyway.
        shifts[round_] = _balance(state, np.inf if state.sample_size < len(outcome) else state.last_loss[0])
        if shifts[round_]:
            _shift_round(state, shifts[round_], trees, round_)
        # Within a capped step the curvature grows by a bounded factor, which a small rate outweighs.
        if outputs > 1 and state.rate * exp(2 * state.rate * NEWTON_CAP) > 1:
            _shorten_round(
                state, trees.values[trees.roots[round_ * outputs] : trees.roots[(round_ + 1) * outputs]]
            )
    return len(parameters)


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
    fill_curvatures(state.loss, state.outcome, state.scores[output], residual, state.parameter, weights)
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
    state: _State, grower: Grower, output: int, parameter: float, trees: Trees, tree: int, leaves: Rows
) -> None:
    root, score, residual = trees.roots[tree], state.scores[output], state.residuals[output]
    weights = state.in_sample[: len(score) * state.is_weighted]
    for node in range(trees.roots[tree + 1] - root):
        if trees.nodes[root + node]["feature"] == LEAF:
            rows = node_rows(grower, node)
            leaf = Leaf(rows, state.outcome, score, residual, weights, parameter, grower.l2, state.spare)
            trees.values[root + node, 0] = leaf_step(state.loss, state.rate, leaf)
    mark_leaves(grower, trees, tree, leaves)
    if state.sample_size < len(score):
        find_other_leaves(trees, tree, state.walk, leaves)
    add_leaves(trees, leaves, state.scores[output:])


@inlined
def _balance(state: _State, most: float) -> float:
    shift, state.last_loss[0] = balance(
        state.loss, state.outcome, state.scores[0], state.case_weights, state.parameter, most, state.spare
    )
    return float(shift)


@inlined
def _shift_round(state: _State, shift: float, trees: Trees, tree: int) -> None:
    for node in range(trees.roots[tree], trees.roots[tree + 1]):
        trees.values[node, 0] += shift * (trees.nodes[node]["feature"] == LEAF)
    score = state.scores[0]
    for case in range(len(score)):
        score[case] += shift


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
        parameter, weights = model.parameter_on(train), model.weights_on(train)
        is_weighted = bool((weights != 1).any())
        start = loss.best_constant(train, parameter) * (model.start == "best")
        scores = np.repeat(start[:, None], rows, axis=1)
        scale = np.ptp(train.outcome) + 1e-3 * np.abs(train.outcome).max() if loss.link.kind == SUM else 1.0
        # Where the curvature is 1 throughout, Newton's terms are the gradient's, and only λ differs.
        is_newton = model.splits == "newton" and not loss.has_unit_curvature
        self._grower = make_grower(
            binning,
            model.depth,
            model.min_leaf,
            weighted=is_newton or is_weighted,
            copies=train.copies,
            features_per_split=model.features_on(train),
            l2=model.penalty,
            may_round=model.start == "best",  # from zero, an offset in the target would take the digits
        )
        self._state = _State(
            rate=model.learning_rate,
            loss=loss.code,
            parameter=parameter,
            predicts_scores=loss.link.kind == SUM,
            is_newton=is_newton,
            is_weighted=is_weighted,
            sample_size=sample_size(model.subsample, rows),
            seed=model.seed,
            negligible=float(_VANISHED * scale),
            outcome=train.outcome,
            case_weights=weights,
            scores=scores,
            residuals=np.empty_like(scores),
            in_sample=weights.copy(),
            targets=np.empty(rows * is_newton),
            weights=np.empty(rows * is_newton),
            earlier=scores.copy(),
            last_loss=np.zeros(1),
            spare=np.empty(2 * rows),
            walk=make_walk(binning.columns, slice(0, rows)),
        )
        self.empty = Members(start, loss.link, binning.levels, trees_per_member=outputs)
        self.member_cost = self._grower.cost() * outputs

    def add(self, first: int, count: int) -> list[Batch]:
        outputs = self.empty.trees_per_member
        trees, (parameters, shifts) = self._grower.room(count * outputs), np.zeros((2, count))
        leaves = self._grower.room_for_leaves(count * outputs)
        boost = partial(_boost, self._state, self._grower, first, trees, leaves, parameters, shifts)
        grown = assisted(self._grower, boost)
        if grown < count:
            self.stopped = "the residuals have vanished, so nothing is left to fit"
        records = {"loss_parameter": parameters[:grown], "shift": shifts[:grown]}
        return [Batch(first, grown, first_trees(trees, grown * outputs), records, leaves)]
