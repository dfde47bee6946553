"""What is picked by its validation score in the window reaches the verdict."""

from engine.display.options import TAB
from engine.experiment import Experiment
from gui.views.compare.curves import best_dot
from gui.views.compare.verdict_card import VerdictCard

SMALL = Experiment(train_size=80, validation_size=200, iterations=30, forest_size=20)


def test_a_click_on_a_tuning_map_is_noted_until_a_slider_moves_and_again_after_undo(open_window):
    user = open_window(SMALL, "tuning")
    user.drag(user.find("Learning rate map"), (8, 12), (9, 12))
    user.session.set_option(TAB, "compare")
    notes = user.settle().findChild(VerdictCard).notes
    assert "Gradient boosting was picked among 420 settings" in notes.text()
    user.type("Learning rate", "0.25")
    assert "was picked" not in notes.text()
    user.session.undo()
    user.settle()
    assert "was picked" in notes.text()


def test_a_click_on_a_best_round_dot_is_noted_until_the_validation_cases_change(open_window):
    user = open_window(SMALL.changed(metric="log_loss", learning_rate=0.3))
    curves, notes = user.view.cards["gradient_boosting"].curves, user.view.findChild(VerdictCard).notes
    dot = best_dot(curves.spec)
    user.drag(curves, (dot.x, dot.y), (dot.x, dot.y))
    assert "Gradient boosting was picked among 30 settings" in notes.text()
    user.session.change(validation_draw=1)
    user.settle()
    assert "was picked" not in notes.text()
