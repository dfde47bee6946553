from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from statistics import fmean

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from engine.common.wording import counted
from engine.data.dataset import Task
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.display import options
from engine.ensembles import MODELS
from engine.evidence.choosing.early_stopping import ending_of, find_stops, known_stop
from engine.evidence.choosing.tuning import SettingsSearch, last_search
from engine.evidence.refitting.learning_curves import (
    REPEATED_UP_TO,
    REPEATS,
    LearningCurves,
    grow_learning_curves,
)
from engine.evidence.refitting.sweeps import Sweep, colour_range, sweeps
from engine.experiment import Experiment
from engine.lab import Lab
from gui.plots import Range
from gui.plots.heat_plot import draw_best, draw_current, draw_valley, heat_colours
from gui.plots.legend import Item, ScaleKey
from gui.state import VALIDATION, Secret, Session
from gui.state.tuner import Tuner
from gui.views.study import StudyView, with_preview
from gui.views.tuning.curve_cards import RowsCard, SizeCard, score_range
from gui.views.tuning.map_card import MapCard
from gui.views.tuning.search_page import SearchPage, search_note
from gui.views.view import LabJob, Needs
from gui.widgets import Button, OptionPicker, column, holding, leave_out, row, set_tip, theme

_Result = list[Sweep] | LearningCurves | SettingsSearch | None
_TUNE_TIP = "Search for each model's best settings on the training rows, and move the sliders there."
_REACH_PICKERS = {
    "boosting": (options.TUNING_ROUNDS, "Rounds on the maps"),
    "forest": (options.TUNING_TREES, "Trees on the maps"),
}


@dataclass(frozen=True, eq=False)
class TuningFrame:
    page: str
    experiment: Experiment
    split: Split
    result: _Result
    members: int | None = None  # that the maps' model is used with; None until its stop is known


class MapsPage(QWidget):
    """A model's first map, and beside it the others over the first one's curves."""

    def __init__(self, session: Session, key: ScaleKey) -> None:
        super().__init__()
        self._new_card = partial(MapCard, session, key)
        self.cards, self.rows = [self._new_card(), self._new_card()], RowsCard(session)
        self._side = column((self.cards[1], 1), (self.rows, 1))
        self.setLayout(row((self.cards[0], 1), (self._side, 1)))
        leave_out(self.rows)

    def show_maps(self, frame: TuningFrame, maps: list[Sweep], scale: Range, keep_scale: bool) -> None:
        while len(self.cards) < len(maps):
            self.cards.append(self._new_card())
            self._side.insertWidget(self._side.count() - 1, self.cards[-1], 1)
        for card, sweep in zip_longest(self.cards, maps):
            card.setVisible(sweep is not None)
            if sweep:
                card.show_sweep(sweep, scale, frame.members)
        self.rows.setVisible(bool(maps))
        if maps:
            self.rows.show_sweep(maps[0], frame.split.schema.target, keep_scale)


