"""How long work reports the share of it that is done. The function that it calls may raise, to cancel."""

from collections.abc import Callable

Progress = Callable[[float], None]


def ignore_progress(share: float) -> None:
    pass


def stretch(progress: Progress, start: float, end: float) -> Progress:
    """For the part of the work that lies between two shares of the whole."""
    return lambda share: progress(start + share * (end - start))
