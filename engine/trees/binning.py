"""Sorting each training feature's values into bins, so that finding a split needs no sorting.

Bin 0 is "missing". A quantity's other bins follow the order of its values. A category's bin 1 pools its
rare and unseen levels, and each common level has a bin of its own.
"""

import threading
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Flags, Floats, Ints, as_floats
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.kernels.compiled import inlined, kernel, shared, view
from engine.kernels.parallel import THREADS, even_slices, in_parallel

EXACT_ROWS = 2_000  # up to here, every distinct value has its own bin
MOST_BINS, _MOST_EXACT_BINS = 2**8, 2**11
SAMPLED_FROM = 400_000  # rows; from here, a sample of at least half as many places the bins
_TILE = 512  # values that stay in the cache
MISSING, POOLED = 0, 1
MOST_LEVELS = 2**14 - 2  # of one category that get bins of their own
_NO_LEVELS = np.empty(0, np.int64)
RARE_LEVEL = 10  # a level with this many training rows is never rare


class BinnedFeatures(NamedTuple):
    by_feature: Codes  # (features, rows)
    by_row: NDArray[np.uint8]  # (rows, features); only filled above EXACT_ROWS, and read for up to MOST_BINS
    bin_counts: Ints
    lowest: Floats  # (features, bins): the range of training values that each bin stands for
    highest: Floats
    is_category: Flags
    is_untied: Flags  # its values all differ and none is missing, so each bin after MISSING is one row
    in_order: Codes  # (features, rows): for those features, the rows from the least value up


class LevelLookup(NamedTuple):
    """Every category's table of bins, end to end, as kernels take them."""

    starts: Ints  # of each feature's, up to the last category; then the end
    bins: Ints


class LevelBins:
    """The bin of each level of each category, and at the end of its table that of a level never seen."""

    def __init__(self, tables: dict[int, Ints]) -> None:
        self.tables = tables
        self.words = max(((int(table.max()) >> 6) + 1 for table in tables.values()), default=0)
        each = [tables.get(feature, _NO_LEVELS) for feature in range(max(tables, default=0) + 1)]
        self.lookup = LevelLookup(np.cumsum([0, *map(len, each)]), np.concatenate(each))

    def apply(self, columns: Floats) -> Floats:
        """Quantities as they are, and levels replaced by their bins. A `Walk` does that for itself."""
        applied = as_floats(columns).copy() if self.tables else columns
        for index in self.tables:
            applied[index] = self.of(index, columns[index])
        return as_floats(applied)

    def of(self, feature: int, values: Floats) -> Floats:
        if feature not in self.tables:
            return values
        _fill_level_bins(self.lookup, int(feature), bins := np.array(values, np.float64))
        return bins


@view
def table_of(lookup: LevelLookup, feature: Any) -> Ints:
    return lookup.bins[lookup.starts[feature] : lookup.starts[feature + 1]]


@inlined
def level_bin(table: Ints, level: float) -> int:
    unseen = len(table) - 1.0
    place = level if (level >= 0) & (level < unseen) else unseen
    return int(table[np.uint64(np.int32(place))] * (level == level))  # MISSING is 0


@kernel
def _fill_level_bins(lookup: LevelLookup, feature: int, levels: Floats) -> None:
    table = table_of(lookup, feature)
    for row in range(len(levels)):
        levels[row] = level_bin(table, levels[row])


