"""Dividing cases into folds that keep each group together, or keep to the order of time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.draws import shuffled, uniforms

FOLD_STREAM = 0xF01D  # keeps these draws apart from the split's


@dataclass(frozen=True, eq=False)
class FoldRows:
    train: Ints  # places among the cases
    held_out: Ints


def folds_within(train: Dataset, seed: int, count: int) -> list[FoldRows]:
    """Folds of a training set. There are none if its rows or its groups are too few."""
    if train.times is not None:
        return _later_blocks(train.times, count)
    groups = np.arange(len(train)) if train.groups is None else train.groups
    count = 0 if len(train) < 2 * count else min(count, len(np.unique(groups)))
    return random_folds(train, groups, count, len(train), seed) if count > 1 else []


def random_folds(
    cases: Dataset, groups: Ints, count: int, most: int, seed: int, repeat: int = 0
) -> list[FoldRows]:
    """Each has the classes in proportion, and trains on no more than `most` cases."""
    groups = np.unique(groups, return_inverse=True)[1]
    strata = np.zeros(groups.max() + 1)
    if cases.schema.classes:  # in their usual order, so that choosing the positive class moves no row
        np.maximum.at(strata, groups, cases.usual_outcome)
    order = np.argsort(strata + uniforms((seed, FOLD_STREAM, repeat), len(strata), 1)[0], kind="stable")
    fold_of = (np.argsort(order) % count)[groups]
    mixed = shuffled((seed, FOLD_STREAM, repeat, 1), len(cases))
    return [
        FoldRows(np.sort(mixed[fold_of[mixed] != fold][:most]), np.flatnonzero(fold_of == fold))
        for fold in range(count)
    ]


def kept_together(column: str | None) -> str:
    """A clause for folds that respect groups."""
    return f", keeping {f'each {column}' if column else 'repeated rows'} together"


def _later_blocks(times: Floats, count: int) -> list[FoldRows]:
    """The later half in blocks, the latest first. Undated rows always train."""
    dated = times[~np.isnan(times)]
    edges = [*np.unique(np.quantile(dated, np.linspace(0.5, 1, count + 1)[:-1], method="higher")), np.inf]
    folds = [
        FoldRows(np.flatnonzero(~(times >= first)), np.flatnonzero((times >= first) & (times < stop)))
        for first, stop in pairwise(edges)
    ]
    return [fold for fold in reversed(folds) if len(fold.train) > 1]
