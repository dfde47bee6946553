"""Sharing work between cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

THREADS = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_pool = ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="engine")


def in_parallel(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """The tasks' results, in order.

    The caller runs every task that no other thread has begun, so tasks may call this too without deadlock.
    """
    if THREADS == 1 or len(tasks) < 2:
        return [task() for task in tasks]
    # A cancelled offer stays in the pool's queue, and must hold no task's data.
    waiting = dict(enumerate(tasks))

    def do(at: int) -> Result:
        return waiting.pop(at)()

    offered: dict[int, Future[Result]] = {at: _pool.submit(do, at) for at in range(len(tasks) - 1, 0, -1)}
    try:
        done_here = {at: do(at) for at in range(len(tasks)) if at == 0 or offered[at].cancel()}
    except BaseException:
        for future in offered.values():
            if not future.cancel():
                future.exception()
        raise
    return [done_here[at] if at in done_here else offered[at].result() for at in range(len(tasks))]


def even_slices(count: int, parts: int) -> list[slice]:
    """At most `parts` slices of nearly equal length that cover range(count)."""
    parts = max(1, min(parts, count))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
