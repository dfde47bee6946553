"""One tree's map, with a line for each of its splits."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats
from engine.display.boundaries import class_edges
from gui.plots.map_plot import MapPlot
from gui.plots.marks import draw_dot
from gui.plots.round_map import RoundMap
from gui.widgets import theme

_VEIL = 0.8


@dataclass(frozen=True, eq=False)
class CutLines:
    ends: Floats  # (lines, axes, 2). Over one feature they run from top to bottom
    colour: str
    width: float = 1
    has_handle: bool = False


class TreeMap(RoundMap):
    describe = MapPlot.describe

    def __init__(self, name: str) -> None:
        self.lines: list[CutLines] = []
        self._outline: Floats | None = None  # of the lit region
        super().__init__(name)
        self.veil_colour = theme.current().card

    def light(self, region: Floats | None) -> None:
        if region is not self.region:
            self._outline = None if region is None else class_edges((region > 1e-9).astype(np.int64))
            super().light(region)

    def set_lines(self, lines: list[CutLines]) -> None:
        self.lines = lines
        self.refresh()

    def paint_marks(self, painter: QPainter) -> None:
        look = theme.current()
        painter.save()
        painter.setOpacity(_VEIL)
        super().paint_marks(painter)
        painter.setOpacity(1)
        if self._outline is not None:
            self.draw_edges(painter, self._outline, look.pen(look.accent, 2))
        for lines in self.lines:
            segments = self._in_pixels(lines.ends)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            if lines.width > 1:  # a rim keeps it in sight on any colour
                painter.setPen(look.pen(look.card, lines.width + 2))
                painter.drawLines(segments)
            painter.setPen(look.pen(lines.colour, lines.width))
            painter.drawLines(segments)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for segment in segments if lines.has_handle else ():
                draw_dot(painter, segment.center(), lines.colour, 5.5, hollow=True)
        painter.restore()

    def _in_pixels(self, ends: Floats) -> list[QLineF]:
        """Those that lie beyond the axes are left out."""
        heights = ends[:, 1] if ends.shape[1] == 2 else np.tile(self.ranges[1], (len(ends), 1))
        x, y = self.to_pixels(ends[:, 0], heights)
        rows = np.column_stack([x[:, 0], y[:, 0], x[:, 1], y[:, 1]])
        size = np.tile(self.area.size().toTuple(), 2)
        return [QLineF(*row) for row in rows[((rows > -1) & (rows < size + 1)).all(axis=1)].tolist()]
