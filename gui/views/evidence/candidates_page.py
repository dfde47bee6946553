"""The table of candidates, the verdict on them, and the sealed test part."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy

from engine.evidence.choosing.board import Board, Row, weigh
from engine.evidence.judging.wording import counted, listed
from gui import theme
from gui.session import Session
from gui.views.evidence.candidate_curves import CandidateCurves
from gui.views.evidence.candidate_table import CandidateTable
from gui.views.evidence.page import CHOSEN, CandidatePicker, Page, card_of, note
from gui.views.view import LabJob
from gui.widgets import Button, Card, Label, column, holding, row, scrolling, set_tip

_LOWER_SHARE = 10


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
            self._session.open_test_part(chosen, self._board.sealed)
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


class CandidatesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.board: Board | None = None
        self.table, self.seal = CandidateTable(session), SealCard(session)
        self.summary, self.notes = Label(wrap=True), note()
        self.verdict = card_of(
            "Verdict",
            scrolling(
                "The verdict on the candidates in words", column(self.summary, self.notes, None, spacing=6)
            ),
        )
        self.verdict.setAccessibleName("Verdict on the candidates")
        self._undo = Button("Undo removal", session.undo)
        self._clear = Button("Remove all pins", self._unpin_all)
        pin = Button(
            "Pin all", session.pin, "Keep the live models as they stand on the timeline.", primary=True
        )
        self.tools.setLayout(row(None, self._undo, self._clear, pin, spacing=4))
        self.curves = CandidateCurves()
        side = column((self.verdict, 1), (self.seal, 1))
        lower = row((card_of("Validation curves", self.curves), 11), (side, 9))
        self._column = column(card_of("", self.table), (lower, _LOWER_SHARE))
        self.setLayout(self._column)
        self._share_height(3)
        session.changed.connect(self._follow_pins)
        self._follow_pins()

    def job(self) -> LabJob:
        session = self.session
        return partial(weigh, experiment=session.experiment, ledger=session.ledger, position=session.position)

    def show_result(self, result: Board) -> None:
        self.board, verdict = result, result.verdict
        self.table.show_board(result)
        self.curves.show_board(result, self.session.is_dragging)
        self.seal.show_board(result)
        self._share_height(len(result.rows) + len(result.apart))
        self.verdict.title.setText(verdict.headline)
        self.summary.setText(verdict.summary)
        self.notes.setText("\n".join(verdict.notes))
        set_tip(self.summary, verdict.settings)

    def _share_height(self, rows: int) -> None:
        """The table grows with its rows, and scrolls from the seventh on."""
        self._column.setStretch(0, min(max(rows, 3), 6) + 3)

    def _unpin_all(self) -> None:
        self.session.unpin(self.session.ledger.pins)

    def _follow_pins(self) -> None:
        removed = [pin.name for pin in self.session.just_unpinned]
        self._undo.setVisible(bool(removed))
        self._undo.setText(f"Bring back {listed(removed)}" if removed else "")
        self._clear.setVisible(bool(self.session.ledger.pins))
