"""A small plot that is handed everything it shows as one value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from engine.common.arrays import Floats, Ints
from gui.plots.marks import LineLabel, Stroke, draw_curve, draw_dot, draw_line_labels, draw_text
from gui.plots.plot import Plot, Range
from gui.plots.points import Look, draw_points
from gui.plots.ticks import Ticker, number_ticks, short_number
from gui.widgets import theme


@dataclass(frozen=True, eq=False)
class Scale:
    name: str
    range: Range
    ticks: Ticker = number_ticks


@dataclass(frozen=True, eq=False)
class Band:
    across: Floats
    low: Floats
    high: Floats
    colour: str


@dataclass(frozen=True, eq=False)
class Bars:
    label: str
    edges: Floats
    base: Floats
    heights: Floats
    colour: str


@dataclass(frozen=True, eq=False)
class Dots:
    across: Floats
    up: Floats
    kinds: Ints
    looks: list[Look]


@dataclass(frozen=True)
class Mark:
    """A labelled point; or, with no height, an upright line."""

    label: str
    across: float
    up: float | None
    colour: str
    is_hollow: bool = False


@dataclass(frozen=True, eq=False)
class Drawing:
    across: Scale
    up: Scale
    strokes: Sequence[Stroke] = ()
    marks: Sequence[Mark] = ()
    dots: Dots | None = None
    bands: Sequence[Band] = ()
    bars: Sequence[Bars] = ()
    labels_at: float = 1  # where the strokes are labelled, from 0 at the left to 1 at the right
    readout: Callable[[float], list[str]] | None = None  # in place of the strokes' own values


def span(*values: Floats | float) -> Range:
    """A range with a little room round the finite values."""
    every = np.concatenate([np.ravel(own) for own in values])
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 0.0)
    margin = 0.06 * (high - low) if high - low > max(1e-9 * abs(high), 1e-200) else 0.1 * abs(high) + 0.5
    return low - margin, high + margin


class Chart(Plot):
    def __init__(self, name: str) -> None:
        self.drawing: Drawing | None = None
        super().__init__(name)

    def set_drawing(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.set_axes(drawing.across.name, drawing.up.name, drawing.across.ticks, drawing.up.ticks)
        self.set_ranges(drawing.across.range, drawing.up.range)
        self.refresh()

    def describe(self, x: float, y: float) -> list[str]:
        if (drawing := self.drawing) is None:
            return []
        if drawing.readout:
            return drawing.readout(x)
        strokes = [own for own in drawing.strokes if len(own.across)]
        if not strokes:
            return []
        x = float(strokes[-1].across[np.abs(strokes[-1].across - x).argmin()])
        values = [(own.label or drawing.up.name, np.interp(x, own.across, own.up)) for own in strokes[::-1]]
        return [f"{name}  {short_number(value, 5)}" for name, value in [(drawing.across.name, x), *values]]

    def paint_marks(self, painter: QPainter) -> None:
        if (drawing := self.drawing) is None:
            return
        painter.save()
        painter.setClipRect(self.area.adjusted(-3, -1, 3, 2))
        for band in drawing.bands:
            self._paint_band(painter, band)
        for bars in drawing.bars:
            self._paint_bars(painter, bars)
        for own in drawing.strokes:
            draw_curve(painter, *self.to_pixels(own.across, own.up), own.pen)
        if dots := drawing.dots:
            across, down = (np.clip(own, -99, 9_999) for own in self.to_pixels(dots.across, dots.up))
            draw_points(painter, across, down, dots.kinds, dots.looks, 5.5)
        painter.restore()
        self._paint_labels(painter, drawing)
        taken: list[QRectF] = []
        for mark in drawing.marks:
            self._paint_mark(painter, mark)
        for mark in drawing.marks:
            self._label_mark(painter, mark, taken)

    def _paint_band(self, painter: QPainter, band: Band) -> None:
        across, down = self.to_pixels(
            np.append(band.across, band.across[::-1]), np.append(band.low, band.high[::-1])
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.translucent(band.colour, 0.18))
        painter.drawPolygon(QPolygonF(list(map(QPointF, across.tolist(), down.tolist()))))

    def _paint_bars(self, painter: QPainter, bars: Bars) -> None:
        for at in np.flatnonzero(bars.heights):
            top = self.pixel(bars.edges[at], bars.base[at] + bars.heights[at])
            box = QRectF(top, self.pixel(bars.edges[at + 1], bars.base[at]))
            painter.fillRect(box.adjusted(1, 0, -1, 0), QColor(bars.colour))

    def _paint_labels(self, painter: QPainter, drawing: Drawing) -> None:
        look, (left, right) = theme.current(), drawing.across.range
        edge = left + drawing.labels_at * (right - left)
        labels = [LineLabel(f"■ {own.label}", own.colour, 0) for own in drawing.bars[::-1] if own.label]
        for own in drawing.strokes:
            if own.label and len(own.up):
                colour = look.muted if own.colour == look.faint else own.colour
                labels.append(
                    LineLabel(
                        own.label,
                        colour,
                        self.pixel(0, np.interp(edge, own.across, own.up)).y() - look.pixels(9),
                    )
                )
        labels.sort(key=lambda label: label.height)
        draw_line_labels(
            painter, self.area, labels, drawing.labels_at * self.area.width(), drawing.labels_at > 0
        )

    def _spot(self, mark: Mark) -> QPointF:
        """A mark beyond the axes stands at their edge."""
        (left, right), (bottom, top) = self.ranges
        return self.pixel(
            min(max(mark.across, left), right), top if mark.up is None else min(max(mark.up, bottom), top)
        )

    def _paint_mark(self, painter: QPainter, mark: Mark) -> None:
        spot = self._spot(mark)
        if mark.up is None:
            painter.setPen(theme.current().pen(mark.colour, 1, Qt.PenStyle.DashLine))
            painter.drawLine(spot, QPointF(spot.x(), self.area.bottom()))
        else:
            draw_dot(painter, spot, mark.colour, 5.5 if mark.is_hollow else 4, mark.is_hollow)

    def _label_mark(self, painter: QPainter, mark: Mark, taken: list[QRectF]) -> None:
        """In the nearest free line over or under its point."""
        if not mark.label:
            return
        metrics, spot = painter.fontMetrics(), self._spot(mark)
        box = QRectF(0, 0, metrics.horizontalAdvance(mark.label) + 4, metrics.height() - 2)
        for lines in (-1, 1, -2, 2, -3, 3):
            box.moveCenter(spot + QPointF(0, lines * metrics.height()))
            box.moveLeft(max(0, min(box.left(), self.area.right() - box.width())))
            if 0 <= box.top() <= self.area.bottom() - box.height() and not any(map(box.intersects, taken)):
                break
        if abs(lines) > 1:
            painter.setPen(theme.current().pen(mark.colour, 0.7))
            painter.drawLine(spot, QPointF(spot.x(), box.top() if lines > 0 else box.bottom()))
        taken.append(draw_text(painter, box.center(), mark.label, mark.colour, self.area))
