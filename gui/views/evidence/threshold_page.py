"""One classifier's validation cases at a threshold that the user moves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt

from engine.display import options
from engine.evidence.choosing.board import Board, BoardRow, weigh
from engine.evidence.choosing.threshold import Decisions, decide
from engine.lab import Lab
from gui.plots import LineChart
from gui.plots.confusion_plot import ConfusionPlot
from gui.state.session import Session
from gui.views.evidence.page import CandidatePicker, EvidencePage, ThresholdControl, card_of, note
from gui.views.evidence.threshold_charts import (
    calibration_chart,
    nearest_on_roc,
    probability_chart,
    roc_chart,
)
from gui.views.view import LabJob
from gui.widgets import Label, Picker, column, holding, row, set_tip, theme


@dataclass(frozen=True, eq=False)
class ThresholdResult:
    board: Board
    chosen: BoardRow
    decisions: Decisions | None  # None for a numeric target, or without validation cases


class ThresholdPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame: ThresholdResult | None = None
        self.picker, self.classes = CandidatePicker(session, "Candidate to examine"), Picker("Positive class")
        self.threshold = ThresholdControl(session, options.EVIDENCE_THRESHOLD, "Threshold")
        set_tip(self.classes, "The class that the threshold applies to, against all the others.")
        self.classes.picked.connect(partial(session.set_option, options.EVIDENCE_CLASS))
        self.probabilities, self.roc = LineChart("Predicted probabilities"), LineChart("ROC curve")
        self.calibration = LineChart("Calibration plot")
        self.probabilities.setCursor(Qt.CursorShape.SizeHorCursor)
        for chart, pick in ((self.probabilities, self._pick_probability), (self.roc, self._pick_on_roc)):
            chart.pressed.connect(pick)
            chart.dragged.connect(pick)
        self.confusion, self.rates, self.rule = ConfusionPlot(), note(), note()
        self.matrix = card_of("Accuracy", self.confusion, self.rates)
        histogram = card_of("Drag the threshold", self.probabilities, self.rule)
        histogram.heading.addWidget(self.classes)
        upper = row((histogram, 1), (self.matrix, 1))
        roc = card_of("Every threshold at once (ROC)", self.roc)
        lower = row((roc, 1), (card_of("Can the probabilities be believed?", self.calibration), 1))
        self._plots, self.excuse = holding(column((upper, 1), (lower, 1))), Label(wrap=True)
        self.excuse.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.excuse.hide()
        self.tools.setLayout(row(None, self.picker, self.threshold))
        self.setLayout(column(self._plots, self.excuse))

    def job(self) -> LabJob:
        session, threshold = self.session, self.threshold.value
        request = session.experiment, session.ledger, session.position
        key, class_name = session.option(options.EVIDENCE_CANDIDATE), session.option(options.EVIDENCE_CLASS)

        def frames(lab: Lab) -> Iterator[float | ThresholdResult]:
            for step in weigh(lab, *request):
                yield _frame(step, key, class_name, threshold) if isinstance(step, Board) else step

        return frames

    def show_result(self, result: ThresholdResult) -> None:
        self.frame, decisions, names = result, result.decisions, result.board.split.schema.class_names
        self.picker.follow(result.board)
        self.tools.setEnabled(decisions is not None)
        self.classes.setVisible(len(names) > 2)
        self._plots.setVisible(decisions is not None)
        self.excuse.setVisible(decisions is None)
        if decisions is None:
            reason = "there are no validation cases" if names else "this target is a number"
            self.excuse.setText(
                f"A threshold turns validation cases' probabilities into classes, and {reason}."
            )
            return
        self.classes.offer({name: f"for {name}" for name in names}, names[decisions.positive])
        colour = theme.current().models[result.chosen.candidate.key]
        self.probabilities.set_spec(probability_chart(decisions, names))
        self.roc.set_spec(roc_chart(decisions, colour))
        self.calibration.set_spec(calibration_chart(decisions, names, colour))
        self.confusion.set_counts(decisions.confusion, names, colour)
        self._show_words(decisions, names[decisions.positive], len(names))

    def _show_words(self, decisions: Decisions, positive: str, classes: int) -> None:
        recall, precision, false = (
            "–" if math.isnan(rate) else f"{rate:.1%}"
            for rate in (decisions.true_rate, decisions.precision, decisions.false_rate)
        )
        self.matrix.title.setText(f"Accuracy {decisions.accuracy:.1%}")
        self.rates.setText(
            f"For {positive}: recall {recall}, precision {precision}, false positive rate {false}."
        )
        usual = f"{decisions.usual_accuracy:.1%}"
        self.rule.setText(
            f"Below it, the likeliest other class. With no threshold, accuracy is {usual}."
            if classes > 2
            else f"The other pages and tabs use 0.5, where accuracy is {usual}."
        )

    def _pick_probability(self, x: float, y: float) -> None:
        self.threshold.set_value(round(x, 2))

    def _pick_on_roc(self, x: float, y: float) -> None:
        if self.frame and (decisions := self.frame.decisions) and len(decisions.roc.thresholds):
            self.threshold.set_value(decisions.roc.thresholds[nearest_on_roc(decisions, x, y)])


def _frame(board: Board, key: str, class_name: str, threshold: float) -> ThresholdResult:
    chosen, names, outcome = board.row(key), board.split.schema.class_names, board.split.validation.outcome
    if not (names and len(outcome)):
        return ThresholdResult(board, chosen, None)
    positive = 1 if len(names) == 2 else names.index(class_name) if class_name in names else 0
    return ThresholdResult(board, chosen, decide(chosen.entry.predictions, outcome, threshold, positive))
