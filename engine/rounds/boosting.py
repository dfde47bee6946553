"""What the boosters share: a loss and its downhill slope, with the training cases on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.ensembles.loss import Loss, losses_for
from engine.ensembles.losses import HUBER_QUANTILE
from engine.rounds.general import Round


@dataclass(frozen=True, eq=False)
class Slopes:
    """A place is a residual y − F for a number, and a margin for classes. All are from before the round."""

    chosen: Loss
    threshold: float  # Huber's δ; under another loss, what it would be
    places: Floats  # of the cases

    def curves(self, places: Floats) -> dict[str, tuple[Floats, Floats]]:
        """For each loss of this task, by label: its value and its downhill slope at these places."""
        is_number = self.chosen.task == "regression"
        outcome, scores = (places, 0 * places[None]) if is_number else (np.ones(len(places)), places[None])
        return {
            loss.label: (
                loss.values(outcome, scores, self.threshold),
                loss.pseudo_residuals(outcome, scores, self.threshold)[0],
            )
            for loss in losses_for(0 if is_number else 2)
        }


class BoostingRound(Round, ABC):
    loss: Loss
    threshold = 0.0  # δ, if the loss has one
    fixed_threshold: float | None = None  # the δ that was asked for, whatever the loss

    @abstractmethod
    def loss_places(self, outcome: Floats, scores: Floats) -> Floats:
        """Where cases lie along the loss's curve."""

    def slopes(self, cases: Ints) -> Slopes:
        places = self.loss_places(self.train.outcome[cases], self.before[:, cases])
        if self.loss.has_threshold:
            return Slopes(self.loss, self.threshold, places)
        threshold = self.fixed_threshold or float(np.quantile(np.abs(places), HUBER_QUANTILE))
        return Slopes(self.loss, threshold, places)
