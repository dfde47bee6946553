"""Dates as people write them, as days since 1970-01-01, and times of day as hours."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np

from engine.common.arrays import Floats
from engine.tables.labels import SECONDS_PER_DAY, has_no_value

ORDERS = ("day-first", "month-first", "year-first")

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: month for month, name in enumerate(_NAMES.split(), 1) for length in (3, 4, 9)}
_CLOCK = r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_TIME = re.compile(_CLOCK, re.I | re.A)
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/. 年]|[.,] )(?P<b>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"(?:(?:[-/. 月]|[.,] )(?P<c>\d{1,4})日?)?"
    rf"(?:(?:,? |T){_CLOCK} ?(?:Z|UTC|GMT)?(?P<offset>[-+]\d\d:?\d\d)?)?",
    re.I | re.A,
)
_EPOCH = datetime(1970, 1, 1)


def parse_date(text: str, order: str) -> float | None:
    """`order` applies only where the text itself leaves the order open."""
    text = text.strip()
    try:
        if text[4:5] == "-" == text[7:8] and text[10:11] in ("", " ", "T") and text[-1] not in "MmCT":
            return _days(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        pass
    try:
        return _written_date(match, order) if (match := _DATE.fullmatch(text)) else None
    except (ValueError, KeyError):
        return None


def parse_time(text: str) -> float | None:
    return _seconds(match) / 3600 if (match := _TIME.fullmatch(text.strip())) else None


def read_dates(texts: Iterable[str], order: str | None, most_strays: int) -> Floats | None:
    """Times of day if `order` is None. Text of another kind gives infinity; too much of it gives None."""
    values = []
    for text in texts:
        value = parse_date(text, order) if order else parse_time(text)
        if value is None:
            value = np.nan if has_no_value(text) else np.inf
            most_strays -= value == np.inf
            if most_strays < 0:
                return None
        values.append(value)
    return np.array(values) if np.isfinite(values).any() else None


def leaves_order_open(text: str) -> bool:
    return bool(re.match(r"\s*(?:[A-Za-z]+,? )?\d\d?[-/. ]+\d\d?[-/. ]+\d", text))


def _days(moment: datetime) -> float:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - _EPOCH).total_seconds() / SECONDS_PER_DAY


def _written_date(match: re.Match[str], order: str) -> float:
    year, month, day = _year_month_day(match["a"], match["b"], match["c"], order)
    if len(year) not in (2, 4) or len(day) > 2:
        raise ValueError
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX reads two-digit years
    date = datetime(century + int(year), int(month) if month.isdigit() else _MONTHS[month.lower()], int(day))
    seconds = _seconds(match) if match["hour"] else 0.0
    if offset := match["offset"]:
        seconds -= int(offset[:3]) * 3600 + int(offset[0] + offset[-2:]) * 60
    return ((date - _EPOCH).total_seconds() + seconds) / SECONDS_PER_DAY


def _year_month_day(a: str, b: str, c: str | None, order: str) -> tuple[str, str, str]:
    if c is None:  # a month: 2024-01, 01/2024 or Jan 2024
        year, month = (a, b) if a.isdigit() and len(a) == 4 else (b, a)
        if not "1700" <= year < "2200" or len(year) != 4 or len(month) < 2:
            raise ValueError
        return year, month, "1"
    if a.isalpha():
        return c, a, b
    if len(a) == 4 or (order == "year-first" and len(c) <= 2):
        return a, b, c
    return (c, a, b) if order == "month-first" and b.isdigit() else (c, b, a)


def _seconds(match: re.Match[str]) -> float:
    hour = int(match["hour"])
    if half := match["half"]:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    return hour * 3600 + int(match["minute"]) * 60 + float(match["second"] or 0)
