"""What a reader should know before trusting a verdict."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted, listed, typeset_number
from engine.data.costs import Costs
from engine.evidence.judging.paired import deciding_cases
from engine.evidence.judging.standings import Entry, Ranking
from engine.metrics import DEVIANCE, ERROR, LEAST_SHARE, LOG_LOSS, METRICS, PROBABILITY_CLIP, metrics_for

# A booster is well past its best round once its score is clearly worse, and this many times what it was there.
WELL_PAST = 1.05
_CLIPPED_LOSS = -math.log(PROBABILITY_CLIP) - 1e-9


def notes_on(
    ranking: Ranking, constant: Floats | None, costs: Costs, leakage: Sequence[str], repeated: int
) -> tuple[str, ...]:
    """Short sentences, the most important first."""
    baseline = None
    if constant is not None:
        shape = np.atleast_2d(ranking.entries[0].predictions).shape
        baseline = Entry("", "", "", np.broadcast_to(constant, shape).copy())
    return (
        *_leakage(leakage, ranking.dataset.schema.target),
        *[f"{repeated:,} of these cases were also trained on, which flatters the scores."] * (repeated > 0),
        *([] if costs.are_equal else [costs.describe(ranking.dataset.schema.class_names[1])]),
        *_picked(ranking),
        *_unbeaten_rivals(ranking),
        *_constant_unbeaten(ranking, baseline),
        *_few_cases_decide(ranking),
        *_past_best_round(ranking, baseline),
        *_other_winners(ranking, costs),
        *_clipped(ranking),
        *_predicted_nothing(ranking),
    )


def _leakage(features: Sequence[str], target: str) -> Iterator[str]:
    if features:
        yield f"{listed([f'“{name}”' for name in features])} may give {target} away and flatter every score."


def _picked(ranking: Ranking) -> Iterator[str]:
    has_intervals = ranking.has_enough_cases and len(ranking.entries) > 1
    for entry in ranking.entries:
        if entry.picked_among > 1:
            yield (
                f"{entry.subject} was picked among {entry.picked_among:,} settings on these same cases, "
                f"which flatters its score{'; the intervals allow for that' * has_intervals}."
            )


def _unbeaten_rivals(ranking: Ranking) -> Iterator[str]:
    """Why the call is close although the runner-up's interval is above 0."""
    pairs = zip(ranking.entries, ranking.standings, strict=True)
    unbeaten = [entry.label for entry, standing in pairs if standing.low <= 0]
    if unbeaten and ranking.standings[1].low > 0:
        yield f"The lead over {listed(unbeaten)} is less sure, and could be chance."


def _constant_unbeaten(ranking: Ranking, constant: Entry | None) -> Iterator[str]:
    if constant is None:
        return
    standing = ranking.stand(constant)
    score = ranking.metric.show(standing.score)
    if standing.behind <= 0:
        yield f"Nothing beats a constant prediction, which scores {score}."
    elif ranking.has_enough_cases and not ranking.clearly_beats_constant(standing):
        yield f"Nothing clearly beats a constant prediction, which scores {score}."


def _few_cases_decide(ranking: Ranking) -> Iterator[str]:
    if not ranking.has_enough_cases or len(ranking.entries) == 1 or ranking.standings[1].behind == 0:
        return
    if count := deciding_cases(ranking.weighted(ranking.losses[1] - ranking.losses[0])):
        yield f"The whole lead rests on {counted(count, 'case')}."


def _past_best_round(ranking: Ranking, constant: Entry | None) -> Iterator[str]:
    """The lowest point of a flat curve is luck, and a booster that never beat a constant had no best to pass."""
    for entry, losses, standing in zip(ranking.entries, ranking.losses, ranking.standings, strict=True):
        if (best := entry.best_round) is None:
            continue
        peak = _alone(ranking, best.predictions, best.among)
        is_past = standing.score > WELL_PAST * peak.best and peak.stand(entry, losses).low > 0
        if is_past and (constant is None or _alone(ranking, best.predictions).stand(constant).low > 0):
            score = ranking.metric.show(peak.best)
            yield f"{entry.subject} is well past its best ({score} at round {best.number:,})."


def _alone(ranking: Ranking, predictions: Floats, picked_among: int = 1) -> Ranking:
    """Other predictions for the same cases, for rivals to stand against."""
    leader = Entry("", "", "", predictions, picked_among=picked_among)
    return Ranking([leader], ranking.dataset, ranking.metric)


def _other_winners(ranking: Ranking, costs: Costs) -> Iterator[str]:
    wins: dict[int, list[str]] = {}
    # A fit that is aimed at a quantile or at claims is not meant to do well by the usual metrics.
    is_usual = ranking.metric.is_general or ranking.metric.needs_two_classes
    others = metrics_for(ranking.metric.task) if is_usual else []
    if not costs.are_equal:  # nor is a threshold that follows from them meant to make few mistakes
        others = [METRICS["cost"] if metric.code == ERROR else metric for metric in others]
    for metric in (other.under(costs) for other in others):
        if metric.code == ranking.metric.code:
            continue
        scores = [metric.score(entry.predictions, ranking.dataset) for entry in ranking.entries]
        if not ranking.is_tied(scores[0], min(scores)):
            wins.setdefault(scores.index(min(scores)), []).append(metric.label)
    for place, metrics in wins.items():
        yield f"By {listed(metrics)}, {ranking.entries[place].label} leads instead."


def _predicted_nothing(ranking: Ranking) -> Iterator[str]:
    outcome = ranking.dataset.outcome
    for entry in ranking.entries if ranking.metric.code == DEVIANCE else ():
        if count := int(np.count_nonzero(entry.predictions < LEAST_SHARE * outcome)):
            yield (
                f"{entry.subject} predicted 0 or less for {counted(count, 'case')}, which {ranking.metric.label} "
                f"cannot take; it clips the prediction at the outcome times {typeset_number(f'{LEAST_SHARE:g}')}."
            )


def _clipped(ranking: Ranking) -> Iterator[str]:
    if ranking.metric.code != LOG_LOSS:
        return
    for entry, losses in zip(ranking.entries, ranking.losses, strict=True):
        if count := int(np.count_nonzero(losses >= _CLIPPED_LOSS)):
            yield (
                f"{entry.subject} was certain and wrong on {counted(count, 'case')}; "
                f"log loss clips the probability at {typeset_number(f'{PROBABILITY_CLIP:g}')}."
            )
