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
from engine.trees.splitting import search_shares

Result = TypeVar("Result")

# Row 0 of the signals is the grower's, and each later row is one assistant's.
_IS_OPEN, _ASSISTANTS = 0, 1
_STATE, _PLACE, _THREADS = 0, 1, 2
_DONE, _OFFERED, _TAKEN = range(3)
_WORTH_SHARING = 1_500  # rows × features


def assisted(grower: Grower, grow: Callable[[], Result]) -> Result:
    """Call `grow`, which grows trees with this grower, with the help of any threads that fall idle."""
    assistants = min(parallel.THREADS, len(grower.signals)) - 1
    if not assistants or not is_compiler_on():
        return grow()

    def grow_and_close() -> Result:
        try:
            return grow()
        finally:
            grower.signals[0, _IS_OPEN] = False

    grower.signals[0, _IS_OPEN], grower.signals[0, _ASSISTANTS] = True, 0
    helping: list[Callable[[], Any]] = [partial(assist, grower)] * assistants
    return parallel.in_parallel([grow_and_close, *helping])[0]


@kernel
def assist(grower: Grower) -> None:
    signals, thread = grower.signals, 1
    while not swap_if(signals[0], _ASSISTANTS, thread - 1, thread):
        thread += 1
    while latest(signals[0], _IS_OPEN):
        offer = signals[thread]
        if latest(offer, _STATE) == _OFFERED and swap_if(offer, _STATE, _OFFERED, _TAKEN):
            search_shares(grower, thread, offer[_THREADS], offer[_PLACE], 0)
            swap_if(offer, _STATE, _TAKEN, _DONE)


@inlined
def search_node(grower: Grower, place: int, key: int) -> None:
    """Search every share of the features for the node at `place` on the stack."""
    signals = grower.signals
    work = len(node_rows(grower, grower.pending[place])) * len(grower.feature_order)
    threads = 1 + latest(signals[0], _ASSISTANTS) if work >= _WORTH_SHARING else 1
    for thread in range(1, threads):
        signals[thread, _PLACE], signals[thread, _THREADS] = place, threads
        swap_if(signals[thread], _STATE, _DONE, _OFFERED)
    for thread in range(threads):
        if thread == 0 or swap_if(signals[thread], _STATE, _OFFERED, _DONE):
            search_shares(grower, thread, threads, place, key)
    for thread in range(1, threads):
        while latest(signals[thread], _STATE) != _DONE:
            pass
