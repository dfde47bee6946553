"""One classifier's validation cases at a threshold that the user moves."""

from collections.abc import Iterator
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from engine.display import options
from engine.evidence.choosing.board import Board, BoardRow, weigh
from engine.evidence.choosing.threshold import Decisions, decide
from engine.lab import Lab
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart
from gui.plots.chart_parts import DOTTED, Annotation, Bars, Mark, Part, Segments, Stroke
from gui.plots.confusion_plot import ConfusionPlot
from gui.plots.ticks import Ticks, percent_ticks, round_up, whole_ticks
from gui.state.session import Session
from gui.views.evidence.page import CandidatePicker, EvidencePage, ThresholdControl, card_of
from gui.views.view import LabJob
from gui.widgets import (
    Label,
    Picker,
    column,
    holding,
    leave_out,
    muted_label,
    row,
    set_tip,
    theme,
)

_PURPOSE = "A threshold turns validation cases' probabilities into classes"


class ThresholdResult(NamedTuple):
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
        self.probabilities.on_drag(lambda x, y: self.threshold.set_value(round(x, 2)))
        self.roc.on_drag(self._pick_on_roc)
        self.confusion, self.rates, self.rule = (
            ConfusionPlot(),
            muted_label(wrap=True),
            muted_label(wrap=True),
        )
        self.matrix = card_of("Accuracy", self.confusion, self.rates)
        histogram = card_of("Drag the threshold", self.probabilities, self.rule)
        histogram.heading.addWidget(self.classes)
        upper = row((histogram, 1), (self.matrix, 1))
        roc = card_of("Every threshold at once (ROC)", self.roc)
        lower = row((roc, 1), (card_of("Can the probabilities be believed?", self.calibration), 1))
        self._plots = holding(column((upper, 1), (lower, 1)))
        self.excuse = Label(wrap=True, align=Qt.AlignmentFlag.AlignCenter)
        self.excuse.hide()
        self.tools.setLayout(row(None, self.picker, self.threshold))
        self.setLayout(column(self._plots, self.excuse))
        leave_out(self.rule)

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
            self.excuse.setText(f"{_PURPOSE}, and {reason}.")
            return
        self.classes.offer({name: f"for {name}" for name in names}, names[decisions.positive])
        colour = theme.current().models[result.chosen.candidate.key]
        self.probabilities.set_spec(_probability_chart(decisions, names))
        self.roc.set_spec(_roc_chart(decisions, colour))
        self.calibration.set_spec(_calibration_chart(decisions, names, colour))
        self.confusion.set_counts(decisions.confusion, names, colour)
        self._show_words(decisions, names[decisions.positive], len(names))

    def _show_words(self, decisions: Decisions, positive: str, classes: int) -> None:
        recall, precision, false = (
            "–" if np.isnan(rate) else f"{rate:.1%}"
            for rate in (decisions.true_rate, decisions.precision, decisions.false_rate)
        )
        self.matrix.title.setText(f"Accuracy {decisions.accuracy:.1%}")
        rates = f"recall {recall}, precision {precision}, false positive rate {false}"
        self.rates.setText(f"For {positive}: {rates}.")
        usual = f"{decisions.usual_accuracy:.1%}"
        self.rule.setText(
            f"Below it, the likeliest other class. With no threshold, accuracy is {usual}."
            if classes > 2
            else f"The other pages and tabs use 0.5, where accuracy is {usual}."
        )

    def _pick_on_roc(self, x: float, y: float) -> None:
        if self.frame and (decisions := self.frame.decisions) and len(decisions.roc.thresholds):
            self.threshold.set_value(decisions.roc.thresholds[_nearest_on_roc(decisions, x, y)])


def _frame(board: Board, key: str, class_name: str, threshold: float) -> ThresholdResult:
    chosen, names, cases = board.row(key), board.split.schema.class_names, board.split.validation
    if not (names and len(cases)):
        return ThresholdResult(board, chosen, None)
    positive = 1 if len(names) == 2 else names.index(class_name) if class_name in names else 0
    return ThresholdResult(board, chosen, decide(chosen.entry.predictions, cases, threshold, positive))


def _mirrored_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at, text.lstrip("−")) for at, text in whole_ticks(low, high, most + 1)]


def _probability_axis(decisions: Decisions, classes: list[str]) -> ChartAxis:
    return ChartAxis(f"predicted probability of {classes[decisions.positive]}", (0, 1))


def _diagonal() -> Segments:
    return Segments((0, 1), (0, 1), theme.current().faint, 1, DOTTED)


