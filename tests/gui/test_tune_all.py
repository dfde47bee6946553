import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.data.previews import named_source
from engine.display import options
from engine.evidence.choosing.tuning import last_search, search_settings, tune
from engine.experiment import Experiment
from gui.export.offscreen_tab import session_of
from gui.plots import Annotation, Mark
from gui.state import tuner
from gui.views import make_view
from tests.engine.evidence.test_stopping_and_tuning import source_of, table_of

SMALL = Experiment(train_size=80, validation_size=200, iterations=30, forest_size=20)


@pytest.fixture
def user(open_window):
    return open_window(SMALL)


def parts(view, kind, key="gradient_boosting"):
    return [part for part in view.pages.chosen.cards[key].plot.spec.parts if isinstance(part, kind)]


@pytest.fixture
def may_finish():
    return threading.Event()


@pytest.fixture
def searching(user, may_finish, monkeypatch):
    """The first trials are on show, and the search gets no further until it `may_finish`."""
    is_held = threading.Event()

    def held_search(lab, experiment):
        for search in search_settings(lab, experiment):
            yield search
            while search.best and not may_finish.wait(0.005):
                is_held.set()
                yield search

    monkeypatch.setattr(tuner, "search_settings", held_search)
    user.window.menus.actions["Tune all"].trigger()
    user.wait_until(lambda: is_held.is_set() and len(parts(user.view, Mark)) == 1)
    return user


def test_it_draws_every_trial_and_moves_the_sliders_in_one_undo_step(user):
    view = user.press(Qt.Key.Key_T, Qt.KeyboardModifier.ControlModifier)
    tuned, search = user.session.experiment, last_search(user.session.split)
    assert tuned == tune(SMALL) != SMALL
    for key, trials in search.trials.items():
        marks, texts = parts(view, Mark, key), [part.text for part in parts(view, Annotation, key)]
        assert [mark.x for mark in marks] == [trial.score for trial in trials]
        assert [mark.x for mark in marks if not mark.is_hollow] == [min(mark.x for mark in marks)]
        assert texts[::2] == [trial.description for trial in trials]
    assert view.note.text().startswith("Scored on 5 folds of the training rows")
    said = user.window.notice.label.text()
    assert f"AdaBoost gets ν {tuned.adaboost_rate:g}, tree depth {tuned.adaboost_depth};" in said
    assert user.find("Iterations value").text() == "400"
    assert user.find("Stop early").isChecked()

    user.session.undo()
    assert (user.session.experiment, user.session.can_undo) == (SMALL, False)
    assert user.settle().use_button.isVisible()
    assert not user.window.notice.isVisible()


def test_stopping_moves_nothing_and_offers_the_best_so_far(searching):
    view = searching.click("Stop the search")
    assert searching.session.experiment == SMALL
    assert view.note.text().startswith("Stopped before the end.")
    changes = view.frame.result.changes
    searching.click("Use the best")
    assert searching.session.experiment == SMALL.changed(**changes) != SMALL
    assert not view.use_button.isVisible()


@pytest.mark.parametrize(
    "changed",
    [SMALL.changed(min_leaf=9), SMALL.changed(train_draw=1), SMALL.with_source(named_source("wave"))],
)
def test_a_change_ends_the_search_and_nothing_stale_is_applied_or_offered(searching, may_finish, changed):
    searching.session.set_experiment(changed)
    view = searching.settle()
    assert searching.session.experiment == changed
    assert searching.window.notice.label.text().startswith("Tuning was stopped")
    assert not view.use_button.isVisible()
    assert bool(parts(view, Mark)) == (changed.min_leaf == 9)  # trials on other cases are not shown
    may_finish.set()
    QTest.mouseClick(searching.window.notice.buttons["Tune again"], Qt.MouseButton.LeftButton)
    searching.settle()
    assert searching.session.experiment == tune(changed)


def test_it_outlives_another_metric_tab_and_theme(searching, may_finish):
    searching.session.change(metric="brier")
    searching.session.set_option(options.TAB, "compare")
    searching.session.set_option(options.THEME, "dark")
    may_finish.set()
    searching.settle()
    assert searching.session.experiment == tune(SMALL).changed(metric="brier")


def test_tuning_twice_goes_on_from_the_first_choice(open_window):
    experiment = SMALL.with_source(named_source("wave"))
    user = open_window(experiment)
    user.window.tuner.start()
    user.settle()
    assert user.click("Tune all").frame.experiment == tune(tune(experiment))


def test_too_few_cases_are_told_so(open_window):
    tiny = Experiment(source_of(table_of(12)))
    user = open_window(tiny, "tuning")
    view = user.click("Tune all")
    assert "training cases are too few to tune on" in user.window.notice.label.text()
    assert (user.session.experiment, view.tune_button.text()) == (tiny, "Tune all")


def test_an_export_has_the_trials_that_are_on_show(user):
    user.window.tuner.start()
    shown = [mark.x for mark in parts(user.settle(), Mark)]
    view = make_view("tuning", session := session_of(user.session.snapshot()))
    *_, (_, frame) = view.job_in(user.window.lab.fork())()
    view.show_result(frame)
    assert [mark.x for mark in parts(view, Mark)] == shown != []
    assert session.experiment == user.session.experiment
