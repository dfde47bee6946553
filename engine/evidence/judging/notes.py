"""What a reader should know before trusting a verdict."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted, listed
from engine.evidence.judging.paired import HANDFUL, deciding_cases
from engine.evidence.judging.standings import Entry, Ranking
from engine.evidence.judging.wording import opening
from engine.metrics import ERROR, LOG_LOSS, PROBABILITY_CLIP, metrics_for

# A booster is well past its best round once its score is this many times what it was there.
WELL_PAST = 1.05
_CLIPPED_LOSS = -math.log(PROBABILITY_CLIP) - 1e-9


def notes(
    ranking: Ranking, target: str, constant: Floats | None, leakage: Sequence[str], repeated: int
) -> tuple[str, ...]:
    """Short sentences, the most important first."""
    return (
        *_leakage(leakage, target),
        *[f"{repeated:,} of these cases were also trained on, which flatters the scores."] * (repeated > 0),
        *_unbeaten_rivals(ranking),
        *_constant_unbeaten(ranking, constant),
        *_few_cases_decide(ranking),
        *_past_best_round(ranking),
        *_other_winners(ranking),
        *_clipped(ranking),
    )


def _leakage(features: Sequence[str], target: str) -> Iterator[str]:
    if features:
        yield f"{listed([f'“{name}”' for name in features])} may give {target} away and flatter every score."


def _unbeaten_rivals(ranking: Ranking) -> Iterator[str]:
    """Why the call is close although the runner-up's interval is above 0."""
    pairs = zip(ranking.entries, ranking.standings, strict=True)
    unbeaten = [entry.label for entry, standing in pairs if standing.low <= 0]
    if unbeaten and ranking.standings[1].low > 0:
        yield f"The lead over {listed(unbeaten)} is less sure, and could be chance."


def _constant_unbeaten(ranking: Ranking, constant: Floats | None) -> Iterator[str]:
    if constant is None:
        return
    constant = np.broadcast_to(constant, np.atleast_2d(ranking.entries[0].predictions).shape).copy()
    standing = ranking.stand(Entry("", "", "", constant), ranking.case_losses(constant))
    score = ranking.metric.show(standing.score)
    if standing.behind <= 0:
        yield f"Nothing beats a constant prediction, which scores {score}."
    elif standing.low <= 0:
        yield f"Nothing clearly beats a constant prediction, which scores {score}."


def _few_cases_decide(ranking: Ranking) -> Iterator[str]:
    if not ranking.has_enough_cases or len(ranking.entries) == 1 or ranking.standings[1].behind == 0:
        return
    if count := deciding_cases(ranking.losses[1] - ranking.losses[0]):
        yield f"The whole lead rests on {counted(count, 'case')}."


def _past_best_round(ranking: Ranking) -> Iterator[str]:
    # The lowest point of a jagged error curve is a few cases below the rest by luck alone.
    luck = (HANDFUL + 0.5) / ranking.cases if ranking.metric.code == ERROR else 0.0
    for entry, standing in zip(ranking.entries, ranking.standings, strict=True):
        if entry.best_round is None:
            continue
        number, best = entry.best_round
        if standing.score > max(best * WELL_PAST, best + luck) and not ranking.is_tied(standing.score, best):
            yield f"{opening(entry)} is well past its best ({ranking.metric.show(best)} at round {number:,})."


def _other_winners(ranking: Ranking) -> Iterator[str]:
    wins: dict[int, list[str]] = {}
    for metric in metrics_for(ranking.metric.task):
        if metric == ranking.metric:
            continue
        scores = [
            metric.score(entry.predictions, ranking.outcome, ranking.threshold) for entry in ranking.entries
        ]
        if not ranking.is_tied(scores[0], min(scores)):
            wins.setdefault(scores.index(min(scores)), []).append(metric.label)
    for place, metrics in wins.items():
        yield f"By {listed(metrics)}, {ranking.entries[place].label} leads instead."


def _clipped(ranking: Ranking) -> Iterator[str]:
    if ranking.metric.code != LOG_LOSS:
        return
    for entry, losses in zip(ranking.entries, ranking.losses, strict=True):
        if count := int(np.count_nonzero(losses >= _CLIPPED_LOSS)):
            yield (
                f"{opening(entry)} was certain and wrong on {counted(count, 'case')}; "
                f"log loss clips the probability at {PROBABILITY_CLIP:g}."
            )
