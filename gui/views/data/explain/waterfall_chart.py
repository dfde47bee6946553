"""From the base value at the top, one arrow for each feature, down to the prediction."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.evidence.explaining.waterfall import Waterfall
from gui.plots import Annotation, ChartAxis, ChartSpec, Mark, Part, Plot, Segments, short_number, span
from gui.plots.round_map import sign_colours
from gui.views.data.explain.wording import scale_name, show_amount, show_entry
from gui.views.data.feature_rows import FeatureRows
from gui.widgets import theme
from gui.widgets.figure import PlottedLine

_AMOUNT_PIXELS = 64  # kept free on the right
_MOST_BARS = 15


class WaterfallChart(FeatureRows):
    feature_picked = Signal(int)
    waterfall: Waterfall | None = None
    name_pixels = 190

    def __init__(self) -> None:
        super().__init__("Waterfall")
        self.features: list[int] = []  # those with a bar of their own, from the top
        self.reach = (0.0, 1.0)
        self.pressed.connect(self._pick)

    @property
    def axis_width(self) -> float:
        return self.reach[1] - self.reach[0]

    def set_waterfall(self, waterfall: Waterfall, hold: bool) -> None:
        """While it is held, the axis only ever widens."""
        self.waterfall = waterfall
        self.arrange(hold)

    def arrange(self, hold: bool = False) -> None:
        if (waterfall := self.waterfall) is None:
            return
        look, schema, count = theme.current(), waterfall.fit.schema, len(waterfall.values)
        bars = max(2, min(self.room - 2, _MOST_BARS))
        self.features = waterfall.leading(count if count <= bars else bars - 1)
        low, high = span(*waterfall.reach(self.features))
        self.reach = low, high = (min(low, self.reach[0]), max(high, self.reach[1])) if hold else (low, high)
        names = [self._entry(feature) for feature in self.features]
        names += [counted(count - len(names), "other feature")] * (count > len(names))
        edges = waterfall.edges(self.features)[: len(names) + 1]
        heights, colour = -np.arange(len(edges), dtype=np.float64), look.models[waterfall.fit.model.key]
        parts: list[Part] = [
            Segments((edges, edges), (heights, heights - 1), look.faint),
            _Arrows(edges, sign_colours(len(schema.classes))),
            Mark("", waterfall.base, 0, look.muted),
            self._amount(waterfall.base, waterfall.base, 0, ""),
        ]
        for row, (start, end) in enumerate(pairwise(edges), 1):
            parts.append(self._amount(end - start, max(start, end), row, "+"))
        last, before = len(edges), waterfall.original_total
        if waterfall.case.changed:
            parts.append(Mark("", before, -last, look.faint, is_hollow=True, radius=4))
            if abs(gap := before - waterfall.total) > 0.3 * self.axis_width:
                parts.append(Annotation("before", before, -last, look.muted, gap > 0, (-8 * np.sign(gap), 0)))
        parts.append(Mark("", waterfall.total, -last, colour, radius=6))
        side = -1 if 0 < before - waterfall.total < 0.15 * self.axis_width else 1  # clear of the hollow mark
        total = show_amount(waterfall.total, self.axis_width)
        parts.append(Annotation(total, waterfall.total, -last, colour, side < 0, (8 * side, 0)))
        rows = self.rows_axis(["base value", *names, "this case"], holds_width=True)
        spare = look.pixels(_AMOUNT_PIXELS) / max(2 * self.width() / 3 - look.pixels(_AMOUNT_PIXELS), 50)
        name = scale_name(waterfall.scale, schema, waterfall.output)
        self.set_spec(ChartSpec(ChartAxis(name, (low, high + spare * (high - low))), rows, parts))

    def describe(self, x: float, y: float) -> list[str]:
        if (waterfall := self.waterfall) is None:
            return []
        if round(y) == 0:
            return ["the mean over the training rows", short_number(waterfall.base, 6)]
        if (feature := self._feature_at(y)) is None:
            return []
        return [self._entry(feature), f"Shapley value  {short_number(waterfall.values[feature], 6)}"]

    def plotted_lines(self) -> list[PlottedLine]:
        """The base and every feature's value, over the whole timeline."""
        if (waterfall := self.waterfall) is None:
            return []
        fit, counts = waterfall.fit, np.arange(len(waterfall.bases), dtype=np.float64)
        lines = [
            ("base value", waterfall.bases),
            *zip(fit.schema.feature_names, waterfall.history.T, strict=True),
        ]
        return [PlottedLine(name, fit.model.member_name, counts, self.spec.x.name, y) for name, y in lines]

    def _entry(self, index: int) -> str:
        assert self.waterfall is not None
        feature = self.waterfall.fit.schema.features[index]
        return f"{feature.name} = {show_entry(feature, self.waterfall.case.values[index])}"

    def _amount(self, amount: float, x: float, row: int, sign: str) -> Annotation:
        text = show_amount(amount, self.axis_width, sign)
        return Annotation(text, x, -row, theme.current().text, 0, (4 if sign else 8, 0))

    def _feature_at(self, y: float) -> int | None:
        return dict(enumerate(self.features, 1)).get(round(-y))

    def _pick(self, x: float, y: float) -> None:
        if (feature := self._feature_at(y)) is not None:
            self.feature_picked.emit(feature)


@dataclass(frozen=True, eq=False)
class _Arrows(Part):
    """From each edge to the next, a row lower each time."""

    edges: Floats
    colours: tuple[str, str]  # for a step down and a step up

    def paint(self, painter: QPainter, plot: Plot) -> None:
        look = theme.current()
        half = min(0.34 * (plot.pixel(0, 0).y() - plot.pixel(0, 1).y()), look.pixels(20))
        painter.setPen(Qt.PenStyle.NoPen)
        for row, (start, end) in enumerate(pairwise(self.edges), 1):
            tail, tip, up = plot.pixel(start, -row), plot.pixel(end, -row), QPointF(0, half)
            neck = tip - QPointF(np.clip(tip.x() - tail.x(), -half / 2, half / 2), 0)
            painter.setBrush(QColor(self.colours[int(end > start)]))
            painter.drawPolygon([tail - up, neck - up, tip, neck + up, tail + up])
