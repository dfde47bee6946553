"""What calamine does not tell of a zipped workbook: its size before it is opened, and some marks on its cells.

A sheet is held as a full rectangle, and each cell has its own copy of a shared text. So one far-off cell in a
tiny file could exhaust the memory, and so could one long text in many cells.
"""

import html
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import BinaryIO, NamedTuple
from xml.etree import ElementTree

from engine.common.errors import InputError
from engine.tables.limits import MAX_SHEET_CELLS, check_bytes

# In both formats a cell without content takes no room, however it is formatted.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*(?<!/)>""")
_XLSX_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_XLSX_USE = re.compile(rb"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,18})""")
_XLSX_HIDDEN = re.compile(rb"""<(?:\w+:)?row\s[^<>]*hidden=["'](?:1|true)[^<>]*(?<!/)>""")
_XLSX_FORMULA = re.compile(
    _XLSX_CELL.pattern + rb"\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<>]*</[^<>]*>)\s*(?:<(?:\w+:)?v>([^<]*)|<)"
)
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^<>]*|/|)>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")
_ODS_SPAN = re.compile(rb"""number-rows-spanned=["'](\d{1,18})""")
_ODS_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")
_LONG_TEXT = 200  # bytes; shorter texts cost about what the limit on cells allows for

Extent = tuple[int, int, int]  # a sheet's height, its width, and the bytes of its long texts
Merge = tuple[tuple[int, int], tuple[int, int]]  # the corners of a merged cell


@dataclass
class SheetMarks:
    merged: list[Merge] = field(default_factory=list)
    hidden_rows: int = 0
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # formulas without a stored value


class _OdsCell(NamedTuple):
    sheet: bytes  # the attributes of its table
    is_hidden: bool
    rows: range
    columns: range
    attributes: bytes
    size: int  # of its content


