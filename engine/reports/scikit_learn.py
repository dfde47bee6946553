"""An experiment's models as scikit-learn constructor calls. Only numbers and our own words enter the code."""

from dataclasses import dataclass

import numpy as np

from engine.data.dataset import Dataset
from engine.ensembles.adaboost import AdaBoost
from engine.ensembles.gradient_boosting import GradientBoosting
from engine.ensembles.random_forest import RandomForest
from engine.evidence.choosing.candidates import live_candidates
from engine.experiment import Experiment

_LOSSES = {
    "squared": "squared_error",
    "absolute": "absolute_error",
    "huber": "huber",
    "logistic": "log_loss",
    "exponential": "exponential",
}


@dataclass(frozen=True)
class _Call:
    estimator: str
    arguments: dict[str, object]  # each is written as it prints
    notes: list[str]

    def assigned_to(self, name: str) -> str:
        arguments = [f"    {own}={value}," for own, value in self.arguments.items()]
        return "\n".join(
            [*(f"# {note}" for note in self.notes), f"{name} = {self.estimator}(", *arguments, ")"]
        )


def constructor_calls(experiment: Experiment, train: Dataset, position: int | None = None) -> str:
    """The models as they stand at a place on the timeline, each in a variable that is named after it."""
    calls = {}
    for candidate in live_candidates(experiment, position):
        model = candidate.model
        assert isinstance(model, AdaBoost | GradientBoosting | RandomForest)
        calls[candidate.key] = call = _call(model, train)
        call.arguments["random_state"] = model.seed
        call.notes.extend(
            ["scikit-learn needs at least one member; the timeline is at 0."] * (not candidate.count)
        )
    imports = [f"from sklearn.ensemble import {', '.join(own.estimator for own in calls.values())}"]
    imports += ["from sklearn.tree import DecisionTreeClassifier"] * ("adaboost" in calls)
    parts = (call.assigned_to(key) for key, call in calls.items())
    return "\n\n".join(["\n".join(imports), "\n".join(_data_notes(train)), *parts]) + "\n"


def _call(model: AdaBoost | GradientBoosting | RandomForest, train: Dataset) -> _Call:
    if isinstance(model, AdaBoost):
        return _adaboost(model)
    kind = "Classifier" if train.schema.classes else "Regressor"
    return (
        _boosting(model, train, kind) if isinstance(model, GradientBoosting) else _forest(model, train, kind)
    )


def _data_notes(train: Dataset) -> list[str]:
    notes = [
        "# Random draws and tied splits differ from Ensemble Lab's, so scores will be close but not equal."
    ]
    if any(feature.levels is not None for feature in train.schema.features):
        notes.append("# These estimators have no categories: encode them first, as with OneHotEncoder.")
    if np.isnan(train.columns).any():
        notes.append(
            "# Only the forest accepts missing values: fill them for boosting, as with SimpleImputer."
        )
    return notes


def _adaboost(model: AdaBoost) -> _Call:
    tree = f"max_depth={model.depth}, min_samples_leaf={model.min_leaf}"
    notes = ["Its estimator_weights_ are 2 × learning rate × α. It stops at a learner no better than chance."]
    if model.learner != "tree":
        tree = "max_depth=1"
        notes.append("scikit-learn has no equal of random stumps, so these stumps are fitted.")
    arguments = {
        "estimator": f"DecisionTreeClassifier({tree})",
        "n_estimators": model.iterations,
        "learning_rate": model.learning_rate,
    }
    return _Call("AdaBoostClassifier", arguments, notes)


def _boosting(model: GradientBoosting, train: Dataset, kind: str) -> _Call:
    arguments = {
        "loss": f'"{_LOSSES[model.loss_on(train).name]}"',
        "n_estimators": model.iterations,
        "learning_rate": model.learning_rate,
        "max_depth": model.depth,
        "min_samples_leaf": model.min_leaf,
        "subsample": model.subsample,
    }
    if model.start == "zero":
        arguments["init"] = '"zero"'
    notes = ["scikit-learn does not cap a leaf's Newton step."] * (kind == "Classifier")
    return _Call(f"GradientBoosting{kind}", arguments, notes)


def _forest(model: RandomForest, train: Dataset, kind: str) -> _Call:
    arguments: dict[str, object] = {
        "n_estimators": model.size,
        "max_depth": model.depth,
        "max_features": model.features_on(train),
        "min_samples_leaf": model.min_leaf_on(train),
    }
    notes = []
    if kind == "Classifier":
        notes.append("scikit-learn adds no uninformed vote, so its probabilities can reach 0 and 1.")
        notes += ["It has no equal of counting votes: it averages probabilities."] * (model.voting == "votes")
    return _Call(f"RandomForest{kind}", arguments, notes)
