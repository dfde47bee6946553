"""Painting trees onto a grid over one or two features.

A leaf covers a rectangle of cells, so it only marks the corners; one running sum then fills in every tree
at once. Splits on other features partition some background rows, and a leaf counts by the share that
reaches it. That is partial dependence (Friedman 2001), computed exactly for those rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Ints, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, kernel
from engine.trees.storage import LEAF, Trees, goes_left, is_sparse, leaf_entries

NO_FEATURE = -1
MOST_LISTED_ROWS = 63
# A leaf's rectangle of cells, with a bit for each background row that reaches it.
_LEAF_REGION = np.dtype(
    [
        ("rows", np.int64),
        ("leaf", np.uint64),
        *((side, np.int32) for side in ("left", "right", "bottom", "top")),
    ]
)


class Canvas(NamedTuple):
    features: tuple[int, int]  # x and y; the second may be NO_FEATURE
    cells: tuple[Floats, Floats]  # each cell's value: rising for a quantity, any bins for a category
    background: Floats  # (features, rows), with levels already replaced by their bins
    keeps_rows_apart: bool = False  # each output gets a plane for each background row, in place of their mean


class _Region(NamedTuple):
    """The cells and the background rows that reach a node."""

    node: int
    left: int
    right: int
    bottom: int
    top: int
    first_row: int
    stop_row: int


def paint(
    canvas: Canvas, trees: Trees, first: int, stop: int, trees_per_member: int, corners: Floats
) -> None:
    """Mark trees `first` to `stop` on `corners`, which is (planes, y cells + 1, x cells + 1)."""
    _paint(
        canvas, trees, first, stop, trees_per_member, *_room(canvas, trees.roots[first : stop + 1]), corners
    )


def leaf_regions(canvas: Canvas, trees: Trees) -> NDArray[Any]:
    """What `paint` would mark, as a list. The canvas may have at most MOST_LISTED_ROWS background rows."""
    room, regions = _room(canvas, trees.roots), np.empty(len(trees.nodes), _LEAF_REGION)
    while (count := _list_regions(canvas, trees, *room, regions)) > len(regions):
        regions = np.empty(count, _LEAF_REGION)  # a category's levels can cut a leaf into many
    return regions[:count]


def _room(canvas: Canvas, roots: Ints) -> tuple[Rows, Ints]:
    """The background rows, and a stack for regions."""
    depth = int(np.diff(roots).max(initial=0)) + sum(map(len, canvas.cells)) + 3
    rows = np.arange(canvas.background.shape[1], dtype=np.uint32)
    return rows, np.empty((depth, len(_Region._fields)), np.int64)


def filled(corners: Floats) -> Floats:
    """The painted scores, as (planes, y cells, x cells)."""
    planes, height, width = corners.shape
    scores = np.empty((planes, height - 1, width - 1))
    _fill(corners, scores)
    return scores


@kernel
def _paint(
    canvas: Canvas,
    trees: Trees,
    first: int,
    stop: int,
    per_member: int,
    rows: Rows,
    pending: Ints,
    corners: Floats,
) -> None:
    for tree in range(first, stop):
        waiting = _push_root(canvas, trees.roots[tree], pending)
        while waiting:
            region, waiting = _next_leaf(canvas, trees, rows, pending, waiting)
            _mark_leaf(canvas, trees, region, tree % per_member, rows, corners)


@kernel
def _list_regions(canvas: Canvas, trees: Trees, rows: Rows, pending: Ints, regions: NDArray[Any]) -> int:
    """Returns how many there are, even if they do not all fit."""
    count = 0
    for tree in range(len(trees.roots) - 1):
        waiting = _push_root(canvas, trees.roots[tree], pending)
        while waiting:
            region, waiting = _next_leaf(canvas, trees, rows, pending, waiting)
            listed, count = regions[min(count, len(regions) - 1)], count + 1
            listed["leaf"], listed["left"], listed["right"] = region.node, region.left, region.right
            listed["bottom"], listed["top"], listed["rows"] = region.bottom, region.top, 0
            for at in range(region.first_row, region.stop_row):
                listed["rows"] |= 1 << wide(rows[at])
    return count


@inlined
def _push_root(canvas: Canvas, root: int, pending: Ints) -> int:
    width, height, rows = len(canvas.cells[0]), len(canvas.cells[1]), canvas.background.shape[1]
    return _push(pending, 0, _Region(root, 0, width, 0, height, 0, rows))


@inlined
def _next_leaf(canvas: Canvas, trees: Trees, rows: Rows, pending: Ints, waiting: int) -> tuple[_Region, int]:
    """Split the regions on the stack until a leaf's comes off it. Also returns how many still wait."""
    while True:
        waiting -= 1
        node, left, right, bottom, top, first_row, stop_row = pending[waiting]
        region = _Region(node, left, right, bottom, top, first_row, stop_row)
        feature, child = trees.nodes[node]["feature"], wide(trees.nodes[node]["left"])
        if feature == LEAF:
            return region, waiting
        if feature == canvas.features[0] or feature == canvas.features[1]:
            waiting = _split_cells(canvas, trees, region, pending, waiting)
        else:
            middle = first_row + _partition(trees, node, canvas.background[feature], rows[first_row:stop_row])
            waiting = _push(pending, waiting, _Region(child, left, right, bottom, top, first_row, middle))
            waiting = _push(pending, waiting, _Region(child + 1, left, right, bottom, top, middle, stop_row))


