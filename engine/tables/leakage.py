"""Features that are the target in disguise: a copy under other labels, or the parts of a total."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.draws import shuffled

_SAMPLE_ROWS = 1000
_PAIRED_FEATURES = 24
_LINEAR_FEATURES = 500
# The share of the target's variation that may be left unexplained. Honest features leave far more.
_CLASS_TOLERANCE, _RANK_TOLERANCE, _LINEAR_TOLERANCE = 0.02, 0.002, 1e-4


def find_leakage(train: Dataset) -> tuple[str, ...]:
    """One or two features that settle the target by themselves, unless they are all that the table has."""
    if len(train) < 20 or np.ptp(train.outcome) == 0:
        return ()
    sample = train.take(shuffled((0,), len(train))[:_SAMPLE_ROWS])
    found = next(_suspects(sample), ())
    return tuple(train.schema.feature_names[at] for at in found) if len(found) < len(train.columns) else ()


def _suspects(sample: Dataset) -> Iterator[tuple[int, ...]]:
    is_class = sample.task == "classification"
    target = sample.outcome if is_class else _ranks(sample.outcome)
    is_ordered = [feature.levels is None for feature in sample.schema.features]
    left = np.array(
        [_unexplained(own, is_ordered[at], target, is_class) for at, own in enumerate(sample.columns)]
    )
    best = np.argsort(left, kind="stable").tolist()
    if singles := [at for at in best[:2] if left[at] <= (_CLASS_TOLERANCE if is_class else _RANK_TOLERANCE)]:
        yield tuple(sorted(singles))
    if not is_class:
        yield from _linear_pairs(sample, sorted([at for at in best if is_ordered[at]][:_LINEAR_FEATURES]))
    if len(sample) >= (200 if is_class else 60):  # among fewer rows, an honest pair may make no mistake
        for a, b in combinations(sorted(best[:_PAIRED_FEATURES]), 2):
            for values, ordered in _combined(
                sample.columns[a], sample.columns[b], is_ordered[a] & is_ordered[b]
            ):
                if _unexplained(values, ordered, target, is_class) <= (
                    0 if is_class else _RANK_TOLERANCE / 10
                ):
                    yield a, b


def _combined(a: Floats, b: Floats, are_ordered: bool) -> list[tuple[Floats, bool]]:
    with np.errstate(all="ignore"):
        return [(a + b, True), (a - b, True)] if are_ordered else [(a + np.pi * b, False)]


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
