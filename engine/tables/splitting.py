"""Which part each row of a table is in. Nothing here knows which columns are features, or which class is positive."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Flags, Floats, Ints, as_floats
from engine.common.cache import cached
from engine.common.wording import counted
from engine.data.dataset import Dataset, Task
from engine.data.features import Feature
from engine.data.source import Split
from engine.tables import partition
from engine.tables.matching import values_for
from engine.tables.partition import DROPPED, TEST, TRAIN, Draws, Method
from engine.tables.repeats import find_twins
from engine.tables.table import Column, Table

_STRETCHES = 40  # enough for a verdict, and as long as that allows


@dataclass(frozen=True)
class SplitRule:
    target: str
    task: Task
    method: Method
    column: str | None  # the time, group or flag
    validation_share: float
    test_share: float

    @property
    def is_random(self) -> bool:
        return self.method in ("random", "stratified", "group")

    def has_test_rows_of(self, other: "SplitRule") -> bool:
        return self == replace(other, validation_share=self.validation_share)


class Assignment(NamedTuple):
    parts: NDArray[np.uint8]  # for each row
    words: str  # they follow "split"


@dataclass(frozen=True)
class SavedSplit:
    rule: SplitRule
    draws: Draws
    parts: bytes  # one for each row
    words: str

    @property
    def is_test(self) -> Flags:
        return np.asarray(np.frombuffer(self.parts, np.uint8) == TEST)

    def agrees_with(self, other: "SavedSplit") -> bool:
        """Whether one source can hold both."""
        if (self.rule, self.draws) == (other.rule, other.draws):
            return self.parts == other.parts
        return not self.rule.has_test_rows_of(other.rule) or np.array_equal(self.is_test, other.is_test)


@dataclass(frozen=True)
class SavedRows:
    """What an experiment file says about a table's rows, where the saved columns would give something else."""

    twins: bytes | None = None  # as `twins_of` gives them. The file may lack the columns that told rows apart
    splits: tuple[SavedSplit, ...] = ()  # made by another release


@cached
def assign_parts(table: Table, rule: SplitRule, saved: SavedRows, draws: Draws) -> Assignment:
    outcome = _outcome(table, rule)
    rows = np.flatnonzero(~np.isnan(outcome))
    parts, words = np.full(len(table), DROPPED, np.uint8), ""
    if same := [split for split in saved.splits if (split.rule, split.draws) == (rule, draws)]:
        parts[rows], words = np.frombuffer(same[0].parts, np.uint8)[rows] % DROPPED, same[0].words
    elif rows.size and rule.is_random:
        parts[rows], words = _at_random(table, rule, saved, draws, rows)
    elif rows.size:
        parts[rows], words = _as_given(table, rule, rows)
    return Assignment(parts, words)


def groups_of(table: Table, rule: SplitRule, saved: SavedRows) -> Ints | None:
    """For each row, a number that it shares with the rows that must stay with it. None if none must."""
    if rule.method == "group" and rule.column is not None:
        return table[rule.column].group_numbers
    copies, originals = twins_of(table, rule.target, saved)
    groups = np.arange(len(table))
    groups[copies] = originals
    return groups if copies.size else None


def times_of(table: Table, rule: SplitRule, rows: Ints) -> Floats:
    """Under a split by time. Without a column, time is the order of the rows."""
    return as_floats(rows) if rule.column is None else table[rule.column].values[rows]


def with_groups(
    held_out: Dataset, table: Table, rule: SplitRule, saved: SavedRows, subject: Column | None
) -> Dataset:
    """A subject's rows, twins, or the rows of one stretch of time are one piece of evidence."""
    rows, ways = held_out.row_numbers - 1, []
    if rule.method == "time":
        times = times_of(table, rule, rows)
        ways.append(np.argsort(np.argsort(times, kind="stable")) * _STRETCHES // len(rows))
    elif rule.is_random and (groups := groups_of(table, rule, saved)) is not None:
        ways.append(groups[rows])
    if subject and len(rows):
        ways.append(subject.group_numbers[rows])
    return held_out.in_groups(ways[0] if len(ways) == 1 else np.array(ways)) if ways else held_out


def related_as_split(
    split: Split, table: Table, rule: SplitRule, saved: SavedRows, subject: str | None
) -> Dataset:
    """The training cases with their times or groups, so that folds of them are as hard as the validation set."""
    train, rows = split.train, split.train.row_numbers - 1
    if rule.method == "time":
        return train.at_times(times_of(table, rule, rows))
    if not rule.is_random:  # the user made the parts, so only they can show how
        for feature, earlier, later in zip(
            train.schema.features, train.columns, split.validation.columns, strict=True
        ):
            if feature.is_date and np.ptp(earlier) > 0 and earlier.max() <= later.min():
                return train.at_times(earlier)
        if subject and (column := table.find(subject)):
            return train.in_groups(column.group_numbers[rows])
    groups = groups_of(table, rule, saved)
    return train if groups is None else train.in_groups(groups[rows])


def twins_of(table: Table, target: str, saved: SavedRows) -> Ints:
    """(2, copies): each row that repeats an earlier one, above the first row that it repeats."""
    if saved.twins is None:
        return find_twins(table, target)
    return np.frombuffer(saved.twins, np.int64).reshape(2, -1)


def _outcome(table: Table, rule: SplitRule) -> Floats:
    target = table[rule.target]
    is_text_for_numbers = rule.task == "regression" and target.kind == "category"
    return values_for(table, Feature(target.name)) if is_text_for_numbers else target.values


def _as_given(table: Table, rule: SplitRule, rows: Ints) -> tuple[Ints, str]:
    if rule.method == "time":
        parts = partition.in_time_order(times_of(table, rule, rows), (rule.validation_share, rule.test_share))
        return parts, f"in time order, by {rule.column or 'row'}"
    column = None if rule.column is None else table[rule.column]
    if column and (flagged := partition.flag_parts(column)) is not None:
        return flagged[rows], f"as the column {column.name} says"
    return np.full(len(rows), TRAIN), "by file"


def _at_random(table: Table, rule: SplitRule, saved: SavedRows, draws: Draws, rows: Ints) -> tuple[Ints, str]:
    is_stratified = rule.task == "classification" and rule.method != "random"
    words = "at random" + ", stratified by class" * is_stratified
    groups = groups_of(table, rule, saved)
    if rule.column is not None:
        words += f", keeping each {rule.column} together"
    elif copies := twins_of(table, rule.target, saved).shape[1]:
        twins = "its twin" if copies == 1 else "their twins"
        words += f", keeping {counted(copies, 'repeated row')} with {twins}"
    alike = (split.is_test[rows] for split in saved.splits if rule.has_test_rows_of(split.rule))
    is_test = next((flags for flags in alike if not flags.all()), None)
    groups = rows if groups is None else groups[rows]
    classes, shares = _classes(table, rule, rows), (rule.validation_share, rule.test_share)
    return partition.at_random(groups, classes, is_stratified, shares, draws, is_test), words


def _classes(table: Table, rule: SplitRule, rows: Ints) -> Ints:
    """Numbered by first appearance, so that renaming the classes moves no row."""
    if rule.task == "regression":
        return np.zeros(len(rows), np.int64)
    _, first, classes = np.unique(table[rule.target].values[rows], return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(first))[classes])
