"""A window's workspace, which is built anew for each theme and size of type."""

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenuBar

from engine.display.options import THEME
from gui.state import Session, Worker
from gui.views.workspace import Workspace
from gui.widgets import theme
from gui.widgets.styling import apply_theme


class WorkspaceFrame(QObject):
    """Features keep this, and never a workspace beyond the next `rebuilt`."""

    rebuilt = Signal()
    workspace: Workspace

    def __init__(self, window: QMainWindow, session: Session, menu_bar: QMenuBar) -> None:
        super().__init__(window)
        self.window, self.type_scale = window, 1.0
        self.worker = Worker()  # it computes for the visible tab
        self.session, self._menu_bar = session, menu_bar
        session.activity.watch(self.worker)
        session.option_changed.connect(self._follow_option)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.rebuild)

    def rebuild(self) -> None:
        self.worker.cancel()
        self.session.end_drag()
        if old := self.window.takeCentralWidget():
            self._menu_bar.setParent(self.window)
            shiboken6.delete(old)
        system = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
        looks = {"light": theme.LIGHT, "dark": theme.DARK}
        apply_theme(looks.get(self.session.option(THEME), looks[system]).scaled(self.type_scale))
        self.workspace = Workspace(self.session, self._menu_bar)
        self.window.setCentralWidget(self.workspace)
        self.window.setFocus()
        self.rebuilt.emit()

    def rebuild_later(self) -> None:
        """A widget that asked must not be deleted under its own signal."""
        QTimer.singleShot(0, self, self.rebuild)

    def _follow_option(self, name: str) -> None:
        if name == THEME.name:
            self.rebuild_later()
