"""A line for each column: its kind, its distribution, its gaps, and its use, which one click changes."""

from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.data.dataset import Task
from engine.tables import TableSource
from engine.tables.overview import ColumnUse, Overview
from engine.tables.summaries import Summary
from gui.state import Session
from gui.views.data.changes import change_table
from gui.widgets import CENTRE, RIGHT, theme
from gui.widgets.labels import LEFT
from gui.widgets.table import Cell, TableView, write

_HEADINGS = ("Column", "Distribution", "Missing", "  Use", "", "", "")
NAME, DISTRIBUTION, MISSING, FIRST_USE = range(4)
USES = {
    "target": "Predict this column.",
    "number": "A feature whose values have an order.",
    "category": "A feature whose values are labels, with no order.",
    "left out": "The models never see it.",
}
_ROLES = {
    "weight": "How much each row counts. It is never a feature.",
    "exposure": "What the target built up over, such as years insured. It is never a feature.",
}
_TASKS: dict[str, Task] = {"number": "regression", "category": "classification"}
_LEAKAGE = "possible leakage"


class ColumnsTable(TableView):
    def __init__(self, session: Session) -> None:
        look = theme.current()
        super().__init__("Columns of the table", look.pixels(42), heading_height=look.pixels(15) + 13)
        self._session = session
        self.overview: Overview | None = None
        self.has_row_rules = True
        self.cell_picked.connect(self._choose)

    def show_columns(self, overview: Overview) -> None:
        self.overview, heading = overview, partial(Cell, colour=theme.current().muted, bold=True)
        headings = [heading(text, align=RIGHT if text == "Missing" else LEFT) for text in _HEADINGS]
        self.set_lazy_cells(headings, len(overview.entries), partial(_cell, overview))

    def column_widths(self, room: int) -> list[int]:
        look, measure = theme.current(), self.fontMetrics().horizontalAdvance
        words = [*list(USES)[:-1], max(("left out", *_ROLES), key=measure) + " "]
        fixed = [look.pixels(54), *(measure(use) + look.pixels(11) + 7 for use in words)]
        free = max(room - sum(fixed), 160)
        bars = min(round(0.36 * free), look.pixels(200))
        return [free - bars, bars, *fixed]

    def tip_at(self, row: int, column: int, x: int) -> str:
        if column == DISTRIBUTION and self.overview and (summary := _summary(self.overview, row)):
            bar = int((x - 3) // _bar_width(self.columnWidth(column) - 6, len(summary.counts)))
            if 0 <= bar < len(summary.counts):
                return f"{summary.labels[bar]}: {summary.counts[bar]:,} of the rows outside the test set"
        return self.cell(row, column if column >= FIRST_USE else NAME).tip

    def _choose(self, row: int, column: int) -> None:
        if column >= FIRST_USE and self.overview:
            change = partial(_with_use, self.overview.entries[row].name, self.cell(row, column).text)
            change_table(self._session, self.overview.source, change)


def _with_use(name: str, use: Any, source: TableSource) -> TableSource:
    """It goes by what the column is now, which the page may not show yet."""
    if name != source.target:
        if use in _ROLES:
            return source
        if use == "target":
            return source.with_target(name)
        return source if source.use(name).role == use else source.with_use(name, use)
    if use in _TASKS:
        return source if source.task == _TASKS[use] else source.with_task(_TASKS[use])
    return source if use == "target" else source.with_use(name, use)


def _summary(overview: Overview, row: int) -> Summary | None:
    """They arrive one by one."""
    return overview.summaries[row] if row < len(overview.summaries) else None


def _cell(overview: Overview, row: int, column: int) -> Cell:
    look, entry, summary = theme.current(), overview.entries[row], _summary(overview, row)
    if column >= FIRST_USE:
        use = list(USES)[column - FIRST_USE]
        if use == "left out" and entry.use in _ROLES:  # the role stands where it keeps the column out
            use = entry.use
        paint = partial(_paint_use, use, use == entry.use, overview.source is not None)
        spoken = f"{entry.name}: {use}{', chosen' * (use == entry.use)}"
        return Cell(use, tip=(USES | _ROLES)[use], spoken=spoken, paint=paint)
    about = holds = f"{entry.kind}, {summary.text}" if summary else entry.kind
    if entry.is_leakage or entry.remark:
        about = _LEAKAGE if entry.is_leakage else f"left out: {entry.remark}"
    if column == NAME:
        tip = f"{entry.name}\n{holds}, {summary.missing_share:.2%} missing" if summary else entry.name
        return Cell(entry.name, tip=tip, paint=partial(_paint_name, entry, about))
    if summary is None:
        return Cell()
    if column == MISSING:
        return Cell(_percent(summary.missing_share), "" if summary.missing_share else look.faint, align=RIGHT)
    classes = overview.classes if entry.use == "target" else []
    return Cell(about, paint=partial(_paint_bars, entry, summary, classes))


def _paint_name(entry: ColumnUse, about: str, painter: QPainter, box: QRectF, is_marked: bool) -> None:
    look, box = theme.current(), box.adjusted(3, 3, -10, -4)
    colour, half = look.muted if entry.use == "left out" else look.text, box.height() / 2
    upper, lower = box.adjusted(0, 0, 0, -half), box.adjusted(0, half, 0, 0)
    write(painter, lower, Cell(about, look.warning if about == _LEAKAGE else look.muted))
    write(painter, upper, Cell(entry.name, colour, size="body", bold=entry.use == "target"))


def _paint_bars(
    entry: ColumnUse, summary: Summary, classes: list[str], painter: QPainter, box: QRectF, is_marked: bool
) -> None:
    look, counts, box = theme.current(), summary.counts.tolist(), box.adjusted(3, 8, -3, -7)
    plain = {"target": look.accent, "left out": look.border}.get(entry.use, look.faint)
    width, tallest = _bar_width(box.width(), len(counts)), max(counts, default=0)
    gap = 2 if summary.edges is None else 1
    for at, (count, label) in enumerate(zip(counts, summary.labels, strict=True)):
        height = max(1.5, box.height() * count / tallest) if count else 0
        colour = look.class_colour(classes.index(label)) if label in classes else plain
        painter.fillRect(QRectF(box.left() + at * width, box.bottom() - height, width - gap, height), colour)


def _paint_use(
    use: str, is_chosen: bool, can_change: bool, painter: QPainter, box: QRectF, is_marked: bool
) -> None:
    look, is_strong = theme.current(), is_chosen and use in ("target", *_ROLES)
    painter.setPen(look.pen(look.accent) if is_marked and can_change else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(look.accent if is_strong else look.border if is_chosen else look.card))
    painter.drawRoundedRect(box.adjusted(6.5, look.pixels(9), -1, -look.pixels(10)), 6, 6)
    if is_chosen or can_change:
        colour = look.card if is_strong else look.text if is_chosen else look.faint
        write(painter, box.adjusted(6, 0, 0, -1), Cell(use, colour, align=CENTRE))


def _bar_width(room: float, bars: int) -> float:
    return room / max(bars, 8)


def _percent(share: float) -> str:
    return "–" if not share else "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
