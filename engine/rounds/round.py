"""The round at a place on the timeline, and its three pictures: the model so far, the tree, the new model."""

from dataclasses import dataclass

from engine.common.arrays import Floats
from engine.display.maps import Grid, map_scores, member_scores, prediction_map
from engine.ensembles.fit import Fit
from engine.rounds.averaging import AveragingRound
from engine.rounds.general import Round
from engine.rounds.gradient import GradientRound
from engine.rounds.median import MedianRound
from engine.rounds.reweighting import ReweightingRound

_ROUNDS = {
    "reweighting": ReweightingRound,
    "gradient": GradientRound,
    "averaging": AveragingRound,
    "median": MedianRound,
    None: Round,
}


def round_of(fit: Fit, position: int, output: int = 0) -> Round:
    """It is read back as its model's method calls for. A shorter model holds at its last round."""
    return _ROUNDS[fit.model.method_for(fit.train.task)](fit, min(position, len(fit)), output)


@dataclass(frozen=True, eq=False)
class Update:
    """Each is (outputs, y cells, x cells). Where trees are summed, the first two scores add up to the third."""

    scores: tuple[Floats, Floats, Floats]
    predictions: tuple[Floats, Floats, Floats]  # the tree's is its step

    @property
    def step(self) -> Floats:
        return self.scores[1]


def update_of(round_: Round, grid: Grid) -> Update:
    earlier, later = round_.fit.resized(round_.earlier), round_.fit.resized(round_.number)
    before, step = map_scores(earlier, grid), member_scores(later, grid, len(earlier), len(later))
    old, new = (round_.as_shown(prediction_map(fit, grid), len(fit)) for fit in (earlier, later))
    after = before + step if later.members.link.is_sum else new
    return Update((before, step, after), (old, step, new))
