"""Where an axis gets its ticks, and what they say."""

import datetime
import math
from collections.abc import Callable, Sequence

from engine.common.wording import typeset_number

Ticks = list[tuple[float, str]]
Ticker = Callable[[float, float, int], Ticks]  # from an axis's ends and the most ticks that fit


def round_step(span: float, most: int) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that cuts `span` into at most `most` parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= most * (1 + 1e-9))


def round_up(value: float) -> float:
    step = round_step(value, 8)
    return math.ceil(value / step - 1e-9) * step


def _places(low: float, high: float, step: float) -> list[float]:
    return [at * step for at in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def short_number(value: float, digits: int = 4) -> str:
    """A number in few characters, with a real minus sign."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    return typeset_number(text)


def number_ticks(low: float, high: float, most: int) -> Ticks:
    step = round_step(high - low, most)
    digits = 2 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / step)))
    if 1000 <= step < 1e9 and max(abs(low), abs(high)) >= 10_000:
        unit, suffix = (1e6, "M") if step >= 1e5 and max(abs(low), abs(high)) >= 1e6 else (1e3, "k")
        return [(at, short_number(at / unit, digits) + suffix * (at != 0)) for at in _places(low, high, step)]
    return [(at, short_number(at, digits)) for at in _places(low, high, step)]


def whole_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at, text) for at, text in number_ticks(low, high, most) if abs(at - round(at)) < 1e-9]


def percent_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at / 100, f"{text}%") for at, text in number_ticks(100 * low, 100 * high, most)]


def log_ticks(low: float, high: float, most: int) -> Ticks:
    """For an axis that holds base-10 logarithms."""
    # An axis that is just turning logarithmic still has its linear range.
    powers = range(max(math.floor(low), -12), min(math.ceil(high), 12) + 1)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        values = [factor * 10.0**power for power in powers for factor in factors]
        values = [value for value in values if low - 1e-9 <= math.log10(value) <= high + 1e-9]
        if len(values) <= most + 1:
            break
    texts = (f"{value / 1000:g}k" if 1000 <= value < 1e9 else short_number(value) for value in values)
    return list(zip(map(math.log10, values), texts, strict=True))


def log_from_zero_ticks(low: float, high: float, most: int) -> Ticks:
    """For an axis that holds the logarithm of one more than a count."""
    counts = log_ticks(0, math.log10(max(1, 10 ** min(high, 12) - 1)), most)
    return [(0, "0"), *((math.log10(1 + 10**at), text) for at, text in counts)]


def show_date(days: float) -> str:
    return (datetime.date(1970, 1, 1) + datetime.timedelta(min(max(days, -719_000), 2_900_000))).isoformat()


def date_ticks(low: float, high: float, most: int) -> Ticks:
    """The first days of years or months, or else whole days."""
    first, last = (datetime.date.fromisoformat(show_date(end)) for end in (low, high))
    months = range(12 * first.year + first.month - (first.day == 1), 12 * last.year + last.month)
    if len(months) < 2:
        days = range(math.ceil(low), math.floor(high) + 1)
        return [(at, show_date(at)) for at in days[:: max(1, math.ceil(len(days) / max(2, most // 2)))]]
    for step in (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12_000, 60_000):
        chosen = months[-months.start % step :: step]
        if len(chosen) <= max(2, most if step >= 12 else 2 * most // 3):
            break
    chosen = chosen if len(chosen) > 1 else months[:: len(months) - 1]
    starts = [datetime.date(month // 12, month % 12 + 1, 1) for month in chosen]
    length = 4 if all(start.month == 1 for start in starts) else 7
    return [((start - datetime.date(1970, 1, 1)).days, start.isoformat()[:length]) for start in starts]


def shortened(name: str, most: int = 10) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def level_ticks(levels: Sequence[str]) -> Ticker:
    def ticks(low: float, high: float, most: int) -> Ticks:
        shown = list(enumerate(levels))[:: math.ceil(max(1, len(levels)) / (most + 1))]
        return [(at, shortened(level)) for at, level in shown]

    return ticks


def no_ticks(low: float, high: float, most: int) -> Ticks:
    return []
