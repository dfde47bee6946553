import pytest
from PySide6.QtWidgets import QSlider

from engine.data.previews import named_source
from engine.display import options
from engine.experiment import Experiment
from gui.state.restoring import restore

SMALL = Experiment(train_size=80, validation_size=200, iterations=30, forest_size=20, learning_rate=0.2)


@pytest.fixture
def user(open_window):
    user = open_window(SMALL)
    user.click("More boosting settings")
    return user


def boosters(user):
    """The rate and depth of AdaBoost, and of gradient boosting."""
    models = [result.fit.model for result in user.settle().frame.comparison.models.values()]
    return [(model.learning_rate, model.depth) for model in models if model.is_boosted]


def labels(user):
    controls = user.window.workspace.panel.controls
    names = ("learning_rate", "depth", "adaboost_rate", "adaboost_depth")
    return [controls[name].label.text() for name in names if controls[name].isVisible()]


def test_unlinking_starts_from_the_shared_values_and_linking_returns_to_them(user):
    assert labels(user) == ["Learning rate", "Tree depth"]
    user.click("Unlink AdaBoost")
    assert boosters(user) == [(0.2, 3), (0.2, 3)]
    assert labels(user) == ["Gradient boosting ν", "Gradient boosting depth", "AdaBoost ν", "AdaBoost depth"]
    user.type("Learning rate", "0.05")
    user.find("AdaBoost tree depth", QSlider).setValue(2)
    assert boosters(user) == [(0.2, 2), (0.05, 3)]
    user.click("Link AdaBoost")
    assert boosters(user) == [(0.05, 3), (0.05, 3)]
    assert labels(user) == ["Learning rate", "Tree depth"]


def test_the_textbooks_is_one_click_and_one_undo_step(user):
    user.pick("AdaBoost learner", "random stumps")
    before = user.session.experiment
    user.click("Textbook AdaBoost")
    assert user.session.experiment == SMALL.changed(adaboost_rate=1, adaboost_depth=1)
    assert user.find("Textbook AdaBoost").isChecked()
    user.session.undo()
    assert user.session.experiment == before


def test_its_values_show_while_folded_and_its_sliders_go_with_the_shared_ones(open_window):
    user = open_window(SMALL.changed(adaboost_rate=0.5))
    reminder = user.find("AdaBoost's own settings")
    assert (reminder.isVisible(), reminder.text()) == (True, "AdaBoost ν 0.5, depth 3")
    user.click(reminder)
    assert labels(user) == ["Gradient boosting ν", "Tree depth", "AdaBoost ν", "AdaBoost depth"]
    assert user.find("AdaBoost tree depth value").text() == "linked (3)"
    user.session.set_option(options.CONTROLS, ["learning_rate"])
    assert labels(user) == ["Gradient boosting ν", "AdaBoost ν"]


def test_adaboost_stays_unlinked_for_a_number(user):
    user.click("Textbook AdaBoost")
    unlinked = labels(user)
    assert user.click("Wave").frame.fits["adaboost"].model.depth == 1
    assert labels(user) == unlinked


def test_a_map_marks_and_moves_the_sliders_of_its_own_model(user):
    user.click("Textbook AdaBoost")
    user.session.set_option(options.TUNING_ROUNDS, 100)
    user.session.set_option(options.TUNING_BOOSTER, "adaboost")
    user.session.set_option(options.TAB, "tuning")
    card = user.settle().pages.chosen.cards[1]
    assert card.plot.heat.current[1] == card.sweep.values.index(1)
    user.drag(card.plot, (6, 4))
    assert (user.session.experiment.adaboost_depth, user.session.experiment.depth) == (5, 3)


@pytest.mark.parametrize(("pinned", "present"), [("Textbook", "Link"), (None, "Textbook")])
def test_a_restored_pin_is_the_pinned_model_and_leaves_the_other_booster(user, pinned, present):
    if pinned:
        user.click(f"{pinned} AdaBoost")
    user.session.pin("adaboost")
    expected = boosters(user)[0]
    user.click(f"{present} AdaBoost")
    user.type("Learning rate", "0.03")
    restore(user.session, user.session.ledger.pins[0])
    assert boosters(user) == [expected, (0.03, 3)]


@pytest.mark.parametrize("name", ["moons", "penguins"])
def test_the_folded_panel_needs_no_scrolling(open_window, name):
    user = open_window(Experiment(named_source(name), iterations=5, adaboost_rate=0.0015, adaboost_depth=10))
    panel = user.window.workspace.panel
    assert user.window.size().toTuple() == (1366, 768)
    assert (panel.verticalScrollBar().maximum(), panel.horizontalScrollBar().maximum()) == (0, 0)
