"""Painting trees onto a grid over one or two features.

A leaf covers a rectangle of cells, so it only marks the corners; one running sum then fills in every tree
at once. Splits on other features deal out some background rows, and a leaf counts by the share that
reaches it. That is partial dependence (Friedman 2001), computed exactly for those rows.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Ints, Rows
from engine.kernels.compiled import inlined, kernel
from engine.trees.storage import LEAF, Trees, goes_left

NO_FEATURE = -1


class Canvas(NamedTuple):
    features: tuple[int, int]  # across and up; the second may be NO_FEATURE
    cells: tuple[Floats, Floats]  # each cell's value: rising for a quantity, any codes for a category
    background: Floats  # (features, rows), with levels already coded


def paint(
    canvas: Canvas, trees: Trees, first: int, stop: int, trees_per_member: int, corners: Floats
) -> None:
    """Mark trees `first` to `stop` on `corners`, which is (outputs, cells up + 1, cells across + 1)."""
    largest = int(np.diff(trees.roots[first : stop + 1]).max(initial=0))
    pending = np.empty((largest + sum(corners.shape), 7), np.int64)
    rows = np.arange(canvas.background.shape[1], dtype=np.uint32)
    _paint(canvas, trees, first, stop, trees_per_member, rows, pending, corners)


def filled(corners: Floats) -> Floats:
    """The painted scores, as (outputs, cells up, cells across)."""
    outputs, up, across = corners.shape
    scores = np.empty((outputs, up - 1, across - 1))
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
    # An entry of `pending` is a node, its cells across and up (from, to), and its background rows (from, to).
    for tree in range(first, stop):
        whole = (trees.roots[tree], 0, len(canvas.cells[0]), 0, len(canvas.cells[1]), 0, len(rows))
        waiting = _push(pending, 0, whole, whole[0], 1, 0, whole[2])
        while waiting:
            waiting -= 1
            top = pending[waiting]
            box = (top[0], top[1], top[2], top[3], top[4], top[5], top[6])
            node, feature, left = box[0], trees.nodes[box[0]]["feature"], trees.nodes[box[0]]["left"]
            if feature == LEAF:
                _mark(trees.values[node], (box[6] - box[5]) / len(rows), box, corners[tree % per_member :])
            elif feature == canvas.features[0] or feature == canvas.features[1]:
                axis = int(feature != canvas.features[0])
                waiting = _split_cells(trees, canvas.cells[axis], 1 + 2 * axis, box, pending, waiting)
            else:
                middle = box[5] + _deal(trees, node, canvas.background[feature], rows[box[5] : box[6]])
                waiting = _push(pending, waiting, box, left, 5, box[5], middle)
                waiting = _push(pending, waiting, box, left + 1, 5, middle, box[6])


@inlined
def _split_cells(
    trees: Trees, cells: Floats, side: int, box: tuple[int, ...], pending: Ints, waiting: int
) -> int:
    """Hand each run of cells that go the same way to its child."""
    record, start, stop = trees.nodes[box[0]], box[side], box[side + 1]
    while start < stop:
        left, end = goes_left(trees, box[0], cells[start]), start + 1
        if not record["is_category"]:
            end = _first_above(cells, start, stop, record["threshold"]) if left else stop
        waiting = _push(pending, waiting, box, record["left"] + 1 - left, side, start, end)
        start = end
    return waiting


@inlined
def _deal(trees: Trees, node: int, values: Floats, rows: Rows) -> int:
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
def _push(
    pending: Ints, waiting: int, box: tuple[int, ...], node: int, side: int, start: int, stop: int
) -> int:
    """Queue a child: its parent's box with one side narrowed. An empty one is dropped."""
    for at in range(len(box)):
        pending[waiting, at] = box[at]
    pending[waiting, 0], pending[waiting, side], pending[waiting, side + 1] = node, start, stop
    return waiting + (stop > start)


@inlined
def _mark(values: Floats, share: float, box: tuple[int, ...], corners: Floats) -> None:
    for output in range(len(values)):
        value = values[output] * share
        corners[output, box[3], box[1]] += value
        corners[output, box[3], box[2]] -= value
        corners[output, box[4], box[1]] -= value
        corners[output, box[4], box[2]] += value


@kernel
def _fill(corners: Floats, scores: Floats) -> None:
    for output in range(len(scores)):
        for up in range(scores.shape[1]):
            running = 0.0
            for across in range(scores.shape[2]):
                running += corners[output, up, across]
                scores[output, up, across] = running + (scores[output, up - 1, across] if up else 0.0)
