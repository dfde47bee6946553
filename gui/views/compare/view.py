import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.comparison import Comparison
from engine.data.dataset import Task
from engine.display import options
from engine.display.maps import prediction_map
from engine.ensembles import MODELS
from engine.ensembles.fit import Fit
from engine.evidence.choosing.board import compare_with_pins
from engine.kernels.parallel import in_parallel
from engine.lab import Lab
from gui.controls.by_hand_row import pick_named
from gui.controls.editing.bar import EditBar
from gui.controls.editing.editor import PointEditor
from gui.controls.editing.note import EditNote
from gui.controls.editing.tools import is_editing
from gui.plots import ChartSpec, round_up
from gui.plots.legend import Legend
from gui.plots.map_plot import MapScene
from gui.state import is_same_data
from gui.state.session import Session
from gui.views.compare.curves import member_axis
from gui.views.compare.model_card import ModelCard, SingleTreeCard
from gui.views.compare.rule_cards import AlphaCard, LossCard
from gui.views.compare.verdict_card import VerdictCard
from gui.views.feature_pickers import FeaturePickers
from gui.views.layers_button import LayersButton
from gui.views.models import first_model
from gui.views.scenes import map_features, map_layers, scene_of
from gui.views.score_axis import score_axis
from gui.views.view import LabJob, View
from gui.widgets import OptionBox, column, row

# Seeking a stop holds the worker up, so under a moving hand it waits for a rest of so many naps.
_NAPS, _NAP_SECONDS = 50, 0.004


@dataclass(frozen=True, eq=False)
class CompareFrame:
    comparison: Comparison
    scene: MapScene
    fits: Mapping[str, Fit]  # as far as the timeline shows them
    maps: Mapping[str, Floats]


def _frame(comparison: Comparison, scene: MapScene, earlier: CompareFrame | None) -> CompareFrame:
    """A map that has not changed is the same array as before, which spares computing and drawing it."""
    fits = {key: result.shown for key, result in comparison.models.items()}
    if not comparison.split.schema.classes:
        fits[comparison.single_tree.fit.model.key] = comparison.single_tree.shown
    maps = {}
    if earlier is not None and earlier.scene.grid is scene.grid:
        for key in fits.keys() & earlier.fits.keys():
            if fits[key].run is earlier.fits[key].run and len(fits[key]) == len(earlier.fits[key]):
                maps[key] = earlier.maps[key]
    stale = {key: partial(prediction_map, fit, scene.grid) for key, fit in fits.items() if key not in maps}
    maps |= zip(stale, in_parallel(list(stale.values())), strict=True)
    return CompareFrame(comparison, scene, fits, maps)


