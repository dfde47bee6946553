"""Reading a table from a file or the clipboard. Any thread may call these."""

import io
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.tables import delimited, workbooks
from engine.tables.arff_orange import is_arff, orange_header, read_arff
from engine.tables.columns import ColumnReader, Deferred
from engine.tables.layout import Body, read_body
from engine.tables.limits import check_bytes
from engine.tables.options import Precedent, ReadOptions
from engine.tables.table import Column, Origin, Table

_ROWS_SHARE = 0.55  # of the time that reading takes; the rest goes on making sense of the columns
_FROM_FILE, _NO_PRECEDENT = ReadOptions(), Precedent()


class _Meter:
    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self.position: Callable[[], float] = lambda: 0.0
        self._rested = time.monotonic()

    def tick(self) -> None:
        # Python hands the lock back to a thread that drops it only for an instant, which starves the window.
        if time.monotonic() > self._rested + 0.01:
            time.sleep(0.0001)
            self._rested = time.monotonic()
        if self._progress:
            self._progress(self.position())

    def move(self, fraction: float) -> None:
        self.position = lambda: fraction
        self.tick()


def read_table(
    path: str | os.PathLike[str],
    sheet: str | None = None,
    progress: Progress | None = None,
    options: ReadOptions = _FROM_FILE,
    precedent: Precedent | None = None,
) -> Table:
    """`progress` is called often with the fraction done, and may raise to cancel."""
    path, meter = Path(path), _Meter(progress)
    options = options.following(precedent := precedent or _NO_PRECEDENT)
    with _opened(path) as (file, size):
        name, origin = path.name, Origin(path.absolute(), options)
        if workbooks.is_workbook(file):
            chosen = workbooks.open_sheet(file, sheet, meter.tick)
            notes, rows = chosen.notes(options), chosen.rows(lambda share: meter.move(_ROWS_SHARE * share))
            body = read_body(rows, None, options, meter.tick)
            body.notes[:0] = notes
            origin = replace(origin, sheet=chosen.cells.name, sheets=tuple(chosen.names))
            name += f" ({origin.sheet})" if len(origin.sheets) > 1 else ""
        elif sheet is not None:
            raise InputError(f"{path.name} is not a workbook, so it has no sheet {sheet!r}.")
        else:
            with delimited.decoded(file, options.encoding, meter.tick) as text:
                meter.position = lambda: _ROWS_SHARE * min(file.tell() / max(size, 1), 1)
                body = _text_body(text, options, meter)
    return replace(_table(name, body, options, meter, precedent), origin=origin)


def parse_table(
    text: str, name: str = "Pasted table", progress: Progress | None = None, options: ReadOptions = _FROM_FILE
) -> Table:
    check_bytes(len(text), "The text is")
    meter = _Meter(progress)
    body = _text_body(io.StringIO(text, newline=""), options, meter)
    return _table(name, body, options, meter, _NO_PRECEDENT)


def sheet_names(path: str | os.PathLike[str]) -> list[str]:
    """The sheets of a workbook, visible ones first. A text file has none."""
    with _opened(Path(path)) as (file, _):
        return workbooks.sheet_names(file) if workbooks.is_workbook(file) else []


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, int]]:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not an ordinary file'}.")
        check_bytes(size, f"{path.name} is")
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        yield file, size


def _text_body(text: TextIO, options: ReadOptions, meter: _Meter) -> Body:
    head, rest = delimited.read_lines(text, meter.tick)
    if is_arff(head):
        declared, rows = read_arff(chain(head, rest))
        return read_body(rows, ",", options, meter.tick, declared)
    separator, rows = delimited.split_lines(head, rest)
    top = list(islice(rows, 12))
    if options.header != "no" and (orange := orange_header(top)):
        declared, height = orange
        filled = (row for row in chain(top[height:], rows) if "".join(row[1]).strip(" `"))
        return read_body(filled, ",", options, meter.tick, declared)  # its decimal mark is the point
    return read_body(chain(top, rows), separator, options, meter.tick)


def _table(name: str, body: Body, options: ReadOptions, meter: _Meter, precedent: Precedent) -> Table:
    reader, count = ColumnReader(body, options, precedent), len(body.columns)
    found: list[Column | Deferred] = []
    while body.columns:  # popping frees each column's text as soon as it is read
        meter.move(_ROWS_SHARE + (1 - _ROWS_SHARE) * len(found) / count)
        found.append(reader.read(body.columns.pop(0)))
    columns = [column if isinstance(column, Column) else column() for column in found]
    kept = [column for column in columns if column.missing_share < 1 or column.name not in body.unnamed]
    if not kept:
        raise InputError("The table is empty.")
    meter.move(1.0)
    notes, declared = (*body.notes, *reader.notes), body.declared
    return Table(
        name,
        tuple(kept),
        body.lines,
        notes,
        None,
        declared.target,
        declared.ignored,
        reader.conventions,
        declared.weight,
    )
