"""Splits that a student chooses, in words that outlast a refit and that JSON can hold."""

import sys
from collections.abc import Iterable
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from engine.common.arrays import Bits, Flags, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.trees.binning import MISSING, binning_of
from engine.trees.grown import Nodes, values_go_left
from engine.trees.storage import NODE

_Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]


class GivenSplit(NamedTuple):
    path: Annotated[str, msgspec.Meta(pattern=r"\A[LR]*\Z")]  # the turns from the root to its node
    feature: str
    left: _Finite | tuple[str, ...] | None  # a threshold, or the levels that go left; None if only gaps do
    missing_left: bool = False


class PlacedSplit(NamedTuple):
    """A given split in a tree's own terms."""

    record: Nodes  # just one
    left_levels: Bits
    is_left: Flags  # for each of the node's rows


def read_splits(written: Iterable[object]) -> tuple[GivenSplit, ...]:
    """One for each path, the last that is written, and those nearest the root first."""
    try:
        splits = {split.path: split for split in msgspec.convert(written, tuple[GivenSplit, ...])}
    except msgspec.ValidationError as error:
        shape = "[path of L and R, feature, threshold or list of levels, whether gaps go left]"
        raise InputError(f"Each kept split must be {shape}: {error}.") from None
    return tuple(sorted(splits.values(), key=lambda split: (len(split.path), split.path)))


def place_split(split: GivenSplit, train: Dataset, rows: Ints) -> PlacedSplit | None:
    """None if the data has no such feature. As in a search, what the rows do not show goes with the larger side."""
    if split.feature not in train.schema.feature_names:
        return None
    index, binning = train.schema.feature_names.index(split.feature), binning_of(train)
    levels, values = train.schema.features[index].levels, binning.values(index, rows)
    record, left_bins = np.zeros(1, NODE), np.zeros((1, 64 * binning.levels.words), bool)
    record["feature"], record["missing_left"] = index, split.missing_left
    if (levels is not None) != isinstance(split.left, tuple):
        return None
    if isinstance(split.left, tuple):
        bins, named = values.astype(np.int64), set(split.left)
        left_bins[0, binning.levels.tables[index][:-1][[level in named for level in levels or ()]]] = True
        left_bins[0, MISSING] = split.missing_left
        is_left = left_bins[0, bins]
        left_bins[0, np.bincount(bins, minlength=left_bins.size) == 0] = (
            np.average(is_left, weights=train.case_weights[rows]) >= 0.5
        )
        record["is_category"], record["missing_left"] = True, left_bins[0, MISSING]
    else:
        record["threshold"] = np.nan if split.left is None else split.left
        is_left = values_go_left(record[0], np.empty(0, np.uint64), values)
        if not np.isnan(values).any():
            record["missing_left"] = np.average(is_left, weights=train.case_weights[rows]) >= 0.5
    words = np.packbits(left_bins, bitorder="little").view(np.uint64).reshape(1, binning.levels.words)
    return PlacedSplit(record, words, is_left)
