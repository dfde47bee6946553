"""AdaBoost.R2 (Drucker 1997) with the linear loss: AdaBoost for a numeric target.

The weights w start from the case weights. For each round:
    1. fit a tree h to the weighted cases by least squares;
    2. each case's relative loss is L = |y − h| / D, where D is the largest |y − h|;
    3. ε = Σ w L; stop if it reaches ½;
    4. α = ½ ln((1 − ε) / ε);
    5. w ← w exp(2 ν α L), normalised.
The model predicts the median of its trees, each weighted by its α.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder
from engine.ensembles.learner_weight import exponentiate, learner_weight
from engine.ensembles.link import MEDIAN, Link
from engine.ensembles.members import Batch, Members
from engine.kernels.compiled import inlined, kernel
from engine.kernels.teams import assisted
from engine.trees.binning import binning_of
from engine.trees.grower import Grower, make_grower, node_rows
from engine.trees.growing import grow_tree, prepare_trees
from engine.trees.leaves import fill_leaf_means
from engine.trees.predicting import Walk, find_leaves, make_walk
from engine.trees.storage import LEAF, Trees, first_trees

_CHANCE = 0.5 - 1e-12  # an ε of ½, allowing for rounding
_GOING, _PERFECT, _AT_CHANCE = range(3)


class _State(NamedTuple):
    rate: float
    outcome: Floats
    centred: Floats  # splits are sought on these, so that a large offset costs no digits
    case_weights: Floats
    exponents: Floats  # Σ 2 ν α L over the rounds so far
    weights: Floats
    errors: Floats  # |y − h|


class _Records(NamedTuple):
    """An entry for each round."""

    epsilon: Floats
    alpha: Floats
    largest_error: Floats  # D
    log_normaliser: Floats  # of the weights that the round saw


@kernel
def _boost(state: _State, grower: Grower, first: int, trees: Trees, records: _Records) -> tuple[int, int]:
    """Run a round for each entry of the records. Returns how many are kept, and why no more can follow."""
    weights, errors = state.weights, state.errors
    for round_ in range(len(records.epsilon)):
        records.log_normaliser[round_] = fill_loss_weights(state.case_weights, state.exponents, weights)
        grow_tree(grower, state.centred, weights, 0, trees, round_)
        largest, weighted_error = _fill_leaves(state, grower, trees, round_), 0.0
        for case in range(len(errors)):
            weighted_error += weights[case] * errors[case]
        epsilon = min(weighted_error / largest, 1.0) if largest else 0.0
        alpha = learner_weight(epsilon, 2)
        records.epsilon[round_], records.alpha[round_], records.largest_error[round_] = (
            epsilon,
            alpha,
            largest,
        )

        if not largest:
            return round_ + 1, _PERFECT
        if epsilon >= _CHANCE:  # the tree is dropped, unless that would leave none
            return round_ + (first + round_ == 0), _AT_CHANCE
        growth = 2 * state.rate * alpha / largest
        for case in range(len(errors)):
            state.exponents[case] += growth * errors[case]
    return len(records.epsilon), _GOING


@kernel
def fill_loss_weights(case_weights: Floats, exponents: Floats, weights: Floats) -> float:
    """The case weights times e^exponent, normalised. Returns the log of what they were divided by."""
    for case in range(len(weights)):
        weights[case] = exponents[case]
    return exponentiate(case_weights, weights)


@inlined
def _fill_leaves(state: _State, grower: Grower, trees: Trees, tree: int) -> float:
    """Give each leaf its weighted mean, and each case its error. Returns the largest."""
    root, outcome, largest = trees.roots[tree], state.outcome, 0.0
    for node in range(trees.roots[tree + 1] - root):
        if trees.nodes[root + node]["feature"] == LEAF:
            rows, answer = node_rows(grower, node), trees.values[root + node]
            fill_leaf_means(rows, outcome, state.weights, answer)
            low, high = np.inf, -np.inf
            for at in range(len(rows)):
                low, high = min(low, outcome[rows[at]]), max(high, outcome[rows[at]])
            # Rounding must leave equal outcomes no error, since dividing by D would blow it up.
            mean = answer[0] = min(max(answer[0], low), high)
            for at in range(len(rows)):
                state.errors[rows[at]] = abs(outcome[rows[at]] - mean)
            largest = max(largest, high - mean, mean - low)
    return largest


def growth_rates(members: Members, rate: float, first: int, stop: int) -> Floats:
    """What each of these rounds adds to the log of a case's weight, for each unit of its error."""
    alpha, largest = (members.record(name, first, stop) for name in ("alpha", "largest_error"))
    return np.asarray(2 * rate * np.maximum(alpha, 0) / np.where(largest, largest, np.inf))


def add_exponents(
    members: Members, rate: float, train: Dataset, exponents: Floats, first: int, stop: int
) -> None:
    """Replay what rounds `first` up to `stop` did to the training cases' weights."""
    walk = make_walk(train.columns, members.levels, slice(0, len(train)))
    for batch, start, end in members.between(first, stop):
        growths = growth_rates(members, rate, batch.first + start, batch.first + end)
        _add_exponents(batch.trees, start, growths, train.outcome, walk, exponents)


@kernel
def _add_exponents(
    trees: Trees, first: int, growths: Floats, outcome: Floats, walk: Walk, exponents: Floats
) -> None:
    for at in range(len(growths)):
        find_leaves(trees, first + at, walk)
        for case in range(len(outcome)):
            exponents[case] += growths[at] * abs(outcome[case] - trees.values[walk.leaves[case], 0])


class R2Builder(Builder):
    def __init__(self, train: Dataset, rate: float, depth: int, min_leaf: int) -> None:
        binning, rows = binning_of(train), len(train)
        self._grower = make_grower(
            binning, depth, min_leaf, weighted=True, copies=train.copies, may_divide=True
        )
        self._state = _State(
            rate=rate,
            outcome=train.outcome,
            centred=train.outcome - np.median(train.outcome),
            case_weights=train.case_weights,
            exponents=np.zeros(rows),
            weights=np.empty(rows),
            errors=np.empty(rows),
        )
        self.empty = Members(train.mean(train.outcome[None]), Link(MEDIAN), binning.levels)
        self.member_cost = self._grower.cost()

    def add(self, first: int, count: int) -> list[Batch]:
        trees, records = (
            prepare_trees(self._grower, count),
            _Records(*np.zeros((len(_Records._fields), count))),
        )
        kept, status = assisted(
            self._grower.team, partial(_boost, self._state, self._grower, first, trees, records)
        )
        if status == _PERFECT:
            self.stopped = "its tree fits every case exactly (ε = 0), so no case is left to gain weight"
        elif status == _AT_CHANCE:
            error = f"weighted error ε is {records.epsilon.max():.4g}, and must be under ½"
            is_alone = records.epsilon[0] >= _CHANCE and not first
            self.stopped = f"its {error}, so it stands alone" if is_alone else f"the next tree's {error}"
        noted = {name: values[:kept] for name, values in records._asdict().items()}
        return [Batch(first, kept, first_trees(trees, kept), noted)]
