"""Replaying stored members on a set of rows: for their scores, and for a metric after every member."""

import math
from collections.abc import Generator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.auc import misranked_shares
from engine.common.arrays import Bits, Floats, Rows
from engine.data.dataset import Dataset
from engine.ensembles.link import AVERAGE, ODDS, SUM, Link, fill_predictions, least_score_for
from engine.ensembles.median import fill_medians
from engine.ensembles.members import Members
from engine.kernels.arithmetic import total
from engine.kernels.compiled import inlined, kernel
from engine.kernels.parallel import even_slices, in_parallel
from engine.metrics import AUC, ERROR, Measure, Metric, fill_case_losses
from engine.trees.predicting import Walk, add_leaves, find_leaves, find_other_leaves, make_walk
from engine.trees.storage import Trees, has_bit, is_sparse, leaf_entries

_WALKS_PER_STEP = 1_000_000  # of one row down one tree
_RANKED_AT_ONCE = 30_000  # probabilities; so few stay in the processor's cache
_NO_METRIC = -1
_NO_CASES = np.empty(0)
_NO_BAGS = np.empty((0, 0), np.uint64)
EVERY_MEMBER, OUT_OF_BAG = 0, 1


class _Sums(NamedTuple):
    """Some rows' scores, summed over every member and perhaps also out of bag."""

    rows: slice
    scores: Floats  # (sums, outputs, rows)
    members: Floats  # (sums, rows): how many members are in each sum


class _Block(NamedTuple):
    """Those sums, with the working memory to replay members on their rows."""

    walk: Walk
    outcome: Floats
    weights: Floats  # empty if all are 1
    scores: Floats
    members: Floats
    predictions: Floats
    losses: Floats


