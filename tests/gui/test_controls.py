import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from engine import GradientBoosting
from engine.data.previews import named_source
from engine.display.options import THEME
from engine.experiment import Experiment
from engine.settings import SETTINGS, Number
from gui.controls.setting_controls import SliderStops

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.mark.parametrize(
    "name", [name for name, each in SETTINGS.items() if type(each) is Number and each.section]
)
def test_a_slider_starts_at_its_lowest_value_and_stops_only_at_valid_ones(name):
    setting = SETTINGS[name]
    values = SliderStops(setting).values
    assert values[0] == setting.low
    assert all(setting.low <= value <= setting.high for value in values if value is not None)


def model(user, key):
    return user.view.frame.comparison.models[key].fit.model


@pytest.mark.parametrize(
    ("name", "key", "field", "low", "high"),
    [
        ("Learning rate", "adaboost", "learning_rate", 0.001, 1),
        ("Iterations", "gradient_boosting", "iterations", 1, 10_000),
        ("Boosting tree depth", "gradient_boosting", "depth", 1, 10),
        ("Forest size", "random_forest", "size", 1, 2_000),
        ("Forest tree depth", "random_forest", "depth", 1, None),
    ],
)
def test_each_main_slider_reaches_the_engine_at_both_ends(user, name, key, field, low, high):
    slider = user.find(name, QSlider)
    for position, expected in ((slider.minimum(), low), (slider.maximum(), high)):
        slider.setValue(position)
        assert user.window.property("busy")
        user.settle()
        assert getattr(model(user, key), field) == expected


def test_every_folded_control_reaches_the_engine(user):
    for name, text, key, field, value in [
        ("Subsample", "50", "gradient_boosting", "subsample", 0.5),
        ("Boosting minimum leaf", "7", "adaboost", "min_leaf", 7),
        ("Features per split", "2", "random_forest", "features_per_split", 2),
        ("Features per split", "auto", "random_forest", "features_per_split", None),
        ("Forest minimum leaf", "4", "random_forest", "min_leaf", 4),
        ("Learning rate", "0,037", "gradient_boosting", "learning_rate", 0.037),
        ("Iterations", "1,200", "adaboost", "iterations", 1200),
    ]:
        user.type(name, text)
        assert getattr(model(user, key), field) == value
    for name, text, key, field, value in [
        ("Loss", "exponential", "gradient_boosting", "loss", "exponential"),
        ("Start from", "zero", "gradient_boosting", "start", "zero"),
        ("AdaBoost learner", "random stumps", "adaboost", "learner", "random_stump"),
        ("Combine", "votes", "random_forest", "voting", "votes"),
    ]:
        user.pick(name, text)
        assert getattr(model(user, key), field) == value


@pytest.mark.parametrize(
    ("name", "text"), [("Learning rate", "5"), ("Iterations", "many"), ("Features per split", "3")]
)
def test_a_bad_typed_value_is_explained_and_changes_nothing(user, name, text):
    user.type(name, text)
    assert user.session.experiment == Experiment()
    assert user.window.notice.label.text().startswith(name)
    assert user.find(f"{name} value").text() != text


