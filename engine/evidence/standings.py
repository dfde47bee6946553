"""Fitted models ranked on the same cases, each with its distance from the leader."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.evidence.metrics import ERROR, SQUARED, Metric
from engine.evidence.paired import margin_of_error

FEWEST_CASES = 30
# Scores closer than this share of their size differ only by rounding.
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Entry:
    """One fitted model's predictions for the cases."""

    key: str
    label: str  # in mid-sentence: "the random forest"
    title: str  # at the start of a sentence and in tables: "Random forest"
    predictions: Floats  # (outputs, cases)
    settings: str = ""
    best_round: tuple[int, float] | None = None  # a booster's best round so far, and its score there


@dataclass(frozen=True)
class Standing:
    """A score, how far it is behind the leader's, and a 95% interval for that (NaN if there is none)."""

    key: str
    title: str
    score: float
    behind: float = 0.0
    low: float = math.nan
    high: float = math.nan


class Ranking:
    """`entries`, their case `losses` and their `standings`, best first. Ties keep the order given."""

    def __init__(self, entries: Sequence[Entry], outcome: Floats, metric: Metric, threshold: float) -> None:
        _check(entries, outcome)
        self.outcome, self.metric, self.threshold = outcome, metric, threshold
        self.cases = len(outcome)
        self._size = float(np.abs(outcome).max()) if metric.task == "regression" else 1.0
        losses = [self.case_losses(entry.predictions) for entry in entries]
        scores = [self.score(own) for own in losses]
        best = min(scores)
        scores = [best if self.is_level(score, best) else score for score in scores]
        order = sorted(range(len(entries)), key=scores.__getitem__)
        self.entries = [entries[index] for index in order]
        self.losses = [losses[index] for index in order]
        self.standings = self._stand([scores[index] for index in order])

    def case_losses(self, predictions: Floats) -> Floats:
        return self.metric.case_losses(predictions, self.outcome, self.threshold)

    def score(self, losses: Floats) -> float:
        return float(self.metric.from_mean(losses.sum() / self.cases))

    def is_level(self, score: float, other: float) -> bool:
        return abs(score - other) <= ROUNDING * max(self._size, min(score, other))

    def _stand(self, scores: list[float]) -> tuple[Standing, ...]:
        leader, best = self.entries[0], scores[0]
        standings = [Standing(leader.key, leader.title, best)]
        rivals = zip(self.entries[1:], self.losses[1:], scores[1:], self._stakes(), strict=True)
        for rival, losses, score, stake in rivals:
            margin = (
                margin_of_error(losses - self.losses[0], stake) if self.cases >= FEWEST_CASES else math.nan
            )
            if self.metric.code == SQUARED and score > 0:
                margin /= score + best  # a² − b² = (a − b)(a + b)
            behind = score - best
            high = min(behind + margin, 1.0) if self.metric.code == ERROR else behind + margin
            standings.append(Standing(rival.key, rival.title, score, behind, behind - margin, high))
        return tuple(standings)

    def _stakes(self) -> list[float]:
        """For each rival, how much one case could matter, as far as that is known without seeing it happen.

        A bold model that has been lucky shows no large loss, but its probabilities say what an upset costs.
        """
        if self.metric.task == "regression" or self.metric.code == ERROR:
            return [float(self.metric.code == ERROR)] * (len(self.entries) - 1)
        leading = np.atleast_2d(self.entries[0].predictions)
        upsets = (leading[0] < 0.5 if len(leading) == 1 else leading.argmin(axis=0)).astype(np.float64)
        own, *rivals = (self.metric.case_losses(entry.predictions, upsets) for entry in self.entries)
        return [float(np.abs(losses - own).max()) for losses in rivals]


def _check(entries: Sequence[Entry], outcome: Floats) -> None:
    if not entries or not len(outcome):
        raise InputError("A verdict needs at least one model and one case.")
    for entry in entries:
        if (count := entry.predictions.shape[-1]) != len(outcome):
            raise InputError(f"{entry.title} has {count:,} predictions for {len(outcome):,} cases.")
        if not np.isfinite(entry.predictions).all():
            raise InputError(f"{entry.title} has a prediction that is missing or infinite.")
