"""The table itself, with the part that each row is in."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView

from engine.common.arrays import Ints
from engine.display.options import DATA_DESCENDING, DATA_SORT, EXPLAIN_PART
from engine.tables.overview import PARTS, ColumnUse, Overview
from gui.state import Session
from gui.views.case_clicks import explain_case
from gui.widgets import RIGHT, theme
from gui.widgets.labels import LEFT
from gui.widgets.table import PICK_KEYS, Cell, TableView

_LEADING = ("Row", "Part")
_MEASURED_ROWS, _MEASURED_COLUMNS = 12, 100


class RowsTable(TableView):
    def __init__(self, session: Session) -> None:
        look = theme.current()
        super().__init__("Rows of the table", look.pixels(24), heading_height=look.pixels(15) + 13)
        self._session = session
        self._rows: Ints | None = None
        self._overview: Overview | None = None
        self._is_sealed = True
        self._names: list[str] = []  # of the columns whose widths were measured
        self.text_drop = 1
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        header = self.horizontalHeader()
        header.setDefaultSectionSize(look.pixels(96))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setSectionsClickable(True)
        header.sectionClicked.connect(self._sort)
        self.row_picked.connect(self._explain)

    def show_rows_of(self, overview: Overview, rows: Ints, is_sealed: bool) -> None:
        if rows is self._rows and is_sealed == self._is_sealed:
            return
        self._rows, self._is_sealed, names = rows, is_sealed, [entry.name for entry in overview.entries]
        self._overview = overview
        headings = [Cell(text, theme.current().muted, bold=True) for text in _LEADING]
        headings += map(self._heading, overview.entries)
        self.set_lazy_cells(headings, len(rows), partial(_cell, overview, rows, is_sealed))
        if names != self._names and len(rows):
            self._names = names
            for column in range(min(len(headings), _MEASURED_COLUMNS)):
                self._fit_width(column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PICK_KEYS:
            self._sort(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _explain(self, at: int) -> None:
        assert self._overview is not None
        assert self._rows is not None
        row = self._rows[at]
        part, number = PARTS[self._overview.parts[row]], int(self._overview.numbers[row])
        if part in EXPLAIN_PART.labels:
            self._session.notices.clear("problem")
            explain_case(self._session, part, number)
        else:
            kind = "a test row" if part == "test" else "not used by the models"
            self._session.problem.emit(f"Row {number:,} is {kind}, so it cannot be explained.")

    def _heading(self, entry: ColumnUse) -> Cell:
        by, is_descending = sort_order(self._session)
        text, align = _placed(("↓ " if is_descending else "↑ ") * (entry.name == by) + entry.name, entry)
        return Cell(text, theme.current().muted, bold=True, align=align, tip=f"{entry.name}\nClick to sort.")

    def _fit_width(self, column: int) -> None:
        look, count = theme.current(), self.shape[0]
        texts = [self.cell(row, column).text for row in {count - 1, *range(min(count, _MEASURED_ROWS))}]
        texts += [f"↑ {self.headings[column].text}", *["test, sealed"] * (column == 1)]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts))
        self.setColumnWidth(column, min(round(1.06 * widest) + look.pixels(14), look.pixels(190)))

    def _sort(self, column: int) -> None:
        """Upwards, then downwards, then not at all."""
        name = dict(enumerate(self._names, len(_LEADING))).get(column, "")
        by, is_descending = sort_order(self._session)
        self._session.set_option(DATA_DESCENDING, name == by and not is_descending)
        self._session.set_option(DATA_SORT, "" if name == by and is_descending else name)


def sort_order(session: Session) -> tuple[str, bool]:
    return session.option(DATA_SORT), session.option(DATA_DESCENDING)


def _cell(overview: Overview, rows: Ints, is_sealed: bool, at: int, column: int) -> Cell:
    look, row = theme.current(), int(rows[at])
    part = PARTS[overview.parts[row]]
    is_weighted = overview.source and overview.source.weighting
    unused = {"test": "test" + ", sealed" * is_sealed, "dropped": "dropped" if is_weighted else "no target"}
    colour, background = look.faint if part in unused else "", look.shade if part == "test" else ""
    if column < len(_LEADING):
        text = unused.get(part, part) if column else f"{overview.numbers[row]:,}"
        return Cell(text, colour if column else look.faint, background, tip=text)
    entry, full = overview.entries[column - len(_LEADING)], overview.text(row, column - len(_LEADING))
    if full is None:
        return Cell(background=background, tip=f"Test rows stay {'sealed' if is_sealed else 'hidden'}.")
    text, align = _placed(_shortened(full, entry), entry)
    colour, tip = look.faint if entry.use == "left out" else colour, full[:1000] or "missing"
    return Cell(text if full else "–", colour, bold=entry.use == "target", align=align, tip=tip)


def _shortened(text: str, entry: ColumnUse) -> str:
    is_long = entry.kind == "number" and len(text) > 10 and text.lstrip("-").replace(".", "", 1).isdecimal()
    return f"{float(text):.7g}" if is_long and "." in text and abs(float(text)) < 1e7 else text[:200]


def _placed(text: str, entry: ColumnUse) -> tuple[str, Qt.AlignmentFlag]:
    """Words are indented, to keep clear of a number that ends just before them."""
    return (text, RIGHT) if entry.kind == "number" else (f"  {text}", LEFT)
