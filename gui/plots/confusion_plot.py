"""How many cases of each class were given each class."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from gui.plots.plot import Plot
from gui.plots.ticks import level_ticks
from gui.widgets import theme


class ConfusionPlot(Plot):
    """A cell is shaded by its share of its row. Counts are written if all of them fit."""

    def __init__(self) -> None:
        super().__init__("Confusion matrix", grid=False)
        self.counts: Floats = np.zeros((0, 0))
        self._names: list[str] = []
        self._colour = ""

    def set_counts(self, counts: Floats, class_names: list[str], colour: str) -> None:
        """`colour` is for the cases that are right."""
        if class_names != self._names:
            self._names, ends = class_names, (-0.5, len(class_names) - 0.5)
            self.set_axes("predicted", "observed", level_ticks(class_names), level_ticks(class_names[::-1]))
            self.set_ranges(ends, ends)
        self.counts, self._colour = counts, colour
        self.refresh()

    def describe(self, x: float, y: float) -> list[str]:
        if not self._names:
            return []
        row, given = self.cell_in((len(self._names), len(self._names)), x, y)
        observed = len(self._names) - 1 - row
        count, total = self.counts[observed, given], self.counts[observed].sum()
        return [f"{count:,.0f} of {total:,.0f} {self._names[observed]}", f"predicted as {self._names[given]}"]

    def paint_marks(self, painter: QPainter) -> None:
        look, size = theme.current(), len(self.counts)
        if not size:
            return
        width, height = self.area.width() / size, self.area.height() / size
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        painter.setFont(look.font("figure" if size <= 3 else "small", bold=size <= 3))
        metrics = painter.fontMetrics()
        fits = metrics.horizontalAdvance(f"{self.counts.max():,.0f}") < width and metrics.ascent() < height
        for row, column in np.argwhere((self.counts > 0) | (size <= 12)).tolist():
            cell = QRectF(column * width, row * height, width, height)
            colour = self._colour if row == column else look.muted
            wash = theme.translucent(colour, 0.05 + 0.35 * shares[row, column] ** 0.5)
            painter.fillRect(cell.adjusted(1, 1, -1, -1) if size <= 12 else cell, wash)
            if fits:
                painter.setPen(QColor(look.text if self.counts[row, column] else look.faint))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"{self.counts[row, column]:,.0f}")