def test_a_drag_redraws_on_the_way_holds_the_scale_and_is_one_undo_step(user):
    slider, curves = user.find("Learning rate", QSlider), user.view.cards["gradient_boosting"].curves
    scale, seen = curves.ranges, set()
    QTest.mousePress(slider, LEFT, pos=slider.handle_centre().toPoint())
    for x in range(20, slider.width(), 25):
        QTest.mouseMove(slider, QPoint(x, 8))
        seen.add(user.settle().frame.comparison.experiment.learning_rate)
        assert curves.ranges == scale
    QTest.mouseRelease(slider, LEFT)
    assert len(seen) >= 7
    last = user.session.experiment

    user.press(Qt.Key.Key_Z, CONTROL)
    assert user.view.frame.comparison.experiment == Experiment()
    assert user.find("Learning rate value").text() == "0.1"
    user.press(Qt.Key.Key_Z, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert user.view.frame.comparison.experiment == last
    user.press(Qt.Key.Key_R, CONTROL)
    assert user.view.frame.comparison.experiment == Experiment()


def test_a_burst_of_moves_ends_on_the_last_value(user):
    user.type("Iterations", "3000")
    slider = user.find("Learning rate", QSlider)
    for position in range(slider.maximum(), 100, -9):
        slider.setValue(position)
    comparison = user.settle().frame.comparison
    fresh = GradientBoosting(user.session.experiment.learning_rate, 3000).fit(
        comparison.split.train, comparison.split.validation
    )
    assert (
        user.view.cards["gradient_boosting"].curves.spec.strokes[-1].y.tolist()
        == fresh.curve().validation.tolist()
    )


def test_an_arrow_key_always_changes_a_focused_slider(user):
    user.type("Iterations", "1")
    user.find("Iterations", QSlider).setFocus()
    for expected in (2, 3, 4):
        user.press(Qt.Key.Key_Right)
        assert user.session.experiment.iterations == expected


def test_controls_that_do_not_apply_are_disabled_and_say_why(user):
    user.click("Concrete strength")
    for name in ("Noise", "Training cases", "Combine"):
        control = user.find(name)
        assert not control.isEnabled()
        assert control.parent().toolTip()
    assert user.find("Training cases value").text() == "618"
    assert user.find("Features per split value").text() == "auto (2)"


def test_switching_data_drops_only_the_settings_that_no_longer_suit(open_window):
    user = open_window(
        Experiment(named_source("spheres"), loss="exponential", metric="brier", features_per_split=5, depth=2)
    )
    user.click("Wave")
    assert user.session.experiment == Experiment(named_source("wave"), depth=2)


def test_new_sample_changes_the_training_cases_alone(user):
    before = user.session.split
    after = user.click("New sample").frame.comparison.split
    assert (after.train.X != before.train.X).all()
    assert (after.validation.X == before.validation.X).all()


def test_the_timeline_steps_and_plays_without_refitting(user):
    runs = [result.fit.run for result in user.view.frame.comparison.models.values()]
    for key, position in ((Qt.Key.Key_Left, 299), (Qt.Key.Key_Home, 0), (Qt.Key.Key_Right, 1)):
        assert user.press(key).frame.comparison.position == position
    user.press(Qt.Key.Key_Space)
    user.wait_until(lambda: user.session.position >= 2)
    user.click("Play or pause")
    assert not user.window.workspace.timeline.is_playing
    user.find("Timeline", QSlider).setValue(250)
    results = user.settle().frame.comparison.models.values()
    assert [len(result.shown) for result in results] == [250, 250, 200]
    assert [result.fit.run for result in results] == runs


def test_stop_early_waits_under_more_until_it_is_needed(user):
    box = user.find("Stop early")
    assert not box.isVisible()
    user.click("More boosting settings")
    place = box.mapTo(user.window, box.rect().topLeft())
    user.click(box)
    assert user.session.experiment.stop_early
    assert (box.isVisible(), box.mapTo(user.window, box.rect().topLeft())) == (True, place)
    user.click("More boosting settings")
    user.click("Palmer penguins")
    assert box.isVisible()


@pytest.mark.parametrize("name", ["Learning rate", "Iterations", "Spiral"])
def test_stop_early_comes_out_with_the_first_change_above_it(user, name):
    user.type("Boosting tree depth", "2")
    assert not user.find("Stop early").isVisible()
    if name == "Spiral":
        user.click(name)
    else:
        user.type(name, "1")
    assert user.find("Stop early").isVisible()


def test_a_table_shows_its_own_defaults_and_reset_returns_to_them(user):
    def shown():
        fields = [user.find(f"{name} value").text() for name in ("L2 penalty", "Boosting features per split")]
        return user.find("Stop early").isChecked(), user.find("Splits").currentText(), *fields

    assert shown() == (False, "gradient", "–", "all (2)")
    assert "Only Newton splits" in user.find("L2 penalty").parent().toolTip()
    user.click("Concrete strength")
    assert shown() == (True, "Newton", "3", "3")
    user.click("Stop early")
    user.pick("Splits", "gradient")
    assert shown() == (False, "gradient", "–", "3")
    user.press(Qt.Key.Key_R, CONTROL)
    assert shown() == (True, "Newton", "3", "3")


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("L2 penalty", "l2", [0, 0.01, 1_000]),
        ("Boosting features per split", "features_per_split", [1, 2, None]),
    ],
)
def test_the_penalty_starts_at_zero_and_the_features_end_at_all(open_window, name, field, values):
    user = open_window(Experiment(named_source("concrete"), iterations=5, forest_size=5))
    slider = user.find(name, QSlider)
    for position, value in zip(
        (slider.minimum(), slider.minimum() + 1, slider.maximum()), values, strict=True
    ):
        slider.setValue(position)
        user.settle()
        assert (getattr(model(user, "gradient_boosting"), field), slider.value()) == (value, position)


def test_one_feature_and_random_stumps_leave_nothing_to_set(open_window):
    user = open_window(Experiment(learner="random_stump", adaboost_depth=2))
    assert "stumps" in user.find("AdaBoost tree depth").parent().toolTip()
    assert not user.find("AdaBoost tree depth").isEnabled()
    user.click("Wave")
    assert "only one feature" in user.find("Boosting features per split").parent().toolTip()
    assert not user.find("Boosting features per split").isEnabled()


def test_a_value_that_is_being_typed_is_taken_when_the_window_is_rebuilt(user):
    field = user.find("Iterations value")
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "17")
    user.session.set_option(THEME, "dark")
    user.settle()
    assert model(user, "gradient_boosting").iterations == 17
