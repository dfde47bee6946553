"""A map of how large something is, such as a part of the error, over two features."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats, Ints
from engine.display.maps import Grid
from engine.display.points import Points
from gui.plots.colours import Bytes, as_image, ramp, ramp_names, shades, tint
from gui.plots.map_plot import feature_ticks, place_lines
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
        self.top_margin, self.bottom_margin = 4, 0 if labels_x else 6
        super().__init__(name, grid=False)
        self._labels_x = labels_x
        self.grid: Grid | None = None
        self.sizes: Floats | None = None
        self.points: Points | None = None  # None if the sizes are for the grid's cells
        self._quantity, self._top = "", 1.0
        self._layer = Layer(self, self._paint_sizes, 0, cached=True)

    def set_sizes(
        self, grid: Grid, quantity: str, sizes: Floats | None, top: float, points: Points | None
    ) -> None:
        self.grid, self._quantity, self.sizes, self._top, self.points = grid, quantity, sizes, top, points
        x, y = grid.axes
        name, ticks = (x.title, feature_ticks(x.feature)) if self._labels_x else ("", no_ticks)
        self.set_axes(name, y.title, ticks, feature_ticks(y.feature))
        self.set_ranges((x.low, x.high), (y.low, y.high), grid.shares_unit)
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
        return [*place_lines(self.grid, x, y), f"{self._quantity}  {short_number(max(0, self.sizes[at]), 3)}"]

    def _paint_sizes(self, painter: QPainter) -> None:
        if self.grid is not None and self.sizes is not None:
            painter.setClipRect(self.area)
            roots = np.sqrt(np.maximum(self.sizes, 0))
            entries = shades(roots, 0, self._top**0.5)
            if self.points is None:
                painter.drawImage(self.area, as_image(entries.reshape(self.grid.shape), ramp(size_colours())))
            else:
                self._paint_points(painter, self.points, entries, np.argsort(roots))  # the largest go on top
        self.paint_border(painter)

    def _paint_points(self, painter: QPainter, points: Points, entries: Bytes, order: Ints) -> None:
        look, kinds = theme.current(), entries[order].astype(np.int64) * _POINT_SHADES // 256
        edge, size = (look.faint, 7) if len(order) < 400 else (look.border, 5)
        looks = [("o", fill, edge) for fill in ramp_names(size_colours(), _POINT_SHADES)]
        draw_points(painter, *self.to_pixels(points.x[order], points.y[order]), kinds, looks, size)
