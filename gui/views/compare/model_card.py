"""One model's column: its map, its scores and its curves."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent, QMouseEvent
from PySide6.QtWidgets import QSizePolicy

from engine.common.arrays import Floats
from engine.comparison import Comparison, ModelResult
from engine.display import options
from engine.ensembles import MODELS
from engine.ensembles.model import Model
from engine.metrics import Metric
from engine.settings import Number
from gui.plots import LineChart, MapPlot, MapScene
from gui.state import Session, focus_on, focused_models
from gui.views.case_clicks import CaseClicks
from gui.views.compare.curves import best_dot, curves_spec, rival_of
from gui.views.compare.trail import Trail
from gui.views.models import title_of
from gui.views.score_axis import show_score
from gui.widgets import Card, Chip, Figure, Label, Line, ToolButton, leave_out, set_tip, theme
from gui.widgets.layouts import column, holding, let_shrink, nest, row, set_upright

_MAP_SHARE, _WIDE_MAP_SHARE, _CURVE_SHARE = 10, 12, 11
_DOT_PIXELS = 8
_GOING_ON = 3  # times as many rounds


class _Caption(Line):
    """It drops letters and then the training score, since part of a number would mislead."""

    def shortened(self) -> str:
        whole, width_of = self.text(), self.fontMetrics().horizontalAdvance
        brief = whole.replace("validation ", "valid.").replace("training", "train.")
        wordings = whole, brief, whole.partition("   ")[0], brief.partition("  ")[0]
        return next((text for text in wordings if width_of(text) <= self.width()), "")


class _MapCard(Card):
    def __init__(self, key: str, title: str) -> None:
        look = theme.current()
        self.key, self.colour = key, look.models[key]
        super().__init__(title, self.colour)
        self.map = MapPlot(f"{title} map", self.colour)
        self.score = Label("", "figure", colour=self.colour, bold=True, name=f"{title} validation score")
        self.caption = _Caption("", "small", colour=look.muted)
        self.caption.setContentsMargins(0, look.pixels(4 if look.is_brief else 6), 0, 0)
        self._scores = holding(row(self.score, (self.caption, 1), spacing=6))
        self._scores.setFixedHeight(look.pixels(22 if look.is_brief else 30))
        self.figure = Figure(self.map, self.title, (self.score, self.caption), self.map.kind)
        self.plots = column((self.map, _MAP_SHARE), self._scores, spacing=4)
        self.add((self.plots, 1))
        let_shrink(self, upright=False)
        self.set_wide(False)

    def set_wide(self, is_wide: bool) -> None:
        """A card that has the tab to itself has its plots side by side."""
        set_upright(self.plots, not is_wide)
        self.plots.setStretch(0, _WIDE_MAP_SHARE if is_wide else _MAP_SHARE)
        place = self.heading if is_wide or theme.current().is_brief else self.plots
        if place.indexOf(self._scores) < 0:
            place.insertWidget(1, self._scores, int(place is self.heading))

    def show_map(
        self, scene: MapScene, predictions: Floats, result: ModelResult, metric: Metric, is_secret: bool
    ) -> None:
        self.map.set_scene(scene)
        self.map.set_predictions(predictions)
        score = np.nan if is_secret else result.validation_score
        self.score.setText("?" if is_secret else show_score(metric, score))
        part = "validation" if result.predictions.size else "no validation"
        usual = np.fmax(score, result.curve.train.max(initial=0))
        self.caption.setText(f"{part}   {show_score(metric, result.train_score, usual)} training")

    def show_points(self, scene: MapScene) -> None:
        """There is no model yet."""
        self.map.set_scene(scene)
        self.score.setText("–")
        self.caption.setText("")


class ModelCard(_MapCard):
    def __init__(self, key: str, title: str, session: Session) -> None:
        super().__init__(key, title)
        self._session = session
        CaseClicks(self.map, session, key)
        self.curves = LineChart(f"{title} curves")
        self._shown: tuple[Comparison, ModelResult] | None = None
        self._is_on_dot = False
        self.curves.pressed.connect(self._press)
        self.curves.dragged.connect(self._go_to)
        self.go_on = self._corner_button(f"Let {title} go on", "Go on", self._go_on)
        self.unpick = self._corner_button(f"Remove {title}'s pick", "Unpick", self._unpick)
        set_tip(self.unpick, "Stop using the picked round.")
        self.curves.setLayout(column(None, row(None, self.go_on, self.unpick)))
        Figure(self.curves, self.title, (self.score, self.caption))
        self.charts = column((self.curves, 6), spacing=4)  # a focused model's rule joins them
        nest(self.plots, self.charts, _CURVE_SHARE)
        self._trail = Trail()
        session.loaded.connect(self._forget_ghost)
        tip = f"Give it the whole tab ({list(MODELS).index(key) + 1})."
        self.focus_button = ToolButton(f"Focus on {title}", "Focus", partial(focus_on, session, key), tip)
        self.focus_button.hide()  # until the pointer comes, so that the first screen stays calm
        self.title.setCursor(Qt.CursorShape.PointingHandCursor)
        set_tip(self.title, tip)
        tip = "Keep this curve here as a ghost, and this model as a candidate on the Evidence tab."
        pin = ToolButton(f"Pin {title}", "Pin", lambda: session.pin(key), tip)
        tip = "Go back to the verdict on all the models."
        self.end_race = ToolButton(f"End {title}'s race", "End race", self._end_race, tip)
        self.end_race.hide()
        for button in (self.focus_button, self.end_race, pin):
            button.setFixedHeight(self.title.sizeHint().height())
            self.heading.addWidget(button)
        leave_out(self.focus_button, pin)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.focus_button.setVisible(focused_models(self._session) != [self.key])

    def leaveEvent(self, event: QEvent) -> None:
        self.focus_button.hide()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.childAt(event.position()) is self.title:
            focus_on(self._session, self.key)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()  # or the release would go elsewhere

    def show_curves(self, comparison: Comparison, result: ModelResult, top: float) -> None:
        self._shown = comparison, result
        self.title.setText(result.fit.title)
        if theme.current().is_brief:  # the scores beside it give way first
            self.title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            self.title.setFixedWidth(self.title.sizeHint().width() + 1)
            self.heading.setStretchFactor(self.title, 0)
        self.end_race.setVisible(rival_of(comparison, result) is not None)
        before = self._trail.follow(comparison, result.curve, self._session.is_dragging)
        self.curves.set_spec(curves_spec(self._session, comparison, result, before, top))
        self.curves.setAccessibleDescription(result.fit.stopped or "")
        model, is_settled = result.fit.model, self.key not in comparison.provisional
        set_tip(self.go_on, f"The cross-validation curve is still falling. Allow {_further(model):,} rounds.")
        can_go_on = is_settled and result.ending.is_still_falling and _further(model) > model.member_count
        self.go_on.setVisible(can_go_on)
        self.unpick.setVisible(bool(result.ending.picked))

    def show_points(self, scene: MapScene) -> None:
        super().show_points(scene)
        self._shown = None
        self.title.setText(title_of(self._session.experiment, self.key))
        self.end_race.hide()
        self.go_on.hide()
        self.unpick.hide()

    @staticmethod
    def _corner_button(name: str, text: str, on_click: Callable[[], None]) -> Chip:
        """Low enough to stand under the ticks, beside the axis's title, so that it moves nothing."""
        button = Chip(name, on_click)
        button.setText(text)
        button.setFixedHeight(theme.current().pixels(16))
        button.hide()
        return button

    def _press(self, x: float, y: float) -> None:
        """On the best-round dot it picks that round for this model alone. Anywhere else it moves the timeline."""
        comparison, result = self._shown or (None, None)
        dot = best_dot(self.curves.spec) if MODELS[self.key].round_setting else None
        place = np.array([[dot.x], [dot.y]]) if dot else np.empty((2, 0))
        self._is_on_dot = self.curves.nearest_point(place[0], place[1], x, y, _DOT_PIXELS) is not None
        if not self._is_on_dot:
            self._go_to(x, y)
        elif comparison and result and comparison.experiment == self._session.experiment:
            self._session.set_position(None)
            self._session.pick(self.key, len(result.fit), **self._round(result.best_round))

    def _go_to(self, x: float, y: float) -> None:
        if not self._is_on_dot:
            self._session.set_position(round(x))

    def _go_on(self) -> None:
        if self._shown:
            model = self._shown[1].fit.model
            self._session.change(**{model.size_setting().name: _further(model)})

    def _forget_ghost(self) -> None:
        """A slide or a lesson's step starts afresh."""
        self._trail = Trail()

    def _end_race(self) -> None:
        self._session.set_option(options.FOREST_RACE, False)

    def _unpick(self) -> None:
        self._session.change(**self._round(None))

    def _round(self, number: int | None) -> dict[str, int | None]:
        setting = MODELS[self.key].round_setting
        return {setting.name: number} if setting else {}


def _further(model: Model) -> int:
    limit = model.size_setting()
    return min(_GOING_ON * model.member_count, int(limit.high) if isinstance(limit, Number) else 0)
