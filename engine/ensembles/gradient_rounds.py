"""The rounds of gradient boosting (Friedman 2001), with row subsampling (Friedman 2002).

Start from the best constant F₀. For each round:
    1. compute the pseudo-residuals r = −∂L/∂F;
    2. fit a tree to them by least squares, one for each class if there are several;
    3. give each leaf the step γ that its loss calls for;
    4. F ← F + ν γ. Under a log link, all leaves then move alike to keep the predicted total right.

Newton splits (Chen and Guestrin 2016) fit the tree to r / h with weights h, the loss's curvature, and add a
penalty λ to the weight of every leaf.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Rows
from engine.ensembles.link import ODDS, Link, fill_predictions
from engine.ensembles.loss import (
    Leaf,
    balance,
    choose_threshold,
    fill_balance_sums,
    fill_curvatures,
    fill_pseudo_residuals,
    leaf_step,
)
from engine.ensembles.losses import NEWTON_CAP
from engine.kernels.arithmetic import bits_in, exp, log, random_below, random_bits
from engine.kernels.compiled import inlined, kernel, shared
from engine.kernels.teams import Team, divided, part_of
from engine.trees.grower import STRETCH, Grower, rows_of
from engine.trees.growing import grow_tree
from engine.trees.leaves import mark_leaves
from engine.trees.predicting import Walk, add_output, find_other_leaves, part_of_walk
from engine.trees.storage import LEAF, Trees

_LEAST_CURVATURE = 1e-16  # a case without any would drop out of its tree
_FEATURE_STREAM = 2**40  # no round, so features and subsamples are drawn apart


class State(NamedTuple):
    rate: float
    l2: float
    loss: int
    parameter: float  # of the loss, or 0 to let it choose a δ
    predicts_scores: bool  # so that y − F says how much is left to fit
    is_newton: bool
    is_weighted: bool
    sample_size: int
    seed: int
    negligible: float  # a residual this small has vanished
    outcome: Floats
    case_weights: Floats
    scores: Floats  # F on the training cases
    residuals: Floats
    in_sample: Floats  # each case's weight, or 0
    targets: Floats  # r / h, for Newton splits
    weights: Floats  # that times h
    earlier: Floats  # the scores before this round; only kept for several classes
    balance_sums: Floats  # for each stretch of cases, if the loss balances
    last_loss: Floats  # one number: the training loss, as `Loss.balance` last gave it
    spare: Floats
    walk: Walk


@kernel
def boost(
    state: State, grower: Grower, first: int, trees: Trees, leaves: Rows, parameters: Floats, shifts: Floats
) -> int:
    """Run a round for each entry of `parameters` and `shifts`, and fill them in. Returns how many ran."""
    outcome, scores, residuals, outputs = state.outcome, state.scores, state.residuals, len(state.scores)
    team, size = grower.team, len(outcome)
    for round_ in range(len(parameters)):
        if state.sample_size < len(outcome):
            fill_subsample(state.seed, first + round_, state.sample_size, state.in_sample)
            for case in range(len(outcome) if state.is_weighted else 0):
                state.in_sample[case] *= state.case_weights[case]
        elif first + round_ == 0:
            _balance(team, state, -np.inf)
        parameters[round_] = state.parameter or choose_threshold(
            state.loss, outcome, scores[0], state.in_sample, state.is_weighted, state.spare
        )
        _fill_residuals(team, size, state, parameters[round_])
        if first + round_ > 0 and _have_vanished(state):
            return round_

        for output in range(outputs):
            tree = round_ * outputs + output
            targets, weights = residuals[output], state.in_sample
            if state.is_newton:
                _fill_newton_terms(team, size, state, output)
                targets, weights = state.targets, state.weights
            key = random_bits(random_bits(state.seed, _FEATURE_STREAM), (first + round_) * outputs + output)
            grow_tree(grower, targets, weights, key, trees, tree)
            _fill_steps(team, size, state, grower.nodes, grower.rows, output, parameters[round_], trees, tree)
            mark_leaves(grower, trees, tree, leaves[tree])
            _take_steps(team, size, state, trees, tree, leaves[tree], scores[output])
        # A subsample's steps may raise the training loss anyway.
        shifts[round_] = _balance(
            team, state, np.inf if state.sample_size < len(outcome) else state.last_loss[0]
        )
        if shifts[round_]:
            _shift_leaves(shifts[round_], trees, round_)
            _shift_scores(team, size, shifts[round_], scores[0])
        # Within a capped step the curvature grows by a bounded factor, which a small rate outweighs.
        if outputs > 1 and state.rate * exp(2 * state.rate * NEWTON_CAP) > 1:
            _shorten_round(
                state, trees.values[trees.roots[round_ * outputs] : trees.roots[(round_ + 1) * outputs]]
            )
    return len(parameters)


@kernel
def fill_subsample(seed: int, round_: int, size: int, in_sample: Floats) -> None:
    """Choose exactly `size` cases, without replacement (Knuth's selection sampling)."""
    key = random_bits(seed, round_)
    for case in range(len(in_sample)):
        chosen = random_below(key, case, len(in_sample) - case) < size
        in_sample[case] = np.int64(chosen).view(np.float64)  # to choose between floats would take a branch
        size -= chosen
    for case in range(len(in_sample)):
        in_sample[case] = bits_in(in_sample[case]) != 0


@divided
@shared
def _fill_residuals(part: int, parts: int, state: State, parameter: float) -> None:
    cases = part_of(len(state.outcome), part, parts)
    fill_pseudo_residuals(state.loss, state.outcome, state.scores, parameter, state.residuals, cases)


@divided
@shared
def _fill_newton_terms(part: int, parts: int, state: State, output: int) -> None:
    own = slice(*part_of(len(state.outcome), part, parts))
    residual, in_sample = state.residuals[output][own], state.in_sample[own]
    targets, weights = state.targets[own], state.weights[own]
    fill_curvatures(
        state.loss, state.outcome[own], state.scores[output][own], residual, state.parameter, weights
    )
    for case in range(len(weights)):
        curvature = max(weights[case], _LEAST_CURVATURE)
        targets[case], weights[case] = residual[case] / curvature, curvature * in_sample[case]


@inlined
def _have_vanished(state: State) -> bool:
    for output in range(len(state.scores)):
        for case in range(len(state.outcome)):
            gap = state.outcome[case] - state.scores[0, case]
            if abs(gap if state.predicts_scores else state.residuals[output, case]) > state.negligible:
                return False
    return True


@divided
@shared
def _fill_steps(
    part: int,
    parts: int,
    state: State,
    growing: NDArray[Any],
    all_rows: Rows,
    output: int,
    parameter: float,
    trees: Trees,
    tree: int,
) -> None:
    """A part takes the leaves whose middle lies in its share of the rows."""
    root, score, residual = trees.roots[tree], state.scores[output], state.residuals[output]
    weights = state.in_sample[: len(score) * state.is_weighted]
    first, stop = part_of(growing[0]["stop"], part, parts)
    for node in range(trees.roots[tree + 1] - root):
        rows, start = rows_of(growing[node], all_rows), growing[node]["start"]
        if trees.nodes[root + node]["feature"] == LEAF and first <= start + len(rows) // 2 < stop:
            leaf = Leaf(
                rows, state.outcome, score, residual, weights, parameter, state.l2, state.spare[start:]
            )
            trees.values[root + node, 0] = leaf_step(state.loss, state.rate, leaf)


@divided
@shared
def _take_steps(
    part: int, parts: int, state: State, trees: Trees, tree: int, leaves: Rows, score: Floats
) -> None:
    """The cases outside a subsample have yet to find their leaves."""
    first, stop = part_of(len(leaves), part, parts)
    if state.sample_size < len(leaves):
        find_other_leaves(trees, tree, part_of_walk(state.walk, part, first, stop), leaves[first:stop])
    add_output(trees, 0, leaves[first:stop], score[first:stop])


@inlined
def _balance(team: Team, state: State, most: float) -> float:
    sums = state.balance_sums
    if not len(sums):
        return 0.0
    _sum_for_balance(team, len(state.outcome), state)
    for stretch in range(1, len(sums)):
        for at in range(sums.shape[1]):
            sums[0, at] += sums[stretch, at]
    shift, state.last_loss[0] = balance(state.loss, sums[0], state.parameter, most)
    return float(shift)


@divided
@shared
def _sum_for_balance(part: int, parts: int, state: State) -> None:
    first, stop = part_of(len(state.balance_sums), part, parts)
    for stretch in range(first, stop):
        own = slice(stretch * STRETCH, (stretch + 1) * STRETCH)
        outcome, score, weights = state.outcome[own], state.scores[0][own], state.case_weights[own]
        spare = state.spare[2 * first * STRETCH :][: 2 * len(outcome)]
        fill_balance_sums(
            state.loss, outcome, score, weights, state.parameter, spare, state.balance_sums[stretch]
        )


@inlined
def _shift_leaves(shift: float, trees: Trees, tree: int) -> None:
    for node in range(trees.roots[tree], trees.roots[tree + 1]):
        trees.values[node, 0] += shift * (trees.nodes[node]["feature"] == LEAF)


@divided
@shared
def _shift_scores(part: int, parts: int, shift: float, scores: Floats) -> None:
    score = scores[slice(*part_of(len(scores), part, parts))]
    for case in range(len(score)):
        score[case] += shift


@inlined
def _shorten_round(state: State, values: Floats) -> None:
    """Each class's steps are safe alone, but together they can overshoot. Halve them until they do not."""
    scores, earlier = state.scores, state.earlier
    before = _softmax_loss(state, earlier)
    for _ in range(30):
        if _softmax_loss(state, scores) <= before * (1 + 1e-12) + 1e-12:
            break
        for node in range(len(values)):
            values[node, 0] /= 2
        for label in range(len(scores)):
            for case in range(scores.shape[1]):
                scores[label, case] = (scores[label, case] + earlier[label, case]) / 2
    for label in range(len(scores)):
        for case in range(scores.shape[1]):
            earlier[label, case] = scores[label, case]


@inlined
def _softmax_loss(state: State, scores: Floats) -> float:
    probabilities, loss = state.residuals, 0.0  # the round is done with its residuals
    fill_predictions(Link(ODDS, 1.0, False), scores, state.outcome, probabilities)
    for case in range(len(state.outcome)):
        loss -= state.in_sample[case] * log(max(probabilities[int(state.outcome[case]), case], 1e-300))
    return loss
