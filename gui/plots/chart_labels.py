"""The ways to label a chart's lines directly, in place of a legend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.common.arrays import Floats
from engine.common.wording import typeset_number
from gui.plots.chart_parts import Annotation, Bars, Baseline, Colour, Mark, Part, Stroke
from gui.plots.label_placing import Placer
from gui.plots.marks import LineLabel, draw_dot, draw_line_labels, draw_text, label_size
from gui.plots.plot import Plot
from gui.plots.ticks import short_number
from gui.widgets import theme

MOST_LABELS = 4  # at rest; hovering gives the others
Named = Stroke | Baseline | Bars | Mark


class Labels:
    """Labels nothing. Each way to label is a frozen dataclass that derives from it."""

    def margin(self) -> float:
        """The pixels that it needs to the right of the axes."""
        return theme.current().pixels(11)

    def ranked(self, parts: Sequence[Part], backdrop: Sequence[Part]) -> list[Named]:
        """What it would label, the most important first."""
        return []

    def room(self, others: Sequence[Part]) -> int:
        """How many it may label at rest, beside the parts that write their own words."""
        words = [part.label for part in others if isinstance(part, Mark)]
        words += [part.text for part in others if isinstance(part, Annotation)]
        return max(1, MOST_LABELS - sum(map(bool, words)))

    def paint(
        self, painter: QPainter, plot: Plot, parts: Sequence[Part], named: Sequence[Named], done: int = 0
    ) -> None:
        """Label `named`, keeping clear of the lines in `parts`. The first `done` are on the chart already."""


def strokes_in(parts: Sequence[Part]) -> list[Stroke]:
    return [part for part in parts if isinstance(part, Stroke) and len(part.x)]


def _named_strokes(parts: Sequence[Part]) -> list[Stroke]:
    return [stroke for stroke in strokes_in(parts) if stroke.label and np.isfinite(stroke.y).any()]


def _ink(colour: Colour) -> Colour:
    """A faint line's label must still be readable."""
    return theme.current().muted if colour == theme.current().faint else colour


class _LabelsInside(Labels):
    """Each beside its line, where no other is near."""

    share: float  # where they would rather be: 0 at the left, 1 at the right

    def paint(
        self, painter: QPainter, plot: Plot, parts: Sequence[Part], named: Sequence[Named], done: int = 0
    ) -> None:
        if not named:
            return
        look, font = theme.current(), painter.font()
        lines: list[Stroke | Baseline] = [*strokes_in(parts)]
        lines += [part for part in named if isinstance(part, Baseline)]
        placer = Placer(plot.area, [self._pixels(plot, line) for line in lines], label_size(font, "")[1])
        placer.taken += self._fixed(painter, plot, named, done)
        # Baselines that only a hover shows must not move the labels that were there before it.
        waiting = sum(isinstance(part, Baseline) for part in named[done:])
        for at, part in enumerate(named):
            placer.in_sight = len(lines) - waiting * (at < done)
            if isinstance(part, Bars):
                continue
            text = self._text(plot, part)
            width = min(label_size(font, text)[0], plot.area.width())
            ink = _ink(part.colour) if isinstance(part, Stroke) else look.muted
            if isinstance(part, Mark):
                found, ink = placer.beside_point(part.spot(plot), width), look.text
            else:
                found = placer.beside_line(lines.index(part), width, self.share)
            if found and at >= done:
                draw_text(painter, found.box.center(), text, ink, plot.area.adjusted(0, -6, 0, 0))
                if found.leader:
                    painter.setPen(look.pen(look.faint if isinstance(part, Mark) else ink))
                    painter.drawLine(found.leader)

    def _fixed(self, painter: QPainter, plot: Plot, named: Sequence[Named], done: int) -> list[QRectF]:
        """Paints what has a place of its own, and returns those places. Bars are named at the top."""
        labels = [LineLabel(f"■ {part.label}", part.colour, 0) for part in named if isinstance(part, Bars)]
        edge = self.share * plot.area.width()
        return [] if done else draw_line_labels(painter, plot.area, labels, edge, self.share > 0)

    def _pixels(self, plot: Plot, line: Stroke | Baseline) -> tuple[Floats, Floats]:
        if isinstance(line, Baseline):
            return np.array([0, plot.area.width()]), np.array([plot.to_pixels(1, line.y)[1]] * 2)
        return plot.to_pixels(line.x, line.y)

    def _text(self, plot: Plot, part: Named) -> str:
        return part.label


@dataclass(frozen=True)
class LabelsAt(_LabelsInside):
    """The topmost stroke matters most."""

    share: float = 1

    def ranked(self, parts: Sequence[Part], backdrop: Sequence[Part]) -> list[Named]:
        bars = [part for part in parts[::-1] if isinstance(part, Bars) and part.label]
        baselines = [part for part in parts if isinstance(part, Baseline)]
        return [*bars, *_named_strokes(parts)[::-1], *baselines]


