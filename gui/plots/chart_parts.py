"""What a chart can show. Places are in the data's units, and an infinite one is at the edge."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats, Ints
from gui.plots.marks import draw_curve, draw_dot, draw_text, polygon
from gui.plots.plot import Plot
from gui.plots.points import Look, draw_points
from gui.widgets import theme

Colour = str | QColor
Ends = tuple[Floats | float, Floats | float]  # from and to: numbers, or arrays of them
SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine


class Part:
    """A frozen dataclass. The chart compares its fields with the last one's, to paint only what has changed."""

    def paint(self, painter: QPainter, plot: Plot) -> None:
        raise NotImplementedError

    def paint_label(self, painter: QPainter, plot: Plot, taken: list[QRectF]) -> None:
        """Called once its neighbours are painted. `taken` holds the boxes of their labels."""


@dataclass(frozen=True, eq=False)
class Stroke(Part):
    label: str
    x: Floats  # rising
    y: Floats  # NaN where there is none yet
    colour: Colour
    width: float = 2
    style: Qt.PenStyle = SOLID
    dotted: bool = False  # with a dot at every value
    overhangs: bool = False  # it may run along the top, where it must not be cut in half

    def paint(self, painter: QPainter, plot: Plot) -> None:
        x, y = plot.to_pixels(self.x, self.y)
        painter.setClipRect(plot.area.adjusted(-3, -3 * self.overhangs, 3, 3))
        draw_curve(painter, x, y, theme.current().pen(self.colour, self.width, self.style))
        painter.setClipRect(plot.area.adjusted(-4, -4, 4, 4))
        for at in np.flatnonzero(np.isfinite(y)) if self.dotted else ():
            draw_dot(painter, QPointF(x[at], y[at]), self.colour, 3)


@dataclass(frozen=True, eq=False)
class Ghost(Part):
    """Where a stroke was before. It is wide and pale, so that nobody takes it for another line."""

    stroke: Stroke

    def paint(self, painter: QPainter, plot: Plot) -> None:
        self.stroke.paint(painter, plot)


@dataclass(frozen=True, eq=False)
class Baseline(Part):
    """A faint level line. Unlabelled it would say nothing, so without room for its label it waits for a hover."""

    label: str
    y: float

    def paint(self, painter: QPainter, plot: Plot) -> None:
        if self.y <= plot.ranges[1][1]:
            look, height = theme.current(), round(plot.pixel(0, self.y).y()) + 0.5
            painter.setPen(look.pen(look.muted, 1, DOTTED))
            painter.drawLine(QPointF(0, height), QPointF(plot.area.width(), height))


@dataclass(frozen=True, eq=False)
class Band(Part):
    x: Floats
    low: Floats
    high: Floats
    colour: Colour

    def paint(self, painter: QPainter, plot: Plot) -> None:
        outline = plot.to_pixels(np.append(self.x, self.x[::-1]), np.append(self.low, self.high[::-1]))
        _fill(painter, plot, *outline, theme.translucent(self.colour, 0.18))


@dataclass(frozen=True, eq=False)
class Stack(Part):
    """Each stroke lies as a band on those before it. All have the same places, and none has a gap."""

    strokes: Sequence[Stroke]
    colour: Colour  # of the line along the top

    def paint(self, painter: QPainter, plot: Plot) -> None:
        tops = np.cumsum([np.maximum(stroke.y, 0) for stroke in self.strokes], axis=0)
        x, edges = plot.to_pixels(self.strokes[0].x, np.vstack([0 * tops[0], tops]))
        if len(x) == 1:
            x, edges = np.array([0, plot.area.width()]), np.repeat(edges, 2, axis=1)
        edges = np.maximum(edges, -1e4)
        bands = list(zip(self.strokes, pairwise(edges), strict=True))
        for stroke, (lower, upper) in bands:
            _fill(painter, plot, np.append(x, x[::-1]), np.append(upper, lower[::-1]), stroke.colour)
        painter.setPen(theme.current().pen(self.colour, 1.6))
        painter.drawPolyline(polygon(x, edges[-1]))
        for stroke, (lower, upper) in bands:
            _label_band(painter, plot, stroke.label, x, lower, np.maximum(upper, 0))


def _fill(painter: QPainter, plot: Plot, x: Floats, y: Floats, colour: Colour) -> None:
    painter.setClipRect(plot.area)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(polygon(x, y))


