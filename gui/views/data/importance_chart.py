"""Each feature's permutation importance to each model, the most important at the top."""

from dataclasses import dataclass
from math import inf

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from engine.common.arrays import Floats
from engine.comparison import Comparison
from engine.evidence.importance import Importance
from gui.plots import Annotation, Bars, ChartAxis, ChartSpec, Part, Plot, round_up, short_number
from gui.views.data.feature_rows import FeatureRows
from gui.widgets import theme

_FEWEST_ROWS = 6


class ImportanceChart(FeatureRows):
    """It shows as many features as fit. Lay `scroll_bar` out beside it, for the others."""

    feature_picked = Signal(str)
    importance: Importance | None = None
    row_pixels = 27

    def __init__(self) -> None:
        super().__init__("Permutation importance", grid=False)
        self.shown: list[int] = []  # the features in sight, from the top
        self.scroll_bar = QScrollBar()
        self.scroll_bar.setAccessibleName("Less important features")
        self.scroll_bar.hide()
        self._chosen, self._axis = "", ChartAxis("", (0, 1))
        self._titles: dict[str, str] = {}
        self._rises = np.empty((0, 0, 3))  # for each model and feature: the mean, the least and the greatest
        self.scroll_bar.valueChanged.connect(self.arrange)
        self.pressed.connect(self._pick)

    def set_importance(self, importance: Importance, models: Comparison, chosen: str, hold: bool) -> None:
        metric, target = models.metric, models.split.schema.target
        unit, points = (100, " (points)") if metric.name == "error" else (1, "")
        name = f"{'fall' if metric.is_complement else 'rise'} in {metric.titled(target)}{points}"
        self.importance, self._chosen = importance, chosen
        self._titles = {key: result.fit.title for key, result in models.models.items()}
        self._rises = unit * np.dstack([importance.mean, *importance.spread])
        if not hold or name != self._axis.name:
            low, high = (float(end(self._rises, initial=0)) for end in (np.nanmin, np.nanmax))
            reach = round_up(1.02 * max(high, -low) or 1)
            self._axis = ChartAxis(name, (min(1.15 * low, -0.01 * reach), reach))
        self.arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)

    def describe(self, x: float, y: float) -> list[str]:
        if self.importance is None or (feature := self._feature_at(y)) is None:
            return []
        lines = [self.importance.features[feature]]
        for key, rises in zip(self.importance.models, self._rises[:, feature], strict=True):
            mean, low, high = (short_number(rise, 3) for rise in rises)
            lines.append(f"{self._titles[key]}  {mean} ({low} to {high})")
        return lines

    def arrange(self) -> None:
        if (importance := self.importance) is None:
            return
        look, count, room = theme.current(), len(importance.features), self.room
        self.scroll_bar.setPageStep(room)
        self.scroll_bar.setMaximum(max(0, count - room))
        self.scroll_bar.setVisible(count > room)
        self.shown = importance.ranking[self.scroll_bar.value() :][:room]
        names = [importance.features[at] for at in self.shown]
        top = max(len(names), min(room, _FEWEST_ROWS))
        ticks = [(top - place - 0.5, name) for place, name in enumerate(self._shortened(names))]
        chosen = [top - place for place, name in enumerate(names) if name == self._chosen]
        shade = [Bars((-inf, inf), (edge - 1, edge), look.shade) for edge in chosen]
        key = [
            Annotation(f"■ {self._titles[model]}", inf, -inf, look.models[model], 0, (-124, 4 + 16 * line))
            for line, model in enumerate(importance.models, -len(importance.models))
        ]
        bars = _GroupedBars(self._rises[:, self.shown], [look.models[model] for model in importance.models])
        self.set_spec(ChartSpec(self._axis, ChartAxis("", (0, top), lambda *_: ticks), [*shade, bars, *key]))

    def _shortened(self, names: list[str]) -> list[str]:
        """At their ends, unless two would then look alike."""
        look = theme.current()
        metrics, width = QFontMetrics(look.font("small")), min(look.pixels(170), self.width() // 3)
        for mode in (Qt.TextElideMode.ElideRight, Qt.TextElideMode.ElideMiddle):
            short = [metrics.elidedText(name, mode, width) for name in names]
            if len(set(short)) == len(short):
                break
        return short

    def _feature_at(self, y: float) -> int | None:
        place = int(self.ranges[1][1] - y)
        return self.shown[place] if 0 <= place < len(self.shown) else None

    def _pick(self, x: float, y: float) -> None:
        if self.importance and (feature := self._feature_at(y)) is not None:
            self.feature_picked.emit(self.importance.features[feature])


@dataclass(frozen=True, eq=False)
class _GroupedBars(Part):
    """A group for each feature, on upright grid lines. Each model's bar has a line for its range."""

    rises: Floats
    colours: list[str]

    def paint(self, painter: QPainter, plot: Plot) -> None:
        look, top, count = theme.current(), plot.ranges[1][1], len(self.colours)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(look.grid))
        painter.drawLines(plot.x_axis.grid_lines(plot.area))
        painter.setPen(QColor(look.faint))
        painter.drawLine(plot.pixel(0, 0), plot.pixel(0, top))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(look.pen(look.text, 1.1))
        step = min(0.76 * plot.area.height() / top / count, look.pixels(14))
        for model, place in np.argwhere(np.isfinite(self.rises[:, :, 0])).tolist():
            y = plot.pixel(0, top - place - 0.5).y() + (model - (count - 1) / 2) * step
            zero, mean, low, high = (plot.pixel_within(x, 0).x() for x in (0, *self.rises[model, place]))
            bar = QRectF(min(zero, mean), y - (step - 1) / 2, max(abs(mean - zero), 1), step - 1)
            painter.fillRect(bar, QColor(self.colours[model]))
            painter.drawLine(QPointF(low, y), QPointF(high, y))
