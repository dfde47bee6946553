"""One training case, followed through every round."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.common.cache import CACHE
from engine.ensembles.link import fill_predictions
from engine.rounds.general import Round
from engine.trees.binning import binning_of
from engine.trees.storage import LEAF, Trees, node_values


@dataclass(frozen=True, eq=False)
class Trace:
    """Entry k of each array belongs to member k + 1, and is for the output that the round follows."""

    predictions: Floats  # one longer: it begins with the start
    answers: Floats  # what each member adds to the score
    influence: Floats  # for a booster, the weight or the pseudo-residual that each round saw
    out_of_bag: Flags  # empty unless the model draws bootstrap samples


def trace_of(round_: Round, case: int) -> Trace:
    key = Trace, len(round_.fit), case, round_.output_for(case)
    return CACHE.get(round_.fit.run, key, lambda: _trace(round_, case))


def _trace(round_: Round, case: int) -> Trace:
    members, count, output = round_.fit.members, len(round_.fit), round_.output_for(case)
    row, steps = binning_of(round_.train).columns[:, case], [members.start[None]]
    outputs, out_of_bag = len(members.start) // members.trees_per_member, [np.empty(0, bool)]
    for batch, _, stop in members.between(0, count):
        leaves = _leaves_reached(batch.trees, stop * members.trees_per_member, row)
        values = [node_values(batch.trees, leaf, leaf + 1, outputs) for leaf in leaves.tolist()]
        steps.append(np.concatenate(values).reshape(stop, -1))
        if "out_of_bag" in batch.records:
            out_of_bag.append(batch.records["out_of_bag"][:stop, case >> 6] >> np.uint64(case & 63) & 1 > 0)
    added = np.concatenate(steps).T
    scores = np.ascontiguousarray(added.cumsum(axis=1))
    predictions, counts = np.empty_like(scores), np.arange(count + 1.0)
    fill_predictions(members.link, scores, counts, predictions)
    predictions = round_.as_shown(predictions, counts)
    influence = round_.influence(case, scores)
    return Trace(predictions[output], added[output, 1:], influence, np.concatenate(out_of_bag))


def _leaves_reached(trees: Trees, count: int, row: Floats) -> Ints:
    """One row through many trees at once. The kernels do the opposite, and would need a call for each tree."""
    reached = trees.roots[:count].copy()
    moving = np.arange(count)
    while len(moving := moving[trees.nodes["feature"][reached[moving]] != LEAF]):
        nodes = reached[moving]
        records = trees.nodes[nodes]
        values, by_level = row[records["feature"]], records["is_category"]
        left = (values <= records["threshold"]) | (records["missing_left"] & np.isnan(values))
        if by_level.any():
            bins = values[by_level].astype(np.uint64)
            left[by_level] = trees.left_levels[records["levels"][by_level], bins // 64] >> bins % 64 & 1
        reached[moving] = records["left"] + 1 - left
    return reached
