"""What a worker is given for a view."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from engine.common.errors import InputError
from engine.data.source import Split
from engine.experiment import Experiment
from engine.lab import Lab
from engine.warm_up import warm_up
from gui.state.session import Session
from gui.state.worker import Job
from gui.views.view import LabJob, Needs, View


def job_of(lab: Lab, session: Session, view: View) -> Job:
    """The view's job. Each result comes with the split that it rests on, if the data has one."""
    return partial(_with_split, lab, session.experiment, view.job(), view.needs)


def _with_split(
    lab: Lab, experiment: Experiment, job: LabJob, needs: Needs
) -> Iterator[tuple[Split | None, Any] | None]:
    warm_up()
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
