"""Rounding the rows' terms, so that their sums are exact and so depend on no order.

Where it can be, a weight and a weighted target become two whole numbers in one word, and one integer addition sums
both. The words are kept in the same arrays as sums of floats, which only lend them their bits.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import bits_in, nearest
from engine.kernels.compiled import inlined

_EXPONENT, _HALF = 0x7FF << 52, 32


class Packing(NamedTuple):
    weight_bits: int  # the low ones; the weighted target has the rest
    weight_scale: float
    target_scale: float


def bits_for_weights(rows: int, are_whole: bool) -> int:
    """Whole weights add up to no more than the rows, and so leave the target nearly a float's digits."""
    return max(12, rows.bit_length() + 2) if are_whole else _HALF


@inlined
def packing_for(bits: int, weight: float, size: float) -> Packing:
    """Given the total size of the weights and of the weighted targets. Two bits of each are for sign and rounding.

    Powers of two keep counts exact. Where the targets get only half of the word, their scale follows them,
    so that their unit changes no split.
    """
    target_scale = (1 << 62 - bits) / max(size, 1e-290)
    target_scale = target_scale if bits == _HALF else _power_of_two_under(target_scale)
    return Packing(bits, _power_of_two_under((1 << bits - 2) / weight), target_scale)


@inlined
def rounder_for(size: float) -> float:
    """For floats of this total size. Once they are `rounded` with it, every sum of them is exact. 0 rounds nothing."""
    return 6 * _power_of_two_under(size)


@inlined
def rounded(number: float, rounder: float) -> float:
    return number + rounder - rounder


@inlined
def last_digit(rounder: float) -> float:
    return _power_of_two_under(rounder) * 2.0**-52


@inlined
def _power_of_two_under(number: float) -> float:
    return np.int64(bits_in(number) & _EXPONENT).view(np.float64)


@inlined
def pack_terms(targets: Floats, weights: Floats, packing: Packing, terms: Floats) -> float:
    """Fill `terms`, and return their sum."""
    summed = 0
    for row in range(len(weights)):
        weight = max(nearest(weights[row] * packing.weight_scale), weights[row] > 0)
        word = (nearest(weights[row] * targets[row] * packing.target_scale) << packing.weight_bits) + weight
        terms[row], summed = np.int64(word).view(np.float64), summed + word
    return np.int64(summed).view(np.float64)


@inlined
def packed_sum(first: float, second: float, sign: int) -> float:
    return np.int64(bits_in(first) + sign * bits_in(second)).view(np.float64)


@inlined
def unpacked(word: float, channel: int, weight_bits: int) -> float:
    return float(bits_in(word) >> weight_bits if channel else bits_in(word) & (1 << weight_bits) - 1)
