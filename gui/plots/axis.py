from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem

from gui.plots.marks import drop_cached_picture
from gui.plots.ticks import Ticker, Ticks, no_ticks
from gui.widgets import theme

_OVERHANG = 24  # pixels by which a label may pass an end of its axis
_BESIDE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_UNDER = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom


@lru_cache(maxsize=256)
def _ticks(ticker: Ticker, low: float, high: float, most: int) -> Ticks:
    """One tick gives no scale, so a short axis takes a few more than would fit with ease."""
    ticks = ticker(low, high, most) if high > low else []
    return ticker(low, high, most + 2) if len(ticks) == 1 else ticks


class PlotAxis(pg.AxisItem):
    """An axis whose name and tick labels are plain text, and are only painted again when they change."""

    def __init__(self, side: str) -> None:
        self.name = ""
        self.ticker: Ticker = no_ticks
        self._is_upright = side == "left"
        super().__init__(side)
        self._font = theme.current().font("small")
        self._metrics = QFontMetricsF(self._font)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setZValue(-1000)

    def describe(self, name: str, ticker: Ticker) -> bool:
        """Returns whether that changes it."""
        if is_new := (name, ticker) != (self.name, self.ticker):
            self.name, self.ticker = name, ticker
            self.update()
        return is_new

    def ticks(self, length: float | None = None) -> Ticks:
        """Those that it shows, or would at another length."""
        size, room = (self.size().height(), 38) if self._is_upright else (self.size().width(), 42)
        low, high = self.range
        return _ticks(self.ticker, low, high, max(2, int((length or size) / theme.current().pixels(room))))

    def fit_labels(self, plot_height: float) -> None:
        """Take the room that the name and labels need. The width goes in steps, so that it seldom changes.

        It allows for the ticks of a longer axis too, since with equal scales its length follows its width.
        """
        line, look = self._metrics.height(), theme.current()
        lengths = (None, plot_height, look.pixels(200)) if self._is_upright else (look.pixels(220),)
        labels = {text for length in lengths for _, text in self.ticks(length)}
        if self._is_upright:
            widest, step = max(map(self._metrics.horizontalAdvance, labels), default=0), look.pixels(14)
            room = -(-(widest - 1) // step) * step + 6 + (line + 2) * bool(self.name)
            if room != self.fixedWidth:
                self.setWidth(room)
        elif (room := (line + 3) * bool(labels) + line * bool(self.name) + 1) != self.fixedHeight:
            self.setHeight(room)

    def resizeEvent(self, event: object = None) -> None:
        drop_cached_picture(self)

    def boundingRect(self) -> QRectF:
        overhang = (-8, -_OVERHANG, 0, _OVERHANG) if self._is_upright else (-_OVERHANG, 0, _OVERHANG, 0)
        return QRectF(QPointF(), self.size()).adjusted(*overhang)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self._font)
        painter.setPen(QColor(theme.current().muted))
        (self._paint_upright if self._is_upright else self._paint_level)(painter, *self.size().toTuple())

    def grid_lines(self, area: QRectF) -> list[QLineF]:
        if self._is_upright:
            heights = (round(area.height() * (1 - share)) for share, _ in self._shares())
            return [QLineF(0, y, area.width(), y) for y in heights]
        lefts = (round(area.width() * share) for share, _ in self._shares())
        return [QLineF(x, 0, x, area.height()) for x in lefts]

    def _shares(self) -> Ticks:
        """The ticks, each by how far along the axis it is."""
        low, high = self.range
        return [((value - low) / (high - low), text) for value, text in self.ticks()]

    def _paint_upright(self, painter: QPainter, width: float, height: float) -> None:
        highest = self._metrics.capHeight() / 2 + 1 - self.y()
        for share, text in self._shares():
            middle = max(height * (1 - share), highest)
            painter.drawText(QRectF(-8, middle - 20, width + 3, 40), _BESIDE, text)
        painter.rotate(-90)
        name = self._metrics.elidedText(self.name, Qt.TextElideMode.ElideRight, height)
        painter.drawText(QRectF(-height, 0, height, width), Qt.AlignmentFlag.AlignHCenter, name)

    def _paint_level(self, painter: QPainter, width: float, height: float) -> None:
        """A label moves in from an end, or is left out, but is never cut: it could lose its sign."""
        start, edge = -min(_OVERHANG, self.x()), width + min(_OVERHANG, theme.current().pixels(11))
        taken = -1e9
        for share, text in self._shares():
            length = self._metrics.horizontalAdvance(text)
            if (left := max(start, min(width * share - length / 2, edge - length))) > taken + 4:
                painter.drawText(QPointF(left, 3 + self._metrics.ascent()), text)
                taken = left + length
        name = self._metrics.elidedText(self.name, Qt.TextElideMode.ElideRight, width)
        painter.drawText(QRectF(0, 0, width, height), _UNDER, name)
