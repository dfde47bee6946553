"""From a file's rows to the table inside it, without the titles, totals and notes around it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np

from engine.common.arrays import Ints
from engine.common.errors import InputError
from engine.tables.arff_orange import Declaration
from engine.tables.cells import ColumnText
from engine.tables.header import Header, Row, find_header, is_value, unique_names, used_width
from engine.tables.labels import has_no_value
from engine.tables.limits import check_shape
from engine.tables.options import AmbiguityError, ReadOptions
from engine.tables.table import quoted
from engine.tables.total_rows import TOTAL_WORDS, total_rows

_HEAD_ROWS = 120
_FOOT_ROWS = 12
_BLOCK_CELLS = 16_000  # small enough to stay in the processor's cache
_STATISTICS = r"average|avg|mean|median|(st(d|andard)?\.? ?)(dev(iation)?|err(or)?)|std|variance|m(in|ax)imum"
_STATISTICS += "|count|mittelwert|moyenne"
_SUMMARY = re.compile(rf"\s*({TOTAL_WORDS}|{_STATISTICS})[.:\s]*", re.I)
# Max is also a name and SD a state, so these count only in the company of another statistic.
_STATISTIC = re.compile(rf"\s*({_STATISTICS}|s\.?d|sem?|var|cv|iqr|min|max|range|mode|n)[.:\s]*", re.I)
_RULE = re.compile(r"\s*(:?-{3,}:?|={3,})?\s*")
_REMARK = re.compile(r"\s*(#|```|(source|notes?)\b|\(\d+ rows)", re.I)


@dataclass(frozen=True)
class Body:
    columns: list[ColumnText]
    unnamed: frozenset[str]  # columns whose names are made up
    lines: Ints
    separator: str | None  # None for a workbook
    notes: list[str]
    declared: Declaration


def read_body(
    rows: Iterable[Row],
    separator: str | None,
    options: ReadOptions,
    tick: Callable[[], None],
    declared: Declaration | None = None,
) -> Body:
    """With a declaration, the rows are data and nothing else."""
    filled = iter(rows) if declared else _not_blank(rows)
    head = list(_head(filled))
    if declared:
        header = Header(declared.names, 0, declared.skipped, frozenset())
    elif head:
        header = find_header(head, options.header and options.header == "yes")
    else:
        raise InputError("The table is empty.")
    row_filter = _RowFilter(header, head[header.first_row :], options)
    columns = [ColumnText(name, tick) for name in unique_names(row_filter.names)]
    lines: list[Ints] = []
    count = 0
    for block in row_filter.blocks(chain(head[header.first_row :], filled), has_footer=not declared):
        check_shape(count := count + len(block), len(columns))
        numbers, cells = zip(*block, strict=True)
        lines.append(np.array(numbers))
        for column, texts in zip(columns, zip(*cells, strict=True), strict=True):
            column.extend(texts)
    if not count:
        raise InputError("The table has column names but no rows.")
    unnamed = frozenset(columns[at].name for at, name in enumerate(row_filter.names) if not name.strip())
    starts = np.concatenate(lines)
    if declared:
        return Body(columns, unnamed, starts, separator, row_filter.notes(), declared)
    columns, beside = _without_side_notes(columns, unnamed)
    if (totals := total_rows(columns)).size:
        row_filter.skipped["totals of other rows"] = starts[totals].tolist()
        columns, starts = [column.without(totals) for column in columns], np.delete(starts, totals)
    return Body(columns, unnamed, starts, separator, row_filter.notes() + beside, Declaration())


def _without_side_notes(
    columns: list[ColumnText], unnamed: frozenset[str]
) -> tuple[list[ColumnText], list[str]]:
    """Mostly empty columns at the right are no part of the table from where the names, or else the cells, stop."""
    counts: dict[int, int] = {}
    has_names = len(unnamed) < len(columns)
    for at in range(len(columns) - 1, 1, -1) if unnamed - {columns[0].name} else ():
        count = columns[at].filled_count()
        is_nameless = has_names and columns[at].name in unnamed
        if 2 * count >= len(columns[at]) or (count > _FOOT_ROWS and not is_nameless):
            break
        counts[at] = count
    edges = (at for at in counts if columns[at].name in unnamed and (has_names or not counts[at]))
    edge = min(edges, default=len(columns))
    filled = [columns[at].name for at in range(edge, len(columns)) if counts[at]]
    if not filled:
        return columns, []
    return columns[:edge], [f"Skipped {quoted(filled, 5)}: a few cells beside the table."]


def _not_blank(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        if cells and (cells[0][-1:].isalnum() or not all(map(_RULE.fullmatch, cells))):
            yield row


def _head(rows: Iterator[Row]) -> Iterator[Row]:
    for row in islice(rows, _HEAD_ROWS):
        check_shape(0, len(row[1]))
        yield row


def _row_label(cells: list[str]) -> str:
    """The first cell that is filled, if it is the row's only word."""
    words = [cell for cell in cells if not (has_no_value(cell) or is_value(cell))]
    return words[0] if len(words) == 1 and words[0] == next(filter(str.strip, cells)) else ""


