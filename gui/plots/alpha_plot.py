"""AdaBoost's α against its weighted error, with a dot for each round."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats, Ints
from engine.ensembles.adaboost import alpha_curve, chance_error
from gui.plots.colours import tint
from gui.plots.marks import draw_curve, draw_dot, draw_text
from gui.plots.plot import Layer, Plot
from gui.plots.points import draw_points
from gui.plots.ticks import short_number
from gui.widgets import theme

_REACH, _SHADES, _HOVER_PIXELS = 3.0, 8, 9


class AlphaPlot(Plot):
    round_hovered = Signal(object)  # a round, or None once the pointer has left the dots
    round_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__("AdaBoost's alpha against weighted error", grid=False)
        self.epsilon, self.alpha = np.empty(0), np.empty(0)
        self.current = 0
        self._classes = 0
        self._hovered: int | None = None
        look = theme.current()
        self._colour = look.models["adaboost"]
        self._tints = [tint(self._colour, 0.3 + 0.7 * step / (_SHADES - 1)) for step in range(_SHADES)]
        self._backdrop = Layer(self, self._paint_backdrop, 0, cached=True)
        self._dots = Layer(self, self._paint_dots, 10, cached=True)
        self.hovered.connect(self._hover)
        self.left.connect(lambda: self._set_hovered(None))
        self.pressed.connect(self._press)

    def set_rounds(self, epsilon: Floats, alpha: Floats, classes: int, current: int) -> None:
        if classes != self._classes:
            self._classes = classes
            self.set_axes("weighted error ε", "say α")
            middle = float(alpha_curve(np.array([0.5]), classes)[0])
            self.set_ranges((0, 1), (middle - _REACH, middle + _REACH))
            self._backdrop.update()
        if not np.array_equal(epsilon, self.epsilon):
            self.epsilon, self.alpha = epsilon, alpha
            self._dots.update()
        self.current = current
        self.refresh()

    def round_near(self, x: float, y: float) -> int | None:
        if not len(self.epsilon):
            return None
        across, down = self._dot_pixels()
        pointer = self.pixel(x, y)
        distances = np.hypot(across - pointer.x(), down - pointer.y())
        return int(distances.argmin()) + 1 if distances.min() <= _HOVER_PIXELS else None

    def describe(self, x: float, y: float) -> list[str]:
        if (round_ := self._hovered) is None or round_ > len(self.epsilon):
            return []
        return [
            f"round {round_:,}",
            f"ε  {self.epsilon[round_ - 1]:.4f}",
            f"α  {short_number(self.alpha[round_ - 1])}",
        ]

    def paint_marks(self, painter: QPainter) -> None:
        if 0 < self.current <= len(self.epsilon):
            look = theme.current()
            centre = QPointF(*(float(own[self.current - 1]) for own in self._dot_pixels()))
            draw_dot(painter, centre, self._colour, 4)
            painter.setPen(look.pen(look.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, look.pixels(7), look.pixels(7))
            side = -1 if centre.y() > 0.8 * self.area.height() else 1
            anchor = centre + QPointF(0, side * look.pixels(20))
            draw_text(
                painter, anchor, f"round {self.current:,}", look.text, self.area.adjusted(3, 0, 0, 0), 0.85
            )

    def _dot_pixels(self) -> tuple[Floats, Floats]:
        """An α that was only just kept finite is shown at the edge."""
        return self.to_pixels(self.epsilon, np.clip(self.alpha, *self.ranges[1]))

    def _hover(self, x: float, y: float) -> None:
        self._set_hovered(self.round_near(x, y))

    def _set_hovered(self, round_: int | None) -> None:
        if round_ != self._hovered:
            self._hovered = round_
            self.round_hovered.emit(round_)

    def _press(self, x: float, y: float) -> None:
        if (round_ := self.round_near(x, y)) is not None:
            self.round_picked.emit(round_)

    def _paint_backdrop(self, painter: QPainter) -> None:
        if not self._classes:
            return
        look, zero = theme.current(), self.pixel(chance_error(self._classes), 0)
        worse = QRectF(QPointF(zero.x(), 0), self.area.bottomRight())
        painter.fillRect(worse, QColor(look.shade))
        painter.setPen(look.pen(look.border))
        painter.drawLine(QPointF(0, zero.y()), QPointF(self.area.right(), zero.y()))
        painter.drawPolyline([self.area.topLeft(), self.area.bottomLeft(), self.area.bottomRight()])
        painter.setPen(QColor(look.muted))
        text = "worse than chance: used flipped" if self._classes == 2 else "worse than chance"
        note = QRectF(QPointF(min(zero.x(), self.area.right() - look.pixels(74)), 6), self.area.bottomRight())
        painter.drawText(
            note.adjusted(3, 0, -3, 0), Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, text
        )
        errors = (1 - np.cos(np.linspace(0.01, np.pi - 0.01, 200))) / 2
        painter.setClipRect(self.area)
        draw_curve(
            painter, *self.to_pixels(errors, alpha_curve(errors, self._classes)), look.pen(look.accent, 1.6)
        )

    def _paint_dots(self, painter: QPainter) -> None:
        """Later rounds are darker. Of the rounds on one pixel, only the last can show."""
        across, down = self._dot_pixels()
        spots = np.round(across[::-1]) * 10_000 + np.round(down[::-1])
        shown: Ints = np.sort(len(spots) - 1 - np.unique(spots, return_index=True)[1])
        kinds = shown * _SHADES // max(1, len(spots))
        draw_points(painter, across[shown], down[shown], kinds, [("o", own, own) for own in self._tints], 6)
