"""Exponentials, logarithms, sums, quantiles and random numbers for compiled code."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats
from engine.kernels.compiled import inlined, shared
from engine.kernels.vectors import WIDTH, largest, load, repeated, sum_of, where

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
ROUNDER = 1.5 * 2.0**52  # adding this leaves a number's nearest integer in the low bits
# The terms come in pairs, highest first, so that each step waits for half as many before it.
_LOG_SERIES = tuple((2 / power, 2 / (power - 2)) for power in range(23, 0, -4))
_PIVOT_SAMPLE = 15
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def wide(number: Any) -> int:
    """A row or a code as a 64-bit integer, so that arithmetic on it cannot overflow."""
    return np.int64(number)  # type: ignore[return-value]


@inlined
def bits_in(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@inlined
def nearest(x: float) -> int:
    """The nearest whole number, for x within ±2⁵¹. Unlike `round`, it runs on several cases at once."""
    return bits_in(x + ROUNDER) - bits_in(ROUNDER)


@inlined
def _polynomial(x: float, pairs: tuple[tuple[float, float], ...]) -> float:
    value = pairs[0][0] * x + pairs[0][1]
    for odd, even in pairs[1:]:
        value = value * (x * x) + (odd * x + even)
    return value


@inlined
def _exp_fraction(x: float) -> tuple[float, float]:
    """e^x as a numerator and a denominator: a power of two times Padé's approximant of degree 6."""
    x = min(max(x, -700.0), 700.0)
    rounded = x * (1 / math.log(2)) + ROUNDER
    doublings = rounded - ROUNDER
    rest = (x - doublings * _LN2_HIGH) - doublings * _LN2_LOW
    square = rest * rest
    even = (1 + square * (5 / 44)) + square * square * (1 / 792 + square * (1 / 665280))
    odd = rest * ((1 / 2 + square * (1 / 66)) + square * square * (1 / 15840))
    return (even + odd) * np.int64((bits_in(rounded) + 1023) << 52).view(np.float64), even - odd


@inlined
def exp(x: float) -> float:
    """e^x to within rounding, held between e^±700.

    Unlike the C library's, it runs on several cases at once and gives the same bits on every machine.
    """
    numerator, denominator = _exp_fraction(x)
    return numerator / denominator


@inlined
def log(x: float) -> float:
    """ln x for x above 1e-300; see `exp` for why."""
    bits = bits_in(x)
    doublings = (bits - _ROOT_HALF_BITS) >> 52
    near_one = np.int64(bits - (doublings << 52)).view(np.float64)
    ratio = (near_one - 1) / (near_one + 1)
    return float(_polynomial(ratio * ratio, _LOG_SERIES) * ratio + np.int32(doublings) * math.log(2))


@inlined
def sigmoid(x: float) -> float:
    numerator, denominator = _exp_fraction(-x)
    return denominator / (denominator + numerator)


@inlined
def copy_into(copies: NDArray[Any], entries: NDArray[Any]) -> None:
    """To the front. Assigning to a slice could need memory, which kernels cannot get."""
    for at in range(len(entries)):
        copies[at] = entries[at]


@inlined
def total(values: Floats) -> float:
    """The sum, in eight strands so that one addition need not wait for the last."""
    strands, tail = repeated(0.0), len(values) - len(values) % WIDTH
    for at in range(0, tail, WIDTH):
        strands = strands + load(values, at)
    summed = sum_of(strands)
    for at in range(tail, len(values)):
        summed += values[at]
    return summed


@inlined
def weighted_total(values: Floats, weights: Floats) -> float:
    """In eight strands, like `total`."""
    strands, tail = repeated(0.0), len(values) - len(values) % WIDTH
    for at in range(0, tail, WIDTH):
        strands = strands + load(values, at) * load(weights, at)
    summed = sum_of(strands)
    for at in range(tail, len(values)):
        summed += values[at] * weights[at]
    return summed


