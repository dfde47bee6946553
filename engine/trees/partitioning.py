"""Dealing a node's training rows between its children."""

from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Bits, Codes, Ints, Rows
from engine.kernels.arithmetic import copy_into
from engine.kernels.compiled import inlined, shared
from engine.kernels.teams import divided, has_help, in_table_order, part_of
from engine.trees.binning import MISSING, MOST_BINS
from engine.trees.cuts import BestSplit
from engine.trees.dealing import dealing
from engine.trees.grower import Grower
from engine.trees.storage import has_bit

_CACHED_ROWS = 8192  # a search of fewer leaves their bins by row in the cache


class _Rule(NamedTuple):
    """Which bins go left: some levels, or those from `first` up to `width` further."""

    is_category: bool
    levels: Bits
    first: np.uint64
    width: np.uint64


@inlined
def partition(grower: Grower, best: BestSplit, levels: Bits, rows: Rows, children: Rows) -> int:
    """Move the rows to the front (left) or the back (right) of `children`, and count those in front."""
    binned, feature, first = grower.binned, best.feature, np.uint64(MISSING + (not best.missing_left))
    rule = _Rule(binned.is_category[feature], levels, first, np.uint64(best.last_left_bin) - first)
    if has_help(grower.team, len(rows)):
        staged, counts = grower.rows[2, : len(rows)], grower.left_counts[:, 0]
        pieces = _partition_pieces(
            grower.team, len(rows), binned.by_feature[feature], rule, rows, staged, counts
        )
        _join_pieces(grower.team, len(rows), rows, staged, counts[:pieces], children)
        return _sum(counts[:pieces])
    was_read_by_row = grower.sums_drawn_features and len(rows) < min(_CACHED_ROWS, grower.subtracts_from)
    if was_read_by_row and binned.bin_counts[feature] <= MOST_BINS:
        return _partition_by(binned.by_row[:, feature], rule, rows, children)
    return _partition_by(binned.by_feature[feature], rule, rows, children)


_deal_by_level = dealing(has_bit)


@dealing
@inlined
def _deal_by_range(rule: _Rule, bin_: Any) -> bool:
    return bool(np.uint64(bin_) - rule.first <= rule.width)  # since it wraps, one comparison tests both ends


@inlined
def _partition_by(bins: Any, rule: _Rule, rows: Rows, children: Rows) -> int:
    if rule.is_category:
        return _deal_by_level(bins, rule.levels, rows, children)
    return _deal_by_range(bins, rule, rows, children)


@divided
@shared
def _partition_pieces(
    part: int, parts: int, bins: Codes, rule: _Rule, rows: Rows, staged: Rows, counts: Ints
) -> None:
    piece = in_table_order(rows, part, parts)
    first, stop = part_of(len(rows), piece, parts)
    counts[piece] = _partition_by(bins, rule, rows[first:stop], staged[first:stop])


@divided
@shared
def _join_pieces(part: int, parts: int, rows: Rows, staged: Rows, counts: Ints, children: Rows) -> None:
    """The children get their rows as if from one piece: the left in order, and the right in reverse."""
    for piece in range(*part_of(len(counts), in_table_order(rows, part, parts), parts)):
        first, stop = part_of(len(staged), piece, len(counts))
        before, middle = _sum(counts[:piece]), first + counts[piece]
        copy_into(children[before:], staged[first:middle])
        copy_into(children[len(children) - (first - before) - (stop - middle) :], staged[middle:stop])


@inlined
def _sum(counts: Ints) -> int:
    summed = 0
    for at in range(len(counts)):
        summed += counts[at]
    return summed
