"""Where the tabs are shown. It keeps the user from taking an old result for a live one."""

from typing import Any

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsOpacityEffect, QStackedWidget, QWidget

from gui.state import timer

_GRACE_MS = 200  # a quicker refit greys nothing, since that would flicker


class TabStack(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self._focused: QWidget | None = None
        self._grace = timer(self, _GRACE_MS, self._grey_out)

    def lock(self, is_progressing: bool = False) -> None:
        """The tab shows other data. It ignores the mouse at once, and is greyed unless a result comes soon."""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if self.isEnabled() and (is_progressing or not self._grace.isActive()):
            self._grace.start()

    def unlock(self) -> None:
        self._grace.stop()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, False)
        if not self.isEnabled():
            self.setEnabled(True)
            self.set_greyed(False)
            if self._focused and shiboken6.isValid(self._focused) and self.window().hasFocus():
                self._focused.setFocus()

    def set_greyed(self, is_greyed: bool) -> None:
        if is_greyed != bool(self.graphicsEffect()):
            effect: Any = QGraphicsOpacityEffect(self, opacity=0.3) if is_greyed else None
            self.setGraphicsEffect(effect)

    def _grey_out(self) -> None:
        focused = self.window().focusWidget()
        self._focused = focused if focused and self.isAncestorOf(focused) else None
        if self._focused:
            self.window().setFocus()
        self.setEnabled(False)
        self.set_greyed(True)
