"""Partial dependence on one feature, on a scale that all models share.

A map averages a booster's scores, which is quick. That would draw it bolder than a forest, whose probabilities
are averaged. So here each background case is turned into probabilities first.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.data.ranges import spread_rows
from engine.display.maps import Grid, member_scores
from engine.ensembles.fit import Fit
from engine.ensembles.link import ODDS
from engine.ensembles.run import Run
from engine.trees.painting import Canvas

_latest: WeakKeyDictionary[Run, tuple[Grid, int, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True)
class _OneCase(Grid):
    whole: Grid
    case: int

    @cached_property
    def canvas(self) -> Canvas:
        features, cells, background = self.whole.canvas
        return Canvas(features, cells, as_floats(background[:, [self.case]]))


def dependence(fit: Fit, grid: Grid) -> Generator[None, None, Floats]:
    """Yields while it works, and returns the mean prediction as (outputs, cells)."""
    if (known := _latest.get(fit.run)) and known[:2] == (grid, len(fit)):
        return known[2]
    members, cases = fit.members, range(grid.canvas[2].shape[1])
    parts = [_OneCase(grid.train, grid.across, None, grid, at) for at in cases]
    curves = []
    for part in parts if members.link.kind == ODDS else [grid]:
        yield
        scores = member_scores(fit, part, 0, len(fit))[:, 0] + members.start[:, None]
        curves.append(members.link.predictions(scores, len(fit)))
    _latest[fit.run] = known = grid, len(fit), np.mean(curves, axis=0)
    return known[2]


def support(grid: Grid, marks: int = 100) -> Floats:
    """Where the training rows lie: a quantity's evenly spaced quantiles, or a category's levels, commonest first."""
    values = grid.train.columns[grid.across.index]
    present = np.sort(values[~np.isnan(values)])
    if grid.across.feature.levels is None:
        return present[spread_rows(len(present), marks)]
    levels, counts = np.unique(present, return_counts=True)
    return levels[np.argsort(-counts, kind="stable")]
