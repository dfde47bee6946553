"""Keeping the visible tab up to date with the session."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from engine import warm_up
from engine.data.drawing import Drawing
from engine.data.source import NeedsPoints, Sampling, Source, Split
from engine.evidence.choosing.candidates import data_of
from engine.lab import Lab
from gui.app.memory import collect_everything
from gui.state import is_same_data, timer
from gui.views.canvas_overlay import CanvasOverlay
from gui.views.frame import WorkspaceFrame
from gui.views.view import View

_COMPILING = "First launch: compiling the engine for this computer. It happens only once."
_MANY_VALUES = 100_000
_COLLECT_AFTER_MS = 250
_Data = tuple[Source, Sampling]


class Refresher(QObject):
    def __init__(self, frame: WorkspaceFrame, lab: Lab) -> None:
        super().__init__(frame)
        session = self._session = frame.session
        self._frame, self._lab, self._notices = frame, lab, session.notices
        self._source = session.experiment.source
        self._is_stopped = False
        self._collector = timer(self, _COLLECT_AFTER_MS, self._collect)
        self._compiling = timer(self, 100, self._show_compiling, repeats=True)
        session.experiment_changed.connect(self._follow_experiment)
        session.changed.connect(self.refresh)
        frame.rebuilt.connect(self._join_workspace)
        frame.worker.failed.connect(self._show_failure)

    def refresh(self) -> None:
        """Ask the visible tab what it needs, and have it computed."""
        if self._is_stopped:
            return
        view = self._frame.workspace.view
        if warm_up.is_needed(warm_up.stage_for(self._session.experiment)):
            self._compiling.start()
            self._notices.show_progress("compiling", _COMPILING, 0.0)
            self._show_compiling()
        show = partial(self._show_result, view, data_of(self._session.experiment))
        self._frame.worker.submit(view.job_in(self._lab), show)
        self._guard()

    def stop(self) -> None:
        self._is_stopped = True

    def _show_compiling(self) -> None:
        if "compiling" in self._notices.messages:
            share = warm_up.share_done(warm_up.stage_for(self._session.experiment))
            self._notices.show_progress("compiling", _COMPILING, share)
        else:
            self._compiling.stop()

    def _join_workspace(self) -> None:
        self.overlay = CanvasOverlay(self._session, self._frame.workspace.stack)
        self.refresh()

    def _show_result(self, view: View, data: _Data, delivery: tuple[Split | None, Any]) -> None:
        workspace, (split, result) = self._frame.workspace, delivery
        workspace.set_busy(True)
        self._notices.clear("compiling", "fit")
        if split is not None:
            self._session.set_split(split)
        if isinstance(result, float):
            workspace.show_progress(result)
            return
        self.overlay.lift()
        view.show_result(result)
        _note_shown(view, data)
        if not self._guard(is_progressing=True):
            workspace.stack.set_greyed(False)

    def _show_failure(self, error: Exception) -> None:
        """The plots still show an earlier experiment, so they are greyed until there is a result again."""
        workspace = self._frame.workspace
        workspace.stack.unlock()  # the remedy may be on the tab
        workspace.stack.set_greyed(not isinstance(error, NeedsPoints))
        if isinstance(error, NeedsPoints):  # nothing is wrong: the points so far are shown, with a hint
            self._notices.clear("compiling", "fit")
            _note_shown(workspace.view, data_of(self._session.experiment))
            self.overlay.show_hint(workspace.view, error)
        else:
            self._notices.show_error("fit", error)

    def _guard(self, is_progressing: bool = False) -> bool:
        """Lock a tab that shows other data, and say whether it does. Under a moving hand, it only lags."""
        workspace, data = self._frame.workspace, data_of(self._session.experiment)
        pages = workspace.view.data_shown
        shown = pages.get(tuple(workspace.view.page_titles), pages.get((), data))
        is_drawing = isinstance(data[0], Drawing) and is_same_data(shown[0], data[0])
        if shown == data or is_drawing or self._session.is_dragging:
            workspace.stack.unlock()
            return False
        workspace.stack.lock(is_progressing)
        return True

    def _follow_experiment(self) -> None:
        self._notices.clear("problem")
        before, self._source = self._source, self._session.experiment.source
        if before is self._source:
            return
        self._notices.clear("opened")
        is_other, is_large = not is_same_data(before, self._source), _is_large(self._session.split)
        if not is_large and any(slide.view.experiment.source == before for slide in self._session.slides):
            self._frame.worker.cancel()  # but the tabs stay, since the talk will need them again
        elif is_other or (is_large and not isinstance(self._source, Drawing)):
            self._frame.worker.cancel()
            if self._frame.workspace.drop_hidden_tabs() and is_large:
                self._collector.start()
        if is_other and is_large and self._session.visit is None:
            self._frame.rebuild_later()  # the visible tab's hidden pages hold results too
            self._collector.start()

    def _collect(self) -> None:
        """The old data is in use until the new has given a first result."""
        if self._frame.worker.is_busy and not self._frame.workspace.view.data_shown:
            self._collector.start()
        else:
            collect_everything()


def _note_shown(view: View, data: _Data) -> None:
    view.data_shown |= {(): data, tuple(view.page_titles): data}


def _is_large(split: Split | None) -> bool:
    """A model holds a tree and a prediction for each class, so those count as much as features."""
    values = len(split.train) * (len(split.schema.features) + len(split.schema.classes)) if split else 0
    return values > _MANY_VALUES
