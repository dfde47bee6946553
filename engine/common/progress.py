"""Long work shows how far it is by calling a Progress, which may raise to cancel it, or else by yielding."""

from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

Progress = Callable[[float], None]
Value = TypeVar("Value")
Result = TypeVar("Result")


def ignore_progress(share: float) -> None:
    pass


def stretch(progress: Progress, start: float, end: float) -> Progress:
    """For the part of the work that lies between two shares of the whole."""
    return lambda share: progress(start + share * (end - start))


def finished(results: Iterator[Result], progress: Progress = ignore_progress) -> Result:
    """The last of ever fuller results."""
    return returned(last_of(results), lambda _: progress(0))


def last_of(results: Iterator[Result]) -> Generator[None, None, Result]:
    """The same, as a step of other work: it pauses wherever they do."""
    for result in results:  # noqa: B007
        yield
    return result


def reported(
    steps: Generator[float, None, Result], report: Callable[[float], Value]
) -> Generator[Value, None, Result]:
    """The same work, yielding what `report` makes of each share done."""
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield report(share)


def returned(steps: Generator[Any, None, Result], progress: Progress = ignore_progress) -> Result:
    """Run work to its end, for what it returns."""
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        progress(share)
