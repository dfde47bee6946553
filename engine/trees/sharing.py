"""Letting idle cores search some of a node's features.

A node takes microseconds, far too short to wake a thread for. So assistants watch for signals while a batch
grows, and take the shares that are on offer. The grower does every share that nobody has taken, so it
never waits for an assistant that has not come.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from engine.kernels import parallel
from engine.kernels.compiled import inlined, is_compiler_on, kernel
from engine.kernels.instructions import latest, swap_if
from engine.trees.grower import Grower, node_rows
from engine.trees.splitting import search_share

Result = TypeVar("Result")

# Row 0 of the signals is the grower's, and each later row holds the state of one share.
_IS_OPEN, _PLACE, _STATE = 0, 8, 0
_DONE, _OFFERED, _TAKEN = range(3)
_WORTH_SHARING = 1_500  # rows × features
_LEAST_FOR_HISTOGRAMS = (
    1_500_000  # histograms are so quick that less does not repay moving the rows to another core
)


def assisted(grower: Grower, grow: Callable[[], Result]) -> Result:
    """Call `grow`, which grows trees with this grower, with the help of any threads that fall idle."""
    assistants = min(parallel.THREADS, len(grower.shares) - 1) - 1
    least = _LEAST_FOR_HISTOGRAMS if len(grower.histograms) else 4 * _WORTH_SHARING
    if not assistants or grower.binned.by_feature.size < least or not is_compiler_on():
        return grow()

    def grow_and_close() -> Result:
        try:
            return grow()
        finally:
            grower.signals[0, _IS_OPEN] = False

    grower.signals[0, _IS_OPEN] = True
    helping: list[Callable[[], Any]] = [partial(assist, grower)] * assistants
    return parallel.in_parallel([grow_and_close, *helping])[0]


@kernel
def assist(grower: Grower) -> None:
    signals = grower.signals
    while latest(signals[0], _IS_OPEN):
        for share in range(len(signals) - 2, 0, -1):
            if latest(signals[share + 1], _STATE) == _OFFERED and swap_if(
                signals[share + 1], _STATE, _OFFERED, _TAKEN
            ):
                search_share(grower, share, signals[0, _PLACE], 0, False)
                swap_if(signals[share + 1], _STATE, _TAKEN, _DONE)


@inlined
def search_node(grower: Grower, place: int, key: int) -> None:
    """Search every share of the features for the node at `place` on the stack."""
    signals, shares = grower.signals, len(grower.shares) - 1
    work = len(node_rows(grower, grower.pending[place])) * len(grower.feature_order)
    offers = shares if signals[0, _IS_OPEN] and work >= _WORTH_SHARING else 1
    if offers > 1:
        signals[0, _PLACE] = place
    for share in range(1, offers):
        swap_if(signals[share + 1], _STATE, _DONE, _OFFERED)
    for share in range(shares):
        if not 0 < share < offers or swap_if(signals[share + 1], _STATE, _OFFERED, _DONE):
            search_share(grower, share, place, key, offers == 1)
    for share in range(1, offers):
        while latest(signals[share + 1], _STATE) != _DONE:
            pass
