from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF

from gui.plots.chart import Chart, Drawing
from gui.plots.ticks import Ticks, log_ticks
from gui.state.session import Session
from gui.views.rounds.options import LOG_ROUNDS


def _stretched(count: Any, last: float) -> Any:
    """Logarithmic, but with a place for round 0, and with the same ends."""
    return last * np.log1p(count) / np.log1p(last)


def _stretched_ticks(low: float, high: float, most: int) -> Ticks:
    return [(0, "0"), *((_stretched(10**at, high), text) for at, text in log_ticks(0, np.log10(high), most))]


class TimelineChart(Chart):
    """A chart over the rounds, on which a press moves the timeline."""

    def __init__(self, name: str, session: Session) -> None:
        self._session, self._is_stretched = session, False
        super().__init__(name)
        self.pressed.connect(self._go_to)
        self.dragged.connect(self._go_to)

    def set_drawing(self, drawing: Drawing) -> None:
        self._is_stretched = self._session.option(LOG_ROUNDS, False)
        across = replace(drawing.across, ticks=_stretched_ticks) if self._is_stretched else drawing.across
        super().set_drawing(replace(drawing, across=across))

    def to_pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        return super().to_pixels(_stretched(x, self.ranges[0][1]) if self._is_stretched else x, y)

    def place(self, pixel: QPointF) -> tuple[float, float]:
        (x, y), last = super().place(pixel), self.ranges[0][1]
        return float(np.expm1(min(x / last, 1) * np.log1p(last))) if self._is_stretched else x, y

    def _go_to(self, x: float, y: float) -> None:
        self._session.set_position(round(x))
