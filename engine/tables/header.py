"""Finding the column names among the first rows of a file."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_low

from engine.tables.dates import ORDERS, parse_date, parse_time
from engine.tables.labels import has_no_value, tidy
from engine.tables.numbers import parse_number

Row = tuple[int, list[str]]  # the line that it begins on, and its cells

_COLUMNS_JUDGED = 100


@dataclass(frozen=True)
class Header:
    names: list[str] | None  # None if the table has no header
    first_row: int  # index of the first row of data
    skipped: list[int]  # lines of titles and units
    valued: frozenset[int]  # columns that hold numbers or dates


def is_value(text: str) -> bool:
    if parse_number(text) or parse_time(text) is not None:
        return True
    return any(parse_date(text, order) is not None for order in ORDERS)


def find_header(head: list[Row], has_names: bool | None) -> Header:
    """`head` is the first rows that are not blank."""
    shapes = [[_shape(cell) for cell in cells[:_COLUMNS_JUDGED]] for _, cells in head]
    lower = shapes[len(shapes) // 2 :]
    counts = [Counter(column) for column in zip_longest(*lower, fillvalue="")]
    valued = frozenset(at for at, count in enumerate(counts) if count["value"] > count["word"])
    usual = median_low(map(_filled, lower))
    wide = [at for at, row in enumerate(shapes) if _is_wide(row, usual)] or [0]
    data = next((at for at in wide if _filled(shapes[at]) >= usual and _is_data(shapes[at], valued)), None)
    above = [at for at in wide if data is not None and at < data and not _is_data(shapes[at], valued)]
    fitting = [at for at in above if used_width(head[at][1]) <= len(head[-1][1])]
    top = _best_names(head, shapes, fitting or above) if above else wide[0]
    if has_names is None:
        has_names = bool(above) or data is None or _names_are_values([cells for _, cells in head[top:]])
    if not has_names:
        top = wide[0] if above else _first_of_width(head, top)
        return Header(None, top, [line for line, _ in head[:top]], valued)
    first = top + 1
    while first < min(data or 0, top + 3) and _is_units(head[first][1], shapes[first], valued):
        first += 1
    skipped = [line for at, (line, _) in enumerate(head[:first]) if at != top]
    return Header(head[top][1], first, skipped, valued)


def used_width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def unique_names(cells: list[str]) -> list[str]:
    names = [tidy(cell) or f"Column {position}" for position, cell in enumerate(cells, 1)]
    taken, seen = set(names), Counter[str]()
    for position, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while (numbered := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            names[position] = numbered
            taken.add(numbered)
    return names


def _shape(cell: str) -> str:
    return "" if not cell.strip() else "gap" if has_no_value(cell) else "value" if is_value(cell) else "word"


def _filled(shapes: list[str]) -> int:
    return len(shapes) - shapes.count("")


def _is_wide(shapes: list[str], usual: int) -> bool:
    """A title is narrow, but so is a header that leaves its first columns unnamed."""
    return 2 * _filled(shapes) > usual or (shapes[0] == "" and (usual == 2 or shapes[-1] == "word"))


def _is_data(shapes: list[str], valued: frozenset[int]) -> bool:
    own = {shape for at, shape in enumerate(shapes) if at in valued}
    return "value" in own and "word" not in own


def _is_units(cells: list[str], shapes: list[str], valued: frozenset[int]) -> bool:
    if {cell.strip() for cell in cells} <= {"", "-", "–"}:  # a dash stands for no unit
        return True
    own = [shape for at, shape in enumerate(shapes) if at in valued]
    has_labels = shapes.count("word") > own.count("word")
    return "value" not in shapes and own.count("word") >= min(2 if has_labels else 1, len(own))


def _best_names(head: list[Row], shapes: list[list[str]], candidates: list[int]) -> int:
    """The row with the most different words; of equals, the first that no blank line parts from the data."""

    def merit(at: int) -> tuple[int, int, int]:
        line, cells = head[at]
        words = {cell for cell, shape in zip(cells, shapes[at], strict=False) if shape == "word"}
        is_named = shapes[at].count("word") >= _filled(shapes[at]) / 2 or at == candidates[0]
        return len(words) * is_named, line - at if "value" not in shapes[at] else 0, -at

    best = max(candidates, key=merit)
    # Names may be blank or repeated, so a full row of words wins over any later row that holds a value.
    return next((at for at in candidates if "value" in shapes[best] and "value" not in shapes[at]), best)


def _first_of_width(head: list[Row], top: int) -> int:
    """Without a header, sparse rows of numbers above the first full one are data too."""
    while top and len(head[top - 1][1]) == len(head[top][1]) and any(map(is_value, head[top - 1][1])):
        top -= 1
    return top


def _names_are_values(rows: list[list[str]]) -> bool:
    """Whether a first row that looks like data is a header, such as country, 2022, 2023, 2024."""
    first, below = rows[0], rows[1:]
    whole = [int(cell) for cell in first if re.fullmatch(r" *[0-9]{1,6} *", cell)]
    steps = {later - earlier for earlier, later in pairwise(whole)}
    is_series = len(whole) == sum(map(is_value, first)) and len(steps) == 1 and min(steps) > 0
    if is_series and (1900 <= whole[0] <= 2100 or whole[:3] == [0, 1, 2] or len(whole) > 3):
        return True
    columns = zip(first[:_COLUMNS_JUDGED], zip_longest(*below, fillvalue=""), strict=False)
    labels = [(name, cells) for name, cells in columns if _shape(name) == "word"]
    repeating = [name not in cells for name, cells in labels if 3 * len(set(cells)) <= len(cells)]
    return bool(repeating) and all(repeating)
