"""The rules that put rows into the training, validation and test sets."""

from typing import Literal

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.data.draws import uniforms
from engine.tables.labels import words_of
from engine.tables.table import Column

Method = Literal["random", "stratified", "time", "group", "flag", "file"]

Draws = tuple[int, int, int]  # the seed, the training draw and the validation draw

TRAIN, VALIDATION, TEST, DROPPED = range(4)  # a row without a target is dropped
_TEST_KEY = (0,)  # no seed or redraw moves a test row, or rows that trained would pass for unseen

_PART_WORDS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST, "holdout": TEST}
_PART_WORDS |= dict.fromkeys(["val", "valid", "validation", "validate", "dev"], VALIDATION)
_TRUTH_WORDS = dict.fromkeys(["1", "true", "t", "yes", "y", "x"], True)
_TRUTH_WORDS |= dict.fromkeys(["0", "false", "f", "no", "n", ""], False)


def at_random(
    groups: Ints,
    classes: Ints,
    is_stratified: bool,
    shares: tuple[float, float],
    draws: Draws,
    is_test: Flags | None = None,
) -> Ints:
    """Each row's part. Rows of one group stay together, and every class keeps a row in training."""
    validation_count, test_count = _counts(len(groups), shares)
    if is_test is None:
        is_test = _hold_out(groups, classes, is_stratified, test_count, _TEST_KEY)
    parts, rest = np.where(is_test, TEST, TRAIN), np.flatnonzero(~is_test)
    parts[rest[_hold_out(groups[rest], classes[rest], is_stratified, validation_count, draws)]] = VALIDATION
    return parts


def in_time_order(times: Floats, shares: tuple[float, float]) -> Ints:
    """The earliest rows train and the latest test. Rows of one moment stay together; undated ones train."""
    parts, dated = np.full(len(times), TRAIN), ~np.isnan(times)
    _, moment, sizes = np.unique(times[dated], return_inverse=True, return_counts=True)
    validation_count, test_count = _counts(int(dated.sum()), shares)
    latest_first = sizes[::-1]
    test = _prefix(latest_first[:-2], test_count)
    validation = _prefix(latest_first[test:-1], validation_count)
    age = len(sizes) - 1 - moment
    parts[dated] = np.select([age < test, age < test + validation], [TEST, VALIDATION], TRAIN)
    return parts


def flag_parts(column: Column) -> Ints | None:
    """Each row's part as a column gives it, in words or as a flag. None if the column is neither."""
    if column.distinct_count > 3:
        return None
    values, codes = np.unique(column.values, return_inverse=True)
    labels = [column.label(value).lower() for value in values]
    if all(label in _PART_WORDS for label in labels):
        parts = np.array([_PART_WORDS[label] for label in labels])
        if VALIDATION not in parts:  # the models need rows to be compared on
            parts[parts == TEST] = VALIDATION
    elif all(label in _TRUTH_WORDS for label in labels):
        marks_training = bool({"train", "training"} & set(words_of(column.name)))
        parts = np.array([TRAIN if _TRUTH_WORDS[label] == marks_training else VALIDATION for label in labels])
    elif len(labels) == 2:
        parts = np.where(np.arange(2) == np.bincount(codes).argmax(), TRAIN, VALIDATION)
    else:
        return None
    return np.asarray(parts[codes])


def _counts(rows: int, shares: tuple[float, float]) -> tuple[int, int]:
    return max(1, round(rows * shares[0])), round(rows * shares[1])


def _hold_out(groups: Ints, classes: Ints, is_stratified: bool, count: int, key: tuple[int, ...]) -> Flags:
    groups = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
    sizes = np.bincount(groups)
    place = uniforms(key, len(sizes), 1)[0]
    if is_stratified:
        strata = np.zeros(len(sizes), np.int64)
        np.maximum.at(strata, groups, classes)
        place = _spread_evenly(place, strata, sizes)
    last = np.zeros(classes.max() + 1)
    np.maximum.at(last, classes, place[groups])
    must_train = np.zeros(len(sizes), bool)
    must_train[groups[place[groups] == last[classes]]] = True
    order = np.argsort(place, kind="stable")
    # The test set, which is drawn first, leaves a group for validation.
    order = order[~must_train[order]][: -1 if key == _TEST_KEY else None]
    is_held = np.zeros(len(sizes), bool)
    is_held[order[: _prefix(sizes[order], count)]] = True
    return is_held[groups]


def _spread_evenly(place: Floats, strata: Ints, sizes: Ints) -> Floats:
    """Places between 0 and 1 such that any stretch of them holds each stratum in proportion."""
    order = np.argsort(strata + place, kind="stable")
    totals = np.bincount(strata, sizes)
    before = np.cumsum(sizes[order]) - sizes[order] / 2 - (np.cumsum(totals) - totals)[strata[order]]
    spread = np.empty(len(place))
    spread[order] = before / totals[strata[order]]
    return spread + 1e-9 * place


def _prefix(sizes: Ints, count: int) -> int:
    """How many of the first groups come nearest to `count` rows; at least one, if any are wanted."""
    nearest = int(np.searchsorted(np.cumsum(sizes) - sizes / 2, count))
    return min(max(nearest, int(count > 0)), len(sizes))
