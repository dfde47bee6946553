"""A fault in the window's own code must not take the user's work with it."""

import subprocess
import sys
from pathlib import Path

_FAULTY_WINDOW = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from engine.experiment import Experiment
from engine.saving.document import Document
from gui.app.application import MainWindow, run_window, start_application

class Faulty(QWidget):
    def resizeEvent(self, event):
        int("no number")

def report():
    (window,) = (each for each in application.topLevelWidgets() if isinstance(each, MainWindow))
    print(window.notices.messages["unexpected"])
    application.closeAllWindows()

application = start_application()
QTimer.singleShot(0, lambda: (QTimer.singleShot(0, report), Faulty().show()))
raise SystemExit(run_window(Document(Experiment())))
"""


def test_an_error_in_a_method_that_qt_calls_becomes_a_notice():
    command = [sys.executable, "-c", _FAULTY_WINDOW]
    ended = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120
    )
    assert (ended.returncode, "Your work is still here. (ValueError)" in ended.stdout) == (0, True), (
        ended.stderr
    )
    assert "no number" in ended.stderr
    assert "_Running" not in ended.stderr
