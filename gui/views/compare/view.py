import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats
from engine.comparison import Comparison
from engine.data.dataset import Task
from engine.display import options
from engine.display.bands import BandOnGrid, band_on
from engine.display.layers import why_no_band
from engine.display.maps import prediction_map
from engine.ensembles import MODELS
from engine.ensembles.fit import Fit
from engine.evidence.choosing.board import compare_with_pins
from engine.kernels.parallel import in_parallel
from engine.lab import Lab
from gui.controls.editing.bar import EditBar
from gui.controls.editing.editor import PointEditor
from gui.controls.editing.note import EditNote
from gui.controls.editing.tools import is_editing
from gui.plots import ChartSpec, Legend, MapScene, round_up
from gui.state import VALIDATION, VERDICT, Session, focused_models, is_same_data, shown_experiment
from gui.views.compare.curves import member_axis
from gui.views.compare.focus_bar import FocusBar
from gui.views.compare.model_card import ModelCard
from gui.views.compare.rule_cards import AlphaCard, LossCard
from gui.views.compare.verdict_card import VerdictCard
from gui.views.feature_pickers import FeaturePickers
from gui.views.layers_button import LayersButton
from gui.views.models import first_model
from gui.views.scenes import map_features, map_layers, scene_of
from gui.views.score_axis import score_axis
from gui.views.view import LabJob, View
from gui.widgets import Label, OptionBox, column, holding, leave_out, let_shrink, row, theme

# Seeking a stop holds the worker up, so under a moving hand it waits for a rest of so many naps.
_NAPS, _NAP_SECONDS = 50, 0.004
_NAPS_FOR_PAINTING = 2  # a fit takes every core, and its first curves would have to wait for one


@dataclass(frozen=True, eq=False)
class CompareFrame:
    comparison: Comparison
    scene: MapScene
    fits: Mapping[str, Fit]  # as far as the timeline shows them
    maps: Mapping[str, Floats]
    focus: list[str]
    bands: Mapping[str, BandOnGrid | None] = field(default_factory=dict)


def _frame(
    comparison: Comparison, scene: MapScene, earlier: CompareFrame | None, focus: list[str]
) -> CompareFrame:
    """A map that has not changed is the same array as before, which spares computing and drawing it."""
    fits = {key: result.shown for key, result in comparison.models.items()}
    fits, maps = {key: fits[key] for key in focus or fits}, {}
    if earlier is not None and earlier.scene.grid is scene.grid:
        for key in fits.keys() & earlier.fits.keys():
            if fits[key].run is earlier.fits[key].run and len(fits[key]) == len(earlier.fits[key]):
                maps[key] = earlier.maps[key]
    stale = {key: partial(prediction_map, fit, scene.grid) for key, fit in fits.items() if key not in maps}
    maps |= zip(stale, in_parallel(list(stale.values())), strict=True)
    return CompareFrame(comparison, scene, fits, maps, focus)


def _with_bands(frame: CompareFrame, share: float) -> CompareFrame:
    """They take further fits, so they wait until the models are whole."""
    comparison = frame.comparison
    if not share or comparison.progress < 1 or why_no_band(comparison.split):
        return frame
    grid, cases = frame.scene.grid, comparison.split.validation
    return replace(frame, bands={key: band_on(fit, grid, cases, share) for key, fit in frame.fits.items()})


