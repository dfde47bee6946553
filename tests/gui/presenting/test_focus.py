"""Focus, hiding and revealing, ghosts, and the enlarged plot as part of the view."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QSlider, QWidget

from engine.data.previews import named_source
from engine.display import options
from engine.ensembles import MODELS
from engine.experiment import Experiment
from gui.lessons.spotlight import Spotlight
from gui.plots import LineChart
from gui.plots.chart_parts import Ghost
from gui.widgets.figure import figures_in

Key, CTRL, ALT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
SMALL = Experiment(train_size=60, validation_size=100, iterations=20, forest_size=12)
ALPHA = "AdaBoost's alpha against weighted error"


@pytest.fixture
def user(open_window):
    return open_window(SMALL)


def plots(user):
    return {figure.name for figure in figures_in(user.view) if figure.widget.isVisible()}


def sliders(user):
    names = (each.accessibleName() for each in user.window.findChildren(QSlider) if each.isVisible())
    return set(names) - {"Timeline", "Training cases", "Noise"}


def ghosts(user, key="gradient_boosting"):
    return [part.stroke.y for part in user.view.cards[key].curves.spec.backdrop if isinstance(part, Ghost)]


def test_a_key_gives_one_model_the_tab_and_escape_gives_it_back(user):
    before = {figure.name: figure.widget.geometry() for figure in figures_in(user.view)}, sliders(user)
    user.press(Key.Key_1)
    assert plots(user) == {"AdaBoost map", "AdaBoost curves", ALPHA}
    assert sliders(user) == {"Learning rate", "Iterations", "Boosting tree depth"}
    assert user.find("Stop early").isVisible()
    fit = user.view.frame.comparison.models["adaboost"].fit
    user.drag(user.view.alpha.plot, (fit.epsilon[0], fit.alpha[0]))
    assert user.session.position == len(user.view.frame.fits["adaboost"]) == 1
    assert user.find("AdaBoost curves").spec.fade_from == 1
    user.press(Key.Key_Escape)
    assert (
        {figure.name: figure.widget.geometry() for figure in figures_in(user.view)},
        sliders(user),
    ) == before


def test_a_click_focuses_and_a_second_model_stands_beside(user):
    title = user.view.cards["random_forest"].title
    place = title.mapTo(user.window, QPoint(9, 9))
    QTest.mouseClick(user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert plots(user) == {"Random forest map", "Random forest curves"}
    assert sliders(user) == {"Forest size", "Forest tree depth"}
    assert not user.find("Stop early").isVisible()
    user.pick("Model to set beside it", "beside Gradient boosting")
    assert len(plots(user)) == 4
    user.press(Key.Key_1, ALT)
    assert user.session.option(options.FOCUS) == ["random_forest", "adaboost"]
    user.click("All models")
    assert len(plots(user)) == 8


@pytest.mark.parametrize("is_presenting", [False, True])
@pytest.mark.parametrize("changes", [{}, {"adaboost_rate": 1.0, "adaboost_depth": 1}, {"adaboost_depth": 2}])
def test_the_sliders_on_show_are_those_that_move_the_model(open_window, changes, is_presenting):
    user = open_window(experiment := SMALL.changed(**changes))
    if is_presenting:
        user.press(Key.Key_F5)
    controls = user.window.workspace.panel.controls
    main = "learning_rate", "depth", "iterations", "forest_size", "forest_depth", *changes
    for number, key in enumerate(MODELS):
        user.press(Key(Key.Key_1 + number))
        moving = {
            name
            for name in main
            if experiment.changed(**{name: 0.5 if "rate" in name else 7}).models[key]
            != experiment.models[key]
        }
        assert {name for name in (*main, "adaboost_rate") if controls[name].isVisible()} == moving


def seen(user):
    """The tab's pixels, and all that a pointer could find on it."""
    charts = [chart for chart in user.view.findChildren(LineChart) if chart.isVisible()]
    hovers = [chart.describe(x, 0.1) for chart in charts for x in range(1, 21)]
    words = [(each.text(), each.toolTip()) for each in user.view.findChildren(QLabel) if each.isVisible()]
    return user.view.grab().toImage(), hovers, words


@pytest.mark.parametrize(
    ("tab", "page"),
    [
        ("compare", ""),
        *(("tree", page) for page in ("grow", "prune", "samples")),
        ("tuning", "size"),
        ("bias_variance", "parts"),
        ("evidence", "candidates"),
        ("evidence", "threshold"),
    ],
)
def test_hidden_validation_cases_leave_no_trace_on_any_tab(open_window, tab, page):
    user = open_window(SMALL.changed(stop_early=True))
    user.session.pin()
    user.press(Key.Key_V)
    user.session.options |= {f"{tab}_page": page, "bias_variance_samples": 10, "tree_step": 4}
    user.session.set_option(options.TAB, tab)
    user.settle()
    before = seen(user)
    user.session.change(validation_draw=1)
    user.settle()
    assert seen(user) == before
    user.click("Reveal")
    assert seen(user) != before
    assert not user.find("Reveal").isVisible()


