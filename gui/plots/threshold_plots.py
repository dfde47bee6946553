"""A classifier at a threshold: its probabilities, its ROC curve and its calibration."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPolygonF

from engine.evidence.choosing.threshold import Decisions
from gui.plots.marks import draw_dot, draw_text
from gui.plots.plot import Plot
from gui.plots.ticks import Ticks, percent_ticks, round_up, whole_ticks
from gui.widgets import theme


def _mirrored_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at, text.lstrip("−")) for at, text in whole_ticks(low, high, most + 1)]


class _DecisionPlot(Plot):
    threshold_picked = Signal(float)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.decisions: Decisions | None = None
        self._names: list[str] = []
        self._colour = ""

    def set_decisions(self, decisions: Decisions, class_names: list[str], colour: str) -> None:
        self.decisions, self._names, self._colour = decisions, class_names, colour
        self._name_axes(decisions, class_names[decisions.positive])
        self.refresh()

    def paint_marks(self, painter: QPainter) -> None:
        if self.decisions:
            self._paint(painter, self.decisions)

    def describe(self, x: float, y: float) -> list[str]:
        return self._describe(self.decisions, x, y) if self.decisions else []

    def _name_axes(self, decisions: Decisions, positive: str) -> None:
        raise NotImplementedError

    def _paint(self, painter: QPainter, decisions: Decisions) -> None:
        raise NotImplementedError

    def _describe(self, decisions: Decisions, x: float, y: float) -> list[str]:
        raise NotImplementedError

    def _paint_diagonal(self, painter: QPainter) -> None:
        look = theme.current()
        painter.setPen(look.pen(look.faint, 1, Qt.PenStyle.DotLine))
        painter.drawLine(self.pixel(0, 0), self.pixel(1, 1))


class ProbabilityPlot(_DecisionPlot):
    """The positive class's cases stand above the line, and the others hang below it."""

    def __init__(self) -> None:
        super().__init__("Predicted probabilities")
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.pressed.connect(self._pick)
        self.dragged.connect(self._pick)

    def _pick(self, x: float, y: float) -> None:
        self.threshold_picked.emit(round(x, 2))

    def _sides(self, decisions: Decisions) -> list[tuple[str, str]]:
        look, positive = theme.current(), decisions.positive
        own = self._names[positive], look.class_colour(positive)
        if len(self._names) > 2:
            return [("another class", look.muted), own]
        return [(self._names[1 - positive], look.class_colour(1 - positive)), own]

    def _name_axes(self, decisions: Decisions, positive: str) -> None:
        top = round_up(1.15 * max(2, decisions.histogram.max()))
        self.set_axes(f"predicted probability of {positive}", "validation cases", up_ticks=_mirrored_ticks)
        self.set_ranges((0, 1), (-top, top))

    def _paint(self, painter: QPainter, decisions: Decisions) -> None:
        look, bins, cut = (
            theme.current(),
            decisions.histogram.shape[1],
            self.pixel(decisions.threshold, 0).x(),
        )
        painter.fillRect(
            self.area.adjusted(cut, 0, 0, 0), theme.translucent(self._sides(decisions)[1][1], 0.07)
        )
        for sign, counts, (name, colour) in zip(
            (-1, 1), decisions.histogram, self._sides(decisions), strict=True
        ):
            for at, count in enumerate(counts.tolist()):
                bar = QRectF(self.pixel(at / bins, 0), self.pixel((at + 1) / bins, sign * count)).normalized()
                painter.fillRect(bar.adjusted(0.5, 0, -0.5, 0), QColor(colour))
            corner = self.area.topLeft() if sign > 0 else self.area.bottomRight()
            draw_text(painter, corner, f"really {name}", colour, self.area.adjusted(4, 2, -4, -2))
        painter.setPen(look.pen(look.text, 2))
        painter.drawLine(QPointF(cut, 0), QPointF(cut, self.area.bottom()))
        height = self.area.height() / 4
        draw_dot(painter, QPointF(cut, height), look.text, 6, hollow=True)
        side = 1 if decisions.threshold < 0.6 else -1
        place = QPointF(cut + side * look.pixels(10), height)
        draw_text(painter, place, f"threshold {decisions.threshold:.4g}", look.text, self.area, side < 0)

    def _describe(self, decisions: Decisions, x: float, y: float) -> list[str]:
        bins = decisions.histogram.shape[1]
        at = min(int(x * bins), bins - 1)
        counts = zip(self._sides(decisions), decisions.histogram[:, at], strict=True)
        return [f"{at / bins:.2f} to {(at + 1) / bins:.2f}", *[f"{own[0]}  {n:,}" for own, n in counts][::-1]]


