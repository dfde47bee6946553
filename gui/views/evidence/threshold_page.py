"""One classifier's validation cases at a threshold that the user moves."""

from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from engine.common.arrays import Floats
from engine.data.costs import Costs
from engine.display import options
from engine.evidence.choosing.board import Board, BoardRow
from engine.evidence.choosing.threshold import Decisions, decide
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart
from gui.plots.chart_parts import DOTTED, Annotation, Bars, Mark, Part, Segments, Stroke
from gui.plots.confusion_plot import ConfusionPlot
from gui.plots.ticks import Ticks, percent_ticks, round_up, short_number, shortened, whole_ticks
from gui.state import Session
from gui.views.evidence.page import BoardPage, CandidatePicker, ThresholdControl, card_of
from gui.views.view import LabJob
from gui.widgets import Picker, column, leave_out, muted_label, row, set_tip, theme

_PURPOSE = "A threshold turns validation cases' probabilities into classes"


class ThresholdResult(NamedTuple):
    board: Board
    chosen: BoardRow
    decisions: Decisions | None  # None for a numeric target, or without validation cases


class ThresholdPage(BoardPage):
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
        self.precision, self.gains = LineChart("Precision against recall"), LineChart("Gains curve")
        self._charts = {self.roc: _roc, self.precision: _precision, self.gains: _gains}
        self._curves: dict[LineChart, _Curve] = {}
        for chart in self._charts:
            chart.on_drag(partial(self._pick_on, chart))
        self.confusion = ConfusionPlot()
        self.rates, self.rule = muted_label(wrap=True), muted_label(wrap=True)
        self.matrix = card_of("Accuracy", self.confusion, self.rates)
        histogram = card_of("Drag the threshold", self.probabilities, self.rule)
        histogram.heading.addWidget(self.classes)
        calibration = card_of("Can the probabilities be believed?", self.calibration)
        upper = row((histogram, 1), (self.matrix, 1), (calibration, 1))
        titles = "Every threshold at once (ROC)", "Precision against recall", "Gains"
        lower = row(*((card_of(title, chart), 1) for title, chart in zip(titles, self._charts, strict=True)))
        self.lay_out(column((upper, 1), (lower, 1)))
        self.tools.setLayout(row(None, self.picker, self.threshold))
        leave_out(self.rule)

    def job(self) -> LabJob:
        key, class_name = map(self.session.option, (options.EVIDENCE_CANDIDATE, options.EVIDENCE_CLASS))
        return self.board_job(partial(_frame, key, class_name, self.threshold.costs))

    def show_result(self, result: ThresholdResult) -> None:
        self.frame, decisions, names = result, result.decisions, result.board.split.schema.class_names
        self.picker.follow(result.board)
        self.tools.setEnabled(decisions is not None)
        self.classes.setVisible(len(names) > 2)
        if decisions is None:
            reason = "there are no validation cases" if names else "this target is a number"
            self.show_excuse(f"{_PURPOSE}, and {reason}.")
            return
        self.show_excuse("")
        colour, positive = theme.current().models[result.chosen.candidate.key], names[decisions.positive]
        self.classes.offer({name: f"for {name}" for name in names}, positive)
        self.probabilities.set_spec(_probability_chart(decisions, names))
        self._curves = {chart: make(decisions, positive) for chart, make in self._charts.items()}
        for chart, curve in self._curves.items():
            chart.set_spec(_curve_chart(curve, decisions, colour))
        self.calibration.set_spec(_calibration_chart(decisions, names, colour))
        self.confusion.set_counts(decisions.confusion, names, colour)
        self._show_words(decisions, positive, len(names))

    def _show_words(self, decisions: Decisions, positive: str, classes: int) -> None:
        recall, precision, false = (
            "–" if np.isnan(rate) else f"{rate:.1%}"
            for rate in (decisions.true_rate, decisions.precision, decisions.false_rate)
        )
        costs, usual = decisions.costs, decisions.costs.at(None)
        cost = f", cost {short_number(decisions.expected_cost, 3)}" if not costs.are_equal else ""
        self.matrix.title.setText(f"Accuracy {decisions.accuracy:.1%}{cost}")
        rates = f"recall {recall}, precision {precision}, false positive rate {false}"
        self.rates.setText(f"For {positive}: {rates}.")
        accuracy = f"accuracy is {decisions.usual_accuracy:.1%}"
        if classes > 2:
            self.rule.setText(f"Below it, the likeliest other class. With no threshold, {accuracy}.")
        elif costs.threshold != usual.threshold:
            self.rule.setText(f"The other pages and tabs use {usual.threshold:.4g}, where {accuracy}.")
        else:
            self.rule.setText("Costs, under the first More, move it everywhere.")

    def _pick_on(self, chart: LineChart, x: float, y: float) -> None:
        if self.frame and (decisions := self.frame.decisions) and len(decisions.roc.thresholds):
            self.threshold.set_value(decisions.roc.thresholds[self._curves[chart].nearest(x, y)])


def _frame(key: str, class_name: str, costs: Costs, board: Board) -> ThresholdResult:
    chosen, names, cases = board.row(key), board.split.schema.class_names, board.split.validation
    if not (names and len(cases)):
        return ThresholdResult(board, chosen, None)
    positive = 1 if len(names) == 2 else names.index(class_name) if class_name in names else 0
    return ThresholdResult(board, chosen, decide(chosen.entry.predictions, cases, costs, positive))


