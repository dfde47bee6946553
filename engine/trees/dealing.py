"""Dealing a list of rows to two sides, with no branch that depends on a row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.common.arrays import Rows
from engine.kernels.compiled import inlined


def dealing(goes_left: Callable[[Any, Any], bool]) -> Callable[[Any, Any, Rows, Rows], int]:
    """A compiled function that deals rows by the compiled `goes_left(rule, values[row])`."""

    def deal(values: Any, rule: Any, rows: Rows, dealt: Rows) -> int:
        """Fill `dealt` with the left rows, and then the right ones in reverse. Returns how many go left."""
        front, last, tail = 0, len(rows) - 1, len(rows) & ~3
        # Four are read before any is written, so that the reads overlap.
        for at in range(0, tail, 4):
            four = (
                rows[np.uint64(at)],
                rows[np.uint64(at + 1)],
                rows[np.uint64(at + 2)],
                rows[np.uint64(at + 3)],
            )
            their_values = values[four[0]], values[four[1]], values[four[2]], values[four[3]]
            for step in range(4):
                # Writing both places costs less than a branch that cannot be predicted.
                dealt[np.uint64(front)] = dealt[np.uint64(last - at - step + front)] = four[step]
                front += goes_left(rule, their_values[step])
        for at in range(tail, len(rows)):
            dealt[np.uint64(front)] = dealt[np.uint64(last - at + front)] = row = rows[np.uint64(at)]
            front += goes_left(rule, values[row])
        return front

    return inlined(deal)
