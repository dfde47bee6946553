import sys

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QSlider, QWidget

from engine.data.previews import named_source
from engine.display import options
from engine.experiment import Experiment
from gui.presenting.shortcuts import ShortcutList
from gui.widgets import theme
from gui.widgets.figure import figures_in

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
SMALL = Experiment(train_size=40, validation_size=100, iterations=8, forest_size=8)


def test_the_class_is_not_told_what_was_saved(user, tmp_path):
    user.window.saver.save_to(tmp_path / "week3.elab")
    user.settle()
    assert user.window.notice.isVisible()
    user.press(Key.Key_F5)
    assert not user.window.notice.isVisible()


def sliders(user):
    panel = user.window.workspace.panel
    found = [*panel.findChildren(QSlider), *panel.dock.findChildren(QSlider)]
    return [slider.accessibleName() for slider in found if slider.isVisible()]


@pytest.mark.parametrize("key", [Key.Key_F5] if sys.platform == "darwin" else [Key.Key_F5, Key.Key_F11])
def test_one_key_presents_and_escape_leaves(user, monkeypatch, key):
    for module in ("presenting.presenter", "views.frame"):
        monkeypatch.setattr(f"gui.{module}.type_scale_for", lambda _: 1.5)
    before = sliders(user), user.window.size(), dict(user.session.options)
    user.press(key)
    assert user.window.isFullScreen()
    assert theme.current().pen("black", 2).widthF() == 3
    assert sliders(user) == [
        "Learning rate",
        "Iterations",
        "Boosting tree depth",
        "Forest size",
        "Forest tree depth",
    ]
    user.press(Key.Key_Escape)
    assert not user.window.isFullScreen()
    assert theme.current().scale == 1
    assert (sliders(user), user.window.size(), user.session.options) == before


def test_presenting_keeps_the_chosen_controls_and_the_enlarged_plot(user):
    user.session.set_option(options.CONTROLS, ["noise"])
    user.press(Key.Key_L, CTRL)
    user.press(Key.Key_F5)
    assert sliders(user) == ["Noise"]
    assert user.window.presenter.enlarger.figure.name == "AdaBoost map"
    user.press(Key.Key_Escape)
    assert user.window.isFullScreen()
    assert user.window.presenter.enlarger.figure is None


def test_every_tab_fits_a_small_screen(open_window):
    screen = QSize(1024, 768)
    user = open_window(SMALL.with_source(named_source("penguins")))
    user.session.options |= {"tuning_rounds": 100, "bias_variance_samples": 10}
    for tab in options.TAB.labels:
        user.session.set_option(options.TAB, tab)
        user.settle()
        assert user.window.minimumSizeHint().expandedTo(screen) == screen


def test_the_pointer_finds_a_button_that_enlarges_a_live_plot(user):
    enlarger, plot = user.window.presenter.enlarger, user.find("Gradient boosting map")
    place = plot.geometry()
    user.hover(plot, 0, 0)
    assert enlarger.corner.isVisible()
    user.click(enlarger.corner)
    assert plot.width() > 0.7 * user.window.width()
    assert plot.height() > 0.6 * user.window.height()
    assert enlarger.card.name.text() == "Gradient boosting map"

    before = plot.predictions
    user.type("Iterations", "2")
    assert plot.predictions is not before
    user.wait_until(lambda: user.view.cards["gradient_boosting"].score.text() in enlarger.card.caption.text())
    user.click("Put back")
    assert plot.geometry() == place


@pytest.mark.parametrize("tab", ["compare", "rounds"])
def test_the_keyboard_enlarges_each_figure_in_turn_and_leaves_no_trace(open_window, tab):
    user = open_window(SMALL, tab)
    places = {figure: figure.widget.geometry() for figure in figures_in(user.view)}
    assert len(places) > 3
    for figure in places:
        user.press(Key.Key_L, CTRL)
        assert user.window.presenter.enlarger.figure is figure
        assert figure.widget.height() > 500
    user.press(Key.Key_Escape)
    assert {figure: figure.widget.geometry() for figure in figures_in(user.view)} == places


def test_enter_enlarges_the_focused_plot_and_the_timeline_still_answers(user):
    plot = user.find("AdaBoost curves")
    plot.setFocus()
    user.press(Key.Key_Return)
    assert user.window.presenter.enlarger.figure.widget is plot
    user.press(Key.Key_Left)
    assert user.session.position == 299
    user.press(Key.Key_Return)
    assert user.window.presenter.enlarger.figure is None


def test_a_plot_is_put_back_when_its_tab_drops_it(user):
    enlarger = user.window.presenter.enlarger
    user.session.set_source(named_source("wave"))
    (loss,) = [figure for figure in figures_in(user.settle()) if user.view.loss.isAncestorOf(figure.widget)]
    enlarger.enlarge(loss)
    assert enlarger.figure is loss
    user.session.set_source(named_source("moons"))  # only a number has the loss's plot
    user.wait_until(lambda: enlarger.figure is None)
    assert not loss.widget.isVisible()
    user.press(Key.Key_L, CTRL)
    assert enlarger.figure
    user.press(Key.Key_2, CTRL)
    assert enlarger.figure is None


def test_a_right_click_offers_enlarging_and_exporting(user):
    viewport = user.find("AdaBoost curves").viewport()
    centre = viewport.rect().center()
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, centre, viewport.mapToGlobal(centre))
    )
    menu = QApplication.activePopupWidget()
    actions = {action.text(): action for action in menu.actions()}
    assert {"Enlarge", "Export picture…", "Export timeline as GIF…", "Export curves as CSV…"} < actions.keys()
    actions["Copy picture"].trigger()
    menu.close()
    user.settle()
    assert QApplication.clipboard().image().size() == QSize(1920, 1080)


def test_a_clicker_steps_the_timeline_unless_a_lesson_takes_the_key(user, monkeypatch):
    user.find("Learning rate").setFocus()
    user.press(Key.Key_PageUp)
    user.press(Key.Key_PageUp)
    user.press(Key.Key_PageDown)
    assert (user.session.position, user.session.experiment) == (299, Experiment())
    monkeypatch.setattr(user.window.lesson_runner, "turn", lambda _: True)
    user.press(Key.Key_PageUp)
    assert user.session.position == 299
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Space)
    assert user.window.workspace.timeline.is_playing


def test_a_question_mark_lists_the_real_shortcuts(user):
    user.window.menus.add("change", "Invented", lambda: None, "Ctrl+J")
    user.press(Key.Key_Question)
    texts = {label.text() for label in user.window.findChild(ShortcutList).findChildren(QLabel)}
    keys = {"⌘J", "⌃⌘F"} if sys.platform == "darwin" else {"Ctrl+J", "F5  or  F11"}
    assert {"Invented", "Play or pause", "Space", *keys} <= texts


def test_no_two_actions_share_a_key(user):
    keys = [key.toString() for action in user.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 20


def test_the_menus_outlast_a_search_of_the_workspace(user):
    user.window.workspace.findChildren(QWidget)
    user.window.frame.rebuild()
    user.window.menus.actions["Rounds"].trigger()
    assert user.session.options["tab"] == "rounds"
    assert [action.text() for action in user.window.menus.bar.actions()] == [
        "&File",
        "&Edit",
        "&View",
        "&Help",
    ]
