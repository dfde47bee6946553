"""The case that is being explained, with the values that the user has changed. It is never a test case."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.data.ranges import spread_rows
from engine.data.source import Split
from engine.tables.dates import parse_date
from engine.tables.numbers import plain_number

Entry = float | str | None  # a quantity, a level's name, or a gap
_MOST_QUANTITIES, _SAMPLED_ROWS = 200, 5_000


@dataclass(frozen=True, eq=False)
class Case:
    part: str  # "training" or "validation"
    cases: Dataset  # that part
    index: int
    values: Floats  # laid out like a Dataset's, with the changes

    @property
    def row_number(self) -> int:
        return int(self.cases.row_numbers[self.index])

    @property
    def original(self) -> Floats:
        return self.cases.columns[:, self.index]

    @property
    def changed(self) -> list[int]:
        """The features whose values are not the case's own."""
        are_gaps = np.isnan(self.values) & np.isnan(self.original)
        return [*map(int, np.flatnonzero((self.values != self.original) & ~are_gaps))]

    def row_after(self, step: int) -> int:
        """The number of a neighbouring row of its part. After the last comes the first."""
        numbers = np.sort(self.cases.row_numbers)
        return int(numbers[(np.searchsorted(numbers, self.row_number) + step) % len(numbers)])


def case_of(split: Split, part: str, row_number: int, changes: Sequence[tuple[str, Entry]] = ()) -> Case:
    """A new split can move a row to the other part. If it is in neither, this is the part's first, unchanged."""
    parts = [("validation", split.validation), ("training", split.train)]
    parts = [each for each in parts[:: -1 if part == "training" else 1] if len(each[1])]
    for name, cases in parts:
        if (found := np.flatnonzero(cases.row_numbers == row_number)).size:
            return Case(name, cases, int(found[0]), _with_changes(cases, int(found[0]), changes))
    name, cases = parts[0]
    first = int(cases.row_numbers.argmin())
    return Case(name, cases, first, _with_changes(cases, first, () if row_number else changes))


def usual_values(train: Dataset, index: int) -> Floats:
    """What a feature's control offers: the training rows' levels, or their values from the least to the greatest."""
    values = train.columns[index][~np.isnan(train.columns[index])]
    if train.schema.features[index].levels is not None:
        return np.flatnonzero(np.bincount(values.astype(np.int64))).astype(np.float64)
    if not len(values := values[np.isfinite(values)]):
        return np.empty(0)
    distinct = np.unique([values.min(), *values[spread_rows(len(values), _SAMPLED_ROWS)], values.max()])
    return np.asarray(distinct[spread_rows(len(distinct), _MOST_QUANTITIES)])


def entry_of(feature: Feature, value: float) -> Entry:
    """A value as it is kept among the changes. A level goes by name, since its index may change."""
    if not math.isfinite(value):
        return None
    if feature.levels is None:
        return float(value)
    return feature.levels[int(value)] if value < len(feature.levels) else ""


def read_quantity(feature: Feature, text: str) -> float:
    """What was typed. Nothing is a gap."""
    if not text.strip():
        return math.nan
    if feature.is_date:
        value, wanted = parse_date(text, "year-first"), "a date such as 2024-12-31"
    else:
        value, wanted = plain_number(text), "a number"
    if value is None or not abs(value) <= 1e308:
        raise InputError(f"{feature.name} takes {wanted}, not {text!r}. Leave it empty for a missing value.")
    return value


def _with_changes(cases: Dataset, index: int, changes: Sequence[tuple[str, Entry]]) -> Floats:
    """A change is passed over if its feature is gone, or is now of the other kind."""
    values, entries = cases.columns[:, index].copy(), dict(changes)
    for at, feature in enumerate(cases.schema.features if entries else ()):
        if feature.name not in entries:
            continue
        entry, levels = entries[feature.name], feature.levels
        if entry is None:
            values[at] = np.nan
        elif isinstance(entry, str) and levels is not None:
            values[at] = levels.index(entry) if entry in levels else len(levels)
        elif not isinstance(entry, str) and levels is None:
            values[at] = entry
    return values
