"""Finding the column names among the first rows of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_low

from engine.tables.dates import ORDERS, parse_date, parse_time
from engine.tables.labels import has_no_value, tidy
from engine.tables.numbers import parse_measurement

Row = tuple[int, list[str]]  # the line that it begins on, and its cells

_COLUMNS_JUDGED = 100


@dataclass(frozen=True)
class Header:
    names: list[str] | None  # None if the table has no header
    first_row: int  # index of the first row of data
    skipped: list[int]  # lines of titles and units
    valued: frozenset[int]  # columns that hold numbers or dates


def is_value(text: str) -> bool:
    if parse_measurement(text) or parse_time(text) is not None:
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
        rows = [cells for _, cells in head[top:]]
        has_names = bool(above) or (not _names_recur(rows) if data is None else _names_are_values(rows))
    if not has_names:
        top = wide[0] if above else _first_of_width(head, top)
        return Header(None, top, [line for line, _ in head[:top]], valued)
    names, used = head[top][1], [top]
    for upper in (top, top - 1):
        is_above_data = 0 <= upper < (data or 0) - 1 and head[upper][0] + 1 == head[upper + 1][0]
        if is_above_data and _names_need_both(head[upper][1], head[upper + 1][1], names, valued):
            names, used = _joined_names(head[upper][1], head[upper + 1][1]), [upper, upper + 1]
            break
    first = used[-1] + 1
    while first < min(data or 0, top + 3) and _is_subheading([cells for _, cells in head[first:]], valued):
        first += 1
    skipped = [line for at, (line, _) in enumerate(head[:first]) if at not in used]
    return Header(names, first, skipped, valued)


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
    found = {shape for at, shape in enumerate(shapes) if at in valued}
    return "value" in found and "word" not in found


def _is_subheading(rows: list[list[str]], valued: frozenset[int]) -> bool:
    """Whether the first row holds units or other words that are foreign to their columns."""
    if {cell.strip() for cell in rows[0]} <= {"", "-", "–"}:  # a dash stands for no unit
        return True
    shapes = [_shape(cell) for cell in rows[0][:_COLUMNS_JUDGED]]
    words = {at for at, shape in enumerate(shapes) if shape == "word"}
    columns = zip(range(len(shapes)), zip_longest(*rows, fillvalue=""), strict=False)
    foreign = words & {
        at for at, (name, *cells) in columns if at in valued or (name not in cells and _repeats(cells))
    }
    is_enough = len(foreign) >= min(2, len(valued)) or foreign == words
    return "value" not in shapes and bool(words & valued) and is_enough


def _repeats(cells: Sequence[str]) -> bool:
    return 3 * len(set(cells)) <= len(cells)


def _names_need_both(upper: list[str], lower: list[str], names: list[str], valued: frozenset[int]) -> bool:
    """Whether `names`, which is one of the two rows, has gaps that the other fills, or repeats itself by groups."""
    shapes = [_shape(cell) for cell in lower[:_COLUMNS_JUDGED]]
    has_words = "word" in (shape for at, shape in enumerate(shapes) if at in valued)
    is_title = len(upper) > len(lower) or sum(bool(cell.strip()) for cell in upper) < 2
    if "value" in shapes or not has_words or is_title:
        return False
    repeated = sum(count > 1 for count in Counter(filter(str.strip, names)).values())
    columns = zip_longest(names, upper, lower, fillvalue="")
    has_gaps = any(not name.strip() and (top + under).strip() for name, top, under in columns)
    return repeated > 1 or (has_gaps and not any(map(is_value, upper[:_COLUMNS_JUDGED])))


def _joined_names(upper: list[str], lower: list[str]) -> list[str]:
    """A group's name stands over its first column only."""
    names, group = [], ""
    for top, under in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        group = (top or group) if under and under != top else ""
        names.append(f"{group} {under or top}".strip())
    return names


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


def _names_recur(rows: list[list[str]]) -> bool:
    """A name that recurs in its own column is a value. The whole row again may be a repeated header."""
    columns = zip_longest(rows[0], *(cells for cells in rows if cells != rows[0]), fillvalue="")
    recurring = [name in cells for name, *cells in columns if name.strip()]
    return 2 * sum(recurring) >= len(recurring) > 0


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
    repeating = [name not in cells for name, cells in labels if _repeats(cells)]
    return bool(repeating) and all(repeating)
