"""How mixed a node's cases are, and how much a split unmixes them.

Some cases' totals are their weight, followed by that of each class or by the weighted sum of their outcomes.
"""

import numpy as np

from engine.common.arrays import Floats, Ints

GINI, ENTROPY, SQUARED_ERROR = "gini", "entropy", "squared_error"


def group_totals(groups: Ints, count: int, outcome: Floats, weights: Floats, classes: int) -> Floats:
    """The totals of each of `count` groups. A numeric outcome has 0 classes."""
    if classes:
        sums = np.bincount(groups * classes + outcome.astype(np.int64), weights, count * classes)
    else:
        sums = np.bincount(groups, weights * outcome, count)
    return np.column_stack([np.bincount(groups, weights, count), sums.reshape(count, -1)]).astype(np.float64)


def means_of(totals: Floats) -> Floats:
    """Each class's share, or the mean outcome."""
    return totals[..., 1:] / totals[..., :1]


def class_impurity(criterion: str, shares: Floats) -> Floats:
    """Gini is Σ p (1 − p), and entropy is Σ p log₂(1 / p)."""
    surprise = _log_ratio(1.0, shares) if criterion == ENTROPY else 1 - shares
    return np.asarray((shares * surprise).sum(axis=-1))


def split_gains(criterion: str, left: Floats, right: Floats) -> Floats:
    """The fall in cases × impurity, from the totals of both sides.

    It is no difference of impurities, so a split that changes no share gains exactly 0.
    """
    if criterion == ENTROPY:
        shares = means_of(left + right)
        bits = sum(-side[:, 1:] * _log_ratio(shares, means_of(side)) for side in (left, right))
        return np.asarray(np.maximum(np.sum(bits, axis=1), 0))
    distance = np.square(means_of(left) - means_of(right)).sum(axis=1)
    return np.asarray(left[:, 0] * right[:, 0] / (left[:, 0] + right[:, 0]) * distance)


def _log_ratio(above: Floats | float, shares: Floats) -> Floats:
    """0 for a class that is absent."""
    return np.asarray(np.log2(np.divide(above, shares, out=np.ones(shares.shape), where=shares > 0)))
