"""Any data as rows and columns to look at. The values of test rows are in none of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import CACHE
from engine.data.features import Feature
from engine.data.source import Source, Split
from engine.tables.guessing import Role
from engine.tables.matching import differences
from engine.tables.partition import DROPPED, TEST, TRAIN, VALIDATION, Method, flag_parts
from engine.tables.source import TableSource
from engine.tables.summaries import Summary, summarise
from engine.tables.table import Column, Kind, Table
from engine.tables.weighting import Weighting

PARTS = ("training", "validation", "test", "dropped")


@dataclass(frozen=True)
class ColumnUse:
    """A column, and what the models make of it."""

    name: str
    kind: str
    use: Role | Weighting | Literal["target"]
    remark: str = ""  # why it is left out
    is_leakage: bool = False


class Overview:
    """The rows of a validation file follow those of the table. Simulated cases are numbered within their part."""

    def __init__(self, source: Source, split: Split) -> None:
        self.source = source if isinstance(source, TableSource) else None
        self._second = self.source.validation if self.source else None
        self._table = self.source.table if self.source else _table_of(split)
        self.parts, self.numbers = _table_rows(self.source, split) if self.source else _drawn_rows(split)
        self.counts: list[int] = np.bincount(self.parts, minlength=len(PARTS)).tolist()
        self.entries = [_column_use(column, self.source, split) for column in self._table.columns]
        self.summaries: list[Summary] = []  # one for each column so far
        self.split_columns = _split_columns(self.source) if self.source else {}
        self.notes = list(self._table.notes)  # on how the files were read
        if self.source and self.source.exposure_problem:
            self.notes.append(self.source.exposure_problem)
        if (second := self._second) is not None:
            for note in (*second.notes, *differences(second, split.train)):
                self.notes.append(f"{second.name}: {note}")
        self.weighting_columns = _weighting_columns(self.source) if self.source else []
        self.classes = split.schema.class_names
        self._order: tuple[object, Ints] | None = None

    def summarise(self) -> Iterator[None]:
        """Fill in `summaries`, yielding after each."""
        is_open = self.parts[: len(self._table)] != TEST
        for at in range(len(self.summaries), len(self.entries)):
            column, use = self._table.columns[at], self.entries[at].use
            unsealed = Column(column.name, column.kind, column.values[is_open], column.levels)
            as_category = use == "category" or (use == "target" and bool(self.classes))
            self.summaries.append(summarise(unsealed, as_category))
            yield

    def text(self, row: int, column: int) -> str | None:
        """A cell in full. It is empty if its value is missing, and None if it is sealed."""
        if self.parts[row] == TEST:
            return None
        if self._second is None or row < len(self._table):
            return self._table.columns[column].text(row)
        other = self._second.find(self.entries[column].name)
        return other.text(row - len(self._table)) if other else ""

    def rows(self, part: str = "", by: str = "", descending: bool = False) -> Ints:
        """The rows of one of PARTS, or else all. Sorting puts missing and sealed values last in each file."""
        if self._order is None or self._order[0] != (part, by, descending):
            rows = np.flatnonzero(self.parts == PARTS.index(part) if part in PARTS else self.parts >= 0)
            if by in self._table.names:
                keys = np.where(self.parts == TEST, np.nan, self._values(by))[rows]
                rows = rows[np.lexsort((-keys if descending else keys, rows >= len(self._table)))]
            self._order = (part, by, descending), rows
        return self._order[1]

    def _values(self, name: str) -> Floats:
        values = self._table[name].values
        if self._second is None:
            return values
        other = self._second.find(name)
        return np.append(values, other.values if other else np.full(len(self._second), np.nan))


def overview_of(source: Source, split: Split) -> Overview:
    return CACHE.get(split, Overview, lambda: Overview(source, split))


def _table_of(split: Split) -> Table:
    schema, shown, sealed = split.schema, (split.train, split.validation), np.full(len(split.test), np.nan)
    features = (*schema.features, Feature(schema.target, tuple(schema.class_names) or None))
    values = zip(*([*part.columns, part.observed] for part in shown), strict=True)
    columns = []
    for feature, parts in zip(features, values, strict=True):
        kind: Kind = "category" if feature.levels else "number"
        columns.append(Column(feature.name, kind, np.concatenate([*parts, sealed]), feature.levels or ()))
    if schema.exposure:
        spans = [part.exposure for part in shown if part.exposure is not None]
        columns.insert(-1, Column(schema.exposure, "number", np.concatenate([*spans, sealed])))
    return Table("", tuple(columns))


def _drawn_rows(split: Split) -> tuple[Ints, Ints]:
    numbers = [part.row_numbers for part in split.parts]
    return np.repeat([TRAIN, VALIDATION, TEST], [*map(len, numbers)]), np.concatenate(numbers)


def _table_rows(source: TableSource, split: Split) -> tuple[Ints, Ints]:
    first, second = len(source.table), 0 if source.validation is None else len(source.validation)
    parts = np.full(first + second, DROPPED)
    parts[split.train.row_numbers - 1], parts[split.test.row_numbers - 1] = TRAIN, TEST
    parts[split.validation.row_numbers - 1 + (first if second else 0)] = VALIDATION
    return parts, np.append(np.arange(first), np.arange(second)) + 1


def _column_use(column: Column, source: TableSource | None, split: Split) -> ColumnUse:
    if column.name == split.schema.target:
        return ColumnUse(column.name, column.kind, "target")
    if column.name in (split.schema.weight, split.schema.exposure):
        role: Weighting = "weight" if column.name == split.schema.weight else "exposure"
        return ColumnUse(column.name, column.kind, role)
    if source is None:
        return ColumnUse(column.name, column.kind, "category" if column.levels else "number")
    use = source.use(column.name)
    return ColumnUse(column.name, column.kind, use.role, use.reason, column.name in split.leakage)


def _weighting_columns(source: TableSource) -> list[str]:
    """Any other column of numbers, so that choosing one with a bad cell brings the message that names it."""
    columns = (column for column in source.table.columns if column.kind == "number")
    return [column.name for column in columns if column.name != source.target]


def _split_columns(source: TableSource) -> dict[Method, list[str | None]]:
    """The columns that could decide each kind of split, the likeliest first. None is the order of the rows."""
    others = [column for column in source.table.columns if column.name != source.target]
    varied = sorted(
        (column for column in others if column.distinct_count > 1 or column.name == source.split_column),
        key=lambda column: (column.name not in source.ignored, -column.distinct_count),
    )
    dates = [column.name for column in others if column.kind == "date"]
    numbers = [column.name for column in others if column.kind == "number"]
    repeating = [column for column in varied if column.distinct_count < column.present_count]
    return {
        "time": [*dates, None, *numbers],
        "group": [column.name for column in repeating if column.kind != "number" or column.is_whole],
        "flag": [column.name for column in varied if flag_parts(column) is not None],
    }
