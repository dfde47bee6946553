"""What the tab shows of one round, gathered on the worker's thread."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from engine.data.costs import EQUAL_COSTS
from engine.display import options
from engine.display.maps import Grid
from engine.display.options import Option, Value
from engine.ensembles.fit import Fit
from engine.evidence.choosing.early_stopping import Ending
from engine.rounds.general import Round
from engine.rounds.history import NO_HISTORY, History
from engine.rounds.round import Update, round_of, update_of
from engine.rounds.tree import Tree
from gui.plots.map_plot import MapScene
from gui.views.rounds.explanations import EXPLANATIONS
from gui.views.rounds.explanations.general import Explanation, Stage
from gui.views.rounds.wording import case_title
from gui.widgets import theme

_THUMBNAIL_CELLS = 60


@dataclass(frozen=True, eq=False)
class RoundScenes:
    """What stays the same from round to round."""

    scene: MapScene

    @cached_property
    def training_scene(self) -> MapScene:
        """Validation points have no place among residuals, nor where hollow means "not drawn".

        Costs have none either: a learner votes for its likeliest class.
        """
        return replace(self.scene, validation=None, has_boundary=False, costs=EQUAL_COSTS)

    @cached_property
    def scene_from_zero(self) -> MapScene:
        """For a curve that starts at zero, however far that is from the outcomes."""
        low, high = self.scene.value_range
        margin = 0.05 * (max(high, 0) - min(low, 0))
        return replace(self.scene, value_range=(min(low, -margin), max(high, margin)))

    @cached_property
    def thumbnail_grid(self) -> Grid:
        return self.scene.grid.coarse(_THUMBNAIL_CELLS)


@dataclass(frozen=True, eq=False)
class RoundFrame:
    scenes: RoundScenes
    round: Round
    update: Update
    case: int  # the followed one, as an index into the training cases
    is_case_chosen: bool  # if not, it is the one that the round cared about most
    stored: Mapping[str, Any]  # the options that the page reads, as they were when the job began
    stage: Stage = Stage.WHOLE
    history: History = NO_HISTORY
    ending: Ending | None = None
    companion: Fit | None = None  # if the page asked for one

    def option(self, option: Option[Value]) -> Value:
        return option.value_in(self.stored)

    @property
    def scene(self) -> MapScene:
        return self.scenes.scene

    @property
    def row_number(self) -> int:
        return int(self.round.train.row_numbers[self.case])

    @property
    def explanation(self) -> Explanation:
        fit = self.round.fit
        return EXPLANATIONS[fit.model.method_for(fit.train.task)](self.round, self.stage)

    @property
    def stop(self) -> tuple[int, str] | None:
        """The round at which the model in use ends and what that is called, unless it runs to its last."""
        if self.ending is None or not self.ending.reason(self.ending.round):
            return None
        return self.ending.round, "picked round" if self.ending.picked else "early stop"

    @property
    def tree(self) -> Tree | None:
        """The round's, once it is fitted."""
        return self.round.tree if self.stage >= Stage.FIT else None

    @property
    def reached(self) -> int:
        """How many members the model has at this stage."""
        return self.round.number if self.stage >= Stage.UPDATE else self.round.earlier

    @property
    def colour(self) -> str:
        return theme.current().models[self.round.fit.model.key]

    def case_lines(self, case: int) -> list[str]:
        return [case_title(self.round, case), *self.explanation.case_lines(case)]


def frame_of(
    fit: Fit, scene: MapScene, position: int, stored: Mapping[str, Any], earlier: RoundFrame | None
) -> RoundFrame:
    """Whatever has not changed is the same object as before, which spares computing and drawing it."""
    scenes = earlier.scenes if earlier and earlier.scene is scene else RoundScenes(scene)
    round_ = round_of(fit, position, options.ROUNDS_CLASS.value_in(stored))
    if earlier and earlier.scenes is scenes and _identity(earlier.round) == _identity(round_):
        round_, update = earlier.round, earlier.update
    else:
        update = update_of(round_, scene.grid)
    round_.prepare()
    chosen = round_.find_case(options.ROUNDS_CASE.value_in(stored))
    case = int(round_.top_cases[0]) if chosen is None else chosen
    # The start has no stages, and nor has the last round of a model that is shorter than the timeline.
    stage = stage_named(options.ROUNDS_STAGE.value_in(stored)) if 0 < position <= len(fit) else Stage.WHOLE
    return RoundFrame(scenes, round_, update, case, chosen is not None, stored, stage)


def stage_named(name: str) -> Stage:
    return Stage[name.upper()]


def _identity(round_: Round) -> tuple[object, ...]:
    return round_.fit.run, round_.fit.model, len(round_.fit), round_.number, round_.output
