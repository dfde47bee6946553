"""The weighted median of an ensemble's trees: the lowest answer that has half of the votes at or under it.

Unlike a sum, it cannot be carried from one member to the next in a number for each row. So it is always worked
out from the first tree on, for a few rows at a time. The leaves of all trees are ranked once; a row then only
marks its leaves' ranks, and nothing is sorted for it.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Bits, Floats, Ints, Rows
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.ensembles.members import Members
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, kernel
from engine.kernels.instructions import highest_bit, lowest_bit
from engine.kernels.parallel import THREADS, in_parallel
from engine.metrics import Metric
from engine.trees.predicting import Walk, find_leaves, make_walk
from engine.trees.storage import LEAF, Trees, joined_trees

_TILE = 250  # rows. It is fixed, so that no sum over tiles depends on the members or the threads
_WALKS_PER_STEP = 2_000_000  # of one row down one tree


class Ballot(NamedTuple):
    """Some first members, with their leaves ranked by value."""

    trees: Trees
    votes: Ints  # of each tree
    ranks: Rows  # of each node that is a leaf
    ranked_answers: Floats
    ranked_votes: Ints


def votes_of(members: Members, count: int) -> Ints:
    """Each α in very small whole units, whose sums come out the same in any order. A lone tree always counts."""
    return np.asarray(np.maximum(np.round(members.record("alpha", 0, count) * 2.0**36), 1), np.int64)


def ballot_of(members: Members, count: int) -> Ballot:
    """That of all the members is kept, since both curves and the map need it."""
    if count < len(members):
        return _ranked(members, count)
    kept: Ballot | None = CACHE.find(members, Ballot)
    return kept or CACHE.put(members, Ballot, _ranked(members, count), is_spare=True)


def _ranked(members: Members, count: int) -> Ballot:
    trees = joined_trees([batch.trees for batch, _, _ in members.between(0, count)], count)
    leaves, votes = np.flatnonzero(trees.nodes["feature"] == LEAF), votes_of(members, count)
    leaves, ranks = leaves[np.argsort(trees.values[leaves, 0])], np.zeros(len(trees.nodes), np.uint32)
    ranks[leaves] = np.arange(len(leaves))
    return Ballot(
        trees, votes, ranks, trees.values[leaves, 0], np.repeat(votes, np.diff(trees.roots))[leaves]
    )


def median_steps(
    members: Members, count: int, columns: Floats, stages: int = 1
) -> Iterator[list[tuple[slice, Floats]]]:
    """A few milliseconds' tiles of rows at a time, each with its medians.

    Those are (stages, rows): after each of the last `stages` of the first `count` members.
    """
    ballot, rows = ballot_of(members, count), columns.shape[1]
    tiles = [slice(first, min(first + _TILE, rows)) for first in range(0, rows, _TILE)]
    at_once = max(THREADS, _WALKS_PER_STEP // (count * _TILE))
    for first in range(0, len(tiles), at_once):
        yield in_parallel([partial(_tile, ballot, columns, tile, stages) for tile in tiles[first:][:at_once]])


def fill_medians(members: Members, count: int, columns: Floats, scores: Floats) -> Iterator[float]:
    """Put the first members' median in `scores`, in steps short enough to abandon. Yields the share done."""
    for tiles in median_steps(members, count, columns) if count else ():
        for rows, medians in tiles:
            scores[:, rows] = medians
        yield rows.stop / columns.shape[1]


class MedianTally:
    """One metric on one set of rows, after each member so far. Its curve grows by whole passes over the rows."""

    def __init__(self, columns: Floats, cases: Dataset, metric: Metric) -> None:
        metric.check(cases)
        self._columns, self._cases, self._metric = columns, cases, metric
        self._pass: Iterator[bool] = iter(())
        self._latest = np.empty((1, 0))
        self.curves = np.empty((1, 0))

    def __len__(self) -> int:
        return self.curves.shape[1]

    def advance(self, members: Members, stop: int) -> None:
        """One step of the pass that is under way, or else of a new one that leads to `stop`."""
        if not next(self._pass, False) and stop > len(self):
            self._pass = self._steps(members, stop)
            next(self._pass)

    def scores(self) -> Floats:
        return self._latest

    def _steps(self, members: Members, stop: int) -> Iterator[bool]:
        stages, outcome, weights = stop - len(self), self._cases.outcome, self._cases.case_weights
        totals, latest = np.zeros(stages), np.empty((1, len(outcome)))
        for tiles in median_steps(members, stop, self._columns, stages):
            for rows, medians in tiles:
                losses = self._metric.case_losses(medians.ravel(), np.tile(outcome[rows], stages))
                totals += (losses.reshape(medians.shape) * weights[rows]).sum(axis=1)
                latest[0, rows] = medians[-1]
            if rows.stop == len(outcome):
                self._latest = latest
                self.curves = np.hstack([self.curves, self._metric.from_mean(totals / weights.sum())[None]])
                self.curves.flags.writeable = False
            yield True