class CompareView(View):
    shows_endings = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame: CompareFrame | None = None
        self._top = 0.0
        self._scale_kind: object = None  # what the curves' axis measures
        self._arranged: object = None
        self.cards = {key: ModelCard(key, kind.title, session) for key, kind in MODELS.items()}
        self.alpha = AlphaCard(first_model("reweighting"), session)
        self.loss, self.verdict = LossCard(first_model("gradient")), VerdictCard(session)
        self.legend, self.features = Legend(), FeaturePickers(session)
        self.layers = LayersButton(session)
        tip = "Stretch the early rounds of the curves."
        self.log_box = OptionBox(session, options.LOG_ROUNDS, "Log rounds", tip)

        tip = (
            "Show the curve that chooses each booster's stop. It is in the metric of the loss, "
            "so under any other metric it is shown alone."
        )
        self.folds_box = OptionBox(session, options.CROSS_VALIDATION_CURVE, "CV curve", tip)

        self.edit_bar, self.edit_note = EditBar(session), EditNote(session)
        for card in self.cards.values():
            PointEditor(card.map, session)
            card.figure.legend = self.legend
        session.changed.connect(self._make_room)
        session.split_changed.connect(self._make_room)

        choices = self.features, self.layers, self.folds_box, self.log_box
        self.focus_bar = FocusBar(session)
        # It stands for the verdict's card where that is left out.
        self.headline = Label("", "title", bold=True, name="The verdict in short")
        self.legend.setMinimumWidth(1)
        keys = (self.legend, 1), (self.edit_note, 2), self.headline
        tools = row(self.focus_bar, self.edit_bar, *keys, *choices, spacing=14)
        tools.setContentsMargins(0, 0, 4, 0)
        let_shrink(toolbar := holding(tools), upright=False)
        self._rules = column((self.alpha, 1), (self.loss, 1))
        self._side = column(rules := holding(self._rules), (self.verdict, 10))
        self.side = holding(self._side)
        let_shrink(self.side)
        self._row = row(*((card, 1) for card in self.cards.values()), (self.side, 1))
        self.setLayout(column(toolbar, (self._row, 1), spacing=5))
        leave_out(rules, self.verdict, self.side, self.folds_box, self.log_box)
        self._make_room()
        self._arrange(session.experiment.source.task, focused_models(session))

    def job(self) -> LabJob:
        experiment, position, earlier = shown_experiment(self.session), self.session.position, self.frame
        ledger, features = self.session.ledger, map_features(self.session)
        layers, focus = map_layers(self.session), focused_models(self.session)

        band_share = self.session.option(options.BAND_PERCENT) / 100 * (options.PREDICTION_BAND in layers)
        races = self.session.option(options.FOREST_RACE)
        must_rest, stops = self.session.is_dragging, {}
        if earlier and is_same_data(earlier.comparison.experiment.source, experiment.source):
            stops = earlier.comparison.stops  # or the maps would flicker between stopped and unstopped

        def frames(lab: Lab) -> Iterator[CompareFrame | None]:
            frame, naps = earlier, _NAPS * must_rest
            for comparison in compare_with_pins(lab, experiment, position, ledger, stops, races):
                if not (is_first := frame is earlier):
                    yield None  # a newer job need not wait for another frame of this one
                scene = scene_of(comparison.split, features, experiment.costs, layers)
                frame = _frame(comparison, scene, frame, focus)
                yield _with_bands(frame, band_share)
                for _ in range(_NAPS_FOR_PAINTING * (is_first and comparison.progress < 1)):
                    time.sleep(_NAP_SECONDS)
                    yield None
                while naps and comparison.is_seeking_stops:
                    time.sleep(_NAP_SECONDS)
                    naps -= 1
                    yield None

        return frames

    def show_result(self, result: CompareFrame) -> None:
        comparison = result.comparison
        self._fit_scale(comparison)
        self.frame = result
        self._show_scene(result.scene, result.focus)
        secrets = [secret for secret in (VALIDATION, VERDICT) if secret.is_hidden(self.session)]
        for key, model in comparison.models.items():
            card = self.cards[key]
            if key in result.maps:
                card.show_map(result.scene, result.maps[key], model, comparison.metric, bool(secrets))
            card.show_curves(comparison, model, self._top)
        for key, card in self.cards.items():
            band = result.bands.get(key)
            card.map.set_band(replace(band, measured=None) if band and VALIDATION in secrets else band)
        classes, weighted = len(comparison.split.schema.classes), comparison.models[self.alpha.key]
        current = len(weighted.shown)
        if comparison.position < comparison.experiment.longest:  # a dot beyond the stop can be read too
            current = min(comparison.position, len(weighted.fit))
        self.alpha.show_rounds(weighted.fit.epsilon, weighted.fit.alpha, classes, current)
        if not classes:
            self.loss.show_loss(comparison.experiment)
        if secrets:
            self.verdict.show_hint("Which will win?", "Guess first. The verdict is hidden.")
        else:
            self.verdict.show_verdict(comparison.verdict, comparison.metric, self.session.is_dragging)
        self.headline.setText(self.verdict.headline.text())
        self.progressed.emit(comparison.progress)

    def show_points(self, scene: MapScene, hint: str) -> None:
        """Too little is drawn to fit anything, so the maps show only the points."""
        classes = len(scene.grid.train.schema.classes)
        self.frame = None
        self._show_scene(scene, focused_models(self.session))
        experiment = self.session.experiment
        for card in self.cards.values():
            card.show_points(scene)
            card.map.set_hint("" if len(scene.train.rows) else "Draw here")
        scores = score_axis(experiment.chosen_metric, scene.grid.train.schema.target, (0, 1))
        for key, model in experiment.models.items():
            self.cards[key].curves.set_spec(ChartSpec(member_axis(model, model.member_count, False), scores))
        self.alpha.show_rounds(np.empty(0), np.empty(0), classes, 0)
        self.alpha.caption.setText("")
        if not classes:
            self.loss.show_loss(experiment)
        self.verdict.show_hint("Draw some points", hint)
        self.headline.setText(self.verdict.headline.text())

    def _show_scene(self, scene: MapScene, focus: list[str]) -> None:
        self._arrange(scene.grid.train.schema.task, focus)
        self.legend.set_scene(scene)
        self.features.set_grid(scene.grid)

    def _make_room(self) -> None:
        """The open tools replace the rarer options, and a legend that their classes would repeat."""
        is_open = is_editing(self.session)
        source = self.session.experiment.source
        self.legend.setVisible(not (is_open and source.class_count and source.feature_count == 2))
        self.log_box.setVisible(not is_open)
        self.folds_box.setVisible(not is_open and self.session.experiment.stop_early)
        self.layers.setVisible(not is_open)
        self.focus_bar.follow()

    def _fit_scale(self, comparison: Comparison) -> None:
        """The scale holds still during a drag and while curves grow, unless it now measures something else."""
        is_hidden = VALIDATION.is_hidden(self.session)
        kind = comparison.metric, comparison.split.schema, bool(comparison.split.validation), is_hidden
        is_at_rest = comparison.progress == 1 and not self.session.is_dragging
        if not self.frame or kind != self._scale_kind or is_at_rest:
            self._top = round_up(comparison.training_top() if is_hidden else comparison.scale_top())
        self._scale_kind = kind

    def _arrange(self, task: Task, focus: list[str]) -> None:
        """A model that is alone takes in its rule. The verdict is on all of them, unless it is on a race."""
        rival = self.frame.comparison.rival if self.frame else None
        has_race = rival is not None and rival.fit.model.key in focus
        is_table = self.session.experiment.source.is_table
        if (task, focus, has_race, is_table) == self._arranged:
            return
        self._arranged = task, focus, has_race, is_table
        is_number, alone = task == "regression", focus[0] if len(focus) == 1 else None
        # Two rules would leave no room for the verdict's notes on a table.
        rules = {self.loss: is_number, self.alpha: not (is_number and is_table) or self.alpha.key == alone}
        for rule in rules:
            if rule.key == alone:
                self.cards[rule.key].charts.addWidget(rule, 5)
            else:
                self._rules.insertWidget(0, rule, 1)
        suitable = [key for key, kind in MODELS.items() if task in kind.tasks]
        wanted: dict[QWidget, bool] = {card: key in (focus or suitable) for key, card in self.cards.items()}
        wanted |= {rule: suits and (not focus or rule.key == alone) for rule, suits in rules.items()}
        wanted[self.side] = not focus or has_race
        self._side.setStretch(0, 0 if focus else 7 * sum(rules.values()) + 2)
        wanted[self.headline] = theme.current().is_brief and wanted[self.side]
        for key, card in self.cards.items():
            card.set_wide(key == alone)
            self._row.setStretchFactor(card, {1: 3, 2: 2}.get(len(focus), 1))  # against a race's verdict
        self.side.setMinimumWidth(theme.current().pixels(240) * has_race)
        for widget in sorted(wanted, key=wanted.__getitem__):  # hiding comes first, or the row would overflow
            widget.setVisible(wanted[widget])
