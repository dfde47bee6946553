"""The one chart: it is handed everything that it shows as a `ChartSpec`."""

from collections.abc import Sequence
from types import MethodType
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui.plots.chart_labels import Labels, Named
from gui.plots.chart_parts import Baseline, Mark, Part, Stroke
from gui.plots.chart_spec import ChartAxis, ChartSpec, Hover
from gui.plots.plot import Layer, Plot
from gui.plots.ticks import no_ticks, short_number
from gui.widgets import theme
from gui.widgets.figure import PlottedLine

_BLANK = ChartSpec(ChartAxis("", (0, 1), no_ticks), ChartAxis("", (0, 1), no_ticks))


def _same(first: Any, second: Any) -> bool:
    """Whether two descriptions hold equal values throughout."""
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if isinstance(first, np.ndarray):
        return bool(first.tobytes() == second.tobytes())  # quicker than np.array_equal
    if isinstance(first, (list, tuple)):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, (Part, Labels)):
        return all(map(_same, vars(first).values(), vars(second).values()))
    if isinstance(first, MethodType):  # Python asks whether they are bound to the very same object
        return first.__func__ is second.__func__ and _same(first.__self__, second.__self__)
    return bool(first == second)


class LineChart(Plot):
    """Its signals and `pixel` use the data's units on a logarithmic axis too; only `ranges` holds logarithms."""

    def __init__(self, name: str, *, grid: bool = True) -> None:
        self.spec = _BLANK
        self._named: list[Named] = []  # what is labelled at rest
        self._unnamed: list[Named] = []  # and what only while the pointer is over the chart
        super().__init__(name, grid=grid)
        self._backdrop = Layer(self, self._paint_backdrop, -1, cached=True)
        self._parts = Layer(self, self._paint_parts, 0, cached=True)
        self._fade = Layer(self, self._paint_fade, 50)
        # Labels need a layer of their own only while a fade lies between them and the parts.
        self._labels = Layer(self, self._paint_labels, 90, cached=True)
        self._show_layers()

    def set_spec(self, spec: ChartSpec) -> None:
        old, self.spec = self.spec, spec
        ranked, count = spec.labels.ranked(spec.parts, spec.backdrop), len(self._named)
        room = spec.labels.room([*spec.backdrop, *spec.parts, *spec.marks])
        self._named, self._unnamed = ranked[:room], ranked[room:]
        low, high = (float(spec.x.spaced(end)) for end in spec.x.range)
        self.set_axes(spec.x.name, spec.y.name, spec.x.ticker, spec.y.ticker)
        self.set_ranges((low, high) if high > low else (low - 0.5, low + 0.5), spec.y.range)
        self.set_right_margin(spec.labels.margin())
        self._show_layers()
        if is_new_backdrop := not _same(old.backdrop, spec.backdrop):
            self._backdrop.update()
        relabels = (old.fade_from is None) != (spec.fade_from is None) or count != len(self._named)
        if is_new_backdrop or relabels or not _same((old.parts, old.labels), (spec.parts, spec.labels)):
            self._parts.update()
            self._labels.update()
        if self.pointer is not None or not _same((old.marks, old.fade_from), (spec.marks, spec.fade_from)):
            self.refresh()

    def clear(self) -> None:
        """The axes stay."""
        self.set_spec(ChartSpec(self.spec.x, self.spec.y))

    def plotted_lines(self) -> list[PlottedLine]:
        x, y = self.spec.x, self.spec.y
        strokes = self.spec.strokes if self.spec.exports_lines else []
        return [PlottedLine(line.label, x.name, line.x, y.name, y.reading(line.y)) for line in strokes]

    def to_pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        return super().to_pixels(self.spec.x.spaced(self.spec.x.turned(x)), self.spec.y.turned(y))

    def place(self, pixel: QPointF) -> tuple[float, float]:
        x, y = super().place(pixel)
        return self.spec.x.turned(self.spec.x.value_at(x)), self.spec.y.turned(y)

    def describe(self, x: float, y: float) -> list[str]:
        return list((self.spec.hover or self.hover_between)(x, y).lines)

    def hover_between(self, x: float, y: float) -> Hover:
        """Every stroke's value at the last one's nearest entry, the topmost first."""
        spec = self.spec
        if not (strokes := [stroke for stroke in spec.strokes[::-1] if len(stroke.x)]):
            return Hover()
        x = float(strokes[0].x[np.abs(strokes[0].x - x).argmin()])
        values = [(stroke.label or spec.y.name, np.interp(x, stroke.x, stroke.y)) for stroke in strokes]
        return Hover([f"{name}  {short_number(value, 5)}" for name, value in [(spec.x.name, x), *values]])

    def hover_nearest(self, x: float, y: float) -> Hover:
        """A dot on each stroke's nearest entry, with the values as the axes write them."""
        if not (found := self.nearest_entries(x)):
            return Hover()
        x_axis, (bottom, top), show = self.spec.x, self.spec.y.range, self.spec.y.show
        places = np.array([stroke.x[at] for stroke, at in found])
        heading = x_axis.show(places[np.abs(x_axis.spaced(places) - x_axis.spaced(x)).argmin()])
        dots = [Mark("", stroke.x[at], stroke.y[at], stroke.colour) for stroke, at in found]
        return Hover(
            [heading, *(f"{stroke.label}  {show(stroke.y[at])}" for stroke, at in found)],
            [dot for dot in dots if dot.y is not None and bottom <= dot.y <= top],
        )

    def nearest_entries(self, x: float) -> list[tuple[Stroke, int]]:
        """The entry of each stroke that is nearest to `x`, leaving out those that end before it or start after."""
        found, slack = [], 0.04 * (self.ranges[0][1] - self.ranges[0][0])
        for stroke in self.spec.strokes:
            gaps = self.spec.x.spaced(stroke.x) - self.spec.x.spaced(x)
            if len(gaps) == 1 or (len(gaps) and gaps[0] <= slack and gaps[-1] >= -slack):
                found.append((stroke, int(np.abs(gaps).argmin())))
        return [(stroke, at) for stroke, at in found if np.isfinite(stroke.y[at])]

    def paint_marks(self, painter: QPainter) -> None:
        if self.pointer is not None and self._unnamed:
            self._paint(painter, [part for part in self._unnamed if isinstance(part, Baseline)])
            self._paint_labels(painter, self._unnamed)
        self._paint(painter, self.spec.marks)
        if self.pointer is not None and self.spec.hover:
            self._paint(painter, self.spec.hover(*self.place(self.pointer)).marks)

    def _show_layers(self) -> None:
        self._backdrop.setVisible(bool(self.spec.backdrop))
        self._parts.setVisible(bool(self.spec.parts or self.spec.backdrop))
        self._fade.setVisible(self.spec.fade_from is not None)
        self._labels.setVisible(self.spec.fade_from is not None)

    def _paint(self, painter: QPainter, parts: Sequence[Part]) -> None:
        for part in parts:
            painter.save()
            part.paint(painter, self)
            painter.restore()
        taken: list[QRectF] = []
        for part in parts:
            part.paint_label(painter, self, taken)

    def _paint_backdrop(self, painter: QPainter) -> None:
        self._paint(painter, self.spec.backdrop)

    def _paint_parts(self, painter: QPainter) -> None:
        waiting = [part for part in self._unnamed if isinstance(part, Baseline)]
        self._paint(painter, [part for part in self.spec.parts if part not in waiting])
        if self.spec.fade_from is None:
            self._paint_labels(painter)

    def _paint_fade(self, painter: QPainter) -> None:
        """Whatever was painted beyond its start is only hinted at."""
        look, beyond = theme.current(), self.area.adjusted(0, -1, 3, 3)
        beyond.setLeft(self.pixel_within(self.spec.fade_from or 0, 0).x())
        painter.fillRect(beyond, theme.translucent(look.card, 0.62))
        painter.setPen(look.pen(look.faint))
        painter.drawLine(beyond.topLeft(), beyond.bottomLeft())

    def _paint_labels(self, painter: QPainter, more: Sequence[Named] = ()) -> None:
        """Those at rest; or else `more`, which keep clear of them."""
        parts, done = [*self.spec.backdrop, *self.spec.parts], len(self._named) if more else 0
        self.spec.labels.paint(painter, self, parts, [*self._named, *more], done)
