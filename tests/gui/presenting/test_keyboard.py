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
from engine.display.options import BIAS_VARIANCE_PAGE, TUNING_PAGE
from engine.experiment import Experiment
from engine.lessons.course import all_lessons
from gui.controls.editing import tools
from gui.presenting.figures import ancestry, figures_in
from gui.views import TABS
from gui.views.data import view as data
from gui.views.evidence import view as evidence
from gui.views.rounds.details import PAGES as ROUNDS_PAGES

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar)
QUICK = {"tuning_rounds": 100, "tuning_trees": 50, "bias_variance_samples": 10}


def is_own_control(widget):
    """Not a part of another control, such as a table's header."""
    is_part = any(isinstance(own, CONTROLS) for own in ancestry(widget.parentWidget()))
    return isinstance(widget, CONTROLS) and not isinstance(widget, QHeaderView) and not is_part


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
    return any(own in stops for own in (group.buttons() if group else [widget]))


def gaps(user):
    shown = [own for own in user.window.findChildren(QWidget) if own.isVisible() and own.isEnabled()]
    wanted, stops = [*filter(is_own_control, shown), *figures_in(user.view)], tab_stops(user.window)
    found = [f"no name: {own}" for own in {*wanted, *stops} if not own.accessibleName()]
    found += [f"not reached: {own.accessibleName() or own}" for own in wanted if not is_reached(own, stops)]
    for area in shown:
        if isinstance(area, QScrollArea) and not any(own is area or area.isAncestorOf(own) for own in stops):
            found += [f"cannot scroll: {area}"] * (area.verticalScrollBar().maximum() > 0)
    names = [own.accessibleName() for own in figures_in(user.view)]
    return found + [f"two plots are called {name}" for name in set(names) if names.count(name) > 1]


def page_options(tab):
    """The options that lead to each of a tab's pages."""
    if tab == "rounds":
        models = ("adaboost", "gradient_boosting", "random_forest")
        return [
            {"rounds_model": model, "rounds_page": page}
            for model in models
            for page, kind in ROUNDS_PAGES.items()
            if model in kind.models
        ]
    if tab == "compare":
        return [{}, {tools.OPEN: True}]
    pages = {
        "tuning": TUNING_PAGE.labels,
        "bias_variance": BIAS_VARIANCE_PAGE.labels,
        "evidence": evidence._PAGES,
        "data": data.PAGES,
    }
    return [{f"{tab}_page": page} for page in pages.get(tab, [""])]


@pytest.mark.parametrize("dataset", ["moons", "penguins"])
@pytest.mark.parametrize("tab", TABS)
def test_every_control_and_plot_has_a_name_and_is_reached_by_tab(open_window, tab, dataset):
    user = open_window(Experiment(named_source(dataset), train_size=40, iterations=5, forest_size=5))
    user.session.pin()
    for fold in user.window.workspace.panel.folds.values():
        fold.button.click()
    found = []
    for options in page_options(tab):
        for name, value in (QUICK | options | {"tab": tab}).items():
            user.session.set_option(name, value)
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
