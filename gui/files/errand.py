"""Work on a file, with its progress and a way to cancel it in the window's notice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, QTimer

from gui.state.worker import Worker

if TYPE_CHECKING:
    from gui.app.window import MainWindow

Progress = Callable[[float], None]
Result = TypeVar("Result")


class _CancelledError(Exception):
    pass


@dataclass
class _Task:
    text: str
    on_failure: Callable[[Exception], None]
    share: float = 0.0
    is_cancelled: bool = False

    def report(self, share: float) -> None:
        if self.is_cancelled:
            raise _CancelledError
        self.share = share

    def run(self, work: Callable[[Progress], Any]) -> Iterator[Any]:
        yield work(self.report)


class Errand(QObject):
    """One piece of work at a time: starting another cancels the first. Quick work shows no progress."""

    def __init__(self, window: "MainWindow", topic: str) -> None:
        super().__init__(window)
        self.topic, self.worker = topic, Worker()
        self._window = window
        self._task: _Task | None = None
        self._clock = QTimer(self, interval=150)
        self._clock.timeout.connect(self._show_progress)
        self.worker.failed.connect(self._fail)
        window.closing.connect(self.cancel)
        window.watch(self.worker)

    def start(
        self,
        text: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], None],
        on_failure: Callable[[Exception], None],
    ) -> None:
        """`work` runs on another thread. The function that it is given takes the share done, and may raise."""
        self.cancel()
        self._task = _Task(text, on_failure)
        self._clock.start()
        self.worker.submit(partial(self._task.run, work), partial(self._finish, on_done))

    def cancel(self) -> None:
        self._end()
        self.worker.cancel()

    def _end(self) -> None:
        if self._task:
            self._task.is_cancelled, self._task = True, None
        self._clock.stop()
        self._window.notice.clear(self.topic)

    def _show_progress(self) -> None:
        if task := self._task:
            share = task.share if 0 < task.share < 1 else None
            self._window.notice.show_progress(self.topic, task.text, share, self.cancel)

    def _finish(self, on_done: Callable[[Any], None], result: Any) -> None:
        self._end()
        on_done(result)

    def _fail(self, error: Exception) -> None:
        if task := self._task:
            self._end()
            task.on_failure(error)
