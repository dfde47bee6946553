"""1 − AUC: the share of pairs of a positive and a negative case that are ranked the wrong way round.

A tie counts as half wrong, and a pair weighs the product of its cases' weights.
"""

import numpy as np

from engine.common.arrays import Flags, Floats, as_floats


def misranked_share(chances: Floats, is_positive: Flags, weights: Floats | None = None) -> float:
    """NaN if there is no pair. A case whose chance is NaN is left out."""
    if weights is None:
        return float(misranked_shares(chances, is_positive))
    is_known = ~np.isnan(chances)
    chances, is_positive, weights = chances[is_known], is_positive[is_known], weights[is_known]
    if is_positive.all() or not is_positive.any():
        return np.nan
    as_positive, _ = placements(chances, is_positive, weights)
    return float(np.average(as_positive[is_positive], weights=weights[is_positive]))


def misranked_shares(chances: Floats, is_positive: Flags, weights: Floats | None = None) -> Floats:
    """The same for many sets of chances, as (..., cases). Without weights it is Mann and Whitney's sum of ranks."""
    if weights is not None:
        return np.apply_along_axis(misranked_share, -1, chances, is_positive, weights)
    is_known = ~np.isnan(chances)
    is_counted = is_positive & is_known
    # Sorting values is much quicker than ranking cases. A chance's bits sort as it does, and leave room for a class.
    keys, ranks = as_floats(chances).view(np.uint64) << 1, np.arange(len(is_positive), dtype=np.uint64)

    def rank_sum(is_chosen: Flags) -> Floats:
        """Among equal chances, the chosen cases come last."""
        marked = keys | is_chosen
        marked.sort()
        return np.asarray(np.bitwise_and(marked, 1, out=marked) @ ranks, np.float64)

    with_ties_last, with_ties_first = rank_sum(is_counted), ranks.sum() - rank_sum(~is_counted)
    positives = np.count_nonzero(is_counted, axis=-1)
    pairs = positives * (np.count_nonzero(is_known, axis=-1) - positives)
    twice_right = with_ties_last + with_ties_first - positives * (positives - 1.0)
    return np.asarray((2 * pairs - twice_right) / np.where(pairs, 2 * pairs, np.nan))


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
