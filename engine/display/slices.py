"""A map with the other features held still, so that each place on it is one case that every tree can be asked about."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.common.cache import cached
from engine.data.features import Feature
from engine.data.ranges import spread_rows
from engine.display.maps import Grid

_MOST_ROWS = 20_000  # that a typical value is taken from


@dataclass(frozen=True)
class Slice(Grid):
    case: int | None = None  # the training case whose values are held; None holds typical ones

    @cached_property
    def held(self) -> Floats:
        """A value for every feature."""
        if self.case is not None:
            return as_floats(self.train.columns[:, self.case])
        columns = self.train.columns[:, spread_rows(len(self.train), _MOST_ROWS)]
        return np.array(list(map(_typical, self.train.schema.features, columns)))

    @cached_property
    def whole(self) -> Grid:
        return Grid(self.train, self.x_axis, self.y_axis, self.shares_unit)

    @property
    def painted(self) -> Grid:
        """With nothing to hold it is the ordinary map, whose trees are already painted."""
        return self if self.is_partial else self.whole

    @cached_property
    def background(self) -> Floats:
        return self.held[:, None]

    def row_at(self, shares: Sequence[float]) -> Floats:
        """The case that lies so far along each axis. An axis without a share keeps its held value."""
        row = self.held.copy()
        for axis, share in zip(self.axes, shares, strict=False):
            if axis.feature.levels is None:
                row[axis.index] = axis.low * (1 - share) + axis.high * share
            else:
                row[axis.index] = axis.values[min(int(share * axis.cell_count), axis.cell_count - 1)]
        return row

    def place_of(self, row: Floats) -> list[float]:
        """Where a case lies on the axes; NaN on one that has no place for it."""
        return [float(axis.places(row[[axis.index]])[0]) for axis in self.axes]

    def shares_of(self, place: Sequence[float]) -> list[float]:
        """How far along each axis a place lies. A missing value is in the middle."""
        pairs = zip(self.axes, place, strict=False)
        shares = ((value - axis.low) / (axis.high - axis.low) for axis, value in pairs)
        return [0.5 if math.isnan(share) else min(max(float(share), 0.0), 1.0) for share in shares]


@cached
def slice_of(grid: Grid, case: int | None = None) -> Slice:
    return Slice(grid.train, grid.x_axis, grid.y_axis, grid.shares_unit, case)


def _typical(feature: Feature, values: Floats) -> float:
    """The median, or the commonest level."""
    if not len(present := values[~np.isnan(values)]):
        return math.nan
    if feature.levels is None:
        return float(np.quantile(present, 0.5, method="lower"))
    levels, counts = np.unique(present, return_counts=True)
    return float(levels[counts.argmax()])
