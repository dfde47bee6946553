"""Measuring a zipped workbook before it is opened.

A sheet is held as a full rectangle, so one far-off cell in a tiny file could exhaust the memory.
"""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, BinaryIO

from engine.errors import InputError
from engine.tables.limits import MAX_SHEET_CELLS, check_bytes

# In both formats a cell without content takes no room, however it is formatted.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^<>]*|/)?>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")

Extent = tuple[int, int]


def measure_sheets(file: BinaryIO) -> Iterator[None]:
    """Yields now and then, and raises InputError as soon as the workbook proves too large."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), "The workbook unpacks to")
        for name in archive.namelist():
            if "worksheets/" in name or name == "content.xml":
                with archive.open(name) as part:
                    measure = _ods_extents if name == "content.xml" else _xlsx_extents
                    yield from map(_check, measure(_whole_tags(part)))


def _check(extent: Extent) -> None:
    height, width = extent
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet spans {height:,} rows by {width:,} columns; the limit is {MAX_SHEET_CELLS:,} cells. "
            "Delete any far-off cells, or save it as CSV."
        )


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while fresh := part.read(1 << 18):
        chunk, _, rest = (rest[-10_000:] + fresh).rpartition(b">")
        yield chunk + b">"


def _xlsx_extents(chunks: Iterator[bytes]) -> Iterator[Extent]:
    height = width = 0
    for chunk in chunks:
        if addresses := _XLSX_CELL.findall(chunk):
            letters, numbers = zip(*addresses, strict=True)
            height = max(height, *map(int, set(numbers)))
            width = max(width, *map(_column_number, set(letters)))
        yield height, width


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_extents(chunks: Iterator[bytes]) -> Iterator[Extent]:
    height = width = row = column = 0
    for chunk in chunks:
        for kind, attributes in _ODS_TAG.findall(chunk):
            count = int(match[1]) if (match := _ODS_REPEAT.search(attributes)) else 1
            if kind == b"-cell":
                column += count
                if b"value" in attributes:
                    height, width = row, max(width, column)
            elif kind == b"-row":
                row, column = row + count, 0
            else:
                yield height, width
                height = width = row = 0
        yield height, width
