"""Changing what a table's columns and rows are used for, away from the GUI thread."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from engine.common.progress import Progress
from engine.data.editing import as_table
from engine.data.source import Sampling, Split
from gui.state.session import Session
from gui.state.task import Task

if TYPE_CHECKING:
    from engine.tables import TableSource

Change = Callable[["TableSource"], "TableSource"]
_Prepared = tuple["TableSource", Split]


def table_source(session: Session) -> "TableSource | None":
    return as_table(session.experiment.source)


class SourceEditor(Task):
    """Changes are made in order. Each is tried out first, so one that leaves nothing to fit is refused."""

    refused = Signal()  # controls go back to what the session holds

    def __init__(self, session: Session) -> None:
        super().__init__("editing", session)
        self._changes: deque[Change] = deque()
        self._split: Split | None = None  # held until the lab has it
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
            work = partial(_tried, self._changes[0], source, self._session.experiment.sampling)
            self.start("", work, partial(self._finish, source), self._refuse)

    def _finish(self, before: "TableSource", result: _Prepared) -> None:
        self._changes.popleft()
        if self._session.experiment.source != before:  # the user has moved on, or has undone something
            self._changes.clear()
        elif result[0] != before:
            self.adopt(*result)
            if result[0].target != before.target and result[0].exposure not in (None, before.exposure):
                self._notices.say("opened", ". ".join(result[1].schema.weighting_sentences) + ".")
        self._start()

    def _refuse(self, error: Exception) -> None:
        self._changes.popleft()
        self._notices.show_error("problem", error)
        self.refused.emit()
        self._start()

    def _let_go(self) -> None:
        if self._session.split is self._split:
            self._split = None


def editor_of(session: Session) -> SourceEditor:
    return session.findChild(SourceEditor) or SourceEditor(session)


def _tried(change: Change, source: "TableSource", sampling: Sampling, _: Progress) -> _Prepared:
    changed = change(source)
    return changed, changed.split(sampling)
