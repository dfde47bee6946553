"""The forest's tree correlation, and the variance and error that follow, against features per split."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.arrays import Floats
from engine.data.simulated import Simulated
from engine.evidence.tree_correlation import TreeCorrelation
from gui import theme
from gui.plots.colours import tint
from gui.plots.lines_plot import LinesPlot, Trace
from gui.plots.ticks import log_ticks, round_up, whole_ticks
from gui.session import Session
from gui.views.bias_variance.model_card import bias_name, error_name, show_size
from gui.views.study import CaptionedCard, count_text
from gui.widgets import Button, Label, column, holding, row

# For each card: its title, its plot's name, and its widest label.
_CARDS = {
    "correlation": ("How alike the trees are", "Tree correlation curve", "ρ"),
    "variance": ("The floor that this sets", "Variance floor curves", "2,000 trees"),
    "error": ("The price in bias", "Forest error curves", "bias² + noise"),
}


class CorrelationPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        look = theme.current()
        self._session, self._colour = session, look.models["random_forest"]
        self._study: TreeCorrelation | None = None
        self.cards = {key: CaptionedCard(title, self._colour) for key, (title, _, _) in _CARDS.items()}
        self.plots = {key: LinesPlot(name, widest) for key, (_, name, widest) in _CARDS.items()}
        for key, plot in self.plots.items():
            self.cards[key].body.addWidget(plot, 1)
            plot.heading, plot.show_value = _features_text, show_size
            plot.pressed.connect(self._pick)
        self.few_text = Label("", "small", colour=look.muted)
        button = Button("See ten features", lambda: session.set_source(Simulated("friedman")))
        button.setFont(look.font("small"))
        self.few = holding(row(None, self.few_text, button, None))
        self.setLayout(column((row(*((card, 1) for card in self.cards.values())), 1), self.few, spacing=5))

    def show_study(self, study: TreeCorrelation, trees: int, has_classes: bool, keep_scale: bool) -> None:
        self._study, look, colour = study, theme.current(), self._colour
        features, forest = np.array(study.features, np.float64), count_text("tree", trees)

        def trace(
            label: str, values: Floats, colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine
        ) -> Trace:
            return Trace(label, features, values, colour, 2, style, dotted=True)

        variance = study.forest_variance(trees)
        self._draw("correlation", "correlation ρ", [trace("ρ", study.correlation, colour)], keep_scale)
        one, floor = (
            trace("one tree σ²", study.tree_variance, look.muted),
            trace("floor ρσ²", study.floor, look.text, Qt.PenStyle.DashLine),
        )
        self._draw("variance", "variance", [one, trace(forest, variance, colour), floor], keep_scale)
        parts = [
            trace("sum", study.forest_error(trees), colour),
            trace(bias_name(study.has_truth), np.maximum(study.bias, 0), look.muted),
            trace("variance", variance, tint(colour, 0.62)),
        ]
        self._draw("error", error_name(has_classes) + " above the noise" * study.has_truth, parts, keep_scale)
        self.cards["correlation"].say("Two trees on one sample, over many samples")
        self.cards["variance"].say("B trees have variance ρσ² + (1 − ρ)σ² / B")
        self.cards["error"].say(f"A forest of {forest}")
        self.few.setVisible(len(features) < 3)
        self.few_text.setText(f"This data has only {count_text('feature', features[-1])} to choose from.")

    def _draw(self, key: str, name: str, traces: list[Trace], keep_scale: bool) -> None:
        assert self._study is not None
        plot, most = self.plots[key], self._study.features[-1]
        highest = max(float(np.nan_to_num(own.values).max()) for own in traces)
        scale = plot.ranges[1] if keep_scale else (0, round_up(1.1 * highest or 1))
        plot.set_axes("features per split", name, log_ticks if most > 10 else whole_ticks)
        plot.set_scales((1, most), scale, log=most > 10)
        plot.set_traces(traces)
        plot.set_marker(self._study.current, "current")

    def _pick(self, x: float, y: float) -> None:
        if self._study and 1 < self._study.features[-1] == self._session.experiment.source.feature_count:
            along = self.plots["correlation"].along
            self._session.change(
                features_per_split=min(self._study.features, key=lambda own: abs(along(own) - x))
            )


def _features_text(count: float) -> str:
    return f"{count_text('feature', count)} per split"
