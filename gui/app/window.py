"""The main window: it joins the session, the worker and the workspace."""

from functools import partial
from typing import Any

import shiboken6
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow

from engine import warm_up
from engine.data.source import NeedsPoints, Split
from engine.experiment import Experiment
from engine.lab import Lab
from gui.app.menus import Menus
from gui.app.workspace import Workspace
from gui.editing.cover import Cover
from gui.export.exporter import Exporter
from gui.files.documents import Documents
from gui.files.opener import Opener
from gui.files.predictions import PredictionSaver
from gui.lessons import LessonRunner
from gui.presenting.presenter import Presenter
from gui.state.session import Session
from gui.state.source_editor import editor_of
from gui.state.worker import Worker
from gui.views.jobs import job_of
from gui.views.view import View
from gui.widgets import theme
from gui.widgets.notice import Notice
from gui.widgets.styling import apply_theme

_COMPILING = "First launch: compiling the engine for this computer. It takes about 15 seconds, and only once."
_LARGE_CELLS = 2_000_000
_PATIENCE_MS = 400  # a job that is silent for longer than this gets a progress bar


class MainWindow(QMainWindow):
    """Its property `busy` is true from a change, or the choice of a file, until the plots hold the final result."""

    rebuilt = Signal()  # there is a new workspace
    closing = Signal()

    def __init__(self, experiment: Experiment | None = None, tab: str = "compare") -> None:
        super().__init__()
        self.session, self.lab, self.worker = Session(experiment or Experiment()), Lab(), Worker()
        self.session.options["tab"] = tab
        self.type_scale, self.is_closed = 1.0, False
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._source = self.session.experiment.source
        self._workers: list[Worker] = []
        self.opener, self.saver, editor = Opener(self), PredictionSaver(self), editor_of(self.session)
        self.menus = Menus(self)
        self.lesson_runner = LessonRunner(self)
        self.presenter = Presenter(self)
        self.exporter = Exporter(self)
        self.documents = Documents(self)
        self.rebuild()
        self.resize(1366, 768)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(True)

        self.session.changed.connect(self.refresh)
        self.session.experiment_changed.connect(self._follow_experiment)
        self.session.option_changed.connect(self._follow_option)
        self.session.problem.connect(self._show_problem)
        editor.refused.connect(self._show_refusal)
        self.watch(editor.worker)
        self.watch(self.worker)
        self.worker.failed.connect(self._show_failure)
        self._patience.timeout.connect(self._show_waiting)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.rebuild)
        self._follow_experiment()
        self._follow_workers()

    @property
    def notice(self) -> Notice:
        return self.workspace.notice

    def watch(self, worker: Worker) -> None:
        """The window is busy while this worker is, and cancels it on closing."""
        self._workers.append(worker)
        worker.busy_changed.connect(self._follow_workers)

    def rebuild(self) -> None:
        """Build the workspace in the theme that the "theme" option names, or else in the system's."""
        system = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
        chosen = {"light": theme.LIGHT, "dark": theme.DARK}
        self.worker.cancel()
        self.session.end_drag()
        messages = {}
        if old := self.takeCentralWidget():
            messages = self.notice.messages
            self.menus.bar.setParent(self)
            shiboken6.delete(old)
        apply_theme(chosen.get(self.session.option("theme", system), chosen[system]).scaled(self.type_scale))
        self.workspace = Workspace(self.session, self.menus.bar, self.opener.choose_file)
        self.cover = Cover(self.session, self.workspace.stack)
        self.setCentralWidget(self.workspace)
        self.notice.resume(messages)
        self.setFocus()
        self.rebuilt.emit()
        self.refresh()

    def refresh(self) -> None:
        """Ask the visible tab what it needs, and have it computed."""
        if self.is_closed:
            return
        view = self.workspace.view
        if warm_up.is_needed():
            self.notice.show_progress("compiling", _COMPILING, None)
        self.worker.submit(job_of(self.lab, self.session, view), partial(self._show_result, view))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_large = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if not self.workspace.timeline.handle_key(event.key(), is_large):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the origin would delete its own
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragEnterEvent(event)  # type: ignore[arg-type]
        self.opener.open_dropped(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.is_closed = True
        for worker in self._workers:
            worker.cancel()
        self.closing.emit()

    def _show_result(self, view: View, delivery: tuple[Split | None, Any]) -> None:
        self._patience.start()
        self.workspace.progress.setMaximum(1000)
        self.workspace.set_stale(False)
        self.notice.clear("compiling", "fit")
        if delivery[0] is not None:
            self.session.set_split(delivery[0])
        self.cover.lift()
        view.show_result(delivery[1])

    def _follow_workers(self) -> None:
        is_busy = any(worker.is_busy for worker in self._workers)
        self.setProperty("busy", is_busy)
        if is_busy:
            self._patience.start()
        else:
            self._patience.stop()
            self.workspace.show_progress(1)

    def _show_waiting(self) -> None:
        if self.workspace.progress.isHidden() and self.notice.bar.isHidden():
            self.workspace.progress.setMaximum(0)
            self.workspace.progress.show()

    def _follow_experiment(self) -> None:
        self.notice.clear("problem")
        before, self._source, split = self._source, self.session.experiment.source, self.session.split
        if before is self._source:
            return
        self.notice.clear("opened")
        if split and split.train.columns.size > _LARGE_CELLS:
            self._drop_hidden_tabs()

    def _drop_hidden_tabs(self) -> None:
        """Their last results would keep a large table's old split and models in memory."""
        self.worker.cancel()
        for key, view in list(self.workspace.views.items()):
            if view is not self.workspace.view:
                self.workspace.views.pop(key).deleteLater()

    def _follow_option(self, name: str) -> None:
        if name == "theme":
            # Later, since a widget that asked must not be deleted under its own signal.
            QTimer.singleShot(0, self, self.rebuild)

    def _show_problem(self, text: str) -> None:
        self.notice.say("problem", text, is_problem=True)

    def _show_refusal(self, error: Exception) -> None:
        self.notice.show_error("problem", error)

    def _show_failure(self, error: Exception) -> None:
        """The plots still show an earlier experiment, so they are greyed until there is a result again."""
        if isinstance(error, NeedsPoints):  # nothing is wrong: the points so far are shown, with a hint
            self.notice.clear("compiling", "fit")
            self.workspace.set_stale(False)
            self.cover.show_hint(self.workspace.view, error)
            return
        self.notice.show_error("fit", error)
        self.workspace.set_stale(True)
