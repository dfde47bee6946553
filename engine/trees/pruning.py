"""Cost-complexity pruning (Breiman et al. 1984): for each α, the subtree with the least impurity + α × leaves."""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import cached
from engine.trees.cuts import TIE
from engine.trees.grown import GrownTree


@dataclass(frozen=True, eq=False)
class Links:
    """A link is a split with those still under it. The weakest gains least for each leaf, and goes first."""

    nodes: Ints  # of each link, in the order in which they are cut
    alphas: Floats  # entry k: the α at which link k is cut. Entry 0, for no link, is 0
    leaves: Ints  # entry k: how many are left after k links
    cut_with: Ints  # for each node, the link that takes its split away, counted from 1; 0 if it has none

    def cut_at(self, alpha: Floats | float) -> Ints:
        """How many links an α cuts. As in scikit-learn, 0 cuts none, not even those that gain nothing."""
        return np.where(alpha, np.searchsorted(self.alphas, alpha * (1 + TIE), "right") - 1, 0)

    def cut_for(self, leaves: int) -> int:
        """How many links must be cut to leave at most this many leaves."""
        return int(np.count_nonzero(self.leaves > leaves))


@cached
def weakest_links(tree: GrownTree, max_splits: int | None) -> Links:
    """The links of the tree's first splits, found from the strongest down, which takes n log n steps.

    Each split starts as a link. The strongest link left cannot outlast the one above it, so it joins that
    one, unless that has already proved to be stronger.
    """
    splits, parents, gains = tree.best_first[:max_splits].tolist(), tree.parents.tolist(), tree.gains.tolist()
    sizes, joined = [1] * len(gains), list(range(len(gains)))

    def top_of(node: int) -> int:
        while joined[node] != node:
            joined[node] = joined[joined[node]]
            node = joined[node]
        return node

    alphas: dict[int, float] = {}
    heapify(waiting := [(-gains[node], -node) for node in splits])
    while waiting:
        node = -heappop(waiting)[1]
        if joined[node] != node or node in alphas:
            continue
        alpha, above = gains[node] / sizes[node], top_of(parents[node])
        if node == 0 or alpha < alphas.get(above, 0) * (1 - TIE):
            alphas[node] = alpha
        else:
            joined[node] = above
            gains[above] += gains[node]
            sizes[above] += sizes[node]
            heappush(waiting, (-gains[above] / sizes[above], -above))

    nodes, cut_with = np.array(list(alphas)[::-1], np.int64), np.zeros(len(gains), np.int64)
    cut_with[nodes] = np.arange(1, len(nodes) + 1)
    cut_with[splits] = cut_with[[top_of(node) for node in splits]]
    leaves = 1 + len(splits) - np.cumsum(np.bincount(cut_with[splits], minlength=1))
    return Links(nodes, np.maximum.accumulate([0.0, *reversed(alphas.values())]), leaves, cut_with)
