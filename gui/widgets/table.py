"""The table. It is handed headings and cells, and only ever asks for the cells in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QStyle, QStyledItemDelegate, QTableView, QToolTip

from gui.widgets import theme
from gui.widgets.buttons import introduce
from gui.widgets.labels import LEFT, literal_tip
from gui.widgets.layouts import let_shrink
from gui.widgets.theme import TextSize

Index = QModelIndex | QPersistentModelIndex
PICK_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_Role, _State = Qt.ItemDataRole, QStyle.StateFlag
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_CURSOR = _State.State_Selected | _State.State_HasFocus
_MARKED = _State.State_MouseOver | _State.State_HasFocus
_COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_MARGIN, _LONGEST_TEXT = 3, 300


@dataclass(frozen=True)
class Cell:
    """Text with a look. Where the plain look will do, a table takes a string in its place."""

    text: str = ""
    colour: str = ""
    background: str | QColor = ""
    size: TextSize = "small"
    bold: bool = False
    align: Qt.AlignmentFlag = LEFT
    tip: str = ""
    spoken: str = ""  # for a screen reader, where the text is not enough
    # Draws in place of the text. It is told whether the cell has the pointer or the focus.
    paint: Callable[[QPainter, QRectF, bool], None] | None = None


@dataclass(frozen=True)
class Cells:
    headings: Sequence[str | Cell]
    rows: Sequence[Sequence[str | Cell]]


def write(
    painter: QPainter, box: QRectF, cell: Cell, elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> None:
    """A cell's text on one line, shortened to fit."""
    look, text = theme.current(), " ".join(cell.text[:_LONGEST_TEXT].splitlines())
    painter.setFont(look.font(cell.size, cell.bold))
    painter.setPen(QColor(cell.colour or look.text))
    painter.drawText(box, cell.align, painter.fontMetrics().elidedText(text, elide, int(box.width())))


