"""Quitting never loses work unasked. It only needs to ask where no copy of the work could be kept."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from gui.files.documents import Documents
from gui.files.saver import Saver
from gui.state import SaveState, Snapshot

_Answer = QMessageBox.StandardButton


class QuitGuard:
    def __init__(self, window: QWidget, documents: Documents, saver: Saver) -> None:
        self._window, self._documents, self._saver = window, documents, saver
        self._given_up: set[SaveState] = set()
        self._is_asking = False

    def may_quit(self) -> bool:
        """If not, the user is asked, and their answer may close the window again."""
        self._saver.finish()
        at_risk = [work for work in self._documents.keep_all() if work.save_state not in self._given_up]
        if at_risk and not self._is_asking:
            self._ask(at_risk[0])
        return not at_risk

    def _ask(self, work: Snapshot) -> None:
        text, answers = f"Save your work on {work.label}?", _Answer.Save | _Answer.Discard | _Answer.Cancel
        box = QMessageBox(QMessageBox.Icon.Warning, "Quit", text, answers, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText("No copy of it could be kept, so it is lost if you quit without saving.")
        box.setDefaultButton(_Answer.Save)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(partial(self._follow_answer, work.save_state))
        self._is_asking = True
        box.open()

    def _follow_answer(self, state: SaveState, answer: int) -> None:
        self._is_asking = False
        if answer == _Answer.Discard:
            self._given_up.add(state)
        elif answer == _Answer.Save:
            self._documents.take_back(state)
            self._saver.save()
            self._saver.finish()
        if state in self._given_up or (answer == _Answer.Save and not self._documents.current.is_modified):
            self._window.close()
        else:
            self._given_up.clear()
