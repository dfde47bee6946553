"""Case weights and exposures: checking them, and the unit in which they are counted."""

import numpy as np
from numpy.typing import ArrayLike

from engine.common.arrays import Floats, Ints
from engine.common.errors import InputError

_LARGEST, _SMALLEST_SHARE = 1e100, 1e-100
_MOST_COPIES = 1e9  # beyond this, any number looks whole


def read_amounts(written: ArrayLike | None, name: str, row_numbers: Ints) -> Floats | None:
    """A weight or an exposure for each row."""
    if written is None:
        return None
    try:
        amounts = np.array(written, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name!r} must hold numbers: {error}.") from error
    if amounts.shape != row_numbers.shape:
        rows = f"each of the {len(row_numbers):,} rows"
        raise InputError(f"{name!r} must hold one number for {rows}, but its shape is {amounts.shape}.")
    if (wrong := np.flatnonzero(~((amounts >= 0) & (amounts <= _LARGEST)))).size:
        value, row = amounts[wrong[0]], row_numbers[wrong[0]]
        if np.isnan(value):
            raise InputError(f"{name!r} is missing in row {row}.")
        fault = "cannot be negative" if value < 0 else f"can be at most {_LARGEST:g}"
        raise InputError(f"{name!r} is {value:g} in row {row}, but it {fault}.")
    if len(amounts) and not amounts.any():
        raise InputError(f"{name!r} is 0 in every row from row {row_numbers[0]} on, so no case counts.")
    return amounts


def copies_in(weight: Floats) -> Floats | None:
    """How many rows each case stands for, if every weight is a whole multiple of the smallest."""
    if weight.max() > _MOST_COPIES * weight.min():
        return None
    multiples = weight / weight.min()
    return multiples.round() if np.allclose(multiples, multiples.round(), rtol=1e-13, atol=0) else None


def relative(amounts: Floats, weights: Floats | None = None) -> Floats:
    """In units of their mean. None is so small that it would drop out of a sum of squares."""
    shares = np.maximum(amounts / amounts.max(), _SMALLEST_SHARE)
    return np.asarray(shares / np.average(shares, weights=weights))


def effective_count(weights: Floats) -> float:
    """How many equal cases would give as sure a mean (Kish 1965)."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def quantile_of(values: Floats, weights: Floats, level: float) -> float:
    """The value with the least pinball loss, or the middle of a range of them."""
    order = np.argsort(values)
    shares = np.cumsum(weights[order]) / weights.sum()
    ends = np.minimum(np.searchsorted(shares, [level - 1e-12, level + 1e-12]), len(values) - 1)
    return float(values[order[ends]].mean())
