"""The rows of a text file whose cells are parted by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO, TextIO

from engine.common.errors import InputError
from engine.tables.header import Row
from engine.tables.limits import MAX_LINE_LENGTH

# One code page for each script. Those for Latin letters are too alike: £4 would be misread as Ł4.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp949", "gb18030"]
_ENCODINGS += ["cp1251", "cp1252", "cp1253", "cp1255", "cp1256"]
_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 120
_SAMPLE_LENGTH = 12_000
_CHUNK = 1 << 16


def decoded(file: BinaryIO, code_page: str | None, tick: Callable[[], None]) -> TextIO:
    import chardet

    # Plain ASCII says nothing about the encoding, however much of it comes first.
    sample = file.read(_CHUNK)
    while sample.isascii() and b"\0" not in sample and (chunk := file.read(_CHUNK)):
        sample = chunk
        tick()
    sample += file.read(_CHUNK)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
    if code_page and not (encoding or "").lower().startswith("utf"):  # one answer can serve several files
        encoding = code_page
    if encoding is None:
        raise InputError("The file is neither text nor a workbook. Save it as CSV or xlsx.")
    file.seek(0)
    try:
        return io.TextIOWrapper(file, encoding, newline="")
    except LookupError as error:
        raise InputError(f"There is no encoding {encoding!r}. Try a name such as cp1250.") from error


def read_rows(text: TextIO, tick: Callable[[], None]) -> tuple[str, Iterator[Row]]:
    """The separator, and the rows."""
    lines = _lines(text, tick)
    head = list(islice(lines, _SAMPLE_LINES)) or [""]
    head[0] = head[0].lstrip("\ufeff")
    if re.match(r'\s*(<(\?xml|!doctype|html|table)\b|[\[{]\s*([\[{"]|$))', head[0], re.I):
        raise InputError("The file holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    if declared := re.fullmatch(r'"?sep=([,;\t|:^~])"?[,;\s]*', head[0]):
        head[0] = "\n"
    dialect = _dialect(head, declared[1] if declared else _separator(head))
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


def _separator(head: list[str]) -> str:
    """The mark that the most lines have equally often. A decimal comma is missing from the header's line."""
    lines = [line for line in re.split("[\r\n]", re.sub('"[^"]*"', "q", "".join(head))) if line.strip()]
    spread = {mark: _commonest([line.count(mark) for line in lines]) for mark in _SEPARATORS}
    widest = max(spread.values())
    if 4 * widest < len(lines) < 2 * _commonest([len(line.split()) - 1 for line in lines]):
        return " "
    tied = [mark for mark in _SEPARATORS if spread[mark] == widest]
    if widest and len(tied) > 1 and not re.search(r"(?<!\d),|,(?!\d)", lines[-1]):
        tied = [mark for mark in tied if mark != ","]  # they are all decimal commas
    return _most_plausible(tied, head) if len(tied) > 1 and widest else tied[0]


def _commonest(counts: list[int]) -> int:
    return max(Counter(filter(None, counts)).values(), default=0)


def _most_plausible(separators: list[str], head: list[str]) -> str:
    import clevercsv

    found = clevercsv.Detector().detect(_sample(head), delimiters=separators)
    return str(found.delimiter) if found and found.delimiter in separators else separators[-1]


def _sample(head: list[str]) -> str:
    sample = "".join(line[: _SAMPLE_LENGTH // 4].rstrip("\r\n") + "\n" for line in head if line.strip())
    return sample[: sample.rfind("\n", 0, _SAMPLE_LENGTH) + 1].replace("\0", "")


def _dialect(head: list[str], separator: str) -> dict[str, Any]:
    sample, edge = _sample(head), re.escape(separator)
    is_single = '"' not in sample and len(re.findall(rf"(?m)(?:^|{edge})'[^'\n]*'(?={edge}|$)", sample)) > 1
    is_escaped = re.search(rf'\\"(?!{edge}|$|")', sample, re.M)
    return {
        "delimiter": separator,
        "quotechar": "'" if is_single else '"',
        "escapechar": "\\" if is_escaped else None,
        "skipinitialspace": True,
    }


def _rows(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[Row]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for text in lines:
            latest = text
            yield text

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
