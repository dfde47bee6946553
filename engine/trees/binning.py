"""Sorting each training feature's values into bins, so that finding a split needs no sorting.

Bin 0 is "missing". A quantity's other bins follow the order of its values. A category's bin 1 pools its
rare and unseen levels, and each common level has a bin of its own.
"""

import threading
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Flags, Floats, Ints, as_floats, padded_bytes
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.kernels.compiled import inlined, kernel, view
from engine.kernels.parallel import THREADS, even_slices, in_parallel
from engine.trees.bundles import Bundles, make_bundles
from engine.trees.quantity_bins import bin_quantity, sample_of

EXACT_ROWS = 2_000  # up to here, every distinct value has its own bin
MOST_BINS, _MOST_EXACT_BINS = 2**8, 2**11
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
            by_row=padded_bytes(rows * is_coarse, features),
            bin_counts=np.empty(features, np.int64),
            lowest=np.full((features, width), np.nan),
            highest=np.zeros((features, width)),
            is_category=np.isin(np.arange(features), list(self.levels.tables)),
            is_untied=np.zeros(features, np.bool_),
            in_order=np.empty((features, 0 if is_coarse else rows), np.uint16),
        )
        self._first_bins = np.empty(features, np.int64)  # in use
        parts = THREADS if self.columns.size > 50_000 else 1
        in_parallel([partial(self._bin_features, part) for part in even_slices(features, parts)])
        if is_coarse:
            in_parallel([partial(self._copy_by_row, part) for part in even_slices(rows, parts)])
        # Searching one feature's bins takes as long as a pass over so many rows.
        self.search_size = _search_size(self.binned, self._first_bins)

    @cached_property
    def bundles(self) -> Bundles:
        return make_bundles(self.binned.by_feature, self._first_bins, self.binned.bin_counts)

    def values(self, feature: int, rows: Ints | slice) -> Floats:
        """As a split reads them: a quantity's own, or the bins of a category's levels."""
        return self.levels.of(feature, self.columns[feature, rows])

    def _bin_features(self, features: slice) -> None:
        binned, sample = self.binned, sample_of(self.columns.shape[1])
        for index in range(features.start, features.stop):
            values, bins = self.values(index, slice(None)), binned.by_feature[index]
            if binned.is_category[index]:
                bins[:], count = values, self.levels.tables[index].max() + 1
            else:
                count = bin_quantity(values, sample, binned.lowest[index], binned.highest[index], bins)
            binned.bin_counts[index], self._first_bins[index] = count, bins.min()
            if count - 1 == len(values) and not binned.is_category[index]:
                binned.is_untied[index], binned.in_order[index, bins - 1] = True, np.arange(len(values))

    def _copy_by_row(self, rows: slice) -> None:
        for start in range(rows.start, rows.stop, 2048):
            block = slice(start, min(start + 2048, rows.stop))
            self.binned.by_row[block] = self.binned.by_feature[:, block].T


def _search_size(binned: BinnedFeatures, first_bins: Ints) -> int:
    """Blanks are tried on both sides, and levels must be sorted."""
    per_bin = np.where(binned.is_category, 40, 1 + (first_bins == MISSING))
    return 50 + int(per_bin @ binned.bin_counts) // len(per_bin)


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
