"""The weighted median over a grid, without asking every tree about every cell.

The leaves' rectangles are ranked by their answers, and a line of cells sweeps up the grid. Each of its cells keeps
its median. Where the line enters or leaves a rectangle, the votes shift, and a median moves by a few ranks at most.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Floats, Ints, as_floats
from engine.ensembles.median import Ballot, ballot_of, move_median, previous_mark
from engine.ensembles.members import Members
from engine.kernels.compiled import inlined, kernel
from engine.kernels.parallel import even_slices, in_parallel
from engine.trees.painting import MOST_LISTED_ROWS, Canvas, leaf_regions
from engine.trees.storage import has_bit

_NO_EDGE = -1


class _Sheet(NamedTuple):
    """The working memory for one background row. A region's rank counts only those that the row reaches."""

    regions: NDArray[Any]
    answers: Floats
    votes: Ints
    in_column: Bits  # (x cells + 1, words): a bit for each region that the column crosses
    on_line: Bits  # the same for the sweeping line
    first_edges: Ints  # on each line. An edge is twice its region's rank, plus 1 for the top
    next_edges: Ints  # on the same line
    medians: Ints  # the rank in each column
    leads: Ints  # the votes at or under it, less those over it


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
    count, words, totals = len(regions), len(regions) // 64 + 1, np.zeros((height, width))
    sheet = _Sheet(
        np.empty_like(regions),
        np.empty(count),
        np.empty(count, np.int64),
        np.empty((width + 1, words), np.uint64),
        np.empty(words, np.uint64),
        *(np.empty(size, np.int64) for size in (height + 1, 2 * count, width, width)),
    )
    _add_medians(
        regions, canvas.background.shape[1], ballot.ranked_answers, ballot.ranked_votes, sheet, totals
    )
    return totals


@kernel
def _add_medians(
    regions: NDArray[Any], rows: int, answers: Floats, votes: Ints, sheet: _Sheet, totals: Floats
) -> None:
    """Each region's leaf is its rank, and they come in that order."""
    for row in range(rows):
        count = 0
        for at in range(len(regions)):
            sheet.regions[count] = regions[at]
            count += (regions[at]["rows"] >> row) & 1
        _lay_out(sheet, count, answers, votes)
        for y in range(len(totals)):
            edge = sheet.first_edges[y]
            while edge != _NO_EDGE:
                _cross_edge(sheet, edge)
                edge = sheet.next_edges[edge]
            for x in range(totals.shape[1]):
                totals[y, x] += sheet.answers[_settle_median(sheet, x)]


@inlined
def _lay_out(sheet: _Sheet, count: int, answers: Floats, votes: Ints) -> None:
    """Put the line under the grid, where it meets no region."""
    in_column, words = sheet.in_column, count // 64 + 1
    for y in range(len(sheet.first_edges)):
        sheet.first_edges[y] = _NO_EDGE
    for x in range(len(in_column)):
        for word in range(words):
            in_column[x, word] = 0
    for word in range(words):
        sheet.on_line[word] = 0
    for rank in range(count):
        region = sheet.regions[rank]
        sheet.answers[rank], sheet.votes[rank] = answers[region["leaf"]], votes[region["leaf"]]
        _flip(in_column[region["left"]], rank)
        _flip(in_column[region["right"]], rank)
        for edge, y in ((2 * rank, region["bottom"]), (2 * rank + 1, region["top"])):
            sheet.next_edges[edge], sheet.first_edges[y] = sheet.first_edges[y], edge
    for x in range(len(sheet.medians)):
        sheet.medians[x], sheet.leads[x] = count // 2, 0
        for word in range(words):
            in_column[x + 1, word] ^= in_column[x, word]


@inlined
def _flip(bits: Bits, position: int) -> None:
    bits[position >> 6] ^= np.uint64(1) << np.uint64(position & 63)


@inlined
def _cross_edge(sheet: _Sheet, edge: int) -> None:
    rank = edge >> 1
    region, vote = sheet.regions[rank], -sheet.votes[rank] if edge & 1 else sheet.votes[rank]
    _flip(sheet.on_line, rank)
    medians, leads = sheet.medians[region["left"] :], sheet.leads[region["left"] : region["right"]]
    for x in range(len(leads)):
        leads[x] += vote if rank <= medians[x] else -vote


@inlined
def _settle_median(sheet: _Sheet, x: int) -> np.uint64:
    in_column, median, lead = sheet.in_column[x], np.uint64(sheet.medians[x]), sheet.leads[x]
    if lead >= 0 and not (has_bit(sheet.on_line, median) & has_bit(in_column, median)):
        median = previous_mark(sheet.on_line, in_column, median)  # its region is not in this cell
    median, sheet.leads[x] = move_median(sheet.on_line, in_column, sheet.votes, median, lead)
    sheet.medians[x] = median
    return median
