"""Features that are the target in disguise: a copy, the parts of a total, its bands, or a flag for its zeros."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.draws import shuffled

_SAMPLE_ROWS = 1000
_FEWEST_ON_A_SIDE = 10
_MOST_BANDS, _NO_GAP = 12, 8  # a gap is this many times the usual step between outcomes
_PAIRED_FEATURES = 24
_LINEAR_FEATURES = 500
# The share of the target's variation that may be left unexplained. Honest features leave far more.
_CLASS_TOLERANCE, _RANK_TOLERANCE, _LINEAR_TOLERANCE = 0.02, 0.002, 1e-4


def find_leakage(train: Dataset) -> tuple[str, ...]:
    """The features that settle the target, or whether it is zero, unless they are all that the table has."""
    if len(train) < 20 or np.ptp(train.outcome) == 0:
        return ()
    order = shuffled((0,), len(train))
    sample = train.take(order[:_SAMPLE_ROWS])
    found = sorted({*next(_suspects(sample), ()), *_zero_markers(train, order), *_bands_of_target(sample)})
    return tuple(train.schema.feature_names[at] for at in found) if len(found) < len(train.columns) else ()


def _zero_markers(train: Dataset, order: Ints) -> list[int]:
    """Features that say whether a cost or a count is zero, as a claim flag or a number of claims does."""
    if len(train.schema.classes) == 2 or train.y.dtype.kind not in "if":
        return []
    is_zero = train.y == 0
    # Claims may be rare, so the sample takes as many of them as it can.
    sides = [order[is_zero[order] == side][: _SAMPLE_ROWS // 2] for side in (True, False)]
    if min(map(len, sides)) < _FEWEST_ON_A_SIDE or (train.schema.classes and is_zero.mean() < 0.5):
        return []  # a class 0 that is not the commonest is a code, not a count
    rows = np.concatenate(sides)[shuffled((0,), sum(map(len, sides)))]
    return [
        at
        for at, (feature, values) in enumerate(zip(train.schema.features, train.columns, strict=True))
        if _unexplained(values[rows], feature.levels is None, 1.0 * is_zero[rows], True) <= _CLASS_TOLERANCE
    ]


def _bands_of_target(sample: Dataset) -> Iterator[int]:
    """Features that cut a number into ranges, as "low" does a birth weight. Between natural kinds there is a gap."""
    if sample.task == "classification" or not np.ptp(sample.outcome):
        return
    order = np.argsort(sample.outcome)
    outcome, distinct = sample.outcome[order], np.unique(sample.outcome)
    for at, values in enumerate(sample.columns):
        values = np.nan_to_num(values[order], nan=np.inf)
        cuts = np.flatnonzero(values[1:] != values[:-1])
        has_sides = ((cuts >= _FEWEST_ON_A_SIDE) & (cuts < len(values) - _FEWEST_ON_A_SIDE)).any()
        if has_sides and len(cuts) < _MOST_BANDS and len(cuts) == len(np.unique(values)) - 1:
            places = np.searchsorted(distinct, outcome[cuts])
            usual = [np.median(np.diff(distinct[max(place - 5, 0) : place + 7])) for place in places]
            if (np.diff(outcome)[cuts] <= _NO_GAP * np.array(usual)).any():
                yield at


def _suspects(sample: Dataset) -> Iterator[tuple[int, ...]]:
    is_class = sample.task == "classification"
    target = sample.outcome if is_class else _ranks(sample.outcome)
    is_ordered = [feature.levels is None for feature in sample.schema.features]
    left = np.array(
        [_unexplained(values, is_ordered[at], target, is_class) for at, values in enumerate(sample.columns)]
    )
    best = np.argsort(left, kind="stable").tolist()
    if singles := [at for at in best[:2] if left[at] <= (_CLASS_TOLERANCE if is_class else _RANK_TOLERANCE)]:
        yield tuple(sorted(singles))
    if not is_class:
        yield from _linear_pairs(sample, sorted([at for at in best if is_ordered[at]][:_LINEAR_FEATURES]))
    if len(sample) >= (200 if is_class else 60):  # among fewer rows, an honest pair may make no mistake
        tolerance = 0 if is_class else _RANK_TOLERANCE / 10
        for a, b in combinations(sorted(best[:_PAIRED_FEATURES]), 2):
            one, other, are_ordered = sample.columns[a], sample.columns[b], is_ordered[a] and is_ordered[b]
            with np.errstate(all="ignore"):
                combined = [one + other, one - other] if are_ordered else [one + np.pi * other]
            if any(_unexplained(values, are_ordered, target, is_class) <= tolerance for values in combined):
                yield a, b


def _unexplained(values: Floats, is_ordered: bool, target: Floats, is_class: bool) -> float:
    """How much the target differs between neighbours in `values`, as a share of what chance would give."""
    order = np.argsort(values, kind="stable")
    values, target = values[order], target[order]
    is_tied = (values[1:] == values[:-1]) | np.isnan(values[:-1])
    is_lookup = is_tied.mean() >= 0.9 or (not is_ordered and is_tied.mean() >= 0.5)
    if not (is_lookup or is_ordered):
        return 1.0
    steps = np.diff(target)[is_tied] if is_lookup else np.diff(target)
    if not is_class:
        chance = 2 * target.var() * len(steps)
        least = 0 if is_lookup else (np.diff(np.sort(target)) ** 2).sum()  # even a copy has to climb
        return float((steps @ steps - least) / chance) if chance else 1.0
    counts = np.bincount(target.astype(np.int64))
    chance = (1 - ((counts / len(target)) ** 2).sum()) * len(steps)
    borders = 0 if is_lookup else np.count_nonzero(counts) - 1
    return float((np.count_nonzero(steps) - borders) / chance) if chance - borders >= 8 else 1.0


def _linear_pairs(sample: Dataset, features: list[int]) -> Iterator[tuple[int, ...]]:
    """Weighted sums of two features and, through logarithms, their products and ratios."""
    table = np.vstack([sample.columns[features], sample.outcome])
    with np.errstate(all="ignore"):
        for values in (table, np.log(table)) if len(features) > 1 else ():
            left = _left_by_pairs(values)
            a, b = np.unravel_index(np.argmin(left), left.shape)
            if left[a, b] <= _LINEAR_TOLERANCE:
                yield tuple(sorted((features[a], features[b])))


def _left_by_pairs(values: Floats) -> Floats:
    """1 − R² of the last row on each pair of the others, over the cases where all three are present."""
    values = values[:, np.isfinite(values[-1])]
    present = np.isfinite(values[:-1]).astype(np.float64)
    x = np.where(present, values[:-1], 0.0)
    x = (x - x.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)) * present
    y = values[-1] - values[-1].sum() / values.shape[1]
    count, sum_x, sum_y = present @ present.T, x @ present.T, (present * y) @ present.T
    xx = (x * x) @ present.T - sum_x**2 / count
    xz = x @ x.T - sum_x * sum_x.T / count
    xy = (x * y) @ present.T - sum_x * sum_y / count
    yy = (present * y * y) @ present.T - sum_y**2 / count
    determinant = xx * xx.T - xz**2
    left = 1 - (xy**2 * xx.T + xy.T**2 * xx - 2 * xy * xy.T * xz) / (determinant * yy)
    is_sound = (count >= max(20, values.shape[1] / 2)) & (determinant > 1e-9 * xx * xx.T) & (yy > 0)
    return np.where(is_sound & np.isfinite(left), left, 1.0)


def _ranks(values: Floats) -> Floats:
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[index])
