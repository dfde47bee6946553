"""When presenting, every page can be read from the back: its type is large, and its plots fill the screen."""

import math
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget

from engine.data.previews import named_source
from engine.display import options
from engine.experiment import Experiment
from engine.lessons.course import course
from gui.export.painting import _svg_part
from gui.plots import Plot
from gui.plots.formula import Formula
from gui.plots.strip import Strip
from gui.plots.tree_diagram import TreeDiagram
from gui.views.frame import type_scale_for
from gui.widgets import Card, theme
from gui.widgets.figure import figures_in

SMALL = {"train_size": 60, "validation_size": 100, "iterations": 20, "forest_size": 12}
QUICK = {options.TUNING_ROUNDS: 100, options.TUNING_TREES: 50, options.BIAS_VARIANCE_SAMPLES: 10}
CTRL = Qt.KeyboardModifier.ControlModifier


def present(user, width, height):
    """As a desktop does when the window goes to a screen of that size."""
    if not user.window.presenter.is_presenting:
        user.press(Qt.Key.Key_F5)
    user.window.setGeometry(0, 0, width, height)
    QApplication.processEvents()
    assert user.window.size().toTuple() == (width, height)
    user.wait_until(lambda: theme.current().scale == type_scale_for(user.window.size()))
    return user.settle()


def in_sight(user):
    return [widget for widget in user.window.findChildren(QWidget) if widget.isVisible()]


def written(widget):
    """Each text that it paints, with its size on the screen. A drawing keeps both, whoever chose the font."""
    for group in ElementTree.fromstring(_svg_part(widget)).iterfind(".//{*}g"):
        for text in group.iterfind("{*}text"):
            matrix = re.findall(r"-?[\d.]+(?:e-?\d+)?", group.get("transform", "1,0"))
            if text.text and text.text.strip():
                yield text.text, float(text.get("font-size")) * math.hypot(*map(float, matrix[:2]))


def all_written(user):
    widgets = (widget for widget in in_sight(user) if not isinstance(widget.parentWidget(), Plot))
    return [each for widget in widgets for each in written(widget)]


def share_of(user, kinds=(Plot, TreeDiagram, Strip, QAbstractItemView, Formula)):
    """Of the screen. A table or a formula counts as a plot where it is what the page shows."""
    region = QRegion()
    for widget in in_sight(user):
        if isinstance(widget, kinds):
            region += QRect(widget.mapTo(user.window, QPoint()), widget.size()) & user.window.rect()
    return sum(part.width() * part.height() for part in region) / math.prod(user.window.size().toTuple())


def views(user):
    """Shows each page of each tab, each model alone, two side by side, and an enlarged plot."""
    session, models = user.session, list(user.session.experiment.models)
    session.set_options(QUICK)
    for tab in options.TAB.labels:
        page_option, model_option = (options.OPTIONS.get(f"{tab}_{kind}") for kind in ("page", "model"))
        session.set_option(options.TAB, tab)
        session.set_position(None)
        seen = set()
        for model in models if model_option else [None]:
            for page in page_option.labels if page_option else [None]:
                pairs = (model_option, model), (page_option, page)
                session.set_options({option: value for option, value in pairs if option})
                if (title := tuple(user.view.page_titles)[-1:]) not in seen:
                    seen.add(title)
                    user.settle()
                    yield f"{tab} {page}"
    session.set_option(options.TAB, "compare")
    for focus in [*([key] for key in models), models[:2]]:
        session.set_option(options.FOCUS, focus)
        user.settle()
        yield f"focus {' '.join(focus)}"
    user.press(Qt.Key.Key_L, CTRL)
    assert user.window.presenter.enlarger.figure
    yield "enlarged"


@pytest.mark.parametrize(
    ("data", "screen", "least"),
    [("moons", (1366, 768), 16), ("wave", (1920, 1080), 22), ("penguins", (1024, 768), 14)],
)
def test_every_page_has_large_type_and_mostly_plots(open_window, data, screen, least):
    user = open_window(Experiment(named_source(data)).changed(**SMALL))
    present(user, *screen)
    faults, count = [], 0
    for name in views(user):
        texts = all_written(user)
        count += len(texts)
        faults += [f"{name}: {text!r} at {size:.1f}" for text, size in texts if size < least - 0.01][:3]
        if figures_in(user.view) and share_of(user, (Plot, TreeDiagram)) and (share := share_of(user)) < 0.7:
            faults.append(f"{name}: plots take {share:.1%}")
        needed = user.window.workspace.layout().minimumSize()
        if needed.width() > screen[0] or needed.height() > screen[1]:
            faults.append(f"{name}: needs {needed.toTuple()}")
    assert count > 1000
    assert not faults, "\n".join(faults)


def test_the_measure_sees_what_a_painter_shrinks(open_window):
    user = open_window(Experiment(**SMALL), "rounds")
    diagram = user.find("Tree diagram")
    before = min(size for _, size in written(diagram))
    diagram.zoom(0.5)
    assert min(size for _, size in written(diagram)) == pytest.approx(before / 2, rel=0.01)
    assert share_of(user) < 0.7


