"""Starting Qt, and the precautions that a window with a busy worker needs."""

import ctypes
import gc
import os
import platform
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
from engine.saving.document import Document, is_experiment_file
from gui.app.about import application_icon
from gui.app.window import MainWindow


def start_application() -> QApplication:
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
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
    # The cycle collector would destroy Qt objects on whichever thread happened to set it off.
    gc.disable()
    QTimer.singleShot(3_000, application, _freeze_what_has_loaded)
    timer = QTimer(application, interval=500)
    timer.timeout.connect(_collect_garbage)
    timer.start()
    if platform.libc_ver()[0] == "glibc":
        trimmer = QTimer(application, interval=5_000)
        trimmer.timeout.connect(_return_free_memory)
        trimmer.start()


def _freeze_what_has_loaded() -> None:
    """Modules and compiled code stay for good, and looking through them would stall each full collection."""
    gc.collect(1)
    gc.freeze()


def _collect_garbage() -> None:
    young, middle, old = gc.get_count()
    if young > 700:
        gc.collect(2 if old > 10 else 1 if middle > 3 else 0)


def _return_free_memory() -> None:
    """glibc keeps what each thread has freed, so the process would stay as large as its largest fit."""
    threading.Thread(target=ctypes.CDLL(None).malloc_trim, args=(0,), daemon=True).start()


def run_window(document: Document, file: Path | None = None, is_modified: bool = False) -> int:
    application = start_application()
    window = MainWindow(document.experiment, TAB.value_in(document.options))
    if file and is_experiment_file(file):
        window.documents.show(file, document, is_modified)
    else:
        window.opener.announce()
    window.unsaved.start_keeping()
    if file and is_lesson_file(file):
        window.opener.open_path(file)
    window.notices.bring_back("compiling")  # it explains the empty plots, so the other news can wait

    def show_unexpected(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        window.notices.show_error("unexpected", error)

    sys.excepthook = show_unexpected
    signal.signal(signal.SIGINT, lambda *_: window.close())
    room = window.screen().availableGeometry()
    if room.width() <= window.width() or room.height() <= window.height():
        window.resize(window.size().boundedTo(room.size()))
        window.showMaximized()
    else:
        window.show()
    return application.exec()
