"""What the tab shows of one round, gathered on the worker's thread."""

from dataclasses import dataclass, replace
from functools import cached_property

from engine.display.maps import Grid
from engine.ensembles.fit import Fit
from engine.rounds.history import History
from engine.rounds.round import Round, round_of
from engine.rounds.update import Update, update_of
from gui.plots.map_plot import Scene
from gui.widgets import theme

_THUMBNAIL_CELLS = 60


@dataclass(frozen=True, eq=False)
class Stage:
    """What stays the same from round to round."""

    scene: Scene

    @cached_property
    def training_scene(self) -> Scene:
        """Validation points have no place among residuals, nor where hollow means "not drawn"."""
        return replace(self.scene, validation=None)

    @cached_property
    def scene_from_zero(self) -> Scene:
        """For a curve that starts at zero, however far that is from the outcomes."""
        low, high = self.scene.value_range
        margin = 0.05 * (max(high, 0) - min(low, 0))
        return replace(self.scene, value_range=(min(low, -margin), max(high, margin)))

    @cached_property
    def thumbnail_grid(self) -> Grid:
        return self.scene.grid.coarse(_THUMBNAIL_CELLS)


@dataclass(frozen=True, eq=False)
class Frame:
    stage: Stage
    round: Round
    update: Update
    case: int  # the followed one, as an index into the training cases
    is_case_chosen: bool  # if not, it is the one that the round cared about most
    history: History | None = None

    @property
    def scene(self) -> Scene:
        return self.stage.scene

    @property
    def colour(self) -> str:
        return theme.current().models[self.round.fit.model.key]


def frame_of(
    fit: Fit, scene: Scene, position: int, output: int, row_number: int, earlier: Frame | None
) -> Frame:
    """Whatever has not changed is the same object as before, which spares computing and drawing it."""
    stage = earlier.stage if earlier and earlier.scene is scene else Stage(scene)
    round_ = round_of(fit, position, output)
    if earlier and earlier.stage is stage and _identity(earlier.round) == _identity(round_):
        round_, update = earlier.round, earlier.update
    else:
        update = update_of(round_, scene.grid)
    round_.prepare()
    case = round_.find_case(row_number)
    return Frame(stage, round_, update, int(round_.top_cases[0]) if case is None else case, case is not None)


def _identity(round_: Round) -> tuple[object, ...]:
    return round_.fit.run, round_.fit.model, len(round_.fit), round_.number, round_.output
