"""Folds for cross-validation. They keep apart whatever the split keeps apart, and hold no test case."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.draws import shuffled, uniforms
from engine.data.editing import unedited
from engine.data.source import Source, Split
from engine.tables import TableSource
from engine.tables.splitting import groups_of

_FOLDS, _MOST_FOLDS, _ORIGINS = 5, 10, 8
_STREAM = 0xF01D  # keeps these draws apart from the split's


@dataclass(frozen=True, eq=False)
class FoldRows:
    train: Ints  # places in the plan's cases
    held_out: Ints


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
    if source.method == "time":
        return _in_time_order(cases, _times(source, cases), len(split.validation))
    groups, together = _groups(source, cases)
    count = min(max(2, round(len(cases) / len(split.validation))), _MOST_FOLDS)
    return _at_random(
        cases, groups, count, len(split.train), seed, f"the training and validation rows{together}"
    )


def training_folds(source: Source, split: Split, seed: int, count: int) -> tuple[list[FoldRows], str]:
    """Folds of the training rows alone, and words for what they respect. There are none if the rows are too few."""
    train, table = split.train, source if isinstance(source, TableSource) else None
    if table and table.method == "time":
        return _later_blocks(_times(table, train), count), ", in time order"
    groups, together = _groups(table, train) if table else (np.arange(len(train)), "")
    if len(train) < 2 * count or len(np.unique(groups)) < 2:
        return [], ""
    return _at_random(train, groups, count, len(train), seed, "").folds(0), together


def _later_blocks(times: Floats, count: int) -> list[FoldRows]:
    """The later half in blocks, the latest first. Undated rows always train."""
    dated = times[~np.isnan(times)]
    edges = [*np.unique(np.quantile(dated, np.linspace(0.5, 1, count + 1)[:-1], method="higher")), np.inf]
    folds = [
        FoldRows(np.flatnonzero(~(times >= first)), np.flatnonzero((times >= first) & (times < stop)))
        for first, stop in pairwise(edges)
    ]
    return [fold for fold in reversed(folds) if len(fold.train) > 1]


def _times(source: TableSource, cases: Dataset) -> Floats:
    rows = cases.row_numbers - 1
    return source.table[source.split_column].values[rows] if source.split_column else rows.astype(np.float64)


def _groups(source: TableSource, cases: Dataset) -> tuple[Ints, str]:
    """The groups that the split kept together, and words for them."""
    groups = groups_of(source.table, source.rule, source.saved)
    if groups is None:
        return np.arange(len(cases)), ""
    together = f"each {source.split_column}" if source.split_column else "repeated rows"
    return groups[cases.row_numbers - 1], f", keeping {together} together"


def _at_random(cases: Dataset, groups: Ints, count: int, most: int, seed: int, what: str) -> FoldPlan:
    """No fold trains on more than `most` cases, which is what the candidates themselves had."""
    groups = np.unique(groups, return_inverse=True)[1]
    strata = np.zeros(groups.max() + 1)
    count = _at_least_two(min(count, len(strata)))
    if cases.schema.classes:  # in their usual order, so that choosing the positive class moves no row
        np.maximum.at(strata, groups, 1 - cases.outcome if cases.schema.is_reversed else cases.outcome)

    def folds(repeat: int) -> list[FoldRows]:
        order = np.argsort(strata + uniforms((seed, _STREAM, repeat), len(strata), 1)[0], kind="stable")
        fold_of = (np.argsort(order) % count)[groups]
        mixed = shuffled((seed, _STREAM, repeat, 1), len(cases))
        return [
            FoldRows(np.sort(mixed[fold_of[mixed] != fold][:most]), np.flatnonzero(fold_of == fold))
            for fold in range(count)
        ]

    return FoldPlan(
        cases, count, f"Each repeat divides {what}{',' * (',' in what)} into {count} folds.", folds
    )


def _within_parts(cases: Dataset, train_count: int, seed: int) -> FoldPlan:
    """The user drew the line between the parts, or edited one side of it, so no row may cross it."""
    count = _at_least_two(min(_FOLDS, train_count, len(cases) - train_count))

    def folds(repeat: int) -> list[FoldRows]:
        train = shuffled((seed, _STREAM, repeat), train_count) % count
        held = shuffled((seed, _STREAM, repeat, 1), len(cases) - train_count) % count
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
