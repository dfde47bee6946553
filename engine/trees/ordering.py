"""A node's rows in the order of a feature without ties. Read in that order, their terms are that feature's sums.

The rows are picked out of a longer list that is already in order: an ancestor's, or else the whole table's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, shared, view
from engine.kernels.vectors import WIDTH
from engine.trees.dealing import dealing
from engine.trees.grower import WHOLE_TABLE, Grower

_MOST_PASSED_OVER = 6  # for each row that is picked; any more, and summing the node's own rows is quicker


@inlined
def is_worth_ordering(grower: Grower, growing: Any) -> bool:
    return _size(growing) >= WIDTH and 0 < _source_size(grower, growing) < _MOST_PASSED_OVER * _size(growing)


@inlined
def source_for_children(grower: Grower, node: int) -> int:
    """The node from whose lists the children of one that was searched are picked."""
    growing = grower.nodes[node]
    is_kept = growing["depth"] < len(grower.ordered_rows) and _size(growing) < _source_size(grower, growing)
    return int(node if is_kept and is_worth_ordering(grower, growing) else growing["source"])


@inlined
def flag_rows(rows: Rows, flag: bool, flags: NDArray[np.uint8]) -> None:
    for at in range(len(rows)):
        flags[rows[at]] = flag


@view
def rows_in_order(
    grower: Grower, growing: Any, feature: int, is_in_node: NDArray[np.uint8], spare: Codes
) -> Codes:
    ordered: Codes = grower.binned.in_order[feature]
    if growing["source"] != WHOLE_TABLE:
        source = grower.nodes[growing["source"]]
        ordered = _list_of(grower, source, feature)[: _size(source)]
    if _size(growing) < len(ordered):
        picked = _list_of(grower, growing, feature) if growing["depth"] < len(grower.ordered_rows) else spare
        ordered = picked[: _pick(is_in_node, ordered, picked)]
    return ordered


@view
def _list_of(grower: Grower, growing: Any, feature: int) -> Codes:
    """The lists lie twice as far apart as the nodes' rows do, since picking writes a vector too many."""
    return grower.ordered_rows[growing["depth"], feature, 2 * growing["start"] :]


@inlined
def _is_flagged(_: int, flag: Any) -> Any:
    return wide(flag)


_deal_flagged = dealing(_is_flagged, keeps_right=False)


@shared
def _pick(flags: NDArray[np.uint8], rows: Codes, picked: Codes) -> int:
    """In a function of its own, the loop has all the registers."""
    return _deal_flagged(flags, 0, rows, picked)


@inlined
def _source_size(grower: Grower, growing: Any) -> int:
    source = growing["source"]
    return grower.binned.in_order.shape[1] if source == WHOLE_TABLE else _size(grower.nodes[source])


@inlined
def _size(growing: Any) -> int:
    return int(growing["stop"] - growing["start"])
