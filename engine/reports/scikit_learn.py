"""An experiment's models as scikit-learn constructor calls. Only numbers and our own words enter the code."""

import numpy as np

from engine.data.dataset import Dataset
from engine.evidence.choosing.contenders import live_endings
from engine.experiment import Experiment


def constructor_calls(experiment: Experiment, train: Dataset, position: int | None = None) -> str:
    """The models as they stand at a place on the timeline, each in a variable that is named after it."""
    estimators, imports, calls = list[str](), list[str](), list[str]()
    for ending in live_endings(experiment).values():
        count = ending.count_at(position)
        model = ending.model.with_count(max(1, count))
        if (twin := model.scikit_learn_twin(train)) is None:
            calls.append(f"# scikit-learn has no equal of {model.label}.")
            continue
        estimators.append(twin.estimator)
        imports += twin.imports
        lines = [f"# {note}" for note in twin.notes]
        lines += ["# scikit-learn needs at least one member; the timeline is at 0."] * (not count)
        if reason := ending.reason(count):
            lines.append(f"# {count} of the {ending.model.member_count} rounds allowed: {reason}.")
        arguments = (
            f"    {name}={value}," for name, value in {**twin.arguments, "random_state": model.seed}.items()
        )
        calls.append("\n".join([*lines, f"{model.key} = {twin.estimator}(", *arguments, ")"]))
    imports.insert(0, f"from sklearn.ensemble import {', '.join(dict.fromkeys(estimators))}")
    notes = _data_notes(train)
    if not (costs := experiment.costs).are_equal:
        notes.append(f"# predict() knows no costs: call the positive class {costs.bound} of predict_proba().")
    return "\n\n".join(["\n".join(dict.fromkeys(imports)), "\n".join(notes), *calls]) + "\n"


def _data_notes(train: Dataset) -> list[str]:
    notes = [
        "# Random draws and tied splits differ from Ensemble Lab's, so scores will be close but not equal."
    ]
    if any(feature.levels is not None for feature in train.schema.features):
        notes.append("# These estimators have no categories: encode them first, as with OneHotEncoder.")
    if train.exposure is not None:
        weight = "weight * " * (train.weight is not None)
        notes.append(f"# They predict rates: fit(X, y / exposure, sample_weight={weight}exposure).")
    elif train.weight is not None:
        notes.append("# Pass the case weights: fit(X, y, sample_weight=weight).")
    if np.isnan(train.columns).any():
        notes.append(
            "# Only the forest accepts missing values: fill them for boosting, as with SimpleImputer."
        )
    return notes
