"""A clicker's keys. They are taken before the control with the focus, which may want the same ones."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit, QWidget

from gui.state import Talk
from gui.widgets import paint_background, theme

_Key = Qt.Key
_TURNS = {_Key.Key_PageDown: 1, _Key.Key_PageUp: -1, _Key.Key_MediaNext: 1, _Key.Key_MediaPrevious: -1}
# Some clickers send these. Outside a presentation they are left to the timeline and the sliders.
_ARROWS = {_Key.Key_Right: 1, _Key.Key_Down: 1, _Key.Key_Left: -1, _Key.Key_Up: -1}
_BLANKS = (_Key.Key_Period, _Key.Key_B)


class Clicker(QObject):
    def __init__(self, window: QWidget, talk: Talk) -> None:
        super().__init__(window)
        self._window, self._talk = window, talk
        self.curtain = QWidget(window)
        self.curtain.hide()
        paint_background(self.curtain, "black")
        window.installEventFilter(self)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress and watched is self._window:
            self.curtain.hide()
        is_press = event.type() == QEvent.Type.KeyPress
        if not (isinstance(event, QKeyEvent) and (is_press or event.type() == QEvent.Type.ShortcutOverride)):
            return False
        by = self._meaning(event, watched)
        if by is None:
            return False
        event.accept()  # so that no shortcut takes it
        if is_press and not event.isAutoRepeat():  # a thumb that rests on the button must not end the talk
            self._act(by)
        return True

    def _meaning(self, event: QKeyEvent, focused: QObject) -> int | None:
        """A slide on or back; 0 for blanking the screen; None if the key is not a clicker's."""
        if self.curtain.isVisible():
            return 0
        if not self._talk.slides or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return None
        turns = dict(_TURNS)
        if theme.current().is_presenting:
            is_typing = isinstance(focused, QLineEdit | QAbstractItemView)
            turns |= _ARROWS | dict.fromkeys(() if is_typing else _BLANKS, 0)
        return next((by for key, by in turns.items() if key == event.key()), None)

    def _act(self, by: int) -> None:
        self._window.setFocus()  # a number that is half typed belongs to the slide that is left
        if by:
            self._talk.turn(by)
        else:
            self.curtain.setGeometry(self._window.rect())
            self.curtain.setVisible(self.curtain.isHidden())
            self.curtain.raise_()

    def _follow_focus(self, before: QWidget | None, focused: QWidget | None) -> None:
        if focused and focused is not self._window and focused.window() is self._window:
            focused.installEventFilter(self)
        if before and before is not self._window:
            before.removeEventFilter(self)
