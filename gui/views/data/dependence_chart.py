"""Every model's partial dependence on one feature: curves for a quantity, and a row of dots for each level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from engine.common.arrays import Floats
from engine.display.maps import Grid
from gui.plots import ChartAxis, ChartSpec, Plot, Range, number_ticks, percent_ticks, short_number
from gui.plots.chart_parts import Part, Stroke
from gui.plots.map_plot import feature_ticks, show_value
from gui.plots.marks import draw_dot, draw_text
from gui.plots.ticks import Ticks
from gui.views.data.feature_rows import FeatureRows
from gui.widgets import theme

_LEVEL_PIXELS = 14


@dataclass(frozen=True, eq=False)
class Dependence:
    grid: Grid
    strokes: Sequence[Stroke]  # for each model, a prediction for each cell
    support: Floats  # a quantity's quantiles, or a category's levels with the commonest first
    name: str  # of the predictions

    @property
    def span(self) -> Range:
        """A flat curve must look flat, however far its rounding errors could be magnified."""
        low, high = (float(end([stroke.y for stroke in self.strokes])) for end in (np.min, np.max))
        reach = 0.64 * (max(high - low, 0.05 if self.grid.train.schema.classes else 1e-6 * abs(high)) or 1)
        return (low + high) / 2 - reach, (low + high) / 2 + reach


class DependenceChart(FeatureRows):
    curves: Dependence | None = None

    def __init__(self) -> None:
        super().__init__("Partial dependence")
        self._levels: list[int] = []  # those in sight, from the bottom
        self._span: Range = 0, 1

    def set_curves(self, curves: Dependence, hold_still: bool) -> None:
        earlier, self.curves = self.curves, curves
        is_same_feature = earlier and earlier.grid.x_axis.feature == curves.grid.x_axis.feature
        if not (hold_still and earlier and is_same_feature and earlier.name == curves.name):
            self._span = curves.span
        self.arrange()

    def describe(self, x: float, y: float) -> list[str]:
        if self.curves is None:
            return []
        axis, levels = self.curves.grid.x_axis, self._levels
        cell = levels[min(int(y), len(levels) - 1)] if levels else int(np.abs(axis.cells - x).argmin())
        values = [f"{stroke.label}  {short_number(stroke.y[cell])}" for stroke in self.curves.strokes]
        return [f"{axis.feature.name}  {show_value(axis.feature, axis.cells[cell])}", *values]

    def arrange(self) -> None:
        if (curves := self.curves) is None:
            return
        axis, classes, self._levels = curves.grid.x_axis, curves.grid.train.schema.classes, []
        y = ChartAxis(curves.name, self._span, _probabilities if classes else number_ticks)
        if axis.feature.levels is None:
            x = ChartAxis(axis.feature.name, (axis.low, axis.high), feature_ticks(axis.feature))
            parts = [*curves.strokes, _Rug(curves.support)]
            self.set_spec(ChartSpec(x, y, parts, exports_lines=False))
        else:
            levels = self._level_axis(curves, axis.feature.levels)
            self.set_spec(ChartSpec(y, levels, [_LevelDots(curves.strokes, self._levels)]))

    def _level_axis(self, curves: Dependence, names: Sequence[str]) -> ChartAxis:
        """The commonest levels that fit, in the order of their predictions."""
        look, means = theme.current(), np.mean([stroke.y for stroke in curves.strokes], axis=0)
        room = max(2, (self.height() - look.pixels(64)) // look.pixels(_LEVEL_PIXELS))
        self._levels = sorted(map(int, curves.support[:room]), key=lambda level: means[level])
        metrics = QFontMetrics(look.font("small"))
        ticks = [
            (place + 0.5, metrics.elidedText(names[level], Qt.TextElideMode.ElideRight, self.width() // 4))
            for place, level in enumerate(self._levels)
        ]
        count = len(curves.support)
        name = f"commonest {room} of {count:,}" if count > room else curves.grid.x_axis.feature.name
        top = max(1, len(ticks)) * (1 + look.pixels(20) / max(self.height(), 60))
        return ChartAxis(name, (0, top), lambda *_: ticks)


@dataclass(frozen=True, eq=False)
class _LevelDots(Part):
    strokes: Sequence[Stroke]
    levels: Sequence[int]

    def paint(self, painter: QPainter, plot: Plot) -> None:
        left, within = 2.0, plot.area.adjusted(0, -6, 0, 0)
        step = min(theme.current().pixels(7), 0.2 * plot.area.height() / plot.ranges[1][1])
        painter.setClipRect(plot.area.adjusted(0, -8, 0, 0))
        for at, stroke in enumerate(self.strokes):
            shift = QPointF(0, (at - (len(self.strokes) - 1) / 2) * step)
            for place, level in enumerate(self.levels):
                draw_dot(painter, plot.pixel(stroke.y[level], place + 0.5) + shift, stroke.colour, 4)
            key = draw_text(painter, QPointF(left, 0), f"● {stroke.label}", stroke.colour, within, 0)
            left = key.right() + 8


@dataclass(frozen=True, eq=False)
class _Rug(Part):
    x: Floats

    def paint(self, painter: QPainter, plot: Plot) -> None:
        look, bottom = theme.current(), plot.area.bottom()
        painter.setClipRect(plot.area)
        painter.setPen(look.pen(theme.translucent(look.muted, 0.5)))
        places = np.clip(plot.to_pixels(self.x, 0)[0], -9, 1e5).tolist()
        painter.drawLines([QLineF(x, bottom, x, bottom - look.pixels(6)) for x in places])


def _probabilities(low: float, high: float, most: int) -> Ticks:
    return [(at, text) for at, text in percent_ticks(low, high, most) if -1e-9 < at < 1 + 1e-9]
