import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDockWidget, QWidget

from engine.display import options
from engine.ensembles.run import Run
from engine.lessons.course import all_lessons
from gui.state import talk
from tests.gui.files.conftest import CONTROL, said
from tests.gui.slides.conftest import (
    LEFT,
    NO_KEYS,
    SMALL,
    Key,
    add,
    click_slide,
    middle_of,
    rest,
    shown_title,
    titles,
    type_title,
)

THREE = ["moons", "wave", "spiral"]

NEW_SLIDE = CONTROL | Qt.KeyboardModifier.ShiftModifier if sys.platform == "darwin" else CONTROL


def undo(user):
    user.press(Key.Key_Z, CONTROL)


def test_nothing_of_slides_shows_until_there_is_one(open_window):
    user = open_window(SMALL)
    dock = user.window.findChild(QDockWidget)
    assert dock.isHidden()
    add(user, "<b>Two & two</b>")
    assert dock.isVisible()
    user.press(Key.Key_PageDown)
    assert shown_title(user) == "<b>Two & two</b>"
    undo(user)
    assert (dock.isVisible(), shown_title(user)) == (False, None)


def test_a_slide_keeps_the_whole_view_and_returning_restores_it(lecturer):
    user, session = lecturer, lecturer.session
    session.pin("adaboost")
    session.change(depth=1)
    session.set_position(2)
    session.set_options({options.TRUE_BOUNDARY: True, options.CONTROLS: ["depth"], options.TAB: "evidence"})
    user.settle()
    kept = session.view
    add(user, "all of it")
    click_slide(user, 0)
    assert (session.experiment, session.ledger.pins, session.option(options.TAB)) == (SMALL, (), "compare")
    click_slide(user, 3)
    user.type("Boosting tree depth", "5")
    played = session.view
    user.press(Key.Key_PageUp)
    user.press(Key.Key_PageUp)
    undo(user)
    assert (session.view, shown_title(user)) == (played, "all of it")
    user.press(Key.Key_PageUp)
    user.press(Key.Key_PageDown)
    assert session.view == kept


@pytest.mark.parametrize("width", [1366, 1024])
def test_dragging_reorders_beside_the_tab_and_below_it(lecturer, width):
    lecturer.window.resize(1200, 768)
    lecturer.settle()
    lecturer.window.resize(width, 768)
    lecturer.settle()
    assert lecturer.window.size().toTuple() == (width, 768)
    viewport = lecturer.window.deck.list.viewport()
    start, end = middle_of(lecturer, 0), middle_of(lecturer, 2) + QPoint(20, 20)
    QTest.mousePress(viewport, LEFT, NO_KEYS, start)
    QTest.mouseMove(viewport, end)
    QTest.mouseRelease(viewport, LEFT, NO_KEYS, end)
    assert (titles(lecturer), shown_title(lecturer)) == (["wave", "spiral", "moons"], None)
    undo(lecturer)
    assert titles(lecturer) == THREE


def test_the_keyboard_moves_renames_and_removes_with_undo_and_redo(lecturer):
    user = lecturer
    click_slide(user, 0)
    user.press(Key.Key_Down)
    assert shown_title(user) == "wave"
    user.press(Key.Key_Up, CONTROL)
    assert (titles(user), shown_title(user)) == (["wave", "moons", "spiral"], "wave")
    user.press(Key.Key_F2)
    type_title(user, "A curve")
    click_slide(user, 1)
    user.press(Key.Key_Delete)
    assert (titles(user), shown_title(user)) == (["A curve", "spiral"], "spiral")
    for before in (["A curve", "moons", "spiral"], ["wave", "moons", "spiral"], THREE):
        undo(user)
        assert titles(user) == before
    for _ in range(3):
        user.window.menus.actions["Redo"].trigger()
    assert titles(user) == ["A curve", "spiral"]


@pytest.mark.parametrize(
    ("entry", "after"), [("Rename", ["Two moons", "wave"]), ("Move later", ["wave", "Two moons"])]
)
def test_a_title_that_is_being_typed_is_kept_when_the_menu_is_used(lecturer, entry, after):
    click_slide(lecturer, 0)
    lecturer.press(Key.Key_F2)
    QTest.keyClicks(QApplication.focusWidget(), "Two moons")
    next(each for each in lecturer.window.deck.list.actions() if each.text() == entry).trigger()
    assert titles(lecturer)[:2] == after


def test_update_is_offered_once_a_slide_has_changed(lecturer):
    user = lecturer
    click_slide(user, 0)
    update = user.find("Update this slide")
    user.click("Log rounds")
    user.session.set_option(options.LOG_ROUNDS, False)
    assert update.isHidden()
    user.type("Iterations", "9")
    user.click(update)
    assert (update.isHidden(), user.session.slides[0].view.experiment.iterations) == (True, 9)
    undo(user)
    assert (user.session.experiment.iterations, user.session.slides[0].view.experiment) == (9, SMALL)
    user.click("Reset this slide")
    assert user.session.experiment == SMALL


def test_a_new_slide_follows_the_one_on_show(lecturer):
    click_slide(lecturer, 0)
    lecturer.type("Iterations", "9")
    add(lecturer, "more")
    assert (titles(lecturer), shown_title(lecturer)) == (["moons", "more", "wave", "spiral"], "more")
    assert [slide.view.experiment.iterations for slide in lecturer.session.slides] == [6, 9, 6, 6]


