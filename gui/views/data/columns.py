"""A line for each column: its kind, its distribution, its gaps, and its use, which one click changes."""

import html
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QToolTip

from engine.data.dataset import Task
from engine.tables import TableSource
from engine.tables.overview import Entry, Overview
from engine.tables.summaries import Summary
from gui.state.session import Session
from gui.views.data.changes import change_table
from gui.views.data.sheet import LEFT, RIGHT, Index, Role, Sheet, SheetModel
from gui.widgets import theme

_HEADINGS = ("Column", "Distribution", "Missing", "  Use", "", "", "")
NAME, DISTRIBUTION, MISSING, FIRST_USE = range(4)
USES = {
    "target": "Predict this column.",
    "number": "A feature whose values have an order.",
    "category": "A feature whose values are labels, with no order.",
    "left out": "The models never see it.",
}
_TASKS: dict[str, Task] = {"number": "regression", "category": "classification"}
_GIVEAWAY = "may give the target away"


class ColumnsModel(SheetModel):
    def __init__(self) -> None:
        super().__init__()
        self.overview: Overview | None = None

    def entry(self, row: int) -> Entry:
        assert self.overview is not None
        return self.overview.entries[row]

    def summary(self, row: int) -> Summary | None:
        return self.overview.summaries[row] if self.overview and row < len(self.overview.summaries) else None

    def about(self, row: int) -> str:
        entry, summary = self.entry(row), self.summary(row)
        if entry.remark:
            return _GIVEAWAY if entry.remark == "giveaway" else f"left out: {entry.remark}"
        return f"{entry.kind}, {summary.text}" if summary else entry.kind

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole):
            return None
        entry, summary, column = self.entry(index.row()), self.summary(index.row()), index.column()
        if column >= FIRST_USE:
            use = list(USES)[column - FIRST_USE]
            return (
                use if role == Role.DisplayRole else f"{entry.name}: {use}{', chosen' * (use == entry.use)}"
            )
        if column == MISSING:
            return _percent(summary.missing_share) if summary else ""
        return entry.name if column == NAME else self.about(index.row())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole:
            return (RIGHT if section == MISSING else LEFT).value
        return _HEADINGS[section] if role == Role.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, cells: ColumnsModel) -> None:
        super().__init__()
        self._cells = cells

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        look, box, row, column = theme.current(), QRectF(option.rect), index.row(), index.column()
        entry, summary = self._cells.entry(row), self._cells.summary(row)
        painter.save()
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 1), QColor(look.grid))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(look.font("small"))
        if column == NAME:
            self._paint_name(painter, box.adjusted(3, 3, -10, -4), entry, self._cells.about(row))
        elif column == DISTRIBUTION and summary:
            self._paint_bars(painter, box.adjusted(3, 8, -3, -7), entry, summary)
        elif column == MISSING and summary:
            _write(
                painter,
                box.adjusted(0, 0, -3, 0),
                index.data(),
                look.text if summary.missing_share else look.faint,
                RIGHT,
            )
        elif column >= FIRST_USE:
            self._paint_use(painter, box, index.data(), index.data() == entry.use, option.state)
        painter.restore()

    def _paint_name(self, painter: QPainter, box: QRectF, entry: Entry, about: str) -> None:
        look, half = theme.current(), box.height() / 2
        _write(
            painter, box.adjusted(0, half, 0, 0), about, look.warning if about == _GIVEAWAY else look.muted
        )
        painter.setFont(look.font(bold=entry.use == "target"))
        _write(
            painter,
            box.adjusted(0, 0, 0, -half),
            entry.name,
            look.muted if entry.use == "left out" else look.text,
        )

    def _paint_bars(self, painter: QPainter, box: QRectF, entry: Entry, summary: Summary) -> None:
        look, counts = theme.current(), summary.counts.tolist()
        colour = {"target": look.accent, "left out": look.border}.get(entry.use, look.faint)
        classes = self._cells.overview.classes if self._cells.overview and entry.use == "target" else []
        width, tallest = _bar_width(box.width(), len(counts)), max(counts, default=0)
        for at, (count, label) in enumerate(zip(counts, summary.labels, strict=True)):
            height = max(1.5, box.height() * count / tallest) if count else 0
            bar = QRectF(
                box.left() + at * width,
                box.bottom() - height,
                width - (1 if summary.edges is not None else 2),
                height,
            )
            painter.fillRect(
                bar, QColor(look.class_colour(classes.index(label)) if label in classes else colour)
            )

    def _paint_use(self, painter: QPainter, box: QRectF, use: str, is_chosen: bool, state: Any) -> None:
        look, overview = theme.current(), self._cells.overview
        can_change = overview is not None and overview.source is not None
        is_marked = can_change and state & (
            QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus
        )
        is_strong = is_chosen and use == "target"
        painter.setPen(look.pen(look.accent) if is_marked else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(look.accent if is_strong else look.border if is_chosen else look.card))
        painter.drawRoundedRect(
            box.adjusted(6, look.pixels(9), 0, -look.pixels(10)).adjusted(0.5, 0, -1, 0), 6, 6
        )
        if is_chosen or can_change:
            colour = look.card if is_strong else look.text if is_chosen else look.faint
            _write(painter, box.adjusted(6, 0, 0, -1), use, colour, Qt.AlignmentFlag.AlignCenter)


