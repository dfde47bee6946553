"""What a classifier's probabilities turn into at a threshold, and how far they can be believed."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.data.costs import EQUAL_COSTS, Costs, every_class
from engine.data.dataset import Dataset
from engine.data.ranges import spread_rows

HISTOGRAM_BINS, CALIBRATION_BINS = 25, 10
_MOST_ROC_POINTS = 2_000
_Z = 1.959964


@dataclass(frozen=True, eq=False)
class Roc:
    """From the highest threshold to the lowest. It is empty, with an area of NaN, if one side has no cases."""

    thresholds: Floats
    false_rates: Floats
    true_rates: Floats
    area: float
    prevalence: float = np.nan  # the share of cases that are positive
    average_precision: float = np.nan  # over the steps of recall, as scikit-learn has it

    @property
    def called_shares(self) -> Floats:
        """Of all cases. Against them, the true rates are the gains curve."""
        return self.prevalence * self.true_rates + (1 - self.prevalence) * self.false_rates

    @property
    def precisions(self) -> Floats:
        """NaN above every probability, where no case is called."""
        precisions = self.prevalence * self.true_rates[1:] / self.called_shares[1:]
        return np.append(np.nan, precisions)[: len(self.thresholds)]


@dataclass(frozen=True, eq=False)
class Calibration:
    """One entry for each tenth of probability that holds a case. The limits are Wilson's, at 95%."""

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    counts: Ints


@dataclass(frozen=True, eq=False)
class Decisions:
    costs: Costs  # with the threshold in use
    positive: int  # the class that the threshold applies to
    confusion: Floats  # (observed, predicted), in case weights
    usual_accuracy: float  # at the threshold that the costs give; among several classes, with the likeliest
    histogram: Floats  # (2, bins): the probabilities of the other cases, and of the positive class's
    roc: Roc
    calibration: Calibration

    @property
    def threshold(self) -> float:
        return self.costs.threshold

    @property
    def expected_cost(self) -> float:
        """Of two classes."""
        (_, false_alarms), (misses, _) = self.confusion
        return _share(misses * self.costs.miss + false_alarms * self.costs.false_alarm, self.confusion.sum())

    @property
    def called_share(self) -> float:
        return _share(self.confusion[:, self.positive].sum(), self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def true_rate(self) -> float:
        return _share(self._hits, self.confusion[self.positive].sum())

    @property
    def false_rate(self) -> float:
        others = self.confusion.sum() - self.confusion[self.positive].sum()
        return _share(self.confusion[:, self.positive].sum() - self._hits, others)

    @property
    def precision(self) -> float:
        return _share(self._hits, self.confusion[:, self.positive].sum())

    @property
    def _hits(self) -> float:
        return float(self.confusion[self.positive, self.positive])


def decide(predictions: Floats, cases: Dataset, costs: Costs = EQUAL_COSTS, positive: int = 1) -> Decisions:
    """A case is given the positive class at or above the threshold, and otherwise the likeliest of the rest."""
    outcome, weights = cases.outcome, cases.case_weights
    every = every_class(predictions).copy()
    chance, is_positive, classes = every[positive].copy(), outcome == positive, len(every)
    every[positive] = np.where(costs.classes(chance[None]), 2, -1)
    cells = outcome.astype(np.int64) * classes + every.argmax(axis=0)
    bins = _bins(chance, HISTOGRAM_BINS) + HISTOGRAM_BINS * is_positive
    return Decisions(
        costs,
        positive,
        as_floats(np.bincount(cells, weights, classes**2)).reshape(classes, classes),
        float(cases.mean(costs.at(None).classes(predictions) == outcome)),
        as_floats(np.bincount(bins, weights, 2 * HISTOGRAM_BINS)).reshape(2, HISTOGRAM_BINS),
        roc_curve(chance, is_positive, weights),
        calibration(chance, is_positive, weights),
    )


def roc_curve(chance: Floats, is_positive: Flags, weights: Floats) -> Roc:
    if is_positive.all() or not is_positive.any():
        return Roc(np.empty(0), np.empty(0), np.empty(0), np.nan)
    negated, rank = np.unique(-chance, return_inverse=True)
    false, true = (
        np.append(0, np.cumsum(np.bincount(rank, side))) / side.sum()
        for side in (weights * ~is_positive, weights * is_positive)
    )
    kept = spread_rows(len(true), _MOST_ROC_POINTS)
    area, prevalence = float(np.trapezoid(true, false)), float(np.average(is_positive, weights=weights))
    whole = Roc(np.append(np.inf, -negated), false, true, area, prevalence)
    precision = float(np.diff(true) @ whole.precisions[1:])
    return Roc(whole.thresholds[kept], false[kept], true[kept], area, prevalence, precision)


def calibration(chance: Floats, is_positive: Flags, weights: Floats) -> Calibration:
    _, bins, counts = np.unique(_bins(chance, CALIBRATION_BINS), return_inverse=True, return_counts=True)
    totals = np.bincount(bins, weights)
    predicted, observed = (np.bincount(bins, weights * values) / totals for values in (chance, is_positive))
    sizes = totals**2 / np.bincount(bins, weights**2)  # unequal weights make a share less sure
    centre = (observed * sizes + _Z**2 / 2) / (sizes + _Z**2)
    reach = _Z * np.sqrt(sizes * observed * (1 - observed) + _Z**2 / 4) / (sizes + _Z**2)
    return Calibration(predicted, observed, centre - reach, centre + reach, counts)


def _bins(chance: Floats, count: int) -> Ints:
    return np.minimum((chance * count).astype(np.int64), count - 1)


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