def test_another_screen_lays_the_window_out_again(open_window):
    user = open_window(Experiment(**SMALL))
    user.press(Qt.Key.Key_1)
    user.press(Qt.Key.Key_L, CTRL)
    for screen, least in (((1920, 1080), 23), ((1366, 768), 16)):
        present(user, *screen)
        assert min(size for _, size in all_written(user)) == least
        assert user.window.presenter.enlarger.figure.name == "AdaBoost map"


def test_what_is_left_out_is_one_key_away(open_window):
    user = open_window(Experiment(**SMALL))
    present(user, 1366, 768)
    assert not user.view.verdict.isVisible()
    assert user.view.headline.text() == user.view.frame.comparison.verdict.headline
    user.session.set_option(options.ENLARGED, name := user.view.alpha.plot.accessibleName())
    user.settle()
    assert user.find(name).width() > 1200
    user.press(Qt.Key.Key_Escape)
    assert user.press(Qt.Key.Key_M).verdict.isVisible()
    assert min(size for _, size in all_written(user)) == 16
    user.click("Show all controls")
    assert user.find("Noise").isVisible()
    assert user.find("Learning rate").isVisible()
    user.click("Show all controls")
    assert not user.find("Noise").isVisible()
    assert user.find("Learning rate").isVisible()


def test_a_lessons_step_lies_under_the_plots_and_its_answer_beside_them(user):
    present(user, 1366, 768)
    runner = user.window.lesson_runner
    runner.start(lesson := course()[1].lessons[0], 1)
    user.settle()
    pane = user.window.lesson_sidebar.pane
    assert share_of(user) >= 0.7
    for label, text in (
        (pane.words, runner.narrator.narration.say),
        (pane.finding.result, runner.narrator.narration.result),
    ):
        assert (label.isVisible(), label.text()) == (True, text)
        assert label.height() >= label.heightForWidth(label.width())
    user.click("Show all controls")
    assert pane.isAncestorOf(pane.words)
    user.click("Show all controls")
    for _ in lesson.steps:
        assert not pane.isVisible()
        user.click("Next step")
    assert lesson.answer in pane.words.text()
    assert (pane.isVisible(), pane.band.isVisible()) == (True, False)
    user.press(Qt.Key.Key_PageUp)
    user.click("Leave")
    assert share_of(user) >= 0.7


@pytest.mark.parametrize(
    ("chapter", "number"), [(1, 1), (1, 2), (1, 6), (1, 7), (3, 8), (4, 1), (5, 1), (5, 2), (6, 6)]
)
def test_the_wordiest_lessons_leave_most_of_the_screen_to_the_plots(user, chapter, number):
    present(user, 1366, 768)
    runner = user.window.lesson_runner
    runner.start(lesson := course()[chapter - 1].lessons[number - 1], 0)
    for _ in lesson.steps:
        runner.turn(1)
        user.settle()
        user.window.lesson_sidebar.pane.spotlight.follow()
        user.settle()
        assert share_of(user) >= 0.7, runner.page
        titles = [card.title for card in user.view.findChildren(Card) if card.title.isVisible()]
        assert [title.shortened() for title in titles] == [title.text() for title in titles]
        for title in titles:
            neighbours = (each for each in in_sight(user) if each.parent() is title.parent())
            assert [each for each in neighbours if each.geometry().intersects(title.geometry())] == [title]
        pane = user.window.lesson_sidebar.pane
        words, finding = pane.words, pane.finding
        needed = max(part.heightForWidth(part.width()) for part in (words, finding))
        assert needed <= words.height()
        assert words.height() == needed or user.window.workspace.panel.dock.isVisible()


def test_a_ring_that_moves_leaves_nothing_on_the_plots(user):
    user.window.lesson_runner.start(course()[1].lessons[0], 1)
    user.settle()
    spotlight, window = user.window.lesson_sidebar.pane.spotlight, user.window
    spotlight.follow()
    window.resize(1500, 860)
    user.settle()
    spotlight.follow()
    user.settle()
    on_screen = window.screen().grabWindow(window.winId()).toImage()
    afresh = window.grab().toImage()
    (ring,) = spotlight.rings
    x, heights = ring.center().x(), range(ring.top() + 6, ring.bottom() - 6)
    assert [on_screen.pixel(x, y) for y in heights] == [afresh.pixel(x, y) for y in heights]


def test_the_forest_in_focus_brings_bagging_and_the_race_along(open_window):
    user = open_window(Experiment(**SMALL))
    present(user, 1366, 768)
    user.press(Qt.Key.Key_3)
    assert user.find("Use Bagging").isVisible()
    assert user.find("Race").isVisible()
    user.click("Race")
    for part in (user.view.side, user.view.verdict):
        part.parentWidget().show()  # as a lesson does when it points at the verdict
    assert 1366 / 5 < user.settle().verdict.width() < 1366 / 3
