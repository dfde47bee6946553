"""A regression loss against the residual, with the other losses faint behind it."""

from collections.abc import Mapping

from engine.common.arrays import Floats
from gui.plots.chart import Chart, Drawing, Scale
from gui.plots.marks import Stroke
from gui.widgets import theme


class LossPlot(Chart):
    def __init__(self) -> None:
        super().__init__("The loss against the residual")
        self.chosen = ""

    def set_losses(self, residuals: Floats, losses: Mapping[str, Floats], chosen: str) -> None:
        if chosen != self.chosen:
            self.chosen, look = chosen, theme.current()
            strokes = [
                Stroke(name, residuals, losses[name], look.faint, 1) for name in losses if name != chosen
            ]
            strokes.append(Stroke(chosen, residuals, losses[chosen], look.models["gradient_boosting"], 2.4))
            axes = Scale("residual y − F", (-3, 3)), Scale("loss", (0, 4.5))
            self.set_drawing(Drawing(*axes, strokes))