def _row_blocks(rows: int) -> list[slice]:
    # These depend on the rows alone, so that no sum depends on the number of threads.
    return even_slices(rows, max(min(2, 1 + rows // 8192), rows // 25_000))


def _start_sums(rows: slice, scores: Floats, sums: int) -> _Sums:
    return _Sums(
        rows, np.repeat(scores[None, :, rows], sums, axis=0), np.zeros((sums, rows.stop - rows.start))
    )


def _make_block(members: Members, columns: Floats, outcome: Floats, weights: Floats, sums: _Sums) -> _Block:
    spare = np.empty_like(sums.scores[0]), np.empty_like(sums.members[0])
    cases = outcome[sums.rows], weights[sums.rows]
    return _Block(make_walk(columns, members.levels, sums.rows), *cases, sums.scores, sums.members, *spare)


def constant_scores(members: Members, rows: int) -> Floats:
    """The scores before any member, as a view that takes no memory and cannot be changed."""
    return np.broadcast_to(members.start[:, None], (len(members.start), rows))


def starting_scores(members: Members, rows: int) -> Floats:
    return constant_scores(members, rows).copy()


def predict_in_steps(members: Members, count: int, columns: Floats) -> Generator[float, None, Floats]:
    """In steps short enough to abandon: yields the share done, and returns the first members' predictions."""
    scores = starting_scores(members, columns.shape[1])
    if not members.link.is_sum:
        yield from fill_medians(members, count, columns, scores)
        return scores
    step = max(1, _WALKS_PER_STEP // (columns.shape[1] * members.trees_per_member))
    for first in range(0, count, step):
        yield first / count
        add_members(members, columns, scores, first, min(first + step, count))
    return members.link.predictions(scores, count)


def add_members(members: Members, columns: Floats, scores: Floats, first: int, stop: int) -> None:
    """Take `scores` (outputs, rows) from `first` members on to `stop`."""
    if not members.link.is_sum:
        list(fill_medians(members, stop, columns, scores))
        return

    def replay(rows: slice) -> None:
        block = _make_block(members, columns, _NO_CASES, _NO_CASES, _start_sums(rows, scores, 1))
        _replay_block(members, block, first, stop, None)
        scores[:, rows] = block.scores[EVERY_MEMBER]

    in_parallel([partial(replay, rows) for rows in _row_blocks(columns.shape[1])])


class Tally:
    """One metric on one set of rows, after each member so far.

    Out of bag, a row only meets the trees that did not see it, and only counts once it has met one.
    """

    def __init__(self, members: Members, cases: Dataset, metric: Metric, out_of_bag: bool) -> None:
        metric.check(cases)
        scores, sums = constant_scores(members, len(cases)), 1 + out_of_bag
        self._sums = [_start_sums(rows, scores, sums) for rows in _row_blocks(len(cases))]
        self._columns, self._outcome, self._metric = cases.columns, cases.outcome, metric
        self._weights = cases.case_weights if cases.is_weighted else _NO_CASES
        self.curves = np.empty((sums, 0))

    def __len__(self) -> int:
        return self.curves.shape[1]

    def advance(self, members: Members, stop: int) -> None:
        blocks = [
            _make_block(members, self._columns, self._outcome, self._weights, sums) for sums in self._sums
        ]

        def replay(stop: int) -> list[Floats]:
            span = len(self), stop, self._metric
            return in_parallel([partial(_replay_block, members, block, *span) for block in blocks])

        if self._metric.code != AUC:
            losses, cases = np.sum(replay(stop), axis=0).T
            mean = np.divide(losses, cases, out=np.full(cases.shape, np.nan), where=cases > 0)
            self._extend(self._metric.from_mean(mean))
            return
        while len(self) < stop:  # AUC ranks all rows together, so no block can add up a part of it
            at_once = math.ceil(_RANKED_AT_ONCE / len(self._outcome))
            chances = np.concatenate(replay(min(stop, len(self) + at_once)), axis=2)
            weights = self._weights if len(self._weights) else None
            self._extend(misranked_shares(chances, self._outcome == 1, weights).T)

    def _extend(self, scores: Floats) -> None:
        self.curves = np.concatenate([self.curves, scores], axis=1)
        self.curves.flags.writeable = False

    def scores(self) -> Floats:
        return np.concatenate([sums.scores[EVERY_MEMBER] for sums in self._sums], axis=1)


def _replay_block(members: Members, block: _Block, first: int, stop: int, metric: Metric | None) -> Floats:
    """For each member and each of the block's sums: the total of the rows' weighted losses, and of their weights.

    For AUC it gives each row's probability instead, which out of bag is NaN until the row has met a tree.
    """
    measure, link = metric.measure if metric else Measure(_NO_METRIC), members.link
    if measure.code == ERROR and link.kind == ODDS and len(members.start) == 1:  # a call needs no probability
        measure, link = measure._replace(parameter=least_score_for(link, measure.parameter)), Link(SUM)
    totals = np.zeros((stop - first, len(block.scores), len(block.losses) if measure.code == AUC else 2))
    for batch, start, end in members.between(first, stop):
        bags = batch.records.get("out_of_bag", _NO_BAGS)
        batch_totals = totals[batch.first + start - first :][: end - start]
        _replay(
            batch.trees,
            batch.leaves,
            start,
            members.trees_per_member,
            bags,
            link,
            measure,
            block,
            batch_totals,
        )
    return totals


@kernel
def _replay(
    trees: Trees,
    leaves: Rows,
    first: int,
    per_member: int,
    bags: Bits,
    link: Link,
    measure: Measure,
    block: _Block,
    totals: Floats,
) -> None:
    for at in range(len(totals)):
        for output in range(per_member):
            tree = (first + at) * per_member + output
            if len(leaves):
                _take_leaves(trees, tree, leaves[tree, block.walk.first_row :], block.walk)
            else:
                find_leaves(trees, tree, block.walk)
            add_leaves(trees, block.walk.leaves, block.scores[EVERY_MEMBER][output:])
        for row in range(len(block.losses) if link.kind >= AVERAGE else 0):
            block.members[EVERY_MEMBER, row] += 1
        if len(block.scores) > OUT_OF_BAG:
            _add_out_of_bag(trees, bags[first + at], block)

        for kind in range(len(block.scores) if measure.code != _NO_METRIC else 0):
            predictions = block.scores[kind]
            if link.kind != SUM or link.is_mirrored:
                fill_predictions(link, predictions, block.members[kind], block.predictions)
                predictions = block.predictions
            if measure.code == AUC:
                for row in range(len(block.losses)):
                    has_met = kind != OUT_OF_BAG or block.members[kind, row] > 0
                    totals[at, kind, row] = predictions[0, row] if has_met else np.nan
            else:
                fill_case_losses(measure, predictions, block.outcome, block.losses)
                totals[at, kind, 0], totals[at, kind, 1] = _sum_losses(block, kind)


@inlined
def _take_leaves(trees: Trees, tree: int, reached: Rows, walk: Walk) -> None:
    root, unseen = np.uint32(trees.roots[tree]), False
    for row in range(len(walk.leaves)):
        walk.leaves[row] = reached[row]
        unseen |= reached[row] == root
    if unseen:
        find_other_leaves(trees, tree, walk, walk.leaves)


@inlined
def _sum_losses(block: _Block, kind: int) -> tuple[float, float]:
    members, losses, weights = block.members[kind], block.losses, block.weights
    for row in range(len(weights)):
        losses[row] *= weights[row]
    if kind != OUT_OF_BAG:
        return total(losses), total(weights) if len(weights) else 1.0 * len(losses)
    for row in range(len(losses)):
        losses[row] *= members[row] > 0
    summed = total(losses)
    for row in range(len(losses)):
        losses[row] = (members[row] > 0) * (weights[row] if len(weights) else 1.0)
    return summed, total(losses)


@inlined
def _add_out_of_bag(trees: Trees, unseen: Bits, block: _Block) -> None:
    leaves, members, is_out = block.walk.leaves, block.members[OUT_OF_BAG], block.losses
    for row in range(len(leaves)):
        is_out[row] = has_bit(unseen, block.walk.first_row + row)
        members[row] += is_out[row]
    for row in range(len(leaves) if is_sparse(trees) else 0):
        for entry in leaf_entries(trees, leaves[row]):
            block.scores[OUT_OF_BAG, trees.value_outputs[entry], row] += is_out[row] * trees.values[entry, 0]
    for output in range(0 if is_sparse(trees) else trees.values.shape[1]):
        scores = block.scores[OUT_OF_BAG, output]
        for row in range(len(leaves)):
            scores[row] += is_out[row] * trees.values[leaves[row], output]
