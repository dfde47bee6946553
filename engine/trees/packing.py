"""A weight and a weighted target as two whole numbers in one word, so that one integer addition sums both.

The words are kept in the same arrays as sums of floats, which only lend them their bits.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import bits_in, nearest, total
from engine.kernels.compiled import inlined

_ROOM = 2.0**30  # what the sizes of all rows' terms add up to; with their rounding, that fits in 31 bits
_EXPONENT = 0x7FF << 52


@inlined
def pack_terms(targets: Floats, weights: Floats, terms: Floats, totals: Floats) -> float:
    """Fill `terms` and their two `totals`. Returns what a weight of 1 has become."""
    for row in range(len(targets)):
        terms[row] = abs(weights[row] * targets[row])
    whole, size = total(weights), total(terms)
    # A power of two keeps counts exact. The targets' scale follows them, so that their unit changes no split.
    unit = np.int64(bits_in(_ROOM / whole) & _EXPONENT).view(np.float64)
    scale, summed = _ROOM / max(size, 1e-290), 0
    for row in range(len(targets)):
        weight = max(nearest(weights[row] * unit), weights[row] > 0)
        word = (nearest(weights[row] * targets[row] * scale) << 32) + weight
        terms[row], summed = np.int64(word).view(np.float64), summed + word
    for channel in range(2):
        totals[channel] = unpacked(np.int64(summed).view(np.float64), channel)
    return float(unit)


@inlined
def packed_sum(first: float, second: float, sign: int) -> float:
    return np.int64(bits_in(first) + sign * bits_in(second)).view(np.float64)


@inlined
def unpacked(word: float, channel: int) -> float:
    return float((bits_in(word) << (32 - 32 * channel)) >> 32)
