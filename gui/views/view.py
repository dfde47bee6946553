from collections.abc import Callable, Iterator
from typing import Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.lab import Lab
from gui.state.session import Session

LabJob = Callable[[Lab], Iterator[Any]]
Needs = Literal["nothing", "cases", "validation"]


class View(QWidget):
    """A tab. Whenever the session changes, the visible one is asked for a job, and handed what that yields.

    A view is rebuilt when the theme changes, so what it must remember belongs in the session's options.
    """

    progressed = Signal(float)  # the share of a long job that is done

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @property
    def uses_timeline(self) -> bool:
        return True

    @property
    def needs(self) -> Needs:
        """What the data must have. Without it the window shows a hint in place of the tab."""
        return "cases"

    @property
    def page_titles(self) -> list[str]:
        """Which page and model are on show. Exports and enlarged figures repeat them."""
        return []

    @property
    def choices(self) -> list[str]:
        """What else the tab's tools have chosen, which a figure on its own must say."""
        return []

    @property
    def shows_experiment(self) -> bool:
        """Whether an export should name the data, the settings and the round."""
        return True

    def job(self) -> LabJob:
        """Called on the GUI thread: read the session here. The job runs on the worker's, and touches no widget.

        It should yield at least ten times a second, None if it has nothing new: it is abandoned only there.
        """
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError
