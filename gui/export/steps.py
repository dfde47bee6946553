"""An export is a generator, so that the window can go on between its steps."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import starmap
from typing import Any, TypeVar

from gui.state.task import Progress, Steps

Item = TypeVar("Item")

_SECONDS_PER_TURN = 0.02


def pause() -> Steps:
    """Let the window have a turn."""
    yield None, lambda: iter(())


def in_background(work: Callable[..., object], *arguments: object, share: float | None = None) -> Steps:
    """Returns what `work` does. It must touch no widget."""
    return (yield share, lambda: starmap(work, [arguments]))


def in_turns(act: Callable[[Item], object], items: Iterable[Item]) -> Steps:
    """For work that only the GUI thread may do."""
    due = 0.0
    for item in items:
        if time.monotonic() > due:
            yield from pause()
            due = time.monotonic() + _SECONDS_PER_TURN
        act(item)


def run_now(steps: Steps, progress: Progress = lambda _: None) -> Any:
    """Run the slow jobs on this thread, and return the result."""
    result = None
    with closing(steps):
        while True:
            try:
                share, job = steps.send(result)
            except StopIteration as end:
                return end.value
            if share is not None:
                progress(share)
            result = None
            for found in job():
                result = result if found is None else found