class _RowFilter:
    """Lets through the rows of data, all equally wide, and keeps account of the rest."""

    def __init__(self, header: Header, first_rows: list[Row], options: ReadOptions) -> None:
        self._header, self._uneven = header, options.uneven_rows
        self.skipped = {"above the data": header.skipped}
        self._labels = {cells[0] for _, cells in first_rows[:-_FOOT_ROWS]}
        names = header.names or []
        usual = Counter(len(cells) for _, cells in first_rows).most_common(1)[0][0] if first_rows else 0
        if names and all(used_width(cells) == len(cells) == len(names) + 1 for _, cells in first_rows):
            names = self._with_row_names(names, first_rows)
        if names[:1] == ["#"] and len(names) == usual + 1 > 1:  # numpy writes its header as a comment
            names = names[1:]
        self.names = names or [""] * usual
        self._least = used_width(names) or usual

    def blocks(self, rows: Iterator[Row], has_footer: bool) -> Iterator[list[Row]]:
        width, names = len(self.names), self._header.names
        size = max(64, _BLOCK_CELLS // width)
        block = list(islice(rows, size))
        while block:
            following = list(islice(rows, size))
            if has_footer and len(following) < size:
                block, following = self._without_footer(block + following), []
            kept = [row for row in block if (len(row[1]) == width and row[1] != names) or self._mend(*row)]
            if kept:
                yield kept
            block = following

    def notes(self) -> list[str]:
        notes = [] if self._header.names else ["Found no column names, so the columns are numbered."]
        for why, lines in self.skipped.items():
            if lines:
                notes.append(f"Skipped line{'s' * (len(lines) > 1)} {quoted(sorted(lines), 5)}: {why}.")
        return notes

    @staticmethod
    def _with_row_names(names: list[str], rows: list[Row]) -> list[str]:
        """R leaves the column of row names out of the header. They never repeat, and are text or count up."""
        firsts = [cells[0].strip() for _, cells in rows]
        counts_up = firsts == [str(number + 1) for number in range(len(firsts))]
        are_names = counts_up or (len(set(firsts)) == len(firsts) and not any(map(is_value, firsts)))
        return ["", *names] if len(rows) > 1 and are_names else names

    def _mend(self, line: int, cells: list[str]) -> bool:
        """Bring a row to the table's width if it is data; otherwise skip it or ask."""
        width, is_long = len(self.names), used_width(cells) > len(self.names)
        if cells == self._header.names:
            return self._skip(line, "the column names again")
        if cells[0].startswith("#"):
            return self._skip(line, "comments")
        if not is_long and (len(cells) >= self._least or self._uneven == "pad"):
            cells[:] = (cells + [""] * width)[:width]
            return True
        if self._uneven == "skip":
            return self._skip(line, "the wrong number of cells")
        choices = {"skip": "Skip such rows"} | ({} if is_long else {"pad": "Treat the last cells as missing"})
        cause = "A separator may lack quotes round it" if is_long else "It may be cut short"
        message = f"Line {line} has {len(cells):,} cells, but the table has {width:,} columns. {cause}."
        raise AmbiguityError(message, "uneven_rows", choices)

    def _without_footer(self, rows: list[Row]) -> list[Row]:
        apart = self._first_line_apart(rows)
        statistics = sum(bool(_STATISTIC.fullmatch(_row_label(cells))) for _, cells in rows[-_FOOT_ROWS:])
        for _ in range(min(_FOOT_ROWS, len(rows) - 1)):
            line, cells = rows[-1]
            is_summary = self._is_summary(cells, rows[:-1], statistics > 1)
            if not (is_summary or line >= apart or self._is_remark(cells)):
                break
            self._skip(line, "totals or notes below the data")
            rows.pop()
        return rows

    def _first_line_apart(self, rows: list[Row]) -> float:
        """Where closing rows of one phrase each begin, if a blank line parts them from a table of several columns."""
        first = np.inf
        for (above, _), (line, cells) in reversed(list(pairwise(rows[-_FOOT_ROWS:]))):
            filled = [cell for cell in cells if cell.strip()]
            if len(self.names) < 3 or len(filled) > 1 or any(map(is_value, filled)):
                break
            first = line if line > above + 1 else first
        return first

    def _is_remark(self, cells: list[str]) -> bool:
        text = cells[0]
        if len(self.names) == 1 or used_width(cells) > 1 or is_value(text) or has_no_value(text):
            return False
        return 0 in self._header.valued or bool(_REMARK.match(text)) or len(text.split()) > 4

    def _is_summary(self, cells: list[str], above: list[Row], has_statistics: bool) -> bool:
        word = _row_label(cells)
        is_named = _SUMMARY.fullmatch(word) or (has_statistics and _STATISTIC.fullmatch(word))
        return bool(is_named) and word not in self._labels and all(word not in other for _, other in above)

    def _skip(self, line: int, why: str) -> bool:
        self.skipped.setdefault(why, []).append(line)
        return False
