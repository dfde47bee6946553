"""The rows of a sheet in an xlsx, xls or ods workbook, as text."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, BinaryIO

from engine.errors import InputError
from engine.tables.header import Row
from engine.tables.labels import name_key
from engine.tables.limits import MAX_SHEET_CELLS, check_bytes
from engine.tables.table import listed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The address of a cell that has content: formatted empty cells close at once, and take no room.
_ADDRESS = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")


@dataclass(frozen=True)
class Sheet:
    name: str
    is_alone: bool
    cells: "CalamineSheet"

    def rows(self, progress: Callable[[float], None]) -> Iterator[Row]:
        last = self.cells.end[0] + 1 if self.cells.end else 0
        for line, cells in enumerate(self.cells.iter_rows() if last else (), 1):
            if not line % 256:
                progress(line / last)
            yield line, [cell if type(cell) is str else _text(cell) for cell in cells]


def is_workbook(file: BinaryIO) -> bool:
    signature = file.read(4)
    file.seek(0)
    return signature in (_ZIP, _COMPOUND_FILE)


def sheet_names(file: BinaryIO) -> list[str]:
    with _explained():
        _check_unpacked_size(file)
        return _names(_workbook(file))


def open_sheet(file: BinaryIO, name: str | None, tick: Callable[[], None]) -> Sheet:
    """The named sheet, or else the first that holds a table rather than a cover note."""
    with _explained():
        _check_unpacked_size(file)
    for _ in _check_extents(file):
        tick()
    with _explained():
        workbook = _workbook(file)
        names = _names(workbook)
        wanted = [own for own in names if name is None or name_key(own) == name_key(name)]
        if not wanted:
            raise InputError(f"The workbook has no sheet {name!r}. Its sheets are {listed(names)}.")
        sheets = (workbook.get_sheet_by_name(own) for own in wanted)
        best = next(sheets)
        while (best.height < 5 or best.width < 2) and (other := next(sheets, None)):
            best = max(best, other, key=lambda sheet: sheet.height * (sheet.width - 0.99))
        return Sheet(best.name, len(names) == 1, best)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # a panic in the Rust library is not an Exception
        if "password" in str(error).lower():
            raise InputError("The workbook has a password. Save a copy without one.") from error
        raise InputError("The file is damaged, or is not an xlsx, xls or ods workbook.") from error


def _workbook(file: BinaryIO) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook

    file.seek(0)
    return CalamineWorkbook.from_filelike(file)


def _names(workbook: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda own: own.visible != SheetVisibleEnum.Visible)]


def _check_unpacked_size(file: BinaryIO) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_bytes(sum(part.file_size for part in archive.infolist()), "The workbook unpacks to")


def _check_extents(file: BinaryIO) -> Iterator[None]:
    """One far-off cell in a tiny file would exhaust the memory, whatever size the sheet claims to be."""
    if not zipfile.is_zipfile(file):
        return
    with _explained(), zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                height, width, chunk = 0, 0, b""
                while "worksheets/" in name and (fresh := part.read(1 << 18)):
                    chunk = chunk[-1000:] + fresh
                    if addresses := _ADDRESS.findall(chunk):
                        letters, numbers = zip(*addresses, strict=True)
                        height = max(height, *map(int, set(numbers)))
                        width = max(width, *map(_column_number, set(letters)))
                    if height * width > MAX_SHEET_CELLS:
                        raise InputError(
                            f"A sheet spans {height:,} rows by {width:,} columns; the limit is "
                            f"{MAX_SHEET_CELLS:,} cells. Delete any far-off cells, or save it as CSV."
                        )
                    yield


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1]))


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
