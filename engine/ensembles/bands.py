"""A range that should hold a given share of the outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.folds import folds_within
from engine.data.ranges import spread_rows
from engine.data.weights import quantile_of
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.ensembles.forest_quantiles import CHECKED_ROWS, calibrated, forest_quantiles
from engine.ensembles.model import Model
from engine.settings import Number

COVERAGE = Number(
    "coverage", "Coverage", "The share of outcomes that a band should hold.", 0.01, 0.99, whole=False
)
_FOLDS = 5

Limits = Callable[[Floats], Floats]  # lower and upper, as (2, rows), for columns laid out like a Dataset's


@dataclass(frozen=True, eq=False)
class PredictionBand:
    fit: Fit
    promised: float
    limits: Limits

    def predict(self, X: ArrayLike | Dataset) -> Floats:
        """(rows, 2): the lower and the upper limit."""
        return self.limits(self.fit.columns_of(X)).T

    def coverage(self, cases: Dataset) -> float:
        """The share of these cases' weight that it holds."""
        lower, upper = self.predict(cases).T
        slack = 1e-12 * np.abs(cases.outcome)  # a limit that lies on an outcome may be a rounded sum
        return float(cases.mean(1.0 * ((lower - slack <= cases.outcome) & (cases.outcome <= upper + slack))))


def prediction_band(fit: Fit, coverage: float = 0.8) -> PredictionBand:
    """A booster is fitted again for each limit, with as many rounds, and a forest with larger leaves."""
    COVERAGE.check(coverage)
    if fit.classes:
        raise InputError("A prediction band needs a number, and this target has classes.")
    levels = round((1 - coverage) / 2, 12), round((1 + coverage) / 2, 12)
    train = fit.train
    if fit.model.has_out_of_bag:
        forest, levels = calibrated(fit, levels)
        limits: Limits = partial(forest_quantiles, forest, levels)
        # A row that is out of bag still has its twins, its subject and its neighbours in time in the bag.
        is_related = train.groups is not None or train.times is not None
        margin = _margin(train, coverage, partial(_forest_limits, forest, levels)) if is_related else 0
    else:
        limits = _boosted_limits(fit, levels, train)
        margin = _margin(train, coverage, partial(_boosted_limits, fit, levels))
    floor = 0 if margin and train.outcome.min() >= 0 else -np.inf
    return PredictionBand(
        fit, coverage, lambda columns: np.maximum(limits(columns) + np.array([[-margin], [margin]]), floor)
    )


def _forest_limits(fit: Fit, levels: Sequence[float], train: Dataset) -> Limits:
    return partial(forest_quantiles, _fitted_like(fit, fit.model, train), levels)


def _boosted_limits(fit: Fit, levels: Sequence[float], train: Dataset) -> Limits:
    sides = [_fitted_like(fit, fit.model.for_quantile(level), train) for level in levels]
    # Separate fits can cross.
    return lambda columns: np.sort([side.predictions(columns)[0] for side in sides], 0)


def _fitted_like(fit: Fit, model: Model | None, train: Dataset) -> Fit:
    """With as many members."""
    if not isinstance(model, Ensemble):
        raise InputError(f"{fit.title} cannot predict a quantile.")
    return model.with_count(max(1, len(fit))).fit(train).resized(len(fit))


def _margin(train: Dataset, coverage: float, limits_from: Callable[[Dataset], Limits]) -> float:
    """Fitted limits hug their own cases. This much wider, they keep their promise on folds that they did not see."""
    misses, weights = np.empty(0), np.empty(0)
    for fold in folds_within(train, 0, _FOLDS):
        # One stretch of time says little about the next, however many rows it has.
        if len(misses) >= CHECKED_ROWS and train.times is None:
            break
        # In time order these are all the later rows, since a band must hold beyond the very next ones.
        rows = np.delete(np.arange(len(train)), fold.train)
        unseen = train.take(rows := rows[spread_rows(len(rows), CHECKED_ROWS)])
        lower, upper = limits_from(train.take(fold.train))(unseen.columns)
        misses = np.append(misses, np.abs(unseen.outcome - np.clip(unseen.outcome, lower, upper)))
        weights = np.append(weights, train.case_weights[rows])
    return quantile_of(misses, weights, coverage) if len(misses) else 0.0
