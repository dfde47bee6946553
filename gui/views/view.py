from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.data.source import Sampling, Source, Split
from engine.experiment import Experiment
from engine.lab import Lab
from engine.warm_up import stage_for, warm_up
from gui.state import Job, Session
from gui.widgets import Pages

LabJob = Callable[[Lab], Iterator[Any]]
Needs = Literal["nothing", "cases", "validation"]


class View(QWidget):
    """A tab. Whenever the session changes, the visible one is asked for a job, and handed what that yields.

    A view is rebuilt when the theme changes, so what it must remember belongs in the session's options.
    """

    progressed = Signal(float)  # the share of a long job that is done
    shows_ensembles = True  # if not, their settings do not move it, and `subject` says what it shows
    shows_endings = False  # whether its models end at their early stops and picked rounds

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # The data that each page last showed, by its titles, and under () the latest.
        self.data_shown: dict[tuple[str, ...], tuple[Source, Sampling]] = {}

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
    def subject(self) -> str:
        """A sentence for an export's caption, in place of those about the ensembles."""
        return ""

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

    def job_in(self, lab: Lab) -> Job:
        """What a worker is given. Each result comes with the split that it rests on, if the data has one."""
        return partial(_with_split, lab, self.session.experiment, self.job(), self.needs)


class PagedView(View):
    pages: Pages[Any]

    @property
    def page_titles(self) -> list[str]:
        return [self.pages.title]


def _with_split(
    lab: Lab, experiment: Experiment, job: LabJob, needs: Needs
) -> Iterator[tuple[Split | None, Any] | None]:
    warm_up(stage_for(experiment))
    split = None
    try:
        split = lab.split(experiment)
        if needs == "validation":
            split.require_validation()
    except InputError:
        if needs != "nothing":
            raise
    for result in job(lab):
        yield None if result is None else (split, result)