class Binning:
    """All that the trees learn about the features before any of them grows."""

    def __init__(self, train: Dataset) -> None:
        counts = {
            at: len(each.levels) for at, each in enumerate(train.schema.features) if each.levels is not None
        }
        self.levels = LevelBins({at: _pool_levels(train, at, count) for at, count in counts.items()})
        self.columns = train.columns
        features, rows = self.columns.shape
        is_coarse = rows > EXACT_ROWS
        width = MOST_BINS if is_coarse or rows < MOST_BINS else _MOST_EXACT_BINS
        self.binned = BinnedFeatures(
            by_feature=np.empty((features, rows), np.uint16),
            # A row's bins are read eight at a time, so memory must go on after the last.
            by_row=np.empty((rows + 8, features), np.uint8)[:rows]
            if is_coarse
            else np.empty((0, features), np.uint8),
            bin_counts=np.empty(features, np.int64),
            lowest=np.full((features, width), np.nan),
            highest=np.zeros((features, width)),
            is_category=np.isin(np.arange(features), list(self.levels.tables)),
            is_untied=np.zeros(features, np.bool_),
            in_order=np.empty((features, 0 if is_coarse else rows), np.uint16),
        )
        parts = THREADS if self.columns.size > 50_000 else 1
        in_parallel([partial(self._bin_features, part) for part in even_slices(features, parts)])
        if is_coarse:
            in_parallel([partial(self._copy_by_row, part) for part in even_slices(rows, parts)])
        # Searching one feature's bins takes as long as a pass over so many rows.
        self.search_size = _search_size(self.binned)

    def values(self, feature: int, rows: Ints | slice) -> Floats:
        """As a split reads them: a quantity's own, or the bins of a category's levels."""
        return self.levels.of(feature, self.columns[feature, rows])

    def _bin_features(self, features: slice) -> None:
        binned, sample = self.binned, _sample_of(self.columns.shape[1])
        for index in range(features.start, features.stop):
            values, bins = self.values(index, slice(None)), binned.by_feature[index]
            if binned.is_category[index]:
                bins[:], binned.bin_counts[index] = values, self.levels.tables[index].max() + 1
                continue
            present = _ordered_values(values, sample)
            count = _bin_quantity(values, present, binned.lowest[index], binned.highest[index], bins)
            binned.bin_counts[index] = count
            if count - 1 == len(values):
                binned.is_untied[index], binned.in_order[index, bins - 1] = True, np.arange(len(values))

    def _copy_by_row(self, rows: slice) -> None:
        for start in range(rows.start, rows.stop, 2048):
            block = slice(start, min(start + 2048, rows.stop))
            self.binned.by_row[block] = self.binned.by_feature[:, block].T


def _search_size(binned: BinnedFeatures) -> int:
    """Blanks are tried on both sides, and levels must be sorted."""
    per_bin = np.where(binned.is_category, 40, 1 + (binned.by_feature.min(axis=1) == MISSING))
    return 50 + int(per_bin @ binned.bin_counts) // len(per_bin)


def _sample_of(rows: int) -> Ints:
    """One row from each run of a few, or none if all are to be used."""
    if rows < SAMPLED_FROM:
        return np.empty(0, np.int64)
    run = 2 * rows // SAMPLED_FROM
    return run * np.arange(rows // run) + np.random.default_rng(0).integers(run, size=rows // run)


def _ordered_values(values: Floats, sample: Ints) -> Floats:
    """Those that place the bins. A sample with few different ones may have missed one that should have its own."""
    ordered = np.sort(np.append(values[sample], np.fmin.reduce(values)) if len(sample) else values)
    if len(sample) and np.count_nonzero(ordered[1:] > ordered[:-1]) <= 4 * MOST_BINS:
        ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.nan)]


_binning_lock = threading.Lock()


def binning_of(train: Dataset) -> Binning:
    """Made once, and shared by every model that trains on these cases."""
    with _binning_lock:
        return CACHE.get(train, Binning, partial(Binning, train))


def share_binning(train: Dataset, same_features: Dataset) -> None:
    CACHE.put(same_features, Binning, binning_of(train))


def _pool_levels(train: Dataset, feature: int, level_count: int) -> Ints:
    """Its table of bins."""
    is_present = ~np.isnan(train.columns[feature])
    levels = train.columns[feature, is_present].astype(np.int64)
    copies = None if train.copies is None else train.copies[is_present]
    counts = np.bincount(levels, copies, level_count + 1)
    fewest = min(RARE_LEVEL, (len(train) if train.copies is None else train.copies.sum()) / 100)
    if ((counts > 1) & (counts < fewest)).any():
        fewest = min(fewest, max(2, _rows_for_half_signal(levels, train, is_present, float(counts.sum()))))
    commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    kept = np.sort(commonest[counts[commonest] >= fewest])
    table = np.full(len(counts), POOLED)
    table[kept] = np.arange(len(kept)) + POOLED + 1
    return table


