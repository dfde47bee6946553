"""The candidates as rows: those that can be ranked, and then those pinned on other data."""

import math
from functools import partial
from itertools import accumulate, pairwise

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from engine.evidence.choosing.board import Board, BoardRow
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.judging.verdict import distance
from gui.plots import Range
from gui.plots.interval_strip import draw_scale, draw_standing, scale_for
from gui.state import Session
from gui.state.restoring import restore
from gui.views.evidence.page import may_act_on
from gui.views.score_axis import exact_score
from gui.widgets import CENTRE, GAP, RIGHT, ToolButton, holding, row, theme
from gui.widgets.table import Cell, Cells, TableView, write

NAME, TRAINING, VALIDATION, TEST, BEHIND, INTERVAL, ACTION = range(7)
_SHARES, _INDENT = (36, 8, 9, 8, 20, 22), 6
_DIVIDER = "Pinned on other data or splits, so not ranked with these"
_HINT = "Pin a model, then change its settings: the pin stays here to be beaten."


class CandidateTable(TableView):
    """A click on a pin's row, or Enter, restores it."""

    def __init__(self, session: Session) -> None:
        look = theme.current()
        super().__init__("Candidates table", look.pixels(42), heading_height=look.pixels(15) + 2)
        self._session = session
        self._board: Board | None = None
        self.candidates: list[Candidate | None] = []  # for each row; None for a line of words
        self._scale: Range = (0, 1)
        self._arranged: list[str | None] = []  # the titles that the buttons and spans were made for
        self._pointed = -1
        self.has_heading_rule = False
        self.row_picked.connect(self._restore)

    def show_board(self, board: Board) -> None:
        if not self._session.is_dragging:
            self._scale = scale_for(board.verdict.standings)
        rows = [self._ranked(board, ranked) for ranked in board.rows]
        candidates: list[Candidate | None] = [ranked.candidate for ranked in board.rows]
        if board.apart or not board.ledger.pins:
            words = _DIVIDER if board.apart else _HINT
            rows += [_alone(Cell(words, paint=partial(_paint_words, words))), *map(self._apart, board.apart)]
            candidates += [None, *board.apart]
        self._board, self.candidates = board, candidates
        self.set_cells(Cells(self._headings(board), rows))
        if (titles := [candidate.title if candidate else None for candidate in candidates]) != self._arranged:
            self._arranged = titles
            self.clearSpans()
            for at, candidate in enumerate(candidates):
                self._arrange_row(at, candidate)

    def column_widths(self, room: int) -> list[int]:
        action = GAP + theme.current().pixels(62)
        free = room - action - _INDENT - GAP * (len(_SHARES) - 1)
        edges = [round(free * share / sum(_SHARES)) for share in accumulate(_SHARES, initial=0)]
        first, *others = (right - left for left, right in pairwise(edges))
        # A right-aligned cell keeps a margin, which the interval's gap gives up.
        return [_INDENT + first + 3, *(GAP + width for width in others[:-1]), GAP + others[-1] - 3, action]

    def tip_at(self, row: int, column: int, x: int) -> str:
        return self.cell(row, column).tip or self.cell(row, NAME).tip

    def paintEvent(self, event: QPaintEvent) -> None:
        look, focused = theme.current(), self.currentIndex().row() if self.hasFocus() else -1
        with QPainter(self.viewport()) as painter:
            for at, candidate in enumerate(self.candidates):
                box = QRect(0, self.rowViewportPosition(at), self.viewport().width(), self.rowHeight(at))
                if at == focused or (at == self._pointed and self._pin_at(at)):
                    painter.fillRect(box, QColor(look.shade))
                if candidate:
                    painter.fillRect(0, box.top(), box.width(), 1, QColor(look.grid))
        super().paintEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self.rowAt(int(event.position().y())))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()  # they stay with the timeline
        else:
            super().keyPressEvent(event)
            self.viewport().update()

    def _headings(self, board: Board) -> list[Cell]:
        muted, is_rate = theme.current().muted, board.metric.name == "error"
        measure = Cell(f"{board.metric.titled(board.split.schema.target)}; {board.metric.direction}", muted)
        scale, unit = self._scale, 100 if is_rate else 1
        texts = "training", "validation", "test", f"{'points ' * is_rate}behind (95%)"
        ticks = Cell(paint=lambda painter, box, _: draw_scale(painter, _strip(box), scale, unit))
        return [
            Cell(measure.text, paint=lambda painter, box, _: write(painter, _indented(box), measure)),
            *(Cell(text, muted, align=RIGHT) for text in texts),
            ticks if board.verdict.standings else Cell(),
            Cell(),
        ]

    def _ranked(self, board: Board, ranked: BoardRow) -> list[Cell]:
        look, metric, standing, scale = theme.current(), board.metric, ranked.standing, self._scale

        def score(value: float, colour: str = "", bold: bool = False) -> Cell:
            exact = exact_score(metric)(value) if math.isfinite(value) else ""
            return Cell(metric.show(value), colour, size="body", bold=bold, align=RIGHT, tip=exact)

        def interval(painter: QPainter, box: QRectF, is_marked: bool) -> None:
            if standing:
                draw_standing(painter, _strip(box), standing, scale, look.models[ranked.candidate.key])

        gap = "" if standing is None else "leader" if ranked is board.rows[0] else distance(standing, metric)
        return [
            _name(ranked.candidate, "  ·  live" * ranked.is_live, ranked.entry.settings),
            score(ranked.train_score, look.muted),
            score(ranked.validation_score, bold=True),
            score(math.nan if ranked.test_score is None else ranked.test_score),
            Cell(gap, align=RIGHT),
            Cell(tip=gap, paint=interval),
            Cell(),
        ]

    def _apart(self, pin: Candidate) -> list[Cell]:
        return _alone(_name(pin, "", f"{pin.settings}  ·  {pin.how_data_differs(self._session.experiment)}"))

    def _arrange_row(self, at: int, candidate: Candidate | None) -> None:
        """Its button is a real one, which Tab reaches and an export leaves out."""
        look, index = theme.current(), self.model().index(at, ACTION)
        if self.indexWidget(index) is None:
            new = ToolButton("", "", partial(self._pin_or_remove, at))
            new.setFont(look.font())
            new.setFixedWidth(look.pixels(62))
            self.setIndexWidget(index, holding(row(None, new, spacing=0)))
        button = self.indexWidget(index).findChild(ToolButton)
        assert button is not None
        button.setVisible(candidate is not None)
        button.setText("Remove" if self._pin_at(at) else "Pin")
        button.setAccessibleName(f"{button.text()} row {candidate.title}" if candidate else "")
        self.setRowHeight(at, look.pixels(42) if candidate else look.pixels(15) + 22)
        if self._board and at >= len(self._board.rows):
            self.setSpan(at, NAME, 1, ACTION + (candidate is None))

    def _pin_at(self, at: int) -> Candidate | None:
        candidate = self.candidates[at] if 0 <= at < len(self.candidates) else None
        return candidate if candidate and candidate.name else None

    def _point_at(self, at: int) -> None:
        if at != self._pointed:
            self._pointed, shapes = at, Qt.CursorShape
            self.viewport().setCursor(shapes.PointingHandCursor if self._pin_at(at) else shapes.ArrowCursor)
            self.viewport().update()

    def _restore(self, at: int) -> None:
        if (pin := self._pin_at(at)) and self._board and may_act_on(self._board, self._session):
            restore(self._session, pin)

    def _pin_or_remove(self, at: int) -> None:
        if (candidate := self.candidates[at]) and self._board and may_act_on(self._board, self._session):
            if candidate.name:
                self._session.unpin([candidate])
            else:
                self._session.pin(candidate.key)


def _name(candidate: Candidate, suffix: str, settings: str) -> Cell:
    look = theme.current()
    title = Cell(candidate.title + suffix, look.models[candidate.key], size="body", bold=True)

    def paint(painter: QPainter, box: QRectF, is_marked: bool) -> None:
        write(painter, _indented(box).adjusted(0, 0, 0, -look.pixels(14)), title)
        write(painter, _indented(box).adjusted(0, look.pixels(17), 0, 0), Cell(settings, look.muted))

    tip = settings + ". Click to restore these settings." * bool(candidate.name)
    return Cell(title.text, tip=tip, paint=paint)


def _alone(first: Cell) -> list[Cell]:
    return [first, *[Cell()] * ACTION]


def _indented(box: QRectF) -> QRectF:
    return box.adjusted(_INDENT, 0, -3, 0)


def _strip(box: QRectF) -> QRectF:
    return box.adjusted(GAP - 3, 0, 0, 0)


def _paint_words(words: str, painter: QPainter, box: QRectF, is_marked: bool) -> None:
    look = theme.current()
    if not (look.is_exact and words == _HINT):  # an export has nothing to click
        write(painter, box, Cell(words, look.muted, align=CENTRE))
