"""Reading a file's JSON without trusting it. Every complaint names the place."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.saving.archive import Archive, DamageError
from engine.saving.vocabulary import ARRAY_TYPES

Item = TypeVar("Item")

_LARGEST_WHOLE, _DEEPEST = 2**53, 12
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Field:
    value: Any
    place: str
    archive: Archive

    def __getitem__(self, key: str) -> "Field":
        self.require(isinstance(self.value, dict), "must be an object")
        field = Field(self.value.get(key), f"{self.place}.{key[:40]}".lstrip("."), self.archive)
        field.require(key in self.value, "is missing")
        return field

    @property
    def is_null(self) -> bool:
        return self.value is None

    def require(self, holds: object, complaint: str) -> None:
        if not holds:
            raise DamageError(f"{self.place or 'its description'} {complaint}")

    def items(self, most: int, least: int = 0) -> list["Field"]:
        holds = isinstance(self.value, list) and least <= len(self.value) <= most
        self.require(holds, f"must be a list of {least:,} to {most:,} items")
        return [Field(own, f"{self.place}[{at}]", self.archive) for at, own in enumerate(self.value)]

    def text(self) -> str:
        self.require(_is_text(self.value), "must be text")
        return str(self.value)

    def optional_text(self) -> str | None:
        return None if self.is_null else self.text()

    def texts(self) -> tuple[str, ...]:
        holds = isinstance(self.value, list) and all(map(_is_text, self.value))
        self.require(holds, "must be a list of texts")
        return tuple(self.value)

    def word(self, words: Collection[str]) -> Any:
        self.require(
            isinstance(self.value, str) and self.value in words, f"must be one of {', '.join(words)}"
        )
        return self.value

    def flag(self) -> bool:
        self.require(isinstance(self.value, bool), "must be true or false")
        return bool(self.value)

    def number(self) -> float:
        self.require(type(self.value) in (int, float) and abs(self.value) < 1.79e308, "must be a number")
        return float(self.value)

    def whole(self, most: int = _LARGEST_WHOLE) -> int:
        holds = type(self.value) is int and 0 <= self.value <= most
        self.require(holds, f"must be a whole number from 0 to {most:,}")
        return int(self.value)

    def span(self) -> tuple[float, float]:
        low, high = (own.number() for own in self.items(2, 2))
        self.require(0 < high - low < math.inf, "must run from a lower number to a higher")
        return low, high

    def one_of(self, items: Sequence[Item]) -> Item:
        self.require(type(self.value) is int and 0 <= self.value < len(items), "refers to nothing")
        return items[int(self.value)]

    def array(self, kind: str, *shape: int) -> NDArray[Any]:
        """A fresh array of exactly this type and shape."""
        self.require(self["type"].value == kind, f"must be of the type {kind}")
        self.require(self["shape"].value == list(shape), f"must have the shape {list(shape)}")
        stored = np.dtype(ARRAY_TYPES[kind])
        size = math.prod(shape) * stored.itemsize
        content = self.archive.take(self["member"].text(), range(size, size + 1))
        return np.frombuffer(content, stored).astype(kind).reshape(shape)

    def length(self, most: int) -> int:
        """Of the array of one dimension that this refers to."""
        return self["shape"].items(1, 1)[0].whole(most)


def is_plain(value: Any, depth: int = 0) -> bool:
    """Whether any JSON reader would get this very value."""
    if isinstance(value, dict):
        return all(map(_is_text, value)) and is_plain(list(value.values()), depth)
    if isinstance(value, list | tuple):
        return depth < _DEEPEST and all(is_plain(own, depth + 1) for own in value)
    if isinstance(value, int | float):
        return abs(value) <= _LARGEST_WHOLE if isinstance(value, int) else math.isfinite(value)
    return value is None or _is_text(value)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not _SURROGATE.search(value)
