"""The verdict's headline, summary and settings, in plain words."""

import math

import numpy as np

from engine.common.wording import counted, typeset_number
from engine.evidence.judging.standings import FEWEST_CASES, FEWEST_OF_A_CLASS, Entry, Ranking, Standing
from engine.metrics import ERROR, Metric

LONGEST_HEADLINE = 32


def headline(ranking: Ranking, *, is_clear: bool) -> str:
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


def summary(ranking: Ranking, target: str) -> str:
    metric, leader = ranking.metric, ranking.entries[0]
    measure, score = metric.titled(target), metric.show(ranking.standings[0].score)
    cases = f"on {counted(ranking.cases, 'case')}"
    if ranking.units.are_groups:
        if ranking.effective_cases < FEWEST_CASES:
            cases += f", which are related and count as {ranking.effective_cases}"
    elif ranking.effective_cases < ranking.cases:
        cases += f", worth {ranking.effective_cases:,} of equal weight"
    if len(ranking.entries) == 1:
        return f"{opening(leader)} scores {score} in {measure} {cases}."
    rival, standing = ranking.entries[1], ranking.standings[1]
    gap, low, high = _figures(metric, standing.behind, standing.low, standing.high)
    if standing.behind > 0:
        unit = " points" if metric.code == ERROR else ""
        result = f"{opening(leader)} leads {rival.label} by {gap}{unit} in {measure}"
    else:
        result = f"{opening(leader)} and {rival.label} tie at {score} in {measure}"
    if ranking.effective_cases < FEWEST_CASES:
        return f"{result} {cases}. A call needs {FEWEST_CASES}."
    if ranking.lacks_a_class:
        return f"{result} {cases}. A call by AUC needs {FEWEST_OF_A_CLASS} of each class."
    if not ranking.has_enough_cases:
        return f"{result} {cases}, all with the same outcome."
    if np.array_equal(leader.predictions, rival.predictions):
        return f"{result} {cases}. Their predictions are identical."
    return f"{result} (95% interval {low} to {high}) {cases}."


def settings(ranking: Ranking) -> str:
    parts = [f"{entry.label} with {entry.settings}" for entry in ranking.entries if entry.settings]
    if (threshold := ranking.metric.costs.threshold) != 0.5:
        parts.append(f"a threshold of {typeset_number(f'{threshold:.4g}')}")
    return f"This judges these fits, not the methods: {'; '.join(parts)}." if parts else ""


def distance(standing: Standing, metric: Metric) -> str:
    """How far a rival is behind, with the interval if there is one; in points for error rate."""
    if math.isnan(standing.low):
        return _figures(metric, standing.behind)[0]
    return "{} ({} to {})".format(*_figures(metric, standing.behind, standing.low, standing.high))


def opening(entry: Entry) -> str:
    """An entry's name at the start of a sentence."""
    has_article = entry.label != entry.title and entry.label.startswith("the ")
    return f"T{entry.label[1:]}" if has_article else entry.title


def _figures(metric: Metric, *values: float) -> list[str]:
    """Values to the same decimal place, except that none is rounded to 0: its sign is the call."""
    scaled = [value * 100 if metric.code == ERROR else value for value in values]
    largest = max((abs(value) for value in scaled if abs(value) > 0), default=1.0)
    if not 1e-4 <= largest < 1e9:
        return [typeset_number(f"{value:.2g}") for value in scaled]
    places = max(1 - math.floor(math.log10(largest)), 0 if metric.code != ERROR else 1)
    texts = (f"{value:,.{places}f}" if round(value, places) else f"{value:.1g}" for value in scaled)
    return [typeset_number(text) for text in texts]
