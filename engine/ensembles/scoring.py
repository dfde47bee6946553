"""Replaying stored members on a set of rows: for their scores, and for a metric after every member."""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.arithmetic import total
from engine.arrays import Bits, Floats
from engine.compiled import inlined, kernel
from engine.ensembles.link import AVERAGE, Link, fill_predictions
from engine.ensembles.members import Members
from engine.evidence.metrics import Metric, fill_case_losses
from engine.parallel import even_slices, in_parallel
from engine.trees.predicting import Router, add_tree, make_router
from engine.trees.storage import Trees, has_bit

_NO_METRIC = -1
_ALL_ROWS = np.empty((0, 0), np.uint64)


class _Block(NamedTuple):
    """Rows that are replayed together."""

    router: Router
    outcome: Floats
    scores: Floats
    members: Floats  # how many members each row has seen
    predictions: Floats
    losses: Floats


def _row_blocks(rows: int) -> list[slice]:
    # These depend on the rows alone, so that no sum depends on the number of threads.
    return even_slices(rows, min(1 + rows // 8192, max(4, rows // 65_536)))


def _make_block(columns: Floats, outcome: Floats, rows: slice, scores: Floats) -> _Block:
    count, own = rows.stop - rows.start, np.array(scores[:, rows], order="C")
    return _Block(make_router(columns, rows), outcome[rows], own, np.zeros(count), np.empty_like(own), np.empty(count))


def starting_scores(members: Members, rows: int) -> Floats:
    return np.repeat(members.start[:, None], rows, axis=1)


def add_members(members: Members, columns: Floats, scores: Floats, first: int, stop: int) -> None:
    """Add members `first` up to `stop` to `scores` (outputs, rows). Levels in `columns` are already coded."""

    def replay(rows: slice) -> None:
        block = _make_block(columns, np.empty(0), rows, scores)
        _replay_block(members, block, first, stop, _NO_METRIC, False)
        scores[:, rows] = block.scores

    in_parallel([partial(replay, rows) for rows in _row_blocks(columns.shape[1])])


class Tally:
    """One metric on one set of rows, after each member so far.

    Out of bag, a row only meets the trees that did not see it, and only counts once it has met one.
    """

    def __init__(self, members: Members, columns: Floats, outcome: Floats, metric: Metric, out_of_bag: bool) -> None:
        scores = starting_scores(members, len(outcome))
        self._blocks = [_make_block(columns, outcome, rows, scores) for rows in _row_blocks(len(outcome))]
        self._metric, self._out_of_bag = metric, out_of_bag
        self.curve = np.empty(0)

    def advance(self, members: Members, stop: int) -> None:
        if stop <= len(self.curve):
            return
        replay = partial(_replay_block, members, first=len(self.curve), stop=stop)
        tasks = [partial(replay, block, metric=self._metric.code, out_of_bag=self._out_of_bag) for block in self._blocks]
        losses, cases = sum(in_parallel(tasks), np.zeros((1, 2))).T
        mean = np.divide(losses, cases, out=np.full(len(cases), np.nan), where=cases > 0)
        self.curve = np.concatenate([self.curve, self._metric.from_mean(mean)])
        self.curve.flags.writeable = False

    def scores(self) -> Floats:
        return np.concatenate([block.scores for block in self._blocks], axis=1)


def _replay_block(members: Members, block: _Block, first: int, stop: int, metric: int, out_of_bag: bool) -> Floats:
    """For each member: the sum of the rows' losses, and how many rows count."""
    sums = np.zeros((stop - first, 2))
    for batch, start, end in members.between(first, stop):
        chosen = batch.records["out_of_bag"] if out_of_bag else _ALL_ROWS
        own = sums[batch.first + start - first :][: end - start]
        _replay(batch.trees, start, members.trees_per_member, chosen, members.link, metric, block, own)
    return sums


@kernel
def _replay(
    trees: Trees, first: int, per_member: int, chosen: Bits, link: Link, metric: int, block: _Block, sums: Floats
) -> None:
    for at in range(len(sums)):
        member = first + at
        for output in range(per_member):
            count = _list_rows(block, chosen, member, link.kind >= AVERAGE)
            add_tree(trees, member * per_member + output, block.router, count, block.scores[output:])
        if metric != _NO_METRIC:
            fill_predictions(link, block.scores, block.members, block.predictions)
            fill_case_losses(metric, block.predictions, block.outcome, 0.5, block.losses)
            counted = len(block.losses)
            for row in range(len(block.losses) if len(chosen) else 0):
                block.losses[row] *= block.members[row] > 0
                counted -= block.members[row] == 0
            sums[at, 0], sums[at, 1] = total(block.losses), counted


@inlined
def _list_rows(block: _Block, chosen: Bits, member: int, averaged: bool) -> int:
    """List the rows that meet this member, and count them."""
    rows, members = block.router.rows[0], block.members
    if len(chosen):
        count = 0
        for row in range(len(rows)):
            meets = has_bit(chosen[member], block.router.first_row + row)
            rows[np.uint64(count)], members[row] = row, members[row] + meets
            count += meets
        return count
    for row in range(len(rows)):
        rows[row] = row
    for row in range(len(rows) if averaged else 0):
        members[row] += 1
    return len(rows)
