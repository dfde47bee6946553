"""The limits on a tree, and the working memory in which trees are grown one after another."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows
from engine.kernels.compiled import view
from engine.trees.binning import BINNED_CODES, Binning, CodedFeatures
from engine.trees.storage import Trees, room_for_trees

# Sums in a table of all features are this far apart: a little over their size, to spread them over the cache.
TABLE_STRIDE = 2 * (BINNED_CODES + 4)
_TABLE_BYTES = 128 * 2**20
# A table is filled this many features at a time, so that their sums stay in the cache.
TABLE_GROUP = 10
NO_TABLE = -1
_MOST_SHARES = 8
_APART = 16  # spare entries, so that no two threads write to one cache line


class Search(NamedTuple):
    """The working memory of a split search. In a Grower, each array has a row for each share of the features."""

    sums: Floats  # (pairs, 2 × codes): sums by code for one feature; zero between uses
    occupied: Bits  # a bit for each code in `sums`; zero between uses
    codes: Codes  # the codes that are walked through
    level_means: Floats
    left: Floats  # the sums left of the split being tried (row 0), and of the best so far (row 1)
    best_levels: Bits
    found: Floats  # the best split: the gain that would beat it, and then the fields of a Best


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
    spans: (
        Ints  # for each node of the tree: its depth, its rows' start and stop, its table, and if it fills it
    )
    pending: Ints  # a stack of nodes that may yet be split
    totals: Floats  # (stack, channels): their sums
    tables: Floats  # (tables, pairs, features × stride): sums by code for all features, for large nodes
    rounding: Floats  # the gain and the weight that cannot be told from zero in this tree
    all_codes: Codes
    feature_order: Ints
    shares: Ints  # where each share of the features starts, and the last one ends
    searches: Search
    board: Ints  # see engine.trees.sharing

    def room(self, tree_count: int) -> Trees:
        return room_for_trees(tree_count, len(self.spans), self.searches.best_levels.shape[1], self.outputs)

    def cost(self) -> float:
        """Roughly the nanoseconds that one tree takes."""
        rows = self.rows.shape[1]
        per_feature = 0.5 if len(self.tables) else 3
        return float(
            rows * min(self.depth, np.log2(rows + 1)) * (2 + self.features_per_split * per_feature) + 2000
        )


def make_grower(
    binning: Binning,
    depth: int | None,
    min_leaf: int,
    *,
    outputs: int = 1,
    weighted: bool = False,
    features_per_split: int | None = None,
) -> Grower:
    """`weighted` says that weights may be other than 0 and 1."""
    features, rows = binning.columns.shape
    depth = rows if depth is None else int(depth)
    tried = features if features_per_split is None else int(features_per_split)
    count_channel = outputs + 1 if weighted and min_leaf > 1 else 0
    pairs = max(outputs, count_channel) // 2 + 1
    leaves = max(1, min(2 ** min(depth, 40), rows // int(min_leaf)))
    stack = min(depth, rows.bit_length()) + 2  # the smaller child goes first, so the stack stays short
    uses_tables = len(binning.coded.by_row) > 0 and tried == features
    tables = min(stack, _TABLE_BYTES // (8 * pairs * features * TABLE_STRIDE)) if uses_tables else 0
    codes = binning.coded.lowest.shape[1]
    # Shares depend on the data alone, so that no tree depends on the number of threads.
    shares = -(-features // TABLE_GROUP) if tables else features // 4
    shares = max(1, min(shares, _MOST_SHARES)) if tried == features else 1
    shares -= shares % 2 if shares > 3 else 0
    return Grower(
        coded=binning.coded,
        depth=depth,
        min_count=min_leaf - 0.5 if min_leaf > 1 else 0.0,
        features_per_split=tried,
        outputs=outputs,
        count_channel=count_channel,
        terms=np.zeros((pairs, 2 * rows)),
        rows=np.empty((2, rows), np.uint32),
        spans=np.empty((2 * leaves - 1, 5), np.int64),
        pending=np.empty(stack, np.int64),
        totals=np.empty((stack, 2 * pairs)),
        tables=np.empty((tables, pairs, features * TABLE_STRIDE)),
        rounding=np.empty(2),
        all_codes=np.arange(codes, dtype=np.uint16),
        feature_order=np.empty(features, np.int64),
        shares=np.arange(shares + 1) * features // shares,
        searches=Search(
            sums=np.zeros((shares, pairs, 2 * codes + _APART)),
            occupied=np.zeros((shares, codes // 64 + _APART), np.uint64),
            codes=np.empty((shares, codes + 4 * _APART), np.uint16),
            level_means=np.empty((shares, BINNED_CODES)),
            left=np.empty((shares, _APART, 2 * pairs)),
            best_levels=np.empty((shares, binning.levels.words), np.uint64),
            found=np.empty((shares, _APART)),
        ),
        board=np.zeros((shares + 1, _APART), np.int64),
    )


@view
def node_rows(grower: Grower, node: int) -> Rows:
    """The training rows of a waiting node or a leaf of the latest tree. Nodes count from that tree's root."""
    span = grower.spans[node]
    return grower.rows[span[0] & 1, span[1] : span[2]]


@view
def search_of(grower: Grower, share: int) -> Search:
    own = grower.searches
    return Search(
        own.sums[share],
        own.occupied[share],
        own.codes[share],
        own.level_means[share],
        own.left[share],
        own.best_levels[share],
        own.found[share],
    )
