"""The Feature importance page: permutation importance, Shapley values, partial dependence and predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from math import inf
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats, Ints
from engine.comparison import Comparison, compare
from engine.data.dataset import Dataset
from engine.data.ranges import MOST_POINTS
from engine.display.maps import BACKGROUND_ROWS, grid_of, prediction_map
from engine.display.options import DATA_CLASS, DATA_FEATURE
from engine.display.points import WORST_POINTS, support, telling_rows
from engine.ensembles import MODELS
from engine.evidence.explaining.swarm import Swarm, swarms
from engine.evidence.importance import SHUFFLES, Importance, Shuffling
from engine.experiment import Experiment
from engine.lab import Lab
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart, Range, short_number, span
from gui.plots.chart_parts import DASHED, Annotation, Dots, Segments, Stroke
from gui.state import Session
from gui.views.case_clicks import explain_case
from gui.views.data.dependence_chart import Dependence, DependenceChart
from gui.views.data.explain.swarm_card import SwarmCard
from gui.views.data.explain.wording import prediction_name
from gui.views.data.importance_chart import ImportanceChart
from gui.widgets import (
    CaptionedCard,
    Figure,
    Picker,
    column,
    leave_out,
    muted_label,
    nest,
    row,
    set_tip,
    theme,
)

_FLAT = 4


class Scatter(NamedTuple):
    """Some validation cases. With an exposure, these are counts and not rates."""

    numbers: Ints
    observed: Floats
    predicted: Floats
    error_share: float


def _scatter(predictions: Floats, cases: Dataset) -> Scatter:
    rows, share = telling_rows(predictions, cases)
    return Scatter(cases.row_numbers[rows], cases.y[rows], cases.amounts(predictions)[rows], share)


@dataclass(frozen=True, eq=False)
class Findings:
    comparison: Comparison
    dependence: Dependence | None = None  # None while the models grow
    importance: Importance | None = None  # also None without validation rows
    scatters: Mapping[str, Scatter] = field(default_factory=dict)  # for a number, by model
    swarm: Swarm | None = None  # None whenever the importance is

    @property
    def progress(self) -> float:
        if self.dependence is None:
            return min(self.comparison.progress, 0.999)
        return (self.importance.progress + self.swarm.progress) / 2 if self.importance and self.swarm else 1


def gather_findings(
    lab: Lab, experiment: Experiment, position: int, feature: str, label: str, model: str, is_whole: bool
) -> Iterator[Findings | None]:
    """It runs on the worker's thread. `label` chooses among more than two classes. The swarm is of one model."""
    for comparison in compare(lab, experiment, position):
        if comparison.progress < 1:
            yield Findings(comparison)
    split, fits = comparison.split, {key: result.shown for key, result in comparison.models.items()}
    grid, classes, strokes = grid_of(split, (feature,), dimensions=1), split.schema.class_names, []
    output = classes.index(label) if len(classes) > 2 and label in classes else 0
    for key, fit in fits.items():
        yield None
        curve = prediction_map(fit, grid)[output, 0]
        strokes.append(Stroke(fit.title, grid.x_axis.cells, curve, theme.current().models[key]))
    dependence = Dependence(grid, strokes, support(grid), prediction_name(split.schema, output))
    scattered = comparison.models if len(split.validation) and not classes else {}
    scatters = {key: _scatter(result.predictions[0], split.validation) for key, result in scattered.items()}
    findings = Findings(comparison, dependence, None, scatters)
    if len(split.validation):
        shuffling = Shuffling(fits, comparison.metric, experiment.seed)
        for _, swarm in zip_longest(shuffling.steps(), swarms(fits[model], output, is_whole)):
            findings = replace(findings, importance=shuffling.so_far(), swarm=swarm or findings.swarm)
            yield findings
        findings = replace(findings, importance=shuffling.so_far())
    yield findings


def _card(title: str) -> CaptionedCard:
    card = CaptionedCard(title, name=f"{title} card", wraps=True)
    leave_out(card.caption)
    return card


class ImportancePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Findings | None = None
        self.importance, self.dependence = ImportanceChart(), DependenceChart()
        self.observed = {
            key: LineChart(f"{kind.title}: predicted against observed")
            for key, kind in MODELS.items()
            if "regression" in kind.tasks
        }
        choose_feature = partial(session.set_option, DATA_FEATURE)
        self.importance.feature_picked.connect(choose_feature)
        self.feature = Picker("Feature for partial dependence", on_pick=choose_feature)
        self.label = Picker("Class for partial dependence", on_pick=partial(session.set_option, DATA_CLASS))
        self.state, self.swarm = muted_label(), SwarmCard(session)

        left = self.importance_card = _card("Permutation importance")
        left.heading.addWidget(self.state)
        left.add((row((self.importance, 1), self.importance.scroll_bar, spacing=0), 1))
        tip = "Features that stand in for each other share the credit, so each can look less important than it is."
        set_tip(left.caption, tip)
        Figure(self.importance, left.title, self.state, left.caption)
        upper = self.dependence_card = _card("Partial dependence")
        upper.heading.addWidget(self.feature)
        nest(upper.body, row(None, self.label), at=1)
        upper.add_figure(self.dependence, 1, upper.caption)
        lower = self.observed_card = _card("Predicted against observed")
        lower.add((row(*self.observed.values()), 1))
        for key, chart in self.observed.items():
            Figure(chart, lower.title, lower.caption)
            chart.clicked.connect(partial(self._explain, key))
        self.setLayout(row((left, 10), (column((row((self.swarm, 1), (upper, 1)), 6), (lower, 4)), 19)))
        self.label.hide()
        lower.hide()

    def show_findings(self, findings: Findings) -> None:
        earlier, schema = self._shown, findings.comparison.split.schema
        if findings.dependence is None:
            self.state.setText(f"fitting, {int(100 * findings.progress)}%")
            if earlier is None or earlier.comparison.split.schema != schema:
                self._show_nothing()
            return
        self._shown = findings
        shuffled = findings.importance.progress if findings.importance else 1
        self.state.setText(f"shuffling, {int(100 * shuffled)}%" * (shuffled < 1))
        if findings.swarm:
            self.swarm.show_swarm(findings.swarm)
        else:
            self.swarm.show_nothing("The swarm is of validation rows, and there are none.")
        if earlier is None or earlier.dependence is not findings.dependence:
            self._show_dependence(findings.dependence)
            self._show_observed(findings)
        self._show_importance(findings, findings.dependence.grid.x_axis.feature.name)

    def _explain(self, key: str, x: float, y: float) -> None:
        if self._shown and (scatter := self._shown.scatters.get(key)):
            at = self.observed[key].nearest_point(scatter.observed, scatter.predicted, x, y)
            if at is not None:
                explain_case(self._session, "validation", int(scatter.numbers[at]), key)

    def _show_nothing(self) -> None:
        self._shown = None
        self.importance_card.caption.say("It follows once every model is whole.")
        self.dependence_card.caption.setText("")
        self.swarm.show_nothing("")
        charts = self.importance.viewport(), self.importance.scroll_bar, self.dependence.viewport()
        for widget in (*charts, self.feature, self.label, self.observed_card):
            widget.hide()

    def _show_importance(self, findings: Findings, chosen: str) -> None:
        split, caption = findings.comparison.split, self.importance_card.caption
        self.importance.viewport().setVisible(findings.importance is not None)
        if (importance := findings.importance) is None:
            caption.say("Importance is measured on validation rows, and there are none.")
            return
        caption.say(
            f"How much worse each model scores on all {len(split.validation):,} validation rows once a feature "
            f"is shuffled. Bars: the mean of {SHUFFLES} shuffles. Lines: their range.",
            hint="Click a feature for its curves.",
        )
        self.importance.set_importance(importance, findings.comparison, chosen, self._session.is_dragging)

    def _show_dependence(self, dependence: Dependence) -> None:
        grid, schema = dependence.grid, dependence.grid.train.schema
        self.dependence.set_curves(dependence, self._session.is_dragging)
        self.feature.offer_names(schema.feature_names, grid.x_axis.feature.name)
        self.label.offer_names(schema.class_names, self._session.option(DATA_CLASS))
        self.label.setVisible(len(schema.classes) > 2)
        self.feature.show()
        self.dependence.viewport().show()
        among = "all" if len(grid.train) <= BACKGROUND_ROWS else f"{BACKGROUND_ROWS:,} of the"
        mean = f"mean prediction for {among} {len(grid.train):,} training rows"
        text = f"The {mean if grid.is_partial else 'prediction'} as this feature alone is changed."
        marks = " Marks below show where the data lies." * (grid.x_axis.feature.levels is None)
        self.dependence_card.caption.setText(text + marks)

    def _show_observed(self, findings: Findings) -> None:
        cases = findings.comparison.split.validation
        self.observed_card.setVisible(bool(scatters := findings.scatters))
        if not scatters:
            return
        among = f"All {len(cases):,} validation rows"
        if len(cases) > MOST_POINTS:
            share = int(100 * min(scatter.error_share for scatter in scatters.values()))
            among = (
                f"{MOST_POINTS:,} of the {len(cases):,} validation rows: the {WORST_POINTS} worst and a sample "
                f"of the rest, with at least {share}% of the squared error"
            )
        self.observed_card.caption.setText(f"{among}. On the dashed line, a prediction is exact.")
        predictions = [scatter.predicted for scatter in scatters.values()]
        predicted = span(*predictions)
        both = span(*predictions, *(each.observed for each in scatters.values()))
        # Beside a few huge outcomes, the predictions would lie flat on an equal axis.
        heights = predicted if _FLAT * (predicted[1] - predicted[0]) < both[1] - both[0] else both
        for key in scatters:
            self.observed[key].set_spec(_observed_chart(findings, key, self.observed[key], both, heights))


def _observed_chart(
    findings: Findings, key: str, plot: LineChart, widths: Range, heights: Range
) -> ChartSpec:
    look, (numbers, observed, predicted, _) = theme.current(), findings.scatters[key]
    exact = max(widths[0], heights[0]), min(widths[1], heights[1])

    def hover(x: float, y: float) -> Hover:
        if (at := plot.nearest_point(observed, predicted, x, y)) is None:
            return Hover()
        values = f"observed  {short_number(observed[at], 6)}", f"predicted  {short_number(predicted[at], 6)}"
        return Hover([f"row {numbers[at]:,}", *values])

    opacity, size = (0.75, 6) if len(numbers) < 300 else (0.35, 4)
    fill = theme.translucent_name(look.models[key], opacity)
    parts = [
        Dots(observed, predicted, [("o", fill, "transparent")], size=size),
        Segments(exact, exact, look.muted, 1, DASHED),
        Annotation(findings.comparison.models[key].fit.title, -inf, inf, look.models[key], 0),
    ]
    across = ChartAxis(f"observed {findings.comparison.split.schema.target}", widths)
    return ChartSpec(across, ChartAxis("predicted", heights), parts, hover=hover)