def test_thumbnails_differ_and_follow_the_theme(lecturer):
    def lightness():
        lecturer.settle()
        rest(lecturer)
        images = map(lecturer.window.deck.preparer.thumbnail, lecturer.session.slides)
        return [np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].mean() for image in images]

    light = lightness()
    lecturer.session.set_option(options.THEME, "dark")
    assert len(set(light)) == 3
    assert max(lightness()) < 100 < 180 < min(light)


def test_the_limit_and_the_lessons_tab_are_refused_in_words(lecturer, monkeypatch):
    monkeypatch.setattr(talk, "MOST_SLIDES", 3)
    lecturer.press(Key.Key_M, NEW_SLIDE)
    assert "at most 3 slides" in said(lecturer)
    lecturer.session.set_option(options.TAB, "lessons")
    lecturer.press(Key.Key_M, NEW_SLIDE)
    assert "no plots" in said(lecturer)
    assert titles(lecturer) == THREE


def test_a_lesson_has_the_clicker_and_its_view_can_join_the_talk(lecturer):
    user, runner = lecturer, lecturer.window.lesson_runner
    click_slide(user, 1)
    runner.start(all_lessons()[0])
    user.press(Key.Key_PageDown)
    assert (runner.page, shown_title(user)) == (1, None)
    experiment = user.session.experiment
    add(user, "borrowed")
    assert (titles(user), shown_title(user)) == (["moons", "wave", "borrowed", "spiral"], "wave")
    assert user.session.slides[2].view.experiment == experiment


@pytest.mark.parametrize("name", ["Iterations", "Iterations value", "Slides", "Tabs", "AdaBoost curves"])
def test_the_clicker_turns_the_slides_whatever_has_the_focus(lecturer, name):
    click_slide(lecturer, 1)
    click_slide(lecturer, 0)
    widgets = lecturer.window.findChildren(QWidget)
    focusable = (each for each in widgets if each.accessibleName() == name and each.focusPolicy().value)
    next(focusable).setFocus()
    lecturer.press(Key.Key_PageDown)
    assert (shown_title(lecturer), lecturer.window.talk.is_changed) == ("wave", False)


def test_other_clickers_work_in_a_presentation(lecturer):
    user = lecturer
    user.click("Present the slides")
    seen = []
    for key in (Key.Key_Right, Key.Key_Down, Key.Key_PageDown, Key.Key_Left, Key.Key_Up, Key.Key_PageUp):
        user.find("Iterations value").setFocus()
        user.press(key)
        seen.append(shown_title(user))
    assert seen == ["wave", "spiral", "spiral", "wave", "moons", "moons"]
    user.press(Key.Key_Left, CONTROL)
    assert user.session.position == 5
    user.press(Key.Key_Period)
    assert user.window.grab().toImage().pixelColor(300, 300).name() == "#000000"
    user.press(Key.Key_PageDown)
    assert (user.window.deck.clicker.curtain.isHidden(), shown_title(user)) == (True, "moons")


def test_a_step_stops_play_and_takes_no_half_typed_number_along(lecturer):
    click_slide(lecturer, 0)
    field = lecturer.find("Iterations value")
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "50")
    lecturer.window.workspace.timeline.toggle_play()
    QTest.keyClick(QApplication.focusWidget(), Key.Key_PageDown)
    assert not lecturer.window.workspace.timeline.is_playing
    lecturer.settle()
    assert not lecturer.window.talk.is_changed


def test_a_step_grows_no_tree(lecturer, monkeypatch):
    user, started, start_run = lecturer, [], Run.__init__
    user.session.change(depth=2)
    user.session.set_options({options.TAB: "bias_variance", options.BIAS_VARIANCE_SAMPLES: 10})
    user.settle()
    add(user, "a study")
    user.session.set_option(options.TAB, "compare")
    user.session.set_source(SMALL.source)
    user.session.change(seed=9)
    monkeypatch.setattr(Run, "__init__", lambda *parts: started.append(1) or start_run(*parts))
    for key in [Key.Key_PageDown] * 4 + [Key.Key_PageUp] * 3:
        user.settle()
        rest(user)
        started.clear()
        with monkeypatch.context() as patch:
            patch.setattr(user.window.deck.preparer, "_fit", lambda _: (yield from ()))
            patch.setattr(user.window.deck.preparer, "_fitted", set())
            user.press(key)
            assert started == []
        user.window.deck.preparer.plan()
    assert shown_title(user) == "moons"


def test_a_title_that_is_being_typed_outlasts_presenting(lecturer):
    lecturer.press(Key.Key_F6)
    QTest.keyClicks(QApplication.focusWidget(), "no Enter")
    lecturer.press(Key.Key_F5)
    lecturer.press(Key.Key_PageUp)
    assert shown_title(lecturer) == "no Enter"


def test_drawing_a_thumbnail_leaves_an_open_list_open(user):
    add(user, "First")
    rest(user)
    user.click("Layers")
    user.session.change(depth=2)
    user.window.talk.update(0)
    rest(user)
    assert user.window.deck.preparer.thumbnail(user.session.slides[0]) is not None
    assert user.view.layers.popup.isVisible()
    user.view.layers.popup.close()
