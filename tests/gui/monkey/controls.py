"""How the monkey works the window's controls.

It finds them by looking, so a new one is exercised without being named here.
It prefers those that it has used least.
"""

import time

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QSpinBox,
    QTabBar,
    QWidget,
)

from gui.export.dialog import ExportDialog
from tests.gui.monkey.reach import name_of

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
TYPED = ("1", "2", "0", "-3", "0.5", "40", "1e9", "", "auto", "nan", "<b>x", "12%")
CONTROLS = QAbstractButton, QSlider, QComboBox, QLineEdit, QPlainTextEdit, QSpinBox, QTabBar


class Controls:
    @property
    def session(self):
        return self.window.session

    def pump(self, seconds):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.monotonic() >= deadline:
                return
            time.sleep(0.002)

    def wait(self, seconds):
        """Whether the final result came in so long."""
        deadline = time.monotonic() + seconds
        self.pump(0)
        while self.window.property("busy") and time.monotonic() < deadline:
            self.pump(0.004)
        return not self.window.property("busy")

    def _usable(self, holder, kind):
        return [each for each in holder.findChildren(kind) if each.isVisible() and each.isEnabled()]

    def _controls_in(self, holder):
        return [each for each in self._usable(holder, QWidget) if is_control(each)]

    def _choose(self, controls):
        if not controls:
            return None
        control = self._prefer_new(controls, lambda each: ("controls", name_of(each)))
        name = name_of(control)
        self.reach.know("controls", name)
        self.reach.use("controls", name)
        self._say(name)
        return control

    def _prefer_new(self, choices, entry_of):
        """One that has never been reached; or else, half of the time, the one that has been reached least."""
        choices = [each for each in choices if not self.reach.uses[entry_of(each)]] or choices
        few = self.random.sample(choices, self.random.choice((1, len(choices))))
        return min(few, key=lambda each: self.reach.uses[entry_of(each)])

    def _use(self, control):
        chance = self.random
        if isinstance(control, QAction):
            self.reopen() if control.text() == "Quit" else control.trigger()
        elif isinstance(control, QAbstractButton):
            control.click()
        elif isinstance(control, QSlider):
            low, high = control.minimum(), control.maximum()
            control.setSliderDown(True)
            control.setValue(chance.choice((low, high, *(chance.randint(low, high) for _ in range(3)))))
            control.setSliderDown(False)
        elif isinstance(control, QComboBox | QTabBar) and control.count():
            control.setCurrentIndex(chance.randrange(control.count()))
        elif isinstance(control, QSpinBox):
            control.setValue(chance.randint(0, 700))
        elif isinstance(control, QPlainTextEdit):
            control.setPlainText(
                "".join(f"{at}, {chance.randrange(99)}\n" for at in range(chance.randrange(7)))
            )
        elif isinstance(control, QLineEdit):
            control.selectAll()
            control.insert(chance.choice(TYPED))
            QTest.keyClick(control, Key.Key_Return)

    def _trigger(self, *words):
        entries = [entry for word in words for entry in self.window.actions() if word in entry.text()]
        entry = self._choose([entry for entry in entries if entry.isEnabled()])
        if entry:
            entry.trigger()

    def _use_entry_of(self, menu):
        menu.aboutToShow.emit()
        entry = self._choose([each for each in menu.actions() if each.isEnabled() and not each.isSeparator()])
        submenus = [each for each in self.window.findChildren(QMenu) if entry and each.menuAction() is entry]
        self._use_entry_of(submenus[0]) if submenus else self._use(entry)

    def _gesture(self, area, kind):
        """h hovers, c clicks, d drags, 2 double-clicks, and m asks for the menu."""
        handle, size = self.window.windowHandle(), area.size()
        spots = [
            QPoint(self.random.randint(0, size.width()), self.random.randint(0, size.height()))
            for _ in range(3)
        ]
        first, *others = (area.mapTo(self.window, spot) for spot in spots[: 3 if kind == "d" else 1])
        if not all(QRect(QPoint(), handle.size()).contains(point, True) for point in (first, *others)):
            return
        self._say(kind)
        QTest.mouseMove(handle, first)
        if kind == "m":
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, first, handle.mapToGlobal(first))
            QApplication.sendEvent(handle, event)
        elif kind == "2":
            QTest.mouseDClick(handle, LEFT, PLAIN, first)
        elif kind != "h":
            QTest.mousePress(handle, LEFT, PLAIN, first)
            for spot in others:
                QTest.mouseMove(handle, spot)
            QTest.mouseRelease(handle, LEFT, PLAIN, [first, *others][-1])

    def _answer_popups(self):
        if popup := QApplication.activePopupWidget():
            self._use(self._choose(self._controls_in(popup)))
            popup.close()
            if isinstance(popup, QMenu):
                self._use_entry_of(popup)
        for dialog in self.window.findChildren(QDialog, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if dialog.isVisible():
                self._answer(dialog)

    def _answer(self, dialog):
        def ends_it(control):
            return control.inherits("QPushButton") and not control.isCheckable()

        for _ in range(3):
            self._use(self._choose([each for each in self._controls_in(dialog) if not ends_it(each)]))
        if isinstance(dialog, ExportDialog):  # small, and with few frames
            for picker in (dialog.subject, dialog.format)[: self.random.randint(0, 2)]:
                self._use(picker)
            for box, value in zip([*dialog.sides, dialog.first, dialog.last], (480, 300, 1, 2), strict=True):
                box.setValue(value)
            self.pump(self.random.choice((0, 0, 0, 0.3)))  # for the preview
        buttons = list(filter(ends_it, self._controls_in(dialog)))
        self._use(self._choose([each for each in buttons if each.isDefault() or self.random.random() < 0.3]))
        if dialog.isVisible():
            dialog.close()

    def _say(self, *words):
        if self.recent:
            self.recent[-1] += " " + " ".join(map(str, words))


def is_control(widget):
    """But for the parts that Qt puts inside its own controls."""
    return isinstance(widget, CONTROLS) and not widget.objectName().startswith(("qt_", "Scroll"))
