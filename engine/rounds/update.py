"""A round as three pictures: the model so far, the round's tree, and the new model."""

from dataclasses import dataclass

from engine.common.arrays import Floats
from engine.display.maps import Grid, map_scores, member_scores
from engine.rounds.general import Round


@dataclass(frozen=True, eq=False)
class Update:
    """Each is (outputs, y cells, x cells). The first two scores add up to the third."""

    scores: tuple[Floats, Floats, Floats]
    predictions: tuple[Floats, Floats, Floats]  # the tree's is its step

    @property
    def step(self) -> Floats:
        return self.scores[1]


def update_of(round_: Round, grid: Grid) -> Update:
    fit, earlier, number = round_.fit, round_.earlier, round_.number
    before, step = map_scores(fit.resized(earlier), grid), member_scores(fit, grid, earlier, number)
    after, predict = before + step, fit.members.link.predictions
    return Update((before, step, after), (predict(before, earlier), step, predict(after, number)))
