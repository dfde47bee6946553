"""The one cache: results that are kept for as long as what they are about, within a memory budget."""

import itertools
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

_LEAST_BYTES = 16_000  # charged for any entry, which limits their number


@dataclass
class _Entry:
    value: Any
    size: int
    is_spare: bool
    used: int


class Cache:
    """Any thread may call it. An entry goes with its owner, so its value must not refer to the owner.

    Over the budget, spare entries go first, and then those that were used longest ago.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._entries: WeakKeyDictionary[Any, dict[Hashable, _Entry]] = WeakKeyDictionary()
        self._at_most = 0  # bytes; owners that have gone are only taken off at the next trim
        self._clock, self._lock = itertools.count(), threading.RLock()

    def find(self, owner: object, key: Hashable) -> Any:
        """None if there is no such entry."""
        with self._lock:
            if (entry := self._entries.get(owner, {}).get(key)) is None:
                return None
            entry.used = next(self._clock)
            return entry.value

    def put(self, owner: object, key: Hashable, value: Value, *, is_spare: bool = False) -> Value:
        """Put a value again once it has grown. A spare one is only worth keeping if there is room."""
        entry = _Entry(value, max(size_of(value), _LEAST_BYTES), is_spare, next(self._clock))
        with self._lock:
            self._entries.setdefault(owner, {})[key] = entry
            self._at_most += entry.size
            if self._at_most > self.budget:
                self._trim(entry)
        return value

    def get(
        self, owner: object, key: Hashable, make: Callable[[], Value], *, is_spare: bool = False
    ) -> Value:
        found: Value | None = self.find(owner, key)
        return self.put(owner, key, make(), is_spare=is_spare) if found is None else found

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._at_most = 0

    def _trim(self, latest: _Entry) -> None:
        """Down to three quarters of the budget, so that the next trim is some way off."""
        held = [(entry, group, key) for group in self._entries.values() for key, entry in group.items()]
        self._at_most = sum(entry.size for entry, _, _ in held)
        # Dropping a small entry frees next to nothing, so those wait until the larger ones have gone.
        held.sort(key=lambda item: (not item[0].is_spare, item[0].size == _LEAST_BYTES, item[0].used))
        if not latest.is_spare:
            self._at_most -= latest.size  # it is in use, so dropping others would not make up for it
        for entry, group, key in held:
            if self._at_most > 0.75 * self.budget and (entry.is_spare or entry is not latest):
                self._at_most -= group.pop(key).size
        self._at_most += 0 if latest.is_spare else latest.size


CACHE = Cache(budget=256 * 2**20)


def cached(function: Function) -> Function:
    """Keep a function's results with its first argument. The others must be hashable, and given by position."""

    @wraps(function)
    def lookup(owner: object, *arguments: Hashable) -> Any:
        return CACHE.get(owner, (function, *arguments), lambda: (function(owner, *arguments),))[0]

    return cast(Function, lookup)


def size_of(value: object) -> int:
    """The bytes of its arrays, through tuples, lists, dicts and dataclasses. A `footprint` overrules that."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if (footprint := getattr(value, "footprint", None)) is not None:
        return int(footprint)
    if is_dataclass(value):
        value = vars(value)
    parts = (
        list(value.values()) if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    )
    return sum(map(size_of, parts[:100])) * max(1, len(parts) // 100)
