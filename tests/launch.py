"""Run the real command with these arguments, say what it shows once its curves are there, and quit."""

import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import main
from gui.app import application

start_application = application.start_application


def start_and_watch():
    started = start_application()
    if not started.findChild(QTimer, "watch"):
        timer = QTimer(started, interval=5, objectName="watch")
        timer.timeout.connect(quit_when_ready)
        timer.start()
    return started


def quit_when_ready():
    for window in QApplication.topLevelWidgets():
        if window.property("busy") is False and window.isVisible():
            window.repaint()
            print(
                QApplication.platformName(),
                len(window.session.split.validation),
                "validation cases",
                flush=True,
            )
            window.close()


application.start_application = start_and_watch
sys.exit(main.main())
