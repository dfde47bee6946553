"""How sure a gap between two mean losses is, when both were measured on the same cases.

A paired t interval is too bold when the losses are skewed: the rare case that would reverse the result is
usually missing from the sample, and so is its variance. So the sample is given two imagined cases, one
won by each side, as large as the stake: the most that one case is known to be able to matter.
With losses of 0 or 1 this is Bonett and Price's adjusted interval for paired proportions.
"""

import math
from statistics import NormalDist

import numpy as np

from engine.arrays import Floats

HANDFUL = 3
_Z = NormalDist().inv_cdf(0.975)


def margin_of_error(differences: Floats, stake: float = 0.0) -> float:
    """Half the width of a 95% interval round the mean. The stake is at least the largest difference."""
    stake = max(stake, float(np.abs(differences).max()))
    if stake == 0:
        return 0.0
    scaled = differences / stake
    count = len(scaled) + 2
    total, squares = float(scaled.sum()), float(np.square(scaled).sum()) + 2
    variance = (squares - total * total / count) / (count - 1)
    # The limit is 0 just when the enlarged sample's is, though the centre stays at the observed mean.
    return stake * t_quantile(count - 1) * math.sqrt(variance * count) / len(scaled)


def t_quantile(degrees: int) -> float:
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
