"""Repeated rows. A model that has seen one twin gets the other right for nothing."""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Floats, Ints

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def twin_groups(features: Sequence[Floats], outcome: Floats, rows: Ints) -> Ints | None:
    """A number for each of `rows`, shared by its copies. None if there are none, or chance explains them."""
    digest = np.zeros(len(rows), np.uint64)
    for column in (*features, outcome):
        values = column[rows] + 0.0  # -0.0 becomes 0.0
        values[np.isnan(values)] = np.inf
        digest = (digest ^ values.view(np.uint64)) * _MIXER
        digest ^= digest >> np.uint64(29)
    _, first, groups, sizes = np.unique(digest, return_index=True, return_inverse=True, return_counts=True)
    if len(first) == len(rows) or _are_natural(features, rows[first], sizes):
        return None
    # Numbered by first appearance, so that a change of units or labels does not move rows between parts.
    return np.asarray(np.argsort(np.argsort(first))[groups])


def _are_natural(features: Sequence[Floats], distinct_rows: Ints, sizes: Ints) -> bool:
    """Whether independent features this coarse would repeat about as often. Then new cases repeat too."""
    rows = int(sizes.sum())
    if len(sizes) <= min(30, rows / 5) or len(sizes) == 1:
        return True
    sample = distinct_rows[:5000]
    chance_of_match = 1.0
    for column in features:
        counts = np.unique(column[sample], return_counts=True)[1]
        chance_of_match *= float((counts * (counts - 1)).sum() / (len(sample) * (len(sample) - 1)))
    expected_share = -np.expm1(-rows * chance_of_match)
    return bool(3 * expected_share >= sizes[sizes > 1].sum() / rows)