class TableView(QTableView):
    """As it comes it is compact, fits its columns to their text, and is cheap to refill on every frame."""

    row_picked = Signal(int)  # by a click, or by the up and down keys
    cell_picked = Signal(int, int)  # by a click, Space or Enter
    typed = Signal(int, int, str)  # once it has edit triggers. The table itself changes nothing

    def __init__(self, name: str, row_height: int = 0, heading_height: int = 0) -> None:
        """Given a row height it is a roomy table, through which the arrow keys move a cursor."""
        super().__init__()
        self.is_compact = not row_height
        self.cells = Cells([], [])  # the last that were handed over whole
        self.chosen: int | None = None
        self.headings: list[Cell] = []
        self.text_drop = 0  # pixels by which the rows' text stands lower, to match the cell under the cursor
        self.has_heading_rule, self.has_row_rules = True, False
        self._cell_at: Callable[[int, int], str | Cell] = lambda row, column: ""
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        introduce(self, name, small=True)
        self._measure = lru_cache(512)(self.fontMetrics().horizontalAdvance)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QAbstractScrollArea::corner { border: none; }")
        line = self.fontMetrics().height() + 3
        self.setHorizontalHeader(_Header(self, heading_height or line))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(row_height or line)
        if self.is_compact:
            let_shrink(self)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.verticalScrollBar().valueChanged.connect(self._fit_widths)
        self.clicked.connect(self._pick)

    @property
    def shape(self) -> tuple[int, int]:
        return self._model.shape

    def cell(self, row: int, column: int) -> Cell:
        found = self._cell_at(row, column)
        return found if isinstance(found, Cell) else Cell(found)

    def set_cells(self, cells: Cells, chosen: int | None = None) -> None:
        """A compact table shades the chosen row."""
        if (cells, chosen) != (self.cells, self.chosen):
            self.cells, self.chosen = cells, chosen
            self.set_lazy_cells(cells.headings, len(cells.rows), lambda row, column: cells.rows[row][column])

    def set_lazy_cells(
        self, headings: Sequence[str | Cell], rows: int, cell_at: Callable[[int, int], str | Cell]
    ) -> None:
        """The view keeps its place, its cursor and any editor that is being typed in."""
        muted, (height, width) = theme.current().muted, self.shape
        self._model.resize(min(rows, height), min(len(headings), width))  # Qt may ask for cells meanwhile
        earlier, self._cell_at = self.headings, cell_at
        self.headings = [Cell(text, muted) if isinstance(text, str) else text for text in headings]
        self._model.resize(rows, len(headings))
        self._fit_widths()
        self.viewport().update()
        if self.headings != earlier:
            self.horizontalHeader().viewport().update()

    def show_rows(self, count: int) -> None:
        """Be just high enough for this many."""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        rows = count * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 1)

    def column_widths(self, room: int) -> Sequence[int]:
        """For a subclass to say. A roomy table's columns are otherwise left as they are."""
        if not (self.is_compact and self.headings):
            return ()
        rows, columns = self._rows_in_sight(), enumerate(self.headings)
        texts = ([heading.text, *(self.cell(row, at).text for row in rows)] for at, heading in columns)
        return _fitted([max(map(self._measure, column)) + 10 for column in texts], room)

    def tip_at(self, row: int, column: int, x: int) -> str:
        """`x` is how many pixels the pointer is into the cell."""
        if self.is_compact:
            return "   ".join(self.cell(row, other).text for other in range(self.shape[1]))
        return self.cell(row, column).tip

    def paint_cell(
        self, painter: QPainter, box: QRectF, cell: Cell, is_marked: bool = False, drop: int = 0
    ) -> None:
        if cell.background:
            painter.fillRect(box, QColor(cell.background))
        if cell.paint:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            cell.paint(painter, box, is_marked)
        elif self.is_compact:
            write(painter, box.adjusted(_MARGIN, 0, -1, 0), cell, Qt.TextElideMode.ElideMiddle)
        else:
            write(painter, box.adjusted(_MARGIN, drop, -_MARGIN, 0), cell)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A compact table has no cursor or editor, and is much quicker without a delegate's call for each cell."""
        if not self.is_compact:
            return super().paintEvent(event)
        columns = [(self.columnViewportPosition(at), self.columnWidth(at)) for at in range(self.shape[1])]
        with QPainter(self.viewport()) as painter:
            for row in self._rows_in_sight():
                top, height = self.rowViewportPosition(row), self.rowHeight(row)
                if row == self.chosen:
                    painter.fillRect(0, top, self.width(), height, QColor(theme.current().border))
                for at, (left, width) in enumerate(columns):
                    self.paint_cell(painter, QRectF(left, top, width, height), self.cell(row, at))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_widths()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            tip = self.tip_at(index.row(), index.column(), event.pos().x() - self.visualRect(index).left())
            QToolTip.showText(event.globalPos(), literal_tip(tip), self)
            return True
        return super().viewportEvent(event)

    def event(self, event: QEvent) -> bool:
        """What is typed into a cell is no shortcut."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_editable = self.editTriggers() != QTableView.EditTrigger.NoEditTriggers
            if is_editable and event.text().isalnum() and not event.modifiers() & _COMMAND_KEYS:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_editable = event.key(), self.editTriggers() != QTableView.EditTrigger.NoEditTriggers
        if self.is_compact and key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.shape[0]:
            self._step(1 if key == Qt.Key.Key_Down else -1)
        elif self.is_compact:
            event.ignore()  # the other keys stay with the timeline
        elif key in PICK_KEYS and not is_editable:
            self._pick(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _rows_in_sight(self) -> range:
        first, height = self.verticalScrollBar().value(), self.verticalHeader().defaultSectionSize()
        return range(first, min(first + self.viewport().height() // height + 1, self.shape[0]))

    def _step(self, step: int) -> None:
        if self.chosen is None:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + step)
            self.row_picked.emit(0)
        else:
            row = min(max(self.chosen + step, 0), self.shape[0] - 1)
            self.scrollTo(self._model.index(row, 0))
            self.row_picked.emit(row)

    def _pick(self, index: Index) -> None:
        if index.isValid():
            row, column = index.row(), index.column()
            self.row_picked.emit(row)
            self.cell_picked.emit(row, column)

    def _fit_widths(self) -> None:
        for column, width in enumerate(self.column_widths(self.viewport().width())):
            self.setColumnWidth(column, width)


class _Model(QAbstractTableModel):
    """Only editors and screen readers read it. Painting goes round it, at one call a cell in place of seven."""

    def __init__(self, table: TableView) -> None:
        super().__init__(table)
        self._table, self.shape = table, (0, 0)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index | None = None) -> int:
        return self.shape[1]

    def resize(self, rows: int, columns: int) -> None:
        """A reset would close the editor that is being typed in."""
        height, width = self.shape
        if rows != height:
            begin = self.beginInsertRows if rows > height else self.beginRemoveRows
            begin(QModelIndex(), min(rows, height), max(rows, height) - 1)
            self.shape = rows, width
            (self.endInsertRows if rows > height else self.endRemoveRows)()
        if columns != width:
            begin = self.beginInsertColumns if columns > width else self.beginRemoveColumns
            begin(QModelIndex(), min(columns, width), max(columns, width) - 1)
            self.shape = rows, columns
            (self.endInsertColumns if columns > width else self.endRemoveColumns)()

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.EditRole, _Role.AccessibleTextRole):
            cell = self._table.cell(index.row(), index.column())
            return cell.spoken if cell.spoken and role == _Role.AccessibleTextRole else cell.text
        is_tip = role == _Role.AccessibleDescriptionRole
        return self._table.cell(index.row(), index.column()).tip if is_tip else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(section or "") if role == _Role.DisplayRole else None
        if role == _Role.ToolTipRole:
            return literal_tip(self._table.headings[section].tip)
        return self._table.headings[section].text if role == _Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        self._table.typed.emit(index.row(), index.column(), str(value))
        return True


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: TableView) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        table = self._table
        cell, box = table.cell(index.row(), index.column()), QRectF(option.rect)
        if table.has_row_rules:
            painter.fillRect(box.adjusted(0, box.height() - 1, 0, 0), QColor(theme.current().grid))
        if not cell.paint and option.state & _CURSOR:
            option.font = theme.current().font(cell.size, cell.bold)
            option.displayAlignment, palette = cell.align, option.palette
            palette.setColor(palette.ColorRole.Text, QColor(cell.colour or theme.current().text))
            option.palette = palette
            painter.fillRect(box, QColor(cell.background or "transparent"))
            super().paint(painter, option, index)  # Qt knows how to show the cursor and the selection
            return
        painter.save()
        is_marked = bool(cell.paint and option.state & _MARKED)
        table.paint_cell(painter, box, cell, is_marked, table.text_drop)
        painter.restore()


class _Header(QHeaderView):
    def __init__(self, table: TableView, height: int) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table, self._height = table, height
        self.setMinimumSectionSize(0)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setStyleSheet(f"QHeaderView {{ background: {theme.current().card}; }}")

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        heading, box = self._table.headings[logicalIndex], QRectF(rect)
        if self._table.has_heading_rule:
            painter.fillRect(box.adjusted(0, box.height() - 1, 0, 0), QColor(theme.current().border))
        self._table.paint_cell(painter, box if self._table.is_compact else box.adjusted(0, 0, 0, -1), heading)


def _fitted(wanted: list[int], room: int) -> list[int]:
    """Spare room is shared evenly. A shortage falls on the widest columns, so that numbers stay whole."""
    if sum(wanted) <= room:
        widths = [width + (room - sum(wanted)) // len(wanted) for width in wanted]
    else:
        ordered = sorted(wanted)
        most = max((room - sum(ordered[:at])) // (len(ordered) - at) for at in range(len(ordered)))
        widths = [min(width, most) for width in wanted]
    return [*widths[:-1], room - sum(widths[:-1])]
