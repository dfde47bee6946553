"""A large node's sums by bin for many features at once, so that each row is fetched only once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Ints, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, shared, view
from engine.kernels.instructions import eight_bytes, prefetch
from engine.kernels.teams import divided, has_help, in_table_order, part_of
from engine.trees.binning import MOST_BINS
from engine.trees.blocks import PACKED, Block, add_block, block_of, clear
from engine.trees.bundles import Bundles, take_margins
from engine.trees.grower import CACHED_FEATURES, HISTOGRAM_STRIDE, NO_HISTOGRAM, Grower
from engine.trees.packing import packed_sum

_PREFETCH_AHEAD, _BURST = 32, 16  # rows
_CACHED_BYTES, _NEAR_BYTES, _CLOSE_BYTES = 2**18, 2**23, 64
_PER_PASS = 8  # features; their bins in a row are one word
_TILE = 1024  # rows that stay in the cache while each group of features is summed


class _Table(NamedTuple):
    """What a histogram is filled from. It has a place for each feature, or for each that was drawn."""

    by_row: NDArray[np.uint8]
    bin_counts: Ints
    drawn: Ints  # empty if all are summed
    lanes: int
    terms: Floats


class _Tile(NamedTuple):
    """One pass over some rows, for the places from `first` up to `stop`."""

    first: int
    stop: int
    rows: Rows
    coming: Rows  # those to fetch meanwhile
    fetched: tuple[int, int]  # of their bins, the first and the last
    terms: Floats
    sums: Floats


class _Row(NamedTuple):
    terms: Block
    bins: NDArray[np.uint8]
    word: np.uint64  # the bins of a tile's places, if they were not drawn


@inlined
def fill_histogram(grower: Grower, drawn: Ints, histogram: int, parent: int, rows: Rows) -> None:
    """Sum the rows for the features that were drawn, or else for all, a row at a time.

    Taking these sums from any parent's leaves the sibling's there, without reading its rows.
    """
    binned, team, spare = grower.binned, grower.team, grower.spare_histograms
    table = _Table(binned.by_row, binned.bin_counts, drawn, grower.lanes, grower.terms)
    sums = grower.histograms[histogram]
    rest = sums[:0] if parent == NO_HISTOGRAM else grower.histograms[parent]
    if len(spare) and has_help(team, 2 * len(rows) // 3):  # the parts must be added up too
        parts = _fill_by_rows(team, len(rows), table, grower.bundles, sums, spare, rows)
        _merge(team, len(rows), table, sums, rest, spare[: parts - 1])
    else:
        # As its search is divided, so that each core searches the sums that it made.
        size = _place_count(table) * (grower.search_size + len(rows) // 8)
        _fill_by_features(team, size, table, grower.bundles, sums, rest, rows)


@divided
@shared
def _fill_by_features(
    part: int, parts: int, table: _Table, bundles: Bundles, sums: Floats, rest: Floats, rows: Rows
) -> None:
    first, stop = part_of(_place_count(table), part, parts)
    for low in range(first, stop, CACHED_FEATURES):
        high = min(low + CACHED_FEATURES, stop)
        _fill_features(table, bundles, low, high, rows, len(rows), sums)
        for place in range(low, high if len(rest) else low):
            _combine(table, place, rest, sums, -1)


@divided
@shared
def _fill_by_rows(
    part: int, parts: int, table: _Table, bundles: Bundles, sums: Floats, spare: Floats, rows: Rows
) -> None:
    own = rows[slice(*part_of(len(rows), in_table_order(rows, part, parts), parts))]
    _fill_features(table, bundles, 0, _place_count(table), own, len(rows), spare[part - 1] if part else sums)


@divided
@shared
def _merge(part: int, parts: int, table: _Table, sums: Floats, rest: Floats, spare: Floats) -> None:
    for place in range(*part_of(_place_count(table), part, parts)):
        for other in range(len(spare)):
            _combine(table, place, sums, spare[other], 1)
        _combine(table, place, rest, sums, -1)


@inlined
def _fill_features(
    table: _Table, bundles: Bundles, first: int, stop: int, rows: Rows, node_size: int, histogram: Floats
) -> None:
    if len(table.drawn) or stop - first < len(table.bin_counts) or len(rows) < bundles.least_rows:
        _fill_places(table, first, stop, rows, node_size, histogram)
        return
    bundled = _Table(bundles.by_row, bundles.sizes, table.drawn, table.lanes, table.terms)
    _fill_places(bundled, 0, len(bundles.sizes), rows, node_size, histogram)
    for block in range(len(histogram)):
        take_margins(table.lanes, bundles, histogram[block], HISTOGRAM_STRIDE)


@shared
def _fill_places(table: _Table, first: int, stop: int, rows: Rows, node_size: int, histogram: Floats) -> None:
    passes, stride = -((first - stop) // _PER_PASS), HISTOGRAM_STRIDE * table.lanes
    # The processor fetches rows in time by itself if the table is small, or middling and they lie close together.
    fetches = table.by_row.size > min(_NEAR_BYTES, max(_CACHED_BYTES, _CLOSE_BYTES * node_size))
    fetched = (0, table.by_row.shape[1] - 1) if len(table.drawn) else (first, stop - 1)
    for block in range(len(histogram)):
        sums, terms = histogram[block], table.terms[block]
        for start in range(0, len(rows), _TILE):
            for pass_ in range(passes):
                low, high = part_of(stop - first, pass_, passes)
                low, high = first + low, first + high
                for place in range(low, low if start else high):
                    clear(table.lanes, sums, place * stride, _size_at(table, place))
                # The passes share the fetching of the next tile, but the very first must fetch its own.
                near, far = part_of(_TILE, pass_, passes)
                ahead = start + _TILE + near, start + _TILE + far
                if passes == 1 or start + pass_ == 0:
                    ahead = start + _PREFETCH_AHEAD, start + _PREFETCH_AHEAD + _TILE
                own, coming = rows[start : start + _TILE], rows[ahead[0] : ahead[1] * fetches]
                _add_tile(table, _Tile(low, high, own, coming, fetched, terms, sums[low * stride :]))


@shared
def _combine(table: _Table, place: int, histogram: Floats, other: Floats, sign: int) -> None:
    """Add one feature's sums in the other histogram, or take them away."""
    start = place * HISTOGRAM_STRIDE * table.lanes
    for block in range(len(histogram)):
        sums, others = histogram[block][start:][: _size_at(table, place)], other[block][start:]
        if table.lanes == PACKED:
            for at in range(len(sums)):
                sums[at] = packed_sum(sums[at], others[at], 1 if sign > 0 else -1)
        else:
            for at in range(len(sums)):
                sums[at] += sign * others[at]


