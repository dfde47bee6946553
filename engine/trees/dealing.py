"""Dealing a list of rows to two sides, with no branch that depends on a row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.common.arrays import Rows
from engine.kernels.compiled import inlined
from engine.kernels.instructions import count_bits
from engine.kernels.vectors import WIDTH, copy_in_order

# For each choice of which of eight rows go left, as bits: the order in which they are dealt, as bytes.
_ORDERS = np.zeros(2**WIDTH, np.uint64)
_ORDERS.view(np.uint8).reshape(-1, WIDTH)[:] = [
    sorted(range(WIDTH), key=lambda place: place if sides >> place & 1 else 2 * WIDTH - place)
    for sides in range(2**WIDTH)
]


def dealing(
    goes_left: Callable[[Any, Any], bool], keeps_right: bool = True
) -> Callable[[Any, Any, Any, Any], int]:
    """A compiled function that deals rows by the compiled `goes_left(rule, values[row])`.

    If it drops the right rows, it needs room only for the left ones and a vector more.
    """

    def deal(values: Any, rule: Any, rows: Rows, dealt: Rows) -> int:
        """Fill `dealt` with the left rows, and then the right ones in reverse. Returns how many go left."""
        # The odd rows go first. Whole eights then remain, so neither copy overwrites a row that was dealt.
        front, last, head = 0, len(rows) - 1, len(rows) % WIDTH
        for at in range(head):
            # Writing both places costs less than a branch that cannot be predicted.
            dealt[np.uint64(front)] = dealt[np.uint64(front + (last - at) * keeps_right)] = row = rows[at]
            front += goes_left(rule, values[row])
        for at in range(head, len(rows), WIDTH):
            sides = np.uint64(0)
            for place in range(WIDTH):
                sides |= np.uint64(goes_left(rule, values[rows[np.uint64(at + place)]])) << np.uint64(place)
            copy_in_order(
                rows, at, _ORDERS[sides], dealt, front, front + (len(rows) - WIDTH - at) * keeps_right
            )
            front += count_bits(sides)
        return front

    return inlined(deal)
