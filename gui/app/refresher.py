"""Keeping the visible tab up to date with the session."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from engine import warm_up
from engine.data.source import NeedsPoints, Split
from engine.lab import Lab
from gui.state.notices import Notices
from gui.state.session import Session
from gui.views.canvas_overlay import CanvasOverlay
from gui.views.frame import WorkspaceFrame
from gui.views.jobs import job_of
from gui.views.view import View

_COMPILING = "First launch: compiling the engine for this computer. It takes about 15 seconds, and only once."
_LARGE_CELLS = 2_000_000


class Refresher(QObject):
    def __init__(self, frame: WorkspaceFrame, session: Session, lab: Lab, notices: Notices) -> None:
        super().__init__(frame)
        self._frame, self._session, self._lab, self._notices = frame, session, lab, notices
        self._source = session.experiment.source
        self._is_stopped = False
        session.experiment_changed.connect(self._follow_experiment)
        session.changed.connect(self.refresh)
        frame.rebuilt.connect(self._join_workspace)
        frame.worker.failed.connect(self._show_failure)

    def refresh(self) -> None:
        """Ask the visible tab what it needs, and have it computed."""
        if self._is_stopped:
            return
        view = self._frame.workspace.view
        if warm_up.is_needed():
            self._notices.show_progress("compiling", _COMPILING, None)
        self._frame.worker.submit(job_of(self._lab, self._session, view), partial(self._show_result, view))

    def stop(self) -> None:
        self._is_stopped = True

    def _join_workspace(self) -> None:
        self.overlay = CanvasOverlay(self._session, self._frame.workspace.stack)
        self.refresh()

    def _show_result(self, view: View, delivery: tuple[Split | None, Any]) -> None:
        self._frame.workspace.set_busy(True)
        self._frame.workspace.set_stale(False)
        self._notices.clear("compiling", "fit")
        if delivery[0] is not None:
            self._session.set_split(delivery[0])
        self.overlay.lift()
        view.show_result(delivery[1])

    def _show_failure(self, error: Exception) -> None:
        """The plots still show an earlier experiment, so they are greyed until there is a result again."""
        workspace = self._frame.workspace
        workspace.set_stale(not isinstance(error, NeedsPoints))
        if isinstance(error, NeedsPoints):  # nothing is wrong: the points so far are shown, with a hint
            self._notices.clear("compiling", "fit")
            self.overlay.show_hint(workspace.view, error)
        else:
            self._notices.show_error("fit", error)

    def _follow_experiment(self) -> None:
        self._notices.clear("problem")
        before, self._source, split = self._source, self._session.experiment.source, self._session.split
        if before is self._source:
            return
        self._notices.clear("opened")
        if split and split.train.columns.size > _LARGE_CELLS:
            self._frame.worker.cancel()
            self._frame.workspace.drop_hidden_tabs()
