"""The rows of a sheet in an xlsx, xls or ods workbook, as text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, BinaryIO

from engine.common.errors import InputError
from engine.tables.extents import Merge, measure_sheets, ods_merges
from engine.tables.header import Row
from engine.tables.labels import name_key
from engine.tables.table import listed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    name: str
    names: list[str]  # of every sheet in its workbook
    cells: "CalamineSheet"
    merged: list[Merge]

    def rows(self, progress: Callable[[float], None]) -> Iterator[Row]:
        if self.cells.start is None or self.cells.end is None:
            return
        merged = self._merged_downwards(self.cells.start[1])
        above: list[str] = []
        for index, cells in enumerate(self.cells.iter_rows()):
            if not index % 256:
                progress(index / (self.cells.end[0] + 1))
            texts = [cell if type(cell) is str else _text(cell) for cell in cells]
            for column, ranges in merged.items():
                while ranges and ranges[-1][1] < index:
                    ranges.pop()
                if ranges and ranges[-1][0] < index and 0 <= column < min(len(texts), len(above)):
                    texts[column] = above[column]
            above = texts.copy()
            yield index + 1, texts

    def _merged_downwards(self, first_column: int) -> dict[int, list[tuple[int, int]]]:
        """For each column, the first and last rows of cells that span several rows, lowest first."""
        merged: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, _) in sorted(self.merged, reverse=True):
            if bottom > top:
                merged.setdefault(left - first_column, []).append((top, bottom))
        return merged


def is_workbook(file: BinaryIO) -> bool:
    signature = file.read(4)
    file.seek(0)
    return signature in (_ZIP, _COMPOUND_FILE)


def sheet_names(file: BinaryIO) -> list[str]:
    for _ in _measured(file):
        pass
    with _explained():
        return _names(_workbook(file))


def open_sheet(file: BinaryIO, name: str | None, tick: Callable[[], None]) -> Sheet:
    """The named sheet, or else the first that holds a table rather than a cover note."""
    for _ in _measured(file):
        tick()
    with _explained():
        workbook = _workbook(file)
        names = _names(workbook)
        wanted = [own for own in names if name is None or name_key(own) == name_key(name)]
        if not wanted:
            raise InputError(f"The workbook has no sheet {name!r}. Its sheets are {listed(names)}.")
        sheets = (_sheet(file, workbook, own, names) for own in wanted)
        best = next(sheets)
        while (best.cells.height < 5 or best.cells.width < 2) and (other := next(sheets, None)):
            best = max(best, other, key=lambda sheet: (sheet.cells.width > 1, sheet.cells.height))
        return best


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


def _measured(file: BinaryIO) -> Iterator[None]:
    """A generator, so that an error raised to cancel the work is not taken for damage."""
    with _explained():
        yield from measure_sheets(file)


def _workbook(file: BinaryIO) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook

    file.seek(0)
    return CalamineWorkbook.from_filelike(file)


def _sheet(file: BinaryIO, workbook: "CalamineWorkbook", name: str, names: list[str]) -> Sheet:
    from python_calamine import MergedCellsNotSupported

    try:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=True)
        return Sheet(name, names, cells, cells.merged_cell_ranges or [])
    except MergedCellsNotSupported:
        return Sheet(
            name, names, workbook.get_sheet_by_name(name, load_merged_cells=False), ods_merges(file, name)
        )


def _names(workbook: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda own: own.visible != SheetVisibleEnum.Visible)]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 would be ambiguous
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
