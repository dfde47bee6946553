"""The limits on a tree, and the working memory in which trees are grown one after another."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bits, Codes, Floats, Ints, Rows
from engine.trees.coding import BINNED_CODES, CodedFeatures, Coding
from engine.trees.storage import Trees, room_for_trees

# Sums in a table of all features are this far apart: a little over their size, to spread them over the cache.
TABLE_STRIDE = 2 * (BINNED_CODES + 4)
_TABLE_BYTES = 128 * 2**20


class Grower(NamedTuple):
    """Splits are chosen from sums over rows, kept in channels and added two at a time.

    Channel 0 is the weight, and channels 1 to `outputs` are the weight times each output: the target,
    or with several classes an indicator of each. If weights do not count rows, one more channel does.
    """

    coded: CodedFeatures
    depth: int
    min_count: float
    features_per_split: int
    outputs: int
    count_channel: int
    terms: Floats  # (pairs of channels, 2 × rows): what each row adds to the sums
    rows: Rows  # (2, rows): a node's rows lie together, in one half at even depths and in the other at odd
    spans: Ints  # for each node of the tree: its depth, its rows' start and stop, and its table or -1
    pending: Ints  # a stack of nodes that may yet be split
    totals: Floats  # (stack, channels): their sums
    tables: Floats  # (tables, pairs, features × stride): sums by code for all features, for large nodes
    sums: Floats  # (pairs, 2 × codes): sums by code for one feature; zero between uses
    occupied: Bits  # a bit for each code in `sums`; zero between uses
    codes: Codes  # (2, codes): the codes that a search walks through; and all codes in order
    level_means: Floats
    left: Floats  # (2, channels): the sums left of the split being tried, and of the best so far
    best_levels: Bits
    feature_order: Ints

    def room(self, tree_count: int) -> Trees:
        return room_for_trees(tree_count, len(self.spans), len(self.best_levels), self.outputs)

    def cost(self) -> float:
        """Roughly the nanoseconds that one tree takes."""
        rows = self.rows.shape[1]
        per_feature = 0.5 if len(self.tables) else 3
        return float(
            rows * min(self.depth, np.log2(rows + 1)) * (2 + self.features_per_split * per_feature) + 2000
        )


def make_grower(
    coding: Coding,
    depth: int | None,
    min_leaf: int,
    *,
    outputs: int = 1,
    weighted: bool = False,
    features_per_split: int | None = None,
) -> Grower:
    """`weighted` says that weights may be other than 0 and 1."""
    features, rows = coding.columns.shape
    depth = rows if depth is None else int(depth)
    tried = features if features_per_split is None else int(features_per_split)
    count_channel = outputs + 1 if weighted and min_leaf > 1 else 0
    pairs = max(outputs, count_channel) // 2 + 1
    leaves = max(1, min(2 ** min(depth, 40), rows // int(min_leaf)))
    stack = min(depth, rows.bit_length()) + 2  # the smaller child goes first, so the stack stays short
    uses_tables = len(coding.coded.by_row) > 0 and tried == features
    tables = min(stack, _TABLE_BYTES // (8 * pairs * features * TABLE_STRIDE)) if uses_tables else 0
    codes = coding.coded.lowest.shape[1]
    return Grower(
        coded=coding.coded,
        depth=depth,
        min_count=min_leaf - 0.5 if min_leaf > 1 else 0.0,
        features_per_split=tried,
        outputs=outputs,
        count_channel=count_channel,
        terms=np.zeros((pairs, 2 * rows)),
        rows=np.empty((2, rows), np.uint32),
        spans=np.empty((2 * leaves - 1, 4), np.int64),
        pending=np.empty(stack, np.int64),
        totals=np.empty((stack, 2 * pairs)),
        tables=np.empty((tables, pairs, features * TABLE_STRIDE)),
        sums=np.zeros((pairs, 2 * codes)),
        occupied=np.zeros(codes // 64 + 1, np.uint64),
        codes=np.tile(np.arange(codes, dtype=np.uint16), (2, 1)),
        level_means=np.empty(BINNED_CODES),
        left=np.empty((2, 2 * pairs)),
        best_levels=np.empty(coding.levels.words, np.uint64),
        feature_order=np.empty(features, np.int64),
    )
