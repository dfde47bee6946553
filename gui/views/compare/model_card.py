"""One model's column: its map, its scores and its curves."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from engine.common.arrays import Floats
from engine.comparison import Comparison, ModelResult
from engine.display import options
from engine.ensembles import MODELS
from engine.ensembles.model import Model
from engine.evidence.choosing.board import pinned_curves
from engine.metrics import Metric
from gui.plots import LineChart
from gui.plots.map_plot import MapPlot, MapScene
from gui.state.session import Session
from gui.views.compare.curves import curves_spec
from gui.widgets import Button, Card, Label, Line, ToolButton, column, holding, let_shrink, row, theme

_MAP_SHARE, _CURVE_SHARE = 10, 11


class _Caption(Line):
    """It drops letters and then the training score, since part of a number would mislead."""

    def shortened(self) -> str:
        whole, width_of = self.text(), self.fontMetrics().horizontalAdvance
        brief = whole.replace("validation ", "valid.").replace("training", "train.")
        fitting = (text for text in (whole, brief) if width_of(text) <= self.width())
        return next(fitting, whole.partition("   ")[0])


class _MapCard(Card):
    def __init__(self, key: str, title: str) -> None:
        look = theme.current()
        self.key, self.colour = key, look.models[key]
        super().__init__(title, self.colour)
        self.map = MapPlot(f"{title} map", self.colour)
        self.score = Label("", "figure", colour=self.colour, bold=True, name=f"{title} validation score")
        self.caption = _Caption("", "small", colour=look.muted)
        self.caption.setContentsMargins(0, look.pixels(6), 0, 0)
        scores = holding(row(self.score, (self.caption, 1), spacing=6))
        scores.setFixedHeight(look.pixels(30))
        self.figure = self.add_figure(self.map, _MAP_SHARE, (self.score, self.caption), self._map_note)
        self.body.addWidget(scores)
        let_shrink(self, upright=False)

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
        self.curves.on_drag(self._go_to)
        self.add_figure(self.curves, _CURVE_SHARE, (self.score, self.caption))
        tip = "Keep this curve here as a ghost, and this model as a candidate on the Evidence tab."
        pin = ToolButton(f"Pin {title}", "Pin", lambda: session.pin(key), tip)
        pin.setFixedHeight(self.title.sizeHint().height())
        self.heading.addWidget(pin)

    def show_curves(self, comparison: Comparison, result: ModelResult, top: float) -> None:
        pinned = pinned_curves(comparison, self._session.ledger)
        ghosts = [ghost for ghost in pinned if ghost.pin.key == self.key and len(ghost.curve)]
        is_log = self._session.option(options.LOG_ROUNDS)
        self.curves.set_spec(curves_spec(comparison, result, ghosts, top, is_log))
        self.curves.setAccessibleDescription(result.fit.stopped or "")

    def _go_to(self, x: float, y: float) -> None:
        self._session.set_position(round(x))


class SingleTreeCard(_MapCard):
    """When the target is a number, it takes the place of the models that need classes."""

    def __init__(self, tree: Model, show_classes: Callable[[], None]) -> None:
        super().__init__(tree.key, tree.title)
        reasons = filter(None, (kind.why_unsuitable("regression") for kind in MODELS.values()))
        text = " ".join([*reasons, "Here is one tree for the others to beat."])
        note = Label(text, colour=theme.current().muted, wrap=True, align=Qt.AlignmentFlag.AlignCenter)
        tip = "Switch to the moons, which have two classes."
        self.back_button = Button("See AdaBoost", show_classes, tip)
        lower = holding(column(None, note, row(None, self.back_button, None), None, spacing=12, margin=8))
        let_shrink(lower)
        self.body.addWidget(lower, _CURVE_SHARE)
