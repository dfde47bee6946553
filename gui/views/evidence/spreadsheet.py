"""The table as a spreadsheet, whose first row holds the names: one to copy from, and one to type and paste into."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QWidget

from engine.evidence.scorecards.sheets import MOST_CASES, MOST_COLUMNS
from engine.tables.numbers import parse_number
from gui.widgets import CENTRE, theme
from gui.widgets.table import Cell, Index, TableView

Place = tuple[int, int]
_KEYS = QKeySequence.StandardKey
_FEWEST_ROWS, _FEWEST_COLUMNS = 20, 4


class Spreadsheet(TableView):
    _claimed_keys: tuple[QKeySequence.StandardKey, ...] = (_KEYS.Copy,)

    def __init__(self, name: str) -> None:
        look = theme.current()
        super().__init__(name, row_height=look.pixels(24))
        self.rows: Sequence[Sequence[str]] = []
        self.problems: Mapping[Place, str] = {}
        self._bold: Collection[Place] = ()
        self.setFont(look.font())
        self.setShowGrid(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.setStyleSheet(
            f"QTableView {{ gridline-color: {look.border}; }} QHeaderView {{ background: {look.card}; }}"
            f"QHeaderView::section {{ background: {look.card}; color: {look.faint}; border: none; padding: 0 4px; }}"
        )
        self.horizontalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(look.pixels(56))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def set_rows(self, rows: Sequence[Sequence[str]], bold: Collection[Place] = ()) -> None:
        self.rows, self._bold = rows, bold
        height, width = self._shape_for(len(rows), max(map(len, rows), default=0))
        self.set_lazy_cells([""] * width, height, self._cell)

    def snug_height(self) -> int:
        """Room for every row, and for a scroll bar under them."""
        return self.verticalHeader().length() + 10

    def event(self, event: QEvent) -> bool:
        """While it has the focus, these keys are the table's and not the window's."""
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and any(map(event.matches, self._claimed_keys)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_KEYS.Copy):
            rows, columns = (sorted({place[side] for place in self._selected()}) for side in (0, 1))
            lines = ("\t".join(_inert(self.cell(row, column).text) for column in columns) for row in rows)
            QGuiApplication.clipboard().setText("\n".join(lines))
        else:
            super().keyPressEvent(event)

    def _selected(self) -> list[Place]:
        return [(index.row(), index.column()) for index in self.selectedIndexes()]

    def _shape_for(self, height: int, width: int) -> Place:
        return height, width

    def _cell(self, row: int, column: int) -> Cell:
        look, problem = theme.current(), self.problems.get((row, column), "")
        return Cell(
            self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else "",
            background=theme.translucent(look.warning, 0.3) if problem else "" if row else look.shade,
            size="body" if row else "small",
            bold=row == 0 or (row, column) in self._bold,
            align=CENTRE,
            tip=problem,
        )


def _inert(text: str) -> str:
    """Text that another spreadsheet reads as the same number or words, and never as a formula."""
    text = text.replace("−", "-")
    return "'" * (text.startswith(tuple("=+-@")) and parse_number(text) is None) + text


class EditableSpreadsheet(Spreadsheet):
    """It always has an empty row and column to type into. It changes nothing itself, but asks by its signals."""

    pasted = Signal(int, int, str)
    cleared = Signal(list)
    undo_asked = Signal()
    _claimed_keys = (_KEYS.Copy, _KEYS.Paste, _KEYS.Undo)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        triggers = TableView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.AnyKeyPressed | triggers.EditKeyPressed)
        self.verticalHeader().show()

    def set_problems(self, problems: Mapping[Place, str]) -> None:
        self.problems = problems
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.problems:
            current = self.currentIndex().row(), self.currentIndex().column()
            self._paint_problem(current if current in self.problems else min(self.problems))

    def _paint_problem(self, place: Place) -> None:
        """The message points at its cell from the empty rows, where it hides nothing."""
        look, cell = theme.current(), self.visualRect(self.model().index(*place))
        top = self.rowViewportPosition(min(len(self.rows) + 1, self.shape[0] - 1)) + 4
        room, text = QRect(12, top + 5, self.viewport().width() - 24, 200), self.problems[place]
        with QPainter(self.viewport()) as painter:
            painter.setFont(look.font("small"))
            box = painter.boundingRect(room, Qt.TextFlag.TextWordWrap, text)
            box.moveLeft(max(12, min(cell.center().x() - box.width() // 2, room.right() - box.width())))
            painter.setPen(look.pen(look.warning))
            painter.drawRect(cell.adjusted(0, 0, -1, -1))
            if box.bottom() < self.viewport().height():
                painter.drawLine(cell.right() - 6, cell.bottom(), cell.right() - 6, top)
                painter.setBrush(QColor(look.card))
                painter.drawRect(box.adjusted(-7, -5, 7, 5).united(QRect(cell.right() - 6, top, 1, 1)))
                painter.drawText(box, Qt.TextFlag.TextWordWrap, text)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, column = max(0, self.currentIndex().row()), max(0, self.currentIndex().column())
        if event.matches(_KEYS.Paste):
            self.pasted.emit(row, column, QGuiApplication.clipboard().text())
        elif event.matches(_KEYS.Undo):
            self.undo_asked.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.cleared.emit(self._selected())
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in any spreadsheet."""
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def _shape_for(self, height: int, width: int) -> Place:
        rows, columns = max(height + 2, _FEWEST_ROWS), max(width + 1, _FEWEST_COLUMNS)
        return min(rows, MOST_CASES + 1), min(columns, MOST_COLUMNS)
