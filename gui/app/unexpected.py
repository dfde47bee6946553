"""An error that nothing caught becomes a notice, and the window lives on."""

import sys
from collections.abc import Callable
from types import TracebackType

from gui.state.notices import Notices


class _Running(Exception):
    """No error; see `surviving_errors`."""


def show_unexpected_errors(notices: Notices) -> None:
    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        error.__suppress_context__ |= isinstance(error.__context__, _Running)
        sys.__excepthook__(kind, error, trace)
        notices.show_error("unexpected", error)

    sys.excepthook = show


def surviving_errors(run: Callable[[], int]) -> int:
    """Python 3.11 puts off making an object of an error that compiled code raises, unless it is handling another.

    PySide crashes if such an error leaves a method that Qt called.
    """
    try:
        raise _Running
    except _Running:
        return run()