def _probability_chart(decisions: Decisions, classes: list[str]) -> ChartSpec:
    """The positive class's cases stand above the line, and the others hang below it."""
    look, positive, cut = theme.current(), decisions.positive, decisions.threshold
    name, colour = classes[positive], look.class_colour(positive)
    other, other_colour = "another class", look.muted
    if len(classes) == 2:
        other, other_colour = classes[1 - positive], look.class_colour(1 - positive)
    below, above = decisions.histogram
    edges = np.linspace(0, 1, len(above) + 1)

    def hover(x: float, y: float) -> Hover:
        at = min(int(x * len(above)), len(above) - 1)
        counts = f"{name}  {above[at]:,.0f}", f"{other}  {below[at]:,.0f}"
        return Hover([f"{edges[at]:.2f} to {edges[at + 1]:.2f}", *counts])

    top, inset, is_right = round_up(1.15 * max(2, decisions.histogram.max())), (4, 2, -4, -2), cut >= 0.6
    parts = [
        Bars((cut, 1), (-inf, inf), theme.translucent(colour, 0.07)),
        Bars((edges[:-1], edges[1:]), (0, -below), other_colour, gap=0.5),
        Annotation(f"really {other}", inf, -inf, other_colour, bounds=inset),
        Bars((edges[:-1], edges[1:]), (0, above), colour, gap=0.5),
        Annotation(f"really {name}", -inf, inf, colour, bounds=inset),
        Segments((cut, cut), (-inf, inf), look.text, 2),
        Mark("", cut, top / 2, look.text, is_hollow=True, radius=6),
        Annotation(f"threshold {cut:.4g}", cut, top / 2, look.text, is_right, (-10 if is_right else 10, 0)),
    ]
    cases = ChartAxis("validation cases", (-top, top), _mirrored_ticks)
    return ChartSpec(_probability_axis(decisions, classes), cases, parts, hover=hover)


def _nearest_on_roc(decisions: Decisions, x: float, y: float) -> int:
    return int(np.hypot(decisions.roc.false_rates - x, decisions.roc.true_rates - y).argmin())


def _roc_chart(decisions: Decisions, colour: str) -> ChartSpec:
    look, roc = theme.current(), decisions.roc
    false, true = (ChartAxis(f"{kind} positive rate", (0, 1), percent_ticks) for kind in ("false", "true"))
    if not len(roc.thresholds):
        excuse = Annotation("It needs cases in and out of the class.", 0.5, 0.5, look.muted)
        return ChartSpec(false, true, [excuse])

    def hover(x: float, y: float) -> Hover:
        at = _nearest_on_roc(decisions, x, y)
        rates = f"true positives  {roc.true_rates[at]:.1%}", f"false positives  {roc.false_rates[at]:.1%}"
        return Hover([f"threshold {roc.thresholds[at]:.4g}" if at else "above every probability", *rates])

    parts = [
        _diagonal(),
        Annotation("chance", 0.62, 0.54, look.muted, 0),
        Stroke("", roc.false_rates, roc.true_rates, colour, 2.2, overhangs=True),
    ]
    marks = [
        Mark("", decisions.false_rate, decisions.true_rate, look.text, is_hollow=True, radius=5),
        Annotation(f"area under the curve {roc.area:.3f}", 0.98, 0.08, colour, 1),
    ]
    return ChartSpec(false, true, parts, marks, hover=hover, exports_lines=False)


def _calibration_chart(decisions: Decisions, classes: list[str], colour: str) -> ChartSpec:
    bins = decisions.calibration

    def hover(x: float, y: float) -> Hover:
        at = int(np.abs(bins.predicted - x).argmin())
        predicted = f"{bins.counts[at]:,} predicted at about {bins.predicted[at]:.1%}"
        interval = f"95% interval  {bins.low[at]:.1%} to {bins.high[at]:.1%}"
        return Hover([predicted, f"observed  {bins.observed[at]:.1%}", interval])

    parts: list[Part] = [
        _diagonal(),
        Annotation("honest ones follow the diagonal", 0.02, 0.93, theme.current().muted, 0),
        Stroke("", bins.predicted, bins.observed, colour, 1.4, overhangs=True),
        Segments((bins.predicted, bins.predicted), (bins.low, bins.high), theme.translucent(colour, 0.4), 2),
        *(Mark("", x, y, colour) for x, y in zip(bins.predicted, bins.observed, strict=True)),
    ]
    observed = ChartAxis("share observed", (0, 1), percent_ticks)
    return ChartSpec(_probability_axis(decisions, classes), observed, parts, hover=hover, exports_lines=False)
