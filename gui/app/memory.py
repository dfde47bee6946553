"""When garbage is collected, and when freed memory goes back to the system."""

import ctypes
import gc
import platform
import threading

from PySide6.QtCore import QObject, QTimer

from gui.state import timer


def manage_memory(application: QObject) -> None:
    # The cycle collector would destroy Qt objects on whichever thread happened to set it off.
    gc.disable()
    QTimer.singleShot(3_000, application, _freeze_what_has_loaded)
    timer(application, 500, _collect_garbage, repeats=True).start()
    if platform.libc_ver()[0] == "glibc":
        timer(application, 5_000, _return_free_memory, repeats=True).start()


def collect_everything() -> None:
    """What was on show at the freeze is frozen too. This takes a moment, so it is kept for large data."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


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
