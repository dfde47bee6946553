"""Numbers as people write them: 1.234,5 and $4,000 and (12.50) and 7 kg and $1.5M and <0.05."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
import numpy as np

from engine.common.arrays import Floats
from engine.tables.cells import ColumnText
from engine.tables.labels import has_no_value, tidy

# Ј, Ђ and 」 are £ and € in a file that has too few letters to show which code page it is in.
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿ЈЂ」]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|Rs\.?"
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6}
_SCALES |= {"b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12, "tn": 1e12, "trillion": 1e12}
_BOUND = re.compile(r"\s*(?:(?P<below><=?|≤)|>=?|≥)(?P<limit>.+)")
_WRITTEN = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9]+(?:[.,' ][0-9]+)*\.?)(?P<exponent>[eE][-+]?[0-9]+)?(?P<close>\)?) ?"
    rf"(?P<scale>(?i:{'|'.join(_SCALES)})(?![A-Za-z]))? ?"
    rf"(?P<unit>{_CURRENCY}|[%‰]|°? ?[^\W\d_]{{1,12}}(?:/[^\W\d_]{{1,4}})?[23]?|°)?(?P<after>[-)]?)"
)
_PUNCTUATION = str.maketrans("−–’", "--'")
_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{lakhs}(?:[{other}' ][0-9]{{3}})+))"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other, lakhs in ((".", ",", "(?:,[0-9]{2})*,[0-9]{3}|"), (",", ".", ""))
}
# Each matches only where its mark must be the decimal one: 1.5, 0.125, 1234.567, 1,234.567 or 1,234,567.
_PROOF = {
    mark: re.compile(
        rf"[{mark}](?:(?:\d\d?|\d{{4,}})(?![\d.,])|\d+[eE][-+\d]"
        rf"|(?:(?<!\d.)|(?<=\d{{4}}.)|(?<=(?<!\d)0.)|(?<=\d[{other}'’\s]\d{{3}}.)(?<!\n....))\d)"
        rf"|[{other}]\d{{2,3}}[{other}]\d{{3}}"
    )
    for mark, other in _OTHER.items()
}
_DOUBTFUL = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,])")
_PADDED_CODE = re.compile(r"\n *0\d+ *\n")
_COMMON_GAPS = dict.fromkeys(["", " ", "NA", "?", "N/A", "null", "NULL", "None"], "nan")
_JSON_NUMBERS = msgspec.json.Decoder(list[float])
_NEGATIVE_ZERO = re.compile(r"-0(?!\.)")  # whose sign that would drop, though digests of a table see it


@dataclass
class Numbers:
    """A column read with one decimal mark."""

    mark: str
    values: Floats
    strays: list[int] = field(default_factory=list)  # rows that hold something else
    below: list[int] = field(default_factory=list)  # rows such as <0.05
    above: list[int] = field(default_factory=list)
    proven: set[str] = field(default_factory=set)  # decimal marks that some cell leaves no doubt about
    doubtful: int | None = None  # the first row that the other mark would read differently
    is_code: bool = False  # written like 007
    scale: float | None = None  # as for a Column


def parse_number(text: str, mark: str = ".") -> tuple[float, str] | None:
    """The value and its unit, if the text is a number. `mark` is the decimal mark where either could be."""
    text = tidy(text)
    if text.lstrip("+-").lower() in ("inf", "infinity", "∞"):
        return np.inf, ""
    if len(text) > 400:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    if not (match := _WRITTEN.fullmatch(text)):
        return None
    signs = "".join(match.group("before", "sign", "close", "after"))
    mark = next((tried for tried in (mark, _OTHER[mark]) if _GROUPED[tried].fullmatch(match["digits"])), "")
    if not mark or signs not in ("", "+", "-", "()"):
        return None
    digits = re.sub(f"[^0-9{mark}]", "", match["digits"]).replace(",", ".")
    value = float(digits + (match["exponent"] or ""))
    currency, scale, unit = (part or "" for part in match.group("currency", "scale", "unit"))
    if re.fullmatch(_CURRENCY, unit):
        currency, unit = currency or unit, ""
    if currency and scale and not unit:
        value, scale = _scaled(value, scale), ""
    return -value if signs in ("-", "()") else value, currency + scale + unit


def plain_number(text: str) -> float | None:
    """None unless the text is a number without a unit."""
    number = parse_number(text)
    return number[0] if number and not number[1] else None


def parse_measurement(text: str, mark: str = ".") -> tuple[float, str] | None:
    """A number, or a stand-in for one beyond a limit: half of it for <0.05, and 1% more for >200."""
    if not (bound := _BOUND.fullmatch(text)):
        return parse_number(text, mark)
    limit = parse_number(bound["limit"], mark)
    return limit and (_under(limit[0]) if bound["below"] else _over(limit[0]), limit[1])


def read_numbers(cells: ColumnText, most_strays: int, mark: str | None = None) -> Numbers | None:
    """None if more than `most_strays` cells hold something other than a number."""
    mark = mark or ("," if _PROOF[","].search(next(cells.blocks())) else ".")
    numbers = Numbers(mark, np.empty(len(cells)))
    units: dict[str, list[int]] = {}
    start = 0
    for block in cells.blocks():
        plain = _plain(block, mark)
        values = _written(block, start, numbers, units) if plain is None else plain
        if len(numbers.strays) > most_strays:
            return None
        numbers.values[start : start + len(values)] = values
        _gather_evidence(block, start, numbers, ".," if plain is None else mark)
        start += len(values)
    _apply_scales(numbers, units)
    _reject_other_units(numbers, units)
    _rank_bounds(numbers)
    return numbers if len(numbers.strays) <= most_strays else None


def _scaled(value: float, scale: str) -> float:
    return float(f"{value * _SCALES[scale.lower()]:.15g}")  # 1.1 * 1e6 is not quite 1,100,000


def _under(limit: float) -> float:
    return limit - (abs(limit) / 2 or 1)


def _over(limit: float) -> float:
    return limit + (abs(limit) / 100 or 1)


def _plain(block: str, mark: str) -> Floats | None:
    """The fast way, for cells that need nothing but float()."""
    if "_" in block or _OTHER[mark] in block:  # float() takes the label 1_2 for 12
        return None
    block = block.replace(",", ".")
    with suppress(msgspec.DecodeError):  # most numbers are JSON too, which is read at twice the speed
        if not _NEGATIVE_ZERO.search(block) and (
            numbers := _JSON_NUMBERS.decode("[" + block.replace("\n", ",") + "]")
        ):
            return np.fromiter(numbers, np.float64, len(numbers))
    texts = block.split("\n")
    with suppress(ValueError):
        return np.fromiter(map(float, map(_COMMON_GAPS.get, texts, texts)), np.float64, len(texts))
    return None


def _written(block: str, start: int, numbers: Numbers, units: dict[str, list[int]]) -> Floats:
    texts = block.split("\n")
    parsed = {text: parse_measurement(text, numbers.mark) for text in set(texts) if not has_no_value(text)}
    values = np.full(len(texts), np.nan)
    for row, text in enumerate(texts):
        if number := parsed.get(text):
            values[row] = number[0]
            if number[1]:
                units.setdefault(number[1], []).append(start + row)
            if bound := _BOUND.match(text):
                (numbers.below if bound["below"] else numbers.above).append(start + row)
        elif text in parsed:
            numbers.strays.append(start + row)
    return values


def _gather_evidence(block: str, start: int, numbers: Numbers, marks: Iterable[str]) -> None:
    if "." not in block and "," not in block:
        numbers.is_code = numbers.is_code or bool(_PADDED_CODE.search(f"\n{block}\n"))
        return
    numbers.proven |= {mark for mark in set(marks) - numbers.proven if _PROOF[mark].search(block)}
    is_open = numbers.doubtful is None and numbers.proven != {numbers.mark}
    if is_open and (match := _DOUBTFUL.search(block)):
        numbers.doubtful = start + block.count("\n", 0, match.start())


def _apply_scales(numbers: Numbers, units: dict[str, list[int]]) -> None:
    """Alone, 5 m and 300 K are units. Beside each other, 1.5M and 750K are multiples, as 10k always is."""
    scales = {_SCALES.get(unit.lower()) for unit in units}
    if None not in scales and ("k" in units or (len(scales) > 1 and "t" not in units)):
        numbers.scale = 1
        while units:
            unit, rows = units.popitem()
            numbers.values[rows] = [_scaled(value, unit) for value in numbers.values[rows].tolist()]
    elif len(scales) == 1:
        (numbers.scale,) = scales


def _rank_bounds(numbers: Numbers) -> None:
    """Where a column has several limits, their stand-ins must still lie beyond every measured value."""
    if not (numbers.below or numbers.above):
        return
    values = numbers.values
    measured = np.delete(values, numbers.below + numbers.above)
    measured = measured[np.isfinite(measured) & (measured != 0)]  # a zero is under any limit
    if measured.size:
        low, high = float(measured.min()), float(measured.max())
        values[numbers.below] = np.where(values[numbers.below] >= low, _under(low), values[numbers.below])
        values[numbers.above] = np.where(values[numbers.above] <= high, _over(high), values[numbers.above])


def _reject_other_units(numbers: Numbers, units: dict[str, list[int]]) -> None:
    """5 kg and 300 g are not on one scale. Only a currency may be left off."""
    if not units:
        return
    counts = Counter({unit: len(rows) for unit, rows in units.items()})
    bare = ~np.isnan(numbers.values)
    for rows in units.values():
        bare[rows] = False
    if bare.any() and not re.fullmatch(_CURRENCY, counts.most_common(1)[0][0]):
        units[""] = np.flatnonzero(bare).tolist()
    for rows in sorted(units.values(), key=len)[:-1]:
        numbers.values[rows] = np.nan
        numbers.strays += rows
