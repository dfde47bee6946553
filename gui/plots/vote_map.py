"""Maps with a cross at the place where the trees are asked: a small one for each tree, and one for their average."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats
from gui.plots.marks import draw_text
from gui.plots.points import Look
from gui.plots.round_map import RoundMap
from gui.widgets import let_shrink, theme


class VoteMap(RoundMap):
    def __init__(self, name: str) -> None:
        self.cross: Sequence[float] = ()  # a value for each of the map's features
        self.title, self.answer, self.remark = "", ("", ""), ""
        super().__init__(name)

    def show_answer(self, cross: Sequence[float], text: str, colour: str) -> None:
        self.cross, self.answer = cross, (text, colour)
        self.refresh()

    def describe(self, x: float, y: float) -> list[str]:
        return []  # the tally is the readout

    def paint_marks(self, painter: QPainter) -> None:
        super().paint_marks(painter)
        look, inside = theme.current(), self.area.adjusted(1, 1, -1, -1)
        if self.cross and not any(map(math.isnan, self.cross)):
            self._paint_cross(painter)
        if self.curves and self._shown.grid.train.schema.classes:  # the cases lie along the top and bottom
            inside.adjust(0, 0.1 * inside.height(), 0, -0.1 * inside.height())
        answer, colour = self.answer
        if self.remark and inside.width() > look.pixels(125):
            draw_text(painter, inside.bottomLeft(), self.remark, look.muted, inside, 0)
        draw_text(painter, inside.topLeft(), self.title, look.text, inside, 0)
        if answer:
            painter.setFont(look.font("small", bold=True))
            draw_text(painter, inside.bottomRight(), answer, colour, inside, 1)

    def _paint_cross(self, painter: QPainter) -> None:
        look, centre = theme.current(), self.pixel_within(self.cross[0], self.cross[-1])
        lines = [QLineF(centre.x(), 0, centre.x(), self.area.height())]
        if len(self.cross) == 2:
            arms = QPointF(look.pixels(7), 0), QPointF(0, look.pixels(7))
            lines = [QLineF(centre - arm, centre + arm) for arm in arms]
        for colour, width in ((look.card, 2 * len(self.cross)), (look.text, len(self.cross))):
            painter.setPen(look.pen(colour, width))
            painter.drawLines(lines)


class Tile(VoteMap):
    """It has the axes of the map beside it, and so shows none."""

    top_margin = 0

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.x_axis.hide()
        self.y_axis.hide()
        self.set_right_margin(0)

    def point_size(self) -> float:
        room = self.area.width() * self.area.height() / max(len(self._shown.train.rows), 1)
        return min(max(0.35 * math.sqrt(room) / theme.current().scale, 2), 7)

    def case_look(self, symbol: str, fill: str, edge: str, hollow: bool) -> Look:
        """At this size a pale edge would look like a hole, so only the hollow points have any of that colour."""
        return super().case_look(symbol, fill, fill if edge == theme.current().card else edge, hollow)

    def paint_points(self, painter: QPainter) -> None:
        """Small points need a paler ground."""
        if self.curves is None:
            painter.fillRect(self.area, theme.translucent(theme.current().card, 0.4))
        super().paint_points(painter)

    def draw_steps(self, painter: QPainter, values: Floats, pen: QPen) -> None:
        super().draw_steps(painter, values, theme.current().pen(pen.color(), 1, pen.style()))


class Tiles(QWidget):
    """In as many columns as make them largest."""

    def __init__(self, name: str, count: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.tiles, self._places = [Tile(f"{name}, {at + 1}") for at in range(count)], count
        for tile in self.tiles:
            tile.setParent(self)
        let_shrink(self)

    def show_first(self, count: int, places: int) -> None:
        """The other places stay free, so that nothing moves as they fill."""
        if places != self._places:
            self._places = places
            self._arrange()
        for at, tile in enumerate(self.tiles):
            tile.setVisible(at < count)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        gap, count = theme.current().pixels(4), max(self._places, 1)

        def pitch(columns: int) -> tuple[int, int]:
            return (self.width() + gap) // columns, (self.height() + gap) // math.ceil(count / columns)

        columns = max(range(1, count + 1), key=lambda columns: min(pitch(columns)))
        width, height = pitch(columns)
        for at, tile in enumerate(self.tiles):
            tile.setGeometry(at % columns * width, at // columns * height, width - gap, height - gap)
