"""A drawing laid over a map, so that the tools can work in pixels."""

import numpy as np
from PySide6.QtCore import QPointF

from engine.common.arrays import Flags, Floats, as_floats
from engine.data.drawing import Drawing
from engine.data.draws import uniforms
from gui.plots.map_plot import MapPlot
from gui.widgets import theme

BRUSH, _REACH = 16, 12  # in pixels: the brush's radius, and how near a point must be to be taken
_POINTS_PER_PUFF = 2


def nearest(x: Floats, y: Floats, pointer: QPointF) -> int | None:
    """The point at these pixels that the pointer can take."""
    distances = np.nan_to_num(np.hypot(x - pointer.x(), y - pointer.y()), nan=np.inf)
    is_near = distances.min(initial=np.inf) <= theme.current().pixels(_REACH)
    return int(distances.argmin()) if is_near else None


class DrawingOnMap:
    """Over one feature a point's height is its outcome. Over two, it gets the chosen class or value."""

    def __init__(self, plot: MapPlot, drawing: Drawing, chosen_class: int, chosen_share: float) -> None:
        assert plot.scene_shown is not None
        self.drawing, self._plot = drawing, plot
        self._features = [axis.index for axis in plot.scene_shown.grid.axes]
        self._is_curve = len(self._features) == 1
        low, high = drawing.value_range
        self._chosen = chosen_class if drawing.class_count else low + chosen_share * (high - low)
        self._radius = theme.current().pixels(BRUSH)

    def added(self, *pixels: QPointF) -> Drawing:
        if not pixels:
            return self.drawing
        places, outcomes = zip(*map(self._case_at, pixels), strict=True)
        return self.drawing.added(np.column_stack(places), as_floats(outcomes))

    def sprayed(self, centre: QPointF) -> Drawing:
        area, turn = uniforms((self.drawing.last_number,), _POINTS_PER_PUFF, 2)
        offsets = self._radius * np.sqrt(area) * np.exp(2j * np.pi * turn)
        pixels = (centre + QPointF(offset.real, offset.imag) for offset in offsets.tolist())
        return self.added(*filter(self._plot.area.contains, pixels))

    def grabbed(self, pointer: QPointF) -> tuple[int, QPointF] | None:
        """The number of the point under the pointer, and where that point lies from it."""
        x, y = self._pixels()
        point = nearest(np.where(self.drawing.is_shown, x, np.nan), y, pointer)
        if point is None:
            return None
        return int(self.drawing.row_numbers[point]), QPointF(x[point], y[point]) - pointer

    def moved(self, point: int, pixel: QPointF) -> Drawing:
        place, outcome = self._case_at(pixel)
        moved = self.drawing.moved(point, place)
        return moved.relabelled(point, outcome) if self._is_curve else moved

    def erased(self, start: QPointF, end: QPointF) -> Drawing:
        return self.drawing.without(self._swept(*self._pixels(), start, end))

    def relabelled(self, start: QPointF, end: QPointF) -> Drawing:
        x, y = self._pixels()
        if self._is_curve and not self.drawing.class_count:
            level = QPointF(start.x(), end.y())
            swept = self._swept(x, np.full(len(x), end.y()), level, end)
            return self.drawing.relabelled(swept, self._case_at(end)[1])
        return self.drawing.relabelled(self._swept(x, y, start, end), self._chosen)

    def _case_at(self, pixel: QPointF) -> tuple[Floats, float]:
        """A pointer that has left the map counts as being on its edge."""
        x, y = np.clip(self._plot.place(pixel), *np.transpose(self._plot.ranges)).tolist()
        if not self._is_curve:
            return as_floats([x, y])[np.argsort(self._features)], self._chosen
        last = self.drawing.class_count - 1
        return as_floats([x]), min(max(round(y * last), 0), last) if last > 0 else y

    def _pixels(self) -> tuple[Floats, Floats]:
        drawing = self.drawing
        heights = drawing.outcome / max(1, drawing.class_count - 1)
        x, y = [*drawing.columns[self._features], heights][:2]
        return self._plot.to_pixels(x, y)

    def _swept(self, x: Floats, y: Floats, start: QPointF, end: QPointF) -> Flags:
        """The points that the brush passes over. A quick hand leaves long gaps between mouse events."""
        points = x - start.x() + 1j * (y - start.y())
        stroke = complex(end.x() - start.x(), end.y() - start.y())
        along = np.clip((points * stroke.conjugate()).real / (abs(stroke) ** 2 or 1), 0, 1)
        return np.asarray(np.abs(points - along * stroke) <= self._radius)
