"""Reading a step's numbers from the session's experiment, on a thread of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal

from engine import warm_up
from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.data.simulated import Simulated
from engine.data.source import Split
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.board import Board
from engine.evidence.choosing.candidates import data_of
from engine.experiment import Experiment
from engine.lab import Growth, Lab
from engine.lessons.fits import StepFits
from engine.lessons.lesson import Step, StepSetup, pins_on
from engine.lessons.measures import readable_options
from engine.lessons.narration import Narration, narrate
from gui.state.session import Session
from gui.state.signals import timer
from gui.state.task import Task

_GRACE_MS = 300  # work that is no longer wanted may go on this long, so that a drag shows numbers
_Narrated = tuple[Narration, Board | None]


class _BorrowedLab(Lab):
    """The window's lab, so that nothing is fitted twice, but never for other data: that would empty it."""

    def __init__(self, shared: Lab, session: Session) -> None:
        super().__init__()
        self._shared, self._spare, self._session = shared, Lab(), session

    def split(self, experiment: Experiment) -> Split:
        return self._lab_for(experiment).split(experiment)

    def grow(self, experiment: Experiment, models: Mapping[str, Ensemble] | None = None) -> Iterator[Growth]:
        return self._lab_for(experiment).grow(experiment, models)

    def _lab_for(self, experiment: Experiment) -> Lab:
        return self._shared if data_of(experiment) == data_of(self._session.experiment) else self._spare


class Narrator(Task):
    narrated = Signal()
    tuned = Signal(object)  # the step to show in place of one that wanted tuning

    def __init__(self, session: Session, lab: Lab) -> None:
        super().__init__("narrating", session)
        self.narration: Narration | None = None
        self._shared, self._lab = lab, _BorrowedLab(lab, session)
        self._step: Step | None = None
        self._setup: StepSetup | None = None
        self._grace = timer(self, _GRACE_MS, self._read)
        session.experiment_changed.connect(self._move_pins)
        session.changed.connect(self._read)
        session.activity.closing.connect(self.follow)

    def follow(self, step: Step | None = None) -> None:
        self.cancel()
        self._step, self._setup, self.narration = step, None, None
        if step and step.wants_tuning:
            self._step = None  # it has no numbers yet
            self.start("", partial(_tune, self._shared, step), self.tuned.emit, self._explain)
        self._read()

    def _move_pins(self) -> None:
        """A lesson's pins follow the data, or one touch of the noise slider would leave nothing to compare."""
        if self._step is not None:
            ledger = self._session.ledger
            self._session.set_ledger(replace(ledger, pins=pins_on(self._session.experiment, ledger.pins)))

    def _read(self) -> None:
        if (step := self._step) is None or (self.is_running and self._grace.isActive()):
            return
        session = self._session
        opens_test = step.setup.opens_test and isinstance(session.experiment.source, Simulated)
        options = readable_options(session.options)
        setup = StepSetup(session.experiment, session.position, options, session.ledger.pins, opens_test)
        if setup != self._setup:
            self._setup = setup
            self._grace.start()
            work = partial(_narrate, self._lab, step, setup)
            self.start("", work, partial(self._show, setup), self._explain)

    def _show(self, setup: StepSetup, narrated: _Narrated) -> None:
        self._read()  # whatever has changed in the meantime
        self.narration, board = narrated
        self.narrated.emit()
        if board and setup is self._setup and not self._session.ledger.looks_at(board.sealed):
            self._session.open_test_set(board.rows[0].candidate, board.sealed)

    def _explain(self, error: Exception) -> None:
        self._read()
        if not self.is_running:  # or it was about an earlier experiment
            reason = str(error) if isinstance(error, InputError) else "Something unexpected went wrong."
            self.narration = Narration("", "", f"There are no numbers to read. {reason}", {}, ())
            self.narrated.emit()


def _tune(lab: Lab, step: Step, progress: Progress) -> Step:
    warm_up.warm_up()
    return step.tuned(lab, progress)


def _narrate(lab: Lab, step: Step, setup: StepSetup, progress: Progress) -> _Narrated:
    warm_up.warm_up()
    fits = StepFits(lab, setup, lambda _: progress(0))
    return narrate(step, fits), fits.board if setup.opens_test else None
