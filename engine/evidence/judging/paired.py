"""How sure a gap between two mean losses is, when both were measured on the same cases.

A paired t interval is too bold when the losses are skewed: the rare case that would reverse the result is
usually missing from the sample, and so is its variance. So each limit of the interval adds the variance of
two imagined cases as large as the stake: what one case could plausibly do to move the mean that way.
With losses of 0 or 1 this is close to Bonett and Price's adjusted interval for paired proportions.
docs/verdict.md has the measured error rates.
"""

import math
from statistics import NormalDist

import numpy as np

from engine.common.arrays import Floats
from engine.data.weights import effective_count

HANDFUL = 3
# From this many cases on, the largest loss seen is taken to be the stake. Set by simulation.
TAIL_SEEN = 30_000
# Errors count as heavy-tailed from the second kurtosis on, and whatever their kurtosis if there are only this few.
_NORMAL_KURTOSIS, _HEAVY_KURTOSIS, _TAIL_HIDDEN = 3.0, 4.5, 60
# Neighbouring settings share most of their luck: a curve or map is worth at most this many independent tries.
_MOST_TRIES = 20
_Z = NormalDist().inv_cdf(0.975)


def margins(
    differences: Floats,
    stakes: tuple[float, float] = (0, 0),
    unseen: tuple[float, float] = (1, 1),
    weights: Floats | None = None,
) -> tuple[float, float]:
    """How far a 95% interval reaches below and above the mean.

    `stakes` are the sizes of the most negative and most positive differences known to be possible. Each is
    taken to be at least `unseen` times the largest that occurred.

    `weights` have a mean of 1. They make the mean a ratio of two sums, to which a case adds its weight times its
    distance from the mean. An imagined case has the weight that a unit of weight lies in, on average.
    """
    count = len(differences)
    pulls = differences if weights is None else weights * differences
    mean = pulls.sum() / count
    centred = differences - mean if weights is None else pulls - weights * mean
    effective = count if weights is None else effective_count(weights)
    fall, rise, heavy = max(-float(pulls.min()), 0.0), max(float(pulls.max()), 0.0), count / effective
    down, up = max(heavy * stakes[0], unseen[0] * fall), max(heavy * stakes[1], unseen[1] * rise)
    scale = max(down, up) or 1.0
    squares = float(np.square(centred / scale).sum())

    def reach(stake: float, opposite: float) -> float:
        # Even with nothing at stake, allow for one more case like the most extreme.
        imagined = max(2 * (stake / scale) ** 2, (opposite / scale) ** 2)
        return scale * t_quantile(effective - 1) * math.sqrt((squares + imagined) / (count * (count - 1)))

    return reach(down, rise), reach(up, fall)


def unseen_tail(errors: Floats, independent: float | None = None) -> float:
    """How many times its worst case so far one more case might cost a model with these numeric errors.

    The fewer the cases, the less of a heavy tail they have shown. Many errors that look normal hide little.
    Related cases show only as much as the number of `independent` ones that they are worth.
    """
    count, centred = independent or len(errors), errors - errors.mean()
    squares = np.square(centred / (np.abs(centred).max() or 1.0))
    kurtosis = float(np.square(squares).mean() / (squares.mean() ** 2 or 1.0))
    heaviness = max(kurtosis - _NORMAL_KURTOSIS, 0) / (_HEAVY_KURTOSIS - _NORMAL_KURTOSIS)
    return float(max(TAIL_SEEN / count, 1.0) ** (min(heaviness + (_TAIL_HIDDEN / count) ** 2, 1.0) / 6))


def widening_for(candidates: int) -> float:
    """How much further a limit must reach for the luckiest of many rounds or settings (Bonferroni)."""
    return NormalDist().inv_cdf(1 - 0.025 / min(candidates, _MOST_TRIES)) / _Z


def t_quantile(degrees: float) -> float:
    """Student's 97.5% point, by Fisher's expansion: good to 1e-5 from 20 degrees of freedom."""
    first = (_Z**3 + _Z) / 4
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384
    return _Z + (first + (second + third / degrees) / degrees) / degrees


def deciding_cases(differences: Floats) -> int | None:
    """How few cases hold all of a positive total, or None if it takes more than a handful."""
    total = differences.sum()
    if not 0 < total <= HANDFUL * differences.max():
        return None
    largest = np.sort(differences)[::-1][:HANDFUL]
    enough = np.flatnonzero(largest.cumsum() >= total)
    return int(enough[0]) + 1 if enough.size else None