def running_medians(answers: Floats, votes: Ints) -> Floats:
    """One case's median after each member, from each member's answer."""
    if not len(answers):
        return answers
    order, medians = np.argsort(answers), np.empty((len(answers), 1))
    ranks = np.argsort(order).astype(np.uint32).reshape(-1, 1)
    _follow_medians(ranks, votes, answers[order], votes[order], _no_marks(len(answers)), medians)
    return medians[:, 0]


def _tile(ballot: Ballot, columns: Floats, rows: slice, stages: int) -> tuple[slice, Floats]:
    size = rows.stop - rows.start
    ranks, medians = np.empty((len(ballot.votes), size), np.uint32), np.empty((stages, size))
    _fill_ranks(ballot.trees, ballot.ranks, make_walk(columns, rows), ranks)
    marks = _no_marks(len(ballot.ranked_votes))
    _follow_medians(ranks, ballot.votes, ballot.ranked_answers, ballot.ranked_votes, marks, medians)
    return rows, medians


def _no_marks(ranks: int) -> Bits:
    return np.empty(ranks // 64 + 1, np.uint64)


@kernel
def _fill_ranks(trees: Trees, leaf_ranks: Rows, walk: Walk, ranks: Rows) -> None:
    for tree in range(len(ranks)):
        find_leaves(trees, tree, walk)
        for row in range(len(walk.leaves)):
            ranks[tree, row] = leaf_ranks[walk.leaves[row]]


@kernel
def _follow_medians(
    ranks: Rows, votes: Ints, ranked_answers: Floats, ranked_votes: Ints, marks: Bits, medians: Floats
) -> None:
    """`ranks` is (trees, rows). Each tree moves a row's median by a few marked ranks at most."""
    first_stage = len(ranks) - len(medians)
    for row in range(ranks.shape[1]):
        for word in range(len(marks)):
            marks[word] = 0
        median, lead = np.uint64(ranks[0, row]), 0  # the votes at or under the median, less those over it
        for tree in range(len(ranks)):
            rank = np.uint64(ranks[tree, row])
            marks[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
            lead += votes[tree] * (2 * (rank <= median) - 1)
            if tree >= first_stage:
                median, lead = move_median(marks, marks, ranked_votes, median, lead)
                medians[np.uint64(tree - first_stage), row] = ranked_answers[median]


@inlined
def move_median(marks: Bits, mask: Bits, votes: Ints, median: np.uint64, lead: int) -> tuple[np.uint64, int]:
    """Move a marked rank to the median of those that are in both `marks` and `mask`. Also gives the lead there."""
    while lead < 0:
        median = _next_mark(marks, mask, median)
        lead += 2 * votes[median]
    while lead >= 2 * votes[median]:
        lead -= 2 * votes[median]
        median = previous_mark(marks, mask, median)
    return median, lead


@inlined
def _next_mark(marks: Bits, mask: Bits, rank: np.uint64) -> np.uint64:
    word = rank >> np.uint64(6)
    bits = marks[word] & mask[word] & (~np.uint64(1) << (rank & np.uint64(63)))
    while not bits:
        word += np.uint64(1)
        bits = marks[word] & mask[word]
    return np.uint64(64 * wide(word) + lowest_bit(bits))


@inlined
def previous_mark(marks: Bits, mask: Bits, rank: np.uint64) -> np.uint64:
    word = rank >> np.uint64(6)
    bits = marks[word] & mask[word] & ~(~np.uint64(0) << (rank & np.uint64(63)))
    while not bits:
        word -= np.uint64(1)
        bits = marks[word] & mask[word]
    return np.uint64(64 * wide(word) + highest_bit(bits))
