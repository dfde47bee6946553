"""A model's predictions over one or two features. With more features than that, it is partial dependence."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.data.ranges import feature_range, spread_rows
from engine.data.source import Split
from engine.ensembles.checkpoints import Checkpoints
from engine.ensembles.fit import Fit
from engine.ensembles.run import Run
from engine.trees.binning import binning_of
from engine.trees.painting import NO_FEATURE, Canvas, filled, paint

MAP_CELLS, LINE_CELLS = 220, 600
BACKGROUND_ROWS = 100


@dataclass(frozen=True)
class Axis:
    index: int
    feature: Feature
    low: float
    high: float
    cell_count: int

    @property
    def cells(self) -> Floats:
        """The middle of each cell. A category has a cell for each level, at the level's index."""
        along = (np.arange(self.cell_count) + 0.5) / self.cell_count
        cells: Floats = self.low * (1 - along) + self.high * along
        return cells if self.feature.levels is None else np.round(cells)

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
    across: Axis
    up: Axis | None  # None for a curve over one feature

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (self.across,) if self.up is None else (self.across, self.up)

    @property
    def shape(self) -> tuple[int, int]:
        return 1 if self.up is None else self.up.cell_count, self.across.cell_count

    @property
    def is_partial(self) -> bool:
        """Whether other features are averaged out."""
        return len(self.train.columns) > len(self.axes)

    @property
    def columns(self) -> Floats:
        """Every cell as a case, row by row from the bottom. Only for a grid that is not partial."""
        meshes = np.meshgrid(*(axis.cells for axis in self.axes))
        return np.array([mesh.ravel() for mesh in meshes])[np.argsort([axis.index for axis in self.axes])]

    def coarse(self, cells: int) -> "Grid":
        """The same view with this many cells along each quantity."""
        return Grid(self.train, self.across.coarse(cells), self.up and self.up.coarse(cells))

    @cached_property
    def canvas(self) -> Canvas:
        binning = binning_of(self.train)
        across, up = [*(binning.levels.of(axis.index, axis.cells) for axis in self.axes), np.zeros(1)][:2]
        rows = spread_rows(len(self.train), BACKGROUND_ROWS if self.is_partial else 1)
        features = self.across.index, NO_FEATURE if self.up is None else self.up.index
        return Canvas(features, (across, up), as_floats(binning.columns[:, rows]))


_grids: WeakKeyDictionary[Split, dict[tuple[str, ...], Grid]] = WeakKeyDictionary()
_painted: WeakKeyDictionary[Run, tuple[Grid, Checkpoints]] = WeakKeyDictionary()


def grid_of(split: Split, names: tuple[str, ...] = (), dimensions: int = 2) -> Grid:
    """A grid over the named features, filled up with the most telling others. Unknown names are skipped."""
    known, all_names = _grids.setdefault(split, {}), split.schema.feature_names
    key = (*names, str(dimensions))
    if key not in known:
        chosen = [all_names.index(name) for name in names if name in all_names]
        chosen = list(
            dict.fromkeys(chosen if len(set(chosen)) >= dimensions else chosen + _ranked_features(split))
        )
        cells = MAP_CELLS if min(dimensions, len(chosen)) == 2 else LINE_CELLS
        across, up = [*(_axis(split, index, cells) for index in chosen[:dimensions]), None][:2]
        assert across is not None
        known[key] = Grid(split.train, across, up)
    return known[key]


def map_scores(fit: Fit, grid: Grid) -> Floats:
    """The start plus the sum of the trees, as (outputs, cells up, cells across). Quick at any member count."""
    painted = _painted.get(fit.run)
    if painted is None or painted[0] != grid:
        painted = _painted[fit.run] = grid, Checkpoints(_blank(fit, grid))
    corners = painted[1].at(len(fit), lambda own, first, stop: _paint_members(fit, grid, own, first, stop))
    return filled(corners) + fit.members.start[:, None, None]


def member_scores(fit: Fit, grid: Grid, first: int, stop: int) -> Floats:
    """What members `first` up to `stop` add to `map_scores`."""
    corners = _blank(fit, grid)
    _paint_members(fit, grid, corners, first, stop)
    return filled(corners)


def prediction_map(fit: Fit, grid: Grid) -> Floats:
    """`map_scores` as values or probabilities. A booster's partial dependence is averaged as scores."""
    return fit.members.link.predictions(map_scores(fit, grid), len(fit))


def _blank(fit: Fit, grid: Grid) -> Floats:
    return np.zeros((len(fit.members.start), grid.shape[0] + 1, grid.shape[1] + 1))


def _paint_members(fit: Fit, grid: Grid, corners: Floats, first: int, stop: int) -> None:
    each = fit.members.trees_per_member
    for batch, start, end in fit.members.between(first, stop):
        paint(grid.canvas, batch.trees, start * each, end * each, each, corners)


def _axis(split: Split, index: int, cells: int) -> Axis:
    feature = split.schema.features[index]
    if feature.levels is not None:
        return Axis(index, feature, -0.5, max(1, len(feature.levels)) - 0.5, max(1, len(feature.levels)))
    return Axis(index, feature, *feature_range(split, index), cells)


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
    spreads_out = [
        own.levels is None and len(np.unique(rank)) > 4 for own, rank in zip(features, ranks, strict=True)
    ]

    def unexplained(values: Floats, index: int) -> Floats:
        slices = ranks[index] * 8 // len(sample)
        means = np.array([np.bincount(slices, own) for own in values]) / np.maximum(np.bincount(slices), 1)
        return as_floats(values - means[:, slices])

    def ranked(values: Floats) -> list[int]:
        return sorted(
            range(len(ranks)), key=lambda at: (not spreads_out[at], np.square(unexplained(values, at)).sum())
        )

    first = ranked(outputs)[0]
    return [first, *(index for index in ranked(unexplained(outputs, first)) if index != first)]
