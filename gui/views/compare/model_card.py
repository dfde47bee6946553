"""One model's column: its map, its scores and its curves."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton

from engine.common.arrays import Floats
from engine.comparison import Comparison, ModelResult
from engine.evidence.choosing.board import Ghost, ghosts_of
from engine.metrics import Metric
from gui.plots.colours import tint
from gui.plots.curve_plot import CurvePlot, Series
from gui.plots.map_plot import MapPlot, Scene
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.basic import Button, Card, Label, Line, column, holding, row, set_tip

_MAP_SHARE, _CURVE_SHARE = 10, 11


class _Caption(Line):
    """It drops letters and then the training score, since part of a number would mislead."""

    def shortened(self) -> str:
        whole, width_of = self.text(), self.fontMetrics().horizontalAdvance
        brief = whole.replace("validation ", "valid.").replace("training", "train.")
        return next(
            (own for own in (whole, brief) if width_of(own) <= self.width()), whole.partition("   ")[0]
        )


class _MapCard(Card):
    def __init__(self, key: str, title: str) -> None:
        look = theme.current()
        self.colour = look.models[key]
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
        self.body.addWidget(self.map, _MAP_SHARE)
        self.body.addWidget(scores)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_map(self, scene: Scene, predictions: Floats, result: ModelResult, metric: Metric) -> None:
        self.map.set_scene(scene)
        self.map.set_predictions(predictions)
        self.score.setText(metric.show(result.validation_score))
        part = "validation" if result.predictions.size else "no validation"
        self.caption.setText(f"{part}   {metric.show(result.train_score)} training")

    def show_points(self, scene: Scene) -> None:
        """There is no model yet."""
        self.map.set_scene(scene)
        self.score.setText("–")
        self.caption.setText("")


class ModelCard(_MapCard):
    def __init__(self, key: str, title: str, session: Session) -> None:
        super().__init__(key, title)
        self._session, self._paler = session, tint(self.colour, 0.62)
        self.curves = CurvePlot(f"{title} curves")
        self.curves.position_picked.connect(session.set_position)
        self.body.addWidget(self.curves, _CURVE_SHARE)
        self._key, pin = key, QToolButton()
        pin.setText("Pin")
        pin.setAccessibleName(f"Pin {title}")
        pin.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pin.setFont(theme.current().font("small"))
        pin.setFixedHeight(self.title.sizeHint().height())
        set_tip(pin, "Keep this curve here as a ghost, and this model as a candidate on the Evidence tab.")
        pin.clicked.connect(self._pin)
        self.heading.addWidget(pin)

    def show_points(self, scene: Scene) -> None:
        super().show_points(scene)
        self.curves.set_lines((), {}, None)
        self.curves.set_ghosts(())

    def show_curves(self, comparison: Comparison, result: ModelResult, top: float) -> None:
        curve, model, baselines = result.curve, result.fit.model, comparison.baselines
        series = [
            Series("training", curve.train, theme.current().faint, 1.6),
            *[Series("out-of-bag", curve.out_of_bag, self._paler, 1)] * bool(len(curve.out_of_bag)),
            Series("validation", curve.validation, self.colour, 2.2),
        ]
        levels = {"single tree": comparison.single_tree.validation_score, "constant": baselines.constant}
        if baselines.best_possible is not None:
            levels["best possible"] = baselines.best_possible
        if not len(comparison.split.validation):
            series, levels = series[:-1], {}
        is_logarithmic, target = self._session.option("log_rounds", False), comparison.split.schema.target
        pinned = ghosts_of(comparison, self._session.ledger)
        ghosts = [
            self._series_of(own, result) for own in pinned if own.pin.key == self._key and len(own.curve)
        ]
        count = max([model.member_count, *(len(own.values) for own in ghosts)])
        self.curves.set_scales(comparison.metric, target, top, model.member_name, count, is_logarithmic)
        self.curves.set_ghosts(ghosts)
        self.curves.set_lines(series, levels, result.best_round, result.fit.stopped or "")
        self.curves.set_position(len(result.shown))

    def _series_of(self, ghost: Ghost, live: ModelResult) -> Series:
        return Series(
            ghost.label_beside(live.fit), ghost.curve, tint(self.colour, 0.8), 1.6, Qt.PenStyle.DashLine
        )

    def _pin(self) -> None:
        self._session.pin(self._key)


class SingleTreeCard(_MapCard):
    """It takes AdaBoost's place when the target is a number."""

    def __init__(self, show_classes: Callable[[], None]) -> None:
        super().__init__("single_tree", "Single tree")
        text = "AdaBoost needs classes, and this target is a number. Here is one tree for the others to beat."
        note = Label(text, colour=theme.current().muted, wrap=True)
        note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back_button = Button(
            "See AdaBoost", show_classes, "Switch to the moons, which have two classes."
        )
        lower = holding(column(None, note, row(None, self.back_button, None), None, spacing=12, margin=8))
        lower.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.body.addWidget(lower, _CURVE_SHARE)
