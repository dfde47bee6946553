"""A model's predictions over one or two features. With more features than that, it is partial dependence."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from engine.common.arrays import Floats, Ints, as_floats
from engine.common.cache import CACHE, cached
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.data.ranges import feature_range, levels_by_count, spread_rows, typical_rows
from engine.data.source import Split
from engine.ensembles.builder import output_count
from engine.ensembles.checkpoints import Checkpoints
from engine.ensembles.fit import Fit
from engine.ensembles.link import LOG, ODDS
from engine.ensembles.median_maps import mean_medians
from engine.kernels.parallel import even_slices
from engine.trees.binning import binning_of
from engine.trees.painting import NO_FEATURE, Canvas, filled, paint

MAP_CELLS, LINE_CELLS = 220, 600
BACKGROUND_ROWS = 100
MOST_LEVELS = 60  # of a category on a map; more would be too thin to see
# With many classes a map takes fewer cells and background rows, so that it stays within these many values.
_MOST_VALUES, _MOST_VALUES_BY_ROW = 25 * MAP_CELLS**2, 500 * MAP_CELLS**2
_VALUES_IN_CACHE = 60_000
_zeros: Callable[[tuple[int, ...]], Floats] = lru_cache(maxsize=2)(np.zeros)


@dataclass(frozen=True)
class Axis:
    index: int
    feature: Feature
    title: str
    low: float
    high: float
    cell_count: int
    # If a category shows only some levels: the index of each in the data. `feature` then has just those.
    kept: tuple[int, ...] = ()

    @property
    def cells(self) -> Floats:
        """The middle of each cell. A category has a cell for each of its levels, at a whole number."""
        along = (np.arange(self.cell_count) + 0.5) / self.cell_count
        cells: Floats = self.low * (1 - along) + self.high * along
        return cells if self.feature.levels is None else np.round(cells)

    @property
    def values(self) -> Floats:
        """What a case in each cell has in the data."""
        return as_floats(self.kept) if self.kept else self.cells

    def places(self, values: Floats) -> Floats:
        """Where values of the data lie. NaN for a level that is not shown."""
        if not self.kept:
            return values
        at = np.minimum(np.searchsorted(self.kept, values), len(self.kept) - 1)
        return np.where(self.values[at] == values, at, np.nan)

    def value_at(self, place: float) -> float:
        """What a case at this place has in the data."""
        if self.feature.levels is None:
            return place
        return float(self.values[min(max(round(place), 0), self.cell_count - 1)])

    def threshold_at(self, place: float) -> float:
        """The threshold in the data that cuts the axis at this place."""
        return self.value_at(math.floor(place)) + 0.5 if self.kept else place

    def place_of_cut(self, threshold: float) -> float:
        return float(np.searchsorted(self.kept, threshold, "right")) - 0.5 if self.kept else threshold

    def line(self, values: Floats) -> tuple[Floats, Floats]:
        """The corners of a line through a value for each cell. A category's is held over its whole cell."""
        if self.feature.levels is None:
            return self.cells, values
        return (self.cells[:, None] + [-0.5, 0.5]).ravel(), np.repeat(values, 2)

    def coarse(self, cells: int) -> "Axis":
        return replace(self, cell_count=cells) if self.feature.levels is None else self


@dataclass(frozen=True)
class Grid:
    train: Dataset
    x_axis: Axis
    y_axis: Axis | None  # None for a curve over one feature
    shares_unit: bool = False  # both axes do, so they are drawn to one scale

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (self.x_axis,) if self.y_axis is None else (self.x_axis, self.y_axis)

    @property
    def shape(self) -> tuple[int, int]:
        return 1 if self.y_axis is None else self.y_axis.cell_count, self.x_axis.cell_count

    @property
    def is_partial(self) -> bool:
        """Whether other features are averaged out."""
        return len(self.train.columns) > len(self.axes)

    @property
    def columns(self) -> Floats:
        """Every cell as a case, row by row from the bottom. Only for a grid that is not partial."""
        meshes = np.meshgrid(*(axis.values for axis in self.axes))
        return np.array([mesh.ravel() for mesh in meshes])[np.argsort([axis.index for axis in self.axes])]

    def coarse(self, cells: int) -> "Grid":
        """The same view with this many cells along each quantity."""
        y_axis = self.y_axis and self.y_axis.coarse(cells)
        return replace(self, x_axis=self.x_axis.coarse(cells), y_axis=y_axis)

    @cached_property
    def background(self) -> Floats:
        """The cases that give the other features their values, as (features, cases)."""
        affordable = _MOST_VALUES_BY_ROW // (math.prod(self.shape) * output_count(self.train))
        rows = typical_rows(self.train, min(BACKGROUND_ROWS, max(20, affordable)) if self.is_partial else 1)
        return self.train.columns[:, rows]

    @cached_property
    def canvas(self) -> Canvas:
        levels = binning_of(self.train).levels
        x_cells, y_cells = [*(levels.of(axis.index, axis.values) for axis in self.axes), np.zeros(1)][:2]
        features = self.x_axis.index, NO_FEATURE if self.y_axis is None else self.y_axis.index
        return Canvas(features, (x_cells, y_cells), levels.apply(self.background))


