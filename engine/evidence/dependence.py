"""Where a partial dependence curve has data under it."""

from collections.abc import Generator

import numpy as np

from engine.common.arrays import Floats
from engine.data.ranges import spread_rows
from engine.display.maps import Grid, prediction_map
from engine.ensembles.fit import Fit


def dependence(fit: Fit, grid: Grid) -> Generator[None, None, Floats]:  # TEMPORARY
    yield
    return prediction_map(fit, grid)[:, 0]


def support(grid: Grid, marks: int = 100) -> Floats:
    """Where the training rows lie: a quantity's evenly spaced quantiles, or a category's levels, commonest first."""
    values = grid.train.columns[grid.across.index]
    present = np.sort(values[~np.isnan(values)])
    if grid.across.feature.levels is None:
        return present[spread_rows(len(present), marks)]
    levels, counts = np.unique(present, return_counts=True)
    return levels[np.argsort(-counts, kind="stable")]
