"""Repeated cross-validation: would other cases pick another winner?"""

from collections.abc import Iterator

from engine.common.wording import counted
from engine.evidence.choosing.board import contenders
from engine.evidence.choosing.cross_validation import REPEATS, Stability, cross_validate
from engine.lab import Lab
from gui.plots.fold_plots import FoldScoresPlot, WinsPlot
from gui.state.session import Session
from gui.views.evidence.page import Page, card_of, note
from gui.views.view import LabJob
from gui.widgets import theme
from gui.widgets.buttons import Button, Picker
from gui.widgets.card import Card
from gui.widgets.labels import Label, set_tip
from gui.widgets.layouts import column, row

_IS_ON, _REPEATS = "evidence_cross_validate", "evidence_repeats"
_CHOICES = (1, 3, REPEATS, 10, 20)


class StabilityPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.stability: Stability | None = None
        self.repeats = Picker("Repeats", {count: counted(count, "repeat") for count in _CHOICES})
        self.repeats.picked.connect(self._pick_repeats)
        self.button = Button(
            "Cross-validate", self._toggle, "Refit every candidate on each fold.", primary=True
        )
        self.wins, self.scores, self.summary, self.method = (
            WinsPlot(),
            FoldScoresPlot(),
            Label(wrap=True),
            note(),
        )
        words = Card("How often does the winner change?")
        words.body.addWidget(self.summary)
        words.body.addWidget(self.method)
        scores = card_of("Every fold's score; a filled dot won its fold", self.scores)
        self.tools.setLayout(row(None, self.repeats, self.button))
        self.setLayout(column(words, (row((card_of("Wins", self.wins), 2), (scores, 3)), 1)))
        self.button.setMinimumWidth(theme.current().pixels(120))

    def job(self) -> LabJob:
        session, repeats, is_on = self.session, self._repeat_count, self.session.option(_IS_ON, False)
        experiment, candidates = (
            session.experiment,
            contenders(session.experiment, session.ledger, session.position),
        )

        def results(lab: Lab) -> Iterator[Stability | None]:
            return cross_validate(experiment, lab.split(experiment), candidates, repeats, may_fit=is_on)

        return results

    def show_result(self, result: Stability) -> None:
        self.stability, is_on = result, self.session.option(_IS_ON, False)
        self.wins.set_stability(result)
        self.scores.set_stability(result, self.session.split.schema.target if self.session.split else "")
        self.repeats.choose(self._repeat_count)
        self.repeats.setEnabled(result.can_repeat)
        set_tip(self.repeats, "" if result.can_repeat else "Time order leaves nothing to repeat.")
        self.button.setText("Stop" if is_on else "Continue" if 0 < result.progress < 1 else "Cross-validate")
        self.button.setEnabled(is_on or result.progress < 1)
        fits = counted(result.planned * len(result.candidates), "fit")
        waiting = (
            "Fitting the first fold…" if is_on else f"Press Cross-validate to find out. It takes {fits}."
        )
        partial = f" That is {len(result.scores)} of the {result.planned} planned." * (
            0 < result.progress < 1
        )
        self.summary.setText(result.summary + partial or waiting)
        self.method.setText(
            f"{result.method} The test part is left alone. Folds share cases, so wins are no significance test, "
            "and settings that were tuned on these cases keep some of their luck."
        )
        self.progressed.emit(result.progress if is_on else 1.0)
        if is_on and result.progress == 1 and self._is_current(result):
            self.session.set_option(_IS_ON, False)

    @property
    def _repeat_count(self) -> int:
        count: int = self.session.option(_REPEATS, REPEATS)
        return count if count in _CHOICES else REPEATS

    def _is_current(self, result: Stability) -> bool:
        session = self.session
        return result.candidates == contenders(session.experiment, session.ledger, session.position)

    def _toggle(self) -> None:
        self.session.set_option(_IS_ON, not self.session.option(_IS_ON, False))

    def _pick_repeats(self, count: int) -> None:
        self.session.set_option(_REPEATS, count)