@inlined
def maximum(values: Floats) -> float:
    """In eight strands, like `total`."""
    strands, tail = repeated(-np.inf), len(values) - len(values) % WIDTH
    for at in range(0, tail, WIDTH):
        strands = where(load(values, at) > strands, load(values, at), strands)
    most = largest(strands)
    for at in range(tail, len(values)):
        most = max(most, values[at])
    return most


@inlined
def _gather_below(values: Floats, pivot: float, or_equal: bool) -> int:
    """Move the values below the pivot to the front, without a branch, and count them."""
    front = 0
    for at in range(len(values)):
        value = values[at]
        values[at], values[np.uint64(front)] = values[np.uint64(front)], value
        front += (value < pivot) | (or_equal & (value == pivot))
    return front


@inlined
def _pivot(values: Floats, wanted: int) -> float:
    """One of the values, from a sample: likely to lie a little nearer the middle than the wanted one does."""
    size = _PIVOT_SAMPLE if len(values) > 20 * _PIVOT_SAMPLE else 1
    for drawn in range(size):  # to the front, in order
        place, at = drawn + random_below(len(values), wanted + drawn, len(values) - drawn), drawn
        value, values[place] = values[place], values[drawn]
        while at and values[at - 1] > value:
            values[at], at = values[at - 1], at - 1
        values[at] = value
    return float(values[0 if size == 1 else 2 + (size - 4) * wanted // len(values)])


@shared
def value_at(values: Floats, position: float) -> float:
    """The value at this place in their order, or between two places. Reorders `values` (Hoare's selection)."""
    wanted, low, high = int(position), 0, len(values)
    while high - low > 1:
        pivot = _pivot(values[low:high], wanted - low)
        below = low + _gather_below(values[low:high], pivot, False)
        if wanted < below:
            high = below
        elif below > low:
            low = below
        else:  # the pivot is the least, so setting its equals aside is what makes progress
            low += _gather_below(values[low:high], pivot, True)
            high = high if wanted >= low else low
    following = values[len(values) - 1]
    for at in range(wanted + 1, len(values)):
        following = min(following, values[at])
    return float(values[wanted] + (position - wanted) * (following - values[wanted]))


@inlined
def _gather_weighted(values: Floats, weights: Floats, pivot: float, or_equal: bool) -> tuple[int, float]:
    """Like `_gather_below`. The weights move with their values, and those in front are summed."""
    front, gathered = 0, 0.0
    for at in range(len(values)):
        value, weight, place = values[at], weights[at], np.uint64(front)
        values[at], values[place], weights[at], weights[place] = values[place], value, weights[place], weight
        is_below = (value < pivot) | (or_equal & (value == pivot))
        front, gathered = front + is_below, gathered + weight * is_below
    return front, gathered


@shared
def value_past(values: Floats, weights: Floats, rank: float) -> float:
    """The value at which the running weight, from the least value up, passes `rank`. Reorders both arrays."""
    low, high = 0, len(values)
    while True:
        pivot = values[low + random_below(low, high, high - low)]
        below, lighter = _gather_weighted(values[low:high], weights[low:high], pivot, False)
        if below and rank < lighter:
            high = low + below
            continue
        low += below
        equal, same = _gather_weighted(values[low:high], weights[low:high], pivot, True)
        low, rank = low + equal, rank - lighter - same
        if rank < 0 or low == high or not equal:
            return float(pivot)


@shared
def weighted_quantile(values: Floats, weights: Floats, level: float) -> float:
    """The value with the least pinball loss, or the middle of a range of them. Reorders both arrays."""
    whole = total(weights)
    lower = value_past(values, weights, (level - 1e-12) * whole)
    return (lower + value_past(values, weights, (level + 1e-12) * whole)) / 2


@inlined
def random_bits(key: int, position: int) -> int:
    """Entry `position` of the stream `key`: 63 bits of SplitMix64. Draws need no state and no order."""
    bits = np.uint64(key) + (np.uint64(position) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return wide((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))


@inlined
def random_below(key: int, position: int, limit: int) -> int:
    return ((random_bits(key, position) >> 31) * limit) >> 32