@dataclass(frozen=True, eq=False)
class LabelsAlong(_LabelsInside):
    """For scores, of which the last stroke matters most. A line that ends above the axes is named at their top.

    In the backdrop, what follows a label's colon is left to the hover.
    """

    show: Callable[[float], str] = short_number  # writes the value of a line that ends above the axes
    callouts: Sequence[Mark] = ()  # points on the last stroke
    warning: str = ""
    share = 1

    def ranked(self, parts: Sequence[Part], backdrop: Sequence[Part]) -> list[Named]:
        """Of the baselines, the lowest is the hardest to beat and so says most."""
        strokes, behind = _named_strokes(parts), _named_strokes(backdrop)[::-1]
        baselines = sorted((part for part in parts if isinstance(part, Baseline)), key=lambda line: line.y)
        return [*strokes[-1:], *behind[:2], *self.callouts, *strokes[:-1], *behind[2:], *baselines]

    def room(self, others: Sequence[Part]) -> int:
        return super().room(others) - bool(self.warning)

    def _fixed(self, painter: QPainter, plot: Plot, named: Sequence[Named], done: int) -> list[QRectF]:
        look, wrapped, boxes = theme.current(), Qt.TextFlag.TextWordWrap, []
        if self.warning:
            boxes.append(painter.boundingRect(plot.area.adjusted(6, 0, 0, 0), wrapped, self.warning))
        if self.warning and not done:
            painter.fillRect(boxes[0].adjusted(-3, -3, 3, 3), theme.translucent(look.card, 0.85))
            painter.setPen(QColor(look.warning))
            painter.drawText(boxes[0], wrapped, self.warning)
        for callout in self.callouts:
            callout.paint(painter, plot)
            boxes.append(QRectF(callout.spot(plot), callout.spot(plot)).adjusted(-4, -4, 4, 4))
        return boxes

    def _pixels(self, plot: Plot, line: Stroke | Baseline) -> tuple[Floats, Floats]:
        x, y = super()._pixels(plot, line)
        bottom = plot.area.height() + 0.5
        return x, np.maximum(y, -0.5) if y[-1] < 0 else np.minimum(y, bottom) if y[-1] > bottom else y

    def _text(self, plot: Plot, part: Named) -> str:
        if not isinstance(part, Stroke | Baseline):
            return part.label
        last = part.y[-1] if isinstance(part, Stroke) else part.y
        arrow = "↑" if plot.pixel(0, last).y() < 0 else "↓"
        beyond = f" {typeset_number(self.show(last))} {arrow}" if last > plot.ranges[1][1] else ""
        name = part.label.partition(":")[0]
        return name + ":" * bool(beyond and name[-1:].isdigit()) + beyond  # as in "pin 1: 1.39 ↑"


@dataclass(frozen=True)
class LabelsInMargin(Labels):
    """To the right of the axes, the first stroke mattering most. One that ends early is labelled where it ends."""

    widest: str  # it sets the room, so that new lines move nothing

    def margin(self) -> float:
        width = QFontMetricsF(theme.current().font("small")).horizontalAdvance(self.widest)
        return width + theme.current().pixels(16)

    def ranked(self, parts: Sequence[Part], backdrop: Sequence[Part]) -> list[Named]:
        return [*_named_strokes(parts)]

    def paint(
        self, painter: QPainter, plot: Plot, parts: Sequence[Part], named: Sequence[Named], done: int = 0
    ) -> None:
        look, ends = theme.current(), []
        for stroke in () if done else strokes_in(named):
            known = np.flatnonzero(np.isfinite(stroke.y))
            end = plot.pixel_within(stroke.x[known[-1]], stroke.y[known[-1]])
            if end.x() > 0.93 * plot.area.width() or stroke.dotted:
                ends.append((end, stroke))
                if len(known) == 1 and not stroke.dotted:
                    draw_dot(painter, end, stroke.colour, 3)
            else:
                draw_dot(painter, end, stroke.colour)
                anchor = end + QPointF(2, 13) * look.scale
                draw_text(painter, anchor, stroke.label, _ink(stroke.colour), plot.area, 0)
        ends.sort(key=lambda ending: ending[0].y())
        labels = [LineLabel(stroke.label, _ink(stroke.colour), end.y()) for end, stroke in ends]
        room, edge = plot.area.adjusted(0, -6, self.margin(), 6), plot.area.right() + look.pixels(11)
        for box, (end, stroke) in zip(draw_line_labels(painter, room, labels, edge, 0), ends, strict=True):
            if abs(box.center().y() - end.y()) > 2:  # a neighbour has pushed it off its line
                painter.setPen(look.pen(stroke.colour))
                start = QPointF(plot.area.right() + 2, end.y())
                painter.drawLine(start, QPointF(box.left(), box.center().y()))
