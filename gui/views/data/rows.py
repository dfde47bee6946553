"""The table itself, with the part that each row is in."""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent

from engine.common.arrays import Ints
from engine.tables.overview import PARTS, Overview
from gui.state.session import Session
from gui.views.data.sheet import LEFT, RIGHT, Index, Role, Sheet, SheetModel
from gui.widgets import theme

_LEADING = ("Row", "Part")
_PART_WORDS = {"test": "test, sealed", "dropped": "no target"}
_MEASURED_ROWS, _MEASURED_COLUMNS = 12, 100


class RowsModel(SheetModel):
    def __init__(self) -> None:
        super().__init__()
        self.overview: Overview | None = None
        self.rows: Ints = np.empty(0, np.int64)
        self.order = "", False
        look = theme.current()
        self._faint, self._shade, self._bold = (
            QColor(look.faint),
            QColor(look.shade),
            look.font("small", True),
        )
        self._answers: dict[int, Callable[[int, int], Any]] = {
            Role.DisplayRole.value: self._shown,
            Role.ToolTipRole.value: self._tip,
            Role.TextAlignmentRole.value: lambda _, column: self._alignment(column),
            Role.ForegroundRole.value: lambda row, column: (
                self._faint if self._is_unused(row, column) else None
            ),
            Role.BackgroundRole.value: lambda row, _: self._shade if self._part(row) == "test" else None,
            Role.FontRole.value: lambda _, column: self._bold if self._use(column) == "target" else None,
        }

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        answer = self._answers.get(role)
        return answer(int(self.rows[index.row()]), index.column() - len(_LEADING)) if answer else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or self.overview is None:
            return None
        column = section - len(_LEADING)
        name = _LEADING[column] if column < 0 else self.overview.entries[column].name
        if role == Role.DisplayRole:
            arrow = ("↓ " if self.order[1] else "↑ ") * (column >= 0 and name == self.order[0])
            return self._indented(arrow + name, column)
        if role == Role.ToolTipRole and column >= 0:
            return f"<p>{html.escape(name)}</p><p>Click to sort.</p>"
        return self._alignment(column) if role == Role.TextAlignmentRole else None

    def _part(self, row: int) -> str:
        return PARTS[self.overview.parts[row]] if self.overview else ""

    def _use(self, column: int) -> str:
        return self.overview.entries[column].use if self.overview and column >= 0 else ""

    def _is_number(self, column: int) -> bool:
        return self.overview is not None and column >= 0 and self.overview.entries[column].kind == "number"

    def _alignment(self, column: int) -> int:
        return (RIGHT if self._is_number(column) else LEFT).value

    def _full(self, row: int, column: int) -> str | None:
        assert self.overview is not None
        if column >= 0:
            return self.overview.text(row, column)
        part = self._part(row)
        return f"{self.overview.numbers[row]:,}" if _LEADING[column] == "Row" else _PART_WORDS.get(part, part)

    def _shown(self, row: int, column: int) -> str:
        if not (text := self._full(row, column)):
            return "" if text is None else "–"
        is_long = (
            self._is_number(column) and len(text) > 10 and text.lstrip("-").replace(".", "", 1).isdecimal()
        )
        text = f"{float(text):.7g}" if is_long and "." in text and abs(float(text)) < 1e7 else text[:200]
        return self._indented(text, column)

    def _indented(self, text: str, column: int) -> str:
        """Words keep clear of a number that ends just before them."""
        return text if column < 0 or self._is_number(column) else f"  {text}"

    def _tip(self, row: int, column: int) -> str:
        text = self._full(row, column)
        return f"<p>{html.escape('Test rows stay sealed.' if text is None else text[:1000] or 'missing')}</p>"

    def _is_unused(self, row: int, column: int) -> bool:
        is_left_out = self._use(column) == "left out" or column == -len(_LEADING)
        return is_left_out or self._part(row) in _PART_WORDS


class RowsSheet(Sheet):
    def __init__(self, session: Session) -> None:
        self.cells = RowsModel()
        super().__init__("Rows of the table", self.cells, 24)
        self._session = session
        self._names: list[str] = []
        self.horizontalHeader().setDefaultSectionSize(theme.current().pixels(96))
        self.horizontalHeader().sectionClicked.connect(self._sort)

    def show_rows(self, overview: Overview, rows: Ints) -> None:
        cells, names = self.cells, [entry.name for entry in overview.entries]
        if overview is cells.overview and rows is cells.rows:
            return
        cells.overview, cells.rows, cells.order = overview, rows, sort_order(self._session)
        cells.reshape(len(rows), len(_LEADING) + len(names))
        if names != self._names and len(rows):
            self._names = names
            for column in range(min(cells.columnCount(), _MEASURED_COLUMNS)):
                self._fit_width(column)
        self.repaint_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._sort(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _fit_width(self, column: int) -> None:
        look, count = theme.current(), self.cells.rowCount()
        rows = {count - 1, *range(min(count, _MEASURED_ROWS))}
        texts = [self.cells.data(self.cells.index(row, column)) for row in rows]
        texts += [
            f"↑ {self.cells.headerData(column, Qt.Orientation.Horizontal)}",
            *["test, sealed"] * (column == 1),
        ]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts))
        self.setColumnWidth(column, min(round(1.06 * widest) + look.pixels(14), look.pixels(190)))

    def _sort(self, section: int) -> None:
        """Upwards, then downwards, then not at all."""
        name = [*[""] * len(_LEADING), *self._names, ""][section]
        by, is_descending = sort_order(self._session)
        self._session.set_option("data_descending", name == by and not is_descending)
        self._session.set_option("data_sort", "" if name == by and is_descending else name)


def sort_order(session: Session) -> tuple[str, bool]:
    return session.option("data_sort", ""), session.option("data_descending", False)
