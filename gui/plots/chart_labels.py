"""The ways to label a chart's lines directly, in place of a legend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.common.arrays import Floats
from gui.plots.chart_parts import Bars, Baseline, Mark, Part, Stroke
from gui.plots.marks import LineLabel, draw_dot, draw_line_labels, draw_text
from gui.plots.plot import Plot
from gui.plots.ticks import short_number
from gui.widgets import theme


class Labels:
    """Labels nothing. Each way to label is a frozen dataclass that derives from it."""

    def margin(self) -> float:
        """The pixels that it needs to the right of the axes."""
        return theme.current().pixels(11)

    def paint(self, painter: QPainter, plot: Plot, parts: Sequence[Part], backdrop: Sequence[Part]) -> None:
        pass


def strokes_in(parts: Sequence[Part]) -> list[Stroke]:
    return [part for part in parts if isinstance(part, Stroke) and len(part.x)]


def _by_height(labels: list[LineLabel]) -> list[LineLabel]:
    return sorted(labels, key=lambda label: label.height)


@dataclass(frozen=True)
class LabelsAt(Labels):
    """In one column inside the axes, each just over its line. Bars are named at the top."""

    share: float = 1  # 0 at the left, 1 at the right

    def paint(self, painter: QPainter, plot: Plot, parts: Sequence[Part], backdrop: Sequence[Part]) -> None:
        look, edge = theme.current(), self.share * plot.area.width()
        x = plot.place(QPointF(edge, 0))[0]
        bars = [part for part in parts[::-1] if isinstance(part, Bars) and part.label]
        labels = [LineLabel(f"■ {part.label}", part.colour, 0) for part in bars]
        for stroke in strokes_in(parts):
            if stroke.label:
                colour = look.muted if stroke.colour == look.faint else stroke.colour
                height = plot.pixel(x, np.interp(x, stroke.x, stroke.y)).y() - look.pixels(9)
                labels.append(LineLabel(stroke.label, colour, height))
        draw_line_labels(painter, plot.area, _by_height(labels), edge, self.share > 0)


@dataclass(frozen=True)
class LabelsInMargin(Labels):
    """To the right of the axes. A line that ends early is labelled where it ends."""

    widest: str  # it sets the room, so that new lines move nothing

    def margin(self) -> float:
        width = QFontMetricsF(theme.current().font("small")).horizontalAdvance(self.widest)
        return max(super().margin(), width + 10)

    def paint(self, painter: QPainter, plot: Plot, parts: Sequence[Part], backdrop: Sequence[Part]) -> None:
        labels = []
        for stroke in strokes_in(parts):
            if not len(known := np.flatnonzero(np.isfinite(stroke.y))):
                continue
            end = plot.pixel(stroke.x[known[-1]], stroke.y[known[-1]])
            if end.x() > 0.93 * plot.area.width() or stroke.dotted:
                labels.append(LineLabel(stroke.label, stroke.colour, end.y()))
                if len(known) == 1 and not stroke.dotted:
                    draw_dot(painter, end, stroke.colour, 3)
            else:
                end.setY(max(0, end.y()))
                draw_dot(painter, end, stroke.colour)
                anchor = end + QPointF(2, 13) * theme.current().scale
                draw_text(painter, anchor, stroke.label, stroke.colour, plot.area, 0)
        room = plot.area.adjusted(0, -6, self.margin(), 6)
        draw_line_labels(painter, room, _by_height(labels), plot.area.right() + 5, 0)


@dataclass(frozen=True, eq=False)
class LabelsAlong(Labels):
    """Over or under the last stretch of each line, whichever has more room, on an axis that starts at zero.

    In the backdrop, what follows a label's colon is left to the hover.
    """

    show: Callable[[float], str] = short_number  # writes the value of a line that ends above the axes
    callouts: Sequence[Mark] = ()  # points on the last stroke, whose labels keep clear of it and of the rest
    warning: str = ""

    def paint(self, painter: QPainter, plot: Plot, parts: Sequence[Part], backdrop: Sequence[Part]) -> None:
        look, strokes, start = theme.current(), strokes_in(parts), 0.7 * plot.area.width()
        endings = [(stroke.label, stroke.colour, _beyond(stroke, plot, start)) for stroke in strokes]
        for stroke in strokes_in(backdrop):
            name = stroke.label.partition(":")[0]
            if _nearest(stroke, plot, start) == len(stroke.x) - 1:
                anchor = plot.pixel_within(stroke.x[-1], stroke.y[-1]) + QPointF(2, 8) * look.scale
                draw_text(painter, anchor, name, stroke.colour, plot.area, 0)
            else:
                endings.append((name, stroke.colour, _beyond(stroke, plot, start)))
        baselines = (part for part in parts if isinstance(part, Baseline))
        endings += [(baseline.label, look.muted, np.array([baseline.y])) for baseline in baselines]
        free = plot.area.adjusted(0, self._paint_warning(painter, plot.area), 0, 0)
        taken = draw_line_labels(painter, free, self._placed(plot, endings), plot.area.right(), 1)
        for callout in self.callouts:
            taken.append(_paint_callout(painter, plot, callout, strokes[-1], free, taken))

    def _placed(self, plot: Plot, endings: list[tuple[str, str | QColor, Floats]]) -> list[LineLabel]:
        endings = [ending for ending in endings if np.isfinite(ending[2][-1])]
        top, labels = plot.ranges[1][1], []
        ends = np.sort([0, 2 * top, *(values[-1] for _, _, values in endings)])
        for text, colour, values in sorted(endings, key=lambda ending: -ending[2][-1]):
            at = min(max(1, int(np.searchsorted(ends, values[-1]))), len(ends) - 2)
            is_under = min(ends[at + 1] - ends[at], 0.2 * top) < min(ends[at] - ends[at - 1], 0.2 * top)
            edge, lift = (np.nanmin(values), 8) if is_under else (np.nanmax(values), -8)
            above = f" {self.show(values[-1])} ↑" if values[-1] > top else ""
            height = plot.pixel(0, edge).y() + theme.current().pixels(lift)
            labels.append(LineLabel(text + above, colour, height))
        return labels

    def _paint_warning(self, painter: QPainter, area: QRectF) -> float:
        """Returns the height that it took."""
        if not self.warning:
            return 0
        look, wrapped = theme.current(), Qt.TextFlag.TextWordWrap
        box = painter.boundingRect(area.adjusted(6, 0, 0, 0), wrapped, self.warning)
        painter.fillRect(box.adjusted(-3, -3, 3, 3), theme.translucent(look.card, 0.85))
        painter.setPen(QColor(look.warning))
        painter.drawText(box, wrapped, self.warning)
        return box.height() + 4


def _nearest(stroke: Stroke, plot: Plot, pixel: float) -> int:
    return int(np.abs(stroke.x - plot.place(QPointF(pixel, 0))[0]).argmin())


def _beyond(stroke: Stroke, plot: Plot, pixel: float) -> Floats:
    """Its values to the right of a pixel, or else its last."""
    return stroke.y[min(_nearest(stroke, plot, pixel) + 1, len(stroke.y) - 1) :]


def _paint_callout(
    painter: QPainter, plot: Plot, mark: Mark, stroke: Stroke, free: QRectF, taken: list[QRectF]
) -> QRectF:
    """Its label stands over the line, or as near to there as the other labels allow."""
    look, spot = theme.current(), plot.pixel_within(mark.x, mark.y or 0)
    width, line = painter.fontMetrics().horizontalAdvance(mark.label), painter.fontMetrics().height()
    left = max(6, min(spot.x(), plot.area.width() - width - look.pixels(74)))
    crest = plot.pixel(0, _beyond(stroke, plot, left + 8).max()).y()
    wish = min(spot.y() - look.pixels(50), crest - look.pixels(14))
    heights = np.arange(free.top() + line, free.bottom() - line, 3).tolist()
    heights.sort(key=lambda y: abs(y - wish))
    room = QRectF(left, -line / 2, width + 4, line)
    clear = (y for y in heights if not any(map(room.translated(0, y).intersects, taken)))
    box = draw_text(painter, QPointF(left, next(clear, wish)), mark.label, look.text, free, 0)
    painter.setPen(look.pen(look.faint))
    foot = box.bottom() + 1 if spot.y() > box.center().y() else box.top()
    painter.drawLine(QPointF(min(max(spot.x(), box.left() + 8), box.right() - 8), foot), spot)
    mark.paint(painter, plot)
    return box
