"""Dates as people write them, as days since 1970-01-01, and times as hours or seconds."""

import re
from datetime import UTC, datetime
from itertools import compress

import numpy as np

from engine.common.arrays import Floats
from engine.tables.labels import SECONDS_PER_DAY

ORDERS = ("day-first", "month-first", "year-first")
SERIAL_OF_1970 = 25_569  # a spreadsheet counts days from 1900

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: month for month, name in enumerate(_NAMES.split(), 1) for length in (3, 4, 9)}
_TIME = re.compile(r"([-−]?)(\d{1,6}(?::[0-5]\d){1,2}(?:\.\d+)?) ?([ap]m)?", re.I | re.A)
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/. 年]|[.,] )(?P<b>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"(?:(?:[-/. 月]|[.,] )(?P<c>\d{1,4})日?)?"
    r"(?:(?:,? |T)(?P<time>\d{1,2}:[\d:.]+ ?(?:[ap]m)?) ?(?:Z|UTC|GMT)?(?P<offset>[-+]\d\d:?\d\d)?)?",
    re.I | re.A,
)
_PERIOD = re.compile(
    r"(?P<year>(?:19|20)\d\d)[- ]?(?P<unit>[qmw])(?P<number>\d\d?)|q([1-4])[-/ ]?((?:19|20)\d\d)", re.I | re.A
)
_EPOCH = datetime(1970, 1, 1)
_CENTURY = 36_525  # days


def parse_date(text: str, order: str) -> float | None:
    """`order` applies only where the text itself leaves the order open."""
    text = text.strip()
    try:
        if text[4:5] == "-" == text[7:8] and text[10:11] in ("", " ", "T") and text[-1] not in "MmCT":
            return _days(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        pass
    try:
        if match := _PERIOD.fullmatch(text):
            return _days(_start_of_period(match))
        return _written_date(match, order) if (match := _DATE.fullmatch(text)) else None
    except (ValueError, KeyError):
        return None


def parse_time(text: str) -> float | None:
    """In seconds. Two parts are hours and minutes."""
    if not (match := _TIME.fullmatch(text.strip())):
        return None
    sign, clock, half = match.groups()
    hour, minute, second, *_ = *map(float, clock.split(":")), 0
    if half:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    return (-1 if sign else 1) * (hour * 3600 + minute * 60 + second)


def on_one_scale(seconds: Floats, texts: list[str]) -> tuple[Floats, float]:
    """Hours, or seconds if a stopwatch wrote 58:30 beside 1:02:15; and the column's scale."""
    is_short = np.array([text.count(":") == 1 for text in texts])
    short, full = (abs(seconds[np.isfinite(seconds) & rows]) / 3600 for rows in (is_short, ~is_short))
    is_clock = any(text.rstrip()[-1:] in ("m", "M") for text in compress(texts, np.isfinite(seconds)))
    if short.size and full.size and not is_clock and (full.max() < 6 or full.max() < 24 < short.max()):
        return np.where(is_short, seconds / 60, seconds), 1
    return seconds / 3600, 3600 if full.size else 60


def in_likeliest_century(days: Floats, texts: list[str]) -> Floats:
    """Two-digit years lie in the future only if they are all near, or if that keeps the column much closer together."""
    year = datetime.now().year
    are_ahead = days >= _days(datetime(year + 1, 1, 1))
    are_ahead[are_ahead] = [not re.search(r"\d{4}", text) for text in compress(texts, are_ahead)]
    past, are_dates = days - _CENTURY * are_ahead, np.isfinite(days)
    are_near = are_ahead[are_dates].all() and days[are_dates].max() < _days(datetime(year + 11, 1, 1))
    return days if are_near or np.ptp(days[are_dates]) < 0.75 * np.ptp(past[are_dates]) else past


def leaves_order_open(text: str) -> bool:
    return bool(re.match(r"\s*(?:[A-Za-z]+,? )?\d\d?[-/. ]+\d\d?[-/. ]+\d", text))


def _days(moment: datetime) -> float:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - _EPOCH).total_seconds() / SECONDS_PER_DAY


def _start_of_period(match: re.Match[str]) -> datetime:
    """A quarter, month or ISO week: 2024 Q2, Q2 2024, 2024M04 or 2024-W14."""
    year, number, unit = (
        int(match["year"] or match[5]),
        int(match["number"] or match[4]),
        match["unit"] or "q",
    )
    if unit in "wW":
        return datetime.fromisocalendar(year, number, 1)
    return datetime(year, number if unit in "mM" else 3 * number - 2, 1)


def _written_date(match: re.Match[str], order: str) -> float:
    year, month, day = _year_month_day(match["a"], match["b"], match["c"], order)
    if len(year) not in (2, 4) or len(day) > 2:
        raise ValueError
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX reads two-digit years
    date = datetime(century + int(year), int(month) if month.isdigit() else _MONTHS[month.lower()], int(day))
    if (seconds := parse_time(match["time"] or "0:00")) is None:
        raise ValueError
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


def could_be_serials(values: Floats) -> bool:
    """Whether a spreadsheet would show them all as dates from 1954 to 2064."""
    present = values[~np.isnan(values)]
    return bool(present.size and present.min() > 20_000 and present.max() < 60_000)


def are_recent(days: Floats) -> bool:
    """Whether they all lie between 2000 and next year, as few columns of other numbers would."""
    first, stop = (_days(datetime(year, 1, 1)) for year in (2000, datetime.now().year + 2))
    return not ((days < first) | (days >= stop)).any()


def follow_calendar(days: Floats) -> bool:
    """Whether they keep to months, weeks or working days, as measurements and serial numbers hardly could."""
    days = np.unique(days[~np.isnan(days)])
    if len(days) < 6 or (days % 1).any():
        return False
    dates, steps = days.astype("datetime64[D]"), np.diff(days)
    in_month, next_in_month = (day - day.astype("datetime64[M]") for day in (dates, dates + 1))
    are_monthly = not np.ptp(in_month) or not next_in_month.any()
    are_weekly = not (steps % 7).any() and np.median(steps) == 7
    are_working_days = len(days) >= 40 and np.is_busday(dates).all() and np.median(steps) < 7
    fill_months = (steps == 1).all() and not (in_month[0] or next_in_month[-1])
    return bool(are_monthly or are_weekly or are_working_days or fill_months)
