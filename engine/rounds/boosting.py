"""What the boosters share: a loss and its downhill slope, with the training cases on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.ensembles.loss import Loss
from engine.ensembles.losses import HUBER_QUANTILE
from engine.rounds.general import Round


@dataclass(frozen=True, eq=False)
class Slopes:
    """A place is a residual y − F for a number, and a margin for classes. All are from before the round."""

    chosen: Loss
    threshold: float  # the loss's parameter, or else what Huber's δ would be
    places: Floats  # of the cases

    def curves(self, places: Floats) -> dict[str, tuple[Floats, Floats]]:
        """For the chosen loss and its peers, by label: its value and its downhill slope at these places."""
        outcome, scores = np.ones(len(places)), places[None]
        if self.chosen.task == "regression":
            outcome, scores = self.chosen.outcome_at(places), 0 * scores
        return {
            loss.label: (
                loss.values(outcome, scores, self.threshold),
                loss.pseudo_residuals(outcome, scores, self.threshold)[0],
            )
            for loss in self.chosen.peers
        }


class BoostingRound(Round, ABC):
    loss: Loss
    threshold = 0.0  # the loss's parameter, if it has one
    fixed_threshold: float | None = None  # the δ that was asked for, whatever the loss

    @abstractmethod
    def loss_places(self, outcome: Floats, scores: Floats) -> Floats:
        """Where cases lie along the loss's curve."""

    def slopes(self, cases: Ints) -> Slopes:
        places = self.loss_places(self.train.outcome[cases], self.before[:, cases])
        if self.loss.setting:
            return Slopes(self.loss, self.threshold, places)
        threshold = self.fixed_threshold or float(np.quantile(np.abs(places), HUBER_QUANTILE))
        return Slopes(self.loss, threshold, places)
