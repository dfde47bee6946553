"""One model's column: its map, its scores and its curves."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton

from engine.common.arrays import Floats
from engine.comparison import Comparison, ModelResult
from engine.display import options
from engine.ensembles import MODELS
from engine.ensembles.model import Model
from engine.evidence.choosing.board import pinned_curves
from engine.metrics import Metric
from gui.plots.line_chart import LineChart
from gui.plots.map_plot import MapPlot, MapScene
from gui.state.session import Session
from gui.views.compare.curves import curves_spec
from gui.widgets import theme
from gui.widgets.buttons import Button
from gui.widgets.card import Card
from gui.widgets.labels import Label, Line, set_tip
from gui.widgets.layouts import column, holding, row

_MAP_SHARE, _CURVE_SHARE = 10, 11


class _Caption(Line):
    """It drops letters and then the training score, since part of a number would mislead."""

    def shortened(self) -> str:
        whole, width_of = self.text(), self.fontMetrics().horizontalAdvance
        brief = whole.replace("validation ", "valid.").replace("training", "train.")
        return next(
            (text for text in (whole, brief) if width_of(text) <= self.width()), whole.partition("   ")[0]
        )


class _MapCard(Card):
    def __init__(self, key: str, title: str) -> None:
        look = theme.current()
        self.key, self.colour = key, look.models[key]
        super().__init__(title, self.colour)
        self.map = MapPlot(f"{title} map", self.colour)
        self.score, self.caption = (
            Label("", "figure", colour=self.colour, bold=True),
            _Caption("", "small", colour=look.muted),
        )
        self.score.setAccessibleName(f"{title} validation score")
        self.caption.setContentsMargins(0, look.pixels(6), 0, 0)
        scores = holding(row(self.score, (self.caption, 1), spacing=6))
        scores.setFixedHeight(look.pixels(30))
        self.figure = self.add_figure(self.map, _MAP_SHARE, (self.score, self.caption), self._map_note)
        self.body.addWidget(scores)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_map(self, scene: MapScene, predictions: Floats, result: ModelResult, metric: Metric) -> None:
        self.map.set_scene(scene)
        self.map.set_predictions(predictions)
        self.score.setText(metric.show(result.validation_score))
        part = "validation" if result.predictions.size else "no validation"
        self.caption.setText(f"{part}   {metric.show(result.train_score)} training")

    def show_points(self, scene: MapScene) -> None:
        """There is no model yet."""
        self.map.set_scene(scene)
        self.score.setText("–")
        self.caption.setText("")

    def _map_note(self) -> str:
        scene = self.map.scene_shown
        return "partial dependence" if scene and scene.grid.is_partial else ""


class ModelCard(_MapCard):
    def __init__(self, key: str, title: str, session: Session) -> None:
        super().__init__(key, title)
        self._session = session
        self.curves = LineChart(f"{title} curves")
        self.curves.pressed.connect(self._go_to)
        self.curves.dragged.connect(self._go_to)
        self.add_figure(self.curves, _CURVE_SHARE, (self.score, self.caption))
        pin = QToolButton()
        pin.setText("Pin")
        pin.setAccessibleName(f"Pin {title}")
        pin.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pin.setFont(theme.current().font("small"))
        pin.setFixedHeight(self.title.sizeHint().height())
        set_tip(pin, "Keep this curve here as a ghost, and this model as a candidate on the Evidence tab.")
        pin.clicked.connect(self._pin)
        self.heading.addWidget(pin)

    def show_curves(self, comparison: Comparison, result: ModelResult, top: float) -> None:
        pinned = pinned_curves(comparison, self._session.ledger)
        ghosts = [ghost for ghost in pinned if ghost.pin.key == self.key and len(ghost.curve)]
        is_log = self._session.option(options.LOG_ROUNDS)
        self.curves.set_spec(curves_spec(comparison, result, ghosts, top, is_log))
        self.curves.setAccessibleDescription(result.fit.stopped or "")

    def _go_to(self, x: float, y: float) -> None:
        self._session.set_position(max(0, round(x)))

    def _pin(self) -> None:
        self._session.pin(self.key)


class SingleTreeCard(_MapCard):
    """When the target is a number, it takes the place of the models that need classes."""

    def __init__(self, tree: Model, show_classes: Callable[[], None]) -> None:
        super().__init__(tree.key, tree.title)
        reasons = filter(None, (kind.why_unsuitable("regression") for kind in MODELS.values()))
        text = " ".join([*reasons, "Here is one tree for the others to beat."])
        note = Label(text, colour=theme.current().muted, wrap=True)
        note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back_button = Button(
            "See AdaBoost", show_classes, "Switch to the moons, which have two classes."
        )
        lower = holding(column(None, note, row(None, self.back_button, None), None, spacing=12, margin=8))
        lower.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.body.addWidget(lower, _CURVE_SHARE)
