"""Taking values out of a TOML table, with messages that say where a mistake is and what was expected."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from engine.common.errors import InputError

LONGEST_LINE, LONGEST_TEXT = 200, 700
Item = TypeVar("Item")
_KINDS = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "a table"}


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name[:40], names := list(known), 1, 0.75)
    advice = f"Did you mean {close[0]!r}?" if close else f"Expected one of {', '.join(names)}."
    return f"there is no {kind} named {name[:40]!r}. {advice}"


def expected(what: str, value: object) -> InputError:
    found = repr(value[:40]) if isinstance(value, str) else _KINDS.get(type(value), "a date or time")
    return InputError(f"expected {what}, not {found}.")


def text(value: object, longest: int = LONGEST_TEXT) -> str:
    """Lines are joined, and a blank line starts a paragraph."""
    if not isinstance(value, str) or not value.strip():
        raise expected("some text in quotes", value)
    paragraphs = [" ".join(own.split()) for own in re.split(r"\n\s*\n", value.strip())]
    if re.search(r"[\x00-\x1f\x7f-\x9f]", "".join(paragraphs)):
        raise InputError("expected plain text, without control characters.")
    if len(joined := "\n\n".join(paragraphs)) > longest:
        raise InputError(f"expected at most {longest} characters, not {len(joined):,}.")
    return joined


def line(value: object) -> str:
    return " ".join(text(value, LONGEST_LINE).split())


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise expected("true or false", value)
    return value


def whole(low: int, high: int, value: object) -> int:
    if type(value) is not int:
        raise expected("a whole number", value)
    if not low <= value <= high:
        raise InputError(f"expected a whole number from {low:,} to {high:,}.")
    return value


def share(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InputError("expected a number from 0 to 1.")
    return float(value)


def one_of(kind: str, names: Collection[str], value: object) -> str:
    if (name := line(value)) not in names:
        raise InputError(unknown(kind, name, names))
    return name


def several(read: Callable[[Any], Item], most: int, value: object) -> tuple[Item, ...]:
    """A list; one item may stand without brackets."""
    items = value if isinstance(value, list) else [value]
    if len(items) > most:
        raise InputError(f"expected at most {most}, not {len(items):,}.")
    return tuple(map(read, items))


class Fields:
    def __init__(self, table: object, keys: Collection[str], kind: str = "key") -> None:
        if not isinstance(table, dict):
            raise expected("a table of keys and values", table)
        for key in table:
            if key not in keys:
                raise InputError(unknown(kind, key, keys))
        self.table: dict[str, Any] = table

    def need(self, key: str, read: Callable[[Any], Item]) -> Item:
        if key not in self.table:
            raise InputError(f"the key {key!r} is missing.")
        with at(key):
            return read(self.table[key])

    def get(self, key: str, read: Callable[[Any], Item], default: Item) -> Item:
        return self.need(key, read) if key in self.table else default
