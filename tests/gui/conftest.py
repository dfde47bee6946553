import gc
import time

import pytest
import shiboken6
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget, QWidgetItem

from gui.app.application import protect_gui_thread
from gui.app.window import MainWindow
from gui.plots import LineChart

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    """Drives a real window through its widgets."""

    def __init__(self, window):
        self.window, self.session = window, window.session

    @property
    def view(self):
        return self.window.workspace.view

    def wait_until(self, is_done):
        deadline = time.monotonic() + 180
        while not is_done():
            assert time.monotonic() < deadline, "the window hangs"
            QApplication.processEvents()
            time.sleep(0.001)

    def settle(self):
        """Wait for the final result, and paint it."""
        for _ in range(3):
            QApplication.processEvents()
            self.wait_until(lambda: not self.window.property("busy"))
        assert self.window.notice.topic != "unexpected"
        return self.view

    def find(self, name, kind=QWidget):
        """The one widget with this accessible name."""
        (widget,) = (each for each in self.window.findChildren(kind) if each.accessibleName() == name)
        return widget

    def click(self, widget):
        QTest.mouseClick(self.find(widget) if isinstance(widget, str) else widget, LEFT)
        return self.settle()

    def type(self, name, text):
        field = self.find(f"{name} value")
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        return self.settle()

    def pick(self, name, text):
        picker = self.find(name)
        assert picker.findText(text) >= 0
        picker.setCurrentText(text)
        return self.settle()

    def press(self, key, modifiers=NO_KEYS):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifiers)
        return self.settle()

    def hover(self, plot, x, y):
        """Move the mouse to a place on a plot, given in the data's units."""
        for offset in (QPoint(1, 0), QPoint()):  # a window's first move only counts as entering it
            QTest.mouseMove(self.window.windowHandle(), self._on_window(plot, x, y) + offset)
        return self.settle()

    def drag(self, plot, *places):
        """Press at the first place, move through the others, and release. One place is a click."""
        handle, points = self.window.windowHandle(), [self._on_window(plot, *place) for place in places]
        QTest.mouseMove(handle, points[0])
        QTest.mousePress(handle, LEFT, NO_KEYS, points[0])
        for point in points[1:]:
            QTest.mouseMove(handle, point)
            self.settle()
        QTest.mouseRelease(handle, LEFT, NO_KEYS, points[-1])
        return self.settle()

    def _on_window(self, plot, x, y):
        return plot.viewport().mapTo(self.window, plot.widget_point(x, y).toPoint())


@pytest.fixture(scope="session")
def protected_application(qapp):
    protect_gui_thread(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def open_window(protected_application, qtbot):
    """Opens a window on an experiment and a tab, and returns its User."""
    windows = []

    def open_window(experiment=None, tab="compare"):
        windows.append(MainWindow(experiment, tab))
        windows[-1].show()
        assert QTest.qWaitForWindowActive(windows[-1])
        user = User(windows[-1])
        user.settle()
        return user

    yield open_window
    items = sum(isinstance(each, QWidgetItem) for each in shiboken6.getAllValidWrappers())
    for window in windows:
        if (
            QApplication.mouseButtons() != Qt.MouseButton.NoButton
        ):  # or it would still be down in the next test
            QTest.mouseRelease(window.windowHandle(), LEFT)
        window.shut_down()
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not items, (
        "PySide holds layout items, which can crash it on Windows. See gui.widgets.layouts.nest."
    )


@pytest.fixture
def user(open_window):
    return open_window()


@pytest.fixture
def chart(protected_application):
    chart = LineChart("A chart")
    chart.resize(400, 300)
    chart.show()
    yield chart
    chart.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
