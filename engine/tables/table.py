"""A table after reading: named columns of numbers, dates or labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.errors import InputError
from engine.tables.labels import date_label, name_key, number_label
from engine.tables.options import ReadOptions

Kind = Literal["number", "category", "date"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: Floats  # a number, days since 1970-01-01, or an index into `levels`; NaN is missing
    levels: tuple[str, ...] = ()
    # 1 if 750K and 1.5M, or 58:30 and 1:02:15, were put on one scale. With one form only, what it would be worth there.
    scale: float | None = None
    was_serial: bool = False  # its dates were written as a spreadsheet's numbers

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=np.float64).view()
        values.flags.writeable = False
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "levels", tuple(self.levels))
        if values.ndim != 1 or self.kind not in ("number", "category", "date") or np.isinf(values).any():
            raise InputError(f"Column {self.name!r} must be one list of finite numbers, dates or categories.")
        if self.kind == "category":
            indices = self.present
            if ((indices < 0) | (indices >= len(self.levels)) | (indices != np.floor(indices))).any():
                raise InputError(f"Column {self.name!r} refers to a level that it does not have.")

    def __repr__(self) -> str:
        return f"Column({self.name!r}, {self.kind})"

    @property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def present_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))

    @property
    def missing_share(self) -> float:
        return (len(self.values) - self.present_count) / max(len(self.values), 1)

    @cached_property
    def distinct_count(self) -> int:
        return len(np.unique_counts(self.present).counts)

    @cached_property
    def is_whole(self) -> bool:
        """Past 2⁵³ every float is whole, so that says nothing about the column."""
        if self.kind != "number":
            return False
        present = self.present
        return bool(((present == np.floor(present)) & (abs(present) <= 2**53)).all())

    @property
    def group_numbers(self) -> Ints:
        """Rows with one value share a number. A row without a value is a group of its own."""
        return np.unique(self.values, return_inverse=True, equal_nan=False)[1]

    @property
    def as_category(self) -> "Column":
        """Each different number or date as a level."""
        if self.kind == "category":
            return self
        distinct = np.unique_counts(self.present).values
        codes = np.where(np.isnan(self.values), np.nan, np.searchsorted(distinct, self.values))
        return Column(self.name, "category", codes, tuple(map(self.label, distinct.tolist())))

    def label(self, value: float) -> str:
        """One of this column's values as text; a missing one is empty."""
        if np.isnan(value):
            return ""
        if self.kind == "category":
            return self.levels[int(value)]
        return date_label(value) if self.kind == "date" else number_label(value)

    def text(self, row: int) -> str:
        return self.label(self.values[row])


@dataclass(frozen=True)
class Origin:
    """The file that a table was read from, and how."""

    path: Path
    options: ReadOptions
    sheet: str | None = None
    sheets: tuple[str, ...] = ()  # all that the workbook has


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Ints | None = None  # where each row begins in its file or sheet, counted from 1
    notes: tuple[str, ...] = ()  # what reading skipped or changed
    origin: Origin | None = None
    target: str | None = None  # the column that the file itself declares as the one to predict
    ignored: tuple[str, ...] = ()  # columns that it declares to be no features
    conventions: ReadOptions = ReadOptions()  # noqa: RUF009 (frozen) the answers given, and those that its cells gave
    weight: str | None = None  # the column that it declares to weigh the rows

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        if len({len(column.values) for column in self.columns}) != 1:
            raise InputError("A table needs at least one column, and its columns must be equally long.")
        if len(self._by_name) < len(self.columns):
            raise InputError(f"Two columns are named {max(self.names, key=self.names.count)!r}.")

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {len(self):,} rows, {len(self.columns):,} columns)"

    def __getitem__(self, name: str) -> Column:
        if (column := self.find(name)) is None:
            raise InputError(f"{self.name} has no column {name!r}. {self._hint(name)}")
        return column

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, name: str) -> Column | None:
        """The column of that name, or else of that name in another case or spacing."""
        return self._by_name.get(name) or self._by_key.get(name_key(name))

    def require(self, names: Iterable[str]) -> None:
        if absent := [name for name in names if self.find(name) is None]:
            raise InputError(f"{self.name} lacks {quoted(absent)}, which the training table has.")

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def cell_error(self, column: Column, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place(row)}, column {column.name!r}: {problem}.")

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in reversed(self.columns)}

    def _hint(self, name: str) -> str:
        close = get_close_matches(name, self.names, n=1)
        return f"Did you mean {close[0]!r}?" if close else f"Its columns are {quoted(self.names)}."


def quoted(names: Sequence[object], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
