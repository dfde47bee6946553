import numpy as np
import pytest
from PySide6.QtGui import QColor

from engine.data.previews import named_source
from engine.display import options
from engine.evidence.refitting import studies
from engine.evidence.refitting.bias_variance import decompose
from engine.experiment import Experiment
from engine.tables import TableSource, parse_table


def small(source):
    source = named_source(source) if isinstance(source, str) else source
    return Experiment(source, train_size=80, validation_size=200, iterations=30, forest_size=10)


def table(header, rows):
    text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
    return TableSource.guess(parse_table(text, "table"))


def test_a_booster_is_read_at_its_stop_or_its_pick(open_window):
    experiment = small("wave").changed(stop_early=True, learning_rate=0.4, iterations=200, adaboost_round=13)
    user = open_window(experiment)
    stop = user.view.frame.comparison.stops["gradient_boosting"].round
    assert 2 < stop < 100
    user.session.set_options({options.TAB: "bias_variance", options.BIAS_VARIANCE_SAMPLES: 10})
    cards = user.settle().cards
    stopped = decompose(experiment.changed(stop_early=False, iterations=stop), 10)["gradient_boosting"]
    assert user.find("Gradient boosting variance").text() == f"{stopped.variance[-1]:.3g}"
    assert cards["gradient_boosting"].caption.text().endswith(f"at the stop, round {stop}")
    assert cards["adaboost"].caption.text().endswith("at the pick, round 13")
    user.session.set_position(2)
    assert user.settle().cards["gradient_boosting"].caption.text().endswith("at 2 rounds")


def test_the_timeline_moves_the_fits_and_figures_without_a_refit(open_window):
    user = open_window(small("wave"), "bias_variance")
    card, before = user.view.cards["gradient_boosting"], user.view.frame.study.models["gradient_boosting"]
    expected = decompose(small("wave"), models=["gradient_boosting"])["gradient_boosting"]
    assert [line.label for line in card.fits.spec.strokes] == ["one fit"] * 30 + ["", "mean fit", "truth"]
    user.session.set_position(5)
    assert user.settle().frame.study.models["gradient_boosting"] is before
    assert user.find("Gradient boosting bias").text() == f"{expected.bias[5]:.3g}"
    assert card.caption.text().endswith("at 5 rounds")
    assert [line.split()[0] for line in card.bands.describe(10, 0)] == [
        "10",
        "variance",
        "bias²",
        "noise",
        "sum",
        "measured",
    ]
    user.session.set_position(0)
    user.settle()
    assert np.ptp(card.fits.spec.strokes[-2].y) == pytest.approx(0, abs=1e-12)
    user.drag(card.bands, (10, 0.1))
    assert user.session.position == 10


def test_the_bias_map_is_painted_the_right_way_up(open_window):
    user = open_window(small("surface"), "bias_variance")
    user.session.set_position(0)
    user.settle()
    plot = user.find("Gradient boosting bias map")
    picture = plot.viewport().grab().toImage()
    hill, slope = (QColor(picture.pixel(plot.widget_point(0.8, y).toPoint())) for y in (0.7, -0.7))
    assert hill.lightness() < slope.lightness() - 50
    assert float(plot.describe(0.8, 0.7)[-1].split()[-1]) == pytest.approx(4.4, rel=0.2)


def test_a_table_says_that_bias_and_noise_cannot_be_told_apart(open_window):
    user = open_window(small("penguins"), "bias_variance")
    assert "bias and noise cannot be told apart" in user.view.note.text()
    assert [line.label for line in user.find("AdaBoost error parts").spec.strokes] == [
        "bias² + noise",
        "variance",
    ]
    plot = user.find("AdaBoost variance map")
    assert plot.describe(plot.points.x[0], plot.points.y[0])[-1].startswith("variance")


def test_the_floor_lies_under_the_forest_and_a_click_sets_the_features(open_window):
    user = open_window(small("wave"), "bias_variance")
    user.click("Tree correlation page")
    user.click("See ten features")
    plot = user.find("Variance floor curves")
    forest, floor = plot.spec.strokes
    assert (forest.label, len(floor.y)) == ("10 trees", 10)
    assert (floor.y < forest.y).all()
    user.drag(plot, (7.1, 1))
    assert (user.session.experiment.features_per_split, plot.spec.marks[0].x) == (7, 7)


def test_stop_and_resume(open_window, monkeypatch):
    user = open_window(small("wave"), "bias_variance")
    with monkeypatch.context() as patch:
        patch.setattr(studies, "_SECONDS_PER_TURN", 0)
        user.session.set_option(options.BIAS_VARIANCE_SAMPLES, 200)
        user.wait_until(user.view.stop_button.isEnabled)
        assert user.click("Stop refitting").frame.study.progress < 1
    assert user.click("Resume refitting").frame.study.models["random_forest"].samples == 200


AWKWARD = {
    "five rows": lambda: table("x,y", [(0.5, 1.5), (1.5, 2.25), (2.25, 0.5), (4.5, 7.5), (3.5, 3.25)]),
    "one category and a rare class": lambda: table(
        "kind,y", [("<b>" + "abc"[at % 3], "rare" if at < 3 else "pq"[at % 2]) for at in range(60)]
    ),
    "missing values beside a category": lambda: table(
        "x,kind,y", [(at * 0.37 % 5 if at % 4 else "", "abc"[at % 3], at * 0.61 % 3) for at in range(80)]
    ),
    "an almost constant target": lambda: table(
        "x,z,y", [(at * 0.37 % 5, at % 7, 2.5 * (at < 2)) for at in range(50)]
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_page_of_both_tabs_finishes_on_an_awkward_table(open_window, name):
    user = open_window(small(AWKWARD[name]()).changed(iterations=1, forest_size=1))
    user.session.options |= {"tuning_rounds": 100, "tuning_trees": 50, "bias_variance_samples": 10}
    for tab in ("tuning", "bias_variance"):
        user.session.set_option(options.TAB, tab)
        for button in user.settle().pages.buttons.values():
            view = user.click(button)
            view.grab()
            assert view.frame is not None
            assert (user.window.notice.topic != "fit", view.status.text()) == (True, "")
