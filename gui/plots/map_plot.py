"""A model's predictions over one or two features, under the cases that it learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPen

from engine.common.arrays import Floats, Ints
from engine.data.costs import EQUAL_COSTS, Costs
from engine.data.features import Feature
from engine.display.bands import BandOnGrid
from engine.display.boundaries import class_edges
from engine.display.maps import Grid
from engine.display.points import Points
from gui.plots import ticks
from gui.plots.chart_parts import Band
from gui.plots.colours import (
    VALUE_TABLE,
    Bytes,
    as_image,
    class_shades,
    class_table,
    shaded_classes,
    shades,
    value_colour,
)
from gui.plots.marks import draw_curve, draw_segments, draw_text, polygon
from gui.plots.plot import Layer, Plot, Range
from gui.plots.points import Look, draw_points
from gui.plots.ticks import Ticker, short_number
from gui.widgets import theme

_NO_CASES = np.empty(0, np.int64)
_VALUE_STEPS = 24
_VALUE_FILLS = [("o", value_colour((step + 0.5) / _VALUE_STEPS).name()) for step in range(_VALUE_STEPS)]


@dataclass(frozen=True, eq=False)
class MapScene:
    """What stays the same while a model changes."""

    grid: Grid
    train: Points
    validation: Points | None
    value_range: Range  # of the outcome: the colours of a map, or the upright axis of a curve
    truth: Floats | None = None  # along a grid over one feature
    is_drawn: bool = False  # the validation points were placed by hand too, and are as large as the others
    has_boundary: bool = False  # whether maps draw their decision boundary
    true_boundary: Sequence[Floats] = ()  # lines, each as (x or y, points)
    flipped: Ints = field(default_factory=lambda: _NO_CASES)  # indices into the training cases
    planted: Ints = field(default_factory=lambda: _NO_CASES)
    costs: Costs = EQUAL_COSTS
    rare_share: float | None = None  # the second class's, if the colours are scaled to a rare class
    is_rate: bool = False  # the colours are scaled to the mean outcome, and many outcomes lie beyond them

    def alterations(self) -> list[tuple[str, Look, Ints]]:
        """The name, mark and cases of each kind that has any."""
        ink = theme.current().text
        kinds = (
            ("flipped label", ("x", ink, "#00000000"), self.flipped),
            ("outlier", ("s", "", ink), self.planted),
        )
        return [kind for kind in kinds if len(kind[2])]

    def colour_of(self, value: float) -> str:
        low, high = self.value_range
        return value_colour((value - low) / (high - low)).name()

    def shading(self, predictions: Floats) -> tuple[Bytes, Bytes]:
        """An entry of a colour table for each cell, and that table."""
        if classes := len(self.grid.train.schema.classes):
            entries = class_shades(predictions, self.costs, self.rare_share)
            return entries, class_table(theme.current(), classes)
        return shades(predictions[0], *self.value_range), VALUE_TABLE

    def shares_validation_with(self, other: "MapScene") -> bool:
        """Whether its validation points look the same, as they do while training points are edited."""
        mine, theirs = (
            (scene.validation and scene.validation.cases, scene.grid.axes, scene.value_range)
            for scene in (self, other)
        )
        return mine == theirs


@lru_cache(maxsize=64)  # the same ticker again spares a plot its repainting
def feature_ticks(feature: Feature) -> Ticker:
    if feature.levels is not None:
        return ticks.level_ticks(feature.levels)
    return ticks.date_ticks if feature.is_date else ticks.number_ticks


def show_value(feature: Feature, value: float) -> str:
    if np.isnan(value):
        return "missing"
    if feature.levels is not None:
        return feature.levels[round(value)] if 0 <= round(value) < len(feature.levels) else "another level"
    return ticks.show_date(value) if feature.is_date else short_number(value)


def place_lines(grid: Grid, *place: float) -> list[str]:
    """A readout's first lines: each feature's value."""
    values = zip(grid.axes, place, strict=False)
    return [f"{axis.feature.name}  {show_value(axis.feature, value)}" for axis, value in values]


def boundary_pen() -> QPen:
    pen = theme.current().pen(theme.current().text)
    pen.setCapStyle(Qt.PenCapStyle.SquareCap)  # so that corners close
    return pen


def truth_pen() -> QPen:
    return theme.current().pen(theme.current().text, 1.4, Qt.PenStyle.DashLine)


class MapPlot(Plot):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__(name, grid=False)
        self.scene_shown: MapScene | None = None
        self.predictions: Floats | None = None  # (outputs, rows, columns)
        self.is_being_edited = False  # during a stroke, which a readout would hide
        self.hint = ""  # shown while there are no predictions
        self.band: BandOnGrid | None = None
        self._colour = colour
        self._image: QImage | None = None
        self._classes: Ints | None = None  # each cell's
        self._edges: Floats | None = None  # between them, once they are asked for
        self._map = Layer(self, self._paint_map, -100)
        self._truth = Layer(self, self._paint_true_boundary, 15, cached=True)
        self._truth.hide()
        self._validation = Layer(self, self._paint_validation, 9, cached=True)
        self._points = Layer(self, self.paint_points, 10, cached=True)
        self._line = Layer(self, self._paint_line, 20)

    @property
    def _shown(self) -> MapScene:
        """For what only happens once there is one."""
        assert self.scene_shown is not None
        return self.scene_shown

    def set_scene(self, scene: MapScene) -> None:
        if scene is self.scene_shown:
            return
        grid, schema = scene.grid, scene.grid.train.schema
        if self.scene_shown is None or (self.scene_shown.grid, self.scene_shown.costs) != (grid, scene.costs):
            self.predictions = self._image = self.band = None
            self.set_classes(None)
        if self.scene_shown is None or self.scene_shown.true_boundary is not scene.true_boundary:
            self._truth.setVisible(bool(scene.true_boundary))
            self._truth.update()
        if self.scene_shown is None or not scene.shares_validation_with(self.scene_shown):
            self._validation.update()
        self.scene_shown = scene
        if grid.y_axis is not None:
            self.name_axes(grid.y_axis.title, feature_ticks(grid.y_axis.feature))
        elif schema.classes:
            self.name_axes("probability", ticks.percent_ticks)
        else:
            self.name_axes(schema.predicted_name, ticks.number_ticks)
        heights = (grid.y_axis.low, grid.y_axis.high) if grid.y_axis else scene.value_range
        self.set_ranges((grid.x_axis.low, grid.x_axis.high), heights, grid.shares_unit)
        self._points.update()
        self._line.update()

    def name_axes(self, y_name: str, y_ticks: Ticker) -> None:
        axis = self._shown.grid.x_axis
        self.set_axes(axis.title, y_name, feature_ticks(axis.feature), y_ticks)

    def set_predictions(self, predictions: Floats) -> None:
        if predictions is self.predictions:
            return
        self.predictions = predictions
        if self.hint:
            self.set_hint("")
        classes = len(self._shown.grid.train.schema.classes)
        if self._shown.grid.y_axis is None:
            self.set_classes(self._shown.costs.classes(predictions).astype(np.int64) if classes else None)
            return
        entries, table = self.picture(predictions)
        self._image = as_image(entries, table)
        self._map.update()
        is_scaled = self._shown.rare_share and table is class_table(theme.current(), classes)
        rare_share = self._shown.rare_share if is_scaled else None
        self.set_classes(shaded_classes(entries, classes, rare_share) if classes else None)

    def set_band(self, band: BandOnGrid | None) -> None:
        if band is not self.band:
            self.band = band
            self._line.update()

    def set_classes(self, classes: Ints | None) -> None:
        """Each cell's predicted class, for the decision boundary."""
        self._classes, self._edges = classes, None
        self._line.update()

    @property
    def boundary(self) -> Floats | None:
        """The decision boundary if it is on show, as `class_edges` gives it."""
        if self._classes is None or not self._shown.has_boundary:
            return None
        if self._edges is None:
            self._edges = class_edges(self._classes)
        return self._edges

    def set_hint(self, hint: str) -> None:
        self.hint = hint
        self._line.update()

    def picture(self, predictions: Floats) -> tuple[Bytes, Bytes]:
        return self._shown.shading(predictions)

    def kind(self) -> str:
        """For a caption, if it is not simply the predictions."""
        return "partial dependence" if self.scene_shown and self.scene_shown.grid.is_partial else ""

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        return self.cell_in(self._shown.grid.shape, x, y)

    def describe(self, x: float, y: float) -> list[str]:
        if self.scene_shown is None or self.predictions is None or self.is_being_edited:
            return []
        lines, schema = place_lines(self._shown.grid, x, y), self._shown.grid.train.schema
        if self._shown.alterations():
            points = self._shown.train
            near = self.nearest_point(points.x, points.y, x, y, 7)
            lines += [] if near is None else self.alteration_lines(int(points.rows[near]))
        predicted = self.predictions[:, *self.cell_at(x, y)]
        if not schema.classes:
            return [*lines, f"{schema.predicted_name}  {short_number(predicted[0])}"]
        probabilities = [1 - predicted[0], predicted[0]] if len(predicted) == 1 else predicted.tolist()
        ranked = sorted(zip(probabilities, schema.class_names, strict=True), reverse=True)
        return [*lines, *(f"P({name})  {probability:.3f}" for probability, name in ranked[:3])]

    def paint_points(self, painter: QPainter) -> None:
        if (scene := self.scene_shown) is None:
            return
        painter.setClipRect(self.area)
        if scene.grid.y_axis is None or self.predictions is None:
            self.paint_border(painter)
        self.draw_alterations(painter, scene.train, self.point_size())
        # Where most outcomes are 0, those points would hide a map whose low end they share.
        is_plain = scene.is_rate & (scene.train.outcome == 0)
        self.draw_cases(painter, scene.train, self.point_size() * np.where(is_plain, 0.4, 1))

    def alteration_lines(self, case: int) -> list[str]:
        return [name for name, _, cases in self._shown.alterations() if case in cases]

    def draw_alterations(self, painter: QPainter, points: Points, sizes: Floats | float) -> None:
        """Under the points and larger, so that their classes stay in sight."""
        for _, mark, cases in self._shown.alterations():
            chosen = np.isin(points.rows, cases)
            reach = 1.2 * np.broadcast_to(sizes, chosen.shape)[chosen] + 5
            draw_points(painter, *self.to_pixels(points.x[chosen], points.y[chosen]), None, [mark], reach)

    def point_size(self) -> float:
        count = len(self._shown.train.rows)
        spacing = (self.area.width() * self.area.height() / max(count, 1)) ** 0.5 / theme.current().scale
        return min(max(0.48 * spacing, 4), 9)

    def draw_cases(
        self, painter: QPainter, points: Points, sizes: Floats | float, hollow: bool = False
    ) -> None:
        look, classes = theme.current(), len(points.cases.schema.classes)
        if classes:
            kinds, edge = points.outcome.astype(np.int64), look.card
            fills = [(theme.class_symbol(index), look.class_colour(index)) for index in range(classes)]
        elif self._shown.grid.y_axis is None:
            kinds, edge, fills = None, look.card, [("o", look.faint)]
        else:
            kinds = shades(points.outcome, *self._shown.value_range).astype(np.int64) * _VALUE_STEPS // 256
            edge, fills = theme.LIGHT.text, _VALUE_FILLS
        looks = [self.case_look(symbol, fill, edge, hollow) for symbol, fill in fills]
        draw_points(painter, *self.to_pixels(points.x, points.y), kinds, looks, sizes)

    def case_look(self, symbol: str, fill: str, edge: str, hollow: bool) -> Look:
        return (symbol, "", fill) if hollow else (symbol, fill, edge)

    def _paint_map(self, painter: QPainter) -> None:
        if self._image is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(self.area, self._image)

    def _paint_validation(self, painter: QPainter) -> None:
        if (scene := self.scene_shown) is None or (points := scene.validation) is None:
            return
        painter.setClipRect(self.area)
        size = self.point_size() if scene.is_drawn else 4.5
        if not scene.is_drawn or scene.grid.y_axis is None or points.cases.schema.classes:
            self.draw_cases(painter, points, size, hollow=True)
            return
        # A bare outline in a value's colour would vanish on a map that fits it, so these get a white hole.
        self.draw_cases(painter, points, size)
        hole = [("o", theme.LIGHT.card, theme.LIGHT.card)]
        draw_points(painter, *self.to_pixels(points.x, points.y), None, hole, 0.45 * size)

    def _paint_true_boundary(self, painter: QPainter) -> None:
        look = theme.current()
        painter.setClipRect(self.area)
        for pen in (look.pen(theme.translucent(look.card, 0.8), 3), truth_pen()):
            painter.setPen(pen)
            for line in self._shown.true_boundary:
                painter.drawPolyline(polygon(*self.to_pixels(*line)))

    def paint_truth(self, painter: QPainter) -> None:
        """Over one feature, if it is asked for."""
        if (truth := self._shown.truth) is not None:
            self.draw_steps(painter, truth[0], truth_pen())

    def _paint_line(self, painter: QPainter) -> None:
        scene, look = self.scene_shown, theme.current()
        if self.hint:
            painter.setPen(look.pen(look.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.area.adjusted(12, 0, -12, 0), flags, self.hint)
        if (edges := self.boundary) is not None:
            self.draw_edges(painter, edges, boundary_pen())
        if scene is None or scene.grid.y_axis is not None or self.predictions is None:
            return
        painter.setClipRect(self.area)
        if self.band:
            self._paint_band(painter, self.band)
        for output, values in enumerate(self.predictions[:, 0]):
            colour = self._colour if len(self.predictions) == 1 else look.class_colour(output)
            self.draw_steps(painter, values, look.pen(colour, 1.6))
        inside, names = self.area.adjusted(3, 3, -3, -3), scene.grid.train.schema.class_names
        self.paint_truth(painter)
        if len(names) == 2:
            draw_text(painter, self.pixel(self.ranges[0][1], 0.5), f"P({names[1]})", self._colour, inside, 1)

    def _paint_band(self, painter: QPainter, band: BandOnGrid) -> None:
        (x, lower), (_, upper) = map(self._shown.grid.x_axis.line, band.limits)
        Band(x, lower, upper, self._colour).paint(painter, self)
        draw_text(painter, self.area.topLeft(), band.text, self._colour, self.area.adjusted(3, 3, -3, -3), 0)

    def draw_edges(self, painter: QPainter, edges: Floats, pen: QPen) -> None:
        """As `class_edges` gives them."""
        width, height = self.area.size().toTuple()
        draw_segments(painter, edges * [width, -height, width, -height] + [0, height, 0, height], pen)

    def draw_steps(self, painter: QPainter, values: Floats, pen: QPen) -> None:
        draw_curve(painter, *self.to_pixels(*self._shown.grid.x_axis.line(values)), pen)
