"""Finished trees, as flat arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined

LEAF = -1
_MOST_DENSE_OUTPUTS = 8
NODE = np.dtype(
    [
        ("threshold", np.float64),  # values up to here go left; NaN if only missing values do
        ("feature", np.int32),  # LEAF for a leaf
        ("left", np.int32),  # the right child follows the left one
        ("levels", np.int32),  # for a split on a category, its row of Trees.left_levels
        ("missing_left", np.bool_),
        ("is_category", np.bool_),
    ],
    align=True,
)


class Trees(NamedTuple):
    """Several trees, one after another. Tree t is nodes roots[t] up to roots[t + 1]."""

    roots: Ints
    nodes: NDArray[Any]
    left_levels: Bits  # (splits on categories, words): a bit for each bin that goes left
    values: Floats  # (nodes, outputs): what a leaf adds to the ensemble's scores
    # With many classes nearly all of those are 0, so `values` is one column of the others, leaf after leaf.
    value_starts: Rows = np.empty(0, np.uint32)  # where each node's begin
    value_outputs: Codes = np.empty(0, np.uint16)  # the output of each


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
    level_rows = nodes["levels"].max(initial=0) + 1 if trees.left_levels.size else 0
    shape = trees.roots[: count + 1].copy(), nodes, trees.left_levels[:level_rows].copy()
    values = trees.values[:size]
    if values.shape[1] <= _MOST_DENSE_OUTPUTS:
        return Trees(*shape, values.copy())
    leaves, outputs = np.divmod(np.flatnonzero(values != 0), values.shape[1])
    starts = np.searchsorted(leaves, np.arange(size + 1)).astype(np.uint32)
    return Trees(*shape, values[leaves, outputs].reshape(-1, 1), starts, outputs.astype(np.uint16))


def joined_trees(parts: Sequence[Trees], count: int) -> Trees:
    """The first `count` trees of several batches, as one. Their values must not be sparse."""
    sizes = [len(part.nodes) for part in parts]
    starts, level_starts = np.cumsum([0, *sizes]), np.cumsum([0, *(len(part.left_levels) for part in parts)])
    nodes = np.concatenate([part.nodes.view(np.uint8) for part in parts]).view(NODE)
    nodes["left"] += np.repeat(starts[:-1], sizes)
    nodes["levels"] += np.repeat(level_starts[:-1], sizes)
    ends = (part.roots[1:] + start for part, start in zip(parts, starts, strict=False))
    roots = np.concatenate([[0], *ends])[: count + 1]
    levels = np.concatenate([part.left_levels for part in parts])
    return Trees(roots, nodes[: roots[-1]], levels, np.concatenate([part.values for part in parts]))


def node_values(trees: Trees, first: int, stop: int, outputs: int) -> Floats:
    """The values of nodes `first` up to `stop`, as (nodes, outputs), however they are stored."""
    if not len(trees.value_starts):
        return trees.values[first:stop]
    starts, values = trees.value_starts[first : stop + 1], np.zeros((stop - first, outputs))
    nodes, entries = np.repeat(np.arange(len(values)), np.diff(starts)), slice(starts[0], starts[-1])
    values[nodes, trees.value_outputs[entries]] = trees.values[entries, 0]
    return values


def node_bytes(words: int, outputs: int) -> int:
    """At most; only a split on a category takes the words."""
    return NODE.itemsize + 8 * (-(-words // 4) + outputs)


@inlined
def is_sparse(trees: Trees) -> bool:
    return len(trees.value_starts) > 0


@inlined
def leaf_entries(trees: Trees, node: Any) -> range:
    """Where a leaf's values are in sparse trees."""
    return range(wide(trees.value_starts[node]), wide(trees.value_starts[node + 1]))


@inlined
def has_bit(bits: Bits, position: Any) -> bool:
    position = np.uint64(position)
    return bool((bits[position >> np.uint64(6)] >> (position & np.uint64(63))) & np.uint64(1))


@inlined
def goes_left(trees: Trees, node: Any, value: float) -> bool:
    """The rule of a split. A category's value is the bin of its level."""
    record = trees.nodes[node]
    if trees.left_levels.shape[1] and record["is_category"]:
        return has_bit(trees.left_levels[record["levels"]], int(value))
    return quantity_goes_left(value, record["threshold"], record["missing_left"])


@inlined
def quantity_goes_left(value: float, threshold: float, missing_left: bool) -> bool:
    return (value <= threshold) | (missing_left & (value != value))
