"""The Feature importance page: permutation importance, partial dependence, and predicted against observed."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.display.maps import BACKGROUND_ROWS
from engine.display.options import DATA_CLASS, DATA_FEATURE
from engine.ensembles import MODELS
from engine.evidence.importance import SHUFFLES
from gui.plots import Stroke
from gui.state.session import Session
from gui.views.data.dependence_chart import DependenceChart, DependenceCurves
from gui.views.data.importance_chart import ImportanceChart
from gui.views.data.importance_job import Dependence, Findings
from gui.views.data.observed_chart import ObservedChart
from gui.widgets import Card, Figure, Label, Picker, column, row, set_tip, theme


class _CaptionedCard(Card):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.caption = Label("", "small", colour=theme.current().muted, wrap=True)
        self.body.addWidget(self.caption)
        self.setAccessibleName(f"{title} card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class ImportancePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Findings | None = None
        self.importance, self.dependence = ImportanceChart(), DependenceChart()
        self.observed = {
            key: ObservedChart(kind.title, theme.current().models[key])
            for key, kind in MODELS.items()
            if "regression" in kind.tasks
        }
        self.feature = Picker("Feature for partial dependence")
        self.label = Picker("Class for partial dependence")
        self.importance_card = _CaptionedCard("Permutation importance")
        self.state = Label("", "small", colour=theme.current().muted)
        self.importance_card.heading.addWidget(self.state)
        self.importance_card.body.addLayout(
            row((self.importance, 1), self.importance.scroll_bar, spacing=0), 1
        )
        set_tip(
            self.importance_card.caption,
            "Features that stand in for each other share the credit, so each can look less important than it is.",
        )
        self.dependence_card = _CaptionedCard("Partial dependence")
        self.dependence_card.heading.addLayout(row(self.label, self.feature))
        self.dependence_card.add_figure(self.dependence, 1, self.dependence_card.caption)
        self.observed_card = _CaptionedCard("Predicted against observed")
        self.observed_card.body.addLayout(row(*self.observed.values()), 1)
        self.setLayout(
            row((self.importance_card, 9), (column((self.dependence_card, 1), (self.observed_card, 1)), 10))
        )
        Figure(self.importance, self.importance_card.title, self.state, self.importance_card.caption)
        for chart in self.observed.values():
            Figure(chart, self.observed_card.title, self.observed_card.caption)
        for hidden in (self.label, self.observed_card):
            hidden.hide()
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
            self._show_dependence(findings, findings.dependence)
            self._show_observed(findings)
        self._show_importance(findings, findings.dependence.grid.x_axis.feature.name)

    def _show_nothing(self) -> None:
        self._shown = None
        self.importance_card.caption.say("It follows once every model is whole.")
        self.dependence_card.caption.setText("")
        for widget in (
            self.importance.viewport(),
            self.importance.scroll_bar,
            self.dependence.viewport(),
            self.feature,
            self.label,
            self.observed_card,
        ):
            widget.hide()

    def _show_importance(self, findings: Findings, chosen: str) -> None:
        split, caption = findings.comparison.split, self.importance_card.caption
        self.importance.viewport().setVisible(findings.importance is not None)
        if findings.importance is None:
            caption.say("Importance is measured on validation rows, and there are none.")
            return
        caption.say(
            f"How much worse each model scores on all {len(split.validation):,} validation rows once a feature "
            f"is shuffled. Bars: the mean of {SHUFFLES} shuffles. Lines: their range.",
            hint="Click a feature for its curves.",
        )
        scale = findings.comparison.metric, split.schema.target
        self.importance.set_importance(findings.importance, *scale, chosen, self._session.is_dragging)

    def _show_dependence(self, findings: Findings, dependence: Dependence) -> None:
        schema, axis = findings.comparison.split.schema, dependence.grid.x_axis
        classes, label = schema.class_names, self._session.option(DATA_CLASS)
        output = classes.index(label) if len(classes) > 2 and label in classes else 0
        name = (
            f"P({schema.target} = {classes[1 if len(classes) == 2 else output]})"
            if classes
            else schema.target
        )
        strokes = [
            Stroke(MODELS[key].title, axis.cells, values[output], theme.current().models[key])
            for key, values in dependence.curves.items()
        ]
        curves = DependenceCurves(axis, strokes, dependence.support, name, bool(classes))
        self.dependence.set_curves(curves, self._session.is_dragging)
        self.feature.offer({name: name for name in schema.feature_names}, axis.feature.name)
        self.label.offer({name: name for name in classes}, label)
        self.label.setVisible(len(classes) > 2)
        self.feature.show()
        self.dependence.viewport().show()
        cases, everyone = min(BACKGROUND_ROWS, len(dependence.grid.train)), len(dependence.grid.train)
        among = f"all {cases:,}" if cases == everyone else f"{cases:,} of the {everyone:,}"
        text = (
            f"The mean prediction for {among} training rows"
            if dependence.grid.is_partial
            else "The prediction"
        )
        marks = " Marks below show where the data lies." * (axis.feature.levels is None)
        self.dependence_card.caption.setText(f"{text} as this feature alone is changed.{marks}")

    def _show_observed(self, findings: Findings) -> None:
        cases, rows = findings.comparison.split.validation, findings.rows
        self.observed_card.setVisible(cases.task == "regression" and len(cases) > 0)
        if cases.task != "regression" or rows is None:
            return
        among = "All" if len(rows) == len(cases) else f"{len(rows):,} of the"
        self.observed_card.caption.setText(
            f"{among} {len(cases):,} validation rows. On the diagonal, a prediction is exact."
        )
        for key, chart in self.observed.items():
            chart.show_cases(cases, rows, findings.comparison.models[key].predictions[0, rows], findings.span)
