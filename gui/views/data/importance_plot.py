"""Each feature's permutation importance to each model, the most important at the top."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from engine.evidence.importance import Importance
from engine.metrics import Metric
from gui.plots.marks import draw_text
from gui.plots.plot import Layer, Plot
from gui.plots.ticks import number_ticks, round_up, short_number
from gui.widgets import theme

_ROW_PIXELS, _FEWEST_ROWS = 27, 6


class ImportancePlot(Plot):
    """It shows as many features as fit. Lay `scroll_bar` out beside it, for the others."""

    feature_picked = Signal(str)

    def __init__(self) -> None:
        self.importance: Importance | None = None
        super().__init__("Permutation importance", grid=False)
        self.shown: list[int] = []  # the features in sight, from the top
        self.scroll_bar = QScrollBar()
        self.scroll_bar.setAccessibleName("Less important features")
        self.scroll_bar.hide()
        self._titles: dict[str, str] = {}
        self._chosen, self._name, self._unit, self._across = "", "", 1.0, (0.0, 1.0)
        Layer(self, self._paint_ground, -200)
        self.scroll_bar.valueChanged.connect(self._arrange)
        self.pressed.connect(self._pick)

    def set_importance(
        self,
        importance: Importance,
        titles: dict[str, str],
        metric: Metric,
        target: str,
        chosen: str,
        hold: bool,
    ) -> None:
        self.importance, self._titles, self._chosen = importance, titles, chosen
        self._unit = 100 if metric.name == "error" else 1
        name = f"rise in {metric.titled(target)}{' (points)' * (metric.name == 'error')}"
        if not hold or name != self._name:
            low, high = (
                self._unit * float(end(importance.rises, initial=0)) for end in (np.nanmin, np.nanmax)
            )
            reach = round_up(1.02 * max(high, -low) or 1)
            self._across = min(1.15 * low, -0.01 * reach), reach
        self._name = name
        self._arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)

    def describe(self, x: float, y: float) -> list[str]:
        if (own := self.importance) is None or (feature := self._feature_at(y)) is None:
            return []
        lines = [own.features[feature]]
        for at, key in enumerate(own.models):
            mean, low, high = (
                short_number(self._unit * part[at, feature], 3) for part in (own.mean, *own.spread)
            )
            lines.append(f"{self._titles[key]}  {mean} ({low} to {high})")
        return lines

    def paint_marks(self, painter: QPainter) -> None:
        if (own := self.importance) is None:
            return
        look, count = theme.current(), len(own.models)
        thickness = min(0.76 * self.area.height() / self.ranges[1][1] / count, look.pixels(14))
        for at, key in enumerate(own.models):
            for place, feature in enumerate(self.shown):
                values = [self._unit * part[at, feature] for part in (own.mean, *own.spread)]
                if np.isfinite(values[0]):
                    down = self.pixel(0, self._height(place)).y() + (at - (count - 1) / 2) * thickness
                    self._paint_bar(painter, down, thickness - 1, values, look.models[key])
        for at, key in enumerate(own.models):
            anchor = self.area.bottomRight() - QPointF(look.pixels(124), look.pixels(16) * (count - at) - 4)
            draw_text(painter, anchor, f"■ {self._titles[key]}", look.models[key], self.area, 0)

    def _paint_bar(
        self, painter: QPainter, down: float, thickness: float, values: list[float], colour: str
    ) -> None:
        look = theme.current()
        zero, mean, low, high = (
            min(max(self.pixel(own, 0).x(), 0), self.area.width()) for own in (0, *values)
        )
        painter.fillRect(
            QRectF(min(zero, mean), down - thickness / 2, max(abs(mean - zero), 1), thickness), QColor(colour)
        )
        painter.setPen(look.pen(look.text, 1.1))
        painter.drawLine(QPointF(low, down), QPointF(high, down))

    def _paint_ground(self, painter: QPainter) -> None:
        if (own := self.importance) is None:
            return
        look = theme.current()
        for place, feature in enumerate(self.shown):
            if own.features[feature] == self._chosen:
                top, bottom = (self.pixel(0, self._height(place) + step).y() for step in (0.5, -0.5))
                painter.fillRect(QRectF(0, top, self.area.width(), bottom - top), QColor(look.shade))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(look.grid))
        painter.drawLines(self.across.grid_lines(self.area))
        painter.setPen(QColor(look.faint))
        painter.drawLine(self.pixel(0, 0), self.pixel(0, self.ranges[1][1]))

    def _arrange(self) -> None:
        if (own := self.importance) is None:
            return
        look = theme.current()
        room = max(1, (self.height() - look.pixels(44)) // look.pixels(_ROW_PIXELS))
        self.scroll_bar.setPageStep(room)
        self.scroll_bar.setMaximum(max(0, len(own.features) - room))
        self.scroll_bar.setVisible(len(own.features) > room)
        self.shown = own.ranking[self.scroll_bar.value() :][:room]
        self.set_ranges(self._across, (0, max(len(self.shown), min(room, _FEWEST_ROWS))))
        metrics, width = QFontMetrics(look.font("small")), min(look.pixels(170), self.width() // 3)
        for mode in (Qt.TextElideMode.ElideRight, Qt.TextElideMode.ElideMiddle):
            names = [metrics.elidedText(own.features[at], mode, width) for at in self.shown]
            if len(set(names)) == len(names):
                break
        ticks = [(self._height(place), name) for place, name in enumerate(names)]
        self.set_axes(self._name, "", number_ticks, lambda *_: ticks)

    def _height(self, place: int) -> float:
        return self.ranges[1][1] - place - 0.5

    def _feature_at(self, y: float) -> int | None:
        place = int(self.ranges[1][1] - y)
        return self.shown[place] if 0 <= place < len(self.shown) else None

    def _pick(self, x: float, y: float) -> None:
        if self.importance and (feature := self._feature_at(y)) is not None:
            self.feature_picked.emit(self.importance.features[feature])