@inlined
def _split_cells(canvas: Canvas, trees: Trees, region: _Region, pending: Ints, waiting: int) -> int:
    """Hand each run of cells that go the same way to its child."""
    node, left, right, bottom, top, first_row, stop_row = region
    record = trees.nodes[node]
    is_x = record["feature"] == canvas.features[0]
    cells, start, stop = (canvas.cells[0], left, right) if is_x else (canvas.cells[1], bottom, top)
    while start < stop:
        is_left, end = goes_left(trees, node, cells[start]), start + 1
        if not record["is_category"]:
            end = _first_above(cells, start, stop, record["threshold"]) if is_left else stop
        left, right, bottom, top = (start, end, bottom, top) if is_x else (left, right, start, end)
        child = _Region(wide(record["left"] + 1 - is_left), left, right, bottom, top, first_row, stop_row)
        waiting, start = _push(pending, waiting, child), end
    return waiting


@inlined
def _partition(trees: Trees, node: int, values: Floats, rows: Rows) -> int:
    """Move the rows that go left to the front, and count them."""
    front = 0
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[front] = rows[front], row
        front += goes_left(trees, node, values[row])
    return front


@inlined
def _first_above(cells: Floats, low: int, high: int, threshold: float) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if cells[middle] <= threshold else (low, middle)
    return low


@inlined
def _push(pending: Ints, waiting: int, region: _Region) -> int:
    """A region that no background row reaches is dropped."""
    for at in range(len(region)):
        pending[waiting, at] = region[at]
    return waiting + (region.stop_row > region.first_row)


@inlined
def _mark_leaf(
    canvas: Canvas, trees: Trees, region: _Region, first_output: int, rows: Rows, corners: Floats
) -> None:
    node, reached = region.node, rows[region.first_row : region.stop_row]
    for entry in leaf_entries(trees, node) if is_sparse(trees) else range(trees.values.shape[1]):
        if is_sparse(trees):
            output, value = wide(trees.value_outputs[entry]), trees.values[entry, 0]
        else:
            output, value = first_output + entry, trees.values[node, entry]
        if canvas.keeps_rows_apart:
            for at in range(len(reached)):
                _mark(value, region, corners[output * len(rows) + reached[at]])
        else:
            _mark(value * (len(reached) / len(rows)), region, corners[output])


@inlined
def _mark(value: float, region: _Region, corners: Floats) -> None:
    corners[region.bottom, region.left] += value
    corners[region.bottom, region.right] -= value
    corners[region.top, region.left] -= value
    corners[region.top, region.right] += value


@kernel
def _fill(corners: Floats, scores: Floats) -> None:
    for output in range(len(scores)):
        for y in range(scores.shape[1]):
            running = 0.0
            for x in range(scores.shape[2]):
                running += corners[output, y, x]
                scores[output, y, x] = running + (scores[output, y - 1, x] if y else 0.0)
