from collections.abc import Callable
from typing import Any, ClassVar

from PySide6.QtWidgets import QWidget

from gui.plots.chart import Mark, Scale
from gui.plots.ticks import whole_ticks
from gui.state.session import Session
from gui.views.rounds.frame import Frame

BOOSTERS = ("adaboost", "gradient_boosting")


class Page(QWidget):
    title: ClassVar[str]
    models: ClassVar[tuple[str, ...]] = (*BOOSTERS, "random_forest")
    needs_classes = needs_history = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def gatherer(self) -> Callable[[Frame], Any]:
        """Called on the GUI thread: read the session here. What it returns runs on the worker's."""
        raise NotImplementedError

    def show_frame(self, frame: Frame, gathered: Any) -> str:
        """Returns the page's caption."""
        raise NotImplementedError


def rounds_scale(frame: Frame) -> Scale:
    fit = frame.round.fit
    return Scale("round" if fit.model.member_name == "round" else "trees", (0, max(1, len(fit))), whole_ticks)


def now(frame: Frame, value: float | None = None) -> Mark:
    return Mark("", frame.round.number, value, frame.colour)