class RocPlot(_DecisionPlot):
    def __init__(self) -> None:
        super().__init__("ROC curve")
        self.pressed.connect(self._pick)
        self.dragged.connect(self._pick)

    def _pick(self, x: float, y: float) -> None:
        if self.decisions and len((roc := self.decisions.roc).thresholds):
            self.threshold_picked.emit(min(1.0, roc.thresholds[self._nearest(self.decisions, x, y)]))

    def _nearest(self, decisions: Decisions, x: float, y: float) -> int:
        return int(np.hypot(decisions.roc.false_rates - x, decisions.roc.true_rates - y).argmin())

    def _name_axes(self, decisions: Decisions, positive: str) -> None:
        self.set_axes("false positive rate", "true positive rate", percent_ticks, percent_ticks)

    def _paint(self, painter: QPainter, decisions: Decisions) -> None:
        look, roc = theme.current(), decisions.roc
        if not len(roc.thresholds):
            draw_text(
                painter, self.area.center(), "It needs cases in and out of the class.", look.muted, self.area
            )
            return
        self._paint_diagonal(painter)
        draw_text(painter, self.pixel(0.62, 0.54), "chance", look.muted, self.area, 0)
        painter.setPen(look.pen(self._colour, 2.2))
        across, down = (own.tolist() for own in self.to_pixels(roc.false_rates, roc.true_rates))
        painter.drawPolyline(QPolygonF(list(map(QPointF, across, down))))
        draw_dot(painter, self.pixel(decisions.false_rate, decisions.true_rate), look.text, 5, hollow=True)
        draw_text(
            painter,
            self.pixel(0.98, 0.08),
            f"area under the curve {roc.area:.3f}",
            self._colour,
            self.area,
            1,
        )

    def _describe(self, decisions: Decisions, x: float, y: float) -> list[str]:
        if not len((roc := decisions.roc).thresholds):
            return []
        at = self._nearest(decisions, x, y)
        return [
            f"threshold {roc.thresholds[at]:.4g}" if at else "above every probability",
            f"true positives  {roc.true_rates[at]:.1%}",
            f"false positives  {roc.false_rates[at]:.1%}",
        ]


class CalibrationPlot(_DecisionPlot):
    def __init__(self) -> None:
        super().__init__("Calibration plot")

    def _name_axes(self, decisions: Decisions, positive: str) -> None:
        self.set_axes(f"predicted probability of {positive}", "share observed", up_ticks=percent_ticks)

    def _paint(self, painter: QPainter, decisions: Decisions) -> None:
        look, bins = theme.current(), decisions.calibration
        self._paint_diagonal(painter)
        draw_text(
            painter, self.pixel(0.02, 0.93), "honest ones follow the diagonal", look.muted, self.area, 0
        )
        spots = list(map(self.pixel, bins.predicted, bins.observed))
        painter.setPen(look.pen(self._colour, 1.4))
        painter.drawPolyline(spots)
        for spot, x, low, high in zip(spots, bins.predicted, bins.low, bins.high, strict=True):
            painter.setPen(look.pen(theme.translucent(self._colour, 0.4), 2))
            painter.drawLine(self.pixel(x, low), self.pixel(x, high))
            draw_dot(painter, spot, self._colour, 4)

    def _describe(self, decisions: Decisions, x: float, y: float) -> list[str]:
        bins = decisions.calibration
        at = int(np.abs(bins.predicted - x).argmin())
        return [
            f"{bins.counts[at]:,} predicted at about {bins.predicted[at]:.1%}",
            f"observed  {bins.observed[at]:.1%}",
            f"95% interval  {bins.low[at]:.1%} to {bins.high[at]:.1%}",
        ]
