"""The card that opens the sealed test set, once the user has confirmed it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

from engine.common.wording import counted
from engine.display.options import EVIDENCE_CANDIDATE
from engine.evidence.choosing.board import Board, BoardRow
from gui.state import Session
from gui.views.evidence.page import CandidatePicker, may_act_on
from gui.widgets import (
    Button,
    Card,
    Label,
    column,
    holding,
    let_shrink,
    muted_label,
    row,
    scrolling,
    theme,
)


class SealCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Test set", name="Test part")  # lessons point at it by this name
        self._session, look = session, theme.current()
        self._board: Board | None = None
        self._asked_about: BoardRow | None = None
        self._was_asked_by_key = False
        self.picker = CandidatePicker(session, "Candidate to test")
        self.button = Button("Open the test set", self._ask, "It asks first, since this cannot be undone.")
        self.cancel, self.confirm = Button("Not yet", self._withdraw), Button("Yes, open it", self._open)
        self.test = Label("", "figure", colour=look.text, bold=True, name="Test score")
        self.validation = Label("", "figure", colour=look.muted, bold=True)
        scores = self.test, muted_label("test    "), self.validation, muted_label("validation")
        self._scores = holding(row(*scores, None, spacing=6))
        self.text, self.warning = muted_label(wrap=True), Label("", "small", colour=look.warning, wrap=True)
        self.question = Label(wrap=True)
        texts = column(self.question, self._scores, self.warning, self.text, None, spacing=4)
        self.body.addWidget(scrolling("About the test set", texts), 1)
        # "Not yet" takes the first button's whole place, so that a double click opens nothing.
        self.cancel.setMinimumWidth(self.button.sizeHint().width())
        self.add(row(self.picker, self.button, self.cancel, self.confirm, None))
        let_shrink(self)
        self._show_question("")
        session.changed.connect(self._withdraw)

    def show_board(self, board: Board) -> None:
        self._board, chosen = board, board.row(self._session.option(EVIDENCE_CANDIDATE))
        count, is_open = board.sealed.count, chosen.test_score is not None
        self.picker.follow(board)
        state = "has been seen" if board.seen.count else "is sealed"
        self.title.setText(f"The test set {state}" if count else "No test set")
        self.picker.setEnabled(count > 0)
        self.button.setEnabled(count > 0 and not is_open)
        self._scores.setVisible(is_open)
        self.test.setText("" if chosen.test_score is None else board.metric.show(chosen.test_score))
        self.validation.setText(board.metric.show(chosen.validation_score))
        self.warning.show_text("" if board.is_first_look(chosen) else board.seen_note)
        self.text.setText(_explanation(board, chosen))

    def event(self, event: QEvent) -> bool:
        """While it asks, Esc is the card's and not the window's."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._asked_about:
            if event.type() == QEvent.Type.KeyPress:
                self._withdraw()
            event.accept()
            return True
        return super().event(event)

    def _ask(self) -> None:
        if self._board and may_act_on(self._board, self._session):
            self._asked_about = self._board.row(self._session.option(EVIDENCE_CANDIDATE))
            self._was_asked_by_key = self.button.hasFocus()
            cases = counted(self._board.sealed.count, "test case")
            self._show_question(
                f"Score {self._asked_about.entry.title} on the {cases}? "
                "There is no way back: once seen, they cannot check another choice."
            )
            self.cancel.setFocus()

    def _withdraw(self) -> None:
        if self._asked_about:
            self._asked_about, had_focus = None, self.cancel.hasFocus() or self.confirm.hasFocus()
            self._show_question("")
            if had_focus:
                (self.button if self._was_asked_by_key else self.window()).setFocus()

    def _open(self) -> None:
        if self._board and self._asked_about:
            candidate = self._asked_about.candidate
            self._withdraw()
            self._session.open_test_set(candidate, self._board.sealed)
            if pin := self._session.ledger.find(candidate):
                self._session.set_option(EVIDENCE_CANDIDATE, pin.name)

    def _show_question(self, question: str) -> None:
        self.question.setText(question)
        self.confirm.setAccessibleDescription(question)
        self.cancel.setAccessibleDescription(question)
        for widget in (self.question, self.cancel, self.confirm):
            widget.setVisible(bool(question))
        for widget in (self.text, self.button):
            widget.setVisible(not question)


def _explanation(board: Board, chosen: BoardRow) -> str:
    cases = counted(board.sealed.count, "case")
    if not board.sealed.count:
        return "This split holds no cases back, so nothing can check a choice made on the validation cases."
    if chosen.test_score is not None:
        blind = " It was chosen before they were seen, so this is a fair estimate of its future error."
        return f"{chosen.entry.title} on {cases}." + blind * board.is_first_look(chosen)
    if board.seen.count:
        return f"You can open its {cases} for this candidate too."
    return (
        f"Trying many settings flatters the winner's validation score. {cases} are held back to check it. "
        "Choose first, then look once: they cannot be sealed again."
    )
