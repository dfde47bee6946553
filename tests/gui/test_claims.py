import numpy as np

from engine.data.costs import EQUAL_COSTS
from engine.data.simulated import Simulated
from engine.display import options
from engine.experiment import Experiment
from engine.tables import TableSource
from gui.plots.colours import class_shades, shaded_classes
from tests.engine.tables.test_weighting import policies, table_of, with_cell
from tests.gui.test_every_page import faults_of, writings

SMALL = {"iterations": 30, "forest_size": 10}


def words_on(plot):
    return [each.text for each in writings(plot) if not each.is_on_axis]


def test_roles_are_chosen_in_the_data_tab_and_a_bad_cell_is_named(open_window):
    source = TableSource.guess(with_cell(with_cell(policies(), "share", slice(3), 0), "age", 8, -1))
    user = open_window(Experiment(source, **SMALL), "data")
    assert user.find("Exposure column").currentText() == "exposure"
    view = user.pick("Weight column", "share")
    assert [entry.use for entry in view.columns.overview.entries] == [
        "number",
        "weight",
        "exposure",
        "target",
    ]
    assert user.find("Rows in each part").text().endswith("3 whose weight or exposure is 0.")
    user.pick("Weight column", "age")
    assert user.find("Weight column").currentText() == "share"
    assert "row 9, column 'age': the weight -1 is negative" in user.window.notice.label.text()
    user.pick("Target column", "age")
    assert user.find("Exposure column").currentText() == "none"
    user.pick("Target column", "claims")
    assert user.window.notice.label.text().startswith("Exposure: exposure, so models predict the rate")
    user.pick("Exposure column", "none")
    assert user.session.split.schema.feature_names == ["age", "exposure"]
    user.session.undo()
    user.settle()
    assert user.find("Exposure column").currentText() == "exposure"


def test_a_biased_level_shows_beside_a_sound_one(open_window):
    user = open_window(Experiment(Simulated("motor"), train_size=3_000, **SMALL), "evidence")
    user.session.pin("gradient_boosting")
    user.session.change(loss="absolute")
    user.session.set_option(options.EVIDENCE_PAGE, "totals")
    page = user.settle().page
    biased = next(each.totals for each in page.frame.levels if each.row.entry.key == "gradient_boosting")
    assert biased.ratio < 0.2
    assert f"Gradient boosting: {1 - biased.ratio:.0%} low" in words_on(page.totals)
    assert abs(page.frame.levels[-1].totals.ratio - 1) < 0.2
    assert page.cards["pin"].title.text() == "Gradient boosting (pin 1)"
    for chart in (page.totals, page.charts["gradient_boosting"], page.charts["pin"]):
        assert not list(faults_of(chart))
    assert any(f"{biased.gap_text} for gradient boosting" in note for note in page.frame.board.verdict.notes)


def test_a_band_says_how_many_validation_cases_it_holds(open_window):
    user = open_window(Experiment(Simulated("wave"), min_leaf=20, forest_min_leaf=20, **SMALL))
    user.session.set_option(options.PREDICTION_BAND, True)
    view, cases = user.pick("Share that the band should hold", "90%"), user.session.split.validation
    for key in ("gradient_boosting", "random_forest"):
        plot = view.cards[key].map
        lower, upper = (
            np.interp(cases.columns[0], view.frame.scene.grid.x_axis.cells, y) for y in plot.band.limits
        )
        assert abs(np.mean((lower <= cases.outcome) & (cases.outcome <= upper)) - plot.band.measured) < 0.02
        assert f"90% band holds {plot.band.measured:.0%}" in words_on(plot)
    user.session.set_option(options.PREDICTION_BAND, False)
    assert user.settle().cards["random_forest"].map.band is None


def test_a_rare_event_gets_colours_but_no_false_boundary(open_window):
    rng = np.random.default_rng(0)
    x, z = rng.uniform(size=(2, 5_000))
    source = TableSource.guess(table_of(x=x, z=z, fraud=1.0 * (rng.random(5_000) < 0.04 * x**2)), "fraud")
    plot = open_window(Experiment(source, depth=1, **SMALL)).view.cards["gradient_boosting"].map
    assert np.ptp(plot.picture(plot.predictions)[0]) > 4 * np.ptp(class_shades(plot.predictions, EQUAL_COSTS))
    probabilities = np.array([[0, 0.01, 0.49, 0.5, 0.99, 1]])
    for share in (0.001, 0.999):
        assert shaded_classes(class_shades(probabilities, EQUAL_COSTS, share), 2, share).tolist() == [
            0,
            0,
            0,
            1,
            1,
            1,
        ]


def test_the_scorecard_works_out_a_chosen_metric(open_window):
    user = open_window(Experiment(**SMALL), "evidence")
    user.session.set_option(options.EVIDENCE_PAGE, "scorecard")
    user.settle()
    assert (
        "Poisson deviance = (0.5 × "
        in user.pick("Worked example", "Claims over an exposure").page.lines.text()
    )
    assert "Pinball loss = " in user.pick("Scorecard metric", "pinball loss").page.lines.text()
    assert "only numbers above 0" in user.pick("Scorecard metric", "gamma deviance").page.message.text()
