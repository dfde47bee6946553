"""A running sum over members that can be read at any count, from a few stored states."""

import threading
from bisect import bisect_left, insort
from collections.abc import Callable

from engine.common.arrays import Floats

_BYTES = 12 * 2**20
_MOST = 48


class Checkpoints:
    """Safe to share between threads. The states that it hands out must not be changed."""

    def __init__(self, start: Floats) -> None:
        self._states = {0: start}
        self._counts = [0]
        self._capacity = min(_MOST, max(3, _BYTES // max(1, start.nbytes)))
        self._lock = threading.Lock()

    @property
    def footprint(self) -> int:
        return len(self._states) * self._states[0].nbytes

    def at(self, count: int, add: Callable[[Floats, int, int], None]) -> Floats:
        """The state after `count` members. `add(state, first, stop)` adds members to a state in place."""
        with self._lock:
            reached = self._counts[bisect_left(self._counts, count + 1) - 1]
            state, going_back = self._states[reached], count < self._counts[-1]
        # A stop halfway makes each further step back cheaper than the last.
        for stop in ((reached + count) // 2, count) if going_back and count - reached > 16 else (count,):
            if stop > reached:
                state = state.copy()
                add(state, reached, stop)
                self.keep(reached := stop, state)
        return state

    def anew(self, count: int, add: Callable[[Floats, int, int], None]) -> Floats:
        """Like `at`, for a state that no earlier one helps to reach."""
        if (state := self.stored(count)) is None:
            add(state := self._states[0].copy(), 0, count)
            self.keep(count, state)
        return state

    def stored(self, count: int) -> Floats | None:
        return self._states.get(count)

    def keep(self, count: int, state: Floats) -> None:
        with self._lock:
            counts = self._counts
            if count not in self._states:
                insort(counts, count)
            self._states[count] = state
            if len(counts) > self._capacity:
                spare = (at for at in range(1, len(counts) - 1) if counts[at] != count)
                del self._states[counts.pop(min(spare, key=lambda at: counts[at + 1] - counts[at - 1]))]
