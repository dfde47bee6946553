"""A round as three pictures: the model so far, the round's tree, and the new model."""

from dataclasses import dataclass

from engine.common.arrays import Floats
from engine.display.maps import Grid, map_scores, member_scores, prediction_map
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
    earlier, later = round_.fit.resized(round_.earlier), round_.fit.resized(round_.number)
    before, step = map_scores(earlier, grid), member_scores(later, grid, len(earlier), len(later))
    return Update(
        (before, step, before + step), (prediction_map(earlier, grid), step, prediction_map(later, grid))
    )
