"""Lines, each with its own places across, labelled at their ends. They can also be stacked as bands."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.common.arrays import Floats
from gui.plots.marks import LineLabel, Stroke, draw_curve, draw_dot, draw_line_labels, draw_text
from gui.plots.plot import Layer, Plot
from gui.plots.ticks import short_number
from gui.widgets import theme


class _MarginLayer(Layer):
    def boundingRect(self) -> QRectF:
        return super().boundingRect().adjusted(0, 0, theme.current().pixels(120), 0)


class LinesPlot(Plot):
    """`widest_label` sets the room on the right, so that new lines move nothing."""

    def __init__(self, name: str, widest_label: str = "") -> None:
        super().__init__(name)
        look = theme.current()
        self.traces: Sequence[Stroke] = ()
        self.marker: tuple[float, str] | None = None  # a place across, and its label
        self.is_logarithmic = True
        self.heading: Callable[[float], str] = short_number  # how the readout writes a place
        self.show_value: Callable[[float], str] = short_number
        self._margin = max(
            look.pixels(11), QFontMetricsF(look.font("small")).horizontalAdvance(widest_label) + 10
        )
        self.centralWidget.setContentsMargins(0, 8, self._margin, 0)
        self._lines = _MarginLayer(self, self.paint_traces, 0, cached=True)

    def set_scales(self, across: tuple[float, float], up: tuple[float, float], log: bool = True) -> None:
        self.is_logarithmic = log
        low, high = map(self.along, across)
        self.set_ranges((low, high) if high > low else (low - 0.5, low + 0.5), up)

    def set_traces(self, traces: Sequence[Stroke]) -> None:
        self.traces = traces
        self._lines.update()
        self.refresh()

    def set_marker(self, place: float | None, label: str = "") -> None:
        self.marker = None if place is None else (place, label)
        self.refresh()

    def along(self, place: float) -> float:
        return math.log10(place) if self.is_logarithmic else place

    def nearest(self, x: float) -> list[tuple[Stroke, int]]:
        """The entry of each line that is nearest to `x`, leaving out those that end before it or start after."""
        found, slack = [], 0.04 * (self.ranges[0][1] - self.ranges[0][0])
        for trace in self.traces:
            places = self._places(trace)
            if (len(places) and places[0] - slack <= x <= places[-1] + slack) or len(places) == 1:
                found.append((trace, int(np.abs(places - x).argmin())))
        return [(trace, at) for trace, at in found if np.isfinite(trace.up[at])]

    def describe(self, x: float, y: float) -> list[str]:
        if not (found := self.nearest(x)):
            return []
        place = min((trace.across[at] for trace, at in found), key=lambda own: abs(self.along(own) - x))
        return [
            self.heading(place),
            *(f"{own.label}  {self.show_value(own.up[at])}" for own, at in found),
        ]

    def paint_marks(self, painter: QPainter) -> None:
        look = theme.current()
        if self.marker and self.ranges[0][0] <= (x := self.along(self.marker[0])) <= self.ranges[0][1]:
            top = QPointF(self.pixel(x, 0).x(), 0)
            painter.setPen(look.pen(look.muted, 1, Qt.PenStyle.DashLine))
            painter.drawLine(top, QPointF(top.x(), self.area.height()))
            if self.marker[1]:
                draw_text(painter, top, self.marker[1], look.muted, self.area)
        if self.pointer is not None:
            self.paint_hover(painter, self.place(self.pointer)[0])

    def paint_hover(self, painter: QPainter, x: float) -> None:
        for trace, at in self.nearest(x):
            if self.ranges[1][0] <= trace.up[at] <= self.ranges[1][1]:
                draw_dot(painter, self.pixel(self.along(trace.across[at]), trace.up[at]), trace.colour, 4)

    def paint_traces(self, painter: QPainter) -> None:
        look, labels, early = theme.current(), [], []
        for trace in self.traces:
            across, down = self.to_pixels(self._places(trace), trace.up)
            painter.save()
            painter.setClipRect(self.area.adjusted(-4, -4, 4, 4))
            draw_curve(painter, across, down, trace.pen)
            known = np.flatnonzero(np.isfinite(down))
            for at in known if trace.dotted or len(known) == 1 else ():
                draw_dot(painter, QPointF(across[at], down[at]), trace.colour, 3)
            painter.restore()
            if len(known) and (across[known[-1]] > 0.93 * self.area.width() or trace.dotted):
                labels.append(LineLabel(trace.label, trace.colour, down[known[-1]]))
            elif len(known):
                early.append((trace, QPointF(across[known[-1]], max(0, down[known[-1]]))))
        for trace, end in early:
            draw_dot(painter, end, trace.colour)
            draw_text(painter, end + QPointF(2, 13) * look.scale, trace.label, trace.colour, self.area, 0)
        room = self.area.adjusted(0, -6, self._margin, 6)
        draw_line_labels(painter, room, sorted(labels, key=lambda own: own.height), self.area.right() + 5, 0)

    def _places(self, trace: Stroke) -> Floats:
        return np.log10(trace.across) if self.is_logarithmic else trace.across


class BandsPlot(LinesPlot):
    """Each trace lies on top of those before it. All have the same places, and none has a gap."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__(name)
        self._colour = colour  # of the line along the top
        self.extra: Sequence[Stroke] = ()  # only in the readout

    def describe(self, x: float, y: float) -> list[str]:
        if not (found := self.nearest(x)):
            return []
        heading, *parts = super().describe(x, y)
        at = found[0][1]
        total = f"sum  {self.show_value(sum(own.up[at] for own in self.traces))}"
        return [
            heading,
            *parts[::-1],
            total,
            *(f"{own.label}  {self.show_value(own.up[at])}" for own in self.extra),
        ]

    def paint_hover(self, painter: QPainter, x: float) -> None:
        for trace, at in self.nearest(x)[:1]:
            across = self.pixel(self.along(trace.across[at]), 0).x()
            painter.setPen(theme.current().pen(theme.current().text))
            painter.drawLine(QPointF(across, 0), QPointF(across, self.area.height()))

    def paint_traces(self, painter: QPainter) -> None:
        if not self.traces:
            return
        tops = np.cumsum([np.maximum(own.up, 0) for own in self.traces], axis=0)
        across, down = self.to_pixels(self._places(self.traces[0]), np.vstack([0 * tops[0], tops]))
        if len(across) == 1:
            across, down = np.array([0, self.area.width()]), np.repeat(down, 2, axis=1)
        painter.setClipRect(self.area)
        painter.setPen(Qt.PenStyle.NoPen)
        edges = [[QPointF(*own) for own in zip(across, np.maximum(edge, -1e4), strict=True)] for edge in down]
        for trace, lower, upper in zip(self.traces, edges, edges[1:], strict=False):
            painter.setBrush(QColor(trace.colour))
            painter.drawPolygon(upper + lower[::-1])
        painter.setPen(theme.current().pen(self._colour, 1.6))
        painter.drawPolyline(edges[-1])
        for trace, lower, upper in zip(self.traces, down, down[1:], strict=False):
            self._label_band(painter, trace.label, across, lower, np.maximum(upper, 0))

    def _label_band(self, painter: QPainter, text: str, across: Floats, lower: Floats, upper: Floats) -> None:
        """Where the band has most room for it, if it has any."""
        width, height = painter.fontMetrics().horizontalAdvance(text) + 4, painter.fontMetrics().height()
        lefts = np.linspace(3, max(3, self.area.width() - width - 3), 15)
        under = lefts[:, None] + np.linspace(0, width, 5)
        floors, ceilings = (
            np.interp(under, across, lower).min(axis=1),
            np.interp(under, across, upper).max(axis=1),
        )
        at = int(np.argmax(np.round(floors - ceilings)))
        if floors[at] - ceilings[at] > 0.6 * height:
            painter.setPen(QColor(theme.current().text))
            box = QRectF(lefts[at], (floors[at] + ceilings[at] - height) / 2, width, height)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
