"""Scores to hold an ensemble's against."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.data.source import Split, Truth
from engine.metrics import Metric


@dataclass(frozen=True, eq=False)
class Baselines:
    """All are scored on the validation rows. Without any, `constant` is NaN."""

    constant_predictions: Floats
    constant: float
    bayes: float | None  # the truth's own score, if known: the Bayes error, or a number's noise level


@cached
def baselines_of(split: Split, metric: Metric) -> Baselines:
    validation = split.validation
    constant = np.repeat(best_constant(split.train, metric)[:, None], len(validation), axis=1)
    score = metric.score(constant, validation) if len(validation) else np.nan
    bayes = _truth_score(validation, split.truth, metric) if split.truth else None
    return Baselines(constant, score, bayes)


@cached
def _truth_score(validation: Dataset, truth: Truth, metric: Metric) -> float:
    """Kept with the validation cases, since editing a training point leaves it as it was."""
    return metric.score(truth.predictions(validation.columns, metric.name, metric.level or 0.5), validation)


def best_constant(train: Dataset, metric: Metric) -> Floats:
    """The one prediction that scores best on the training rows, for each output."""
    classes = len(train.schema.classes)
    if not classes:
        return np.array([train.quantile(metric.level) if metric.level else train.mean(train.outcome)])
    shares = train.class_weights() / train.case_weights.sum()
    return np.asarray(shares[1:] if classes == 2 else shares)
