"""A large node's sums by bin for many features at once, so that each row is fetched only once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Ints, Rows
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import inlined, shared
from engine.kernels.instructions import eight_bytes, prefetch
from engine.kernels.teams import divided, part_of
from engine.trees.bin_sums import add_block, block_of, clear
from engine.trees.binning import MOST_BINS
from engine.trees.grower import DRAWN_HISTOGRAM, HISTOGRAM_STRIDE, PACKED, ROOT_HISTOGRAM, Grower
from engine.trees.packing import packed_sum

_PREFETCH_AHEAD, _BURST = 32, 16  # rows
_CACHED_BYTES, _NEAR_BYTES, _CLOSE_BYTES = 2**18, 2**23, 64
SEARCH_SIZE = 300  # searching one feature's sums takes as long as a pass over so many rows
_CACHED_FEATURES = 64  # whose sums are still at hand for the subtraction
_PER_PASS = 8  # features; their bins in a row are one word
_TILE = 1024  # rows that stay in the cache while each group of features is summed


class _Table(NamedTuple):
    """What a histogram is filled from. It has a place for each feature, or for each that was drawn."""

    by_row: NDArray[np.uint8]
    bin_counts: Ints
    is_drawn: bool
    drawn: Ints  # the feature in each place, if they were drawn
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


@inlined
def fill_histogram(grower: Grower, histogram: int, rows: Rows) -> None:
    """Sum the rows for all features, or for those that were drawn, a row at a time.

    The histogram before holds the parent's sums. Taking these away leaves the sibling's, without reading its rows.
    """
    binned, team, kept, spare = grower.binned, grower.team, grower.histograms, grower.spare_histograms
    is_drawn = histogram == DRAWN_HISTOGRAM
    order = grower.feature_order[: grower.features_per_split if is_drawn else len(binned.bin_counts)]
    table = _Table(binned.by_row, binned.bin_counts, is_drawn, order, grower.lanes, grower.terms)
    if len(spare) and 2 * len(rows) >= 3 * team.least_size:  # the parts must be added up too
        parts = _fill_by_rows(team, len(rows), table, kept[histogram], spare, rows)
        _merge(team, len(rows), table, kept, histogram, spare[: parts - 1])
    else:
        # As its search is divided, so that each core searches the sums that it made.
        _fill_by_features(team, len(order) * (SEARCH_SIZE + len(rows) // 8), table, kept, histogram, rows)


@divided
@shared
def _fill_by_features(part: int, parts: int, table: _Table, kept: Floats, histogram: int, rows: Rows) -> None:
    first, stop = part_of(len(table.drawn), part, parts)
    for low in range(first, stop, _CACHED_FEATURES):
        high = min(low + _CACHED_FEATURES, stop)
        _fill_places(table, low, high, rows, len(rows), kept[histogram])
        for place in range(low, high if histogram > ROOT_HISTOGRAM else low):
            _combine(table, place, kept[histogram - 1], kept[histogram], -1)


@divided
@shared
def _fill_by_rows(part: int, parts: int, table: _Table, histogram: Floats, spare: Floats, rows: Rows) -> None:
    own = rows[slice(*part_of(len(rows), part, parts))]
    _fill_places(table, 0, len(table.drawn), own, len(rows), spare[part - 1] if part else histogram)


@divided
@shared
def _merge(part: int, parts: int, table: _Table, kept: Floats, histogram: int, spare: Floats) -> None:
    for place in range(*part_of(len(table.drawn), part, parts)):
        for other in range(len(spare)):
            _combine(table, place, kept[histogram], spare[other], 1)
        if histogram > ROOT_HISTOGRAM:
            _combine(table, place, kept[histogram - 1], kept[histogram], -1)


@shared
def _fill_places(table: _Table, first: int, stop: int, rows: Rows, node_size: int, histogram: Floats) -> None:
    passes, stride = -((first - stop) // _PER_PASS), HISTOGRAM_STRIDE * table.lanes
    # The processor fetches rows in time by itself if the table is small, or middling and they lie close together.
    fetches = table.by_row.size > min(_NEAR_BYTES, max(_CACHED_BYTES, _CLOSE_BYTES * node_size))
    fetched = (0, table.by_row.shape[1] - 1) if table.is_drawn else (first, stop - 1)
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
def _size_at(table: _Table, place: int) -> int:
    feature = table.drawn[place] if table.is_drawn else place
    return int(table.lanes * min(table.bin_counts[feature], MOST_BINS))


@shared
def _add_tile(table: _Table, tile: _Tile) -> None:
    """In a function of its own, the loop has all the registers. As constants, each case gets its own loop."""
    if table.lanes == PACKED:
        _add_rows(PACKED, True, table, tile) if table.is_drawn else _add_rows(PACKED, False, table, tile)
    elif table.lanes == 2:
        _add_rows(2, True, table, tile) if table.is_drawn else _add_rows(2, False, table, tile)
    else:
        _add_rows(4, True, table, tile) if table.is_drawn else _add_rows(4, False, table, tile)


@inlined
def _add_rows(lanes: int, is_drawn: bool, table: _Table, tile: _Tile) -> None:
    """Two at a time."""
    first, stop, rows, coming, fetched, terms, sums = tile
    by_row, drawn, count = table.by_row, table.drawn[first:stop], len(rows)
    each = -(-len(coming) * _BURST // count)
    for burst in range((count + _BURST - 1) // _BURST):
        for at in range(burst * each, min(burst * each + each, len(coming))):
            row = coming[np.uint64(at)]
            prefetch(by_row[row], fetched[0])
            prefetch(by_row[row], fetched[1])
            prefetch(terms, lanes * wide(row))
        for at in range(burst * _BURST, min(burst * _BURST + _BURST, count - 1), 2):
            row, following = rows[np.uint64(at)], rows[np.uint64(at + 1)]
            block, next_block = block_of(lanes, terms, row), block_of(lanes, terms, following)
            bins, next_bins = by_row[row], by_row[following]
            word, next_word = eight_bytes(bins, first), eight_bytes(next_bins, first)
            for place in range(_PER_PASS):  # a constant, so that the loop is unrolled
                feature, shift = np.uint64(drawn[place]), np.uint64(8 * place)
                bin_ = wide(bins[feature]) if is_drawn else wide(word >> shift & np.uint64(255))
                next_bin = wide(next_bins[feature]) if is_drawn else wide(next_word >> shift & np.uint64(255))
                add_block(lanes, sums, place * HISTOGRAM_STRIDE + bin_, block)
                add_block(lanes, sums, place * HISTOGRAM_STRIDE + next_bin, next_block)
                if place + 1 == len(drawn):
                    break
    for place in range(len(drawn) if count % 2 else 0):
        row = rows[count - 1]
        bin_ = wide(by_row[row, drawn[place] if is_drawn else first + place])
        add_block(lanes, sums, place * HISTOGRAM_STRIDE + bin_, block_of(lanes, terms, row))
