"""One training case, followed through every round."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.ensembles.link import fill_predictions
from engine.ensembles.losses import HUBER
from engine.ensembles.run import Run
from engine.rounds.alpha import round_loss
from engine.rounds.round import AdaBoostRound, GradientRound, Round
from engine.trees.binning import binning_of
from engine.trees.storage import LEAF, Trees


@dataclass(frozen=True, eq=False)
class Trace:
    """Entry k of each array belongs to member k + 1, and is for the output that the round follows."""

    predictions: Floats  # one longer: it begins with the start
    answers: Floats  # what each member adds to the score
    pulls: Floats  # the weight or the pseudo-residual that each round saw; empty for a forest
    out_of_bag: Flags  # empty for a booster


@dataclass(frozen=True, eq=False)
class Spread:
    """A histogram of the answers of a forest's first trees."""

    edges: Floats
    in_bag: Floats
    out_of_bag: Floats
    deviation: float
    out_of_bag_mean: float  # NaN if every tree drew the case


_latest: WeakKeyDictionary[Run, tuple[tuple[int, int, int], Trace]] = WeakKeyDictionary()


def trace_of(round_: Round, case: int) -> Trace:
    key, known = (len(round_.fit), case, round_.output_for(case)), _latest.get(round_.fit.run)
    if known is None or known[0] != key:
        known = _latest[round_.fit.run] = key, _trace(round_, case)
    return known[1]


def spread_of(round_: Round, trace: Trace) -> Spread:
    """The bins suit the whole forest, so they hold still along the timeline."""
    low, high = (
        (0, 1) if round_.classes or not len(trace.answers) else (trace.answers.min(), trace.answers.max())
    )
    margin = 0 if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 0.5
    edges = np.linspace(low - margin, high + margin, 21)
    answers, unseen = np.clip(trace.answers[: round_.number], low, high), trace.out_of_bag[: round_.number]
    in_bag, out_of_bag = (1.0 * np.histogram(answers[own], edges)[0] for own in (~unseen, unseen))
    mean = float(answers[unseen].mean()) if unseen.any() else np.nan
    return Spread(edges, in_bag, out_of_bag, float(answers.std()) if len(answers) else 0.0, mean)


def _trace(round_: Round, case: int) -> Trace:
    members, count, output = round_.fit.members, len(round_.fit), round_.output_for(case)
    row, steps = binning_of(round_.train).columns[:, case], [members.start[None]]
    out_of_bag = [np.empty(0, bool)]
    for batch, _, stop in members.between(0, count):
        leaves = _leaves_reached(batch.trees, stop * members.trees_per_member, row)
        steps.append(batch.trees.values[leaves].reshape(stop, -1))
        if "out_of_bag" in batch.records:
            out_of_bag.append(batch.records["out_of_bag"][:stop, case >> 6] >> np.uint64(case & 63) & 1 > 0)
    added = np.concatenate(steps).T
    scores = np.ascontiguousarray(added.cumsum(axis=1))
    predictions = np.empty_like(scores)
    fill_predictions(members.link, scores, np.arange(count + 1.0), predictions)
    pulls = _pulls(round_, case, scores[:, :-1])
    return Trace(predictions[output], added[output, 1:], pulls, np.concatenate(out_of_bag))


def _pulls(round_: Round, case: int, scores: Floats) -> Floats:
    fit, outcome = round_.fit, round_.train.outcome[case]
    if isinstance(round_, GradientRound):
        residuals = round_.loss.pseudo_residuals(np.full(len(fit), outcome), scores, np.inf)[round_.output]
        limit = fit.members.record("huber_threshold", 0, len(fit)) if round_.loss.code == HUBER else np.inf
        return np.asarray(np.clip(residuals, -limit, limit))
    if isinstance(round_, AdaBoostRound):
        # The weights' normaliser is the product of the rounds' losses, so no other case is needed.
        losses = np.log(round_loss(fit.epsilon, round_.rate * fit.alpha, round_.classes))
        margins = exponential_margins(np.full(len(fit), outcome), scores)
        return np.asarray(np.exp(-margins - (losses.cumsum() - losses)) / len(round_.train))
    return np.empty(0)


def exponential_margins(outcome: Floats, scores: Floats) -> Floats:
    """y F; with several classes, twice the true class's lead over the mean score. AdaBoost's loss is e^(−this)."""
    if len(scores) == 1:
        return np.asarray((2 * outcome - 1) * scores[0])
    return np.asarray(2 * (scores[outcome.astype(np.int64), np.arange(len(outcome))] - scores.mean(axis=0)))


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
            codes = values[by_level].astype(np.uint64)
            left[by_level] = trees.left_levels[nodes[by_level], codes // 64] >> codes % 64 & 1
        reached[moving] = records["left"] + 1 - left
    return reached
