"""How far each rival is behind the leader, with its 95% interval."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from engine.evidence.judging.verdict import Standing
from engine.metrics import Metric
from gui.plots.marks import draw_dot, draw_text
from gui.plots.plot import Plot
from gui.plots.ticks import no_ticks, number_ticks, round_up, short_number
from gui.widgets import theme


class GapPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Each rival's distance behind the leader", grid=False)
        self.rivals: Sequence[Standing] = ()
        self._unit = 1.0

    def set_standings(self, standings: Sequence[Standing], metric: Metric, hold_still: bool) -> None:
        self.rivals, self._unit = standings[1:], 100 if metric.name == "error" else 1
        ends = [
            self._unit * end
            for own in self.rivals
            for end in (own.low, own.behind, own.high)
            if math.isfinite(end)
        ]
        low, high = min([0, *ends]), max([0, *ends])
        self.set_axes(
            "points behind" if metric.name == "error" else f"{metric.label} behind",
            "",
            number_ticks,
            no_ticks,
        )
        across = self.ranges[0]
        if not hold_still:
            reach = round_up(max(high, -low) or 1)
            across = (-(round_up(-low) if low < -0.1 * reach else 0.1 * reach), reach)
        self.set_ranges(across, (0, max(1, len(self.rivals))))
        self.refresh()

    def describe(self, x: float, y: float) -> list[str]:
        if not self.rivals:
            return []
        own = self.rivals[min(len(self.rivals) - 1, max(0, int(len(self.rivals) - y)))]
        behind, low, high = (short_number(self._unit * value, 3) for value in (own.behind, own.low, own.high))
        return [f"{behind} behind ({low} to {high})" if math.isfinite(own.low) else f"{behind} behind"]

    def paint_marks(self, painter: QPainter) -> None:
        look, zero = theme.current(), self.pixel(0, 0).x()
        painter.setPen(look.pen(look.faint))
        painter.drawLine(QPointF(zero, 0), QPointF(zero, self.area.bottom()))
        painter.setPen(look.pen(look.border))
        painter.drawLine(self.area.bottomLeft(), self.area.bottomRight())
        for at, own in enumerate(self.rivals):
            colour, height = look.models.get(own.key, look.accent), len(self.rivals) - at - 0.72
            dot, low, high = (self._spot(value, height) for value in (own.behind, own.low, own.high))
            if math.isfinite(own.low):
                painter.setPen(look.pen(colour, 2))
                painter.drawLine(low, high)
            draw_text(
                painter, dot - QPointF(0, look.pixels(11)), own.title, colour, self.area.adjusted(0, -8, 8, 0)
            )
            draw_dot(painter, dot, colour, 4)

    def _spot(self, value: float, height: float) -> QPointF:
        low, high = self.ranges[0]
        return self.pixel(min(max(self._unit * value, low), high) if math.isfinite(value) else 0, height)
