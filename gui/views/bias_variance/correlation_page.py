"""The forest's tree correlation, and the variance and error that follow, against features per split."""

from typing import Final

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.data.simulated import Simulated
from engine.evidence.refitting.tree_correlation import TreeCorrelation
from gui.plots import ChartAxis, ChartSpec, LabelsInMargin, LineChart, round_up, tint, whole_ticks
from gui.plots.chart_parts import DASHED, SOLID, Stroke
from gui.state import Session
from gui.views.bias_variance.charts import bias_name, error_name, show_size
from gui.views.models import first_model
from gui.views.study import current_marker
from gui.widgets import Button, CaptionedCard, column, holding, leave_out, muted_label, row, theme

# For each card: its title, and its plot's name.
_CARDS = {
    "correlation": ("How alike the trees are", "Tree correlation curve"),
    "tree": ("How much one tree varies", "Tree variance curve"),
    "variance": ("The floor that the two set", "Variance floor curves"),
    "error": ("The price in bias", "Forest error curves"),
}


class CorrelationPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._colour = session, theme.current().models[first_model("averaging").key]
        self._study: TreeCorrelation | None = None
        self.cards = {key: CaptionedCard(title, self._colour) for key, (title, _) in _CARDS.items()}
        self.plots = {key: LineChart(name) for key, (_, name) in _CARDS.items()}
        for key, plot in self.plots.items():
            self.cards[key].add_figure(plot, 1, self.cards[key].caption)
            plot.pressed.connect(self._pick)
        self.few_text = muted_label()
        button = Button("See ten features", lambda: session.set_source(Simulated("friedman")), small=True)
        self.few = holding(row(None, self.few_text, button, None))
        cards = [(card, 1) for card in self.cards.values()]
        self.setLayout(column((row(*cards[:2]), 1), (row(*cards[2:]), 1), self.few))
        leave_out(self.few, *(card.caption for card in self.cards.values()))

    def show_study(
        self, study: TreeCorrelation, trees: int, size: int, has_classes: bool, keep_scale: bool
    ) -> None:
        """The scales suit the whole forest of `size`, so that they hold still while the timeline moves."""
        self._study, forest = study, counted(trees, "tree")
        error = error_name(has_classes) + " − noise" * study.has_truth
        axes = {
            "correlation": ("correlation ρ", study.correlation),
            "tree": ("variance σ²", study.tree_variance),
            "variance": ("variance", 1.4 * study.forest_variance(size)),
            "error": (error, study.forest_error(size)),
        }
        most = study.features[-1]
        spacing: Final = "log" if most > 10 else "linear"
        x = ChartAxis("features per split", (1, most), whole_ticks, spacing, _features_text)
        marker, labels = current_marker(study.current, "current", x.range), LabelsInMargin(bias_name(False))
        for key, strokes in self._strokes(study, trees).items():
            plot, (name, highest) = self.plots[key], axes[key]
            top = round_up(1.1 * max(float(np.nan_to_num(highest).max()), 0) or 1)
            y = ChartAxis(name, plot.ranges[1] if keep_scale else (0, top), show=show_size)
            plot.set_spec(ChartSpec(x, y, strokes, marker, labels, hover=plot.hover_nearest))
        self.cards["correlation"].say("Two trees of one forest at a fixed x, over many training samples")
        self.cards["tree"].say("Over training samples, bootstraps and draws of features")
        self.cards["variance"].say("The mean of B trees has variance ρσ² + (1 − ρ)σ² / B")
        self.cards["error"].say(f"A forest of {forest}.", hint="Click a plot to set the features per split.")
        self.few.setVisible(most < 3)
        self.few_text.setText(f"This data has only {counted(most, 'feature')} to choose from.")

    def _strokes(self, study: TreeCorrelation, trees: int) -> dict[str, list[Stroke]]:
        look, colour, variance = theme.current(), self._colour, study.forest_variance(trees)

        def stroke(label: str, values: Floats, colour: str, style: Qt.PenStyle = SOLID) -> Stroke:
            return Stroke(label, np.array(study.features, np.float64), values, colour, 2, style, dotted=True)

        return {
            "correlation": [stroke("ρ", study.correlation, colour)],
            "tree": [stroke("σ²", study.tree_variance, colour)],
            "variance": [
                stroke(counted(trees, "tree"), variance, colour),
                stroke("floor ρσ²", study.floor, look.text, DASHED),
            ],
            "error": [
                stroke("sum", study.forest_error(trees), colour),
                stroke(bias_name(study.has_truth), np.maximum(study.bias, 0), look.muted),
                stroke("variance", variance, tint(colour, 0.62)),
            ],
        }

    def _pick(self, x: float, y: float) -> None:
        if self._study and 1 < self._study.features[-1] == self._session.experiment.source.feature_count:
            spaced = self.plots["correlation"].spec.x.spaced
            nearest = min(self._study.features, key=lambda count: abs(spaced(count) - spaced(x)))
            self._session.change(features_per_split=nearest)


def _features_text(count: float) -> str:
    return f"{counted(count, 'feature')} per split"
