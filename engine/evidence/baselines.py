"""Scores to hold an ensemble's against."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.evidence.metrics import Metric


@dataclass(frozen=True, eq=False)
class Baselines:
    """All are scored on the validation rows."""

    constant_predictions: Floats
    constant: float
    best_possible: float | None  # the truth's own score, where the truth is known


_known: WeakKeyDictionary[Split, dict[str, Baselines]] = WeakKeyDictionary()


def baselines_of(split: Split, metric: Metric) -> Baselines:
    known = _known.setdefault(split, {})
    if metric.name not in known:
        validation = split.validation
        constant = np.repeat(best_constant(split.train, metric)[:, None], len(validation), axis=1)
        truth = None if split.truth is None else split.truth.predictions(validation.columns, metric.name)
        best_possible = None if truth is None else metric.score(truth, validation.outcome)
        known[metric.name] = Baselines(constant, metric.score(constant, validation.outcome), best_possible)
    return known[metric.name]


def best_constant(train: Dataset, metric: Metric) -> Floats:
    """The one prediction that scores best on the training rows, for each output."""
    classes = len(train.schema.classes)
    if not classes:
        return np.array([np.median(train.outcome) if metric.name == "mae" else train.outcome.mean()])
    shares = np.bincount(train.outcome.astype(np.int64), minlength=classes) / len(train)
    return np.asarray(shares[1:] if classes == 2 else shares)
