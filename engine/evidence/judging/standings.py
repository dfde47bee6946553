"""Fitted models ranked on the same cases, each with its distance from the leader."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.auc import possible_losses
from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.weights import effective_count, relative
from engine.evidence.judging.paired import margins, unseen_tail, widening_for
from engine.evidence.judging.units import Units, groupings_of
from engine.metrics import AUC, COST, DEVIANCE, ERROR, METRICS, SQUARED, Metric

FEWEST_CASES, FEWEST_OF_A_CLASS = 30, 10
# Scores closer than this share of their size differ only by rounding.
ROUNDING = 1e-14
# On 180 public tables, every constant with this many times the leader's RMSE lost on the test rows too.
_FAR_BEHIND = 1.25


@dataclass(frozen=True, eq=False)
class BestRound:
    """The round at which a booster scored best on the cases."""

    number: int
    among: int
    predictions: Floats


@dataclass(frozen=True, eq=False)
class Entry:
    """One fitted model's predictions for the cases."""

    key: str
    label: str  # in mid-sentence: "the random forest"
    title: str  # in tables and headings: "Random forest"
    predictions: Floats  # (outputs, cases)
    settings: str = ""
    best_round: BestRound | None = None
    picked_among: int = 1  # how many settings or rounds were seen on these cases when this one was picked

    @property
    def subject(self) -> str:
        """Its name as it opens a sentence: "The random forest"."""
        has_article = self.label != self.title and self.label.startswith("the ")
        return f"T{self.label[1:]}" if has_article else self.title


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
    """`entries`, their case `losses` and their `standings`, best first.

    Mistakes tie easily, and then the better probabilities lead. Other ties keep the order given.
    """

    def __init__(self, entries: Sequence[Entry], cases: Dataset, metric: Metric) -> None:
        _check(entries, outcome := cases.outcome)
        metric.check(cases)
        self.dataset, self.metric = cases, metric
        self._weights = relative(cases.case_weights) if cases.is_weighted else None
        self.cases, self._groupings = len(outcome), groupings_of(cases)
        self.units = min(self._groupings, key=lambda units: units.effective_count)
        self.effective_cases = int(self.units.effective_count)
        # A quantity that never varied, such as claims that were all 0, says nothing about its rare values.
        is_varied = metric.task != "regression" or outcome.min() < outcome.max()
        self.lacks_a_class = metric.code == AUC and any(
            effective_count(cases.case_weights[outcome == label]) < FEWEST_OF_A_CLASS for label in (0, 1)
        )
        self.has_enough_cases = (
            bool(self.effective_cases >= FEWEST_CASES and is_varied) and not self.lacks_a_class
        )
        self._dearest = max(metric.measure.miss, metric.measure.false_alarm)
        self._size = float(np.abs(outcome).max()) if metric.task == "regression" else self._dearest
        losses = [self.case_losses(entry.predictions) for entry in entries]
        scores = [self.score(case_losses) for case_losses in losses]
        best = min(scores)
        keys = [(self._tied(score, best), 0.0) for score in scores]
        if metric.code in (ERROR, COST) and keys.count((best, 0.0)) > 1:
            briers = (METRICS["brier"].score(entry.predictions, cases) for entry in entries)
            keys = [(score, round(brier, 12)) for (score, _), brier in zip(keys, briers, strict=True)]
        order = sorted(range(len(entries)), key=keys.__getitem__)
        self.entries = [entries[index] for index in order]
        self.losses = [losses[index] for index in order]
        self.best = scores[order[0]]
        leader = Standing(self.entries[0].key, self.entries[0].title, self.best)
        self.standings = (leader, *map(self.stand, self.entries[1:], self.losses[1:]))

    def case_losses(self, predictions: Floats) -> Floats:
        return self.metric.case_losses(predictions, self.dataset.outcome, self._weights)

    def weighted(self, losses: Floats) -> Floats:
        return losses if self._weights is None else self._weights * losses

    def score(self, losses: Floats) -> float:
        return float(self.metric.from_mean(self.weighted(losses).sum() / self.cases))

    def is_tied(self, score: float, other: float) -> bool:
        return abs(score - other) <= ROUNDING * max(self._size, min(score, other))

    def stand(self, rival: Entry, losses: Floats | None = None) -> Standing:
        """Where a rival stands against the leader. Give its case losses if they are at hand."""
        losses = self.case_losses(rival.predictions) if losses is None else losses
        score = self._tied(self.score(losses), self.best)
        behind = score - self.best
        if not self.has_enough_cases:
            return Standing(rival.key, rival.title, score, behind)
        reaches = [self._margins(rival, losses - self.losses[0], units) for units in self._groupings]
        below, above = map(max, zip(*reaches, strict=True))
        # Picking flatters a score, so the truth lies further out on the side that is worse for that entry.
        below *= widening_for(self.entries[0].picked_among)
        above *= widening_for(rival.picked_among)
        # a − b = (a² − b²) / (a + b), so the interval for RMSE holds 0 just when that for its square does.
        divisor = score + self.best if self.metric.code == SQUARED and score > 0 else 1.0
        low, high = behind - below / divisor, behind + above / divisor
        return Standing(rival.key, rival.title, score, behind, low, min(high, self._ceiling))

    def clearly_beats_constant(self, constant: Standing) -> bool:
        """On a skewed target a constant's few huge errors stretch its interval, but do not put the lead in doubt."""
        far = self.best * _FAR_BEHIND ** (2 if self.metric.code == DEVIANCE else 1)
        return constant.low > 0 or (
            self.metric.task == "regression" and self.has_enough_cases and constant.score > far
        )

    def _tied(self, score: float, best: float) -> float:
        return best if self.is_tied(score, best) else score

    @property
    def _ceiling(self) -> float:
        return self._dearest if self.metric.code in (ERROR, COST, AUC) else math.inf

    def _margins(self, rival: Entry, differences: Floats, units: Units) -> tuple[float, float]:
        """The stakes are the most that one case could cost the leader, and the rival.

        A bold model that has been lucky shows no large loss, but its probabilities say what an upset costs.
        A numeric target sets no limit, so the tails of the errors have to say.
        """
        means, weights = units.means(differences), units.weights
        if self.metric.task == "regression":
            return margins(means, unseen=(self._leaders_tail, self._tail_of(rival)), weights=weights)
        # Where a subject's rows share their class, one upset takes them all.
        share = max(self._outcomes_cohesion[units], units.cohesion(differences))
        if self.metric.code in (ERROR, COST):
            possible = np.array([-self._dearest, self._dearest])
        elif self.metric.code == AUC:
            possible = self._in_either_class(rival) - self._leader_in_either_class
        else:
            upsets, leaders_losses = self._upsets
            possible = self.metric.case_losses(rival.predictions, upsets) - leaders_losses
        stakes = -share * float(possible.min()), share * float(possible.max())
        return margins(means, stakes, weights=weights)

    @cached_property
    def _outcomes_cohesion(self) -> dict[Units, float]:
        return {units: units.cohesion(self.dataset.outcome) for units in self._groupings}

    def _in_either_class(self, entry: Entry) -> Floats:
        return np.array(possible_losses(entry.predictions.ravel(), self.dataset.outcome == 1, self._weights))

    @cached_property
    def _leader_in_either_class(self) -> Floats:
        return self._in_either_class(self.entries[0])

    def _tail_of(self, entry: Entry) -> float:
        errors = entry.predictions.ravel() - self.dataset.outcome
        independent = min(self.cases, *(units.count / units.cohesion(errors) for units in self._groupings))
        return unseen_tail(errors if self._weights is None else errors * np.sqrt(self._weights), independent)

    @cached_property
    def _leaders_tail(self) -> float:
        return self._tail_of(self.entries[0])

    @cached_property
    def _upsets(self) -> tuple[Floats, Floats]:
        """For each case, the class that the leader least expects, and its loss if that came up."""
        leading = np.atleast_2d(self.entries[0].predictions)
        upsets = (leading[0] < 0.5 if len(leading) == 1 else leading.argmin(axis=0)).astype(np.float64)
        return upsets, self.metric.case_losses(leading, upsets)


def _check(entries: Sequence[Entry], outcome: Floats) -> None:
    if not entries or not len(outcome):
        raise InputError("A verdict needs at least one model and one case.")
    for entry in entries:
        if (count := entry.predictions.shape[-1]) != len(outcome):
            raise InputError(f"{entry.title} has {count:,} predictions for {len(outcome):,} cases.")
        if not np.isfinite(entry.predictions).all():
            raise InputError(f"{entry.title} has a prediction that is missing or infinite.")
