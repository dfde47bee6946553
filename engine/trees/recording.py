"""Writing a growing tree's nodes in the form in which they are stored."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Bits, Floats, Rows
from engine.kernels.arithmetic import copy_into, wide
from engine.kernels.compiled import inlined
from engine.trees.binning import MISSING
from engine.trees.cuts import BestSplit
from engine.trees.grower import Grower, node_rows
from engine.trees.storage import LEAF, Trees, has_bit


class GrowingTree(NamedTuple):
    targets: Floats
    key: int
    trees: Trees
    root: int


@inlined
def open_node(
    grower: Grower, tree: GrowingTree, node: int, depth: int, start: int, stop: int, source: int
) -> None:
    growing, record = grower.nodes[node], tree.trees.nodes[tree.root + node]
    growing["depth"], growing["start"], growing["stop"], growing["source"] = depth, start, stop, source
    record["feature"], record["left"], record["threshold"] = LEAF, 0, 0.0
    record["levels"], record["missing_left"], record["is_category"] = 0, False, False


@inlined
def record_split(
    grower: Grower, best: BestSplit, levels: Bits, tree: GrowingTree, node: int, left: int
) -> None:
    record = tree.trees.nodes[tree.root + node]
    record["feature"], record["left"] = best.feature, tree.root + left
    record["missing_left"] = best.missing_left
    if grower.binned.is_category[best.feature]:
        record["is_category"], record["missing_left"] = True, has_bit(levels, MISSING)
        record["levels"] = grower.level_rows[0] + node  # for now, a row that no other thread can want
        copy_into(tree.trees.left_levels[record["levels"]], levels)
    elif best.last_left_bin == MISSING:
        record["threshold"] = np.nan
    else:
        record["threshold"] = _threshold(grower, best, node_rows(grower, left + 1))


@inlined
def _threshold(grower: Grower, best: BestSplit, right_rows: Rows) -> float:
    """Midway between the node's own values on either side of the split."""
    binned = grower.binned
    bins, beyond = binned.by_feature[best.feature], binned.bin_counts[best.feature]
    following = best.first_right_bin or beyond
    for at in range(0 if best.first_right_bin else len(right_rows)):
        bin_ = wide(bins[right_rows[at]])
        following = min(following, beyond if bin_ == MISSING else bin_)
        if following == best.last_left_bin + 1:
            break
    if following == beyond:
        return np.inf
    low, high = binned.highest[best.feature, best.last_left_bin], binned.lowest[best.feature, following]
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low  # type: ignore[no-any-return]


@inlined
def finish_tree(grower: Grower, trees: Trees, root: int, size: int) -> None:
    """Clear the nodes' values, and move their levels up behind those of the earlier trees."""
    for node in range(root, root + size):
        clear_values(trees.values[node])
    for node in range(root, root + size if trees.left_levels.shape[1] else root):
        record = trees.nodes[node]
        if record["is_category"]:
            copy_into(trees.left_levels[grower.level_rows[0]], trees.left_levels[record["levels"]])
            record["levels"] = grower.level_rows[0]
            grower.level_rows[0] += 1


@inlined
def clear_values(values: Floats) -> None:
    values[0] = 0  # there is often just one, and the loop becomes a call of memset
    for at in range(1, len(values)):
        values[at] = 0
