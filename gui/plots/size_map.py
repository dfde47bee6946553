"""A map of how large something is, such as a part of the error, over two features."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.display.maps import Grid
from engine.display.points import Points
from gui.plots.colours import as_image, ramp, shades, tint
from gui.plots.map_plot import feature_ticks, show_value
from gui.plots.plot import Layer, Plot
from gui.plots.points import draw_points
from gui.plots.ticks import no_ticks, short_number
from gui.widgets import theme

_POINT_SHADES = 16


def size_colours() -> tuple[str, ...]:
    """For a share of the squared error, from none upwards. It belongs to no class and no model."""
    look = theme.current()
    return tint(look.accent, 0.04), look.accent


class SizeMap(Plot):
    """A size for every cell of a grid, or for each of some cases. Colour follows its square root."""

    def __init__(self, name: str, labels_x: bool) -> None:
        """A map that stands on another can leave the x axis's labels to it."""
        super().__init__(name, grid=False)
        self._labels_x = labels_x
        self.centralWidget.setContentsMargins(0, 4, theme.current().pixels(11), 0 if labels_x else 6)
        self.grid: Grid | None = None
        self.sizes: Floats | None = None
        self.points: Points | None = None  # None if the sizes are for the grid's cells
        self._quantity, self._top = "", 1.0
        self._layer = Layer(self, self._paint_sizes, 0, cached=True)

    def set_grid(self, grid: Grid) -> None:
        if grid is not self.grid and grid.y_axis is not None:
            self.grid, (x, y) = grid, grid.axes
            name, ticks = (x.feature.name, feature_ticks(x.feature)) if self._labels_x else ("", no_ticks)
            self.set_axes(name, y.feature.name, ticks, feature_ticks(y.feature))
            self.set_ranges((x.low, x.high), (y.low, y.high))

    def set_sizes(self, quantity: str, sizes: Floats | None, top: float, points: Points | None) -> None:
        self._quantity, self.sizes, self._top, self.points = quantity, sizes, top, points
        self._layer.update()

    def describe(self, x: float, y: float) -> list[str]:
        if self.grid is None or self.sizes is None or not len(self.sizes):
            return []
        if self.points is None:
            at = int(np.ravel_multi_index(self.cell_in(self.grid.shape, x, y), self.grid.shape))
        elif (near := self.nearest_point(self.points.x, self.points.y, x, y)) is None:
            return []
        else:
            at, x, y = near, self.points.x[near], self.points.y[near]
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
        fills = [QColor(*colour).name() for colour in ramp(size_colours(), _POINT_SHADES).tolist()]
        kinds = shades(roots, 0, self._top**0.5).astype(np.int64) * _POINT_SHADES // 256
        x, y = self.to_pixels(self.points.x[order], self.points.y[order])
        edge, size = (look.faint, 7) if len(roots) < 400 else (look.border, 5)
        draw_points(painter, x, y, kinds[order], [("o", fill, edge) for fill in fills], size)
