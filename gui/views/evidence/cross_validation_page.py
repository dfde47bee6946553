"""Repeated cross-validation: would other cases pick another winner?"""

from collections.abc import Iterator

from engine.common.wording import counted
from engine.display.options import EVIDENCE_CROSS_VALIDATE, EVIDENCE_REPEATS
from engine.evidence.choosing.board import contenders
from engine.evidence.choosing.cross_validation import CrossValidation, cross_validate
from engine.lab import Lab
from gui.plots import LineChart
from gui.state.session import Session
from gui.views.evidence.fold_charts import fold_scores_chart, wins_chart
from gui.views.evidence.page import EvidencePage, card_of, note
from gui.views.view import LabJob
from gui.widgets import Button, Card, Label, OptionPicker, column, row, set_tip, theme


class CrossValidationPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.study: CrossValidation | None = None
        self.repeats = OptionPicker(session, EVIDENCE_REPEATS, "Repeats")
        self.repeats.setFont(theme.current().font())
        self.button = Button(
            "Cross-validate", self._toggle, "Refit every candidate on each fold.", primary=True
        )
        self.wins, self.scores = LineChart("Folds won"), LineChart("Scores on each fold")
        self.summary, self.method = Label(wrap=True), note()
        words = Card("How often does the winner change?")
        words.body.addWidget(self.summary)
        words.body.addWidget(self.method)
        scores = card_of("Every fold's score; a filled dot won its fold", self.scores)
        self.tools.setLayout(row(None, self.repeats, self.button))
        self.setLayout(column(words, (row((card_of("Wins", self.wins), 2), (scores, 3)), 1)))
        self.button.setMinimumWidth(theme.current().pixels(120))

    def job(self) -> LabJob:
        session, experiment = self.session, self.session.experiment
        repeats, is_on = session.option(EVIDENCE_REPEATS), session.option(EVIDENCE_CROSS_VALIDATE)
        candidates = contenders(experiment, session.ledger, session.position)

        def results(lab: Lab) -> Iterator[CrossValidation | None]:
            return cross_validate(experiment, lab.split(experiment), candidates, repeats, may_fit=is_on)

        return results

    def show_result(self, result: CrossValidation) -> None:
        self.study, is_on = result, self.session.option(EVIDENCE_CROSS_VALIDATE)
        target = self.session.split.schema.target if self.session.split else ""
        self.wins.set_spec(wins_chart(result))
        self.scores.set_spec(fold_scores_chart(result, target, self.scores))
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
            f"{result.method} The test set is left alone. Folds share cases, so wins are no significance test, "
            "and settings that were tuned on these cases keep some of their luck."
        )
        self.progressed.emit(result.progress if is_on else 1.0)
        if is_on and result.progress == 1 and self._is_current(result):
            self.session.set_option(EVIDENCE_CROSS_VALIDATE, False)

    def _is_current(self, result: CrossValidation) -> bool:
        session = self.session
        return result.candidates == contenders(session.experiment, session.ledger, session.position)

    def _toggle(self) -> None:
        self.session.set_option(EVIDENCE_CROSS_VALIDATE, not self.session.option(EVIDENCE_CROSS_VALIDATE))
