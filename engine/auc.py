"""1 − AUC: the share of pairs of a positive and a negative case that are ranked the wrong way round.

A tie counts as half wrong, and a pair weighs the product of its cases' weights.
"""

import numpy as np

from engine.common.arrays import Flags, Floats


def misranked_share(chances: Floats, is_positive: Flags, weights: Floats | None = None) -> float:
    """NaN if there is no pair."""
    if is_positive.all() or not is_positive.any():
        return np.nan
    if weights is not None:
        as_positive, _ = placements(chances, is_positive, weights)
        return float(np.average(as_positive[is_positive], weights=weights[is_positive]))
    # Sorting values is several times as quick as ranking cases, and a curve does it after every member.
    positives, negatives = np.sort(chances[is_positive]), np.sort(chances[~is_positive])
    under = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
    pairs = len(positives) * len(negatives)
    return float((2 * pairs - under) / (2 * pairs))


def placements(chances: Floats, is_positive: Flags, weights: Floats) -> Floats:
    """(2, cases): the share of its pairs that each case would get wrong as a positive one, and as a negative one."""
    _, ranks = np.unique(chances, return_inverse=True)
    totals = [np.bincount(ranks, weights * side) for side in (is_positive, ~is_positive)]
    return placements_by_rank(np.array(totals))[:, ranks]


def placements_by_rank(totals: Floats) -> Floats:
    """The same for each distinct probability, rising, from the weights of its positive and of its negative cases."""
    under = totals.cumsum(axis=1) - totals / 2
    positives_under, negatives_under = under / totals.sum(axis=1, keepdims=True)
    return np.array([1 - negatives_under, positives_under])


def pseudo_values(wrong: Floats, class_shares: Floats, share: float) -> Floats:
    """Placements as case losses. Their mean is the misranked share, and that mean's variance is DeLong's.

    A placement is averaged only over its own class, so it counts for more the rarer that is.
    """
    return np.asarray(share + (wrong - share) / class_shares[:, None])


def possible_losses(chances: Floats, is_positive: Flags, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each case's pseudo-value if it is positive, and if it is negative."""
    weights = np.ones(len(chances)) if weights is None else weights
    wrong, positive = placements(chances, is_positive, weights), np.average(is_positive, weights=weights)
    share = float(np.average(wrong[0], weights=weights * is_positive))
    as_positive, as_negative = pseudo_values(wrong, np.array([positive, 1 - positive]), share)
    return as_positive, as_negative
