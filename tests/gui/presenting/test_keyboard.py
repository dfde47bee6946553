"""Walks every page of every tab with the Tab key."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollArea,
    QSlider,
    QTabBar,
    QWidget,
)

from engine.data.previews import named_source
from engine.display.options import OPTIONS, TAB
from engine.experiment import Experiment
from engine.lessons.course import all_lessons
from gui.plots.plot import Plot
from gui.widgets.figure import figure_around, figures_in

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar)
QUICK = {"tuning_rounds": 100, "tuning_trees": 50, "bias_variance_samples": 10}


def is_own_control(widget):
    """Not a part of another control, such as a table's header."""
    parent = widget.parentWidget()
    while parent and not isinstance(parent, CONTROLS):
        parent = parent.parentWidget()
    return isinstance(widget, CONTROLS) and not isinstance(widget, QHeaderView) and not parent


def tab_stops(window):
    window.setFocus()
    stops = []
    while True:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        if QApplication.focusWidget() in stops:
            assert QApplication.focusWidget() is stops[0], f"{stops[-1].accessibleName()} traps the focus"
            return stops
        stops.append(QApplication.focusWidget())


def is_reached(widget, stops):
    group = widget.group() if isinstance(widget, QAbstractButton) else None
    # Arrow keys move within an exclusive group.
    return any(button in stops for button in (group.buttons() if group else [widget]))


def gaps(user):
    shown = [
        widget for widget in user.window.findChildren(QWidget) if widget.isVisible() and widget.isEnabled()
    ]
    figures, stops = figures_in(user.view), tab_stops(user.window)
    wanted = [*filter(is_own_control, shown), *(figure.widget for figure in figures)]
    found = [f"no name: {widget}" for widget in {*wanted, *stops} if not widget.accessibleName()]
    found += [
        f"not reached: {widget.accessibleName() or widget}"
        for widget in wanted
        if not is_reached(widget, stops)
    ]
    for area in shown:
        if isinstance(area, QScrollArea) and not any(
            widget is area or area.isAncestorOf(widget) for widget in stops
        ):
            found += [f"cannot scroll: {area}"] * (area.verticalScrollBar().maximum() > 0)
    plots = (widget for widget in shown if isinstance(widget, Plot))
    found += [f"not declared: {plot.accessibleName()}" for plot in plots if not figure_around(plot)]
    names = [figure.name for figure in figures]
    return found + [f"two plots are called {name}" for name in set(names) if names.count(name) > 1]


def page_options(tab):
    """The options that lead to each of a tab's pages."""
    if f"{tab}_page" not in OPTIONS:
        return [{}, {"edit_open": True}] if tab == "compare" else [{}]
    pages = [{f"{tab}_page": page} for page in OPTIONS[f"{tab}_page"].labels]
    if tab == "rounds":
        return [{"rounds_model": model} | page for model in Experiment().models for page in pages]
    return pages


@pytest.mark.parametrize("dataset", ["moons", "penguins"])
@pytest.mark.parametrize("tab", TAB.labels)
def test_every_control_and_plot_has_a_name_and_is_reached_by_tab(open_window, tab, dataset):
    user = open_window(Experiment(named_source(dataset), train_size=40, iterations=5, forest_size=5))
    user.session.pin()
    for fold in user.window.workspace.panel.folds.values():
        fold.button.click()
    found = []
    for options in page_options(tab):
        for name, value in (QUICK | options | {"tab": tab}).items():
            user.session.set_option(OPTIONS[name], value)
        user.settle()
        found += [f"{options}: {gap}" for gap in gaps(user)]
    assert not found, "\n".join(found)


def test_every_page_of_a_lesson_is_reached_too(user):
    runner = user.window.lesson_runner
    runner.start(all_lessons()[0])
    for _ in range(runner.last_page + 1):
        user.settle()
        assert not gaps(user)
        user.press(Qt.Key.Key_PageDown)
    assert runner.is_open(all_lessons()[1])


def test_the_walk_notices_a_gap(user):
    slider = user.find("Learning rate")
    slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    user.find("Iterations").setAccessibleName("")
    assert sorted(gap.split(":")[0] for gap in gaps(user)) == ["no name", "not reached"]
