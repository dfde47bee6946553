"""The leaves of the tree that has just grown: which rows each has, and what those say."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Rows
from engine.kernels.compiled import inlined, shared
from engine.kernels.teams import divided, in_table_order, part_of
from engine.trees.grower import Grower, node_rows, rows_of
from engine.trees.recording import clear_values
from engine.trees.storage import LEAF, Trees


@shared
def mark_leaves(grower: Grower, trees: Trees, tree: int, leaves: Rows) -> None:
    """Note each training row's leaf in the tree that has just grown. A row without weight gets the root."""
    root = trees.roots[tree]
    if len(node_rows(grower, 0)) < len(leaves):
        _mark_all(grower.team, len(leaves), root, leaves)
    finished = trees.nodes[root : trees.roots[tree + 1]]
    _mark_rows(grower.team, len(leaves), grower.nodes, grower.rows, finished, root, leaves)


@divided
@shared
def _mark_all(part: int, parts: int, node: int, leaves: Rows) -> None:
    own = leaves[slice(*part_of(len(leaves), part, parts))]
    for row in range(len(own)):
        own[row] = node


@divided
@shared
def _mark_rows(
    part: int,
    parts: int,
    growing: NDArray[Any],
    all_rows: Rows,
    finished: NDArray[Any],
    root: int,
    leaves: Rows,
) -> None:
    for node in range(len(finished)):
        rows = rows_of(growing[node], all_rows)
        count = len(rows) * (finished[node]["feature"] == LEAF)
        for at in range(*part_of(count, in_table_order(rows[:count], part, parts), parts)):
            leaves[rows[np.uint64(at)]] = root + node


@inlined
def fill_leaf_means(rows: Rows, targets: Floats, weights: Floats, means: Floats) -> float:
    """The weighted mean target, or with several outputs each class's share. Returns the leaf's weight."""
    weight = total = 0.0
    clear_values(means)
    for at in range(len(rows)):
        row = rows[at]
        weight += weights[row]
        total += weights[row] * targets[row]
        if len(means) > 1:
            means[int(targets[row])] += weights[row]
    for output in range(len(means)):
        means[output] = (means[output] if len(means) > 1 else total) / weight
    return weight


@inlined
def majority(shares: Floats) -> int:
    """The class with the largest share. Ties go to the second of two classes, and the first of more."""
    if len(shares) == 1:
        return int(shares[0] >= 0.5 - 1e-12)
    largest = 0
    for label in range(len(shares)):
        if shares[label] > shares[largest] + 1e-12:
            largest = label
    return largest
