"""A regression loss against the residual, with the other losses faint behind it."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QPainter

from engine.arrays import Floats
from gui import theme
from gui.plots.marks import LineLabel, draw_curve, draw_line_labels
from gui.plots.plot import Plot
from gui.plots.ticks import short_number


class LossPlot(Plot):
    def __init__(self) -> None:
        super().__init__("The loss against the residual")
        self.residuals = np.empty(0)
        self.losses: Mapping[str, Floats] = {}
        self.chosen = ""
        self.set_axes("residual y − F", "loss")
        self.set_ranges((-3, 3), (0, 4.5))

    def set_losses(self, residuals: Floats, losses: Mapping[str, Floats], chosen: str) -> None:
        if chosen != self.chosen:
            self.residuals, self.losses, self.chosen = residuals, losses, chosen
            self.refresh()

    def describe(self, x: float, y: float) -> list[str]:
        values = [
            f"{name}  {short_number(np.interp(x, self.residuals, own), 3)}"
            for name, own in self.losses.items()
        ]
        return [f"residual  {short_number(x, 3)}", *values]

    def paint_marks(self, painter: QPainter) -> None:
        look, labels = theme.current(), []
        for name in sorted(self.losses, key=lambda name: name == self.chosen):
            colour, width = (
                (look.models["gradient_boosting"], 2.4) if name == self.chosen else (look.faint, 1)
            )
            across, down = self.to_pixels(self.residuals, self.losses[name])
            draw_curve(painter, across, down, look.pen(colour, width))
            labels.append(LineLabel(name, colour if name == self.chosen else look.muted, down[-1]))
        labels.sort(key=lambda label: label.height)
        draw_line_labels(painter, self.area, labels, self.area.right() - look.pixels(22), 1)
