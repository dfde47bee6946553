from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from gui.files import documents
from gui.files.autosave import unsaved_folder

ROOT = Path(__file__).parents[3]
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def launch(open_window, monkeypatch):
    """A window that keeps unsaved work, as the command's does."""
    monkeypatch.setattr(documents, "_KEEP_AFTER_MS", 10)

    def launch(experiment=None):
        user = open_window(experiment)
        user.window.unsaved.start_keeping()
        return user

    return launch


@pytest.fixture
def answer(monkeypatch):
    """Sets what the save dialog answers, and returns the captions that it has had."""

    def answer(path):
        captions = []
        monkeypatch.setattr(
            QFileDialog,
            "getSaveFileName",
            lambda _, caption, *__: captions.append(caption) or (str(path), ""),
        )
        return captions

    return answer


def kept(user):
    """Wait for the copy, and return every file that is kept."""
    work = user.window.documents
    user.wait_until(lambda: not work._clock.isActive() and not work.autosaver.is_busy)
    QApplication.processEvents()
    return sorted(path for path in unsaved_folder().rglob("*") if path.is_file())


def open_file(user, path):
    user.window.opener.open_path(path)
    user.settle()


def said(user):
    return user.window.notice.label.text()


def answer_notice(user, button, choice=None):
    pressed = user.window.notice.buttons[button]
    pressed.click() if choice is None else pressed.choices.actions()[choice].trigger()
    user.settle()
