"""The ranges of axes and colours, and how large data is sampled for display."""

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.data.source import Split

MOST_POINTS = 1_500
PROBABILITY_RANGE = (-0.06, 1.06)
_RARE_SHARE = 0.1
_RATE_MEANS = 3  # the colours of a rate end at so many times its mean


def spread_rows(count: int, most: int) -> Ints:
    """At most `most` rows, evenly spread: for plots and backgrounds, never for fits or scores."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def typical_rows(cases: Dataset, most: int) -> Ints:
    """Rows whose plain mean stands for the weighted mean of all: a heavy one may come several times."""
    if not cases.is_weighted:
        return spread_rows(len(cases), most)
    order = np.argsort(cases.case_weights, kind="stable")  # so that light and heavy rows each get their share
    reached = np.cumsum(cases.case_weights[order])
    return np.asarray(order[np.searchsorted(reached, (np.arange(most) + 0.5) / most * reached[-1])])


def feature_range(split: Split, index: int) -> tuple[float, float]:
    """The ends of a quantity's axis."""
    if split.ranges:
        return split.ranges[index]
    return _range_of(split.train.columns[index], split.validation.columns[index])


def _range_of(train: Floats, held_out: Floats) -> tuple[float, float]:
    """It reaches the validation values too if many lie beyond the others, as later dates do."""
    low, high = padded_range(train)
    is_beyond = 4 * np.count_nonzero((held_out < low) | (held_out > high)) > len(held_out)
    return padded_range(np.append(train, held_out)) if is_beyond else (low, high)


def padded_range(values: Floats) -> tuple[float, float]:
    """A range that holds the finite values, but for the far outliers of a large sample, with some margin."""
    finite = np.clip(values[np.isfinite(values)], -1e300, 1e300)
    if not len(finite):
        return 0.0, 1.0
    low, inner_low, inner_high, high = np.quantile(finite, [0, 0.005, 0.995, 1]).tolist()
    if inner_high > inner_low and len(finite) > 200:
        reach = (inner_high - inner_low) / 2
        low, high = max(low, inner_low - reach), min(high, inner_high + reach)
    margin = max(0.05 * (high - low), 1e-12 * abs(high)) if high > low else 0.1 * abs(high) or 0.5
    return low - margin, high + margin


def value_range(split: Split, is_curve: bool) -> tuple[float, float]:
    """The outcome's scale: a curve's upright axis, or a map's colours."""
    if split.value_range or not is_curve or split.schema.classes or split.schema.exposure:
        return split.value_range or (outcome_range if is_curve else colour_range)(split.train)
    return _range_of(split.train.outcome, split.validation.outcome)


def outcome_range(train: Dataset) -> tuple[float, float]:
    """The range of a 1-D plot's upright axis."""
    if train.schema.classes:
        return PROBABILITY_RANGE
    if train.schema.exposure and is_mostly_zero(train):
        # One claim in a short spell is a rate far above any prediction.
        return padded_range(np.array([0, _RATE_MEANS**2 * train.mean(train.outcome)]))
    return padded_range(train.outcome)


@cached
def is_mostly_zero(train: Dataset) -> bool:
    """Then predictions lie far below the outcomes that are not 0."""
    outcome = train.outcome
    return bool(
        train.task == "regression" and outcome.any() and outcome.min() == 0 and np.mean(outcome == 0) > 0.5
    )


@cached
def rare_share(train: Dataset) -> float | None:
    """The second class's share, if there are two and either is rare."""
    share = float(train.mean(train.outcome)) if len(train.schema.classes) == 2 and len(train) else 0
    return share if 0 < min(share, 1 - share) < _RARE_SHARE else None


@cached
def levels_by_count(train: Dataset, index: int) -> Ints:
    """A category's levels, the commonest first."""
    values, count = train.columns[index], len(train.schema.features[index].levels or ())
    return np.argsort(-np.bincount(values[values < count].astype(np.int64), minlength=count), kind="stable")


def colour_range(train: Dataset) -> tuple[float, float]:
    """The values at the ends of a regression map's colours. A heavy tail would otherwise take them all."""
    if is_mostly_zero(train):
        return 0.0, float(f"{_RATE_MEANS * train.mean(train.outcome):.2g}")
    low, high = np.quantile(train.outcome[spread_rows(len(train), 20_000)], [0.03, 0.97]).tolist()
    return (low, high) if high > low else padded_range(train.outcome)
