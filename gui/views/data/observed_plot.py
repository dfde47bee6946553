"""One model's predictions against what was observed."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats, Ints
from gui.plots.marks import draw_text
from gui.plots.plot import Layer, Plot, Range
from gui.plots.points import draw_points
from gui.plots.ticks import short_number
from gui.widgets import theme


class ObservedPlot(Plot):
    def __init__(self, key: str, title: str) -> None:
        super().__init__(f"{title}: predicted against observed")
        self._colour, self._title = theme.current().models[key], title
        self.observed: Floats = np.empty(0)
        self.predicted: Floats = np.empty(0)
        self._numbers: Ints = np.empty(0, np.int64)
        self._points = Layer(self, self._paint_points, 10, cached=True)

    def set_cases(self, numbers: Ints, observed: Floats, predicted: Floats, span: Range, target: str) -> None:
        self._numbers, self.observed, self.predicted = numbers, observed, predicted
        self.set_ranges(span, span)
        self.set_axes(f"observed {target}", "predicted")
        self._points.update()

    def describe(self, x: float, y: float) -> list[str]:
        (across, down), pointer = self.to_pixels(self.observed, self.predicted), self.pixel(x, y)
        distances = np.hypot(across - pointer.x(), down - pointer.y())
        if not len(distances) or distances.min() > theme.current().pixels(12):
            return []
        at = distances.argmin()
        observed, predicted = (short_number(own[at], 6) for own in (self.observed, self.predicted))
        return [f"row {self._numbers[at]:,}", f"observed  {observed}", f"predicted  {predicted}"]

    def _paint_points(self, painter: QPainter) -> None:
        look, count = theme.current(), len(self.observed)
        painter.setClipRect(self.area)
        across, down = (np.clip(own, -99, 9_999) for own in self.to_pixels(self.observed, self.predicted))
        fill = theme.translucent(self._colour, 0.75 if count < 300 else 0.35)
        looks = [("o", fill.name(fill.NameFormat.HexArgb), "transparent")]
        draw_points(painter, across, down, np.zeros(count, np.int64), looks, 6 if count < 300 else 4)
        painter.setPen(look.pen(look.muted, 1, Qt.PenStyle.DashLine))
        painter.drawLine(self.area.bottomLeft(), self.area.topRight())
        draw_text(painter, self.area.topLeft(), self._title, self._colour, self.area, 0)
