"""Turning training features into small whole numbers, so that finding a split needs no sorting.

Code 0 is "missing". A quantity's other codes follow the order of its values. A category's code 1
pools its rare and unseen levels, and each common level has a code of its own.
"""

import threading
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Codes, Flags, Floats, Ints, as_floats
from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.kernels.compiled import kernel
from engine.kernels.parallel import THREADS, even_slices, in_parallel

EXACT_ROWS = 2_000  # up to here, every distinct value has its own code
BINNED_CODES, _EXACT_CODES = 2**8, 2**11
MISSING, POOLED = 0, 1
RARE_LEVEL = 10  # a level is rare below this many training rows, or below 1% of a small table


class CodedFeatures(NamedTuple):
    by_feature: Codes  # (features, rows)
    by_row: NDArray[np.uint8]  # (rows, features); only filled when features are binned
    code_counts: Ints
    lowest: Floats  # (features, codes): the range of training values that each code stands for
    highest: Floats
    is_category: Flags


class LevelCodes:
    """The code of each level of each category, as learned from the training rows."""

    def __init__(self, train: Dataset) -> None:
        self.tables = {
            index: _pool_levels(train.columns[index], len(feature.levels))
            for index, feature in enumerate(train.schema.features)
            if feature.levels is not None
        }
        self.words = max(((int(table.max()) >> 6) + 1 for table in self.tables.values()), default=0)

    def apply(self, columns: Floats) -> Floats:
        """The columns as trees read them: quantities as they are, and levels replaced by their codes."""
        coded = as_floats(columns).copy() if self.tables else columns
        for index in self.tables:
            coded[index] = self.of(index, columns[index])
        return as_floats(coded)

    def columns_of(self, cases: Dataset) -> Floats:
        """`apply`, done once for all the models that are scored on these cases."""
        return CACHE.get(cases, self, partial(self.apply, cases.columns)) if self.tables else cases.columns

    def of(self, feature: int, values: Floats) -> Floats:
        if feature not in self.tables:
            return values
        table, missing = self.tables[feature], np.isnan(values)
        levels = np.where((values >= 0) & (values < len(table)), values, len(table) - 1).astype(np.int64)
        return np.where(missing, float(MISSING), table[levels])


class Binning:
    """All that the trees learn about the features before any of them grows."""

    def __init__(self, train: Dataset) -> None:
        self.levels = LevelCodes(train)
        self.columns = self.levels.apply(train.columns)
        features, rows = self.columns.shape
        binned = rows > EXACT_ROWS
        width = BINNED_CODES if binned or rows < BINNED_CODES else _EXACT_CODES
        self.coded = CodedFeatures(
            by_feature=np.empty((features, rows), np.uint16),
            by_row=np.empty((rows if binned else 0, features), np.uint8),
            code_counts=np.empty(features, np.int64),
            lowest=np.full((features, width), np.nan),
            highest=np.zeros((features, width)),
            is_category=np.isin(np.arange(features), list(self.levels.tables)),
        )
        parts = THREADS if self.columns.size > 50_000 else 1
        in_parallel([partial(self._code_features, part) for part in even_slices(features, parts)])
        if binned:
            in_parallel([partial(self._copy_by_row, part) for part in even_slices(rows, parts)])

    def _code_features(self, features: slice) -> None:
        coded = self.coded
        for index in range(features.start, features.stop):
            values, codes = self.columns[index], coded.by_feature[index]
            if coded.is_category[index]:
                codes[:], coded.code_counts[index] = values, self.levels.tables[index].max() + 1
                continue
            ordered = np.sort(values)
            present = ordered[: np.searchsorted(ordered, np.nan)]
            count = _code_quantity(values, present, coded.lowest[index], coded.highest[index], codes)
            coded.code_counts[index] = count

    def _copy_by_row(self, rows: slice) -> None:
        for start in range(rows.start, rows.stop, 2048):
            block = slice(start, min(start + 2048, rows.stop))
            self.coded.by_row[block] = self.coded.by_feature[:, block].T


_binning_lock = threading.Lock()


def binning_of(train: Dataset) -> Binning:
    """Made once, and shared by every model that trains on these cases."""
    with _binning_lock:
        return CACHE.get(train, Binning, partial(Binning, train))


def share_binning(train: Dataset, same_features: Dataset) -> None:
    CACHE.put(same_features, Binning, binning_of(train))


def _pool_levels(values: Floats, level_count: int) -> Ints:
    """The code of each level, and at the end that of a level never seen."""
    counts = np.bincount(values[~np.isnan(values)].astype(np.int64), minlength=level_count + 1)
    commonest = np.argsort(-counts, kind="stable")[: BINNED_CODES - 2]
    kept = np.sort(commonest[counts[commonest] >= min(RARE_LEVEL, len(values) / 100)])
    table = np.full(len(counts), POOLED)
    table[kept] = np.arange(len(kept)) + POOLED + 1
    return table


@kernel
def _code_quantity(values: Floats, ordered: Floats, lowest: Floats, highest: Floats, codes: Codes) -> int:
    """Cut the ordered values into bins, code every value, and return the number of codes."""
    bins = len(lowest) - 1
    # A value that fills a bin by itself takes just one, and the other rows share the rest evenly.
    crowd = len(ordered) // bins + 1
    distinct, light_rows, light_bins, run = 0, len(ordered), bins, 0
    for at in range(len(ordered)):
        run += 1
        if at + 1 == len(ordered) or ordered[at + 1] != ordered[at]:
            distinct += 1
            if run >= crowd:
                light_rows, light_bins = light_rows - run, light_bins - 1
            run = 0

    code, held, at = 0, 0, 0
    while at < len(ordered):
        run = 1
        while at + run < len(ordered) and ordered[at + run] == ordered[at]:
            run += 1
        room_for_all = distinct <= bins - code
        if code < bins and (held == 0 or run >= crowd or room_for_all):
            code, held = code + 1, 0
            lowest[code] = ordered[at]
        highest[code] = ordered[at]
        at, held, distinct = at + run, held + run, distinct - 1
        if run >= crowd:
            held = 0
        elif held * max(light_bins, 1) >= light_rows:
            light_rows, light_bins, held = light_rows - held, light_bins - 1, 0

    # A binary search without branches. Unused codes stand for NaN, which no value reaches.
    steps = 8 if bins < BINNED_CODES else 11
    for row in range(len(values)):
        found = np.uint64(MISSING)
        for step in range(steps):
            half = np.uint64(1 << (steps - 1 - step))
            found += half * np.uint64(lowest[found + half] <= values[row])
        codes[row] = found
    return code + 1
