import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from engine.data.previews import named_source
from engine.display import options
from engine.evidence.refitting import studies
from engine.evidence.refitting.sweeps import sweep
from engine.experiment import Experiment

SMALL = Experiment(train_size=80, validation_size=200, iterations=30, forest_size=20)


@pytest.fixture
def user(open_window):
    return open_window(SMALL, "tuning")


def test_the_map_shows_the_engines_numbers_and_the_current_setting(user):
    plot, expected = user.find("Learning rate map"), sweep(SMALL, "gradient_boosting", "learning_rate")
    assert np.array_equal(plot.heat.scores, expected.scores)
    assert np.array_equal(plot.heat.outlined, expected.level)
    assert plot.heat.current == pytest.approx((expected.counts.index(30), expected.values.index(0.1)))
    assert len(plot.heat.valley) == 20
    assert plot.describe(6, 19)[:2] == [
        "rate 1 and 10 rounds",
        f"validation error rate  {expected.scores[19, 6]:.2%}",
    ]
    picture, (row, column) = plot.viewport().grab().toImage(), expected.best
    best, worst = (
        QColor(picture.pixel(plot.widget_point(*at).toPoint())) for at in ((column + 0.3, row + 0.3), (0, 0))
    )
    assert best.lightness() < worst.lightness()


def test_a_click_or_a_drag_sets_both_sliders_in_one_undo_step_and_keeps_the_map(user):
    card = user.view.pages.chosen.cards[0]
    curves = card.sweep.curves
    user.drag(card.plot, (3, 3), (5, 8), (6, 19))
    assert user.session.experiment == SMALL.picked("gradient_boosting", 420, learning_rate=1.0, iterations=10)
    assert all(new is old for new, old in zip(card.sweep.curves, curves, strict=True))
    user.session.undo()
    assert (user.session.experiment, user.session.can_undo) == (SMALL, False)


def test_the_keyboard_picks_a_cell(user):
    user.click("Forest maps page")
    user.find("Forest depth map").setFocus(Qt.FocusReason.TabFocusReason)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return):
        user.press(key)
    cells = user.view.pages.chosen.cards[0].sweep.scores.size
    assert user.session.experiment == SMALL.picked("random_forest", cells, forest_depth=16, forest_size=30)


def test_either_booster_can_be_tuned_on_classes_and_on_a_number(user):
    assert user.view.model.currentText() == "Gradient boosting"
    assert user.pick("Booster to tune", "AdaBoost").pages.chosen.cards[1].sweep.model.key == "adaboost"
    sweep = user.click("Wave").pages.chosen.cards[1].sweep
    assert (sweep.model.key, bool((sweep.scores > 0).all())) == ("adaboost", True)


def test_the_switch_plots_rate_times_rounds(user):
    plot = user.find("Learning rate curves")
    assert [line.x[-1] for line in plot.spec.strokes] == [1000] * 4
    user.session.set_option(options.TUNING_RATE_TIMES_ROUNDS, True)
    user.settle()
    assert [line.x[-1] for line in plot.spec.strokes] == pytest.approx([10, 30, 100, 1000])
    assert plot.x_axis.name == "rate × rounds"


def test_stop_keeps_the_rows_so_far_and_resume_finishes(user, monkeypatch):
    monkeypatch.setattr(studies, "_SECONDS_PER_TURN", 0)
    view, card = user.view, user.view.pages.chosen.cards[1]
    user.session.set_option(options.TUNING_ROUNDS, 3_000)
    user.wait_until(view.stop_button.isEnabled)
    user.click("Stop tuning")
    assert view.status.text().startswith("Stopped at")
    assert np.isnan(card.sweep.scores).any()
    user.session.set_option(options.TUNING_ROUNDS, 100)
    assert user.settle().stop_button.text() == "Resume"
    user.click("Resume tuning")
    assert np.isfinite(card.sweep.scores).all()
    assert (view.status.text(), view.stop_button.isEnabled()) == ("", False)


def test_leaving_the_tab_abandons_the_work(user, monkeypatch):
    monkeypatch.setattr(studies, "_SECONDS_PER_TURN", 0)
    view = user.view
    user.session.set_option(options.TUNING_ROUNDS, 10_000)
    user.wait_until(view.stop_button.isEnabled)
    user.session.set_option(options.TAB, "compare")
    user.settle()
    assert view.pages.chosen.cards[1].sweep.progress < 1


def test_a_click_on_a_learning_curve_sets_the_size_of_simulated_data_only(user):
    user.click("Training size page")
    plot = user.find("Random forest learning curves")
    user.drag(plot, (200, 0.1))
    assert (user.session.experiment.train_size, plot.spec.marks[0].x) == (200, 200)
    user.session.set_source(named_source("concrete"))
    assert all(card.isVisible() for card in user.settle().sizes.values())
    user.drag(plot, (20, 5))
    assert user.session.experiment.train_size == 200


def test_nonsense_options_fall_back_to_the_defaults(user):
    for name, value in {"page": ["x"], "booster": "forest", "rounds": -4, "rate_times_rounds": 3}.items():
        user.session.set_option(options.OPTIONS[f"tuning_{name}"], value)
    shown = user.settle().pages.chosen.cards[0].sweep
    assert (shown.model.key, shown.counts[-1]) == ("gradient_boosting", 1000)
    QTest.mouseClick(user.find("Boosting maps page"), Qt.MouseButton.LeftButton)
    assert user.find("Boosting maps page").isChecked()


def test_under_stop_early_the_ring_is_at_the_stop_and_a_click_cuts_no_other_booster(open_window):
    experiment = SMALL.changed(stop_early=True, iterations=100, learning_rate=0.3)
    user = open_window(experiment)
    stops = {key: len(result.shown) for key, result in user.view.frame.comparison.models.items()}
    user.session.set_option(options.TUNING_ROUNDS, 100)
    user.session.set_option(options.TAB, "tuning")
    card = user.settle().pages.chosen.cards[0]
    counts, row = card.sweep.counts, card.sweep.values.index(0.3)
    assert stops["gradient_boosting"] < 50
    stop = np.interp(np.log(stops["gradient_boosting"]), np.log(counts), range(len(counts)))
    assert card.plot.heat.current == pytest.approx((stop, row))

    user.drag(card.plot, (0, row))
    assert card.plot.heat.current == (0, row)
    user.session.set_option(options.TAB, "compare")
    results = user.settle().frame.comparison.models
    assert results["gradient_boosting"].validation_score == card.sweep.scores[row, 0]
    assert len(results["adaboost"].shown) == stops["adaboost"] > counts[0]


def test_learning_curves_stop_early_as_compare_does(open_window):
    settings = {"learning_rate": 1, "iterations": 30, "forest_size": 20, "metric": "log_loss"}
    user = open_window(Experiment(named_source("breast_cancer")).changed(**settings))
    judged = user.view.frame.comparison.models
    assert len(judged["gradient_boosting"].shown) < 30
    user.session.set_option(options.TAB, "tuning")
    cards = user.click("Training size page").sizes
    for key, scores in user.view.frame.result.validation.items():
        assert scores[-1] == pytest.approx(judged[key].validation_score)
    assert cards["adaboost"].caption.text().startswith("Stopped early at each size")
    assert cards["random_forest"].caption.text().startswith("20 trees")
