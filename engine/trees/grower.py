"""The limits on a tree, and the working memory in which trees are grown one after another."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows, aligned_zeros
from engine.kernels.compiled import view
from engine.kernels.parallel import MOST_THREADS
from engine.kernels.teams import APART, Team, make_team
from engine.kernels.vectors import WIDTH
from engine.trees.binning import MOST_BINS, BinnedFeatures, Binning
from engine.trees.blocks import PACKED
from engine.trees.bundles import NO_BUNDLES, Bundles
from engine.trees.packing import bits_for_weights
from engine.trees.search_memory import Search, make_searches

# In a histogram of all features, each feature starts this many bins after the last: a little over its size,
# to spread them over the cache.
HISTOGRAM_STRIDE = MOST_BINS + WIDTH
_HISTOGRAM_BYTES = 128 * 2**20
# Below this many rows, summing each feature's few bins is quicker than keeping a histogram of all of them.
HISTOGRAM_ROWS = 100
_ROWS_FOR_UNDRAWN = 2_000
NO_HISTOGRAM = -1
CACHED_FEATURES = 64  # whose sums are still at hand for the subtraction
WHOLE_TABLE = -1
_MOST_ORDERED_DEPTHS = 12
_LEAST_TO_DIVIDE = 4_000  # rows × features per split; less does not repay moving them to another core
_MOST_SUBTREES = 32
_SUBTREE_SHARE, _SUBTREE_ROWS = 0.75, 16_384  # a larger node is better divided between the threads
_WIDE = 64  # so many features are better divided between threads than the rows are
_MOST_MARKED, _MOST_MARKED_WHOLE = (
    2**21,
    2**25,
)  # rows whose count leaves the weights 29 bits, or all they need
STRETCH = 512  # rows are summed in stretches of this length, so that no sum depends on who adds it up

_STRETCH_SUMS = np.dtype(
    [
        ("rows", np.int64),  # with any weight
        ("rows_before", np.int64),
        ("weight", np.float64),
        ("size", np.float64),  # Σ |weight × target|
        ("squares", np.float64),  # Σ weight × target²
    ]
)
_GROWING_NODE = np.dtype(
    [
        ("depth", np.int64),
        ("start", np.int64),  # of its rows in Grower.rows
        ("stop", np.int64),
        ("source", np.int64),  # the ancestor that keeps its rows in order, or WHOLE_TABLE
    ]
)
_PENDING = np.dtype(
    [
        ("node", np.int64),
        ("histogram", np.int64),  # the place in Grower.histograms that is kept for it, if there are so many
        ("is_summed", np.bool_),  # there, by the time that it is searched
        ("fills_histogram", np.bool_),  # if not, it gets its parent's less its sibling's
    ],
    align=True,
)
_SUBTREE = np.dtype([(name, np.int64) for name in ("root", "first", "stop")])  # its other nodes' numbers
_BEST_SPLIT = np.dtype(
    [
        ("gain_to_beat", np.float64),
        ("feature", np.int64),
        ("last_left_bin", np.int64),
        ("first_right_bin", np.int64),  # or MISSING, if the search did not see which bins the node has
        ("missing_left", np.bool_),
        ("apart", np.int64, (APART,)),
    ],
    align=True,
)
_SCALES = np.dtype(
    [
        ("unit", np.float64),  # what a weight of 1 adds to the sums
        ("least_gain", np.float64),  # less cannot be told from zero
        ("least_weight", np.float64),
        ("row_mark", np.float64),  # what each row adds to the last bits of the weights, if those count it
    ]
)
_ENTRY = np.zeros(1, np.int64)


class Grower(NamedTuple):
    """Splits are chosen from sums over rows, kept in channels.

    Channel 0 is the weight, and channels 1 to `outputs` are the weight times each output: the target,
    or with several classes an indicator of each. If weights do not count rows, one more channel does.
    The channels of a block lie side by side, and one instruction adds them all.
    """

    binned: BinnedFeatures
    bundles: Bundles
    depth: int
    min_leaf: int
    features_per_split: int
    l2: float  # λ, which is added to the weight of each side of a split
    uses_entropy: bool  # of the classes, in place of least squares
    outputs: int
    count_channel: int
    row_bits: int  # so many of the weights' last bits count the rows, in place of that channel; often 0
    lanes: int  # the channels in a block: 2 or PACKED if there are no more, or else 4
    weight_bits: int  # of packed terms
    sums_exactly: bool  # its terms are rounded, so that no sum depends on their order
    search_size: int  # see Binning
    subtracts_from: int  # a node of so many rows sums all features, so that a child's sums are a difference
    sums_drawn_features: bool  # in a histogram for each smaller node
    copies: Floats  # how many rows each case stands for; empty if just one
    terms: Floats  # (blocks, rows × lanes): what each row adds to the sums; then a vector of zeros
    stretches: NDArray[Any]
    stretch_totals: Floats  # (stretches, blocks × 4)
    rows: Rows  # a node's rows lie together, in line 0 at even depths and in line 1 at odd; a third is spare
    ordered_rows: Codes  # (depths, features, 2 × rows); see engine.trees.ordering
    nodes: NDArray[Any]  # of the tree that is growing
    # Each thread that grows nodes has a row of these, down to `best_levels`.
    pending: NDArray[Any]  # a stack of nodes that may yet be split; the last row has those that are set aside
    totals: Floats  # their sums
    noise: Floats  # for each channel, the squared deviations in the node that is being searched
    squares: Floats  # the same for one channel, by stretch
    feature_order: Ints
    best_splits: NDArray[Any]  # the best that each share of the features has found
    best_sums: Floats  # on its left
    best_levels: Bits
    # (histograms, blocks, features × stride × lanes). Those threads have the first, for features that are drawn.
    histograms: Floats
    spare_histograms: Floats  # one for each assistant, where rows can be summed in any order
    scales: NDArray[Any]  # one record, for the tree that is growing
    level_rows: Ints  # one number: how many rows of Trees.left_levels are taken
    all_bins: Codes
    searches: Search
    subtree_share: float  # of the rows; a node with fewer is set aside
    subtrees: NDArray[Any]
    subtree_sizes: Ints  # of their jobs; 0 once a thread has taken one
    team: Team
    entry: Ints  # one number, which all growers share; see `growing.prepare_trees`
    left_counts: Ints  # of each thread's piece of a partition

    def room_for_leaves(self, tree_count: int) -> Rows:
        return np.empty((tree_count, self.rows.shape[1]), np.uint32)

    def cost(self) -> float:
        """Roughly the nanoseconds that one tree takes."""
        rows = self.rows.shape[1]
        subtracts = len(self.histograms) and not self.sums_drawn_features
        per_level = 0.3 * len(self.binned.bin_counts) if subtracts else 2 * self.features_per_split
        return float(rows * min(self.depth, np.log2(rows + 1)) * (2 + per_level) + 2000)


def make_grower(
    binning: Binning,
    depth: int | None,
    min_leaf: int,
    *,
    outputs: int = 1,
    weighted: bool = False,
    has_whole_weights: bool = False,
    copies: Floats | None = None,
    features_per_split: int | None = None,
    l2: float = 0.0,
    uses_entropy: bool = False,
    may_round: bool = False,
    may_divide: bool = False,
) -> Grower:
    """`weighted` says that weights may be other than 0 and 1; `has_whole_weights`, that they are a bootstrap's counts.

    With `may_round`, terms are packed where that leaves enough digits: if weights are whole, or the splits not exact.
    With `may_divide`, it can use the help of its `team`.
    """
    features, rows = binning.columns.shape
    depth = rows if depth is None else int(depth)
    tried = features if features_per_split is None else int(features_per_split)
    leaves = max(1, min(2 ** min(depth, 40), rows // int(min_leaf)))
    stack = min(depth, rows.bit_length()) + 2  # the smaller child goes first, so the stack stays short
    is_coarse, are_whole = len(binning.binned.by_row) > 0, has_whole_weights or not weighted

    # A minimum leaf counts rows. Where the weights have digits to spare, those do it, and else a channel does.
    counts_rows = weighted and min_leaf > 1
    has_digits = rows < _MOST_MARKED_WHOLE if are_whole else may_round and rows < _MOST_MARKED
    marks_rows = counts_rows and outputs == 1 and has_digits and (is_coarse or l2 > 0)
    count_channel = outputs + 1 if counts_rows and not marks_rows else 0
    channels = max(outputs, count_channel) + 1
    is_packed = may_round and (is_coarse or are_whole) and not counts_rows
    lanes, blocks = 4 if channels > 2 else PACKED if is_packed else 2, math.ceil(channels / 4)

    sums_drawn_features = is_coarse and 2 * tried < features
    subtracts_from = (
        _rows_for_undrawn(rows, depth, tried / features) if sums_drawn_features else HISTOGRAM_ROWS
    )
    subtracts = rows >= subtracts_from
    histogram_size = (features if subtracts else tried) * HISTOGRAM_STRIDE * lanes
    most_histograms = _HISTOGRAM_BYTES // (8 * blocks * histogram_size) * is_coarse

    bins = max(binning.binned.lowest.shape[1], int(binning.binned.bin_counts.max()))
    # Shares depend on the data alone, so that no tree depends on the number of threads.
    is_divided = may_divide and rows * tried >= _LEAST_TO_DIVIDE
    shares = 2 ** sum(tried >= count for count in (2, 16, 64)) if is_divided else 1
    team = make_team(max(shares, 2 + rows // 50_000) if is_divided else 1)
    has_room = not is_coarse or most_histograms >= _MOST_SUBTREES + MOST_THREADS * (1 + stack)
    subtrees = min(_MOST_SUBTREES, leaves // 2) * (is_divided and has_room and tried < _WIDE)
    threads = team.size if subtrees else 1
    pending = _make_stacks(threads, stack, subtrees)
    histograms = min(threads + (threads * stack + subtrees) * subtracts, most_histograms)
    spare_histograms = (team.size - 1) * (blocks == 1 and is_coarse and tried < _WIDE)
    stretches = math.ceil(rows / STRETCH)
    return Grower(
        binned=binning.binned,
        bundles=binning.bundles if histograms and subtracts and features <= CACHED_FEATURES else NO_BUNDLES,
        depth=depth,
        min_leaf=int(min_leaf),
        features_per_split=tried,
        l2=float(l2),
        uses_entropy=uses_entropy,
        outputs=outputs,
        count_channel=count_channel,
        row_bits=rows.bit_length() * marks_rows,
        lanes=lanes,
        weight_bits=bits_for_weights(rows, are_whole),
        sums_exactly=is_packed or (is_coarse and is_divided),
        search_size=binning.search_size,
        subtracts_from=subtracts_from,
        sums_drawn_features=sums_drawn_features and histograms > 0,
        copies=np.empty(0) if copies is None else copies,
        terms=aligned_zeros(blocks, (rows + WIDTH) * lanes),
        stretches=np.empty(stretches, _STRETCH_SUMS),
        stretch_totals=np.zeros((stretches, 4 * blocks)),
        rows=np.empty((2 + (team.size > 1), rows), np.uint32),
        ordered_rows=_room_for_ordered_rows(binning.binned, depth if tried == features else 0),
        nodes=np.empty(2 * leaves - 1, _GROWING_NODE),
        pending=pending,
        totals=np.empty((*pending.shape, channels)),
        noise=np.zeros((threads, channels + APART)),
        squares=np.empty((threads, rows // STRETCH + APART)),
        feature_order=np.empty((threads, features + APART), np.int64),
        best_splits=np.empty((threads, shares), _BEST_SPLIT),
        best_sums=np.empty((threads, shares, channels + APART)),
        best_levels=np.empty((threads, shares, binning.levels.words), np.uint64),
        histograms=aligned_zeros(histograms, blocks, histogram_size),
        spare_histograms=aligned_zeros(spare_histograms, blocks, histogram_size),
        scales=np.empty(1, _SCALES),
        level_rows=np.zeros(1, np.int64),
        all_bins=np.arange(bins, dtype=np.uint16),
        searches=make_searches(team.size, blocks, lanes, bins),
        subtree_share=min(_SUBTREE_SHARE, _SUBTREE_ROWS / rows),
        subtrees=np.empty(subtrees, _SUBTREE),
        subtree_sizes=np.empty(subtrees, np.int64),
        team=team,
        entry=_ENTRY,
        left_counts=np.empty((team.size, APART), np.int64),
    )


def _rows_for_undrawn(rows: int, depth: int, share_drawn: float) -> int:
    """From how many rows subtracting repays summing the features that were not drawn. Only deep, large trees gain."""
    return (
        _ROWS_FOR_UNDRAWN if depth > 8 and share_drawn >= 0.2 and rows >= 10 * _ROWS_FOR_UNDRAWN else rows + 1
    )


def _room_for_ordered_rows(binned: BinnedFeatures, depth: int) -> Codes:
    """The deepest nodes that are searched have no children to pass them on to."""
    features, rows = binned.by_feature.shape
    depths = min(depth - 1, _MOST_ORDERED_DEPTHS, _HISTOGRAM_BYTES // (4 * features * rows))
    return np.empty((max(0, depths) * binned.is_untied.any(), features, 2 * rows), np.uint16)


def _make_stacks(threads: int, height: int, subtrees: int) -> NDArray[Any]:
    """One for each thread, and a list of subtrees. Each place has a histogram of its own."""
    pending = np.zeros((threads + 1, max(height, subtrees) + APART), _PENDING)
    pending["histogram"] = threads + height * np.arange(threads + 1)[:, None] + np.arange(pending.shape[1])
    return pending


@view
def node_rows(grower: Grower, node: int) -> Rows:
    """The training rows of a waiting node or a leaf of the latest tree. Nodes count from that tree's root."""
    return rows_of(grower.nodes[node], grower.rows)


@view
def rows_of(growing: Any, rows: Rows) -> Rows:
    return rows[growing["depth"] & 1, growing["start"] : growing["stop"]]
