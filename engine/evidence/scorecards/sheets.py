"""The scorecard as it is typed: rows of text, with the names on top and the outcomes in the first column."""

import re
from collections.abc import Sequence

import numpy as np

from engine.common.errors import InputError
from engine.tables import Column, Table, delimited
from engine.tables.labels import has_no_value, label_key, natural_order, tidy
from engine.tables.numbers import parse_number

Sheet = list[list[str]]
MOST_CASES, MOST_COLUMNS = 1_000, 20


def _sheet(**columns: str) -> Sheet:
    cells = ([name, *text.split()] for name, text in columns.items())
    return [list(row) for row in zip(*cells, strict=True)]


PRESETS = {
    "Two sets of errors": _sheet(outcome="10 20 30 40", forest="12 18 33 37", boosting="11 21 28 42"),
    "Three candidates": _sheet(outcome="8 10 12 14", A="7 9 11 13", B="8 11 12 15", C="8 12 13 17"),
    "A narrow lead": _sheet(outcome="4 8 12", forest="5 7 13", boosting="4 9 11"),
    "Accuracy against log loss": _sheet(
        outcome="1 1 0 0", forest="0.7 0.6 0.4 0.3", boosting="0.9 0.4 0.1 0.2"
    ),
    "Equal accuracy": _sheet(outcome="1 0 1 0", A="0.8 0.2 0.8 0.2", B="0.6 0.1 0.6 0.1"),
    "Claims over an exposure": _sheet(
        outcome="0 1 0 3", exposure="0.5 1 1 2", A="0.2 0.8 0.5 2.5", B="0.4 0.9 0.9 1.8"
    ),
}


def table_of(sheet: Sheet) -> Table:
    """A column for each of the sheet's. Row 0 of the table is the sheet's first case."""
    width, columns = max([1, *map(len, sheet)]), dict[str, Column]()
    rows = [[*map(tidy, cells), *[""] * (width - len(cells))] for cells in (*sheet, [], [])]
    for at, (name, *cells) in enumerate(zip(*rows, strict=True)):
        name = name or (f"candidate {at}" if at else "outcome")
        while name in columns:
            name += "′"
        columns[name] = _column(name, cells)
    return Table("The scorecard", tuple(columns.values()))


def with_cells(sheet: Sheet, row: int, column: int, block: Sheet) -> Sheet:
    """The sheet with a block written into it, and without empty rows or columns at its ends."""
    cells = {(y, x): text for y, texts in enumerate(sheet) for x, text in enumerate(texts)}
    cells |= {(row + y, column + x): text for y, texts in enumerate(block) for x, text in enumerate(texts)}
    filled = [place for place, text in cells.items() if text.strip()]
    height, width = (max((place[side] + 1 for place in filled), default=0) for side in (0, 1))
    _check_size(height, width)
    return [[cells.get((y, x), "").strip() for x in range(width)] for y in range(height)]


def with_pasted(sheet: Sheet, row: int, column: int, text: str) -> Sheet:
    """At the top of the sheet, names go into its first row and values below it."""
    block = _block(text.strip("\r\n"))
    if row <= 1 and block:
        row = 0 if _has_names(block) or (row == 0 and len(block) == 1) else 1
    return with_cells(sheet, row, column, block)


def _check_size(height: int, width: int) -> None:
    if height > MOST_CASES + 1 or width > MOST_COLUMNS:
        raise InputError(
            f"The scorecard holds {MOST_CASES:,} cases and {MOST_COLUMNS} columns. "
            "For more, run ensemble-lab score on a file."
        )


def _block(text: str) -> Sheet:
    lines = text.splitlines()
    _check_size(len(lines), 0)
    if "\t" in text:
        return [line.split("\t") for line in lines]
    if len(lines) == 1:  # a list, as in "10, 20, 30", runs down the column
        mark = r";\s*|,\s+|\s+" if re.search(r"[;\s]", text.strip()) or text.count(",") == 1 else ","
        return [[cell] for cell in re.split(mark, text.strip(" []()"))]
    if all(re.fullmatch(r"0,\d+|[01]", line.strip()) for line in lines[1:]) and "," not in lines[0][2:]:
        return [[line] for line in lines]  # probabilities with decimal commas
    return [list(cells) for _, cells in delimited.split_lines(text.splitlines(keepends=True))[1]]


def _has_names(block: Sheet) -> bool:
    pairs = zip(block[0], block[1], strict=False) if len(block) > 1 else ()
    return any(top.strip() and _number(top) is None and _number(under) is not None for top, under in pairs)


def _number(text: str) -> float | None:
    number = parse_number(text)
    if number is None or number[1] not in ("", "%", "$", "€", "£") or not np.isfinite(number[0]):
        return None
    return number[0] / 100 if number[1] == "%" else number[0]


def _column(name: str, cells: Sequence[str]) -> Column:
    numbers = [np.nan if has_no_value(text) else _number(text) for text in cells]
    if None not in numbers:
        return Column(name, "number", np.array(numbers))
    spellings = {label_key(text): text for text in reversed(cells) if text}
    keys = sorted(spellings, key=natural_order)
    codes = [keys.index(label_key(text)) if text else np.nan for text in cells]
    return Column(name, "category", np.array(codes), tuple(spellings[key] for key in keys))