def grid_of(split: Split, names: tuple[str, ...] = (), dimensions: int = 2) -> Grid:
    """A grid over the named features, filled up with the most telling others. Unknown names are skipped."""
    return _grid_of(split, names, dimensions)


@cached
def _grid_of(split: Split, names: tuple[str, ...], dimensions: int) -> Grid:
    all_names = split.schema.feature_names
    chosen = [all_names.index(name) for name in names if name in all_names]
    if len(set(chosen)) < dimensions:
        chosen += _ranked_features(split)
    chosen = list(dict.fromkeys(chosen))[:dimensions]
    cells = min(MAP_CELLS, math.isqrt(_MOST_VALUES // output_count(split.train)))
    axes = [_axis(split, index, cells if len(chosen) == 2 else LINE_CELLS) for index in chosen]
    if dimensions == 2:  # a chart of one feature's partial dependence picks its levels itself
        axes = [_commonest_levels(axis, split.train) for axis in axes]
    return Grid(split.train, axes[0], axes[1] if axes[1:] else None, split.shares_unit and len(axes) == 2)


def map_scores(fit: Fit, grid: Grid) -> Floats:
    """The start plus the sum of the trees, as (outputs, y cells, x cells). Quick at any member count.

    Of trees that are not summed, it is their median.
    """
    if not fit.members.link.is_sum:
        return _kept(fit, grid, _mean_medians)
    checkpoints = CACHE.get(fit.run, (map_scores, grid), lambda: Checkpoints(_blank(fit, grid)))
    corners = checkpoints.at(len(fit), partial(_paint_members, fit, grid.canvas))
    CACHE.put(fit.run, (map_scores, grid), checkpoints)
    return filled(corners) + fit.members.start[:, None, None]


def member_scores(fit: Fit, grid: Grid, first: int, stop: int) -> Floats:
    """The sum of members `first` up to `stop`."""
    corners = _blank(fit, grid).copy()
    _paint_members(fit, grid.canvas, corners, first, stop)
    return filled(corners)


def prediction_map(fit: Fit, grid: Grid) -> Floats:
    """Values or probabilities, as (outputs, y cells, x cells). On a partial grid, the background rows' mean."""
    if grid.is_partial and fit.members.link.kind in (ODDS, LOG):
        return _kept(fit, grid, _mean_predictions)
    # Predictions are linear in these scores, so the mean score gives the mean prediction.
    return fit.members.link.predictions(map_scores(fit, grid), len(fit))


def _kept(fit: Fit, grid: Grid, make_map: Callable[[Fit, Grid], Floats]) -> Floats:
    """For a map that has to be made afresh at each member count."""
    return CACHE.get(fit.run, (make_map, grid, len(fit)), lambda: make_map(fit, grid), is_spare=True)


def _mean_medians(fit: Fit, grid: Grid) -> Floats:
    if not len(fit):
        return np.full((1, *grid.shape), fit.members.start[0])
    (x_cells, x_places), (y_cells, y_places) = (_distinct_cells(fit, grid, axis) for axis in range(2))
    medians = mean_medians(fit.members, len(fit), grid.canvas._replace(cells=(x_cells, y_cells)))
    return medians.take(y_places, axis=0).take(x_places, axis=1)[None]


def _mean_predictions(fit: Fit, grid: Grid) -> Floats:
    """Each background row's scores become predictions before they are averaged."""
    members, canvas = fit.members, grid.canvas
    (x_cells, x_places), (y_cells, y_places) = (_distinct_cells(fit, grid, axis) for axis in range(2))
    outputs, rows = len(members.start), canvas.background.shape[1]
    total = np.zeros((outputs, len(y_cells), len(x_cells)))
    for part in even_slices(rows, math.ceil(rows * total.size / _VALUES_IN_CACHE)):
        background = as_floats(canvas.background[:, part])
        corners = np.zeros((outputs, background.shape[1], len(y_cells) + 1, len(x_cells) + 1))
        corners[:, :, 0, 0] = members.start[:, None]
        planes = corners.reshape(-1, *corners.shape[2:])
        by_row = Canvas(canvas.features, (x_cells, y_cells), background, True)
        _paint_members(fit, by_row, planes, 0, len(fit))
        scores = filled(planes).reshape(outputs, -1, *total.shape[1:])
        total += members.link.predictions(scores, len(fit)).sum(axis=1)
    return as_floats((total / rows).take(y_places, axis=1).take(x_places, axis=2))


def _distinct_cells(fit: Fit, grid: Grid, axis: int) -> tuple[Floats, Ints]:
    """One cell of each run that no split of the fit tells apart, and each cell's place among those."""
    cells, feature = grid.canvas.cells[axis], grid.canvas.features[axis]
    if feature == NO_FEATURE or grid.axes[axis].feature.levels is not None:
        return np.unique(cells, return_inverse=True)
    begins_run = np.arange(len(cells) + 1) == 0
    for nodes in fit.members.nodes(len(fit)):
        begins_run[np.searchsorted(cells, nodes["threshold"][nodes["feature"] == feature], "right")] = True
    return cells[begins_run[:-1]], np.cumsum(begins_run[:-1]) - 1


def _blank(fit: Fit, grid: Grid) -> Floats:
    """Do not change it. Every run's checkpoints start from it, and fresh memory is slow to touch."""
    return _zeros((len(fit.members.start), grid.shape[0] + 1, grid.shape[1] + 1))


def _paint_members(fit: Fit, canvas: Canvas, corners: Floats, first: int, stop: int) -> None:
    each = fit.members.trees_per_member
    for batch, start, end in fit.members.between(first, stop):
        paint(canvas, batch.trees, start * each, end * each, each, corners)


def _axis(split: Split, index: int, cells: int) -> Axis:
    feature = split.schema.features[index]
    if feature.levels is not None:
        count = max(1, len(feature.levels))
        return Axis(index, feature, feature.name, -0.5, count - 0.5, count)
    return Axis(index, feature, feature.name, *feature_range(split, index), cells)


def _commonest_levels(axis: Axis, train: Dataset) -> Axis:
    """They keep their order."""
    if len(levels := axis.feature.levels or ()) <= MOST_LEVELS:
        return axis
    kept = tuple(np.sort(levels_by_count(train, axis.index)[:MOST_LEVELS]).tolist())
    feature = replace(axis.feature, levels=tuple(levels[at] for at in kept))
    title = f"{feature.name} (top {MOST_LEVELS} of {len(levels):,})"
    return Axis(axis.index, feature, title, -0.5, MOST_LEVELS - 0.5, MOST_LEVELS, kept)


def _ranked_features(split: Split) -> list[int]:
    """Quantities first: the one whose eight slices best explain the outcome, then those that best explain the rest.

    No model has a say, so a map keeps its axes while sliders move.
    """
    if split.ranges or len(split.train.columns) <= 2:
        return list(range(len(split.train.columns)))
    sample = split.train.take(spread_rows(len(split.train), 2_000))
    classes = np.arange(len(split.schema.classes))[:, None]
    outputs = 1.0 * (sample.outcome == classes) if len(classes) else sample.outcome[None]
    ranks = [np.searchsorted(np.sort(column), column) for column in sample.columns]
    features = split.schema.features
    is_coarse = [
        features[at].levels is not None or len(np.unique(rank)) <= 4 for at, rank in enumerate(ranks)
    ]

    def unexplained(values: Floats, index: int) -> Floats:
        slices = ranks[index] * 8 // len(sample)
        sums = np.array([np.bincount(slices, output) for output in values])
        return as_floats(values - (sums / np.maximum(np.bincount(slices), 1))[:, slices])

    def ranked(values: Floats) -> list[int]:
        return sorted(range(len(ranks)), key=lambda at: (is_coarse[at], (unexplained(values, at) ** 2).sum()))

    first = ranked(outputs)[0]
    return [first, *(index for index in ranked(unexplained(outputs, first)) if index != first)]
