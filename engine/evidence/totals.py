"""Observed against expected: whether a model's level is right, overall and in each band of its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.common.wording import listed
from engine.data.dataset import Dataset
from engine.evidence.judging.paired import t_quantile
from engine.evidence.judging.standings import Entry
from engine.evidence.judging.units import groupings_of
from engine.metrics import PINBALL, Metric

MOST_BANDS = 10
_FEWEST_IN_A_BAND = 5
_MOST_WIDENING = 2
_Z = 1.959964
_GLARING_GAP, _GLARING_ERRORS = 0.1, 3  # a share of the observed total, and standard errors


@dataclass(frozen=True, eq=False)
class Bands:
    """Cases in order of prediction, in bands of about equal weight. Equal predictions share a band."""

    cases: Ints
    expected: Floats  # means, or with an exposure rates
    observed: Floats
    reach: Floats  # of the observed mean's 95% interval, either way


@dataclass(frozen=True)
class Totals:
    observed: float
    expected: float
    error: float  # the standard error of their difference
    adds_up: bool  # no outcome is negative and some are not 0, so the totals have a ratio

    @property
    def ratio(self) -> float:
        return self.expected / self.observed if self.adds_up else np.nan

    @property
    def reach(self) -> float:
        """How far apart chance alone may put them, at 95%."""
        return _Z * self.error

    @property
    def is_within_chance(self) -> bool:
        return abs(self.expected - self.observed) <= self.reach + 1e-9 * abs(self.observed)

    @property
    def is_far_off(self) -> bool:
        limit = max(_GLARING_GAP * self.observed, _GLARING_ERRORS * self.error)
        return self.adds_up and abs(self.expected - self.observed) > limit

    @property
    def gap_text(self) -> str:
        """Such as "38% low"."""
        side, gap = "low" if self.expected < self.observed else "high", abs(self.ratio - 1)
        return f"{gap:,.{int(gap < 0.0995)}%} {side}" if self.adds_up else side


def totals_of(predictions: Floats, cases: Dataset, train: Dataset | None = None) -> Totals:
    """For a number, or for the second of two classes. A model's level also has the luck of its training cases."""
    weights, outcome = cases.given_weights, cases.outcome
    gaps = weights * (outcome - predictions)
    variance = _variance(gaps - weights * (gaps.sum() / weights.sum()), cases, np.ones(len(cases), bool))
    variance *= 1 + cases.total_weight / train.total_weight if train else 1
    observed, expected = float(weights @ outcome), float(weights @ predictions)
    adds_up = bool(outcome.min() >= 0 < outcome.max())
    if adds_up:
        # Cases that happened to have few events, or none of the rare large ones, show too little spread.
        variance *= min(max(expected / observed, 1) ** (1 if outcome.min() == 0 else 2), _MOST_WIDENING)
    return Totals(observed, expected, float(np.sqrt(variance)), adds_up)


def far_off_totals(
    entries: Sequence[Entry], cases: Dataset, metric: Metric, train: Dataset | None = None
) -> list[str]:
    """A note on the models whose level is plainly wrong. A quantile is not meant to add up."""
    if cases.schema.classes or metric.code == PINBALL:
        return []
    found = ((entry, totals_of(entry.predictions[0], cases, train)) for entry in entries)
    gaps = [f"{totals.gap_text} for {entry.label}" for entry, totals in found if totals.is_far_off]
    return [f"The predicted total of {cases.schema.target} is {listed(gaps)}."] if gaps else []


def bands_of(predictions: Floats, cases: Dataset) -> Bands:
    weights, count = cases.given_weights, min(max(len(cases) // _FEWEST_IN_A_BAND, 1), MOST_BANDS)
    place = np.unique(predictions, return_inverse=True)[1]
    tied = np.bincount(place, weights)
    middles = (np.cumsum(tied) - tied / 2) / tied.sum()
    band = np.unique(np.minimum(middles * count, count - 1).astype(np.int64), return_inverse=True)[1][place]
    held, sizes = np.bincount(band, weights), np.bincount(band)
    expected = np.bincount(band, weights * predictions) / held
    observed = np.bincount(band, weights * cases.outcome) / held
    gaps = weights * (cases.outcome - predictions - (observed - expected)[band])
    variances = [_variance(gaps, cases, band == at) for at in range(len(sizes))]
    return Bands(sizes, expected, observed, _Z * np.sqrt(variances) / held)


def _variance(gaps: Floats, cases: Dataset, among: Flags) -> float:
    """Of the sum of some cases' centred gaps. Related cases err together, and few groups show that only roughly."""
    count, gaps = int(among.sum()), gaps * among
    variances = [_least_variance(cases), np.square(gaps).sum() * count / max(count - 1, 1)]
    for units in groupings_of(cases):
        if units.are_groups and (count := int(np.count_nonzero(units.sums(as_floats(among))))) > 1:
            doubt = count / (count - 1) * (t_quantile(count - 1) / _Z) ** 2
            variances.append(np.square(units.sums(gaps)).sum() * doubt)
    return float(max(variances))


def _least_variance(cases: Dataset) -> float:
    """Where most outcomes are 0, cases that had no event might still have had one of the usual size."""
    amounts = (cases.given_weights * cases.outcome)[cases.outcome != 0]
    return float(np.median(amounts) ** 2) if 0 < 2 * len(amounts) < len(cases) else 0.0
