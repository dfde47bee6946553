"""Finished trees, as flat arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Floats, Ints
from engine.kernels.compiled import inlined

LEAF = -1
NODE = np.dtype(
    [
        ("threshold", np.float64),  # values up to here go left; NaN if only missing values do
        ("feature", np.int32),  # LEAF for a leaf
        ("left", np.int32),  # the right child follows the left one
        ("missing_left", np.bool_),
        ("is_category", np.bool_),
    ],
    align=True,
)


class Trees(NamedTuple):
    """Several trees, one after another. Tree t is nodes roots[t] up to roots[t + 1]."""

    roots: Ints
    nodes: NDArray[Any]
    left_levels: Bits  # (nodes, words): for a split on a category, a bit for each code that goes left
    values: Floats  # (nodes, outputs): what a leaf adds to the ensemble's scores


def room_for_trees(count: int, nodes_each: int, words: int, outputs: int) -> Trees:
    size = count * nodes_each
    return Trees(
        np.zeros(count + 1, np.int64),
        np.empty(size, NODE),
        np.empty((size, words), np.uint64),
        np.empty((size, outputs)),
    )


def first_trees(trees: Trees, count: int) -> Trees:
    """A copy of the first trees, without the room that they left unused."""
    size = trees.roots[count]
    # numpy copies records field by field, but raw bytes at once.
    nodes = trees.nodes[:size].view(np.uint8).copy().view(NODE)
    return Trees(
        trees.roots[: count + 1].copy(), nodes, trees.left_levels[:size].copy(), trees.values[:size].copy()
    )


def node_bytes(words: int, outputs: int) -> int:
    return NODE.itemsize + 8 * (words + outputs)


@inlined
def has_bit(bits: Bits, position: Any) -> bool:
    position = np.uint64(position)
    return bool((bits[position >> np.uint64(6)] >> (position & np.uint64(63))) & np.uint64(1))


@inlined
def goes_left(trees: Trees, node: Any, value: float) -> bool:
    """The rule of a split. A category's value is the code of its level."""
    record = trees.nodes[node]
    if trees.left_levels.shape[1] and record["is_category"]:
        return has_bit(trees.left_levels[node], int(value))
    return quantity_goes_left(value, record["threshold"], record["missing_left"])


@inlined
def quantity_goes_left(value: float, threshold: float, missing_left: bool) -> bool:
    return (value <= threshold) | (missing_left & (value != value))
