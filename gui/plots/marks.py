"""Things that plots paint in pixels: lines, dots, labels and the hover readout."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintEngine, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem

from engine.common.arrays import Floats
from gui.widgets import theme


def is_raster(painter: QPainter) -> bool:
    """False in an export or a vector file, where shortcuts made for the screen's pixels would show."""
    return not theme.current().is_exact and painter.paintEngine().type() == QPaintEngine.Type.Raster


def drop_cached_picture(item: QGraphicsItem) -> None:
    """For an item that has changed size. After a mere `update()`, Qt may paint only the strip that is new."""
    mode = item.cacheMode()
    item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    item.setCacheMode(mode)


def polygon(x: Floats, y: Floats) -> QPolygonF:
    points: QPolygonF = pg.functions.create_qpolygonf(len(x))
    if len(x):  # an empty one cannot be written to
        corners = pg.functions.ndarray_from_qpolygonf(points)
        corners[:, 0], corners[:, 1] = x, y
    return points


def draw_curve(painter: QPainter, x: Floats, y: Floats, pen: QPen) -> None:
    """A line through pixels that run from left to right. Points that are not finite are left out."""
    known = np.isfinite(y)
    x, y = _thinned(x[known], y[known].clip(-2e3, 2e4))
    if len(x) < 2:
        return
    line = polygon(x, y)
    is_solid = pen.style() == Qt.PenStyle.SolidLine and pen.color().alpha() == 255
    if not (pen.widthF() > 1 and is_solid and is_raster(painter)):
        painter.setPen(pen)
        painter.drawPolyline(line)
        return
    # Qt strokes a wide line slowly, but hairlines quickly: a few side by side look the same.
    hair, ratio = QPen(pen), painter.device().devicePixelRatioF()
    hair.setWidthF(1)
    hair.setCosmetic(True)
    painter.setPen(hair)
    for shift in _hairline_shifts(pen.widthF(), ratio):
        painter.drawPolyline(line.translated(*shift))


@lru_cache(maxsize=64)
def _hairline_shifts(width: float, ratio: float) -> set[tuple[float, float]]:
    reach = (width * ratio - 1) / 2
    steps = np.linspace(-reach, reach, int(np.ceil(2 * reach)) + 1) / ratio
    return {(step, step * sign) for step in steps.tolist() for sign in (-1, 1)}


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Where several points share a column of pixels, only the highest and the lowest show."""
    if len(x) < 400:
        return x, y
    starts = np.flatnonzero(np.diff(np.floor(x), prepend=-np.inf))
    least, most = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
    falls = y[starts] > y[np.append(starts[1:], len(y)) - 1]
    pairs = np.column_stack([np.where(falls, most, least), np.where(falls, least, most)])
    return np.append(np.repeat(x[starts], 2), x[-1]), np.append(pairs.ravel(), y[-1])


def draw_segments(painter: QPainter, ends: Floats, pen: QPen) -> None:
    """Many level or upright lines, each a row of (x, y, x, y), without a Python object for each."""
    lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
    lines.resize(len(ends))
    lines.ndarray()[:] = np.floor(ends) + 0.5 if is_raster(painter) else ends  # crisp on a screen
    painter.setPen(pen)
    if len(ends):
        painter.drawLines(*lines.drawargs())


def draw_dot(
    painter: QPainter, centre: QPointF, colour: str | QColor, radius: float = 3.5, hollow: bool = False
) -> None:
    look = theme.current()
    painter.setPen(QPen(QColor(colour if hollow else look.card), (1.6 if hollow else 1) * look.scale))
    painter.setBrush(QColor(look.card if hollow else colour))
    painter.drawEllipse(centre, radius * look.scale, radius * look.scale)


def draw_ring(painter: QPainter, centre: QPointF, radius: float, width: float) -> None:
    """On a halo, so that it shows on any map."""
    look = theme.current()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, halo in ((look.card, 1.8), (look.text, 0)):
        painter.setPen(look.pen(colour, width + halo))
        painter.drawEllipse(centre, look.pixels(radius), look.pixels(radius))


@lru_cache(maxsize=512)
def label_size(font: QFont, text: str) -> tuple[float, float, float]:
    """The width and height of the box that `draw_text` gives it, and how far down that its baseline is."""
    metrics = QFontMetricsF(font)
    return metrics.horizontalAdvance(text) + 4, metrics.height() - 2, metrics.ascent() - 1


def draw_text(
    painter: QPainter, anchor: QPointF, text: str, colour: str | QColor, within: QRectF, align: float = 0.5
) -> QRectF:
    """A line of text on a wash of the card's colour, kept inside `within`. `align` is 0 for left, 1 for right."""
    width, height, ascent = label_size(font := painter.font(), text)
    if width > within.width():
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, within.width() - 4)
        width = label_size(font, text)[0]
    box = QRectF(0, 0, width, height)
    box.moveLeft(max(within.left(), min(anchor.x() - align * box.width(), within.right() - box.width())))
    box.moveTop(max(within.top(), min(anchor.y() - box.height() / 2, within.bottom() - box.height())))
    painter.fillRect(box, theme.translucent(theme.current().card, 0.72))
    painter.setPen(QColor(colour))
    painter.drawText(QPointF(box.left() + 2, box.top() + ascent), text)
    return box


class LineLabel(NamedTuple):
    text: str
    colour: str | QColor
    height: float  # the pixel at which it would best stand


def draw_line_labels(
    painter: QPainter, area: QRectF, labels: Sequence[LineLabel], edge: float, align: float
) -> list[QRectF]:
    """Labels in one column, in the order given from the top, each as near to its height as the others allow."""
    line = QFontMetricsF(painter.font()).height() - 2
    # Runs of labels that touch: each is centred on its members' wishes (pooling adjacent violators).
    runs: list[list[float]] = []
    for at, label in enumerate(labels):
        runs.append([min(max(label.height, area.top()), area.bottom()) - at * line])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    lowest = area.bottom() - (len(labels) - 0.5) * line
    firsts = [min(max(fmean(run), area.top() + line / 2), lowest) for run in runs for _ in run]
    return [
        draw_text(painter, QPointF(edge, first + at * line), label.text, label.colour, area, align)
        for at, (label, first) in enumerate(zip(labels, firsts, strict=True))
    ]


def draw_readout(painter: QPainter, area: QRectF, pointer: QPointF, lines: Sequence[str]) -> None:
    """A box of exact values beside the pointer, on whichever side has room."""
    look, metrics = theme.current(), QFontMetricsF(painter.font())
    lines = [metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, area.width() - 2) for line in lines]
    box = QRectF(0, 0, max(map(metrics.horizontalAdvance, lines)) + 14, len(lines) * metrics.height() + 8)
    beside = pointer.x() + 14 if pointer.x() < area.center().x() else pointer.x() - 14 - box.width()
    box.moveLeft(max(-7, min(beside, area.right() + 7 - box.width())))
    under = pointer.y() + 14 if pointer.y() < area.center().y() else pointer.y() - 14 - box.height()
    box.moveTop(max(-7, under))
    painter.setPen(QColor(look.faint))
    painter.setBrush(theme.translucent(look.card, 0.95))
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(QColor(look.text))
    for at, line in enumerate(lines):
        painter.drawText(box.topLeft() + QPointF(7, 4 + at * metrics.height() + metrics.ascent()), line)
