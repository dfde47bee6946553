"""Scores to hold an ensemble's against."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.source import Split, Truth
from engine.metrics import Metric


@dataclass(frozen=True, eq=False)
class Baselines:
    """All are scored on the validation rows. Without any, `constant` is NaN."""

    constant_predictions: Floats
    constant: float
    best_possible: float | None  # the truth's own score, where the truth is known


_known: WeakKeyDictionary[Split, dict[str, Baselines]] = WeakKeyDictionary()
_truth_scores: WeakKeyDictionary[Dataset, dict[tuple[Truth, str], float]] = WeakKeyDictionary()


def baselines_of(split: Split, metric: Metric) -> Baselines:
    known = _known.setdefault(split, {})
    if metric.name not in known:
        validation = split.validation
        constant = np.repeat(best_constant(split.train, metric)[:, None], len(validation), axis=1)
        score = metric.score(constant, validation.outcome) if len(validation) else np.nan
        known[metric.name] = Baselines(constant, score, _best_possible(split, metric))
    return known[metric.name]


def _best_possible(split: Split, metric: Metric) -> float | None:
    """Kept with the validation cases, since editing a training point leaves it as it was."""
    if split.truth is None:
        return None
    validation, key = split.validation, (split.truth, metric.name)
    known = _truth_scores.setdefault(validation, {})
    if key not in known:
        known[key] = metric.score(
            split.truth.predictions(validation.columns, metric.name), validation.outcome
        )
    return known[key]


def best_constant(train: Dataset, metric: Metric) -> Floats:
    """The one prediction that scores best on the training rows, for each output."""
    classes = len(train.schema.classes)
    if not classes:
        return np.array([np.median(train.outcome) if metric.name == "mae" else train.outcome.mean()])
    shares = np.bincount(train.outcome.astype(np.int64), minlength=classes) / len(train)
    return np.asarray(shares[1:] if classes == 2 else shares)
