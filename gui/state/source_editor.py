"""Changing what a table's columns and rows are used for, away from the GUI thread."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine.data.source import Sampling, Split
from gui.state.provenance import as_table
from gui.state.session import Session
from gui.state.worker import Worker

if TYPE_CHECKING:
    from engine.tables import TableSource

Change = Callable[["TableSource"], "TableSource"]


def table_source(session: Session) -> "TableSource | None":
    return as_table(session.experiment.source)


class SourceEditor(QObject):
    """Changes are made in order. Each is tried out first, so one that leaves nothing to fit is refused."""

    refused = Signal(object)  # the exception; controls go back to what the session holds

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.worker = Worker()
        self._session = session
        self._changes: deque[Change] = deque()
        self._split: Split | None = None  # held until the lab has it
        self.worker.failed.connect(self._refuse)
        session.split_changed.connect(self._let_go)

    def change(self, change: Change) -> None:
        self._changes.append(change)
        if len(self._changes) == 1:
            self._start()

    def adopt(self, source: "TableSource", split: Split, is_new: bool = False) -> None:
        """Show a source whose split has been prepared."""
        self._split = split
        self._session.set_source(source, is_new)

    def _start(self) -> None:
        if (source := table_source(self._session)) is None:
            self._changes.clear()
        elif self._changes:
            job = partial(_tried, self._changes[0], source, self._session.experiment.sampling)
            self.worker.submit(job, partial(self._finish, source))

    def _finish(self, before: "TableSource", result: tuple["TableSource", Split]) -> None:
        self._changes.popleft()
        if self._session.experiment.source != before:  # the user has moved on, or has undone something
            self._changes.clear()
        elif result[0] != before:
            self.adopt(*result)
        self._start()

    def _refuse(self, error: Exception) -> None:
        self._changes.popleft()
        self.refused.emit(error)
        self._start()

    def _let_go(self) -> None:
        if self._session.split is self._split:
            self._split = None


def editor_of(session: Session) -> SourceEditor:
    return session.findChild(SourceEditor) or SourceEditor(session)


def _tried(
    change: Change, source: "TableSource", sampling: Sampling
) -> Iterator[tuple["TableSource", Split]]:
    changed = change(source)
    yield changed, changed.split(sampling)