def test_only_training_shows_until_validation_is_revealed(open_window):
    user = open_window(SMALL.changed(stop_early=True))
    before = seen(user)
    user.press(Key.Key_V)
    for card in user.view.cards.values():
        assert [line.label for line in card.curves.plotted_lines()] == ["training"]
        assert (card.score.text(), card.curves.spec.fade_from, card.curves.spec.labels.callouts) == (
            "?",
            None,
            [],
        )
    user.press(Key.Key_V)
    assert seen(user) == before


def test_the_verdict_and_the_truth_are_hidden_apart(user):
    verdict, chart = user.view.verdict.headline.text(), user.find("AdaBoost curves")
    user.press(Key.Key_W)
    assert verdict not in str(seen(user)[2])
    assert not user.view.verdict.gaps.isVisible()
    assert user.view.cards["adaboost"].score.text() == "?"
    assert "validation" in [line.label for line in chart.plotted_lines()]
    assert user.press(Key.Key_W).verdict.headline.text() == verdict

    user.session.set_option(options.FLIPPED_LABELS, True)
    scene = user.press(Key.Key_T).frame.scene
    assert not scene.true_boundary
    assert not scene.alterations()
    assert "Bayes" not in str(seen(user)[1])
    scene = user.press(Key.Key_T).frame.scene
    assert scene.true_boundary
    assert scene.alterations()
    assert "Bayes" in str(seen(user)[1])


def test_typing_in_the_scorecard_is_no_shortcut(open_window):
    user = open_window(SMALL, "evidence")
    user.click("Scorecard page")
    grid = user.find("Scorecard")
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(1, 1))
    user.press(Key.Key_1)
    assert QApplication.focusWidget().text() == "1"
    assert user.session.option(options.TAB) == "evidence"


def test_a_drag_leaves_one_ghost_of_the_curve_that_it_began_with(user):
    def curve():
        return user.view.frame.comparison.models["gradient_boosting"].curve.validation.copy()

    first, slider = curve(), user.find("Learning rate")
    assert not ghosts(user)
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setValue(slider.value() + 20)
        user.settle()
        np.testing.assert_array_equal(ghosts(user), [first])
    slider.setSliderDown(False)
    user.settle()
    np.testing.assert_array_equal(ghosts(user), [first])
    assert not ghosts(user, "random_forest")
    second = curve()
    user.type("Boosting tree depth", "1")
    np.testing.assert_array_equal(ghosts(user), [second])
    user.session.load(user.session.snapshot())
    user.settle()
    assert not ghosts(user)
    user.type("Iterations", "30")
    assert not ghosts(user)
    user.session.set_source(named_source("xor"))
    user.settle()
    assert not ghosts(user)


def test_a_loaded_view_brings_its_focus_and_enlarged_plot(user):
    plain = user.session.snapshot()
    user.press(Key.Key_2)
    user.press(Key.Key_L, CTRL)
    kept = replace(user.session.snapshot(), experiment=SMALL.with_source(named_source("wave")))
    for snapshot, name in ((plain, None), (kept, "Gradient boosting map"), (plain, None)):
        user.session.load(snapshot)
        user.settle()
        figure = user.window.presenter.enlarger.figure
        assert (figure and figure.name, user.session.options) == (name, snapshot.options)


def test_a_lessons_rings_keep_off_an_enlarged_plot_and_are_whole(user):
    spotlight = Spotlight(user.window.workspace)
    spotlight.point_at(["AdaBoost curves", "Learning rate"])
    assert len(spotlight.rings) == 2
    masked = user.window.grab().toImage()
    spotlight.clearMask()
    assert user.window.grab().toImage() == masked
    user.press(Key.Key_L, CTRL)
    (ring,) = spotlight.rings
    assert not ring.intersects(user.window.workspace.stack.geometry())
    user.press(Key.Key_Escape)
    assert len(spotlight.rings) == 2


def test_a_lesson_brings_back_what_presenting_left_out(user):
    user.press(Key.Key_F5)
    spotlight = Spotlight(user.window.workspace)
    assert ALPHA not in plots(user)
    spotlight.point_at([ALPHA, "Learning rate"])
    assert ALPHA in plots(user)
    assert len(spotlight.rings) == 2
    spotlight.point_at([])
    assert ALPHA not in plots(user)


@pytest.mark.parametrize(("ratio", "is_opaque"), [(1.25, False), (2.0, True)])
def test_a_plot_only_claims_to_be_opaque_where_its_edges_are_whole_pixels(
    user, monkeypatch, ratio, is_opaque
):
    monkeypatch.setattr(QWidget, "devicePixelRatioF", lambda _: ratio)
    before = user.window.workspace
    QApplication.sendEvent(user.window, QEvent(QEvent.Type.DevicePixelRatioChange))
    user.wait_until(lambda: user.window.workspace is not before)
    user.settle()
    assert (
        user.find("AdaBoost map").viewport().testAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        == is_opaque
    )
