"""The card that opens the sealed test set."""

from PySide6.QtWidgets import QSizePolicy

from engine.common.wording import counted
from engine.evidence.choosing.board import Board, Row
from gui.state.session import Session
from gui.views.evidence.page import CHOSEN, CandidatePicker, note
from gui.widgets import theme
from gui.widgets.buttons import Button
from gui.widgets.card import Card
from gui.widgets.labels import Label
from gui.widgets.layouts import column, holding, row, scrolling


class SealCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Test part")
        self._session, look = session, theme.current()
        self._board: Board | None = None
        self.picker = CandidatePicker(session, "Candidate to test")
        self.button = Button("Open the test part", self._open, "This cannot be undone.")
        self.test, self.validation = (
            Label("", "figure", colour=own, bold=True) for own in (look.text, look.muted)
        )
        self.test.setAccessibleName("Test score")
        words = [Label(text, "small", colour=look.muted) for text in ("test    ", "validation")]
        self._scores = holding(row(self.test, words[0], self.validation, words[1], None, spacing=6))
        self.text, self.warning = note(), Label("", "small", colour=look.warning, wrap=True)
        self.body.addWidget(
            scrolling("About the test part", column(self._scores, self.warning, self.text, None, spacing=4)),
            1,
        )
        self.body.addLayout(row(self.picker, self.button, None))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_board(self, board: Board) -> None:
        self._board, chosen, count = board, board.row(self._session.option(CHOSEN, "")), board.sealed.count
        is_open = chosen.test_score is not None
        self.picker.follow(board)
        self.title.setText(
            f"The test part {'has been seen' if board.looks else 'is sealed'}" if count else "No test part"
        )
        self.picker.setEnabled(count > 0)
        self.button.setEnabled(count > 0 and not is_open)
        self._scores.setVisible(is_open)
        self.test.setText("" if chosen.test_score is None else board.metric.show(chosen.test_score))
        self.validation.setText(board.metric.show(chosen.validation_score))
        self.warning.setText("" if board.is_first_look(chosen) else board.seen_note)
        self.warning.setVisible(bool(self.warning.text()))
        self.text.setText(_explanation(board, chosen))

    def _open(self) -> None:
        if self._board:
            chosen = self._board.row(self._session.option(CHOSEN, "")).candidate
            self._session.open_test_set(chosen, self._board.sealed)
            if pin := self._session.ledger.find(chosen):
                self._session.set_option(CHOSEN, pin.name)


def _explanation(board: Board, chosen: Row) -> str:
    cases = counted(board.sealed.count, "case")
    if not board.sealed.count:
        return "This split holds no cases back, so nothing can check a choice made on the validation cases."
    if chosen.test_score is not None:
        blind = " It was chosen before they were seen, so this is a fair estimate of its future error."
        return f"{chosen.entry.title} on {cases}." + blind * board.is_first_look(chosen)
    if board.looks:
        return f"You can open its {cases} for this candidate too."
    return (
        f"Trying many settings flatters the winner's validation score. {cases} are held back to check it. "
        "Choose first, then look once: they cannot be sealed again."
    )
