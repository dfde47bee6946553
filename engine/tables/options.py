"""The questions that a file can leave open, and the answers to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from engine.common.errors import InputError

Decimal = Literal["point", "comma"]
DateOrder = Literal["day-first", "month-first", "year-first"]

CODE_PAGES = {
    "cp1252": "western European",
    "cp1250": "central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "simplified Chinese",
    "cp950": "traditional Chinese",
    "mac-roman": "old Macintosh",
}


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the answer to the file."""

    decimal: Decimal | None = None  # what 1.234 and 1,234 mean
    dates: DateOrder | None = None  # what 01/02/03 means
    stray_text: Literal["missing", "category"] | None = None  # a few words in a column of numbers or dates
    uneven_rows: Literal["skip", "pad"] | None = None  # rows with too few or too many cells
    header: Literal["yes", "no"] | None = None  # whether the table begins with column names
    encoding: str | None = None  # the code page of a text file that is not Unicode, such as cp1250

    def following(self, precedent: "ReadOptions") -> "ReadOptions":
        """With the earlier answers that no table can contradict. Its marks and dates are a column's last resort."""
        names = ("stray_text", "header", "encoding")
        return replace(self, **{name: getattr(self, name) or getattr(precedent, name) for name in names})


@dataclass(frozen=True)
class Precedent(ReadOptions):
    """How the table behind a model was read. It settles what a table of new rows leaves open, and no more."""

    # Those of each column of text. Alone, some would pass for a number, a time or a gap, as 1A, 10:30 and NA do.
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


class AmbiguityError(InputError):
    """The file can be read in more than one way. Read it again with `option` set to one of `choices`."""

    def __init__(self, message: str, option: str, choices: Mapping[str, str]) -> None:
        super().__init__(message)
        self.option = option  # a field of ReadOptions
        self.choices = choices  # each value for that field, with the words for its button
