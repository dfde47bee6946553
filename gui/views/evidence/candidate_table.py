"""The candidates as rows: those that can be ranked, and then those pinned on other data."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from engine.evidence.choosing.board import Board, Row
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.judging.wording import distance
from gui.plots.curve_plot import exact_score
from gui.plots.interval_strip import IntervalStrip, scale_for
from gui.plots.plot import Range
from gui.state.session import Session
from gui.views.evidence.page import may_act_on
from gui.widgets import theme
from gui.widgets.labels import Line, set_tip
from gui.widgets.layouts import column, holding, row, scrolling

_SHARES = (36, 8, 9, 8, 20, 22)
_ACTION_WIDTH = 62


def _cells(first: QWidget, numbers: list[Line], strip: IntervalStrip, last: QWidget) -> QHBoxLayout:
    for number in numbers:
        number.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    last.setFixedWidth(theme.current().pixels(_ACTION_WIDTH))
    cells = row(*zip((first, *numbers, strip), _SHARES, strict=True), last)
    cells.setContentsMargins(6, 0, 0, 0)
    return cells


class CandidateRow(QWidget):
    """A click, or Enter, restores a pin."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, look = session, theme.current()
        self.candidate: Candidate | None = None
        self.board: Board | None = None
        self.title, self.settings = Line(bold=True), Line("", "small", colour=look.muted)
        self.train, self.validation = Line(colour=look.muted), Line(bold=True)
        self.test, self.behind = Line(), Line("", "small")
        self.strip, self.action = IntervalStrip(), QToolButton()
        self.action.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.action.clicked.connect(self._act)
        names = holding(column(None, self.title, self.settings, None, spacing=0))
        self.setLayout(
            _cells(names, [self.train, self.validation, self.test, self.behind], self.strip, self.action)
        )
        self.setFixedHeight(look.pixels(42))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_row(self, own: Row, board: Board, scale: Range) -> None:
        metric, standing, exact = board.metric, own.standing, exact_score(board.metric)
        self._show(own.candidate, "  ·  live" * own.is_live, own.entry.settings)
        scores = own.train_score, own.validation_score, math.nan if own.test_score is None else own.test_score
        for label, score in zip((self.train, self.validation, self.test), scores, strict=True):
            label.setText(metric.show(score))
            set_tip(label, exact(score) if math.isfinite(score) else "")
        gap = "" if standing is None else "leader" if own is board.rows[0] else distance(standing, metric)
        self.behind.setText(gap)
        set_tip(self.strip, self.behind.text())
        self.strip.set_standing(standing, scale, theme.current().models[own.candidate.key])

    def show_apart(self, pin: Candidate) -> None:
        self._show(pin, "", f"{pin.settings}  ·  {pin.how_data_differs(self._session.experiment)}")
        for cell in (self.train, self.validation, self.test, self.behind, self.strip):
            cell.hide()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._restore()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._is_pin and (self.underMouse() or self.hasFocus()):
                painter.fillRect(self.rect(), QColor(theme.current().shade))
            painter.fillRect(0, 0, self.width(), 1, QColor(theme.current().grid))

    @property
    def _is_pin(self) -> bool:
        return bool(self.candidate and self.candidate.name)

    def _show(self, candidate: Candidate, suffix: str, settings: str) -> None:
        self.candidate = candidate
        self.title.setText(candidate.title + suffix)
        self.title.set_colour(theme.current().models[candidate.key])
        self.settings.setText(settings)
        self.action.setText("Remove" if self._is_pin else "Pin")
        self.action.setAccessibleName(f"{self.action.text()} row {candidate.title}")
        self.setAccessibleName(f"Candidate {candidate.title}")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._is_pin else Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._is_pin else Qt.CursorShape.ArrowCursor)
        set_tip(self, settings + ". Click to restore these settings." * self._is_pin)

    def _restore(self) -> None:
        if self.candidate and self._is_pin and self.board and may_act_on(self.board, self._session):
            self._session.restore(self.candidate)

    def _act(self) -> None:
        if not (self.board and may_act_on(self.board, self._session)):
            return
        if self.candidate and self._is_pin:
            self._session.unpin([self.candidate])
        elif self.candidate:
            self._session.pin(self.candidate.key)


class CandidateTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, muted = session, theme.current().muted
        self.rows: list[CandidateRow] = []
        self.rows_apart: list[CandidateRow] = []
        self._scale: Range = (0, 1)
        self._measure, *self._headings = (
            Line(text, "small", colour=muted) for text in ("", "training", "validation", "test", "")
        )
        self._ticks, self._ranked, self._apart = IntervalStrip(), column(spacing=0), column(spacing=0)
        header = holding(_cells(self._measure, self._headings, self._ticks, QWidget()))
        self._divider = Line(
            "Pinned on other data or splits, so not ranked with these", "small", colour=muted
        )
        self._hint = Line(
            "Pin a model, then change its settings: the pin stays here to be beaten.", "small", colour=muted
        )
        for line in (self._divider, self._hint):
            line.setContentsMargins(0, 14, 0, 4)
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = header, self._ranked, self._divider, self._apart, self._hint, None
        self.setLayout(column(scrolling("The candidates' rows", column(*parts, spacing=2))))
        self.setAccessibleName("Candidates table")

    def show_board(self, board: Board) -> None:
        is_rate = board.metric.name == "error"
        if not self._session.is_dragging:
            self._scale = scale_for(board.verdict.standings)
        self._measure.setText(f"{board.metric.titled(board.split.schema.target)}; lower is better")
        self._headings[-1].setText(f"{'points ' * is_rate}behind (95%)")
        self._ticks.set_ticks(self._scale, (100 if is_rate else 1) * bool(board.verdict.standings))
        for widget, own in zip(self._resized(self.rows, len(board.rows)), board.rows, strict=True):
            widget.show_row(own, board, self._scale)
        for widget, pin in zip(self._resized(self.rows_apart, len(board.apart)), board.apart, strict=True):
            widget.show_apart(pin)
        for widget in (*self.rows, *self.rows_apart):
            widget.board = board
        self._divider.setVisible(bool(board.apart))
        self._hint.setVisible(not self._session.ledger.pins)

    def _resized(self, rows: list[CandidateRow], count: int) -> list[CandidateRow]:
        while len(rows) < count:
            rows.append(CandidateRow(self._session))
            (self._ranked if rows is self.rows else self._apart).addWidget(rows[-1])
        while len(rows) > count:
            rows[-1].hide()
            rows.pop().deleteLater()
        return rows
