"""A window's workspace, which is built anew for each theme and size of type."""

import shiboken6
from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenuBar

from engine.display.options import PRESENT_DETAILS, THEME
from gui.state import Session, Worker, timer
from gui.views.workspace import Workspace
from gui.widgets.styling import apply_theme
from gui.widgets.theme import THEMES

_ROOM = QSize(880, 576)  # what presenting needs at a scale of 1
_SETTLE_MS = 60  # some desktops take a window to its new size in steps


def type_scale_for(screen: QSize) -> float:
    """The largest type with which every tab still fits: 16 pixels at 1366 × 768, and 23 at 1920 × 1080."""
    return max(1.0, round(min(screen.width() / _ROOM.width(), screen.height() / _ROOM.height()), 2))


class WorkspaceFrame(QObject):
    """Features keep this, and never a workspace beyond the next `rebuilt`."""

    rebuilt = Signal()
    workspace: Workspace

    def __init__(self, window: QMainWindow, session: Session, menu_bar: QMenuBar) -> None:
        super().__init__(window)
        self.window = window
        self.type_scale: float | None = None  # while presenting
        self._ratio = 1.0  # the device's pixels to one of the window's, as it was built
        self._settled = timer(self, _SETTLE_MS, self._follow_screen)
        window.installEventFilter(self)
        self.worker = Worker()  # it computes for the visible tab
        self.session, self._menu_bar = session, menu_bar
        session.activity.watch(self.worker)
        session.option_changed.connect(self._follow_option)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.rebuild)

    def rebuild(self) -> None:
        self.window.setFocus()  # a field that is being typed in gives up its value while its tab still stands
        self._settled.stop()
        self.worker.cancel()
        self.session.end_drag()
        if old := self.window.takeCentralWidget():
            self._menu_bar.setParent(self.window)
            shiboken6.delete(old)
        system = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
        look = THEMES.get(self.session.option(THEME), THEMES[system])
        self._ratio = self.window.devicePixelRatioF()
        is_brief = not self.session.option(PRESENT_DETAILS)
        apply_theme(look.presenting(self.type_scale, is_brief) if self.type_scale else look)
        self.workspace = Workspace(self.session, self._menu_bar)
        self.window.setCentralWidget(self.workspace)
        self.window.setFocus()
        self.rebuilt.emit()

    def rebuild_later(self) -> None:
        """A widget that asked must not be deleted under its own signal."""
        QTimer.singleShot(0, self, self.rebuild)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange):
            self._settled.start()
        return False

    def _follow_screen(self) -> None:
        """A window that fills its screen takes the size of any that it is moved to."""
        scale = self.type_scale and type_scale_for(self.window.size())
        if (scale, self.window.devicePixelRatioF()) != (self.type_scale, self._ratio):
            self.type_scale = scale
            self.rebuild()

    def _follow_option(self, name: str) -> None:
        if name == THEME.name or (name == PRESENT_DETAILS.name and self.type_scale):
            self.rebuild_later()
