"""Slow work away from the GUI thread, with its progress and a Cancel button in the notice strip."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from engine.common.progress import Progress, ignore_progress
from gui.state.session import Session
from gui.state.signals import timer
from gui.state.worker import Job, Worker

Result = TypeVar("Result")
# Work that needs the GUI thread too. It yields its slow jobs, each with the share done before it if that is
# known, and is sent each one's last result.
Steps = Generator[tuple[float | None, Job], Any, Any]
OnFailure = Callable[[Exception], None]


class CancelledError(Exception):
    pass


@dataclass
class _Run:
    text: str
    steps: Steps
    on_done: Callable[[Any], None]
    on_failure: OnFailure | None = None
    share: float | None = None
    result: Any = None  # of the last job

    def keep(self, result: Any) -> None:
        self.result = result


class Task(QObject):
    """One piece of work at a time: starting another cancels the first.

    Work that is quick or has no text shows no progress. A failure is said, unless there is an `on_failure`.
    The window counts as busy meanwhile, if the work `is_noticed`.
    """

    def __init__(self, topic: str, session: Session, is_noticed: bool = True) -> None:
        super().__init__(session)
        self._topic, self._session, self._notices = topic, session, session.notices
        self._worker, self._clock = Worker(), timer(self, 150, self._show_progress, repeats=True)
        self._run: _Run | None = None
        self._worker.failed.connect(self._fail)
        self._worker.busy_changed.connect(self._go_on)  # first, so the window is never idle between steps
        if is_noticed:
            session.activity.watch(self._worker)
        session.activity.closing.connect(self.cancel)

    @property
    def is_running(self) -> bool:
        return self._run is not None

    def start(
        self,
        text: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], None],
        on_failure: OnFailure | None = None,
    ) -> None:
        """`work` runs on another thread. Its `Progress` raises CancelledError once it is no longer wanted."""

        def report(share: float) -> None:
            if self._run is not run:
                raise CancelledError
            run.share = share if 0 < share < 1 else None

        run = _Run(text, in_background(work, report), on_done, on_failure)
        self._begin(run)

    def start_steps(
        self, text: str, steps: Steps, on_done: Callable[[Any], None], on_failure: OnFailure | None = None
    ) -> None:
        self._begin(_Run(text, steps, on_done, on_failure))

    def cancel(self) -> None:
        run, self._run = self._run, None
        self._clock.stop()
        self._worker.cancel()
        if run:
            self._notices.clear(self._topic)
            run.steps.close()

    def _begin(self, run: _Run) -> None:
        self.cancel()
        self._notices.clear(self._topic)
        self._run = run
        self._clock.start()
        self._go_on()

    def _go_on(self) -> None:
        """A job's last result is only known once the worker is idle."""
        if (run := self._run) is None or self._worker.is_busy:
            return
        try:
            result, run.result = run.result, None
            share, job = run.steps.send(result)
        except StopIteration as end:
            self.cancel()
            run.on_done(end.value)
        except Exception as error:
            self._fail(error)
        else:
            run.share = run.share if share is None else share
            self._worker.submit(job, run.keep)

    def _show_progress(self) -> None:
        if (run := self._run) and run.text:
            self._notices.show_progress(self._topic, run.text, run.share, self.cancel)

    def _fail(self, error: Exception) -> None:
        if run := self._run:
            self.cancel()
            (run.on_failure or partial(self._notices.show_error, self._topic))(error)


def in_background(work: Callable[..., object], *arguments: object, share: float | None = None) -> Steps:
    """Returns what `work` does. It must touch no widget."""
    return (yield share, lambda: starmap(work, [arguments]))


def run_now(steps: Steps, progress: Progress = ignore_progress) -> Any:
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
