"""Cross-validation: each candidate's score on every fold, and how many folds it won."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.evidence.choosing.cross_validation import Stability
from gui.plots.curve_plot import exact_score
from gui.plots.marks import draw_dot, draw_text
from gui.plots.plot import Plot
from gui.plots.ticks import no_ticks, number_ticks, percent_ticks, round_up, whole_ticks
from gui.widgets import theme

_FEWEST_LANES = 4


class _Lanes(Plot):
    """A lane for each candidate, the first at the top."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.stability: Stability | None = None

    def _show(self, stability: Stability, across: tuple[float, float]) -> None:
        self.stability, count = stability, len(stability.candidates)
        spare = max(0, _FEWEST_LANES - count) / 2
        self.set_ranges(across, (-count - spare, spare))
        self.refresh()

    def _lane_at(self, stability: Stability, y: float) -> int:
        return min(max(math.floor(-y), 0), len(stability.candidates) - 1)


class WinsPlot(_Lanes):
    def __init__(self) -> None:
        super().__init__("Folds won")
        self.set_axes("folds won (a tie is shared)", "", whole_ticks, no_ticks)

    def set_stability(self, stability: Stability) -> None:
        self._show(stability, (0, stability.planned))

    def describe(self, x: float, y: float) -> list[str]:
        if (own := self.stability) is None:
            return []
        at = self._lane_at(own, y)
        repeats = [f"whole repeats won  {own.repeat_wins[at]:.3g}"] * own.can_repeat
        return [own.candidates[at].title, f"folds won  {own.wins[at]:.3g} of {len(own.scores)}", *repeats]

    def paint_marks(self, painter: QPainter) -> None:
        if (own := self.stability) is None:
            return
        look = theme.current()
        for at, (candidate, wins) in enumerate(zip(own.candidates, own.wins, strict=True)):
            colour, bar = (
                look.models[candidate.key],
                QRectF(self.pixel(0, -at - 0.5), self.pixel(wins, -at - 0.8)),
            )
            painter.fillRect(bar, QColor(colour))
            place = bar.topLeft() + QPointF(2, -min(look.pixels(10), bar.height()))
            draw_text(painter, place, f"{candidate.title}   {wins:.3g}", colour, self.area, 0)


class FoldScoresPlot(_Lanes):
    """A fold's dots are joined while it is hovered, since folds differ more than candidates do."""

    def __init__(self) -> None:
        super().__init__("Scores on each fold")

    def set_stability(self, stability: Stability, target: str) -> None:
        metric, scores = stability.metric, stability.scores
        self.set_axes(
            metric.titled(target), "", percent_ticks if metric.name == "error" else number_ticks, no_ticks
        )
        low, high = (float(scores.min()), float(scores.max())) if scores.size else (0, 0)
        margin = round_up(0.08 * (high - low) or 0.1 * high or 0.1)
        self._show(stability, (max(low - margin, -margin / 4), high + margin))

    def describe(self, x: float, y: float) -> list[str]:
        if (own := self.stability) is None or not len(own.scores):
            return []
        fold, show = self._fold_at(own, x, y), exact_score(own.metric)
        repeat, number = divmod(fold, own.folds_per_repeat)
        scores = (
            f"{own.candidates[at].title}  {show(own.scores[fold, at])}"
            for at in own.scores[fold].argsort()[:8]
        )
        return [f"repeat {repeat + 1}, " * own.can_repeat + f"fold {number + 1}", *scores]

    def paint_marks(self, painter: QPainter) -> None:
        if (own := self.stability) is None or not len(own.scores):
            return
        look, wins = theme.current(), own.fold_wins
        if self.pointer is not None:
            fold = self._fold_at(own, *self.place(self.pointer))
            painter.setPen(look.pen(look.muted))
            painter.drawPolyline([self._spot(own, fold, at) for at in range(len(own.candidates))])
        for at, (candidate, mean) in enumerate(zip(own.candidates, own.means, strict=True)):
            colour, top = look.models[candidate.key], self.pixel(mean, -at - 0.42)
            for fold in range(len(own.scores)):
                draw_dot(
                    painter,
                    self._spot(own, fold, at),
                    colour,
                    3.5 if wins[fold, at] else 2.6,
                    not wins[fold, at],
                )
            painter.setPen(look.pen(look.text, 2))
            painter.drawLine(top, self.pixel(mean, -at - 0.88))
            place = top - QPointF(0, look.pixels(9))
            draw_text(painter, place, f"{candidate.title}: mean {own.metric.show(mean)}", colour, self.area)

    def _spot(self, own: Stability, fold: int, at: int) -> QPointF:
        return self.pixel(own.scores[fold, at], -at - 0.5 - 0.3 * (fold * 0.618 % 1))

    def _fold_at(self, own: Stability, x: float, y: float) -> int:
        at, pointer = self._lane_at(own, y), self.pixel(x, y)
        gaps = [(self._spot(own, fold, at) - pointer).manhattanLength() for fold in range(len(own.scores))]
        return int(np.argmin(gaps))