@inlined
def _place_count(table: _Table) -> int:
    return len(table.drawn) or len(table.bin_counts)


@inlined
def _size_at(table: _Table, place: int) -> int:
    feature = table.drawn[place] if len(table.drawn) else place
    return int(table.lanes * min(table.bin_counts[feature], MOST_BINS))


@shared
def _add_tile(table: _Table, tile: _Tile) -> None:
    """In a function of its own, the loop has all the registers. As constants, each case gets its own loop."""
    is_drawn = len(table.drawn) > 0
    if table.lanes == PACKED:
        _add_rows(PACKED, True, table, tile) if is_drawn else _add_rows(PACKED, False, table, tile)
    elif table.lanes == 2:
        _add_rows(2, True, table, tile) if is_drawn else _add_rows(2, False, table, tile)
    else:
        _add_rows(4, True, table, tile) if is_drawn else _add_rows(4, False, table, tile)


@inlined
def _add_rows(lanes: int, is_drawn: bool, table: _Table, tile: _Tile) -> None:
    """The next two are read before these two are added, since a read must wait for the additions before it."""
    rows, sums, drawn, places = tile.rows, tile.sums, table.drawn[tile.first :], tile.stop - tile.first
    each, tail = -(-len(tile.coming) * _BURST // len(rows)), len(rows) - len(rows) % 2
    next_one, next_two = _read(lanes, table, tile, 0), _read(lanes, table, tile, min(1, tail))
    for burst in range((len(rows) + _BURST - 1) // _BURST):
        _fetch(lanes, table, tile, burst * each, min(burst * each + each, len(tile.coming)))
        for at in range(burst * _BURST, min(burst * _BURST + _BURST, tail), 2):
            one, two, ahead = next_one, next_two, min(at + 2, tail - 2)
            next_one, next_two = _read(lanes, table, tile, ahead), _read(lanes, table, tile, ahead + 1)
            for place in range(_PER_PASS):  # a constant, so that the loop is unrolled
                feature = drawn[place] if is_drawn else 0
                _add(lanes, is_drawn, one, place, feature, sums)
                _add(lanes, is_drawn, two, place, feature, sums)
                if place + 1 == places:
                    break
    for place in range(places if tail < len(rows) else 0):
        _add(lanes, is_drawn, _read(lanes, table, tile, tail), place, drawn[place] if is_drawn else 0, sums)


@inlined
def _fetch(lanes: int, table: _Table, tile: _Tile, first: int, stop: int) -> None:
    for at in range(first, stop):
        row = tile.coming[np.uint64(at)]
        prefetch(table.by_row[row], tile.fetched[0])
        prefetch(table.by_row[row], tile.fetched[1])
        prefetch(tile.terms, lanes * wide(row))


@view
def _read(lanes: int, table: _Table, tile: _Tile, at: int) -> _Row:
    row = tile.rows[np.uint64(at)]
    bins = table.by_row[row]
    return _Row(block_of(lanes, tile.terms, row), bins, eight_bytes(bins, tile.first))


@inlined
def _add(lanes: int, is_drawn: bool, row: _Row, place: int, feature: int, sums: Floats) -> None:
    bin_ = (
        wide(row.bins[np.uint64(feature)])
        if is_drawn
        else wide(row.word >> np.uint64(8 * place) & np.uint64(255))
    )
    add_block(lanes, sums, place * HISTOGRAM_STRIDE + bin_, row.terms)
