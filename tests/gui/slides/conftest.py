import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from engine.data.previews import named_source
from engine.experiment import Experiment
from tests.gui.files.conftest import answer, launch  # noqa: F401 (fixtures)

SMALL = Experiment(train_size=60, validation_size=100, iterations=6, forest_size=4)
LEFT, NO_KEYS, Key = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.Key


def type_title(user, title):
    editor = QApplication.focusWidget()
    assert isinstance(editor, QLineEdit)
    QTest.keyClicks(editor, title)
    user.press(Key.Key_Return)


def add(user, title):
    user.press(Key.Key_F6)
    type_title(user, title)


def titles(user):
    slides = user.window.deck.list
    return [slides.item(at).text() for at in range(slides.count())]


def shown_title(user):
    title = user.window.deck.title
    return title.title.text() if title and title.isVisible() else None


def middle_of(user, at):
    slides = user.window.deck.list
    slides.scrollToItem(slides.item(at))
    return slides.visualItemRect(slides.item(at)).center()


def click_slide(user, at):
    QTest.mouseClick(user.window.deck.list.viewport(), LEFT, NO_KEYS, middle_of(user, at))
    user.settle()


def rest(user):
    """Until the next slide has been fitted, and the thumbnails are drawn."""
    user.wait_until(lambda: user.window.deck.preparer.is_done)


@pytest.fixture
def lecturer(launch):  # noqa: F811
    """With three slides, each on its own data. The last one's view is on show."""
    user = launch(SMALL)
    for name in ("moons", "wave", "spiral"):
        user.session.set_source(named_source(name))
        user.settle()
        add(user, name)
    return user