class ColumnsSheet(Sheet):
    def __init__(self, session: Session) -> None:
        self.cells = ColumnsModel()
        super().__init__("Columns of the table", self.cells, 42)
        self._session, self._painter = session, _Painter(self.cells)
        self.setItemDelegate(self._painter)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.horizontalHeader().setSectionsClickable(False)
        self.clicked.connect(self._choose)

    def show_columns(self, overview: Overview) -> None:
        self.cells.overview = overview
        self.cells.reshape(len(overview.entries), len(_HEADINGS))
        self._fit_widths()
        self.repaint_all()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_widths()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            text = self.describe(index, event.pos().x() - self.visualRect(index).left())
            QToolTip.showText(
                event.globalPos(), f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>", self
            )
            return True
        return super().viewportEvent(event)

    def describe(self, index: Index, across: float) -> str:
        """The exact values under the pointer, which is `across` pixels into a cell."""
        entry, summary = self.cells.entry(index.row()), self.cells.summary(index.row())
        if index.column() >= FIRST_USE:
            return USES[index.data()]
        if summary is None:
            return entry.name
        bar = int((across - 3) // _bar_width(self.columnWidth(DISTRIBUTION) - 6, len(summary.counts)))
        if index.column() == DISTRIBUTION and 0 <= bar < len(summary.counts):
            return f"{summary.labels[bar]}: {summary.counts[bar]:,} of the unsealed rows"
        return f"{entry.name}\n{entry.kind}, {summary.text}, {summary.missing_share:.2%} missing"

    def _fit_widths(self) -> None:
        look = theme.current()
        fixed = [
            look.pixels(54),
            *(self.fontMetrics().horizontalAdvance(use) + look.pixels(11) + 7 for use in USES),
        ]
        free = max(self.viewport().width() - sum(fixed), 160)
        bars = min(round(0.36 * free), look.pixels(200))
        for column, width in enumerate([free - bars, bars, *fixed]):
            self.setColumnWidth(column, width)

    def _choose(self, index: Index) -> None:
        if index.column() < FIRST_USE:
            return
        name, shown = self.cells.entry(index.row()).name, self.cells.overview and self.cells.overview.source
        change_table(self._session, shown, partial(_with_use, name, index.data()))


def _with_use(name: str, use: Any, source: TableSource) -> TableSource:
    """It goes by what the column is now, which the page may not show yet."""
    if name != source.target:
        if use == "target":
            return source.with_target(name)
        return source if source.use(name).role == use else source.with_use(name, use)
    if use in _TASKS:
        return source if source.task == _TASKS[use] else source.with_task(_TASKS[use])
    return source if use == "target" else source.with_use(name, use)


def _bar_width(room: float, bars: int) -> float:
    return room / max(bars, 8)


def _percent(share: float) -> str:
    return "–" if not share else "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _write(painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(QColor(colour))
    text = " ".join(text[:300].split())
    painter.drawText(
        box, align, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    )
