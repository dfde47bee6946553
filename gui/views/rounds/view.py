"""The Rounds tab: one round of one model, as pictures, a formula, a strip of trees and a page of detail."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from engine.display import options
from engine.evidence.choosing.early_stopping import Ending, find_stops, known_stop
from engine.lab import Lab
from engine.rounds.history import advance_history
from gui.controls.editing.tools import is_editing
from gui.plots.round_map import RoundMap
from gui.plots.strip import Spot, Strip
from gui.state import Session, shown_experiment
from gui.views.models import title_of
from gui.views.rounds.details import PAGES, Details
from gui.views.rounds.explanations.general import Stage
from gui.views.rounds.frame import RoundFrame, frame_of, stage_named
from gui.views.rounds.shading import leaf_shades, thumbnail
from gui.views.rounds.tools import Stages, Tools, chosen_model
from gui.views.rounds.update_card import STEP, UpdateCard
from gui.views.scenes import map_features, map_layers, scene_of
from gui.views.view import LabJob, View
from gui.widgets import Card, column, leave_out, row, theme

# With the page on show, what it gathered, and the share that is done.
Result = tuple[RoundFrame, str, Any, float]
_ON_EVERY_PAGE = options.ROUNDS_CASE, options.ROUNDS_CLASS, options.ROUNDS_STAGE, options.LOG_ROUNDS


class RoundsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame: RoundFrame | None = None
        self.tools = Tools(session)
        self.pictures = UpdateCard(session, self.tools.legend)
        self.details = Details(session, self.tools.legend)
        self.details.offer_pages(chosen_model(session))  # every model's pages at once would widen the window
        self.strip, self._strip_card = Strip("The ensemble's trees"), Card(margin=(8, 4, 8, 2))
        self.stages = Stages(session)
        self._strip_card.add(row((self.strip, 1), self.stages, spacing=12))
        self._column = column(self.tools, (self.pictures, 1), self._strip_card, (self.details, 1), spacing=5)
        self.setLayout(self._column)
        leave_out(self._strip_card)
        if theme.current().is_brief:  # one row of tools serves the whole tab
            for tool in (self.details.release, self.stages, self.details.pages.switch, self.details.enlarge):
                self.tools.row.addWidget(tool)
        self.strip.hovered.connect(self._preview)
        self.strip.picked.connect(session.set_position)
        self.details.node_hovered.connect(self._light)
        for plot in self.pictures.maps:
            plot.case_picked.connect(self._follow_case)
            plot.hovered.connect(self.details.point_at)
            plot.left.connect(self.details.point_at)
            plot.pressed.connect(self._pick_place)
        session.option_changed.connect(self._share_height)
        self._share_height()

    @property
    def page_titles(self) -> list[str]:
        return [title_of(self.session.experiment, chosen_model(self.session).key), self.details.pages.title]

    @property
    def choices(self) -> list[str]:
        if (frame := self.frame) is None or frame.stage == Stage.WHOLE:
            return []
        return [f"stage: {frame.explanation.stage_names[frame.stage]}"]

    def job(self) -> LabJob:
        session, earlier = self.session, self.frame
        experiment, features, model = shown_experiment(session), map_features(session), chosen_model(session)
        position = self.strip.spot[0] if self.strip.spot else session.position
        self.details.offer_pages(model)
        name, layers = self.details.pages.key, map_layers(session)
        page, stops_early = PAGES[name], model.key in experiment.models_stopping_early
        stored = session.stored((*_ON_EVERY_PAGE, *page.reads))
        if self.strip.spot:  # a preview is of a whole round
            del stored[options.ROUNDS_STAGE.name]
        models = {model.key: model}
        if companion := page.companion(model, session):
            models["companion"] = companion

        def results(lab: Lab) -> Iterator[Result | None]:
            frame, split = earlier, lab.split(experiment)
            stop = known_stop(experiment, split, model) if stops_early else None
            ending = Ending(model, experiment.picked_round(model.key), stop)
            for progress in lab.grow(experiment, models):
                scene = scene_of(split, features, experiment.costs, layers)
                frame = frame_of(progress.fits[model.key], scene, position, stored, frame)
                frame = replace(frame, ending=ending, companion=progress.fits.get("companion"))
                if progress.share < 1 or not page.needs_history:
                    yield frame, name, page.gather(frame), progress.share
            assert frame is not None
            while page.needs_history and not frame.history.is_whole:
                frame = replace(frame, history=advance_history(frame.round))
                yield frame, name, page.gather(frame), 1
            if stops_early and stop is None:  # last, so that no picture waits for it
                yield from (None for _ in find_stops(experiment, split, {model.key: model}))
                if stop := known_stop(experiment, split, model):
                    frame = replace(frame, ending=replace(ending, stop=stop))
                    yield frame, name, page.gather(frame), 1

        return results

    def show_result(self, result: Result) -> None:
        frame, page, gathered, progress = result
        if self.frame is None or _strip_identity(self.frame) != _strip_identity(frame):
            self.strip.set_thumbnails(partial(thumbnail, frame), frame.colour)
        self.frame, count = frame, len(frame.round.fit)
        current = min(self.session.position, count)
        if (stage := stage_named(self.session.option(options.ROUNDS_STAGE))) < Stage.WHOLE:
            count = current = current - (stage < Stage.STEP and 0 < self.session.position <= count)
        self.strip.set_position(count, current)
        self.tools.show_frame(frame)
        self.pictures.show_frame(frame)
        self.details.show_page(page, frame, gathered)
        self._share_height()
        self._light(self.details.hovered_node())
        self.progressed.emit(progress)

    def _preview(self, spot: Spot | None) -> None:
        """The tab shows the hovered round, and the timeline stays where it is."""
        self.pictures.spotlight(spot)
        if self.isVisible():
            self.session.changed.emit()

    def _light(self, node: int | None) -> None:
        frame, region = self.frame, None
        if frame and frame.round.tree and node is not None and node < len(frame.round.tree):
            region = frame.round.tree.region(node, frame.scene.grid)
        for plot in self.pictures.maps:
            is_bare = region is None and plot is self.pictures.maps[STEP]
            plot.light(leaf_shades(frame) if frame and is_bare else region)

    def _follow_case(self, case: int) -> None:
        if self.frame and not is_editing(self.session):
            self.session.set_option(options.ROUNDS_CASE, int(self.frame.round.train.row_numbers[case]))

    def _pick_place(self, x: float, y: float) -> None:
        """On a point, the place is that case's own."""
        plot = self.sender()
        if isinstance(plot, RoundMap) and not is_editing(self.session):
            self.details.pick_place(*((x, y) if plot.case_near(x, y) is None else ()))

    def _share_height(self) -> None:
        is_enlarged = self.session.option(options.ROUNDS_ENLARGED)
        if theme.current().is_brief:
            self.pictures.setHidden(is_enlarged or PAGES[self.details.pages.key].stands_alone)
        self._strip_card.setVisible(not is_enlarged)
        self.pictures.formulas.setVisible(not is_enlarged)
        self.pictures.setMinimumHeight(theme.current().pixels(110 if is_enlarged else 170))
        self._column.setStretchFactor(self.pictures, 6 if is_enlarged else 14)
        self._column.setStretchFactor(self.details, 14 if is_enlarged else 11 + theme.current().is_brief)


def _strip_identity(frame: RoundFrame) -> tuple[object, ...]:
    return frame.round.fit.run, len(frame.round.fit), frame.scenes, frame.round.output
