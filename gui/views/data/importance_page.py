"""The Feature importance page: permutation importance, partial dependence, and predicted against observed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from PySide6.QtWidgets import QWidget

from engine.comparison import Comparison, compare
from engine.data.ranges import MOST_POINTS, padded_range, spread_rows
from engine.display.maps import BACKGROUND_ROWS, grid_of, prediction_map
from engine.display.options import DATA_CLASS, DATA_FEATURE
from engine.display.points import support
from engine.ensembles import MODELS
from engine.evidence.importance import SHUFFLES, Importance, Shuffling
from engine.experiment import Experiment
from engine.lab import Lab
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart, Range, short_number
from gui.plots.chart_parts import DASHED, Annotation, Dots, Segments, Stroke
from gui.state.session import Session
from gui.views.data.dependence_chart import Dependence, DependenceChart
from gui.views.data.importance_chart import ImportanceChart
from gui.widgets import (
    Card,
    Figure,
    Picker,
    column,
    leave_out,
    let_shrink,
    muted_label,
    row,
    set_tip,
    theme,
)


@dataclass(frozen=True, eq=False)
class Findings:
    comparison: Comparison
    dependence: Dependence | None = None  # None while the models grow
    importance: Importance | None = None  # also None without validation rows
    span: Range = (0, 1)  # of the validation outcomes

    @property
    def progress(self) -> float:
        if self.dependence is None:
            return min(self.comparison.progress, 0.999)
        return self.importance.progress if self.importance else 1


def gather_findings(
    lab: Lab, experiment: Experiment, position: int, feature: str, label: str
) -> Iterator[Findings | None]:
    """It runs on the worker's thread. `label` chooses among more than two classes."""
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
    name = split.schema.target
    if classes:
        name = f"P({name} = {classes[1 if len(classes) == 2 else output]})"
    dependence = Dependence(grid, strokes, support(grid), name)
    findings = Findings(comparison, dependence, None, padded_range(split.validation.outcome))
    if len(split.validation):
        shuffling = Shuffling(fits, comparison.metric, experiment.seed)
        for _ in shuffling.steps():
            yield replace(findings, importance=shuffling.so_far())
        findings = replace(findings, importance=shuffling.so_far())
    yield findings


class _CaptionedCard(Card):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.caption = muted_label(wrap=True)
        self.body.addWidget(self.caption)
        self.setAccessibleName(f"{title} card")
        leave_out(self.caption)
        let_shrink(self)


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
        self.feature = Picker("Feature for partial dependence")
        self.label = Picker("Class for partial dependence")
        self.state = muted_label()

        left = self.importance_card = _CaptionedCard("Permutation importance")
        left.heading.addWidget(self.state)
        left.body.addLayout(row((self.importance, 1), self.importance.scroll_bar, spacing=0), 1)
        tip = "Features that stand in for each other share the credit, so each can look less important than it is."
        set_tip(left.caption, tip)
        Figure(self.importance, left.title, self.state, left.caption)
        upper = self.dependence_card = _CaptionedCard("Partial dependence")
        upper.heading.addLayout(row(self.label, self.feature))
        upper.add_figure(self.dependence, 1, upper.caption)
        lower = self.observed_card = _CaptionedCard("Predicted against observed")
        lower.body.addLayout(row(*self.observed.values()), 1)
        for chart in self.observed.values():
            Figure(chart, lower.title, lower.caption)
        self.setLayout(row((left, 9), (column((upper, 1), (lower, 1)), 10)))
        self.label.hide()
        lower.hide()
        for signal in (self.feature.picked, self.importance.feature_picked):
            signal.connect(partial(session.set_option, DATA_FEATURE))
        self.label.picked.connect(partial(session.set_option, DATA_CLASS))

    def show_findings(self, findings: Findings) -> None:
        earlier, schema = self._shown, findings.comparison.split.schema
        if findings.dependence is None:
            self.state.setText(f"fitting, {int(100 * findings.progress)}%")
            if earlier is None or earlier.comparison.split.schema != schema:
                self._show_nothing()
            return
        self._shown = findings
        self.state.setText(f"shuffling, {int(100 * findings.progress)}%" * (findings.progress < 1))
        if earlier is None or earlier.dependence is not findings.dependence:
            self._show_dependence(findings.dependence)
            self._show_observed(findings)
        self._show_importance(findings, findings.dependence.grid.x_axis.feature.name)

    def _show_nothing(self) -> None:
        self._shown = None
        self.importance_card.caption.say("It follows once every model is whole.")
        self.dependence_card.caption.setText("")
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
        self.feature.offer({name: name for name in schema.feature_names}, grid.x_axis.feature.name)
        self.label.offer({name: name for name in schema.class_names}, self._session.option(DATA_CLASS))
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
        self.observed_card.setVisible(cases.task == "regression" and len(cases) > 0)
        if cases.task == "regression":
            among = "All" if len(cases) <= MOST_POINTS else f"{MOST_POINTS:,} of the"
            caption = f"{among} {len(cases):,} validation rows. On the diagonal, a prediction is exact."
            self.observed_card.caption.setText(caption)
            for key, chart in self.observed.items():
                chart.set_spec(_observed_chart(findings, key, chart))


def _observed_chart(findings: Findings, key: str, plot: LineChart) -> ChartSpec:
    look, cases, span = theme.current(), findings.comparison.split.validation, findings.span
    rows = spread_rows(len(cases), MOST_POINTS)
    observed, predicted = cases.outcome[rows], findings.comparison.models[key].predictions[0, rows]

    def hover(x: float, y: float) -> Hover:
        if (at := plot.nearest_point(observed, predicted, x, y)) is None:
            return Hover()
        values = f"observed  {short_number(observed[at], 6)}", f"predicted  {short_number(predicted[at], 6)}"
        return Hover([f"row {cases.row_numbers[rows[at]]:,}", *values])

    opacity, size = (0.75, 6) if len(rows) < 300 else (0.35, 4)
    fill = theme.translucent(look.models[key], opacity)
    parts = [
        Dots(observed, predicted, [("o", fill.name(fill.NameFormat.HexArgb), "transparent")], size=size),
        Segments(span, span, look.muted, 1, DASHED),
        Annotation(findings.comparison.models[key].fit.title, -inf, inf, look.models[key], 0),
    ]
    axes = ChartAxis(f"observed {cases.schema.target}", span), ChartAxis("predicted", span)
    return ChartSpec(*axes, parts, hover=hover)
