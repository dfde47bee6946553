"""Folds for cross-validation. They keep apart whatever the split keeps apart, and hold no test case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.draws import shuffled
from engine.data.editing import unedited
from engine.data.folds import FOLD_STREAM, FoldRows, kept_together, random_folds
from engine.data.source import Source, Split
from engine.tables import TableSource
from engine.tables.splitting import groups_of, times_of

_FOLDS, _MOST_FOLDS, _ORIGINS = 5, 10, 8


@dataclass(frozen=True, eq=False)
class FoldPlan:
    cases: Dataset
    count: int  # folds in one repeat
    method: str  # a sentence
    folds: Callable[[int], list[FoldRows]]  # those of a repeat
    can_repeat: bool = True


def plan_folds(source: Source, split: Split, seed: int = 0) -> FoldPlan:
    if not isinstance(unedited(source), TableSource):
        # Simulated validation cases are many and clean, so training on them would flatter every model.
        cases = split.train
        return _at_random(cases, np.arange(len(cases)), _FOLDS, len(cases), seed, "the training cases")
    cases = Dataset.joined(split.train, split.validation)
    if not isinstance(source, TableSource) or source.method in ("flag", "file"):
        return _within_parts(cases, len(split.train), seed)
    rows = cases.row_numbers - 1
    if source.method == "time":
        return _in_time_order(cases, times_of(source.table, source.rule, rows), len(split.validation))
    groups, what = np.arange(len(cases)), "the training and validation rows"
    if (related := groups_of(source.table, source.rule, source.saved)) is not None:
        groups, what = related[rows], what + kept_together(source.split_column)
    count = min(max(2, round(len(cases) / len(split.validation))), _MOST_FOLDS)
    return _at_random(cases, groups, count, len(split.train), seed, what)


def _at_random(cases: Dataset, groups: Ints, count: int, most: int, seed: int, what: str) -> FoldPlan:
    """No fold trains on more than `most` cases, which is what the candidates themselves had."""
    count = _at_least_two(min(count, len(np.unique(groups))))
    folds = partial(random_folds, cases, groups, count, most, seed)
    return FoldPlan(
        cases, count, f"Each repeat divides {what}{',' * (',' in what)} into {count} folds.", folds
    )


def _within_parts(cases: Dataset, train_count: int, seed: int) -> FoldPlan:
    """The user drew the line between the parts, or edited one side of it, so no row may cross it."""
    count = _at_least_two(min(_FOLDS, train_count, len(cases) - train_count))

    def folds(repeat: int) -> list[FoldRows]:
        train = shuffled((seed, FOLD_STREAM, repeat), train_count) % count
        held = shuffled((seed, FOLD_STREAM, repeat, 1), len(cases) - train_count) % count
        return [
            FoldRows(np.flatnonzero(train != fold), train_count + np.flatnonzero(held == fold))
            for fold in range(count)
        ]

    method = (
        f"No row crosses your split: each fold leaves out 1/{count} of the training rows, "
        f"and is scored on 1/{count} of the validation rows."
    )
    return FoldPlan(cases, count, method, folds)


def _in_time_order(cases: Dataset, times: Floats, window: int) -> FoldPlan:
    """Each fold looks as far ahead as the validation set does; a nearer future would be easier."""
    dated, folds = np.sort(times[~np.isnan(times)]), []
    starts = np.linspace((len(dated) - window) / 2, len(dated) - window, _ORIGINS).round().astype(np.int64)
    for first in np.unique(dated[starts]):
        last = dated[min(int(np.searchsorted(dated, first)) + window, len(dated)) - 1]
        fold = FoldRows(np.flatnonzero(~(times >= first)), np.flatnonzero((times >= first) & (times <= last)))
        folds += [fold] * bool(len(fold.train))
    method = (
        f"Each of {_at_least_two(len(folds))} folds trains on the past and is scored on the rows that follow. "
        "The stretches overlap, and time order leaves nothing to repeat."
    )
    return FoldPlan(cases, len(folds), method, lambda repeat: folds, can_repeat=False)


def _at_least_two(count: int) -> int:
    if count < 2:
        raise InputError("There are too few separate cases to make two folds.")
    return count
