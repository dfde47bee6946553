"""The rows of a text file whose cells are parted by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from statistics import fmean
from typing import Any, BinaryIO, TextIO

from engine.common.errors import InputError
from engine.tables.header import Row, is_value
from engine.tables.limits import MAX_LINE_LENGTH

# One code page for each script. Those for Latin letters are too alike: £4 would be misread as Ł4.
# The Turkish one differs in six letters only, and as a rival it keeps Orléans from tying with Japanese.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp949", "gb18030"]
_ENCODINGS += ["cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]
_SEPARATORS = ["\t", "|", ";", ","]  # of equals, the one least likely to be part of a text
# A spreadsheet that expects another separator takes each line for one cell, and saves it in quotes.
_WRAPPED = re.compile(r'"(?=[^,;]*[,;].*")((?:[^"]|"")*+)";*\s*')
_SAMPLE_LINES = 120
_CHUNK = 1 << 16


def decoded(file: BinaryIO, code_page: str | None, tick: Callable[[], None]) -> TextIO:
    import chardet  # takes a tenth of a second, and the bundled tables do not need it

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


def read_lines(text: TextIO, tick: Callable[[], None]) -> tuple[list[str], Iterator[str]]:
    """The first lines, by which the format is judged, and the rest."""
    lines = _lines(text, tick)
    head = list(islice(lines, _SAMPLE_LINES)) or [""]
    head[0] = head[0].lstrip("\ufeff")
    return head, lines


def split_lines(head: list[str], rest: Iterable[str] = ()) -> tuple[str, Iterator[Row]]:
    """The separator, and the rows."""
    if re.match(r'\s*(<(\?xml|!doctype|html|table)\b|[\[{]\s*([\[{"]|$))', head[0], re.I):
        raise InputError("The file holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    if declared := re.fullmatch(r'"?sep=([,;\t|:^~])"?[,;\s]*', head[0]):
        head = ["\n", *head[1:]]
    wrapped = [_WRAPPED.fullmatch(line) for line in head if line.strip()]
    if all(wrapped) or any(line and re.search('[,;]""|""[,;]', line[1]) for line in wrapped):
        head, rest = list(map(_unwrapped, head)), map(_unwrapped, rest)
    separator = declared[1] if declared else _separator(head)
    lines: Iterator[str] = chain(head, rest)
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    return separator, _rows(lines, _dialect(head, separator))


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


def _unwrapped(line: str) -> str:
    return match[1].replace('""', '"') + "\n" if (match := _WRAPPED.fullmatch(line)) else line


def _separator(head: list[str]) -> str:
    """The mark that the most lines have equally often; of equals, the one that leaves numbers whole."""
    lines = [line for line in re.split("[\r\n]", re.sub('"[^"]*"', "q", "".join(head))) if line.strip()]
    last = lines[len(lines) // 2 :][-10:]

    def agreement(mark: str | None) -> int:
        widths = Counter(len(line.split(mark)) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    def are_values(mark: str | None) -> list[bool]:
        return [is_value(cell) for line in last for cell in line[:1000].split(mark) if cell.strip()]

    best = max(_SEPARATORS, key=lambda mark: (agreement(mark), fmean(are_values(mark) or [0])))
    if 4 * agreement(best) < len(lines) < 2 * agreement(None):
        return " "
    if not agreement(best):
        return ","
    are_spaces_better = are_values(None).count(False) < are_values(best).count(False)
    return " " if agreement(None) >= agreement(best) and are_spaces_better else best


def _dialect(head: list[str], separator: str) -> dict[str, Any]:
    sample, edge = "\n".join(line[:3000].rstrip("\r\n") for line in head), re.escape(separator)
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
