"""The main window: it makes the features, and hands each what it needs."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow

from engine.display.options import TAB
from engine.experiment import Experiment
from engine.lab import Lab
from gui.app.menus import add_standard_entries
from gui.app.refresher import Refresher
from gui.export.exporter import Exporter
from gui.files.documents import Documents
from gui.files.note import Note
from gui.files.opener import Opener
from gui.files.predictions import PredictionSaver
from gui.files.quitting import QuitGuard
from gui.files.saver import Saver
from gui.files.unsaved import UnsavedWork
from gui.lessons.sidebar import LessonSidebar
from gui.presenting.presenter import Presenter
from gui.state.lesson_runner import LessonRunner
from gui.state.notices import Notices
from gui.state.session import Session
from gui.state.source_editor import editor_of
from gui.state.task import Activity
from gui.views.frame import WorkspaceFrame
from gui.views.workspace import Workspace
from gui.widgets.menus import Menus
from gui.widgets.notice import Notice


class MainWindow(QMainWindow):
    """Its property `busy` is true from a change, or the choice of a file, until the plots hold the final result."""

    def __init__(self, experiment: Experiment | None = None, tab: str = TAB.default) -> None:
        super().__init__()
        session = self.session = Session(experiment or Experiment())
        session.set_option(TAB, tab)
        lab, notices, activity = self.lab, self.notices, self.activity = Lab(), Notices(), Activity()
        menus = self.menus = Menus(self)
        frame = self.frame = WorkspaceFrame(self, session, notices, menus.bar)

        lessons = self.lesson_runner = LessonRunner(session, lab, activity)
        documents = self.documents = Documents(session, lessons, notices)
        self.opener = Opener(self, session, documents, lessons, menus, notices, activity)
        self.unsaved = UnsavedWork(documents, menus, notices, activity)
        self.saver = Saver(self, session, documents, menus, notices, activity)
        self._quit_guard = QuitGuard(self, documents, self.saver)
        self.prediction_saver = PredictionSaver(self, session, lab, menus, notices, activity)
        add_standard_entries(menus, session, self)
        self.lesson_sidebar = LessonSidebar(frame, lessons)
        self.presenter = Presenter(frame, session, menus, lessons)
        self.exporter = Exporter(
            frame, session, lab, menus, notices, activity, lambda: self.presenter.enlarger.figure
        )
        self.presenter.menu_opening.connect(self.exporter.extend_menu)
        self.note = Note(frame, session, documents, menus)
        self.refresher = Refresher(frame, session, lab, notices)

        editor = editor_of(session)
        editor.refused.connect(partial(notices.show_error, "problem"))
        session.problem.connect(partial(notices.say, "problem", is_problem=True))
        session.loaded.connect(partial(notices.clear, "opened"))
        documents.title_changed.connect(self.setWindowTitle)
        activity.watch(editor.worker)
        activity.watch(frame.worker)
        activity.changed.connect(self._show_busy)
        self.setWindowTitle(documents.title)
        self.resize(1366, 768)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(True)
        frame.rebuild()

    @property
    def workspace(self) -> Workspace:
        return self.frame.workspace

    @property
    def notice(self) -> Notice:
        return self.workspace.notice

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
        if self._quit_guard.may_quit():
            self.shut_down()
        else:
            event.ignore()

    def shut_down(self) -> None:
        self.documents.close()
        self.refresher.stop()
        self.activity.close()

    def _show_busy(self) -> None:
        self.setProperty("busy", self.activity.is_busy)
        if self.centralWidget():  # there is none during a rebuild
            self.workspace.set_busy(self.activity.is_busy)
