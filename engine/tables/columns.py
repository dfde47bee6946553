"""Deciding what each column's text is: numbers, dates or labels."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.tables import dates, labels
from engine.tables.cells import ColumnText
from engine.tables.layout import Body
from engine.tables.numbers import Numbers, parse_number, read_numbers
from engine.tables.options import AmbiguityError, Precedent, ReadOptions
from engine.tables.table import Column, Kind

_STRAY_SHARE = 0.05
_MOST_SORTED_LEVELS = 10_000  # more are identifiers, and sorting them would freeze the window
_TEXTS_PER_TICK = 2000
_DATE_NAME = re.compile(
    r"\b((start|end|birth)?date(time)?|timestamp|datum|fecha|dob|birthday|deadline)\b"
    r"|^(day|week|month|when)$| (on|at|dt)$"
)
_EVENT_NAME = re.compile(
    r"created|updated|modified|opened|closed|ordered|shipped|delivered|received|posted|booked|issued"
    r"|admitted|discharged|hired|joined|registered|signup|started|ended|start|end|due|arrival|departure|period|time"
)
# Alone, 2025 Jan would pass for 2,025 of a unit.
_PERIOD_LIKE_UNIT = re.compile(r"\s*\d{4} ?([qw]\d|[a-z]{3})", re.I)
_MARKS = {"point": ".", "comma": ","}
_REGIONS = {"EU", "EMEA", "APAC", "APJ", "LATAM", "MEA", "ASIA"}

Deferred = Callable[[], Column]


class ColumnReader:
    """A column that leaves its decimal mark or date order open waits for the evidence of the others."""

    def __init__(self, body: Body, options: ReadOptions, precedent: Precedent) -> None:
        self._body, self._options, self._precedent = body, options, precedent
        self._known_labels = {labels.name_key(name): known for name, known in precedent.labels.items()}
        self._most_strays = max(1, int(_STRAY_SHARE * len(body.lines)))
        self._marks: set[str] = set()
        self._orders: set[str] = set()
        self._columns_with_na = sum(cells.mentions("NA") for cells in body.columns)
        self.notes: list[str] = []

    @property
    def conventions(self) -> ReadOptions:
        """The options, with the decimal mark and the order of dates that the columns so far agree on."""
        found: dict[str, Any] = {
            "decimal": next((name for name, mark in _MARKS.items() if self._marks == {mark}), None),
            "dates": min(self._orders) if len(self._orders) == 1 else None,
        }
        return replace(self._options, **{name: getattr(self._options, name) or found[name] for name in found})

    def read(self, cells: ColumnText) -> Column | Deferred:
        known = self._known_labels.get(labels.name_key(cells.name))
        if (listed := self._body.declared.labels.get(cells.name, known)) is not None:
            return _category(cells, *cells.distinct(), listed)
        if _PERIOD_LIKE_UNIT.match(next(cells.blocks())) and (dated := self._dates(cells, *cells.distinct())):
            return dated
        if (numbers := read_numbers(cells, self._most_strays)) and _are_quantities(numbers, cells):
            self._marks |= numbers.proven
            if numbers.doubtful is not None and len(numbers.proven) != 1:
                return partial(self._settle_mark, cells, numbers, numbers.doubtful)
            return self._number_column(cells, numbers, min(numbers.proven, default=numbers.mark))
        texts, codes = cells.distinct()
        return self._dates(cells, texts, codes) or self._labels(cells, texts, codes)

    def _labels(self, cells: ColumnText, texts: list[str], codes: Ints) -> Column:
        """NA is North America among regions, and one more code among codes like it if no other column has it."""
        others = {text.strip() for text in texts[:300]} - {"", "NA"}
        are_like_na = len(others) > 2 and all(re.fullmatch("[A-Z]{2}", text) for text in others)
        is_label = others & _REGIONS or (are_like_na and self._columns_with_na == 1)
        if is_label and "NA" in map(str.strip, texts):
            self.notes.append(f"Read NA in {cells.name!r} as a label, since the others are codes too.")
            return _category(cells, texts, codes, ["NA"])
        return _category(cells, texts, codes)

    def _number_column(self, cells: ColumnText, numbers: Numbers, mark: str) -> Column:
        if mark != numbers.mark:
            numbers = read_numbers(cells, len(cells), mark) or numbers
        if (infinite := np.flatnonzero(np.isinf(numbers.values))).size:
            self._note_missing(cells, infinite, "infinite")
            numbers.values[infinite] = np.nan
        for rows, side in ((numbers.below, "below"), (numbers.above, "above")):
            if rows:
                self.notes.append(
                    f"Ranked {counted(len(rows), 'value')} in {cells.name!r} {side} every measured one: "
                    f"{cells.text(rows[0])[:40]} is read as {numbers.values[rows[0]]:.6g}."
                )
        strays = np.sort(np.array(numbers.strays, np.int64))
        if _are_serial_dates(cells.name, numbers.values):
            self.notes.append(f"Read the numbers in {cells.name!r} as a spreadsheet's dates.")
            return replace(
                self._column(cells, "date", numbers.values - dates.SERIAL_OF_1970, strays), was_serial=True
            )
        return self._column(cells, "number", numbers.values, strays, numbers.scale)

    def _settle_mark(self, cells: ColumnText, numbers: Numbers, row: int) -> Column:
        text = cells.text(row)
        if self._options.decimal:
            return self._number_column(cells, numbers, _MARKS[self._options.decimal])
        if len(self._marks) == 1:
            return self._number_column(cells, numbers, min(self._marks))
        if not numbers.proven and (self._body.separator in (",", " ") or re.search("[$£]", text)):
            return self._number_column(cells, numbers, ".")
        if earlier := self._precedent.decimal:
            self.notes.append(f"Read {text[:40]} in {cells.name!r} with a decimal {earlier}, as in training.")
            return self._number_column(cells, numbers, _MARKS[earlier])
        readings = {name: parse_number(text, mark) for name, mark in _MARKS.items()}
        values = {name: labels.number_label(read[0]) if read else text for name, read in readings.items()}
        raise AmbiguityError(
            f"{self._cell(cells, row)} could be {' or '.join(values.values())}. Choose the decimal mark.",
            "decimal",
            {name: f"Decimal {name}: {value}" for name, value in values.items()},
        )

    def _dates(self, cells: ColumnText, texts: list[str], codes: Ints) -> Column | Deferred | None:
        is_open = any(map(dates.leaves_order_open, texts[:100]))
        most = min(self._most_strays, len(texts) // 2)
        found = {
            order: dates.in_likeliest_century(days, texts)[codes]
            for order in dates.ORDERS[: 3 if is_open else 1]
            if (days := _parsed(cells, texts, partial(dates.parse_date, order=order), most)) is not None
        }
        if not (readings := _likeliest(found)):
            if (seconds := _parsed(cells, texts, dates.parse_time, most)) is None:
                return None
            times, scale = dates.on_one_scale(seconds, texts)
            return self._timed_column(cells, "number", times[codes], scale)
        if is_open and len(readings) == 1:
            self._orders |= set(readings)
        if (self._options.dates or self._precedent.dates) == "year-first" and "year-first" in found:
            readings = {"year-first": found["year-first"]}
        return partial(self._settle_order, cells, readings)

    def _settle_order(self, cells: ColumnText, readings: dict[str, Floats]) -> Column:
        first, *others = readings.values()
        differing = np.flatnonzero(np.any([(days != first) & ~np.isnan(days) for days in others], axis=0))
        if not differing.size:
            return self._timed_column(cells, "date", first)
        row = int(differing[0])
        known = min(self._orders) if len(self._orders) == 1 else None
        by_custom = "day-first" if re.match(r"\d+\.", cells.text(row)) else None  # nobody writes 12.31.2024
        for order in (self._options.dates, known, by_custom):
            if order in readings:
                return self._timed_column(cells, "date", readings[order])
        if (earlier := self._precedent.dates) and earlier in readings:
            self.notes.append(
                f"Read the dates in {cells.name!r} {earlier.replace('-', ' ')}, as in training."
            )
            return self._timed_column(cells, "date", readings[earlier])
        days = {order: reading[row] for order, reading in readings.items()}
        shown = {order: labels.date_label(day) if day < np.inf else "no date" for order, day in days.items()}
        raise AmbiguityError(
            f"{self._cell(cells, row)} could be {' or '.join(shown.values())}. Choose the order of dates.",
            "dates",
            {order: f"{order.replace('-', ' ').capitalize()}: {date}" for order, date in shown.items()},
        )

    def _timed_column(
        self, cells: ColumnText, kind: Kind, values: Floats, scale: float | None = None
    ) -> Column:
        strays = np.isinf(values)
        if strays.sum() > self._most_strays:
            return _category(cells, *cells.distinct())
        if scale:
            self.notes.append(f"Read the times in {cells.name!r} as {'seconds' if scale == 1 else 'hours'}.")
        return self._column(cells, kind, np.where(strays, np.nan, values), np.flatnonzero(strays), scale)

    def _column(
        self, cells: ColumnText, kind: Kind, values: Floats, strays: Ints, scale: float | None = None
    ) -> Column:
        if strays.size and self._options.stray_text == "category":
            return _category(cells, *cells.distinct())
        if strays.size and self._options.stray_text is None:
            others = f" (nor are {strays.size - 1:,} more cells)" if strays.size > 1 else ""
            raise AmbiguityError(
                f"{self._cell(cells, strays[0])} is not a {kind} like the rest of its column{others}. "
                "Correct it, or choose how to read such cells.",
                "stray_text",
                {"missing": "Treat such cells as missing", "category": "Read the column as categories"},
            )
        if strays.size:
            self._note_missing(cells, strays, "unreadable")
        return Column(cells.name, kind, values, scale=scale)

    def _note_missing(self, cells: ColumnText, rows: Ints, what: str) -> None:
        count, line = counted(rows.size, f"{what} value"), self._body.lines[rows[0]]
        self.notes.append(f"Treated {count} in {cells.name!r} as missing, from line {line}.")

    def _cell(self, cells: ColumnText, row: int) -> str:
        return f"Line {self._body.lines[row]}, column {cells.name!r}: {cells.text(row)[:40]!r}"


def _are_quantities(numbers: Numbers, cells: ColumnText) -> bool:
    """False for codes such as 007, for whole numbers too long for float64, and for scales like 1, 2, 3+."""
    present = numbers.values[~np.isnan(numbers.values)]
    if not present.size:
        return False
    if present.min() > 2**53 and not re.search("[.,eEiI]", next(cells.blocks())):
        return False
    if numbers.is_code and not numbers.proven:
        return False
    if not (numbers.strays or numbers.below or numbers.above):
        return True
    present = np.delete(numbers.values, numbers.below + numbers.above)
    present = present[~np.isnan(present)]
    distinct = len(np.unique_counts(present).counts)
    is_rare = len(numbers.strays) <= max(1, _STRAY_SHARE * present.size)
    return is_rare and distinct > min(12, max(2, present.size / 2))


def _are_serial_dates(name: str, values: Floats) -> bool:
    """A date that has lost its format is a count of days since 1900."""
    if not dates.could_be_serials(values):
        return False
    words = labels.words_of(name)
    is_named = _DATE_NAME.search(" ".join(words)) and "to" not in words  # sales to date are sums
    days = values - dates.SERIAL_OF_1970
    is_event = _EVENT_NAME.fullmatch("".join(words)) and dates.are_recent(days)
    return bool(is_named or is_event) or dates.follow_calendar(days)


def _parsed(
    cells: ColumnText, texts: list[str], parse: Callable[[str], float | None], most_strays: int
) -> Floats | None:
    """Text of another kind gives infinity; too much of it gives None."""
    values = []
    for at, text in enumerate(texts):
        if not at % _TEXTS_PER_TICK:
            cells.tick()
        if (value := parse(text)) is None:
            value = np.nan if labels.has_no_value(text) else np.inf
            most_strays -= value == np.inf
            if most_strays < 0:
                return None
        values.append(value)
    return np.array(values) if np.isfinite(values).any() else None


def _likeliest(readings: dict[str, Floats]) -> dict[str, Floats]:
    """Those that read the most cells. 24/01/15 is rare, so it counts only if it alone sorts the rows."""
    fewest = min((np.isinf(days).sum() for days in readings.values()), default=0)
    best = {order: days for order, days in readings.items() if np.isinf(days).sum() == fewest}
    in_order = [order for order, days in best.items() if (np.diff(days[np.isfinite(days)]) >= 0).all()]
    if len(best) > 1 and in_order != ["year-first"]:
        best.pop("year-first", None)
    return best


def _category(cells: ColumnText, texts: list[str], codes: Ints, exact: Collection[str] = ()) -> Column:
    """Spellings of one label become one level, under the commonest of them. `exact` labels stay as they are."""
    exact = set(exact)
    are_codes = len(texts) > max(20, 0.9 * len(codes))  # among identifiers, a1B and a1b are two
    by_use = np.argsort(-np.bincount(codes), kind="stable")
    index: dict[str, int] = {}
    levels: list[str] = []
    level_of = np.full(len(texts), -1)
    for position in by_use.tolist():
        if not position % _TEXTS_PER_TICK:
            cells.tick()
        if (label := labels.tidy(texts[position])) in exact or not labels.is_missing(label):
            key = label if are_codes or label in exact else labels.label_key(label)
            level_of[position] = index.setdefault(key, len(levels))
            if len(index) > len(levels):
                levels.append(label)
    renumbered = np.append(np.arange(len(levels)), np.nan)
    if len(levels) <= _MOST_SORTED_LEVELS:
        order = sorted(range(len(levels)), key=lambda level: labels.natural_order(levels[level]))
        levels, renumbered[:-1] = [levels[level] for level in order], np.argsort(order)
    return Column(cells.name, "category", renumbered[level_of][codes], tuple(levels))
