from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from engine.common.wording import counted
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.evidence.refitting.learning_curves import (
    REPEATED_UP_TO,
    REPEATS,
    LearningCurves,
    grow_learning_curves,
)
from engine.evidence.refitting.sweeps import ROUNDS, TREES, Sweep, colour_range, sweeps
from engine.experiment import Experiment
from engine.lab import Lab
from gui.plots.heat_plot import draw_best, draw_current, draw_valley, heat_colours
from gui.plots.plot import Range
from gui.plots.scale_key import Item, ScaleKey
from gui.state.session import Session
from gui.views.study import MODEL_TITLES, StudyView, with_preview
from gui.views.tuning.curve_cards import RowsCard, SizeCard, score_range
from gui.views.tuning.map_card import MapCard
from gui.views.view import LabJob
from gui.widgets import theme
from gui.widgets.basic import column, holding, row, set_tip
from gui.widgets.option_widgets import OptionPicker, Switch

_PAGES = {"boosting": "Boosting maps", "forest": "Forest maps", "size": "Training size"}
_BOOSTERS = {"gradient_boosting": "Gradient boosting", "adaboost": "AdaBoost"}
# For each page of maps: their settings, with their plots' names.
_MAPS = {
    "boosting": {"learning_rate": "Learning rate map", "depth": "Boosting depth map"},
    "forest": {"forest_depth": "Forest depth map", "features_per_split": "Features per split map"},
}


@dataclass(frozen=True, eq=False)
class Frame:
    page: str
    experiment: Experiment
    split: Split
    result: list[Sweep] | LearningCurves

    @property
    def kind(self) -> object:
        """What its scales measure."""
        return self.page, self.experiment.chosen_metric, self.split.schema


class TuningView(StudyView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Tuning")
        self.frame: Frame | None = None
        self._scale: Range = 0, 1
        self.page = Switch(session, "tuning_page", _PAGES)
        self.booster = OptionPicker(
            session, "tuning_booster", "Booster to tune", _BOOSTERS, "gradient_boosting"
        )
        rounds = {count: f"up to {count:,} rounds" for count in (100, 300, ROUNDS, 3_000, 10_000)}
        trees = {count: f"up to {count:,} trees" for count in (50, 200, TREES, 2_000)}
        self.reach = {
            "boosting": OptionPicker(session, "tuning_rounds", "Rounds on the maps", rounds, ROUNDS),
            "forest": OptionPicker(session, "tuning_trees", "Trees on the maps", trees, TREES),
        }
        self.maps = {
            setting: MapCard(session, setting, name)
            for own in _MAPS.values()
            for setting, name in own.items()
        }
        self.rows = {page: RowsCard(session, page == "boosting") for page in _MAPS}
        self.sizes = {key: SizeCard(key, title, session) for key, title in MODEL_TITLES.items()}
        self.key = ScaleKey("Tuning key")
        for page in _MAPS:
            self.pages.addWidget(self._map_page(page))
        self.pages.addWidget(holding(row(*((card, 1) for card in self.sizes.values()))))
        self.lay_out(self.page, self.booster, *self.reach.values(), key=self.key)

    @property
    def uses_timeline(self) -> bool:
        return False

    def job(self) -> LabJob:
        experiment, page, go_on = self.session.experiment, self.page.value, self.go_on
        has_classes = experiment.source.task == "classification"
        self._follow_controls(page, has_classes)
        booster = self.booster.value if has_classes else "gradient_boosting"
        model = booster if page == "boosting" else "random_forest"
        reach = self.reach[page].value if page in _MAPS else None

        def frames(lab: Lab) -> Iterator[Frame]:
            split = lab.split(experiment)
            study: Callable[[bool], Iterator[list[Sweep] | LearningCurves]] = (
                partial(sweeps, lab, experiment, model, list(_MAPS[page]), reach)
                if page in _MAPS
                else partial(grow_learning_curves, lab, experiment)
            )
            return (Frame(page, experiment, split, own) for own in with_preview(study, go_on, split.train))

        return frames

    def show_result(self, result: Frame) -> None:
        keep_scale = self.session.is_dragging and self.frame is not None and self.frame.kind == result.kind
        self.frame = result
        self.pages.setCurrentIndex(list(_PAGES).index(result.page))
        if isinstance(result.result, LearningCurves):
            self._show_sizes(result, result.result, keep_scale)
        else:
            self._show_maps(result, result.result, keep_scale)

    def _map_page(self, page: str) -> QWidget:
        first, second = (self.maps[setting] for setting in _MAPS[page])
        return holding(row((first, 1), (column((second, 1), (self.rows[page], 1)), 1)))

    def _follow_controls(self, page: str, has_classes: bool) -> None:
        self.booster.setVisible(page == "boosting")
        self.booster.setEnabled(has_classes)
        self.booster.choose(self.booster.value if has_classes else "gradient_boosting")
        set_tip(self.booster, "" if has_classes else "AdaBoost needs classes, and this target is a number.")
        for own, picker in self.reach.items():
            picker.setVisible(own == page)

    def _show_maps(self, frame: Frame, maps: list[Sweep], keep_scale: bool) -> None:
        self._scale = self._scale if keep_scale else colour_range(maps)
        for sweep in maps:
            self.maps[sweep.setting].show_sweep(sweep, self._scale)
        self.rows[frame.page].show_sweep(maps[0], frame.split.schema.target, keep_scale)
        self.key.set_items(_key_items(maps[0], self._scale))
        judged, cases = maps[0].judged_cases, len(frame.split.validation)
        sampled = f"Outlines rest on {judged:,} of the {cases:,} validation cases."
        self.note.setText(sampled if judged < cases else "Click a cell to set the sliders.")
        self.show_share(sum(sweep.progress for sweep in maps) / len(maps))

    def _show_sizes(self, frame: Frame, curves: LearningCurves, keep_scale: bool) -> None:
        if not keep_scale:
            self._scale = score_range([*curves.train.values(), *curves.validation.values()], from_zero=True)
        models, train = frame.experiment.models, frame.split.train
        for key, card in self.sizes.items():
            card.setVisible(key in models)
            if key in models:
                card.show_curves(curves, train.schema.target, len(train), self._scale)
                model = models[key]
                card.say(f"{counted(model.member_count, model.member_name)}, {model.describe(train)}")
        origin = (
            "fresh samples"
            if isinstance(frame.experiment.source, Simulated)
            else "subsets of the training rows"
        )
        self.note.setText(
            f"Refitted on {origin}, and scored on the same validation cases. Up to {REPEATED_UP_TO:,} cases, "
            f"a point is the mean of {REPEATS} samples. The test rows are not used."
        )
        self.key.set_items(())
        self.show_share(curves.progress)


def _key_items(sweep: Sweep, scale: Range) -> list[Item]:
    low, high = map(sweep.metric.show, scale)
    colours = heat_colours(theme.current().models[sweep.model.key])
    items: list[Item] = [f"validation {sweep.metric.label}  {low}", colours, f"≥ {high}"] * (
        sweep.best is not None
    )
    items += [draw_current, "current", draw_best, "best", _draw_outline, "level with the best"]
    return items if sweep.model.key == "random_forest" else [*items, _draw_valley, "best rounds"]


def _draw_outline(painter: QPainter, centre: QPointF) -> None:
    look = theme.current()
    painter.setPen(look.pen(look.text, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(centre - QPointF(6, 5) * look.scale, centre + QPointF(6, 5) * look.scale))


def _draw_valley(painter: QPainter, centre: QPointF) -> None:
    draw_valley(painter, [centre + QPointF(5, 4) * theme.current().scale * side for side in (-1, 1)])
