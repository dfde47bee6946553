"""The page that shows what the models used."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.display.maps import BACKGROUND_ROWS
from engine.evidence.importance import SHUFFLES
from gui.state.session import Session
from gui.views.data.dependence_plot import Curves, DependencePlot
from gui.views.data.importance_plot import ImportancePlot
from gui.views.data.observed_plot import ObservedPlot
from gui.views.data.usage import Dependence, Usage
from gui.widgets import theme
from gui.widgets.buttons import Picker
from gui.widgets.card import Card
from gui.widgets.labels import Label, set_tip
from gui.widgets.layouts import column, row

_REGRESSORS = {"gradient_boosting": "Gradient boosting", "random_forest": "Random forest"}


class _CaptionedCard(Card):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.caption = Label("", "small", colour=theme.current().muted, wrap=True)
        self.body.addWidget(self.caption)
        self.setAccessibleName(f"{title} card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class UsagePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Usage | None = None
        self.importance, self.dependence = ImportancePlot(), DependencePlot()
        self.observed = {key: ObservedPlot(key, title) for key, title in _REGRESSORS.items()}
        self.feature, self.label = (
            Picker("Feature for partial dependence"),
            Picker("Class for partial dependence"),
        )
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
        self.dependence_card.body.addWidget(self.dependence, 1)
        self.observed_card = _CaptionedCard("Predicted against observed")
        self.observed_card.body.addLayout(row(*self.observed.values()), 1)
        self.setLayout(
            row((self.importance_card, 9), (column((self.dependence_card, 1), (self.observed_card, 1)), 10))
        )
        for hidden in (self.label, self.observed_card):
            hidden.hide()
        for signal in (self.feature.picked, self.importance.feature_picked):
            signal.connect(partial(session.set_option, "data_feature"))
        self.label.picked.connect(partial(session.set_option, "data_class"))

    def show_usage(self, usage: Usage) -> None:
        earlier, schema = self._shown, usage.comparison.split.schema
        if usage.dependence is None:
            self.state.setText(f"fitting, {int(100 * usage.progress)}%")
            if earlier is None or earlier.comparison.split.schema != schema:
                self._show_nothing()
            return
        self._shown = usage
        self.state.setText(f"shuffling, {int(100 * usage.progress)}%" * (usage.progress < 1))
        titles = {key: own.fit.model.title for key, own in usage.comparison.models.items()}
        if earlier is None or earlier.dependence is not usage.dependence:
            self._show_dependence(usage, usage.dependence, titles)
            self._show_observed(usage)
        self._show_importance(usage, usage.dependence.grid.across.feature.name, titles)

    def _show_nothing(self) -> None:
        self._shown = None
        self.importance_card.caption.setText("It follows once every model is whole.")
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

    def _show_importance(self, usage: Usage, chosen: str, titles: dict[str, str]) -> None:
        split, caption = usage.comparison.split, self.importance_card.caption
        self.importance.viewport().setVisible(usage.importance is not None)
        if usage.importance is None:
            caption.setText("Importance is measured on validation rows, and there are none.")
            return
        caption.setText(
            f"How much worse each model scores on all {len(split.validation):,} validation rows once a feature "
            f"is shuffled. Bars: the mean of {SHUFFLES} shuffles. Lines: their range. Click a feature for its curves."
        )
        scale = usage.comparison.metric, split.schema.target
        self.importance.set_importance(usage.importance, titles, *scale, chosen, self._session.is_dragging)

    def _show_dependence(self, usage: Usage, own: Dependence, titles: dict[str, str]) -> None:
        schema, axis = usage.comparison.split.schema, own.grid.across
        classes, label = schema.class_names, self._session.option("data_class", "")
        output = classes.index(label) if len(classes) > 2 and label in classes else 0
        name = (
            f"P({schema.target} = {classes[1 if len(classes) == 2 else output]})"
            if classes
            else schema.target
        )
        curves = {key: values[output] for key, values in own.curves.items()}
        self.dependence.set_curves(
            Curves(axis, curves, titles, own.support, name, bool(classes)), self._session.is_dragging
        )
        self.feature.offer({name: name for name in schema.feature_names}, axis.feature.name)
        self.label.offer({name: name for name in classes}, label)
        self.label.setVisible(len(classes) > 2)
        self.feature.show()
        self.dependence.viewport().show()
        cases, everyone = min(BACKGROUND_ROWS, len(own.grid.train)), len(own.grid.train)
        among = f"all {cases:,}" if cases == everyone else f"{cases:,} of the {everyone:,}"
        text = f"The mean prediction for {among} training rows" if own.grid.is_partial else "The prediction"
        marks = " Marks below show where the data lies." * (axis.feature.levels is None)
        self.dependence_card.caption.setText(f"{text} as this feature alone is changed.{marks}")

    def _show_observed(self, usage: Usage) -> None:
        cases, rows = usage.comparison.split.validation, usage.rows
        self.observed_card.setVisible(cases.task == "regression" and len(cases) > 0)
        if cases.task != "regression" or rows is None:
            return
        among = "All" if len(rows) == len(cases) else f"{len(rows):,} of the"
        self.observed_card.caption.setText(
            f"{among} {len(cases):,} validation rows. On the diagonal, a prediction is exact."
        )
        for key, plot in self.observed.items():
            predicted = usage.comparison.models[key].predictions[0, rows]
            plot.set_cases(
                cases.row_numbers[rows], cases.outcome[rows], predicted, usage.span, cases.schema.target
            )
