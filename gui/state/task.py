"""Slow work that the user asked for, with its progress and a Cancel button in the notice strip."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from gui.state.notices import Notices
from gui.state.worker import Job, Worker

Result = TypeVar("Result")
# It takes the share that is done, and raises CancelledError once the work is no longer wanted.
Progress = Callable[[float], None]
# Work that needs the GUI thread too. It yields its slow jobs, each with the share done before it if that is
# known, and is sent each one's last result.
Steps = Generator[tuple[float | None, Job], Any, Any]
OnFailure = Callable[[Exception], None]


class CancelledError(Exception):
    pass


class Activity(QObject):
    """All the workers of one window."""

    changed = Signal()  # one of them has begun or ended
    closing = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._workers: list[Worker] = []

    @property
    def is_busy(self) -> bool:
        return any(worker.is_busy for worker in self._workers)

    def watch(self, worker: Worker) -> None:
        """The window is busy while this worker is, and cancels it on closing."""
        self._workers.append(worker)
        worker.busy_changed.connect(self.changed)

    def close(self) -> None:
        self.closing.emit()
        for worker in self._workers:
            worker.cancel()


@dataclass
class _Run:
    text: str
    on_done: Callable[[Any], None]
    on_failure: OnFailure | None
    steps: Steps | None = None  # None once it has ended
    share: float | None = None
    result: Any = None  # of the last job

    def report(self, share: float) -> None:
        if self.steps is None:
            raise CancelledError
        self.share = share if 0 < share < 1 else None

    def keep(self, result: Any) -> None:
        self.result = result


class Task(QObject):
    """One piece of work at a time: starting another cancels the first. Quick work shows no progress.

    A failure is shown in the notice strip, unless there is an `on_failure`.
    """

    def __init__(self, topic: str, notices: Notices, activity: Activity) -> None:
        super().__init__(activity)
        self.topic, self._notices, self._worker = topic, notices, Worker()
        self._run: _Run | None = None
        self._clock = QTimer(self, interval=150)
        self._clock.timeout.connect(self._show_progress)
        self._worker.failed.connect(self._fail)
        self._worker.busy_changed.connect(
            self._go_on
        )  # first, so that the window is never idle between steps
        activity.watch(self._worker)
        activity.closing.connect(self.cancel)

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
        """`work` runs on another thread."""
        run = _Run(text, on_done, on_failure)
        run.steps = _one_step(partial(work, run.report))
        self._begin(run)

    def start_steps(self, text: str, steps: Steps, on_done: Callable[[Any], None]) -> None:
        self._begin(_Run(text, on_done, None, steps))

    def cancel(self) -> None:
        run, self._run = self._run, None
        self._clock.stop()
        self._worker.cancel()
        if run and (steps := run.steps):
            self._notices.clear(self.topic)
            run.steps = None
            steps.close()

    def _begin(self, run: _Run) -> None:
        self.cancel()
        self._notices.clear(self.topic)
        self._run = run
        self._clock.start()
        self._go_on()

    def _go_on(self) -> None:
        """A job's last result is only known once the worker is idle."""
        run = self._run
        if run is None or run.steps is None or self._worker.is_busy:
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
        if run := self._run:
            self._notices.show_progress(self.topic, run.text, run.share, self.cancel)

    def _fail(self, error: Exception) -> None:
        if run := self._run:
            self.cancel()
            (run.on_failure or partial(self._notices.show_error, self.topic))(error)


def _one_step(work: Callable[[], Any]) -> Steps:
    return (yield None, lambda: iter([work()]))
