"""What the two mistakes of a classifier cost, and so which class a case is given. Nothing else calls a class."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.arrays import Floats
from engine.settings import FALSE_ALARM_COST, MISS_COST, Number

THRESHOLD = Number(
    "threshold",
    "Threshold",
    "A case is given the class when its probability is at least this.",
    0,
    1,
    whole=False,
)
_TIE = 1e-12  # a probability this near the threshold is on it, but for rounding


@dataclass(frozen=True)
class Costs:
    """A miss gives a positive case the other class, and a false alarm is the reverse."""

    miss: float = 1.0
    false_alarm: float = 1.0
    trial_threshold: float | None = None  # tried in place of the one that follows from the costs

    def __post_init__(self) -> None:
        MISS_COST.check(self.miss)
        FALSE_ALARM_COST.check(self.false_alarm)
        if self.trial_threshold is not None:
            THRESHOLD.check(self.trial_threshold)

    @property
    def are_equal(self) -> bool:
        return self.miss == self.false_alarm

    @property
    def threshold(self) -> float:
        """The probability p at which both calls are expected to cost the same: p × miss = (1 − p) × false alarm."""
        if self.trial_threshold is not None:
            return self.trial_threshold
        return self.false_alarm / (self.miss + self.false_alarm)

    @property
    def cutoff(self) -> float:
        """The least probability that is given the positive class.

        A case on the threshold risks the cheaper mistake, so that it gets one class whichever is called positive.
        """
        lean = 0 if self.trial_threshold is not None else np.sign(self.false_alarm - self.miss)
        return float(self.threshold + lean * _TIE)

    def at(self, threshold: float | None) -> Self:
        return replace(self, trial_threshold=threshold)

    def classes(self, predictions: Floats) -> Floats:
        """The index of each case's class, from predictions as (outputs, ...). Among several it is the likeliest."""
        chosen = predictions[0] >= self.cutoff if len(predictions) == 1 else predictions.argmax(axis=0)
        return np.asarray(chosen, dtype=np.float64)

    @property
    def bound(self) -> str:
        """At which probabilities the positive class is called."""
        threshold = f"{self.threshold:.4g}"
        return f"above {threshold}" if self.cutoff > self.threshold else f"at {threshold} or more"

    def rule(self, positive: str) -> str:
        """In words, without a full stop."""
        return f"“{positive}” is called when its probability is {self.bound.removeprefix('at ')}"

    def describe(self, positive: str) -> str:
        """A sentence."""
        costs = f"A miss costs {self.miss:,.12g} and a false alarm {self.false_alarm:,.12g}"
        return f"{costs}{', so' if self.trial_threshold is None else ';'} {self.rule(positive)}."


EQUAL_COSTS = Costs()


def every_class(predictions: Floats) -> Floats:
    """A row for each class, where two are held as the second's probability alone."""
    return np.concatenate([1 - predictions, predictions]) if len(predictions) == 1 else predictions