def _mirrored_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at, text.lstrip("−")) for at, text in whole_ticks(low, high, most + 1)]


def _probability_axis(decisions: Decisions, classes: list[str]) -> ChartAxis:
    return ChartAxis(f"predicted probability of {classes[decisions.positive]}", (0, 1))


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
        Annotation(f"really {name}", inf if cut < 0.35 else -inf, inf, colour, bounds=inset),
        Segments((cut, cut), (-inf, inf), look.text, 2),
        Mark("", cut, top / 2, look.text, is_hollow=True, radius=6),
        Annotation(f"threshold {cut:.4g}", cut, top / 2, look.text, is_right, (-10 if is_right else 10, 0)),
    ]
    cases = ChartAxis("validation cases", (-top, top), _mirrored_ticks)
    return ChartSpec(_probability_axis(decisions, classes), cases, parts, hover=hover)


class _Curve(NamedTuple):
    """Two shares at every threshold."""

    names: tuple[str, str]
    x: Floats
    y: Floats
    now: tuple[float, float]
    chance: tuple[float, float]  # the heights, at either end, of a model that knows nothing
    figure: str

    def nearest(self, x: float, y: float) -> int:
        return int(np.nanargmin(np.hypot(self.x - x, self.y - y)))


def _roc(decisions: Decisions, positive: str) -> _Curve:
    roc, now = decisions.roc, (decisions.false_rate, decisions.true_rate)
    names = "false positive rate", "true positive rate"
    return _Curve(names, roc.false_rates, roc.true_rates, now, (0, 1), f"area under the curve {roc.area:.3f}")


def _precision(decisions: Decisions, positive: str) -> _Curve:
    roc, now = decisions.roc, (decisions.true_rate, decisions.precision)
    figure = f"average precision {roc.average_precision:.3f}"
    return _Curve(("recall", "precision"), roc.true_rates, roc.precisions, now, (roc.prevalence,) * 2, figure)


def _gains(decisions: Decisions, positive: str) -> _Curve:
    roc, (called, found) = decisions.roc, (decisions.called_share, decisions.true_rate)
    names = "share of cases, the likeliest first", f"share of {shortened(positive)} found"
    figure = f"the top {called:.0%} hold {found:.0%}"
    return _Curve(names, roc.called_shares, roc.true_rates, (called, found), (0, 1), figure)


def _curve_chart(curve: _Curve, decisions: Decisions, colour: str) -> ChartSpec:
    look, thresholds = theme.current(), decisions.roc.thresholds
    across, up = (ChartAxis(name, (0, 1), percent_ticks) for name in curve.names)
    if not len(thresholds):
        excuse = Annotation("It needs cases in and out of the class.", 0.5, 0.5, look.muted)
        return ChartSpec(across, up, [excuse])

    def hover(x: float, y: float) -> Hover:
        at = curve.nearest(x, y)
        shares = f"{across.name}  {curve.x[at]:.1%}", f"{up.name}  {curve.y[at]:.1%}"
        return Hover([f"threshold {thresholds[at]:.4g}" if at else "above every probability", *shares])

    is_level = curve.chance[0] == curve.chance[1]
    parts = [
        Segments((0, 1), curve.chance, look.faint, 1, DOTTED),
        Annotation("chance", 0.02, curve.chance[0], look.muted, 0, (0, -9))
        if is_level
        else Annotation("chance", 0.62, 0.54, look.muted, 0),
        Stroke("", curve.x, curve.y, colour, 2.2, overhangs=True),
    ]
    # A rare class's level and curve lie where the others have room.
    height = 0.92 if is_level and curve.chance[0] < 0.2 else 0.08
    marks: list[Part] = [Annotation(curve.figure, 0.98, height, colour, 1)]
    if not np.isnan(curve.now).any():
        marks.append(Mark("", *curve.now, look.text, is_hollow=True, radius=5))
    return ChartSpec(across, up, parts, marks, hover=hover, exports_lines=False)


def _calibration_chart(decisions: Decisions, classes: list[str], colour: str) -> ChartSpec:
    bins = decisions.calibration

    def hover(x: float, y: float) -> Hover:
        at = int(np.abs(bins.predicted - x).argmin())
        predicted = f"{bins.counts[at]:,} predicted at about {bins.predicted[at]:.1%}"
        interval = f"95% interval  {bins.low[at]:.1%} to {bins.high[at]:.1%}"
        return Hover([predicted, f"observed  {bins.observed[at]:.1%}", interval])

    parts: list[Part] = [
        Segments((0, 1), (0, 1), theme.current().faint, 1, DOTTED),
        Annotation("honest ones follow the diagonal", 0.02, 0.93, theme.current().muted, 0),
        Stroke("", bins.predicted, bins.observed, colour, 1.4, overhangs=True),
        Segments((bins.predicted, bins.predicted), (bins.low, bins.high), theme.translucent(colour, 0.4), 2),
        *(Mark("", x, y, colour) for x, y in zip(bins.predicted, bins.observed, strict=True)),
    ]
    observed = ChartAxis("share observed", (0, 1), percent_ticks)
    return ChartSpec(_probability_axis(decisions, classes), observed, parts, hover=hover, exports_lines=False)
