"""Writing a CSV file that is safe to open in a spreadsheet."""

import csv
import os
import re
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.progress import Progress, ignore_progress

_ROWS_AT_ONCE = 1_000
_FORMULA_MARKS = re.compile(r"[-+=@＝＋－＠\t\r]")
_FORMULA = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.A)
# A spreadsheet that splits on semicolons or tabs would see a cell begin after one.
_INNER_FORMULA = re.compile(r"([;\t\r\n])(?=[ \"]*[-+=@])")


def write_csv(
    path: str | os.PathLike[str],
    columns: Mapping[str, Collection[Any]],
    progress: Progress = ignore_progress,
) -> None:
    """None and NaN are written as empty cells. If writing or `progress` fails, any earlier file stays as it was."""
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError("The columns to write differ in length.")
    # Without the byte-order mark, Excel reads the file in the system's code page and garbles its accents.
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # the codec utf-8-sig would add a Python call to every row
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        rows = zip(*(map(_cell, values) for values in columns.values()), strict=True)
        count = max(map(len, columns.values()), default=0)
        for first in range(0, count, _ROWS_AT_ONCE):
            progress(first / count)
            writer.writerows(islice(rows, _ROWS_AT_ONCE))


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None or value != value else str(value)
    if not _FORMULA_MARKS.search(value):  # nearly always, and much the quicker test
        return value
    is_formula = _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value)
    return "'" * bool(is_formula) + _INNER_FORMULA.sub(r"\1'", value)
