"""Tables of text: one to read, and one to type and paste into."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QFrame, QHeaderView, QTableView, QWidget

from engine.evidence.scorecards.sheets import MOST_CASES, MOST_COLUMNS
from engine.tables.numbers import parse_number
from gui.widgets import theme

Index = QModelIndex | QPersistentModelIndex
Place = tuple[int, int]
_ROLE, _KEYS, _ROOT = Qt.ItemDataRole, QKeySequence.StandardKey, QModelIndex()
_FEWEST_ROWS, _FEWEST_COLUMNS = 20, 4


class _Cells(QAbstractTableModel):
    """The first row holds the names."""

    typed = Signal(int, int, str)

    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self.rows: Sequence[Sequence[str]] = []
        self.problems: Mapping[Place, str] = {}
        self.marked: set[Place] = set()
        self.shape = (0, 0)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.shape[1]

    def resize(self, rows: int, columns: int) -> None:
        """A reset would close the editor that is being typed in."""
        height, width = self.shape
        if rows != height:
            begin = self.beginInsertRows if rows > height else self.beginRemoveRows
            begin(_ROOT, min(rows, height), max(rows, height) - 1)
            self.shape = rows, width
            (self.endInsertRows if rows > height else self.endRemoveRows)()
        if columns != width:
            begin = self.beginInsertColumns if columns > width else self.beginRemoveColumns
            begin(_ROOT, min(columns, width), max(columns, width) - 1)
            self.shape = rows, columns
            (self.endInsertColumns if columns > width else self.endRemoveColumns)()

    def text(self, row: int, column: int) -> str:
        return self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else ""

    def exported(self, row: int, column: int) -> str:
        """Text that a spreadsheet reads as the same number or words, and never as a formula."""
        text = self.text(row, column).replace("−", "-")
        return "'" * (text.startswith(tuple("=+-@")) and parse_number(text) is None) + text

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        look, place = theme.current(), (index.row(), index.column())
        if role in (_ROLE.DisplayRole, _ROLE.EditRole):
            return self.text(*place)
        if role == _ROLE.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _ROLE.FontRole and (place[0] == 0 or place in self.marked):
            return look.font("body" if place[0] else "small", bold=True)
        if role == _ROLE.BackgroundRole and (place in self.problems or place[0] == 0):
            return theme.translucent(look.warning, 0.3) if place in self.problems else QColor(look.shade)
        if role == _ROLE.ToolTipRole and place in self.problems:
            return f"<p>{html.escape(self.problems[place])}</p>"
        return self.problems.get(place) if role == _ROLE.AccessibleDescriptionRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        return str(section or "") if role == _ROLE.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        self.typed.emit(index.row(), index.column(), str(value))
        return True


class Grid(QTableView):
    _own_keys: tuple[QKeySequence.StandardKey, ...] = (_KEYS.Copy,)

    def __init__(self, name: str) -> None:
        super().__init__()
        look, self.cells = theme.current(), _Cells(self)
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setStyleSheet(
            f"QTableView {{ gridline-color: {look.border}; }} QHeaderView {{ background: {look.card}; }}"
            f"QHeaderView::section {{ background: {look.card}; color: {look.faint}; border: none; padding: 0 4px; }}"
        )
        self.horizontalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(look.pixels(56))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(look.pixels(24))
        self.verticalHeader().hide()

    def set_rows(self, rows: Sequence[Sequence[str]], marked: Sequence[Place] = ()) -> None:
        self.cells.rows, self.cells.marked = rows, set(marked)
        self.cells.resize(*self._shape_for(rows))
        self.viewport().update()

    def snug_height(self) -> int:
        """Room for every row, and for a scroll bar under them."""
        return self.cells.shape[0] * self.verticalHeader().defaultSectionSize() + 10

    def event(self, event: QEvent) -> bool:
        """While the grid has the focus, these keys are its own and not the window's."""
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and any(map(event.matches, self._own_keys)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_KEYS.Copy):
            places = [(own.row(), own.column()) for own in self.selectedIndexes()]
            rows, columns = (sorted({place[side] for place in places}) for side in (0, 1))
            lines = ("\t".join(self.cells.exported(row, column) for column in columns) for row in rows)
            QGuiApplication.clipboard().setText("\n".join(lines))
        else:
            super().keyPressEvent(event)

    def _shape_for(self, rows: Sequence[Sequence[str]]) -> Place:
        return len(rows), max(map(len, rows), default=0)


class SheetGrid(Grid):
    """It always has an empty row and column to type into. It changes nothing itself, but asks by its signals."""

    pasted = Signal(int, int, str)
    cleared = Signal(list)
    undo_asked = Signal()
    _own_keys = (_KEYS.Copy, _KEYS.Paste, _KEYS.Undo)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        triggers = QTableView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.AnyKeyPressed | triggers.EditKeyPressed)
        self.verticalHeader().show()

    def set_problems(self, problems: Mapping[Place, str]) -> None:
        self.cells.problems = problems
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if problems := self.cells.problems:
            current = self.currentIndex().row(), self.currentIndex().column()
            self._paint_problem(current if current in problems else min(problems))

    def _paint_problem(self, place: Place) -> None:
        """The message points at its cell from the empty rows, where it hides nothing."""
        look, cell = theme.current(), self.visualRect(self.cells.index(*place))
        top = self.rowViewportPosition(min(len(self.cells.rows) + 1, self.cells.shape[0] - 1)) + 4
        room, text = QRect(12, top + 5, self.viewport().width() - 24, 200), self.cells.problems[place]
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
            self.cleared.emit([(own.row(), own.column()) for own in self.selectedIndexes()])
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        below = self.cells.index(self.currentIndex().row() + 1, self.currentIndex().column())
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def _shape_for(self, rows: Sequence[Sequence[str]]) -> Place:
        height, width = super()._shape_for(rows)
        return min(max(height + 2, _FEWEST_ROWS), MOST_CASES + 1), min(
            max(width + 1, _FEWEST_COLUMNS), MOST_COLUMNS
        )
