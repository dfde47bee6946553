"""The rows of a sheet in an xlsx, xls or ods workbook, as text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, BinaryIO

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.common.wording import counted
from engine.tables.header import Row
from engine.tables.labels import name_key
from engine.tables.options import AmbiguityError, ReadOptions
from engine.tables.sheet_xml import SheetMarks, measure_sheets, sheet_marks
from engine.tables.table import quoted

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LONGEST_DESCRIPTION = 500  # rows; past a longer sheet no other is opened, which saves time


@dataclass(frozen=True)
class OpenSheet:
    names: list[str]  # of every sheet in its workbook
    cells: CalamineSheet
    marks: SheetMarks
    hidden_sheets: list[str]

    def notes(self, options: ReadOptions) -> list[str]:
        """Asks before it takes formulas that were never calculated for missing values."""
        notes = []
        if places := self.marks.uncalculated:
            row, column = min(places)
            formulas = f"{counted(len(places), 'formula')} without a stored value"
            if options.stray_text != "missing":
                raise AmbiguityError(
                    f"The sheet has {formulas}, from line {row + 1}, column {column + 1}. "
                    "Open it in a spreadsheet and save it again, or treat such cells as missing.",
                    "stray_text",
                    {"missing": "Treat such cells as missing"},
                )
            notes.append(f"Treated {formulas} as missing, from line {row + 1}.")
        if self.marks.hidden_rows:
            notes.append(f"Read {counted(self.marks.hidden_rows, 'hidden row')} like the others.")
        if self.hidden_sheets:
            notes.append(f"Hidden sheets are read only if chosen: {quoted(self.hidden_sheets)}.")
        return notes

    def rows(self, progress: Progress) -> Iterator[Row]:
        if self.cells.start is None or self.cells.end is None:
            return
        left, spans, blanks = self.cells.start[1], defaultdict(list), defaultdict(list)
        for (top, column), (bottom, _) in self.marks.merged:
            spans[top].append((column - left, bottom))
        for row, column in self.marks.uncalculated:
            blanks[row].append(column - left)
        merged: list[tuple[int, int, str]] = []  # cells from above: their column, last row and text
        for index, cells in enumerate(self.cells.iter_rows()):
            if not index % 256:
                progress(index / (self.cells.end[0] + 1))
            texts = [cell if type(cell) is str else _text(cell) for cell in cells]
            merged = [cell for cell in merged if cell[1] >= index]
            for column, _, text in (*merged, *((column, index, "") for column in blanks.get(index, ()))):
                if 0 <= column < len(texts):
                    texts[column] = text
            merged += [(at, last, texts[at]) for at, last in spans.get(index, ()) if 0 <= at < len(texts)]
            yield index + 1, texts


def is_workbook(file: BinaryIO) -> bool:
    signature = file.read(4)
    file.seek(0)
    return signature in (_ZIP, _COMPOUND_FILE)


def sheet_names(file: BinaryIO) -> list[str]:
    return list(_visibility(_workbook(file, lambda: None)))


def open_sheet(file: BinaryIO, name: str | None, tick: Callable[[], None]) -> OpenSheet:
    """The named sheet, or else the first visible one that holds data rather than a cover note or a description."""
    workbook = _workbook(file, tick)
    is_visible = _visibility(workbook)
    names = list(is_visible)
    wanted = [tab for tab in names if (is_visible[tab] if name is None else name_key(tab) == name_key(name))]
    if not wanted and name is not None:
        raise InputError(f"The workbook has no sheet {name!r}. Its sheets are {quoted(names)}.")
    with _explained():
        cells = _data_sheet(_cells(workbook, tab) for tab in wanted or names)
        marks = sheet_marks(file, cells.name)
        with suppress(MergedCellsNotSupported):
            marks.merged += cells.merged_cell_ranges
        hidden = [tab for tab in names if not is_visible[tab] and name is None]
        return OpenSheet(names, cells, marks, hidden)


def _data_sheet(sheets: Iterator[CalamineSheet]) -> CalamineSheet:
    best = next(sheets)
    while best.height < _LONGEST_DESCRIPTION or best.width < 2:
        if (other := next(sheets, None)) is None:
            break
        if _describes(best, other):
            best = other
        elif (best.height < 5 or best.width < 2) and not _describes(other, best):
            best = max(best, other, key=lambda sheet: (sheet.width > 1, sheet.height))
    return best


def _describes(sheet: CalamineSheet, other: CalamineSheet) -> bool:
    """Whether a column of the sheet lists the names that run along the top of the other, and little else."""
    if sheet.height > min(2 * other.width + 10, _LONGEST_DESCRIPTION) or other.height < 5:
        return False
    lists = [_words(column) for column in zip(*sheet.to_python(), strict=True)]
    tops = map(_words, other.to_python(nrows=5))
    return any(2 * len(top & names) > max(2, other.width) for top in tops for names in lists)


def _words(cells: Iterable[object]) -> set[str]:
    return {name_key(cell) for cell in cells if isinstance(cell, str) and cell}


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


def _workbook(file: BinaryIO, tick: Callable[[], None]) -> CalamineWorkbook:
    for _ in _measured(file):
        tick()
    file.seek(0)
    with _explained():
        return CalamineWorkbook.from_filelike(file)


def _cells(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _visibility(workbook: CalamineWorkbook) -> dict[str, bool]:
    """Whether each sheet is visible, with those that are coming first."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 would be ambiguous
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
