"""The rows of a text file whose cells are parted by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO, TextIO

from engine.errors import InputError
from engine.tables.header import Row
from engine.tables.limits import MAX_LINE_LENGTH

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 60
_SAMPLE_LENGTH = 12_000
_CHUNK = 1 << 16


def decoded(file: BinaryIO, tick: Callable[[], None]) -> TextIO:
    import chardet

    # Plain ASCII says nothing about the encoding, however much of it comes first.
    sample = file.read(_CHUNK)
    while sample.isascii() and b"\0" not in sample and (chunk := file.read(_CHUNK)):
        sample = chunk
        tick()
    encoding = chardet.detect(sample + file.read(_CHUNK))["encoding"]
    if encoding is None:
        raise InputError("The file is neither text nor a workbook. Save it as CSV or xlsx.")
    file.seek(0)
    return io.TextIOWrapper(file, encoding, newline="")


def read_rows(text: TextIO, tick: Callable[[], None]) -> tuple[str, Iterator[Row]]:
    """The separator, and the rows."""
    lines = _lines(text, tick)
    head = list(islice(lines, _SAMPLE_LINES)) or [""]
    head[0] = head[0].lstrip("\ufeff")
    if re.match(r'\s*(<[?!a-zA-Z][^,;\t]*>|[\[{]\s*([\[{"]|$))', head[0]):
        raise InputError("The file holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    if declared := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\s]*', head[0]):
        head[0] = "\n"
    dialect = _dialect(head, [declared[1]] if declared else _SEPARATORS)
    return dialect["delimiter"], _rows(chain(head, lines), dialect)


def _lines(text: TextIO, tick: Callable[[], None]) -> Iterator[str]:
    number = 0
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise InputError(f"Line {number} is past the limit of {MAX_LINE_LENGTH:,} characters.")
            if not number % 256:
                tick()
            yield line
    except UnicodeError as error:
        raise InputError(
            f"Soon after line {number + 1} the file stops being {text.encoding} text. Save it as UTF-8."
        ) from error


def _dialect(head: list[str], separators: list[str]) -> dict[str, Any]:
    import clevercsv

    sample = "".join(line[: _SAMPLE_LENGTH // 4].rstrip("\r\n") + "\n" for line in head if line.strip())
    sample = sample[: sample.rfind("\n", 0, _SAMPLE_LENGTH) + 1].replace("\0", "")
    lines = sample.splitlines()
    # A true separator is on the header's line as well as below it, which a decimal comma is not.
    spread = {mark: sum(mark in line for line in lines) for mark in separators}
    widest = max(spread.values())
    candidates = [mark for mark in separators if spread[mark] == widest > 0] or [" "]
    if len(candidates) > 1:
        found = clevercsv.Detector().detect(sample, delimiters=candidates)
        candidates = [found.delimiter] if found and found.delimiter in candidates else candidates[-1:]
    edge = re.escape(candidates[0])
    is_single = '"' not in sample and len(re.findall(rf"(?m)(?:^|{edge})'[^'\n]*'(?={edge}|$)", sample)) > 1
    is_escaped = re.search(rf'\\"(?!{edge}|$|")', sample, re.M)
    return {
        "delimiter": candidates[0],
        "quotechar": "'" if is_single and candidates[0] != "'" else '"',
        "escapechar": "\\" if is_escaped and candidates[0] != "\\" else None,
        "skipinitialspace": True,
    }


def _rows(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[Row]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            yield latest

    reader = csv.reader(remembered(), strict=True, **dialect)
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error as error:
            # Text after a closing quote does no harm, unless the quote has swallowed other lines.
            if reader.line_num > line or "expected after" not in str(error) or len(latest) > 100_000:
                raise InputError(_complaint(line, reader.line_num, error)) from error
            yield line, next(csv.reader([latest], **dialect))
            line += 1


def _complaint(line: int, last_line: int, error: csv.Error) -> str:
    if last_line == line and "field limit" in str(error):
        return f"Line {line} has a cell past the limit of {csv.field_size_limit():,} characters."
    return f"Line {line} opens a quotation mark that is not closed."
