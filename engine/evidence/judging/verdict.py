"""Which of these fitted models is ahead, and whether the cases are enough to say so."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted, json_number, typeset_number
from engine.data.costs import Costs
from engine.data.dataset import Dataset
from engine.data.source import Split
from engine.evidence.judging.notes import notes_on
from engine.evidence.judging.standings import FEWEST_CASES, FEWEST_OF_A_CLASS, Entry, Ranking, Standing
from engine.metrics import ERROR, Metric

__all__ = ["Call", "Entry", "Standing", "Verdict", "judge"]

Call = Literal["clear", "close", "too_few_cases"]
LONGEST_HEADLINE = 32


@dataclass(frozen=True)
class Verdict:
    """Its sentences are plain text, and may hold the user's own names."""

    call: Call
    headline: str
    summary: str
    notes: tuple[str, ...]  # most important first
    settings: str = ""
    cases: int = 0
    standings: tuple[Standing, ...] = ()
    leader: str = ""
    runner_up: str | None = None  # None if there is only one entry
    difference: float = math.nan  # the runner-up's score minus the leader's, in the metric's units
    interval: tuple[float, float] = (math.nan, math.nan)
    is_cut_short: bool = False  # by the timeline

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *filter(None, notes)))

    @property
    def text(self) -> str:
        return " ".join(filter(None, (f"{self.headline}.", self.summary, *self.notes, self.settings)))

    def as_json(self) -> dict[str, Any]:
        return {
            "call": self.call,
            "leader": self.leader,
            "runner_up": self.runner_up,
            "difference": json_number(self.difference),
            "interval": [json_number(limit) for limit in self.interval],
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
    call, notes = make_call(ranking), notes_on(ranking, constant, costs or metric.costs, leakage, repeated)
    words = _headline(ranking, is_clear=call == "clear"), _summary(ranking), notes, _settings(ranking)
    verdict = Verdict(call, *words, ranking.cases, ranking.standings, ranking.standings[0].key)
    if len(entries) == 1:
        return verdict
    rival = ranking.standings[1]
    return replace(verdict, runner_up=rival.key, difference=rival.behind, interval=(rival.low, rival.high))


def unjudged(split: Split) -> Verdict:
    """What stands in for a verdict when there is nothing to judge on."""
    summary = f"{split.method.capitalize()}, so no model can be called better."
    note = "A training score shows how closely a model fits these points, not how well it predicts new ones."
    return Verdict("too_few_cases", "No validation cases", summary, (note,))


def make_call(ranking: Ranking) -> Call:
    """Having to beat every rival is what pays for picking the leader after seeing the scores."""
    if not ranking.has_enough_cases:
        return "too_few_cases"
    rivals = ranking.standings[1:]
    return "clear" if rivals and all(rival.low > 0 for rival in rivals) else "close"


def distance(standing: Standing, metric: Metric) -> str:
    """How far a rival is behind, with the interval if there is one; in points for error rate."""
    if math.isnan(standing.low):
        return _figures(metric, standing.behind)[0]
    return "{} ({} to {})".format(*_figures(metric, standing.behind, standing.low, standing.high))


def _headline(ranking: Ranking, *, is_clear: bool) -> str:
    if len(ranking.entries) == 1:
        return "Nothing to compare with"
    if ranking.effective_cases < FEWEST_CASES or ranking.lacks_a_class:
        return "Too few cases to call"
    if not ranking.has_enough_cases:
        return "Too little variety to call"
    if not is_clear:
        return "Too close to call"
    leader = ranking.entries[0]
    name = leader.label if leader.label == leader.title else leader.label.removeprefix("the ")
    choices = (f"This {name} fit is ahead", f"This {name} fit leads")
    return next((text for text in choices if len(text) <= LONGEST_HEADLINE), "One fit is clearly ahead")


def _summary(ranking: Ranking) -> str:
    metric, leader = ranking.metric, ranking.entries[0]
    measure, score = metric.titled(ranking.dataset.schema.target), metric.show(ranking.standings[0].score)
    cases = f"on {counted(ranking.cases, 'case')}"
    if ranking.units.are_groups:
        if ranking.effective_cases < FEWEST_CASES:
            cases += f", which are related and count as {ranking.effective_cases}"
    elif ranking.effective_cases < ranking.cases:
        cases += f", worth {ranking.effective_cases:,} of equal weight"
    if len(ranking.entries) == 1:
        return f"{leader.subject} scores {score} in {measure} {cases}."
    rival, standing = ranking.entries[1], ranking.standings[1]
    gap, low, high = _figures(metric, standing.behind, standing.low, standing.high)
    if standing.behind > 0:
        unit = " points" if metric.code == ERROR else ""
        result = f"{leader.subject} leads {rival.label} by {gap}{unit} in {measure}"
    else:
        result = f"{leader.subject} and {rival.label} tie at {score} in {measure}"
    if ranking.effective_cases < FEWEST_CASES:
        return f"{result} {cases}. A call needs {FEWEST_CASES}."
    if ranking.lacks_a_class:
        return f"{result} {cases}. A call by AUC needs {FEWEST_OF_A_CLASS} of each class."
    if not ranking.has_enough_cases:
        return f"{result} {cases}, all with the same outcome."
    if np.array_equal(leader.predictions, rival.predictions):
        return f"{result} {cases}. Their predictions are identical."
    return f"{result} (95% interval {low} to {high}) {cases}."


def _settings(ranking: Ranking) -> str:
    parts = [f"{entry.label} with {entry.settings}" for entry in ranking.entries if entry.settings]
    if (threshold := ranking.metric.costs.threshold) != 0.5:
        parts.append(f"a threshold of {typeset_number(f'{threshold:.4g}')}")
    return f"This judges these fits, not the methods: {'; '.join(parts)}." if parts else ""


def _figures(metric: Metric, *values: float) -> list[str]:
    """Values to the same decimal place, except that none is rounded to 0: its sign is the call."""
    scaled = [value * 100 if metric.code == ERROR else value for value in values]
    largest = max((abs(value) for value in scaled if abs(value) > 0), default=1.0)
    if not 1e-4 <= largest < 1e9:
        return [typeset_number(f"{value:.2g}") for value in scaled]
    places = max(1 - math.floor(math.log10(largest)), 0 if metric.code != ERROR else 1)
    texts = (f"{value:,.{places}f}" if round(value, places) else f"{value:.1g}" for value in scaled)
    return [typeset_number(text) for text in texts]
