"""Starting Qt, and the precautions that a window with a busy worker needs."""

import os
import signal
import sys
import threading
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from engine.common.errors import InputError
from engine.common.version import __version__
from engine.display.options import TAB
from engine.saving.document import Document, is_experiment_file
from gui.app.about import application_icon
from gui.app.memory import manage_memory
from gui.app.unexpected import show_unexpected_errors, surviving_errors
from gui.app.window import MainWindow
from gui.widgets.keys import is_mac


class _Application(QApplication):
    def __init__(self) -> None:
        # macOS also sends each argument as a file to open, `main.py` included. Qt drops those that it knows of.
        super().__init__(["ensemble-lab", *(word for word in sys.argv if is_mac() and word[:1] != "-")])

    def event(self, event: QEvent) -> bool:
        """On macOS a double-clicked file arrives like this, and not as an argument."""
        if isinstance(event, QFileOpenEvent) and event.file():
            self._open(Path(event.file()))
            return True
        return super().event(event)

    def _open(self, path: Path) -> None:
        for window in self.topLevelWidgets():
            if isinstance(window, MainWindow) and window.isVisible():
                window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
                window.opener.open_path(path)
                return
        QTimer.singleShot(50, self, partial(self._open, path))  # the program is still starting


def start_application() -> QApplication:
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not has_display:
        raise InputError(
            "There is no display to open the window on. The commands compare and export need none."
        )
    application = _Application()
    application.setApplicationName("Ensemble Lab")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(application_icon())
    # By default, Tab on a Mac stops only at text fields and lists.
    application.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)
    protect_gui_thread(application)
    return application


def protect_gui_thread(application: QApplication) -> None:
    # By default a thread that runs Python keeps the GIL for 5 ms at a time, and a frame needs it hundreds of times.
    sys.setswitchinterval(0.0005)
    threading.stack_size(16 * 2**20)  # numba needs more than macOS gives a thread
    manage_memory(application)


def run_window(
    document: Document, file: Path | None = None, is_modified: bool = False, to_open: Path | None = None
) -> int:
    """The document was read from `file`. The window itself opens `to_open`, and reports any trouble with it."""
    application = start_application()
    # An exception would land in whichever slot is running, so the window is closed from the event loop.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: QTimer.singleShot(0, lambda: window.close()))
    window = MainWindow(document.experiment, TAB.value_in(document.options))
    if file and is_experiment_file(file):
        window.documents.show(file, document, is_modified)
    else:
        window.opener.announce()
    window.unsaved.start_keeping()
    if to_open:
        window.opener.open_path(to_open)
    window.notices.bring_back("compiling")  # it explains the empty plots, so the other news can wait
    show_unexpected_errors(window.notices)
    room = window.screen().availableGeometry()
    if room.width() <= window.width() or room.height() <= window.height():
        window.resize(window.size().boundedTo(room.size()))
        window.showMaximized()
    else:
        window.show()
    return surviving_errors(application.exec)
