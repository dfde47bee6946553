"""Sharing work between cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

Result = TypeVar("Result")
_Inbox = SimpleQueue[Callable[[], None] | None]  # offers of work, and a None for each task that has ended

MOST_THREADS = 8
THREADS = min(
    MOST_THREADS, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
_pool = ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="engine")
_CALLERS: ContextVar[tuple[_Inbox, ...]] = ContextVar("those that wait for the running task", default=())


def in_parallel(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """The tasks' results, in order; or the error of the first that fails.

    The caller runs every task that no other thread has begun, so tasks may call this too without deadlock.
    While it waits for the others, it helps with any tasks that they hand out.
    """
    if THREADS == 1 or len(tasks) < 2:
        return [task() for task in tasks]
    # An offer may stay in a queue for long, so these end up empty.
    waiting, results = dict(enumerate(tasks)), dict[int, Result]()
    errors, callers, inbox = dict[int, BaseException](), _CALLERS.get(), _Inbox()

    def do(at: int) -> None:
        if (task := waiting.pop(at, None)) is None:
            return
        token = _CALLERS.set((*callers, inbox))
        try:
            if min(errors, default=at) >= at:
                results[at] = task()
        except BaseException as error:
            errors[at] = error
        _CALLERS.reset(token)
        inbox.put(None)

    for at in range(len(tasks) - 1, 0, -1):
        _pool.submit(do, at)
        for caller in callers:
            caller.put(partial(do, at))
    for at in range(len(tasks)):
        do(at)
    for _ in tasks:
        while offer := inbox.get():
            offer()
    try:
        if errors:
            raise errors[min(errors)]
        return [results[at] for at in range(len(tasks))]
    finally:
        results.clear()
        errors.clear()


def even_slices(count: int, parts: int) -> list[slice]:
    """At most `parts` slices of nearly equal length that cover range(count)."""
    parts = max(1, min(parts, count))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
