"""Gradient boosting as a model: its settings, and how they start a fit. `gradient_rounds.py` has the method."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from engine import settings
from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder, output_count
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.gradient_rounds import State, boost
from engine.ensembles.link import SUM
from engine.ensembles.loss import (
    BALANCE_SUMS,
    Loss,
    find_loss,
)
from engine.ensembles.members import Batch, Members
from engine.ensembles.model import Twin, setting_field
from engine.ensembles.scoring import starting_scores
from engine.ensembles.tuning_values import BOOSTING_VALUES, SEARCH_DEPTHS, search_features
from engine.kernels.teams import assisted
from engine.metrics import Metric, find_metric
from engine.trees.binning import binning_of
from engine.trees.grower import make_grower
from engine.trees.growing import prepare_trees
from engine.trees.predicting import make_walk
from engine.trees.storage import first_trees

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
        scale = self.loss_on(train).weight_scale(train, self.parameter_on(train))
        return train.case_weights if scale == 1 else train.case_weights * scale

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
        self.empty = Members(start, loss.link, binning.levels, trees_per_member=outputs)
        scores = starting_scores(self.empty, rows)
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
            may_divide=True,
        )
        self._state = State(
            rate=model.learning_rate,
            l2=float(model.penalty),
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
            in_sample=weights.copy() if model.subsample < 1 else weights,
            targets=np.empty(rows * is_newton),
            weights=np.empty(rows * is_newton),
            earlier=scores[: outputs * (outputs > 1)].copy(),
            balance_sums=np.zeros((len(self._grower.stretches) * loss.is_balanced, BALANCE_SUMS)),
            last_loss=np.zeros(1),
            spare=np.empty(2 * rows),
            walk=make_walk(train.columns, binning.levels, slice(0, rows), self._grower.team.size),
        )
        self.member_cost = self._grower.cost() * outputs

    def add(self, first: int, count: int) -> list[Batch]:
        outputs = self.empty.trees_per_member
        trees, (parameters, shifts) = prepare_trees(self._grower, count * outputs), np.zeros((2, count))
        leaves = self._grower.room_for_leaves(count * outputs)
        run_rounds = partial(boost, self._state, self._grower, first, trees, leaves, parameters, shifts)
        grown = assisted(self._grower.team, run_rounds)
        if grown < count:
            self.stopped = "the residuals have vanished, so nothing is left to fit"
        records = {"loss_parameter": parameters[:grown], "shift": shifts[:grown]}
        return [Batch(first, grown, first_trees(trees, grown * outputs), records, leaves)]
