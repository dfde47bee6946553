"""A lecturer's whole job: twelve slides are built with the mouse, saved, reopened, given and exported."""

import shutil
import subprocess
from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from engine.display import options
from gui.controls.data_picker import DataPicker
from gui.controls.slider import Slider
from gui.state.talk import looks_same
from tests.gui.files.conftest import kept, open_file, said
from tests.gui.slides.conftest import LEFT, NO_KEYS, Key, rest, shown_title, titles, type_title


def come_back(user):
    """With no window manager, nothing else hands the keyboard back after a menu."""
    window = QApplication.activeModalWidget() or user.window
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    user.settle()


def choose(user, menu, text):
    bar, popup = user.window.menus.bar, user.window.menus.menus[menu]
    QTest.mouseClick(bar, LEFT, NO_KEYS, bar.actionGeometry(popup.menuAction()).center())
    QTest.mouseClick(popup, LEFT, NO_KEYS, popup.actionGeometry(user.window.menus.actions[text]).center())
    come_back(user)


def open_tab(user, key):
    tabs = user.window.workspace.tabs
    QTest.mouseClick(tabs, LEFT, NO_KEYS, tabs.tabRect(list(options.TAB.labels).index(key)).center())
    user.settle()


def click(user, name):
    buttons = user.window.findChildren(QAbstractButton)
    button = next(each for each in buttons if each.accessibleName() == name and each.isVisible())
    QTest.mouseClick(button, LEFT, NO_KEYS, QPoint(8, button.height() // 2))
    user.settle()


def pick_data(user, name):
    user.click(user.window.workspace.panel.findChild(DataPicker).tiles[name])


def slide_to(user, name, share):
    slider = user.find(name, Slider)
    QTest.mouseClick(slider, LEFT, NO_KEYS, QPoint(round(share * slider.width()), slider.height() // 2))
    user.settle()


def show_boundary(user):
    click(user, "Layers")
    click(user, "Decision boundary")
    QApplication.activePopupWidget().close()
    come_back(user)


def enlarge(user, name):
    plot = user.find(name)
    for offset in (QPoint(), QPoint(1, 1)):
        QTest.mouseMove(user.window.windowHandle(), plot.mapTo(user.window, plot.rect().center()) + offset)
    click(user, "Enlarge this plot")


TALK = {
    "Three ensembles on two moons": [],
    "Where they draw the line": [(show_boundary,)],
    "One tree asks one question": [(open_tab, "tree")],
    "Grown out, it learns the noise": [(click, "Go to the end")],
    "Boosting starts with one tree": [(open_tab, "rounds")],
    "Round three mends the mistakes": [(click, "One round on"), (click, "One round on")],
    "A harder shape": [(open_tab, "compare"), (click, "Go to the end"), (pick_data, "spiral")],
    "Watch the validation error": [(enlarge, "AdaBoost curves")],
    "Numbers work the same way": [(click, "Put back"), (pick_data, "wave"), (slide_to, "Iterations", 0.4)],
    "Bias against variance": [(open_tab, "bias_variance")],
    "Real data: penguins": [(open_tab, "compare"), (pick_data, "penguins")],
    "Which one should we choose?": [(open_tab, "evidence")],
}


def build(user):
    """Returns the view that each slide was made from."""
    views = []
    for title, deeds in TALK.items():
        for deed, *arguments in deeds:
            deed(user, *arguments)
        views.append(user.session.view)
        click(user, "Add as slide") if user.session.slides else choose(user, "Edit", "Add as slide")
        type_title(user, title)
    return views


def test_a_talk_of_twelve_slides(launch, answer, tmp_path):
    author = launch()
    views = build(author)
    assert not any(looks_same(one, other) for one, other in pairwise(views))
    answer(tmp_path / "talk.elab")
    choose(author, "File", "Save")
    author.window.close()

    user = launch()
    open_file(user, tmp_path / "talk.elab")
    assert titles(user) == list(TALK)
    click(user, "Present the slides")
    for title, view in zip(TALK, views, strict=True):
        assert shown_title(user) == title
        assert looks_same(user.session.view, view)
        enlarged = user.window.presenter.enlarger.figure
        assert (enlarged.name if enlarged else "") == options.ENLARGED.value_in(view.options)
        assert user.window.notice.isHidden()
        rest(user)
        user.press(Key.Key_PageDown)
    assert user.window.windowTitle() == "talk.elab – Ensemble Lab"
    assert (kept(user), user.session.ledger.openings) == ([], ())

    user.press(Key.Key_F5)
    answer(tmp_path / "talk.pdf")
    choose(user, "File", "Export slides…")
    click(user, "Export…")
    assert said(user) == "Exported talk.pdf."
    if not shutil.which("pdftotext"):
        pytest.skip("reading the PDF needs poppler")
    text = subprocess.run(
        ["pdftotext", tmp_path / "talk.pdf", "-"], check=True, capture_output=True, text=True
    )
    pages = text.stdout.split("\f")[:-1]
    assert all(title in page for title, page in zip(TALK, pages, strict=True))
