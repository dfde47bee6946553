"""A small table of plain text that is cheap to refill on every frame."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy

from gui.widgets import theme
from gui.widgets.basic import set_tip


@dataclass(frozen=True)
class Cells:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def _fitted(wanted: list[int], room: int) -> list[int]:
    """Spare room is shared evenly. A shortage falls on the widest columns, so that numbers stay whole."""
    if sum(wanted) <= room:
        return [own + (room - sum(wanted)) // len(wanted) for own in wanted]
    ordered = sorted(wanted)
    most = max((room - sum(ordered[:at])) // (len(ordered) - at) for at in range(len(ordered)))
    return [min(own, most) for own in wanted]


class TextTable(QAbstractScrollArea):
    row_picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells = Cells([], [])
        self.chosen: int | None = None
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFont(theme.current().font("small"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.viewport().setMouseTracking(True)
        self.line = self.fontMetrics().height() + 3

    def show_rows(self, count: int) -> None:
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight((count + 1) * self.line + 1)

    def set_cells(self, cells: Cells, chosen: int | None) -> None:
        if (cells, chosen) != (self.cells, self.chosen):
            self.cells, self.chosen = cells, chosen
            self.setAccessibleDescription("; ".join(map(", ".join, (cells.headings, *cells.rows))))
            self._fit_scroll()
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, first, width = theme.current(), self.verticalScrollBar().value(), self.viewport().width()
        rows = [self.cells.headings, *self.cells.rows[first : first + self._room() + 1]]
        measure = self.fontMetrics().horizontalAdvance
        widths = _fitted([max(map(measure, own)) + 10 for own in zip(*rows, strict=True)], width)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(look.card))
            painter.fillRect(0, self.line - 1, width, 1, QColor(look.border))
            if self.chosen is not None and self.chosen >= first:
                painter.fillRect(
                    0, (self.chosen - first + 1) * self.line, width, self.line, QColor(look.border)
                )
            for at, texts in enumerate(rows):
                painter.setPen(QColor(look.text if at else look.muted))
                self._paint_row(painter, at * self.line, texts, widths)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (at := self._row_at(event)) is not None:
            self.row_picked.emit(at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._row_at(event)
        set_tip(self.viewport(), "" if at is None else "   ".join(self.cells.rows[at]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down) or not self.cells.rows:
            event.ignore()
            return
        bar, step = self.verticalScrollBar(), 1 if event.key() == Qt.Key.Key_Down else -1
        if self.chosen is None:
            bar.setValue(bar.value() + step)
        at = 0 if self.chosen is None else min(max(self.chosen + step, 0), len(self.cells.rows) - 1)
        if self.chosen is not None:
            bar.setValue(min(max(bar.value(), at + 1 - self._room()), at))
        self.row_picked.emit(at)

    def _paint_row(self, painter: QPainter, top: int, texts: Sequence[str], widths: list[int]) -> None:
        left = 3
        for text, width in zip(texts, widths, strict=True):
            shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width - 4)
            painter.drawText(QRect(left, top, width, self.line), Qt.AlignmentFlag.AlignVCenter, shown)
            left += width

    def _row_at(self, event: QMouseEvent) -> int | None:
        line = int(event.position().y()) // self.line
        at = line - 1 + self.verticalScrollBar().value()
        return at if line > 0 and at < len(self.cells.rows) else None

    def _room(self) -> int:
        return max(1, self.viewport().height() // self.line - 1)

    def _fit_scroll(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, len(self.cells.rows) - self._room()))
        self.verticalScrollBar().setPageStep(self._room())
