"""A model's trees as its file holds them, in a form that docs/file-format.md fixes whatever the engine's own may be.

Kernels check no bounds, so a record accepts only trees in which every row ends in a leaf of its own tree.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from engine.common.arrays import Ints, as_floats
from engine.data.dataset import MAX_CLASSES
from engine.ensembles import link
from engine.ensembles.members import Batch, Members
from engine.saving.archive import require
from engine.saving.records import ByteArray, FloatArray, require_shape
from engine.trees.binning import LevelBins
from engine.trees.storage import LEAF, NODE, Trees, room_for_trees

IndexArray = np.ndarray[Any, np.dtype[np.int32]]
Combination = Literal["sum", "exponential", "odds", "mean", "share", "median"]

_LINKS: dict[Combination, int] = {
    "sum": link.SUM,
    "exponential": link.LOG,
    "odds": link.ODDS,
    "mean": link.AVERAGE,
    "share": link.SHARE,
    "median": link.MEDIAN,
}
_LARGEST, _MOST_WEIGHT = 1e100, 2**24  # so that no sum overflows
_MOST_MEMBERS, _MOST_NODES, _MOST_DENSE_OUTPUTS = 10_000, 2**31 - 1, 8
_Bounded = Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]


class TreesRecord(Struct):
    combination: Combination
    constant: _Bounded
    ties_go_first: bool
    start: Annotated[list[_Bounded], Meta(min_length=1, max_length=MAX_CLASSES)]
    trees_per_member: Annotated[int, Meta(ge=1)]
    weights: FloatArray  # of each tree in a median; otherwise empty
    sizes: IndexArray  # for each tree
    features: IndexArray  # for each node; -1 for a leaf
    left: IndexArray  # for each split, counted from its tree's root; the right child follows
    thresholds: FloatArray  # for each split on a quantity
    missing_left: ByteArray
    left_groups: ByteArray  # for each split on a category, a row of bits
    value_counts: ByteArray  # for each leaf: how many of its values are not 0
    value_outputs: ByteArray  # for each of those
    values: FloatArray

    def __post_init__(self) -> None:
        require(self.trees_per_member in (1, len(self.start)), "trees_per_member", "does not suit the start")
        self._check_sizes()
        self._check_children()
        self._check_values()
        require_shape(self.weights, "weights", len(self.sizes) * (self.combination == "median"))
        are_usable = (self.weights >= 0).all() and self.weights.max(initial=0) < _MOST_WEIGHT
        require(are_usable and self.weights.sum() < _MOST_WEIGHT, "weights", "holds an impossible weight")

    @property
    def count(self) -> int:
        return len(self.sizes) // self.trees_per_member

    @property
    def width(self) -> int:
        """How many values a leaf has."""
        return len(self.start) // self.trees_per_member

    @property
    def roots(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.sizes, dtype=np.int64)])

    def left_nodes(self) -> Ints:
        """Each split's left child, counted from the first node of all."""
        return np.repeat(self.roots[:-1], self.sizes // 2) + self.left

    def check_features(self, is_category: Sequence[bool], groups: int) -> None:
        """`groups` is the most that any category has."""
        require((self.features < len(is_category)).all(), "features", "refers to no feature")
        categories = int(np.array(is_category)[self.features[self.features >= 0]].sum())
        require_shape(self.left_groups, "left_groups", categories, -(-groups // 8))
        for name in ("thresholds", "missing_left"):
            require_shape(getattr(self, name), name, len(self.left) - categories)

    def _check_sizes(self) -> None:
        require_shape(self.sizes, "sizes", self.sizes.size)
        is_whole = len(self.sizes) % self.trees_per_member == 0 and self.count <= _MOST_MEMBERS
        require(is_whole, "sizes", f"must hold up to {_MOST_MEMBERS:,} whole members")
        require(((self.sizes > 0) & (self.sizes % 2 == 1)).all(), "sizes", "holds an impossible size")
        require_shape(self.features, "features", min(int(self.roots[-1]), _MOST_NODES))
        require((self.features >= -1).all(), "features", "refers to no feature")

    def _check_children(self) -> None:
        """Children come after their parent and within its tree, and every node but a root is one split's child."""
        splits, roots, each = np.flatnonzero(self.features >= 0), self.roots, self.sizes // 2
        found = np.diff(np.searchsorted(splits, roots))
        require(np.array_equal(found, each), "features", "has too few or many leaves")
        require_shape(self.left, "left", len(splits))
        left = self.left_nodes()
        is_within = (left > splits) & (left + 1 < np.repeat(roots[1:], each))
        require(is_within.all(), "left", "leads backwards, or out of its tree")
        is_reached = np.zeros(len(self.features), np.bool_)
        is_reached[roots[:-1]] = is_reached[left] = is_reached[left + 1] = True
        require(is_reached.all(), "left", "gives a node two parents")

    def _check_values(self) -> None:
        require_shape(self.value_counts, "value_counts", len(self.features) - len(self.left))
        require((self.value_counts <= self.width).all(), "value_counts", "gives a leaf too many values")
        for name in ("value_outputs", "values"):
            require_shape(getattr(self, name), name, int(self.value_counts.sum(dtype=np.int64)))
        require((self.value_outputs < self.width).all(), "value_outputs", "refers to no output")
        require((np.abs(self.values) <= _LARGEST).all(), "values", "holds a missing or impossible number")


def group_count(levels: LevelBins) -> int:
    """Group 0 is a missing value and group 1 any rare or new level. These are the engine's bins, too."""
    return max((int(table.max()) + 1 for table in levels.tables.values()), default=0)


def pack_trees(members: Members, count: int) -> TreesRecord:
    groups = group_count(members.levels)
    parts = [
        _arrays_of(batch.trees, end * members.trees_per_member, groups)
        for batch, _, end in members.between(0, count)
    ]
    parts = parts or [_arrays_of(room_for_trees(0, 0, members.levels.words, 1), 0, groups)]
    combination = next(name for name, kind in _LINKS.items() if kind == members.link.kind)
    return TreesRecord(
        combination,
        float(members.link.constant),
        bool(members.link.is_mirrored),
        members.start.tolist(),
        members.trees_per_member,
        np.maximum(members.record("alpha", 0, count), 0) if combination == "median" else np.empty(0),
        **{name: np.concatenate([part[name] for part in parts]) for name in parts[0]},
    )


def unpack_trees(record: TreesRecord, levels: LevelBins) -> Members:
    is_split, nodes = record.features >= 0, np.zeros(len(record.features), NODE)
    nodes["feature"] = np.where(is_split, record.features, LEAF)
    nodes["left"][is_split] = record.left_nodes()
    nodes["is_category"] = is_category = np.isin(record.features, list(levels.tables))
    nodes["levels"][is_category] = np.arange(len(record.left_groups))
    nodes["threshold"][is_split & ~is_category] = record.thresholds
    nodes["missing_left"][is_split & ~is_category] = record.missing_left > 0
    bits = np.zeros((len(record.left_groups), 8 * levels.words), np.uint8)
    bits[:, : record.left_groups.shape[1]] = record.left_groups
    trees = Trees(record.roots, nodes, bits.view("<u8").astype(np.uint64), *_values_of(record))
    combined = link.Link(_LINKS[record.combination], float(record.constant), record.ties_go_first)
    members = Members(np.array(record.start, np.float64), combined, levels, record.trees_per_member)
    return members.extended([Batch(0, record.count, trees, {"alpha": record.weights})])


def _arrays_of(trees: Trees, count: int, groups: int) -> dict[str, Any]:
    """The fields of a record, for a batch's first trees."""
    roots = trees.roots[: count + 1]
    nodes, sizes = trees.nodes[: roots[-1]], np.diff(roots)
    is_leaf = nodes["feature"] == LEAF
    quantities, categories = (nodes[~is_leaf & (nodes["is_category"] == kind)] for kind in (False, True))
    bits = trees.left_levels[categories["levels"]].astype("<u8").view(np.uint8)
    if len(trees.value_starts):
        starts = trees.value_starts[: len(nodes) + 1]
        kept = np.flatnonzero(np.repeat(is_leaf, np.diff(starts)))
        counts, outputs, values = np.diff(starts)[is_leaf], trees.value_outputs[kept], trees.values[kept, 0]
    else:
        leaves = trees.values[: len(nodes)][is_leaf]
        counts, outputs, values = np.count_nonzero(leaves, axis=1), leaves.nonzero()[1], leaves[leaves != 0]
    return {
        "sizes": sizes.astype(np.int32),
        "features": np.where(is_leaf, -1, nodes["feature"]).astype(np.int32),
        "left": (nodes["left"] - np.repeat(roots[:-1], sizes))[~is_leaf].astype(np.int32),
        "thresholds": quantities["threshold"],
        "missing_left": quantities["missing_left"].astype(np.uint8),
        "left_groups": bits[:, : -(-groups // 8)],
        "value_counts": counts.astype(np.uint8),
        "value_outputs": outputs.astype(np.uint8),
        "values": values,
    }


def _values_of(record: TreesRecord) -> tuple[Any, ...]:
    """The last fields of `Trees`. With many classes they stay sparse, or a small file could claim much memory."""
    counts = np.zeros(len(record.features), np.uint8)
    counts[record.features < 0] = record.value_counts
    if record.width > _MOST_DENSE_OUTPUTS:
        starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)]).astype(np.uint32)
        return as_floats(record.values.reshape(-1, 1)), starts, record.value_outputs.astype(np.uint16)
    values = np.zeros((len(counts), record.width))
    values[np.repeat(np.arange(len(counts)), counts), record.value_outputs] = record.values
    return (values,)
