"""Starting Qt, and the precautions that a window with a busy worker needs."""

import os
import signal
import sys
import threading
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.common.errors import InputError
from engine.common.version import __version__
from engine.display.options import TAB
from engine.lessons import is_lesson_file
from engine.saving.document import Document, is_experiment_file, is_model_file
from gui.app.about import application_icon
from gui.app.memory import manage_memory
from gui.app.window import MainWindow


def start_application() -> QApplication:
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not has_display:
        raise InputError(
            "There is no display to open the window on. The commands compare and export need none."
        )
    application = QApplication(["ensemble-lab"])
    application.setApplicationName("Ensemble Lab")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(application_icon())
    protect_gui_thread(application)
    return application


def protect_gui_thread(application: QApplication) -> None:
    # By default a thread that runs Python keeps the GIL for 5 ms at a time, and a frame needs it hundreds of times.
    sys.setswitchinterval(0.0005)
    threading.stack_size(16 * 2**20)  # numba needs more than macOS gives a thread
    manage_memory(application)


def run_window(document: Document, file: Path | None = None, is_modified: bool = False) -> int:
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
    if file and (is_lesson_file(file) or is_model_file(file)):
        window.opener.open_path(file)
    window.notices.bring_back("compiling")  # it explains the empty plots, so the other news can wait

    def show_unexpected(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        window.notices.show_error("unexpected", error)

    sys.excepthook = show_unexpected
    room = window.screen().availableGeometry()
    if room.width() <= window.width() or room.height() <= window.height():
        window.resize(window.size().boundedTo(room.size()))
        window.showMaximized()
    else:
        window.show()
    return application.exec()