class TuningView(StudyView):
    uses_timeline = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Tuning", options.TUNING_PAGE, "Tuning key")
        self.frame: TuningFrame | None = None
        self._scale: Range = 0, 1
        self.model = OptionPicker(session, options.TUNING_BOOSTER, "Booster to tune")
        self.reach = {page: OptionPicker(session, *picker) for page, picker in _REACH_PICKERS.items()}
        self.sizes: dict[str, SizeCard] = {}
        self._tuner = session.findChild(Tuner)  # an export has none
        self.tune_button = Button("Tune all", self._start_or_stop, _TUNE_TIP, primary=True, small=True)
        self.use_button = Button("Use the best", self._use_search, "Move the sliders there.", small=True)
        self.use_button.hide()
        self.lay_out(self.model, *self.reach.values(), last=[self.use_button, self.tune_button])
        leave_out(*self.reach.values())

    def secrets_of(self, page: str) -> list[Secret]:
        return [VALIDATION]

    @property
    def needs(self) -> Needs:
        return "cases" if self.pages.key == "search" else "validation"

    @property
    def _is_searching(self) -> bool:
        return self._tuner is not None and self._tuner.is_running

    def build_page(self, page: str) -> QWidget:
        if page == "search":
            return SearchPage()
        if page in self.reach:
            return MapsPage(self.session, self.key)
        self.sizes = {key: SizeCard(key, kind.title, self.session) for key, kind in MODELS.items()}
        return holding(row(*((card, 1) for card in self.sizes.values())))

    def job(self) -> LabJob:
        experiment, page, go_on = self.session.experiment, self.pages.key, self.go_on
        self._offer_tools(page, experiment.source.task)
        key, reach = self.model.value, self.reach[page].value if page in self.reach else None

        def frames(lab: Lab) -> Iterator[TuningFrame | float]:
            split = lab.split(experiment)
            frame = partial(TuningFrame, page, experiment, split)
            if page == "search":
                yield frame(last_search(split))
            elif reach is None:
                grow = partial(grow_learning_curves, lab, experiment)
                yield from map(frame, with_preview(grow, go_on, split.train))
            else:
                model = experiment.models[key]
                settings = [model.field_settings[field].name for field in model.tuning_values(split.train)]
                study = partial(sweeps, lab, experiment, key, settings, reach)
                stopping = {key: model} if key in experiment.models_stopping_early else {}
                if stopping and not known_stop(experiment, split, model):
                    yield from map(frame, study(False))
                    if not go_on:
                        return
                stops = yield from find_stops(experiment, split, stopping)
                members = ending_of(experiment, key, stops).round
                yield from (frame(maps, members) for maps in with_preview(study, go_on, split.train))

        return frames

    def show_result(self, result: TuningFrame) -> None:
        keep_scale = self.holds_scale(result.page, result.experiment.chosen_metric, result.split.schema)
        self.frame, page = result, self.pages.show_page(result.page)
        self.use_button.setVisible(self._unused_search() is not None)
        if isinstance(result.result, LearningCurves):
            self._show_sizes(result, result.result, keep_scale)
        elif isinstance(result.result, list):
            assert isinstance(page, MapsPage)
            self._show_maps(page, result, result.result, keep_scale)
        else:
            assert isinstance(page, SearchPage)
            self._show_search(page, result, result.result)

    def _start_or_stop(self) -> None:
        if self._tuner:
            (self._tuner.stop if self._is_searching else self._tuner.start)()

    def _use_search(self) -> None:
        if self._tuner and (search := self._unused_search()):
            self._tuner.apply(search)

    def _unused_search(self) -> SettingsSearch | None:
        """One that was stopped or undone, and that still suits the experiment."""
        frame, experiment = self.frame, self.session.experiment
        if self._is_searching or frame is None or frame.experiment != experiment:
            return None
        search = frame.result
        if isinstance(search, SettingsSearch) and search.suits(experiment):
            return None if experiment.changed(**search.changes) == experiment else search
        return None

    def _show_search(self, page: SearchPage, frame: TuningFrame, search: SettingsSearch | None) -> None:
        page.show_search(search, frame.experiment, frame.split.schema.target)
        self.note.say(search_note(search, frame.experiment, self._is_searching))
        self.key.set_items(())
        self.show_share(1)

    def _offer_tools(self, page: str, task: Task) -> None:
        """The boosters share a page, and the other models another. One made for every task comes first."""
        kinds = [kind for kind in MODELS.values() if kind.is_boosted == (page == "boosting")]
        kinds.sort(key=lambda kind: -len(set(kind.tasks) - {kind.side_task}))
        suitable = {kind.key: kind.title for kind in kinds if task in kind.tasks}
        self.model.follow(suitable)
        self.model.setVisible(page in self.reach and len(kinds) > 1)
        self.model.setEnabled(len(suitable) > 1)
        set_tip(self.model, " ".join(filter(None, (kind.why_unsuitable(task) for kind in kinds))))
        for pickers_page, picker in self.reach.items():
            picker.setVisible(pickers_page == page)
        self.stop_button.setVisible(page != "search")
        text = "Stop the search" if self._is_searching else "Tune all"
        self.tune_button.setText(text)
        self.tune_button.setAccessibleName(text)
        set_tip(self.tune_button, "The sliders stay where they are." if self._is_searching else _TUNE_TIP)

    def _show_maps(self, page: MapsPage, frame: TuningFrame, maps: list[Sweep], keep_scale: bool) -> None:
        if maps and not keep_scale:
            self._scale = colour_range(maps)
        page.show_maps(frame, maps, self._scale, keep_scale)
        stops = bool(maps) and maps[0].model.key in frame.experiment.models_stopping_early
        self.key.set_items(_key_items(maps[0], self._scale, stops) if maps else ())
        effect = "use it in place of the early stop" if stops else "set the sliders"
        if not maps:
            self.note.say("This model has no settings to tune.")
        elif (judged := maps[0].judged_cases) < (cases := len(frame.split.validation)):
            self.note.say(f"Outlines rest on {judged:,} of the {cases:,} validation cases.")
        else:
            self.note.say("", f"Click a cell to {effect}.")
        self.show_share(fmean([sweep.progress for sweep in maps] or [1]))

    def _show_sizes(self, frame: TuningFrame, curves: LearningCurves, keep_scale: bool) -> None:
        if not keep_scale:
            self._scale = score_range([*curves.train.values(), *curves.validation.values()], from_zero=True)
        models, train = frame.experiment.models, frame.split.train
        for key, card in self.sizes.items():
            card.setVisible(key in models)
            if key in models:
                card.show_curves(curves, train.schema.target, len(train), self._scale)
                model = models[key]
                card.title.setText(model.title_on(len(train.columns)))
                size = counted(frame.experiment.picked_round(key) or model.member_count, model.member_name)
                if key in frame.experiment.models_stopping_early:
                    size = "Stopped early at each size"
                card.say(f"{size}, {model.describe(train)}")
        is_simulated = isinstance(frame.experiment.source, Simulated)
        origin = "fresh samples" if is_simulated else "subsets of the training rows"
        self.note.say(
            f"Refitted on {origin}, and scored on the same validation cases. Up to {REPEATED_UP_TO:,} cases, "
            f"a point is the mean of {REPEATS} samples. The test set is not used."
        )
        self.key.set_items(())
        self.show_share(curves.progress)


def _key_items(sweep: Sweep, scale: Range, stops_early: bool) -> list[Item]:
    low, high = map(sweep.metric.show, scale)
    colours = heat_colours(theme.current().models[sweep.model.key])
    beyond = "≤" if sweep.metric.is_complement else "≥"
    scores: list[Item] = [f"validation {sweep.metric.label}  {low}", colours, f"{beyond} {high}"]
    items = [] if sweep.best is None else scores
    ring = "early stop" if stops_early else "current"
    items += [draw_current, ring, draw_best, "best", _draw_outline, "tied with the best"]
    return [*items, _draw_valley, "best rounds"] if sweep.model.is_boosted else items


def _draw_outline(painter: QPainter, centre: QPointF) -> None:
    look = theme.current()
    painter.setPen(look.pen(look.text, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(centre - QPointF(6, 5) * look.scale, centre + QPointF(6, 5) * look.scale))


def _draw_valley(painter: QPainter, centre: QPointF) -> None:
    draw_valley(painter, [centre + QPointF(5, 4) * theme.current().scale * side for side in (-1, 1)])
