"""Every model's partial dependence on one feature: curves for a quantity, and a row of dots for each level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QResizeEvent

from engine.common.arrays import Floats
from engine.display.maps import Axis
from gui.plots.map_plot import feature_ticks, show_value
from gui.plots.marks import LineLabel, draw_curve, draw_dot, draw_line_labels, draw_text
from gui.plots.plot import Layer, Plot, Range
from gui.plots.ticks import Ticker, Ticks, number_ticks, percent_ticks, short_number
from gui.widgets import theme

_LEVEL_PIXELS = 14


@dataclass(frozen=True, eq=False)
class Curves:
    axis: Axis
    values: Mapping[str, Floats]  # for each model, a prediction for each cell
    titles: Mapping[str, str]
    support: Floats  # a quantity's quantiles, or a category's levels with the commonest first
    name: str  # of the predictions
    is_probability: bool

    @property
    def ticker(self) -> Ticker:
        return _probabilities if self.is_probability else number_ticks

    @property
    def span(self) -> Range:
        """A flat curve must look flat, however far its rounding errors could be magnified."""
        low, high = (float(end([*self.values.values()])) for end in (np.min, np.max))
        reach = 0.64 * (max(high - low, 0.05 if self.is_probability else 1e-6 * abs(high)) or 1)
        return (low + high) / 2 - reach, (low + high) / 2 + reach


class DependencePlot(Plot):
    def __init__(self) -> None:
        self.curves: Curves | None = None
        super().__init__("Partial dependence")
        self.levels: Sequence[int] = ()  # those in sight, from the bottom
        self._span: Range = 0, 1
        self._lines = Layer(self, self._paint, 10, cached=True)

    def set_curves(self, curves: Curves, hold_still: bool) -> None:
        earlier, self.curves = self.curves, curves
        if not (
            hold_still
            and earlier
            and (earlier.axis.feature, earlier.name) == (curves.axis.feature, curves.name)
        ):
            self._span = curves.span
        self._arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._arrange()

    def describe(self, x: float, y: float) -> list[str]:
        if (own := self.curves) is None:
            return []
        axis = own.axis
        cell = (
            self.levels[min(int(y), len(self.levels) - 1)]
            if self.levels
            else int(np.abs(axis.cells - x).argmin())
        )
        values = [f"{own.titles[key]}  {short_number(curve[cell])}" for key, curve in own.values.items()]
        return [f"{axis.feature.name}  {show_value(axis.feature, axis.cells[cell])}", *values]

    def _arrange(self) -> None:
        if (own := self.curves) is None:
            return
        if (feature := own.axis.feature).levels is None:
            self.levels = ()
            self.set_ranges((own.axis.low, own.axis.high), self._span)
            self.set_axes(feature.name, own.name, feature_ticks(feature), own.ticker)
        else:
            self._arrange_levels(own, feature.levels)
        self._lines.update()

    def _arrange_levels(self, own: Curves, names: Sequence[str]) -> None:
        """The commonest levels that fit, in the order of their predictions."""
        look, means = theme.current(), np.mean([*own.values.values()], axis=0)
        room = max(2, (self.height() - look.pixels(64)) // look.pixels(_LEVEL_PIXELS))
        self.levels = sorted(map(int, own.support[:room]), key=lambda level: means[level])
        metrics = QFontMetrics(look.font("small"))
        ticks = [
            (place + 0.5, metrics.elidedText(names[level], Qt.TextElideMode.ElideRight, self.width() // 4))
            for place, level in enumerate(self.levels)
        ]
        some = (
            f"commonest {room} of {len(own.support):,}" if len(own.support) > room else own.axis.feature.name
        )
        self.set_ranges(self._span, (0, max(1, len(ticks)) * (1 + look.pixels(20) / max(self.height(), 60))))
        self.set_axes(own.name, some, own.ticker, lambda *_: ticks)

    def _paint(self, painter: QPainter) -> None:
        if own := self.curves:
            painter.setClipRect(self.area.adjusted(0, -8, 0, 0))
            (self._paint_lines if own.axis.feature.levels is None else self._paint_dots)(painter, own)

    def _paint_dots(self, painter: QPainter, own: Curves) -> None:
        look, left = theme.current(), 2.0
        step = min(look.pixels(7), 0.2 * self.area.height() / self.ranges[1][1])
        for at, (key, values) in enumerate(own.values.items()):
            shift, colour = QPointF(0, (at - (len(own.values) - 1) / 2) * step), look.models[key]
            for place, level in enumerate(self.levels):
                draw_dot(painter, self.pixel(values[level], place + 0.5) + shift, colour, 4)
            within = self.area.adjusted(0, -6, 0, 0)
            left = draw_text(painter, QPointF(left, 0), f"● {own.titles[key]}", colour, within, 0).right() + 8

    def _paint_lines(self, painter: QPainter, own: Curves) -> None:
        look, bottom = theme.current(), self.area.bottom()
        for key, values in own.values.items():
            draw_curve(painter, *self.to_pixels(own.axis.cells, values), look.pen(look.models[key], 2))
        painter.setPen(look.pen(theme.translucent(look.muted, 0.5)))
        places = np.clip(self.to_pixels(own.support, 0)[0], -9, 1e5).tolist()
        painter.drawLines([QLineF(x, bottom, x, bottom - look.pixels(6)) for x in places])
        draw_line_labels(painter, self.area, self._labels(own), self.area.right(), 1)

    def _labels(self, own: Curves) -> list[LineLabel]:
        """Each above its curve's end. If those are close, all on whichever side of them has more room."""
        look = theme.current()
        reach = max(1, int(own.axis.cell_count * look.pixels(115) / self.area.width()))
        ends = {key: self.to_pixels(0, values[-reach:])[1] for key, values in own.values.items()}
        top, bottom, clearance = (
            np.min([*ends.values()]),
            np.max([*ends.values()]),
            look.pixels(5 + 7 * len(ends)),
        )
        height = top - clearance if top > self.area.height() - bottom else bottom + clearance
        is_apart = np.diff(sorted(end[-1] for end in ends.values())).min() > look.pixels(24)
        return [
            LineLabel(
                own.titles[key], look.models[key], ends[key].min() - look.pixels(11) if is_apart else height
            )
            for key in sorted(ends, key=lambda key: ends[key][-1])
        ]


def _probabilities(low: float, high: float, most: int) -> Ticks:
    return [(at, text) for at, text in percent_ticks(low, high, most) if -1e-9 < at < 1 + 1e-9]
