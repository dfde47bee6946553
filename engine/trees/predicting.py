"""Sending rows down a tree. Rows travel together, so each node is read once and no branch depends on a row."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Rows
from engine.compiled import inlined, shared
from engine.trees.storage import LEAF, Trees, goes_left, has_bit


class Router(NamedTuple):
    """Some consecutive rows of a table, and the working memory to send them down trees."""

    columns: Floats  # (features, all rows), with levels already coded
    first_row: int
    rows: Rows  # (2, rows); the rows to send, counted from first_row, are put in rows[0]
    pending: Ints  # a stack of nodes: each with its half of `rows`, and its start and stop there


def make_router(columns: Floats, rows: slice) -> Router:
    count = rows.stop - rows.start
    # The smaller child goes first, so the stack never holds more than the logarithm of the rows.
    return Router(columns, rows.start, np.empty((2, count), np.uint32), np.empty((40, 4), np.int64))


@shared
def add_tree(trees: Trees, tree: int, router: Router, count: int, scores: Floats) -> None:
    """Add to `scores` (outputs, rows) the leaf values of the first `count` rows listed in `router.rows[0]`."""
    nodes, pending = trees.nodes, router.pending
    waiting = _push(pending, 0, trees.roots[tree], 0, 0, count)
    while waiting:
        waiting -= 1
        node, half, start, stop = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2], pending[waiting, 3]
        rows, left = router.rows[half, start:stop], nodes[node]["left"]
        if nodes[node]["feature"] == LEAF:
            _add_leaf(trees.values[node], rows, scores)
            continue
        values = router.columns[nodes[node]["feature"], router.first_row :]
        middle = start + send_rows(trees, node, values, rows, router.rows[1 - half, start:stop])
        if middle - start < stop - middle:
            waiting = _push(pending, waiting, left + 1, 1 - half, middle, stop)
            waiting = _push(pending, waiting, left, 1 - half, start, middle)
        else:
            waiting = _push(pending, waiting, left, 1 - half, start, middle)
            waiting = _push(pending, waiting, left + 1, 1 - half, middle, stop)


@inlined
def send_rows(trees: Trees, node: int, values: Floats, rows: Rows, children: Rows) -> int:
    """Deal the rows to the front (left) or the back (right) of `children`, and count those in front."""
    record, levels = trees.nodes[node], trees.left_levels[node]
    threshold, missing_left, is_category = record["threshold"], record["missing_left"], record["is_category"]
    front, back = 0, len(rows) - 1
    for at in range(len(rows)):
        row = rows[at]
        left = has_bit(levels, int(values[row])) if is_category else goes_left(values[row], threshold, missing_left)
        children[np.uint64(front)] = children[np.uint64(back)] = row
        front, back = front + left, back - 1 + left
    return front


@inlined
def _add_leaf(values: Floats, rows: Rows, scores: Floats) -> None:
    for output in range(len(values)):
        value, own = values[output], scores[output]
        if value != 0:
            for at in range(len(rows)):
                own[rows[at]] += value


@inlined
def _push(pending: Ints, waiting: int, node: int, half: int, start: int, stop: int) -> int:
    pending[waiting, 0], pending[waiting, 1], pending[waiting, 2], pending[waiting, 3] = node, half, start, stop
    return waiting + (stop > start)
