"""The kinds of setting: how each checks a value, reads one that was typed, and shows it."""

import math
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any

from engine.common.errors import InputError

_AS_DEFAULT = object()
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,\s'’])\d{3}(\1\d{3})*")


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    label: str
    help: str
    _: KW_ONLY
    default: Any = None
    # Its default on a table, from the number of features. Tables are there to be predicted, not to be overfitted.
    on_tables: Callable[[int], Any] | None = None
    none_means: str = ""  # what None stands for; if empty, None is not allowed
    section: str = ""  # the heading that its control stands under; if empty, the panel has none for it
    is_folded: bool = True  # its control waits under "More"
    short_label: str = ""  # under that heading
    follows_data: bool = True  # False if a value means nothing on other data, which then gets the default
    before_it_existed: Any = _AS_DEFAULT  # how the program behaved then, if the default differs

    @property
    def value_in_older_files(self) -> Any:
        return self.default if self.before_it_existed is _AS_DEFAULT else self.before_it_existed

    @property
    def brief_label(self) -> str:
        """In a list of one model's values."""
        return (self.short_label or self.label).lower()

    def check(self, value: object) -> None:
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that someone typed."""
        raise NotImplementedError

    def show(self, value: Any) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Number(Setting):
    low: float
    high: float
    whole: bool = True
    logarithmic: bool = False
    percent: bool = False
    symbol: str = ""
    slider_high: float | None = None  # where the slider ends, if higher values have to be typed
    counts_features: bool = False  # so it can be at most the data's number of features

    @property
    def brief_label(self) -> str:
        return self.symbol or super().brief_label

    def check(self, value: object) -> None:
        if value is None and self.none_means:
            return
        if isinstance(value, (int, float, Real)) and not isinstance(value, bool):
            number = float(value) if abs(value) < 1e300 else math.inf  # type: ignore[operator]
            if self.low <= number <= self.high and (not self.whole or number.is_integer()):
                return
        kind = "a whole number" if self.whole else "a number"
        low, high = (f"{end:,.12g}" for end in (self.low, self.high))
        raise InputError(f"{self.label} must be {kind} from {low} to {high}, not {value!r}.")

    def parse(self, text: str) -> float | None:
        """In a whole number, 1,000 and 1.000 are a thousand. Anywhere else, a comma is a decimal comma."""
        typed = text.strip().lower()
        if self.none_means and typed in (self.none_means, "none"):
            return None
        is_grouped = self.whole and _GROUPED_THOUSANDS.fullmatch(typed)
        plain = re.sub(r"\D", "", typed) if is_grouped else typed.replace(",", ".")
        try:
            number = float(plain.removesuffix("%")) / (100 if self.percent and plain.endswith("%") else 1)
        except ValueError:
            self.check(text)
            raise
        if self.whole and re.search(r"\.(00|\d{4,})$", plain):  # as likely a slip in 1.000 as the number 1
            self.check(text)
        value = int(number) if self.whole and number.is_integer() else number
        self.check(value)
        return value

    def show(self, value: float | None) -> str:
        if value is None:
            return self.none_means
        if self.percent:
            return f"{value * 100:.3g}%"
        return f"{value:,.0f}" if self.whole else f"{value:.4g}"


@dataclass(frozen=True, eq=False)
class Redraw(Number):
    """A count of fresh random draws. Its control is a button that adds one."""

    low: float = 0
    high: float = 10**6
    _: KW_ONLY
    default: Any = 0
    button: str
    button_help: str


@dataclass(frozen=True, eq=False)
class Switch(Setting):
    def check(self, value: object) -> None:
        if not isinstance(value, bool):
            raise InputError(f"{self.label} must be true or false, not {value!r}.")

    def parse(self, text: str) -> bool:
        value = {"true": True, "on": True, "false": False, "off": False}.get(text.strip().lower(), text)
        self.check(value)
        return bool(value)

    def show(self, value: bool) -> str:
        return "on" if value else "off"


@dataclass(frozen=True, eq=False)
class Choice(Setting):
    options: dict[str, str]  # value: how it is shown
    # For a value that suits only some data, the numbers of classes that it takes. A numeric target has 0.
    class_counts: dict[str, range] = field(default_factory=dict)

    def check(self, value: object) -> None:
        if not (self.none_means if value is None else isinstance(value, str) and value in self.options):
            raise InputError(f"{self.label} must be one of {', '.join(self.options)}, not {value!r}.")

    def parse(self, text: str) -> str:
        self.check(text)
        return text

    def show(self, value: str | None) -> str:
        return self.none_means if value is None else self.options[value]

    def options_for(self, class_count: int) -> dict[str, str]:
        return {
            value: label
            for value, label in self.options.items()
            if class_count in self.class_counts.get(value, [class_count])
        }
