"""Which cases a map shows, and where. Large data is sampled for display only."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.ranges import MOST_POINTS, spread_rows
from engine.display.maps import Axis, Grid

WORST_POINTS = 500


@dataclass(frozen=True, eq=False)
class Points:
    cases: Dataset
    rows: Ints  # which of the cases are shown
    x: Floats
    y: Floats  # on a grid over one feature, the outcome
    outcome: Floats


def points_on(grid: Grid, cases: Dataset, rows: Ints | None = None) -> Points:
    """These rows, or an even sample. A case that lacks one of the grid's features or levels has no place on it."""
    if rows is None and any(axis.kept for axis in grid.axes):  # or the sample might hold hardly any
        rows = _placed(grid, cases, np.arange(len(cases)))
        rows = rows[spread_rows(len(rows), MOST_POINTS)]
    rows = _placed(grid, cases, spread_rows(len(cases), MOST_POINTS) if rows is None else rows)
    outcome = cases.outcome[rows]
    y = outcome if grid.y_axis is None else _places(grid.y_axis, cases, rows, 0.5698)
    if grid.y_axis is None and cases.schema.classes:
        y = outcome / (len(cases.schema.classes) - 1)
    return Points(cases, rows, _places(grid.x_axis, cases, rows, 0.7549), y, outcome)


def telling_rows(predictions: Floats, cases: Dataset) -> tuple[Ints, float]:
    """The worst misses and an even sample of the rest, with the share of the squared error that they hold."""
    squares = cases.case_weights * np.square(cases.outcome - predictions)
    by_miss = np.argsort(-squares, kind="stable")
    rest = np.sort(by_miss[WORST_POINTS:])
    rows = np.union1d(by_miss[:WORST_POINTS], rest[spread_rows(len(rest), MOST_POINTS - WORST_POINTS)])
    return rows, float(squares[rows].sum() / squares.sum()) if squares.any() else 1.0


def _placed(grid: Grid, cases: Dataset, rows: Ints) -> Ints:
    return rows[np.isfinite([axis.places(cases.columns[axis.index, rows]) for axis in grid.axes]).all(axis=0)]


def _places(axis: Axis, cases: Dataset, rows: Ints, stride: float) -> Floats:
    """A category's cases are fanned out within their level, or they would all hide behind one."""
    values = axis.places(cases.columns[axis.index, rows])
    return values if axis.feature.levels is None else values + 0.7 * (rows * stride % 1 - 0.5)


def support(grid: Grid, marks: int = 100) -> Floats:
    """Where the training rows lie: a quantity's evenly spaced quantiles, or a category's levels, commonest first."""
    values = grid.train.columns[grid.x_axis.index]
    present = np.sort(values[~np.isnan(values)])
    if grid.x_axis.feature.levels is None:
        return present[spread_rows(len(present), marks)]
    levels, counts = np.unique(present, return_counts=True)
    return levels[np.argsort(-counts, kind="stable")]
