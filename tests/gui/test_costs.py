"""Costs, set in the panel, reach every map and page."""

import numpy as np
import pytest

from engine import Experiment, named_source
from engine.display import options
from gui.plots.colours import shaded_classes
from gui.plots.map_plot import MapPlot

SMALL = {"iterations": 20, "forest_size": 10, "validation_size": 300}


def set_miss(user, text):
    if not user.find("Cost of a miss").isVisible():
        user.click("More data settings")
    return user.type("Cost of a miss", text)


def painted_classes(plot):
    return shaded_classes(plot.picture(plot.predictions)[0], 2)


def test_maps_and_scores_follow_the_costs_without_a_refit(open_window):
    user = open_window(Experiment(**SMALL))
    user.session.set_option(options.DECISION_BOUNDARY, True)
    before = user.settle().frame.comparison.models["gradient_boosting"]
    edges = user.view.cards["gradient_boosting"].map.boundary
    view = set_miss(user, "9")
    assert view.frame.comparison.models["gradient_boosting"].fit.run is before.fit.run
    assert user.find("Metric").currentText() == "expected cost"
    assert "0.1 or more" in view.verdict.notes.text()
    plot = view.cards["gradient_boosting"].map
    assert np.array_equal(painted_classes(plot), plot.predictions[0] >= 0.1)
    assert not np.array_equal(plot.boundary, edges)


@pytest.mark.parametrize(("tab", "name"), [("tree", "Tree map"), ("rounds", "The new model")])
def test_other_tabs_maps_follow_too(open_window, tab, name):
    user = open_window(Experiment(**SMALL), tab)
    before = painted_classes(user.find(name, MapPlot))
    set_miss(user, "99")
    assert painted_classes(user.find(name, MapPlot)).mean() == 1 > before.mean()


def test_the_threshold_page_follows_the_costs_until_it_is_moved(open_window):
    user = open_window(Experiment(**SMALL), "evidence")
    page = user.click("Threshold page").page
    set_miss(user, "4")
    assert page.threshold.field.text() == "0.2"
    assert page.frame.decisions.expected_cost == pytest.approx(page.frame.chosen.validation_score)
    user.drag(page.gains, (0.2, 0.4))
    decisions = page.frame.decisions
    assert decisions.called_share == pytest.approx(0.2, abs=0.1)
    assert (mark := page.precision.spec.marks[-1]).x == decisions.true_rate
    assert mark.y == decisions.precision
    assert "use 0.2" in page.rule.text()
    user.click("Reset threshold")
    assert page.threshold.field.text() == "0.2"


def test_auc_is_read_and_drawn_as_auc(open_window):
    user = open_window(Experiment(**SMALL))
    view = user.pick("Metric", "AUC")
    card, loss = view.cards["random_forest"], view.frame.comparison.models["random_forest"].validation_score
    assert card.score.text() == f"{1 - loss:.3f}"
    assert card.curves.pixel(1, 0).y() == 0
    assert card.curves.place(card.curves.pixel(1, loss))[1] == pytest.approx(loss)
    assert [line.y[-1] for line in card.curves.plotted_lines()][-1] == pytest.approx(1 - loss)
    user.session.set_source(named_source("blobs"))
    user.settle()
    assert user.find("Metric").findText("AUC") < 0
    assert not user.find("Cost of a miss").isEnabled()
