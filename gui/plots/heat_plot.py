"""A table of scores as coloured cells, which the mouse or the keyboard can pick."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter

from engine.common.arrays import Flags, Floats
from gui.plots.colours import ramp, shades, tint
from gui.plots.marks import draw_dot, draw_readout
from gui.plots.plot import Layer, Plot, Range
from gui.plots.points import draw_symbol
from gui.plots.ticks import Ticker, Ticks
from gui.widgets import theme

Cell = tuple[int, int]  # row from the bottom, and column
Place = tuple[float, float]  # x and y, in cells: a cell's middle is a whole number
_MOVES: dict[int, Cell] = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Down: (-1, 0),
    Qt.Key.Key_Up: (1, 0),
}


@dataclass(frozen=True, eq=False)
class Heat:
    scores: Floats  # (rows, columns); NaN leaves a cell blank
    scale: Range  # the scores that get the strongest and the faintest colour
    colour: str
    outlined: Flags | None
    best: Cell | None
    valley: Sequence[Place]
    current: Place
    current_is_beyond: bool  # so it is drawn at the edge
    describe: Callable[[int, int], list[str]]


def heat_colours(colour: str) -> tuple[str, str]:
    """From the best score to the worst."""
    return tint(colour, 0.85), tint(colour, 0.06)


def cell_ticks(labels: Sequence[str], favoured: Sequence[Sequence[str]] = ()) -> Ticker:
    """Every cell's label if there is room, or else the first of the favoured selections that fits."""

    def ticks(low: float, high: float, most: int) -> Ticks:
        every = [(float(at), label) for at, label in enumerate(labels)]
        selections = ([tick for tick in every if tick[1] in selection] for selection in (labels, *favoured))
        fitting = (shown for shown in selections if len(shown) <= 2 * most)
        return next(fitting, every[:: -len(labels) // (2 * most)])

    return ticks


def draw_current(painter: QPainter, centre: QPointF, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
    look = theme.current()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (look.pen(look.card, 5), look.pen(look.text, 2, style)):
        painter.setPen(pen)
        painter.drawEllipse(centre, look.pixels(7), look.pixels(7))


def draw_best(painter: QPainter, centre: QPointF) -> None:
    look = theme.current()
    draw_symbol(painter, centre, "star", look.pixels(12), look.text, look.card)


def draw_valley(painter: QPainter, pixels: Sequence[QPointF]) -> None:
    look = theme.current()
    for pen in (look.pen(theme.translucent(look.text, 0.35), 3), look.pen(look.card, 1.6)):
        painter.setPen(pen)
        painter.drawPolyline(pixels)
    for pixel in pixels:
        draw_dot(painter, pixel, look.text, 2.2)


class HeatPlot(Plot):
    """The arrow keys move a cursor, and Enter or Space picks its cell."""

    picked = Signal(int, int)  # by the keyboard; for the mouse, see `pressed` and `cell_at`

    def __init__(self, name: str) -> None:
        super().__init__(name, grid=False)
        self.heat: Heat | None = None
        self.cursor_cell: Cell | None = None
        self._cells = Layer(self, self._paint_cells, 0, cached=True)

    def set_heat(self, heat: Heat) -> None:
        self.heat, (rows, columns) = heat, heat.scores.shape
        self.set_ranges((-0.5, columns - 0.5), (-0.5, rows - 0.5))
        if self.cursor_cell:
            self.cursor_cell = self.cell_at(*self.cursor_cell[::-1])
        self._cells.update()
        self.refresh()

    def cell_at(self, x: float, y: float) -> Cell:
        rows, columns = self.heat.scores.shape if self.heat else (1, 1)
        return min(max(round(y), 0), rows - 1), min(max(round(x), 0), columns - 1)

    def describe(self, x: float, y: float) -> list[str]:
        return self.heat.describe(*self.cell_at(x, y)) if self.heat else []

    def paint_marks(self, painter: QPainter) -> None:
        cell = self.cursor_cell if self.pointer is None else self.cell_at(*self.place(self.pointer))
        if self.heat is None or cell is None:
            return
        look = theme.current()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (look.pen(look.card, 4), look.pen(look.accent, 2)):
            painter.setPen(pen)
            painter.drawRect(self._box(*cell))
        if self.pointer is None:
            draw_readout(painter, self.area, self._box(*cell).center(), self.heat.describe(*cell))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.heat:
            self._move_cursor(*self.heat.current)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.cursor_cell = None
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, column = self.cursor_cell or self.cell_at(*(self.heat.current if self.heat else (0, 0)))
        if self.heat and event.key() in _MOVES:
            rows, columns = _MOVES[event.key()]
            self._move_cursor(column + columns, row + rows)
        elif self.heat and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.picked.emit(row, column)
        else:
            event.ignore()

    def _move_cursor(self, x: float, y: float) -> None:
        self.cursor_cell = self.cell_at(x, y)
        self.setAccessibleDescription(". ".join(self.describe(x, y)))
        self.refresh()

    def _box(self, row: int, column: int) -> QRectF:
        """On whole pixels, so that neighbours leave no seam."""
        corners = self.pixel(column - 0.5, row + 0.5), self.pixel(column + 0.5, row - 0.5)
        return QRectF(*(QPointF(corner.toPoint()) for corner in corners))

    def _paint_cells(self, painter: QPainter) -> None:
        if (heat := self.heat) is None:
            return
        look, known = theme.current(), np.isfinite(heat.scores)
        colours = ramp(heat_colours(heat.colour))[shades(np.where(known, heat.scores, 0), *heat.scale)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(self.area, QColor(look.shade))
        for row, column in np.argwhere(known).tolist():
            painter.fillRect(self._box(row, column), QColor(*colours[row, column].tolist()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if heat.outlined is not None:
            pen = look.pen(look.text, 2)
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(pen)
            painter.drawLines(self._outline(heat.outlined))
        draw_valley(painter, [self.pixel(*place) for place in heat.valley])
        if heat.best:
            draw_best(painter, self.pixel(*heat.best[::-1]))
        style = Qt.PenStyle.DotLine if heat.current_is_beyond else Qt.PenStyle.SolidLine
        draw_current(painter, self.pixel(*heat.current), style)

    def _outline(self, cells: Flags) -> list[QLineF]:
        """The edges between a cell that is in and one that is out."""
        padded = np.pad(cells, 1)
        sides = (self._box(*cell) for cell in np.argwhere(np.diff(padded[1:-1], axis=1)).tolist())
        floors = (self._box(*cell) for cell in np.argwhere(np.diff(padded[:, 1:-1], axis=0)).tolist())
        return [
            *(QLineF(box.topLeft(), box.bottomLeft()) for box in sides),
            *(QLineF(box.bottomLeft(), box.bottomRight()) for box in floors),
        ]
