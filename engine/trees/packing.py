"""A weight and a weighted target as two whole numbers in one word, so that one integer addition sums both.

The words are kept in the same arrays as sums of floats, which only lend them their bits.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import bits_in, nearest
from engine.kernels.compiled import inlined

_ROOM = 2.0**30  # what the sizes of all rows' terms add up to; with their rounding, that fits in 31 bits
_EXPONENT = 0x7FF << 52


@inlined
def packing_scales(weight: float, size: float) -> tuple[float, float]:
    """What weights and weighted targets are multiplied by, given the total size of each.

    A power of two keeps counts exact. The targets' scale follows them, so that their unit changes no split.
    """
    return np.int64(bits_in(_ROOM / weight) & _EXPONENT).view(np.float64), _ROOM / max(size, 1e-290)


@inlined
def pack_terms(targets: Floats, weights: Floats, scales: tuple[float, float], terms: Floats) -> float:
    """Fill `terms`, and return their sum."""
    summed = 0
    for row in range(len(weights)):
        weight = max(nearest(weights[row] * scales[0]), weights[row] > 0)
        word = (nearest(weights[row] * targets[row] * scales[1]) << 32) + weight
        terms[row], summed = np.int64(word).view(np.float64), summed + word
    return np.int64(summed).view(np.float64)


@inlined
def packed_sum(first: float, second: float, sign: int) -> float:
    return np.int64(bits_in(first) + sign * bits_in(second)).view(np.float64)


@inlined
def unpacked(word: float, channel: int) -> float:
    return float((bits_in(word) << (32 - 32 * channel)) >> 32)
