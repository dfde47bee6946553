"""One row's distance behind the leader, on a scale that a table's rows share."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.evidence.judging.standings import Standing
from gui.plots.marks import draw_dot, draw_text
from gui.plots.plot import Range
from gui.plots.ticks import number_ticks, round_up
from gui.widgets import theme


def scale_for(standings: Sequence[Standing]) -> Range:
    ends = [0, *(end for gap in standings for end in (gap.low, gap.behind, gap.high) if math.isfinite(end))]
    reach = round_up(max(map(abs, ends)) or 0.01)
    return min(-0.1 * reach, 1.1 * min(ends)), reach


def draw_standing(painter: QPainter, box: QRectF, standing: Standing, scale: Range, colour: str) -> None:
    look, zero = theme.current(), round(_spot(box, scale, 0).x()) + 0.5
    painter.setPen(look.pen(look.faint))
    painter.drawLine(QPointF(zero, box.top()), QPointF(zero, box.bottom()))
    if math.isfinite(standing.low):
        painter.setPen(look.pen(colour, 2))
        painter.drawLine(_spot(box, scale, standing.low), _spot(box, scale, standing.high))
    draw_dot(painter, _spot(box, scale, standing.behind), colour, 4.5)


def draw_scale(painter: QPainter, box: QRectF, scale: Range, unit: float) -> None:
    look, (low, high) = theme.current(), scale
    painter.setFont(look.font("small"))
    for value, text in number_ticks(low * unit, high * unit, max(2, int(box.width()) // look.pixels(48))):
        draw_text(painter, _spot(box, scale, value / unit), text, look.muted, box)


def _spot(box: QRectF, scale: Range, value: float) -> QPointF:
    (low, high), margin = scale, theme.current().pixels(10)
    share = min(max((value - low) / (high - low), 0), 1)
    return QPointF(box.left() + margin + share * (box.width() - 2 * margin), box.center().y())
