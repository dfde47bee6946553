"""Setting a tree's small nodes aside, so that each thread can grow whole subtrees from them.

Such a node's work is too short to divide. Which nodes are set aside, and the numbers that their descendants get,
depend on the data alone.
"""

from engine.common.arrays import Ints
from engine.kernels.compiled import inlined, shared
from engine.kernels.instructions import latest, swap_if
from engine.trees.grower import Grower, node_rows
from engine.trees.storage import LEAF, Trees

NONE_LEFT = -1


@inlined
def exchange(grower: Grower, thread: int, place: int, subtree: int) -> None:
    """Set aside the node at this place on a thread's stack, or take one up. Its histogram goes with it."""
    own, aside = grower.pending[thread, place], grower.pending[-1, subtree]
    own["node"], aside["node"] = aside["node"], own["node"]
    own["histogram"], aside["histogram"] = aside["histogram"], own["histogram"]
    own["is_summed"], aside["is_summed"] = aside["is_summed"], own["is_summed"]
    totals, other = grower.totals[thread, place], grower.totals[-1, subtree]
    for channel in range(len(totals)):
        totals[channel], other[channel] = other[channel], totals[channel]


@inlined
def plan_subtrees(grower: Grower, count: int, size: int) -> int:
    """Keep room after the first `size` nodes for all that each subtree could have. Returns the size of the job."""
    whole = 0
    for at in range(count):
        subtree, node = grower.subtrees[at], grower.pending[-1, at]["node"]
        rows, levels = len(node_rows(grower, node)), min(grower.depth - grower.nodes[node]["depth"], 30)
        splits = min(1 << levels, rows // grower.min_leaf) - 1
        subtree["root"], subtree["first"], size = node, size, size + 2 * splits
        searched = min(4 * rows * levels, splits * grower.search_size + rows * levels // 4)
        grower.subtree_sizes[at] = 1 + grower.features_per_split * searched
        whole += grower.subtree_sizes[at]
    return whole if count > 1 else 0


@inlined
def take_largest(sizes: Ints) -> int:
    """The largest subtree that no thread has taken, so that the threads end together."""
    while True:
        largest, most = NONE_LEFT, 0
        for at in range(len(sizes)):
            size = latest(sizes, at)
            if size > most:
                largest, most = at, size
        if largest == NONE_LEFT or swap_if(sizes, largest, most, 0):
            return largest


@shared
def close_gaps(grower: Grower, count: int, size: int, trees: Trees, root: int) -> int:
    """Move the subtrees' nodes up behind the first `size`, and count all the nodes."""
    finished = trees.nodes[root:]
    for at in range(count):
        subtree = grower.subtrees[at]
        gap, top = subtree["first"] - size, finished[subtree["root"]]
        top["left"] -= gap * (top["feature"] != LEAF)
        for node in range(subtree["first"], subtree["stop"] if gap else 0):
            grower.nodes[node - gap], finished[node - gap] = grower.nodes[node], finished[node]
            finished[node - gap]["left"] -= gap * (finished[node]["feature"] != LEAF)
        size = subtree["stop"] - gap
    return size
