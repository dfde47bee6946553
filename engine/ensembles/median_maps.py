"""The weighted median over a grid, without asking every tree about every cell.

The leaves' rectangles are painted with their votes, the lowest answers first. A cell's median is the answer of the
leaf that takes it to half of all votes. Filling in the grid after every leaf would be slow, so that is done after
every few, and a cell that has got there looks back through those few.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Ints, as_floats
from engine.ensembles.median import Ballot, ballot_of
from engine.ensembles.members import Members
from engine.kernels.compiled import inlined, kernel
from engine.kernels.parallel import even_slices, in_parallel
from engine.trees.painting import MOST_LISTED_ROWS, Canvas, leaf_regions

_NEVER = 2**62  # more votes than there are


class _Sheet(NamedTuple):
    """The working memory for one background row."""

    regions: NDArray[Any]  # those that the row reaches
    corners: Ints
    column_votes: Ints
    needed: Ints  # the votes that settle each cell


def mean_medians(members: Members, count: int, canvas: Canvas) -> Floats:
    """As (y cells, x cells): each background row's median of the first members, averaged over those rows."""
    ballot, rows = ballot_of(members, count), canvas.background.shape[1]
    groups = (canvas.background[:, part] for part in even_slices(rows, math.ceil(rows / MOST_LISTED_ROWS)))
    tasks = [partial(_summed, ballot, canvas._replace(background=as_floats(group))) for group in groups]
    return np.asarray(np.sum(in_parallel(tasks), axis=0) / rows)


def _summed(ballot: Ballot, canvas: Canvas) -> Floats:
    regions = leaf_regions(canvas, ballot.trees)
    regions["leaf"] = ballot.ranks[regions["leaf"]]
    regions, (width, height) = regions.take(np.argsort(regions["leaf"])), map(len, canvas.cells)
    shapes = (height + 1, width + 1), width, (height, width)
    sheet = _Sheet(np.empty_like(regions), *(np.empty(shape, np.int64) for shape in shapes))
    half, totals = (int(ballot.votes.sum()) + 1) // 2, np.zeros((height, width))
    for row in range(canvas.background.shape[1]):
        sheet.corners.fill(0)
        sheet.needed.fill(half)
        _add_medians(regions, row, ballot.ranked_answers, ballot.ranked_votes, sheet, totals)
    return totals


@kernel
def _add_medians(
    regions: NDArray[Any], row: int, answers: Floats, votes: Ints, sheet: _Sheet, totals: Floats
) -> None:
    """Each region's leaf is its rank, and they come in that order."""
    reached, corners, count = sheet.regions, sheet.corners, 0
    for at in range(len(regions)):
        reached[count] = regions[at]
        count += (regions[at]["rows"] >> row) & 1
    few = int(1.5 * math.sqrt(count))
    for first in range(0, count, few):
        stop = min(first + few, count)
        for at in range(first, stop):
            region, vote = reached[at], votes[reached[at]["leaf"]]
            corners[region["bottom"], region["left"]] += vote
            corners[region["bottom"], region["right"]] -= vote
            corners[region["top"], region["left"]] -= vote
            corners[region["top"], region["right"]] += vote
        _settle_cells(sheet, stop, answers, votes, totals)


@inlined
def _settle_cells(sheet: _Sheet, painted: int, answers: Floats, votes: Ints, totals: Floats) -> None:
    column_votes, (height, width) = sheet.column_votes, totals.shape
    for x in range(width):
        column_votes[x] = 0
    for y in range(height):
        running = 0
        for x in range(width):
            running += sheet.corners[y, x]
            column_votes[x] += running
            surplus, at = column_votes[x] - sheet.needed[y, x], painted
            if surplus >= 0:
                while surplus >= 0:
                    at -= 1
                    region = sheet.regions[np.uint64(at)]
                    is_across = (region["left"] <= x) & (x < region["right"])
                    surplus -= votes[region["leaf"]] * (
                        is_across & (region["bottom"] <= y) & (y < region["top"])
                    )
                totals[y, x] += answers[sheet.regions[at]["leaf"]]
                sheet.needed[y, x] = _NEVER
