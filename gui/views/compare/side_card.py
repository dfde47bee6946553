"""The card above the verdict, which shows one model's rule. For a number, that is its loss."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.ensembles.loss import Loss
from engine.ensembles.losses import regression_loss_curves
from engine.ensembles.model import Model
from gui.plots.chart_parts import Stroke
from gui.plots.chart_spec import ChartAxis, ChartSpec
from gui.plots.line_chart import LineChart
from gui.widgets import theme
from gui.widgets.card import Card
from gui.widgets.labels import Line


class SideCard(Card):
    def __init__(self, kind: type[Model], title: str, plot_name: str, *, grid: bool = True) -> None:
        super().__init__(title)
        self.key, self.colour = kind.key, theme.current().models[kind.key]
        self.plot = LineChart(plot_name, grid=grid)
        self.caption = Line("", "small", colour=theme.current().text)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.add_figure(self.plot, 1, self.caption)
        self.body.addWidget(self.caption)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class LossCard(SideCard):
    def __init__(self, kind: type[Model]) -> None:
        super().__init__(kind, f"{kind.title}'s loss", "The loss against the residual")
        self._residuals, self._curves = regression_loss_curves()

    def show_loss(self, loss: Loss) -> None:
        """The other losses stand faintly behind it."""
        others = [name for name in self._curves if name != loss.label]
        strokes = [
            Stroke(name, self._residuals, self._curves[name], theme.current().faint, 1) for name in others
        ]
        strokes.append(Stroke(loss.label, self._residuals, self._curves[loss.label], self.colour, 2.4))
        self.plot.set_spec(
            ChartSpec(ChartAxis("residual y − F", (-3, 3)), ChartAxis("loss", (0, 4.5)), strokes)
        )
        self.caption.setText(loss.formula)
