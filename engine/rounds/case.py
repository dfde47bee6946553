"""One training case, followed through every round."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.cache import CACHE
from engine.ensembles.fit import Fit
from engine.ensembles.link import fill_predictions
from engine.rounds.general import Round
from engine.trees.one_row import fill_answers


@dataclass(frozen=True, eq=False)
class Trace:
    """Entry k of each array belongs to member k + 1, and is for the output that the round follows."""

    predictions: Floats  # one longer: it begins with the start
    answers: Floats  # what each member adds to the score, or else answers
    influence: Floats  # for a booster, the weight or the pseudo-residual that each round saw
    out_of_bag: Flags  # empty unless the model draws bootstrap samples


def trace_of(round_: Round, case: int) -> Trace:
    key = Trace, len(round_.fit), case, round_.output_for(case)
    return CACHE.get(round_.fit.run, key, lambda: _trace(round_, case))


def _trace(round_: Round, case: int) -> Trace:
    members, count, output = round_.fit.members, len(round_.fit), round_.output_for(case)
    added = np.vstack([members.start, answers_to(round_.fit, round_.train.columns[:, case])]).T
    bags = (batch.records.get("out_of_bag") for batch, _, _ in members.between(0, count))
    words = np.concatenate([np.empty(0, np.uint64), *(bag[:, case >> 6] for bag in bags if bag is not None)])
    out_of_bag = words[:count] >> np.uint64(case & 63) & 1 > 0
    scores = round_.running_scores(added)
    predictions, counts = np.empty_like(scores), np.arange(count + 1.0)
    fill_predictions(members.link, scores, counts, predictions)
    predictions = round_.as_shown(predictions, counts)
    return Trace(predictions[output], added[output, 1:], round_.influence(case, scores), out_of_bag)


def answers_to(fit: Fit, row: Floats) -> Floats:
    """What each member adds to one case's scores, as (members, outputs). The row is a Dataset's."""
    members = fit.members
    binned, answers = members.levels.apply(row[:, None])[:, 0], np.zeros((len(fit), len(members.start)))
    for batch, _, stop in members.between(0, len(fit)):
        by_tree = answers[batch.first : batch.first + stop].reshape(stop * members.trees_per_member, -1)
        fill_answers(batch.trees, binned, by_tree)
    return answers
