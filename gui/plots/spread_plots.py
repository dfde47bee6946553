"""How refits spread: as lines round their mean over one feature, and as a map of sizes over two."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.display.maps import Grid
from engine.display.points import Points
from gui.plots.colours import as_image, ramp, shades, tint
from gui.plots.map_plot import feature_ticks, show_value
from gui.plots.marks import draw_curve
from gui.plots.plot import Layer, Plot, Range
from gui.plots.points import draw_points
from gui.plots.ticks import no_ticks, number_ticks, percent_ticks, short_number
from gui.widgets import theme

_POINT_SHADES = 16


def size_colours() -> tuple[str, ...]:
    """For a share of the squared error, from none upwards. It belongs to no class and no model."""
    look = theme.current()
    return tint(look.accent, 0.04), look.accent


def _cell_index(value: float, ends: Range, count: int) -> int:
    return min(max(int((value - ends[0]) / (ends[1] - ends[0]) * count), 0), count - 1)


class FitsPlot(Plot):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__(name)
        self.grid: Grid | None = None
        self.lines: Sequence[Floats] = ()
        self.mean: Floats | None = None
        self.truth: Floats | None = None
        self.variance: Floats = np.empty(0)
        self._colour = colour
        self._layer = Layer(self, self._paint_lines, 0, cached=True)

    def set_grid(self, grid: Grid, value_range: Range, truth: Floats | None) -> None:
        schema, axis = grid.train.schema, grid.across
        if grid is not self.grid:
            name = f"P({schema.class_names[len(schema.classes) == 2]})" if schema.classes else schema.target
            ticks = feature_ticks(axis.feature), percent_ticks if schema.classes else number_ticks
            self.set_axes(axis.feature.name, name, *ticks)
        self.grid, self.truth = grid, truth
        self.set_ranges((axis.low, axis.high), value_range)

    def set_fits(self, lines: Sequence[Floats], mean: Floats | None, variance: Floats) -> None:
        self.lines, self.mean, self.variance = lines, mean, variance
        self._layer.update()

    def describe(self, x: float, y: float) -> list[str]:
        if self.grid is None or self.mean is None:
            return []
        feature, at = self.grid.across.feature, _cell_index(x, self.ranges[0], len(self.mean))
        values = {"truth": self.truth, "mean fit": self.mean, "variance": self.variance}
        shown = (f"{name}  {short_number(own[at])}" for name, own in values.items() if own is not None)
        return [f"{feature.name}  {show_value(feature, x)}", *shown]

    def _paint_lines(self, painter: QPainter) -> None:
        look = theme.current()
        painter.setClipRect(self.area)
        for line in self.lines:
            self._draw(painter, line, theme.translucent(self._colour, 0.12), 1 / look.scale)
        if self.mean is not None:
            self._draw(painter, self.mean, QColor(look.card), 5)
            self._draw(painter, self.mean, QColor(self._colour), 2.6)
        if self.truth is not None:
            self._draw(painter, self.truth, QColor(look.text), 1.4, Qt.PenStyle.DashLine)

    def _draw(
        self,
        painter: QPainter,
        values: Floats,
        colour: QColor,
        width: float,
        style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    ) -> None:
        assert self.grid is not None
        pen = theme.current().pen(colour, width, style)
        draw_curve(painter, *self.to_pixels(*self.grid.across.line(values)), pen)


class SizeMap(Plot):
    """A size for every cell of a grid, or for each of some cases. Colour follows its square root."""

    def __init__(self, name: str, labels_across: bool) -> None:
        """A map that stands on another can leave the labels across to it."""
        super().__init__(name, grid=False)
        self._labels_across = labels_across
        self.centralWidget.setContentsMargins(0, 4, theme.current().pixels(11), 0 if labels_across else 6)
        self.grid: Grid | None = None
        self.sizes: Floats | None = None
        self.points: Points | None = None  # None if the sizes are for the grid's cells
        self._quantity, self._top = "", 1.0
        self._layer = Layer(self, self._paint_sizes, 0, cached=True)

    def set_grid(self, grid: Grid) -> None:
        if grid is not self.grid and grid.up is not None:
            self.grid, (across, up) = grid, grid.axes
            name, ticks = (
                (across.feature.name, feature_ticks(across.feature))
                if self._labels_across
                else ("", no_ticks)
            )
            self.set_axes(name, up.feature.name, ticks, feature_ticks(up.feature))
            self.set_ranges((across.low, across.high), (up.low, up.high))

    def set_sizes(self, quantity: str, sizes: Floats | None, top: float, points: Points | None) -> None:
        self._quantity, self.sizes, self._top, self.points = quantity, sizes, top, points
        self._layer.update()

    def describe(self, x: float, y: float) -> list[str]:
        if self.grid is None or self.sizes is None or not len(self.sizes):
            return []
        if self.points is None:
            rows, columns = self.grid.shape
            at = _cell_index(y, self.ranges[1], rows) * columns + _cell_index(x, self.ranges[0], columns)
        else:
            (across, down), pointer = self.to_pixels(self.points.across, self.points.up), self.pixel(x, y)
            distances = np.hypot(across - pointer.x(), down - pointer.y())
            if distances[at := int(distances.argmin())] > theme.current().pixels(12):
                return []
            x, y = self.points.across[at], self.points.up[at]
        places = zip((axis.feature for axis in self.grid.axes), (x, y), strict=True)
        size = f"{self._quantity}  {short_number(max(0, self.sizes[at]), 3)}"
        return [*(f"{feature.name}  {show_value(feature, value)}" for feature, value in places), size]

    def _paint_sizes(self, painter: QPainter) -> None:
        look = theme.current()
        if self.grid is not None and self.sizes is not None:
            painter.setClipRect(self.area)
            (self._paint_points if self.points else self._paint_cells)(
                painter, np.sqrt(np.maximum(self.sizes, 0))
            )
        painter.setPen(look.pen(look.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5))

    def _paint_cells(self, painter: QPainter, roots: Floats) -> None:
        assert self.grid is not None
        entries = shades(roots, 0, self._top**0.5).reshape(self.grid.shape)
        painter.drawImage(self.area, as_image(entries, ramp(size_colours())))

    def _paint_points(self, painter: QPainter, roots: Floats) -> None:
        """The largest go on top."""
        assert self.points is not None
        look, order = theme.current(), np.argsort(roots)
        fills = [QColor(*own).name() for own in ramp(size_colours(), _POINT_SHADES).tolist()]
        kinds = shades(roots, 0, self._top**0.5).astype(np.int64) * _POINT_SHADES // 256
        across, down = (
            np.clip(own, -99, 9_999) for own in self.to_pixels(self.points.across, self.points.up)
        )
        edge, size = (look.faint, 7) if len(roots) < 400 else (look.border, 5)
        draw_points(
            painter, across[order], down[order], kinds[order], [("o", own, edge) for own in fills], size
        )
