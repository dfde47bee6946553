"""Scores against member count, with each line labelled where it runs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.metrics import Metric
from gui.plots.marks import LineLabel, draw_curve, draw_dot, draw_line_labels, draw_text
from gui.plots.plot import Layer, Plot
from gui.plots.ticks import log_ticks, number_ticks, percent_ticks, short_number, whole_ticks
from gui.widgets import theme


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    values: Floats  # entry k is for k + 1 members
    colour: str
    width: float = 2
    style: Qt.PenStyle = Qt.PenStyle.SolidLine

    def same_as(self, other: "Series") -> bool:
        looks_alike = (self.label, self.colour, self.width) == (other.label, other.colour, other.width)
        return looks_alike and np.array_equal(self.values, other.values, equal_nan=True)


def exact_score(metric: Metric) -> Callable[[float], str]:
    return (
        (lambda score: f"{score:.2%}") if metric.name == "error" else (lambda score: short_number(score, 5))
    )


class CurvePlot(Plot):
    """The last series is the one that matters most: it is drawn on top, and carries the best round."""

    position_picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.series: Sequence[Series] = ()
        self.ghosts: Sequence[Series] = ()
        self.levels: dict[str, float] = {}
        self.best: int | None = None
        self.note = ""
        self.position = 0
        self._is_logarithmic, self._member_name = False, "round"
        self._metric: Metric | None = None
        self._lines = Layer(self, self._paint_lines, 0, cached=True)
        self._ghost_lines = Layer(self, self._paint_ghosts, -1, cached=True)
        self._ghost_lines.hide()
        self._labels = Layer(self, self._paint_labels, 90, cached=True)
        self._veil = Layer(self, self._paint_veil, 50)
        self.pressed.connect(self._pick)
        self.dragged.connect(self._pick)

    def set_scales(
        self, metric: Metric, target: str, top: float, member_name: str, count: int, log: bool
    ) -> None:
        self._metric, self._is_logarithmic, self._member_name = metric, log, member_name
        ticks = log_ticks if log else whole_ticks, percent_ticks if metric.name == "error" else number_ticks
        self.set_axes("round" if member_name == "round" else "trees", metric.titled(target), *ticks)
        self.set_ranges((0, math.log10(max(2, count))) if log else (0, count), (0, top))

    def set_lines(
        self, series: Sequence[Series], levels: dict[str, float], best: int | None, note: str = ""
    ) -> None:
        """`levels` are baselines: scores that do not depend on the count. `note` says why the lines end early."""
        is_same = len(series) == len(self.series) and all(map(Series.same_as, series, self.series))
        if not is_same or (levels, best, note) != (self.levels, self.best, self.note):
            self.series, self.levels, self.best, self.note = series, levels, best, note
            self.setAccessibleDescription(note)
            self._lines.update()
            self._labels.update()

    def set_ghosts(self, ghosts: Sequence[Series]) -> None:
        """Earlier curves, behind the others. Their own layer is not painted again as those change."""
        if len(ghosts) != len(self.ghosts) or not all(map(Series.same_as, ghosts, self.ghosts)):
            self.ghosts = ghosts
            self._ghost_lines.setVisible(bool(ghosts))
            self._ghost_lines.update()
            self._labels.update()

    def set_position(self, position: int) -> None:
        if position != self.position:
            self.position = position
            self.refresh()

    def count_at(self, x: float) -> int:
        return max(0, round(10 ** min(x, 9) if self._is_logarithmic else x))

    def describe(self, x: float, y: float) -> list[str]:
        count = self._hovered_count(x)
        if not count or self._metric is None:
            return []
        show = exact_score(self._metric)
        scores = [
            (own.label, own.values[min(count, len(own.values)) - 1])
            for own in (*self.series[::-1], *self.ghosts)
            if len(own.values)
        ]
        heading = f"round {count:,}" if self._member_name == "round" else counted(count, "tree")
        return [heading, *(f"{label}  {show(score)}" for label, score in (*scores, *self.levels.items()))]

    def paint_marks(self, painter: QPainter) -> None:
        if self.position < self._length():
            self._paint_dots(painter, self.position)
        if self.pointer is not None:
            self._paint_dots(painter, self._hovered_count(self.place(self.pointer)[0]))

    def _paint_veil(self, painter: QPainter) -> None:
        """What lies beyond the timeline's position is only hinted at."""
        if self.position < self._length():
            look, future = theme.current(), self.area.adjusted(0, -1, 3, 3)
            future.setLeft(self.pixel(self._along(max(self.position, int(self._is_logarithmic))), 0).x())
            painter.fillRect(future, theme.translucent(look.card, 0.62))
            painter.setPen(look.pen(look.faint))
            painter.drawLine(future.topLeft(), future.bottomLeft())

    def _length(self) -> int:
        return max((len(own.values) for own in self.series), default=0)

    def _hovered_count(self, x: float) -> int:
        return min(max(1, self.count_at(x)), max([self._length(), *(len(own.values) for own in self.ghosts)]))

    def _along(self, counts: Any) -> Any:
        return np.log10(counts) if self._is_logarithmic else counts

    def _pick(self, x: float, y: float) -> None:
        self.position_picked.emit(self.count_at(x))

    def _paint_dots(self, painter: QPainter, count: int) -> None:
        for own in self.series:
            if 0 < count <= len(own.values) and own.values[count - 1] <= self.ranges[1][1]:
                draw_dot(painter, self.pixel(self._along(count), own.values[count - 1]), own.colour)

    def _paint_lines(self, painter: QPainter) -> None:
        look = theme.current()
        painter.setPen(look.pen(look.faint, 1, Qt.PenStyle.DotLine))
        for level in self.levels.values():
            if level <= self.ranges[1][1]:
                height = round(self.pixel(0, level).y()) + 0.5
                painter.drawLine(QPointF(0, height), QPointF(self.area.width(), height))
        self._paint_series(painter, self.series)
        if self._length() == 1:
            self._paint_dots(painter, 1)

    def _paint_series(self, painter: QPainter, series: Sequence[Series]) -> None:
        painter.save()
        painter.setClipRect(self.area.adjusted(-3, 0, 3, 3))
        for own in series:
            across, down = self.to_pixels(self._along(np.arange(1, len(own.values) + 1)), own.values)
            draw_curve(painter, across, down, theme.current().pen(own.colour, own.width, own.style))
        painter.restore()

    def _paint_ghosts(self, painter: QPainter) -> None:
        self._paint_series(painter, self.ghosts)
        for own in self.ghosts:
            draw_dot(painter, self._end_of(own), own.colour, 2.5, hollow=True)

    def _label_ghosts(self, painter: QPainter, start: int) -> list[Series]:
        """Labels those that end early, and returns the rest. What follows a label's colon is left to the hover."""
        named = [replace(own, label=own.label.partition(":")[0]) for own in self.ghosts]
        for own in named:
            if len(own.values) <= start:
                place = self._end_of(own) + QPointF(2, 8) * theme.current().scale
                draw_text(painter, place, own.label, own.colour, self.area, 0)
        return [own for own in named if len(own.values) > start]

    def _end_of(self, own: Series) -> QPointF:
        return self.pixel(self._along(len(own.values)), min(own.values[-1], self.ranges[1][1]))

    def _paint_labels(self, painter: QPainter) -> None:
        """Each label goes over or under the last stretch of its line, whichever has more room."""
        look, top, start = theme.current(), self.ranges[1][1], self.count_at(0.7 * self.ranges[0][1])
        lines = (*self.series, *self._label_ghosts(painter, start))
        endings = [(own.label, own.colour, own.values[min(start, len(own.values) - 1) :]) for own in lines]
        endings += [(label, look.muted, np.array([level])) for label, level in self.levels.items()]
        endings = sorted(
            (own for own in endings if np.isfinite(own[2][-1:]).any()), key=lambda own: -own[2][-1]
        )
        ends, labels = np.sort([0, 2 * top, *(values[-1] for _, _, values in endings)]), []
        for text, colour, values in endings:
            at = min(max(1, int(np.searchsorted(ends, values[-1]))), len(ends) - 2)
            is_under = min(ends[at + 1] - ends[at], 0.2 * top) < min(ends[at] - ends[at - 1], 0.2 * top)
            edge, lift = (np.nanmin(values), 8) if is_under else (np.nanmax(values), -8)
            beyond = f" {self._metric.show(values[-1])} ↑" if values[-1] > top and self._metric else ""
            labels.append(LineLabel(text + beyond, colour, self.pixel(0, edge).y() + look.pixels(lift)))
        free = self.area.adjusted(0, self._paint_note(painter), 0, 0)
        self._paint_best(painter, free, draw_line_labels(painter, free, labels, self.area.right(), 1))

    def _paint_note(self, painter: QPainter) -> float:
        """Returns the height that it took."""
        if not self.note:
            return 0
        look, wrapped = theme.current(), Qt.TextFlag.TextWordWrap
        box = painter.boundingRect(self.area.adjusted(6, 0, 0, 0), wrapped, self.note)
        painter.fillRect(box.adjusted(-3, -3, 3, 3), theme.translucent(look.card, 0.85))
        painter.setPen(QColor(look.warning))
        painter.drawText(box, wrapped, self.note)
        return box.height() + 4

    def _paint_best(self, painter: QPainter, free: QRectF, taken: list[QRectF]) -> None:
        """Its label stands over the line, or as near to there as the other labels allow."""
        if self.best is None or self._length() < 2:
            return
        look, main, text = theme.current(), self.series[-1], f"best: round {self.best:,}"
        spot = self.pixel(self._along(self.best), min(main.values[self.best - 1], self.ranges[1][1]))
        width = painter.fontMetrics().horizontalAdvance(text)
        left = max(6, min(spot.x(), self.area.width() - width - look.pixels(74)))
        beneath = main.values[min(self.count_at(self.place(QPointF(left + 8, 0))[0]), len(main.values) - 1) :]
        height = min(spot.y() - look.pixels(50), self.pixel(0, beneath.max()).y() - look.pixels(14))
        line = painter.fontMetrics().height()
        heights = sorted(
            np.arange(free.top() + line, free.bottom() - line, 3).tolist(), key=lambda own: abs(own - height)
        )
        clear = (
            own
            for own in heights
            if not any(map(QRectF(left, own - line / 2, width + 4, line).intersects, taken))
        )
        box = draw_text(painter, QPointF(left, next(clear, height)), text, look.text, free, 0)
        painter.setPen(look.pen(look.faint))
        foot = box.bottom() + 1 if spot.y() > box.center().y() else box.top()
        painter.drawLine(QPointF(min(max(spot.x(), box.left() + 8), box.right() - 8), foot), spot)
        draw_dot(painter, spot, main.colour, 4, hollow=True)
