"""Weighted points with some stumps' cuts across them."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui.plots.map_plot import MapScene
from gui.plots.marks import draw_dot, draw_text
from gui.plots.plot import Layer
from gui.plots.round_map import RoundMap
from gui.plots.ticks import no_ticks
from gui.widgets import theme


@dataclass(frozen=True)
class Cut:
    label: str
    axis: int  # 0 for x, 1 for y
    threshold: float
    colour: str


class StumpMap(RoundMap):
    def __init__(self, name: str) -> None:
        self.cuts: Sequence[Cut] = ()
        self._labels = 0, 0
        super().__init__(name)
        self._sides = Layer(self, self._paint_sides, 0)

    def show_cuts(self, scene: MapScene, cuts: Sequence[Cut], labels: tuple[int, int]) -> None:
        """The first cut is the user's, and `labels` are the classes of its low and high sides."""
        self.set_scene(scene)
        if scene.grid.y_axis is None:
            self.name_axes("", no_ticks)
        self.cuts, self._labels = cuts, labels
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.SplitVCursor if cuts[0].axis else shapes.SplitHCursor)
        self._sides.update()

    def paint_marks(self, painter: QPainter) -> None:
        look = theme.current()
        for at, cut in reversed(list(enumerate(self.cuts))):
            start, end = self._ends(cut)
            painter.setPen(look.pen(cut.colour, 1.4, Qt.PenStyle.DashLine) if at else look.pen(cut.colour, 2))
            painter.drawLine(start, end)
        for at, cut in enumerate(self.cuts):
            start, end = self._ends(cut)
            if at:
                spot = start + (end - start) * (0.5 * at - 0.25)
                draw_text(painter, spot, cut.label, cut.colour, self.area)
            else:
                draw_dot(painter, (start + end) / 2, cut.colour, 5, hollow=True)

    def _ends(self, cut: Cut) -> tuple[QPointF, QPointF]:
        spot = self.pixel(cut.threshold, cut.threshold)
        if cut.axis:
            return QPointF(0, spot.y()), QPointF(self.area.right(), spot.y())
        return QPointF(spot.x(), 0), QPointF(spot.x(), self.area.bottom())

    def _paint_sides(self, painter: QPainter) -> None:
        if not self.cuts:
            return
        start, end = self._ends(self.cuts[0])
        low = QRectF(self.area.bottomLeft(), end if self.cuts[0].axis else start)
        high = QRectF(self.area.topRight(), start if self.cuts[0].axis else end)
        for side, label in zip((low, high), self._labels, strict=True):
            painter.fillRect(side.normalized(), theme.translucent(theme.current().class_colour(label), 0.18))
