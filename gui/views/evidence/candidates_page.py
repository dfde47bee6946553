"""The table of candidates, the verdict on them, and the sealed test part."""

from functools import partial

from engine.common.wording import listed
from engine.evidence.choosing.board import Board, weigh
from gui.state.session import Session
from gui.views.evidence.candidate_curves import CandidateCurves
from gui.views.evidence.candidate_table import CandidateTable
from gui.views.evidence.page import Page, card_of, note
from gui.views.evidence.seal_card import SealCard
from gui.views.view import LabJob
from gui.widgets.buttons import Button
from gui.widgets.labels import Label, set_tip
from gui.widgets.layouts import column, row, scrolling

_LOWER_SHARE = 10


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
