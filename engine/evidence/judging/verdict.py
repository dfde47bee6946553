"""Which of these fitted models is ahead, and whether the cases are enough to say so."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from engine.common.arrays import Floats
from engine.data.costs import Costs
from engine.data.dataset import Dataset
from engine.evidence.judging import notes, wording
from engine.evidence.judging.standings import Entry, Ranking, Standing
from engine.metrics import Metric

__all__ = ["Call", "Entry", "Standing", "Verdict", "judge"]

Call = Literal["clear", "close", "too_few_cases"]


@dataclass(frozen=True)
class Verdict:
    """Its sentences are plain text, and may hold the user's own names."""

    call: Call
    leader: str
    runner_up: str | None  # None if there is only one entry
    difference: float  # the runner-up's score minus the leader's, in the metric's units
    interval: tuple[float, float]
    standings: tuple[Standing, ...]
    cases: int
    headline: str
    summary: str
    notes: tuple[str, ...]  # most important first
    settings: str

    @property
    def text(self) -> str:
        return " ".join(filter(None, (f"{self.headline}.", self.summary, *self.notes, self.settings)))

    def as_json(self) -> dict[str, Any]:
        return {
            "call": self.call,
            "leader": self.leader,
            "runner_up": self.runner_up,
            "difference": _strict(self.difference),
            "interval": [_strict(limit) for limit in self.interval],
            "text": self.text,
        }


def judge(
    entries: Sequence[Entry],
    cases: Dataset,
    metric: Metric,
    *,
    constant: Floats | None = None,
    costs: Costs | None = None,
    leakage: Sequence[str] = (),
    repeated: int = 0,
) -> Verdict:
    """Compare predictions for the same cases.

    `constant` is the constant baseline's predictions; `leakage` names features that reveal the target;
    `repeated` counts the cases that are copies of training cases. `costs` are for the notes, if the metric has none.
    """
    ranking = Ranking(entries, cases, metric)
    call = make_call(ranking)
    leader, *rivals = ranking.standings
    return Verdict(
        call=call,
        leader=leader.key,
        runner_up=rivals[0].key if rivals else None,
        difference=rivals[0].behind if rivals else math.nan,
        interval=(rivals[0].low, rivals[0].high) if rivals else (math.nan, math.nan),
        standings=ranking.standings,
        cases=ranking.cases,
        headline=wording.headline(ranking, is_clear=call == "clear"),
        summary=wording.summary(ranking, cases.schema.target),
        notes=notes.notes(ranking, cases.schema.target, constant, costs or metric.costs, leakage, repeated),
        settings=wording.settings(ranking),
    )


def make_call(ranking: Ranking) -> Call:
    """Having to beat every rival is what pays for picking the leader after seeing the scores."""
    if not ranking.has_enough_cases:
        return "too_few_cases"
    rivals = ranking.standings[1:]
    return "clear" if rivals and all(rival.low > 0 for rival in rivals) else "close"


def _strict(number: float) -> float | None:
    return number if math.isfinite(number) else None
