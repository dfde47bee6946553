"""The limits on a tree, and the working memory in which trees are grown one after another."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Bits, Codes, Floats, Ints, Rows
from engine.kernels.compiled import view
from engine.trees.binning import MOST_BINS, BinnedFeatures, Binning
from engine.trees.storage import Trees, room_for_trees

# In a histogram of all features, each feature starts this many bins after the last: a little over its size,
# to spread them over the cache.
HISTOGRAM_STRIDE = MOST_BINS + 4
_HISTOGRAM_BYTES = 128 * 2**20
# One pass over the rows fills as many features as have their sums stay in the cache. More of them are
# better, since a feature with few bins must wait for each sum before it can add to it again.
MOST_PER_PASS, _CACHE_BYTES = 20, 40 * 2**10
_FEATURES_PER_SHARE = 10
NO_HISTOGRAM = -1
# A split must beat the best so far by more than rounding could, so a tie goes to the one tried first.
TIE = 1e-10
_MOST_SHARES = 8
_APART = 16  # spare entries, so that no two threads write to one cache line

_GROWING_NODE = np.dtype(
    [
        ("depth", np.int64),
        ("start", np.int64),  # of its rows in Grower.rows
        ("stop", np.int64),
        ("histogram", np.int64),  # its place in Grower.histograms, or NO_HISTOGRAM
        ("fills_histogram", np.bool_),  # if not, it gets its parent's less its sibling's
    ],
    align=True,
)
_BEST_SPLIT = np.dtype(
    [
        ("gain_to_beat", np.float64),
        ("feature", np.int64),
        ("last_left_bin", np.int64),
        ("missing_left", np.bool_),
        ("apart", np.int64, (_APART,)),
    ],
    align=True,
)
_NEGLIGIBLE = np.dtype([("gain", np.float64), ("weight", np.float64)])
RUNNING, BEST = 0, 1  # the rows of Search.left


class Search(NamedTuple):
    """The working memory of a split search. In a Grower, each array has a row for each share of the features."""

    sums: Floats  # (blocks, bins × lanes): sums by bin for one feature; zero between uses
    occupied: Bits  # a bit for each bin in `sums`; zero between uses
    bins: Codes  # the bins that are walked through
    level_means: Floats
    noise: (
        Floats  # for each channel, what one level gains by chance in this node; negative until it is needed
    )
    left: Floats  # the sums left of the split being tried (RUNNING), and of the best so far (BEST)
    best_levels: Bits


class Grower(NamedTuple):
    """Splits are chosen from sums over rows, kept in channels.

    Channel 0 is the weight, and channels 1 to `outputs` are the weight times each output: the target,
    or with several classes an indicator of each. If weights do not count rows, one more channel does.
    The channels of a block lie side by side, and one instruction adds them all.
    """

    binned: BinnedFeatures
    depth: int
    min_count: float
    features_per_split: int
    l2: float  # λ, which is added to the weight of each side of a split
    uses_entropy: bool  # of the classes, in place of least squares
    outputs: int
    count_channel: int
    lanes: int  # the channels in a block: 2 if there are no more, or else 4
    features_per_pass: int
    copies: Floats  # how many rows each case stands for; empty if just one
    terms: Floats  # (blocks, rows × lanes): what each row adds to the sums
    rows: Rows  # (2, rows): a node's rows lie together, in one half at even depths and in the other at odd
    nodes: NDArray[Any]  # of the tree that is growing
    pending: Ints  # a stack of nodes that may yet be split
    totals: Floats  # (stack, channels): their sums
    histograms: Floats  # (histograms, blocks, features × stride × lanes): all features' sums, for large nodes
    negligible: NDArray[Any]  # one record: the gain and the weight that cannot be told from zero in this tree
    level_rows: Ints  # one number: how many rows of Trees.left_levels are taken
    all_bins: Codes
    feature_order: Ints
    shares: Ints  # where each share of the features starts, and the last one ends
    searches: Search
    best_splits: NDArray[Any]  # the best that each share has found
    signals: Ints  # between threads; see engine.trees.sharing

    def room(self, tree_count: int) -> Trees:
        return room_for_trees(tree_count, len(self.nodes), self.searches.best_levels.shape[1], self.outputs)

    def cost(self) -> float:
        """Roughly the nanoseconds that one tree takes."""
        rows = self.rows.shape[1]
        per_level = 0.5 * len(self.feature_order) if len(self.histograms) else 3 * self.features_per_split
        return float(rows * min(self.depth, np.log2(rows + 1)) * (2 + per_level) + 2000)


def make_grower(
    binning: Binning,
    depth: int | None,
    min_leaf: int,
    *,
    outputs: int = 1,
    weighted: bool = False,
    copies: Floats | None = None,
    features_per_split: int | None = None,
    l2: float = 0.0,
    uses_entropy: bool = False,
    is_shallow: bool = False,
) -> Grower:
    """`weighted` says that weights may be other than 0 and 1.

    In shallow trees nodes are large, so a histogram of all features pays even if only some are tried.
    """
    features, rows = binning.columns.shape
    depth = rows if depth is None else int(depth)
    tried = features if features_per_split is None else int(features_per_split)
    count_channel = outputs + 1 if weighted and min_leaf > 1 else 0
    channels = max(outputs, count_channel) + 1
    lanes, blocks = 2 if channels == 2 else 4, math.ceil(channels / 4)
    leaves = max(1, min(2 ** min(depth, 40), rows // int(min_leaf)))
    stack = min(depth, rows.bit_length()) + 2  # the smaller child goes first, so the stack stays short
    uses_histograms = len(binning.binned.by_row) > 0 and features <= tried * (6 if is_shallow else 1)
    histogram_bytes = 8 * (channels + channels % 2) * features * HISTOGRAM_STRIDE
    histograms = min(stack, _HISTOGRAM_BYTES // histogram_bytes) if uses_histograms else 0
    bins_in_use = int(np.minimum(binning.binned.bin_counts, MOST_BINS).sum())
    bins = max(binning.binned.lowest.shape[1], int(binning.binned.bin_counts.max()))
    # Shares depend on the data alone, so that no tree depends on the number of threads.
    shares = math.ceil(features / _FEATURES_PER_SHARE) if histograms else features // 4
    shares = max(1, min(shares, _MOST_SHARES)) if tried == features else 1
    shares -= shares % 2 if shares > 3 else 0
    return Grower(
        binned=binning.binned,
        depth=depth,
        min_count=min_leaf - 0.5 if min_leaf > 1 else 0.0,
        features_per_split=tried,
        l2=float(l2),
        uses_entropy=uses_entropy,
        outputs=outputs,
        count_channel=count_channel,
        lanes=lanes,
        features_per_pass=min(MOST_PER_PASS, _CACHE_BYTES * features // (8 * lanes * bins_in_use)),
        copies=np.empty(0) if copies is None else copies,
        terms=_aligned_zeros(blocks, rows * lanes),
        rows=np.empty((2, rows), np.uint32),
        nodes=np.empty(2 * leaves - 1, _GROWING_NODE),
        pending=np.empty(stack, np.int64),
        totals=np.empty((stack, channels)),
        histograms=_aligned_zeros(histograms, blocks, features * HISTOGRAM_STRIDE * lanes),
        negligible=np.empty(1, _NEGLIGIBLE),
        level_rows=np.zeros(1, np.int64),
        all_bins=np.arange(bins, dtype=np.uint16),
        feature_order=np.empty(features, np.int64),
        shares=np.arange(shares + 1) * features // shares,
        searches=Search(
            sums=_aligned_zeros(shares, blocks, bins * lanes + _APART),
            occupied=np.zeros((shares, bins // 64 + _APART), np.uint64),
            bins=np.empty((shares, bins + 4 * _APART), np.uint16),
            level_means=np.empty((shares, bins)),
            noise=np.empty((shares, channels + _APART)),
            left=np.empty((shares, _APART, channels)),
            best_levels=np.empty((shares, binning.levels.words), np.uint64),
        ),
        best_splits=np.empty(shares, _BEST_SPLIT),
        signals=np.zeros((shares + 1, _APART), np.int64),
    )


def _aligned_zeros(*shape: int) -> Floats:
    """They start on a cache line, so that no block of channels straddles two."""
    room = np.zeros(math.prod(shape) + 8)
    return room[-room.ctypes.data % 64 // 8 :][: len(room) - 8].reshape(shape)


@view
def node_rows(grower: Grower, node: int) -> Rows:
    """The training rows of a waiting node or a leaf of the latest tree. Nodes count from that tree's root."""
    growing = grower.nodes[node]
    return grower.rows[growing["depth"] & 1, growing["start"] : growing["stop"]]


@view
def search_of(grower: Grower, share: int) -> Search:
    searches = grower.searches
    return Search(
        searches.sums[share],
        searches.occupied[share],
        searches.bins[share],
        searches.level_means[share],
        searches.noise[share],
        searches.left[share],
        searches.best_levels[share],
    )