def _label_band(painter: QPainter, plot: Plot, text: str, x: Floats, lower: Floats, upper: Floats) -> None:
    """Where the band has most room for it, if it has any."""
    width, height = painter.fontMetrics().horizontalAdvance(text) + 4, painter.fontMetrics().height()
    lefts = np.linspace(3, max(3, plot.area.width() - width - 3), 15)
    under = lefts[:, None] + np.linspace(0, width, 5)
    floors, ceilings = np.interp(under, x, lower).min(axis=1), np.interp(under, x, upper).max(axis=1)
    at = int(np.argmax(np.round(floors - ceilings)))
    if floors[at] - ceilings[at] > 0.6 * height:
        painter.setPen(QColor(theme.current().text))
        box = QRectF(lefts[at], (floors[at] + ceilings[at] - height) / 2, width, height)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _corners(plot: Plot, x: Ends, y: Ends) -> list[tuple[QPointF, QPointF]]:
    rows = np.column_stack(np.broadcast_arrays(x[0], y[0], x[1], y[1])).tolist()
    return [(plot.pixel_within(*row[:2]), plot.pixel_within(*row[2:])) for row in rows]


@dataclass(frozen=True, eq=False)
class Bars(Part):
    """Rectangles: a histogram, bars that lie on their side, or a shaded region."""

    x: Ends
    y: Ends
    colour: Colour
    label: str = ""
    gap: float = 0  # pixels left free on either side

    def paint(self, painter: QPainter, plot: Plot) -> None:
        for corners in _corners(plot, self.x, self.y):
            if (box := QRectF(*corners).normalized()).height():
                painter.fillRect(box.adjusted(self.gap, 0, -self.gap, 0), QColor(self.colour))


@dataclass(frozen=True, eq=False)
class Segments(Part):
    """Straight lines: intervals, a rule, a diagonal."""

    x: Ends
    y: Ends
    colour: Colour
    width: float = 1
    style: Qt.PenStyle = SOLID

    def paint(self, painter: QPainter, plot: Plot) -> None:
        painter.setPen(theme.current().pen(self.colour, self.width, self.style))
        for corners in _corners(plot, self.x, self.y):
            painter.drawLine(*corners)


@dataclass(frozen=True, eq=False)
class Dots(Part):
    """Many points, each with the look of its kind."""

    x: Floats
    y: Floats
    looks: list[Look]
    kinds: Ints | None = None
    size: float = 5.5

    def paint(self, painter: QPainter, plot: Plot) -> None:
        painter.setClipRect(plot.area.adjusted(-4, -4, 4, 4))
        draw_points(painter, *plot.to_pixels(self.x, self.y), self.kinds, self.looks, self.size)


@dataclass(frozen=True, eq=False)
class Mark(Part):
    """A labelled point; or, with no height, an upright dashed line. Beyond the axes it stands at their edge."""

    label: str
    x: float
    y: float | None
    colour: Colour
    is_hollow: bool = False
    radius: float | None = None

    def paint(self, painter: QPainter, plot: Plot) -> None:
        spot = self.spot(plot)
        if self.y is None:
            painter.setPen(theme.current().pen(self.colour, 1, DASHED))
            painter.drawLine(spot, QPointF(spot.x(), plot.area.bottom()))
        else:
            radius = self.radius or (5.5 if self.is_hollow else 4)
            draw_dot(painter, spot, self.colour, radius, self.is_hollow)

    def paint_label(self, painter: QPainter, plot: Plot, taken: list[QRectF]) -> None:
        """In the nearest free line over or under its point."""
        if not self.label:
            return
        metrics, spot, area = painter.fontMetrics(), self.spot(plot), plot.area
        box = QRectF(0, 0, metrics.horizontalAdvance(self.label) + 4, metrics.height() - 2)
        for lines in (-1, 1, -2, 2, -3, 3):
            box.moveCenter(spot + QPointF(0, lines * metrics.height()))
            box.moveLeft(max(0, min(box.left(), area.right() - box.width())))
            if 0 <= box.top() <= area.bottom() - box.height() and not any(map(box.intersects, taken)):
                break
        if abs(lines) > 1:
            painter.setPen(theme.current().pen(self.colour, 0.7))
            painter.drawLine(spot, QPointF(spot.x(), box.top() if lines > 0 else box.bottom()))
        taken.append(draw_text(painter, box.center(), self.label, self.colour, area))

    def spot(self, plot: Plot) -> QPointF:
        spot = plot.pixel_within(self.x, self.y or 0)
        return QPointF(spot.x(), 0) if self.y is None else spot


@dataclass(frozen=True, eq=False)
class Annotation(Part):
    """A line of text at a place, kept inside the axes."""

    text: str
    x: float
    y: float
    colour: Colour
    align: float = 0.5  # 0 if it starts at the place, 1 if it ends there
    shift: tuple[float, float] = (0, 0)  # pixels right and down
    bounds: tuple[float, float, float, float] = (0, 0, 0, 0)  # pixels added to the left, top, right, bottom

    def paint(self, painter: QPainter, plot: Plot) -> None:
        anchor = plot.pixel_within(self.x, self.y) + QPointF(*map(theme.current().pixels, self.shift))
        draw_text(painter, anchor, self.text, self.colour, plot.area.adjusted(*self.bounds), self.align)
