"""The weighted median of an ensemble's trees: the lowest answer that has half of the votes at or under it.

Unlike a sum, it cannot be carried from one member to the next in a number for each row. So it is always worked
out from the first tree on, for a few rows at a time. The leaves of all trees are ranked once; a row then only
marks its leaves' ranks, and nothing is sorted for it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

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
from engine.trees.binning import LevelBins
from engine.trees.predicting import Walk, find_leaves, make_walk
from engine.trees.storage import LEAF, Trees, joined_trees

Result = TypeVar("Result")

_TILE = 250  # rows. It is fixed, so that no sum over tiles depends on the members or the threads
_MOST_TOGETHER = 16
_WALKS_PER_CALL, _WALKS_PER_STEP = 100_000, 2_000_000  # of one row down one tree


class Ballot(NamedTuple):
    """Some first members, with their leaves ranked by value."""

    trees: Trees
    levels: LevelBins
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
        trees,
        members.levels,
        votes,
        ranks,
        trees.values[leaves, 0],
        np.repeat(votes, np.diff(trees.roots))[leaves],
    )


def _in_tiles(count: int, rows: int, work: Callable[[slice], Result]) -> Iterator[tuple[int, list[Result]]]:
    """A few milliseconds' tiles at a time, for `count` trees. Yields the rows done, and the work's results.

    With few trees, `work` is given several tiles together.
    """
    size = _TILE * max(1, min(_MOST_TOGETHER, _WALKS_PER_CALL // (count * _TILE)))
    tiles = [slice(first, min(first + size, rows)) for first in range(0, rows, size)]
    at_once = max(THREADS, _WALKS_PER_STEP // (count * size))
    for step in (tiles[first:][:at_once] for first in range(0, len(tiles), at_once)):
        yield step[-1].stop, in_parallel([partial(work, tile) for tile in step])


def fill_medians(members: Members, count: int, columns: Floats, scores: Floats) -> Iterator[float]:
    """Put the first members' median in `scores`, in steps short enough to abandon. Yields the share done."""
    if not count:
        return
    ballot = ballot_of(members, count)

    def fill(rows: slice) -> None:
        scores[:, rows] = _medians(ballot, columns, rows, 1)

    for done, _ in _in_tiles(count, columns.shape[1], fill):
        yield done / columns.shape[1]


class MedianTally:
    """One metric on one set of rows, after each member so far. Its curve grows by whole passes over the rows."""

    def __init__(self, cases: Dataset, metric: Metric) -> None:
        metric.check(cases)
        self._cases, self._metric = cases, metric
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
        ballot = ballot_of(members, stop)

        def summed_losses(rows: slice) -> Floats:
            medians = _medians(ballot, self._cases.columns, rows, stages)
            latest[0, rows] = medians[-1]
            losses = self._metric.case_losses(medians.ravel(), np.tile(outcome[rows], stages))
            by_stage = losses.reshape(medians.shape)
            by_stage *= weights[rows]
            return np.add.reduceat(by_stage, range(0, rows.stop - rows.start, _TILE), axis=1).T

        for done, sums in _in_tiles(stop, len(outcome), summed_losses):
            totals = np.vstack([totals, *sums]).cumsum(axis=0)[-1]  # one tile after another
            if done == len(outcome):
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


def _medians(ballot: Ballot, columns: Floats, rows: slice, stages: int) -> Floats:
    """As (stages, rows): after each of the ballot's last `stages` members."""
    size = rows.stop - rows.start
    ranks, medians = np.empty((len(ballot.votes), size), np.uint32), np.empty((stages, size))
    _fill_ranks(ballot.trees, ballot.ranks, make_walk(columns, ballot.levels, rows), ranks)
    marks = _no_marks(len(ballot.ranked_votes))
    _follow_medians(ranks, ballot.votes, ballot.ranked_answers, ballot.ranked_votes, marks, medians)
    return medians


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