def _rows_for_half_signal(levels: Ints, train: Dataset, is_present: Flags, rows: float) -> float:
    """How many rows make a level's mean outcome as much signal as noise, by an analysis of variance."""
    outcome, weights = train.outcome[is_present], train.case_weights[is_present]
    levels = np.unique(levels, return_inverse=True)[1]
    sizes, whole, within, total = np.bincount(levels, weights), weights.sum(), 0.0, 0.0
    for target in (outcome == label for label in np.unique(outcome)) if train.schema.classes else [outcome]:
        centred = target - np.average(target, weights=weights)
        squares = (weights * centred) @ centred
        total += squares
        within += squares - (np.bincount(levels, weights * centred) ** 2 / sizes).sum()
    noise = within / (rows - len(sizes))
    signal = (total - within - (len(sizes) - 1) * noise) / max(whole - float(sizes @ sizes) / whole, 1)
    return float(noise / signal) if signal > 0 else np.inf


@kernel
def _bin_quantity(values: Floats, ordered: Floats, lowest: Floats, highest: Floats, bins: Codes) -> int:
    """Cut the ordered values into bins, give every value its bin, and return the number of bins."""
    room = len(lowest) - 1
    # A value that fills a bin by itself takes just one, and the other rows share the rest evenly.
    heavy = len(ordered) // room + 1
    distinct, heavy_rows, heavy_values = _count_runs(ordered, heavy)
    light_rows, light_bins = len(ordered) - heavy_rows, room - heavy_values

    bin_, held, at = 0, 0, 0
    while at < len(ordered):
        if held and distinct > room - bin_:
            # Values that can neither fill this bin nor need one of their own all join it at once.
            most = min((light_rows - 1) // max(light_bins, 1) - held, heavy - 1, distinct - (room - bin_) - 1)
            joining = (
                ordered[at : np.searchsorted(ordered, ordered[at + max(most, 0)])]
                if most > 8
                else ordered[:0]
            )
            if len(joining):
                at, held, distinct = (
                    at + len(joining),
                    held + len(joining),
                    distinct - _count_runs(joining, heavy)[0],
                )
                highest[bin_] = joining[-1]
        run = 1
        while at + run < len(ordered) and ordered[at + run] == ordered[at]:
            run += 1
        room_for_all = distinct <= room - bin_
        if bin_ < room and (held == 0 or run >= heavy or room_for_all):
            bin_, held = bin_ + 1, 0
            lowest[bin_] = ordered[at]
        highest[bin_] = ordered[at]
        at, held, distinct = at + run, held + run, distinct - 1
        if run >= heavy:
            held = 0
        elif held * max(light_bins, 1) >= light_rows:
            light_rows, light_bins, held = light_rows - held, light_bins - 1, 0

    for first in range(0, len(values), _TILE):
        _find_bins(values[first : first + _TILE], lowest, bins[first:])
    for row in range(len(values) if len(ordered) < len(values) else 0):
        if values[row] > highest[bins[row]]:  # it was not in the sample
            highest[bins[row]] = values[row]
    return bin_ + 1


@shared
def _count_runs(ordered: Floats, heavy: int) -> tuple[int, int, int]:
    """How many distinct values there are; and of those that occur `heavy` times or more, the rows and the number."""
    later, ahead, distinct = ordered[1:], ordered[heavy - 1 :], min(1, len(ordered))
    for at in range(len(later)):
        distinct += later[at] != ordered[at]
    rows = values = int(len(ahead) > 0 and ahead[0] == ordered[0])
    for at in range(len(ahead) - 1):
        is_heavy = ahead[at + 1] == later[at]
        rows, values = rows + is_heavy, values + (is_heavy & (later[at] != ordered[at]))
    return distinct, rows + values * (heavy - 1), values


@inlined
def _find_bins(values: Floats, lowest: Floats, bins: Codes) -> None:
    """A binary search without branches. Unused bins stand for NaN, which no value reaches.

    All values take a step before any takes the next, so that none has to wait.
    """
    half = np.uint64(len(lowest) // 2)
    for row in range(len(values)):
        bins[row] = half * np.uint64(lowest[half] <= values[row])
    while half > 1:
        half >>= np.uint64(1)
        for row in range(len(values)):
            found = np.uint64(bins[row])
            bins[row] = found + half if lowest[found + half] <= values[row] else found
