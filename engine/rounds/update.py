"""A round as three pictures: the model so far, the round's tree, and the new model."""

from dataclasses import dataclass

from engine.common.arrays import Floats
from engine.display.maps import Grid, map_scores, member_scores
from engine.rounds.round import Round


@dataclass(frozen=True, eq=False)
class Update:
    """Each is (outputs, cells up, cells across). As scores, before + step = after."""

    before: Floats
    step: Floats
    after: Floats
    predicted_before: Floats
    predicted_after: Floats


def update_of(round_: Round, grid: Grid) -> Update:
    fit, counts = round_.fit, (round_.earlier, round_.number)
    before, step = map_scores(fit.resized(counts[0]), grid), member_scores(fit, grid, *counts)
    after, link = before + step, fit.members.link
    return Update(
        before, step, after, link.predictions(before, counts[0]), link.predictions(after, counts[1])
    )
