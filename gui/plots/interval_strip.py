"""One row's distance behind the leader, on a scale that a table's rows share."""

import math
from collections.abc import Sequence
from typing import Protocol

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.plots.marks import draw_dot, draw_text
from gui.plots.plot import Range
from gui.plots.ticks import number_ticks, round_up
from gui.widgets import theme


class Distance(Protocol):
    """Its interval's ends are NaN if it has none."""

    @property
    def behind(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def scale_for(standings: Sequence[Distance]) -> Range:
    ends = [0, *(end for gap in standings for end in (gap.low, gap.behind, gap.high) if math.isfinite(end))]
    reach = round_up(max(map(abs, ends)) or 0.01)
    return min(-0.1 * reach, 1.1 * min(ends)), reach


class IntervalStrip(QWidget):
    """With a `unit` it paints the scale's ticks, multiplied by that, in place of a standing."""

    def __init__(self) -> None:
        super().__init__()
        self.standing: Distance | None = None
        self._scale: Range = (0, 1)
        self._colour, self._unit = "", 0.0

    def set_standing(self, standing: Distance | None, scale: Range, colour: str) -> None:
        self.standing, self._scale, self._colour = standing, scale, colour
        self.update()

    def set_ticks(self, scale: Range, unit: float) -> None:
        self._scale, self._unit = scale, unit
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._unit:
                self._paint_ticks(painter)
            elif gap := self.standing:
                zero = round(self._spot(0).x()) + 0.5
                painter.setPen(look.pen(look.faint))
                painter.drawLine(QPointF(zero, 0), QPointF(zero, self.height()))
                if math.isfinite(gap.low):
                    painter.setPen(look.pen(self._colour, 2))
                    painter.drawLine(self._spot(gap.low), self._spot(gap.high))
                draw_dot(painter, self._spot(gap.behind), self._colour, 4.5)

    def _paint_ticks(self, painter: QPainter) -> None:
        look, (low, high) = theme.current(), self._scale
        painter.setFont(look.font("small"))
        most = max(2, self.width() // look.pixels(48))
        for value, text in number_ticks(low * self._unit, high * self._unit, most):
            draw_text(painter, self._spot(value / self._unit), text, look.muted, QRectF(self.rect()))

    def _spot(self, value: float) -> QPointF:
        (low, high), margin = self._scale, theme.current().pixels(10)
        share = min(max((value - low) / (high - low), 0), 1)
        return QPointF(margin + share * (self.width() - 2 * margin), self.height() / 2)
