"""The table of candidates, the verdict on them, and the sealed test set."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.common.wording import counted, listed
from engine.ensembles import MODELS
from engine.evidence.choosing.board import Board, BoardRow
from gui.plots import DASHED, ChartAxis, ChartSpec, LabelsInMargin, LineChart, Stroke, span
from gui.plots.chart_parts import SOLID
from gui.state import Session, call_now_and_on
from gui.views.evidence.candidate_table import CandidateTable
from gui.views.evidence.page import EvidencePage, card_of
from gui.views.evidence.seal_card import SealCard
from gui.views.score_axis import score_axis
from gui.views.view import LabJob
from gui.widgets import Button, Label, Line, MenuButton, leave_out, muted_label, set_tip, theme
from gui.widgets.layouts import column, holding, row, scrolling

_LOWER_SHARE = 10
_MOST_LINES = 8  # the leaders; more could not be told apart


class CandidatesPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.board: Board | None = None
        self.table, self.seal = CandidateTable(session), SealCard(session)
        self.summary, self.notes = Label(wrap=True), muted_label(wrap=True)
        words = column(self.summary, self.notes, None, spacing=6)
        self.verdict = card_of("Verdict", scrolling("The verdict on the candidates in words", words))
        self.verdict.setAccessibleName("Verdict on the candidates")
        self._undo = Button("Undo removal", session.undo)
        self._clear = Button("Remove all pins", lambda: session.unpin(session.ledger.pins))
        tip = "Keep the live models as they stand on the timeline."
        pin = Button("Pin all", session.pin, tip, primary=True)
        self.headline = Line("", "title", bold=True)  # it stands for the verdict where that is left out
        tip = "Refit one candidate on every labelled row, and keep it in a file."
        self.save = MenuButton("Save model", {}, tip)
        if theme.current().is_brief:  # it has no parent yet, so showing it would open a window
            self.save.hide()
        buttons = self._undo, self._clear, self.save, pin
        self.tools.setLayout(row((self.headline, 1000), None, *buttons, spacing=4))
        self.curves = LineChart("The candidates' validation curves")
        side = holding(column((self.verdict, 1), (self.seal, 1)))
        lower = row(
            (card_of("Validation curves", self.curves), 11), (side, 6 if theme.current().is_brief else 9)
        )
        self._column = column(card_of("", self.table), (lower, _LOWER_SHARE))
        self.setLayout(self._column)
        leave_out(self.verdict, self.seal, side)
        self.headline.setVisible(theme.current().is_brief)
        self._share_height(3)
        call_now_and_on(self._follow_pins, session.changed)

    def job(self) -> LabJob:
        return self.board_job(lambda board: board)

    def show_result(self, result: Board) -> None:
        self.board, verdict = result, result.verdict
        self.table.show_board(result)
        self._show_curves(result)
        self.seal.show_board(result)
        save, entries = self.session.requests.save_model.emit, (ranked.entry for ranked in result.rows)
        self.save.offer({entry.title: partial(save, entry.key, entry.label) for entry in entries})
        self._share_height(len(result.rows) + len(result.apart))
        self.verdict.title.setText(verdict.headline)
        self.headline.setText(verdict.headline)
        self.summary.setText(verdict.summary)
        self.notes.setText("\n".join(verdict.notes))
        set_tip(self.summary, verdict.settings)

    def _show_curves(self, board: Board) -> None:
        strokes = [_stroke(ranked) for ranked in board.rows if np.isfinite(ranked.curve).any()][:_MOST_LINES]
        # The first few members would squash the part that decides.
        low, high = span(*(stroke.y[len(stroke.y) // 100 :] for stroke in strokes)) if strokes else (0, 1)
        scores = self.curves.ranges[1] if self.session.is_dragging else (max(low, 0), high)
        longest = max([2, *(len(stroke.x) for stroke in strokes)])
        strokes = [_levelled(stroke, longest) for stroke in strokes]
        x = ChartAxis("rounds or trees", (1, longest), spacing="log", show=partial(counted, noun="member"))
        y = score_axis(board.metric, board.split.schema.target, scores)
        labels = LabelsInMargin(max((kind.title for kind in MODELS.values()), key=len))
        self.curves.set_spec(ChartSpec(x, y, strokes, labels=labels, hover=self.curves.hover_nearest))

    def _share_height(self, rows: int) -> None:
        """The table grows with its rows, and scrolls from the seventh on."""
        self._column.setStretch(0, min(max(rows, 3), 6) + (5 if theme.current().is_brief else 3))

    def _follow_pins(self) -> None:
        removed = [pin.name for pin in self.session.just_unpinned]
        self._undo.setVisible(bool(removed))
        self._undo.setText(f"Bring back {listed(removed)}" if removed else "")
        self._clear.setVisible(bool(self.session.ledger.pins))


def _stroke(ranked: BoardRow) -> Stroke:
    counts, colour = np.arange(1.0, len(ranked.curve) + 1), theme.current().models[ranked.candidate.key]
    width, style = (2, SOLID) if ranked.is_live else (1, DASHED)
    return Stroke(ranked.candidate.name or ranked.entry.title, counts, ranked.curve, colour, width, style)


def _levelled(stroke: Stroke, longest: int) -> Stroke:
    """A model of one member has no curve, so its score is drawn as a level for the others to beat."""
    return replace(stroke, x=np.array([1.0, longest]), y=stroke.y.repeat(2)) if len(stroke.x) == 1 else stroke
