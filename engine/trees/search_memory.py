"""The working memory of a split search."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows, aligned_zeros
from engine.kernels.compiled import view
from engine.kernels.teams import APART
from engine.kernels.vectors import WIDTH


class Search(NamedTuple):
    """In a Grower, each array has a row for each thread."""

    sums: Floats  # (blocks, slots × lanes): for one feature
    left: Floats  # in the same shape: the sums on the left of each cut
    gains: Floats
    is_in_node: NDArray[np.uint8]  # for each row of a table with exact splits; zero between uses
    few_rows: Rows  # a vector's worth
    # In a small node, only the bins in use get a slot.
    bins: Codes  # the bin in each slot
    row_bins: Codes  # that of each row
    marks: Bits  # a bit for each bin in use; zero between uses
    occupied: Bits  # a copy of the latest marks
    slots_before: Ints  # the bits in the words before each of those
    # For a category.
    levels_used: Codes
    level_order: Codes
    level_means: Floats


def make_searches(threads: int, blocks: int, lanes: int, bins: int) -> Search:
    slots = bins + APART - bins % WIDTH  # whole vectors, and room for one that starts at the last bin
    sums, left = aligned_zeros(2, threads, blocks, slots * lanes)
    gains, level_means = aligned_zeros(2, threads, slots)
    slot_bins, row_bins, levels_used, level_order = np.empty((4, threads, slots + 4 * APART), np.uint16)
    marks, occupied = np.zeros((2, threads, bins // 64 + APART), np.uint64)
    return Search(
        sums=sums,
        left=left,
        gains=gains,
        is_in_node=np.zeros((threads, slots + 4 * APART), np.uint8),
        few_rows=np.empty((threads, WIDTH + 2 * APART), np.uint32),
        bins=slot_bins,
        row_bins=row_bins,
        marks=marks,
        occupied=occupied,
        slots_before=np.empty(marks.shape, np.int64),
        levels_used=levels_used,
        level_order=level_order,
        level_means=level_means,
    )


@view
def search_of(searches: Search, thread: int) -> Search:
    at = np.uint64(thread)
    return Search(
        searches.sums[at],
        searches.left[at],
        searches.gains[at],
        searches.is_in_node[at],
        searches.few_rows[at],
        searches.bins[at],
        searches.row_bins[at],
        searches.marks[at],
        searches.occupied[at],
        searches.slots_before[at],
        searches.levels_used[at],
        searches.level_order[at],
        searches.level_means[at],
    )