class CompareView(View):
    shows_endings = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame: CompareFrame | None = None
        self._top = 0.0
        self.cards = {key: ModelCard(key, kind.title, session) for key, kind in MODELS.items()}
        show_classes = partial(pick_named, session, "moons")
        self.single_tree = SingleTreeCard(session.experiment.single_tree, show_classes)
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
        for card in (self.single_tree, *self.cards.values()):
            PointEditor(card.map, session)
            card.figure.legend = self.legend
        session.changed.connect(self._make_room)
        session.split_changed.connect(self._make_room)

        choices = self.features, self.layers, self.folds_box, self.log_box
        tools = row(self.edit_bar, (self.legend, 1), (self.edit_note, 2), *choices, spacing=14)
        tools.setContentsMargins(0, 0, 4, 0)
        side = column((self.alpha, 9), (self.loss, 9), (self.verdict, 10))
        cards = row((self.single_tree, 1), *((card, 1) for card in self.cards.values()), (side, 1))
        self.setLayout(column(tools, (cards, 1), spacing=5))
        self._make_room()
        self._show_task(session.experiment.source.task)

    def job(self) -> LabJob:
        experiment, position, earlier = self.session.experiment, self.session.position, self.frame
        ledger, features = self.session.ledger, map_features(self.session)
        layers = map_layers(self.session)

        races = self.session.option(options.FOREST_RACE)
        must_rest, stops = self.session.is_dragging, {}
        if earlier and is_same_data(earlier.comparison.experiment.source, experiment.source):
            stops = earlier.comparison.stops  # or the maps would flicker between stopped and unstopped

        def frames(lab: Lab) -> Iterator[CompareFrame | None]:
            frame, naps = earlier, _NAPS * must_rest
            for comparison in compare_with_pins(lab, experiment, position, ledger, stops, races):
                frame = _frame(comparison, scene_of(comparison.split, features, layers), frame)
                yield frame
                while naps and comparison.is_seeking_stops:
                    time.sleep(_NAP_SECONDS)
                    naps -= 1
                    yield None

        return frames

    def show_result(self, result: CompareFrame) -> None:
        comparison = result.comparison
        self._fit_scale(comparison)
        self.frame = result
        self._show_scene(result.scene)
        for key, model in comparison.models.items():
            self.cards[key].show_map(result.scene, result.maps[key], model, comparison.metric)
            self.cards[key].show_curves(comparison, model, self._top)
        if classes := len(comparison.split.schema.classes):
            weighted = comparison.models[self.alpha.key]
            current = len(weighted.shown)
            if comparison.position < comparison.experiment.longest:  # a dot beyond the stop can be read too
                current = min(comparison.position, len(weighted.fit))
            self.alpha.show_rounds(weighted.fit.epsilon, weighted.fit.alpha, classes, current)
        else:
            tree = self.single_tree
            tree.show_map(result.scene, result.maps[tree.key], comparison.single_tree, comparison.metric)
            loss = comparison.experiment.chosen_loss
            self.loss.show_loss(loss, loss.parameter_in(comparison.experiment))
        self.verdict.show_verdict(comparison.verdict, comparison.metric, self.session.is_dragging)
        self.progressed.emit(comparison.progress)

    def show_points(self, scene: MapScene, hint: str) -> None:
        """Too little is drawn to fit anything, so the maps show only the points."""
        classes = len(scene.grid.train.schema.classes)
        self.frame = None
        self._show_scene(scene)
        experiment = self.session.experiment
        for card in (self.single_tree, *self.cards.values()):
            card.show_points(scene)
            card.map.set_hint("" if len(scene.train.rows) else "Draw here")
        scores = score_axis(experiment.chosen_metric, scene.grid.train.schema.target, (0, 1))
        for key, model in experiment.models.items():
            self.cards[key].curves.set_spec(ChartSpec(member_axis(model, model.member_count, False), scores))
        if classes:
            self.alpha.show_rounds(np.empty(0), np.empty(0), classes, 0)
            self.alpha.caption.setText("")
        else:
            self.loss.show_loss(experiment.chosen_loss, experiment.chosen_loss.parameter_in(experiment))
        self.verdict.show_hint(hint)

    def _show_scene(self, scene: MapScene) -> None:
        self._show_task(scene.grid.train.schema.task)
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

    def _fit_scale(self, comparison: Comparison) -> None:
        """The scale holds still during a drag and while curves grow, unless it now measures something else."""
        is_same_kind = self.frame and _kind(self.frame.comparison) == _kind(comparison)
        if not is_same_kind or (comparison.progress == 1 and not self.session.is_dragging):
            self._top = round_up(comparison.scale_top())

    def _show_task(self, task: Task) -> None:
        is_number = task == "regression"
        wanted = {self.single_tree: is_number, self.loss: is_number, self.alpha: not is_number}
        wanted |= {card: task in MODELS[key].tasks for key, card in self.cards.items()}
        for card in sorted(wanted, key=wanted.__getitem__):  # hiding comes first, or the row would overflow
            card.setVisible(wanted[card])


def _kind(comparison: Comparison) -> object:
    """What its scale measures."""
    return comparison.metric, comparison.split.schema, bool(comparison.split.validation)
