"""The main window: it makes the features, and hands each what it needs."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow

from engine.display.options import TAB, THEME
from engine.experiment import Experiment
from engine.lab import Lab
from gui.app.about import show_about
from gui.app.refresher import Refresher
from gui.export.exporter import Exporter
from gui.files.documents import Documents
from gui.files.models import ModelFiles
from gui.files.note import Note
from gui.files.opener import Opener
from gui.files.predictions import PredictionSaver
from gui.files.quitting import QuitGuard
from gui.files.saver import Saver
from gui.files.unsaved import UnsavedWork
from gui.lessons.sidebar import LessonSidebar
from gui.presenting.presenter import Presenter
from gui.slides.deck import Deck
from gui.state import LessonRunner, Session, Talk
from gui.state.tuner import Tuner
from gui.views.frame import WorkspaceFrame
from gui.views.workspace import Workspace
from gui.widgets import Menus, Notice


class MainWindow(QMainWindow):
    """Its property `busy` is true from a change, or the choice of a file, until the plots hold the final result."""

    def __init__(self, experiment: Experiment | None = None, tab: str = TAB.default) -> None:
        super().__init__()
        session = self.session = Session(experiment or Experiment())
        self.destroyed.connect(session.deleteLater)  # after the widgets, which may speak to it as they go
        session.set_option(TAB, tab)
        lab, notices = self.lab, self.notices = Lab(), session.notices
        menus = self.menus = Menus(self)
        frame = self.frame = WorkspaceFrame(self, session, menus.bar)

        lessons = self.lesson_runner = LessonRunner(session, lab)
        talk = self.talk = Talk(session)
        documents = self.documents = Documents(session, lessons, talk)
        self.prediction_saver = PredictionSaver(self, session, lab, menus)
        self.model_files = ModelFiles(self, session, lab, menus)
        self.opener = Opener(self, session, documents, lessons, self.model_files, menus)
        self.unsaved = UnsavedWork(session, documents, menus)
        self.saver = Saver(self, session, documents, talk, menus)
        self._quit_guard = QuitGuard(self, documents, self.saver)
        self._add_standard_entries(menus, session)
        self.tuner = Tuner(session, lab)
        menus.add("change", "Tune all", self.tuner.start, "Ctrl+T")
        self.lesson_sidebar = LessonSidebar(frame, lessons)
        self.presenter = Presenter(frame, menus, lessons, talk)
        self.exporter = Exporter(frame, lab, menus, lambda: self.presenter.enlarger.figure)
        self.presenter.menu_opening.connect(self.exporter.extend_menu)
        self.note = Note(frame, documents, menus)
        self.deck = Deck(frame, talk, lessons, lab, menus, partial(self.presenter.set_presenting, True))
        self.refresher = Refresher(frame, lab)

        session.problem.connect(partial(notices.say, "problem", is_problem=True))
        session.loaded.connect(partial(notices.clear, "opened"))
        session.changed.connect(self._follow_history)
        session.slides_changed.connect(self._follow_history)
        session.activity.changed.connect(self._show_busy)
        documents.title_changed.connect(self.setWindowTitle)
        self._follow_history()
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
        self.session.activity.close()

    def _add_standard_entries(self, menus: Menus, session: Session) -> None:
        """Those that belong to no feature."""
        self._undo = menus.add("history", "Undo", session.undo, QKeySequence.StandardKey.Undo)
        self._redo = menus.add("history", "Redo", session.redo, QKeySequence.StandardKey.Redo)
        menus.add("change", "Reset settings", session.reset, "Ctrl+R")
        for number, (key, title) in enumerate(TAB.labels.items()):
            menus.add("tabs", title, partial(session.set_option, TAB, key), f"Ctrl+{number}")
        themes, group = menus.add_submenu("show", "Theme"), QActionGroup(menus)
        for key, text in THEME.labels.items():
            action = menus.make_action(text, partial(session.set_option, THEME, key), key == THEME.default)
            themes.addAction(group.addAction(action))
        menus.add("quit", "Quit", self.close, "Ctrl+Q")
        menus.add("about", "About Ensemble Lab", partial(show_about, self))

    def _follow_history(self) -> None:
        self._undo.setEnabled(self.session.can_undo)
        self._redo.setEnabled(self.session.can_redo)

    def _show_busy(self) -> None:
        self.setProperty("busy", is_busy := self.session.activity.is_busy)
        if self.centralWidget():  # there is none during a rebuild
            self.workspace.set_busy(is_busy)