def measure_sheets(file: BinaryIO) -> Iterator[None]:
    """Yields now and then, and raises InputError as soon as the workbook proves too large."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), "The workbook unpacks to")
        lengths = _long_texts(archive)
        for name in archive.namelist():
            if name == "content.xml":
                yield from map(_check, _ods_extents(_whole_tags(archive, name)))
            elif "worksheets/" in name:
                yield from map(_check, _xlsx_extents(_whole_tags(archive, name), lengths))


def sheet_marks(file: BinaryIO, sheet: str) -> SheetMarks:
    if not zipfile.is_zipfile(file):
        return SheetMarks()
    with zipfile.ZipFile(file) as archive:
        if "content.xml" in archive.namelist():
            return _ods_marks(archive, sheet)
        return _xlsx_marks(archive, sheet) if "xl/workbook.xml" in archive.namelist() else SheetMarks()


def _ods_marks(archive: zipfile.ZipFile, sheet: str) -> SheetMarks:
    marks, hidden = SheetMarks(), set()
    for cell in chain.from_iterable(_ods_cells(_whole_tags(archive, "content.xml"))):
        if (name := _ODS_NAME.search(cell.sheet)) and html.unescape(name[2].decode()) == sheet:
            row, column = cell.rows[0], cell.columns[0]
            if span := _ODS_SPAN.search(cell.attributes):
                marks.merged.append(((row, column), (row + int(span[1]) - 1, column)))
            if cell.attributes.endswith(b"/") and b"value" not in cell.attributes:
                marks.uncalculated.append((row, column))
            if cell.is_hidden:
                hidden.add(cell.rows)
    marks.hidden_rows = sum(map(len, hidden))
    return marks


def _xlsx_marks(archive: zipfile.ZipFile, sheet: str) -> SheetMarks:
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    tab = next(tab for tab in workbook.iterfind(".//{*}sheet") if tab.get("name") == sheet)
    link_id = next(value for key, value in tab.items() if key.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id).lower()
    # Some programs store a zero for every formula, and ask the spreadsheet to calculate on opening.
    are_zeros_stand_ins = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    marks, zeros = SheetMarks(), []
    part = next(name for name in archive.namelist() if f"/{name.lower()}".endswith(target))
    for chunk in _whole_tags(archive, part, b"row>"):
        marks.hidden_rows += len(_XLSX_HIDDEN.findall(chunk)) if b"hidden" in chunk else 0
        for cell in _XLSX_FORMULA.finditer(chunk) if b"f>" in chunk else ():
            place = int(cell[2]) - 1, _column_number(cell[1]) - 1
            if cell[3] == b"0":
                zeros.append(place)
            elif cell[3]:
                are_zeros_stand_ins = False
            elif cell[3] is None or b'"str"' not in cell[0]:  # a formula may give an empty text
                marks.uncalculated.append(place)
    marks.uncalculated += zeros if are_zeros_stand_ins else []
    return marks


def _check(extent: Extent) -> None:
    height, width, text = extent
    check_bytes(text, "The text of a sheet comes to")
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet spans {height:,} rows by {width:,} columns; the limit is {MAX_SHEET_CELLS:,} cells. "
            "Delete any far-off cells, or save it as CSV."
        )


def _whole_tags(archive: zipfile.ZipFile, name: str, end: bytes = b">") -> Iterator[bytes]:
    rest = b""
    with archive.open(name) as part:
        while fresh := part.read(1 << 18):
            chunk, mark, rest = (rest + fresh).rpartition(end)
            yield chunk + mark + rest[:-10_000]  # a long text counts too
            rest = rest[-10_000:]


def _long_texts(archive: zipfile.ZipFile) -> dict[int, int]:
    """The length of each long shared text, by its number."""
    lengths: dict[int, int] = {}
    number, length = -1, 0
    for name in (name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")):
        for chunk in _whole_tags(archive, name):
            for at, piece in enumerate(_XLSX_TEXT.split(chunk)):
                number, length = (number + 1, len(piece)) if at else (number, length + len(piece))
                if length > _LONG_TEXT:
                    lengths[number] = length
    return lengths


def _xlsx_extents(chunks: Iterator[bytes], lengths: dict[int, int]) -> Iterator[Extent]:
    height = width = text = 0
    for chunk in chunks:
        if lengths:
            text += sum(lengths.get(int(number), 0) for number in _XLSX_USE.findall(chunk))
        if addresses := _XLSX_CELL.findall(chunk):
            letters, numbers = zip(*addresses, strict=True)
            height = max(height, *map(int, set(numbers)))
            width = max(width, *map(_column_number, set(letters)))
        yield height, width, text


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_extents(chunks: Iterator[bytes]) -> Iterator[Extent]:
    sheet, height, width, text = b"", 0, 0, 0
    for cells in _ods_cells(chunks):
        for cell in cells:
            if cell.sheet != sheet:
                yield height, width, text
                sheet, height, width = cell.sheet, 0, 0  # the text adds up, as all sheets are loaded at once
            height, width = cell.rows.stop, max(width, cell.columns.stop)
            text += cell.size * len(cell.rows) * len(cell.columns) * (cell.size > _LONG_TEXT)
        yield height, width, text


def _ods_cells(chunks: Iterator[bytes]) -> Iterator[list[_OdsCell]]:
    """The cells with a value in each chunk. One that runs on into the next chunk is there again."""
    sheet, rows, columns, valued, is_hidden = b"", range(0), range(0), b"", False
    for chunk in chunks:
        first, *pieces = _ODS_TAG.split(chunk)
        cells = [_OdsCell(sheet, is_hidden, rows, columns, b"", len(first))] if valued else []
        for kind, attributes, content in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            count = max(1, int(match[1])) if (match := _ODS_REPEAT.search(attributes)) else 1
            valued = attributes if kind == b"-cell" and re.search(b"value|formula", attributes) else b""
            if kind == b"-cell":
                columns = range(columns.stop, columns.stop + count)
            elif kind == b"-row":
                rows, columns = range(rows.stop, rows.stop + count), range(0)
                is_hidden = bool(re.search(b"collapse|filter", attributes))
            else:
                sheet, rows = attributes, range(0)
            if valued:
                cells.append(_OdsCell(sheet, is_hidden, rows, columns, valued, len(valued) + len(content)))
        yield cells
