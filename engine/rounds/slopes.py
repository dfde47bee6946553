"""A booster's loss and its downhill slope, with the training cases on them."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.ensembles.losses import HUBER, HUBER_QUANTILE, LOSSES, Loss, losses_for
from engine.rounds.case import exponential_margins
from engine.rounds.round import GradientRound, Round


@dataclass(frozen=True, eq=False)
class Slopes:
    """A place is a residual y − F for a number, and a margin for classes. All are from before the round."""

    chosen: Loss
    threshold: float  # Huber's δ; under another loss, what it would be
    places: Floats  # of the cases
    reach: float  # the farthest of them

    def curves(self, places: Floats) -> dict[str, tuple[Floats, Floats]]:
        """For each loss of this task, by label: its value and its downhill slope at these places."""
        is_number = self.chosen.task == "regression"
        outcome, scores = (places, 0 * places[None]) if is_number else (np.ones(len(places)), places[None])
        return {
            loss.label: (
                loss.values(outcome, scores, self.threshold),
                loss.pseudo_residuals(outcome, scores, self.threshold)[0],
            )
            for loss in losses_for(self.chosen.task, 2)
        }


def loss_of(round_: Round) -> Loss:
    return round_.loss if isinstance(round_, GradientRound) else LOSSES["exponential"]


def slopes_of(round_: Round, cases: Ints) -> Slopes:
    loss, outcome, scores = loss_of(round_), round_.train.outcome[cases], round_.before[:, cases]
    if not round_.classes:
        places = outcome - scores[0]
    elif round_.classes > 2 and isinstance(round_, GradientRound):
        # The true class's log-odds, at which the softmax loss is the logistic one.
        is_true = np.arange(round_.classes)[:, None] == outcome
        places = (scores * is_true).sum(axis=0) - np.logaddexp.reduce(np.where(is_true, -np.inf, scores))
    else:
        places = exponential_margins(outcome, scores)
    if isinstance(round_, GradientRound) and loss.code == HUBER:
        threshold = round_.threshold
    else:
        threshold = float(np.quantile(np.abs(places), HUBER_QUANTILE))
    return Slopes(loss, threshold, places, float(np.abs(places).max()))


def mean_loss(round_: Round, scores: Floats, threshold: float) -> float:
    """The booster's own loss on all training cases."""
    if isinstance(round_, GradientRound):
        return float(round_.loss.values(round_.train.outcome, scores, threshold).mean())
    return float(np.exp(np.minimum(-exponential_margins(round_.train.outcome, scores), 700)).mean())


def step_losses(round_: Round) -> tuple[float, float, float]:
    """The mean loss before the round, after it, and after the same step taken the other way."""
    threshold = round_.threshold if isinstance(round_, GradientRound) else 0.0
    before, after, reverse = (
        mean_loss(round_, scores, threshold)
        for scores in (round_.before, round_.after, 2 * round_.before - round_.after)
    )
    return before, after, reverse
