"""A thread that computes for the window. It holds one running and one waiting job."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from engine.lab import IS_OUTDATED

# A job yields results, each better than the last. It yields None where it could be abandoned but has nothing new.
Job = Callable[[], Iterator[Any]]
_LINGER_SECONDS = 0.1  # the thread waits for a drag's next step, since starting another takes longer


@dataclass(frozen=True)
class _Request:
    job: Job
    on_result: Callable[[Any], None]


class Worker(QObject):
    """Call it from the GUI thread; results and signals arrive there too.

    A running job is abandoned at its next yield once another waits, and what it yields there is still
    delivered. So a drag shows results all the way, never out of order, and ends on the last request.
    """

    failed = Signal(object)  # the exception that ended the last job
    busy_changed = Signal(bool)
    _mail_arrived = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Condition()
        self._latest: _Request | None = None  # until it has ended
        self._waiting: _Request | None = None
        self._result: tuple[_Request, Any] | None = None
        self._ending: tuple[_Request, Exception | None] | None = None
        self._cancelled: _Request | None = None
        self._running: _Request | None = None
        self._thread: threading.Thread | None = None
        self._mail_arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._latest is not None

    def submit(self, job: Job, on_result: Callable[[Any], None]) -> None:
        request = _Request(job, on_result)
        with self._lock:
            self._waiting = request
            self._lock.notify()
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="worker", daemon=True)
                self._thread.start()
        self._set_latest(request)  # last, since whoever hears of it may submit another job, or cancel

    def cancel(self) -> None:
        """Deliver nothing more of any job so far. It does not wait for the thread."""
        with self._lock:
            self._cancelled, self._waiting, self._result, self._ending = self._running, None, None, None
        self._set_latest(None)

    def _set_latest(self, request: _Request | None) -> None:
        was_busy, self._latest = self.is_busy, request
        if self.is_busy != was_busy:
            self.busy_changed.emit(self.is_busy)

    def _serve(self) -> None:
        while self._serve_next():
            pass

    def _serve_next(self) -> bool:
        with self._lock:
            self._running = self._cancelled = None  # a job and its view may hold a great deal
            IS_OUTDATED.set(lambda: False)  # a first result is never hurried, or a drag would show nothing
            if not (request := self._lock.wait_for(lambda: self._waiting, _LINGER_SECONDS)):
                self._thread = None
                return False
            self._running, self._waiting = request, None

        def is_outdated() -> bool:
            return self._waiting is not None or self._cancelled is request

        try:
            for result in request.job():
                if result is not None:
                    self._post(request, "_result", result)
                if is_outdated():
                    break
                IS_OUTDATED.set(is_outdated)
            self._post(request, "_ending", None)
        except Exception as error:
            self._post(request, "_ending", error)
        return True

    def _post(self, request: _Request, box: str, content: Any) -> None:
        # Under the lock, so that nothing is emitted once `cancel` has returned and the window may be gone.
        with self._lock:
            if self._cancelled is not request:
                setattr(self, box, (request, content))
                with suppress(RuntimeError):  # as Python exits, the worker may be deleted first
                    self._mail_arrived.emit()

    def _deliver(self) -> None:
        with self._lock:
            result, ending, self._result, self._ending = self._result, self._ending, None, None
        try:
            if result:
                result[0].on_result(result[1])
        finally:
            if ending and ending[0] is self._latest:
                if ending[1]:
                    self.failed.emit(ending[1])
                if ending[0] is self._latest:
                    self._set_latest(None)


class Activity(QObject):
    """All the workers of one window."""

    changed = Signal()  # one of them has begun or ended
    closing = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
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
