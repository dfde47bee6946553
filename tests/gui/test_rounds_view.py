from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from engine.data.previews import named_source
from engine.display import options
from engine.ensembles import MODELS
from engine.ensembles.run import Run
from engine.evidence.choosing.early_stopping import known_stop
from engine.experiment import Experiment
from engine.tables import TableSource, parse_table
from gui.views.rounds.explanations import EXPLANATIONS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def open_rounds(open_window):
    def open_rounds(source, position=None, **settings):
        source = named_source(source) if isinstance(source, str) else source
        user = open_window(Experiment(source, **{"iterations": 20, "forest_size": 20} | settings), "rounds")
        user.session.set_position(position)
        user.settle()
        return user

    return open_rounds


@pytest.fixture
def ten(open_rounds):
    return open_rounds("ten_points", 2, learning_rate=1, depth=1, iterations=3, forest_size=3)


def point_at(user, widget, point, clicks=False):
    place = widget.mapTo(user.window, point.toPoint())
    QTest.mouseMove(user.window.windowHandle(), place)
    if clicks:
        QTest.mouseClick(user.window.windowHandle(), LEFT, Qt.KeyboardModifier.NoModifier, place)
    return user.settle()


def visit_every_page(user, positions=(0, 1, None)):
    for model, settings in user.session.experiment.models.items():
        user.session.set_option(options.ROUNDS_MODEL, model)
        for page in EXPLANATIONS[settings.method_for(user.session.experiment.source.task)].pages:
            user.session.set_option(options.ROUNDS_PAGE, page)
            for position in positions:
                user.session.set_position(position)
                frame = user.settle().frame
                assert (frame.round.fit.model.key, frame.round.number) == (
                    model,
                    min(user.session.position, len(frame.round.fit)),
                )
                assert "nan" not in user.view.pictures.sum.text() + user.view.details.caption.text()


def test_the_ten_point_example_can_be_followed_with_a_pencil(ten):
    pictures = ten.view.pictures
    for number, epsilon, alpha in ((1, "0.3", "0.4236"), (3, "0.1818", "0.752"), (2, "0.2143", "0.6496")):
        ten.session.set_position(number)
        ten.settle()
        assert pictures.rule.text().endswith(
            f"α{'₀₁₂₃'[number]} = ½ ln (1 − {epsilon})/({epsilon}) = {alpha}"
        )
    assert "−0.4236 + 1 × 0.6496 × (+1) = 0.226" in pictures.sum.text()
    assert "3 mistakes grows from 0.2143 to 0.5" in pictures.note.text()
    assert np.flatnonzero(pictures.maps[1].marking.ringed).tolist() == [3, 4, 5]
    assert ten.find("Tree diagram").boxes[0].title == "x ≤ 8.5"
    ten.click("Cases page")
    assert ten.find("The cases that the round cared about most").cells.rows[0][2:] == (
        "0.1667",
        "right",
        "0.1061",
    )


def test_the_three_curves_add_up_from_the_mean_or_from_zero(open_rounds):
    user = open_rounds("eight_points", 1, learning_rate=0.5, depth=1)
    outcome, maps = user.session.split.train.outcome, user.view.pictures.maps
    for start in (outcome.mean(), 0):
        before, step, after = (plot.curves.lines[0] for plot in maps)
        fit, grid = user.view.frame.round.fit.resized(1), user.view.frame.scene.grid
        assert before == pytest.approx(start)
        assert before + step == pytest.approx(after)
        assert after == pytest.approx(fit.predictions(grid.columns)[0])
        assert maps[1].marking.stems == pytest.approx(outcome - start)
        assert maps[0].ranges[1][0] < start
        user.click("Start at zero")


def test_the_strip_previews_and_travels_without_refitting(open_rounds, monkeypatch):
    user = open_rounds("moons", 9)
    strip, maps = user.view.strip, user.view.pictures.maps
    monkeypatch.setattr(Run, "grow", None)
    view = point_at(user, strip.viewport(), strip.box(4).center())
    assert (view.frame.round.number, user.session.position) == (4, 9)
    assert [plot.is_dim for plot in maps] == [True, False, True]
    point_at(user, strip.viewport(), (strip.box(4).center() + strip.box(5).center()) / 2)
    assert [plot.is_dim for plot in maps] == [True, True, False]
    assert user.hover(maps[0], 0, 0).frame.round.number == 9
    point_at(user, strip.viewport(), strip.box(6).center(), clicks=True)
    assert user.session.position == 6
    assert not any(plot.is_dim for plot in maps)


def test_a_long_strip_keeps_the_current_round_among_a_few_in_sight(open_rounds):
    user = open_rounds("eight_points", 7_000, iterations=10_000, learning_rate=0.001, depth=1)
    assert 7_000 in user.view.strip.in_sight()
    assert len(user.view.strip.in_sight()) < 30


def test_a_node_lights_its_region_and_folds(ten):
    diagram, plot = ten.find("Tree diagram"), ten.view.pictures.maps[1]
    point_at(ten, diagram, diagram.centre_of(1))
    assert np.array_equal(plot.region[0], plot.scene_shown.grid.x_axis.cells <= 8.5)
    point_at(ten, diagram, diagram.centre_of(0), clicks=True)
    assert list(diagram.boxes) == [0]
    point_at(ten, diagram, QPointF(2, 2))
    assert plot.region is None


def test_a_point_or_a_row_chooses_the_case_unless_a_tool_is_out(ten):
    plot = ten.view.pictures.maps[0]
    assert ten.drag(plot, (3, 0)).frame.case == 3
    ten.click("Cases page")
    assert ten.find("The case's path").cells.rows[0] == ("x ≤ 8.5", "3", "yes")
    weights = ten.find("The case's weight or residual over the rounds").spec.strokes[0].y
    assert weights == pytest.approx([1 / 10, 1 / 14, 1 / 6])
    table = ten.find("The cases that the round cared about most")
    second_row = table.visualRect(table.model().index(1, 0)).center()
    assert point_at(ten, table.viewport(), QPointF(second_row), clicks=True).frame.case == 7
    ten.click(ten.view.tools.edit_bar.toggle)
    assert ten.drag(ten.view.pictures.maps[0], (5, 0)).frame.case == 7


def test_dragging_the_error_moves_the_minimum(ten):
    ten.click("Where α comes from page")
    ten.drag(ten.find("Alpha against a draggable error"), (0.3, 0), (0.8, 0))
    assert ten.find("The round's loss against alpha").spec.marks[0].x == pytest.approx(-np.log(2))
    assert "used flipped" in ten.find("What this error means").text()
    ten.click("This round's ε")
    assert ten.find("Alpha at this error").text().endswith("0.6496")


def test_dragging_your_stump_scores_it_on_the_rounds_weights(ten):
    ten.click("Be the learner page")
    ten.drag(ten.find("Your stump"), (1, 0.5), (5.5, 0.5))
    rows = ten.find("The three stumps").cells.rows
    assert [row[3] for row in rows] == ["0.2857", "0.2143", "0.2143"]
    ten.click("Flip")
    assert ten.find("The three stumps").cells.rows[0][3:] == ("0.7143", "−0.4581")


def test_a_run_that_stops_says_why(open_rounds):
    user = open_rounds("ten_points", depth=3)
    assert "no mistakes" in user.view.pictures.note.text()
    user = open_rounds("eight_points", depth=8, learning_rate=1)
    assert "residuals have vanished" in user.view.pictures.note.text()


@pytest.mark.parametrize("source", ["ten_points", "eight_points", "penguins", "concrete"])
def test_every_page_shows_every_model(open_rounds, source):
    user = open_rounds(source, subsample=0.7)
    size = user.window.size()
    visit_every_page(user, (0, None))
    assert user.window.size() == size


@pytest.mark.parametrize("source", ["ten_points", "eight_points", "penguins"])
def test_a_model_without_a_method_gets_only_what_is_true_of_any(open_rounds, monkeypatch, source):
    for kind in MODELS.values():
        monkeypatch.setattr(kind, "method", None)
    user = open_rounds(source, depth=1)
    visit_every_page(user, (0, 2))
    for model in user.session.experiment.models.values():
        view = user.click(f"Rounds of {model.title}")
        if not view.frame.round.fit.members.link.is_sum:  # a median is never explained as a sum
            assert view.frame.round.fit.model.method_for("regression") == "median"
            continue
        assert view.pictures.rule.text() == "F₂ = F₁ + T₂"
        buttons = view.details.pages.buttons
        assert {key for key in buttons if buttons[key].isVisible()} <= {"tree", "case", "margins"}
        round_, case = view.frame.round, view.frame.case
        working = view.pictures.sum.text().partition("F₂ = ")[2].replace("−", "-")
        before, _, added, _, after = working.replace("(", "").replace(")", "").split()[:5]
        assert float(after) == pytest.approx(
            round_.fit.resized(2).scores(round_.train.columns)[0, case], abs=1e-3
        )
        assert float(before) + float(added) == pytest.approx(float(after), abs=1e-2)


def test_names_that_look_like_markup_stay_as_they_are(open_rounds):
    whole, name = named_source("ten_points"), "$a_1 *b* <c> [d / e] {f}"
    user = open_rounds(replace(whole, schema=replace(whole.schema, target=name, classes=("no", name))), 1)
    assert f"({name} = " in user.view.pictures.sum.text()
    assert f"P({name})" in user.view.pictures.sum.text()


def test_nonsense_options_are_harmless(ten):
    for name in ("model", "page", "case", "class", "levels", "folds", "epsilon", "stump_axis", "stump_place"):
        ten.session.options[f"rounds_{name}"] = [[], -5, "x"] if name == "folds" else -(10**30)
    visit_every_page(ten, (2,))


AWKWARD_TABLES = {
    "rare class": (
        "classification",
        [f"{at % 7},{at % 4},{'c' if at == 0 else 'ab'[at % 2]}" for at in range(21)],
    ),
    "categories and gaps": (
        "classification",
        [f"{['<b>', 'bee', 'cat', ''][at % 4]},{at % 11 or ''},{'ab'[at % 5 % 2]}" for at in range(60)],
    ),
    "twelve classes": ("classification", [f"{at % 13},{at % 5},c{at % 12}" for at in range(72)]),
    "huge numbers": ("regression", [f"{1e15 + at},{at % 3}e-30,{at % 5}e30" for at in range(20)]),
}


@pytest.mark.parametrize("name", AWKWARD_TABLES)
def test_every_page_survives_an_awkward_table(open_rounds, name):
    task, lines = AWKWARD_TABLES[name]
    source = TableSource.guess(
        parse_table("\n".join(["first,second,y", *lines]), name), target="y", task=task
    )
    visit_every_page(open_rounds(source))


def test_every_page_survives_a_constant_target(open_rounds):
    user = open_rounds(replace(named_source("eight_points"), outcome=np.full(8, 5.0)))
    assert "residuals have vanished" in user.view.pictures.note.text()
    visit_every_page(user)


def test_every_page_survives_a_class_that_training_lacks(open_rounds):
    whole = named_source("ten_points")
    visit_every_page(open_rounds(replace(whole, schema=replace(whole.schema, classes=("a", "b", "c")))))


def test_a_point_can_be_added_on_the_pictures(ten):
    ten.click(ten.view.tools.edit_bar.toggle)
    assert len(ten.drag(ten.view.pictures.maps[2], (4.5, 0.9)).frame.round.train) == 11


@pytest.mark.parametrize(("name", "kept"), [("ten_points", [0, 3]), ("eight_points", [0, 7])])
def test_every_page_survives_two_rows(open_rounds, name, kept):
    whole = named_source(name)
    arrays = {
        field: getattr(whole, field)[..., kept] for field in ("columns", "outcome", "row_numbers", "is_shown")
    }
    visit_every_page(open_rounds(replace(whole, **arrays), subsample=0.5, learning_rate=1))


def test_a_tree_on_a_scale_of_its_own_says_so_and_gives_its_size(open_rounds):
    user = open_rounds("moons", 5)
    step = 0.1 * user.view.frame.round.fit.alpha[4]
    assert user.find("How the round's tree is drawn").text().startswith(f"not to scale: ±{step:.2g};")
    user.click("Rounds of Random forest")
    assert "scale" not in user.find("How the round's tree is drawn").text()
    user = open_rounds("eight_points", 1, learning_rate=0.5, depth=1)
    assert user.find("How the round's tree is drawn").text().startswith("its own axis;")


def test_the_forest_is_a_plain_average_with_the_extra_vote_as_a_footnote(ten):
    ten.click("Rounds of Random forest")
    pictures = ten.click("Bag and spread page").pictures
    mark = ten.find("The trees' answers for the case").spec.marks[0]
    assert (mark.label, mark.x) == ("average", 0)
    assert pictures.rule.text().startswith("F₂ = (T₁ + T₂)/(2)")
    assert " ".join(pictures.sum.text().split()).endswith("(1 × 0 + 0) / 2 = 0 † with the extra vote: 0.2")
    assert "training class shares" in pictures.note.text()
    assert ten.press(Qt.Key.Key_Home).pictures.rule.text().endswith("share of +1 = 0.6")


def worked_out(text):
    return eval(text.translate(str.maketrans({"−": "-", "×": "*", "²": "**2", ",": ""})))


@pytest.mark.parametrize(
    ("source", "loss"),
    [
        *(("concrete", loss) for loss in ("squared", "absolute", "huber")),
        *(("moons", loss) for loss in ("logistic", "exponential")),
        ("penguins", "logistic"),
    ],
)
def test_the_printed_arithmetic_gives_what_the_engine_added(open_rounds, source, loss):
    user = open_rounds(source, 3, loss=loss, subsample=0.6, l2=2.5, iterations=3, stop_early=False)
    user.click("Rounds of Gradient boosting")
    user.click("Arithmetic page")
    for splits in ("newton", "gradient"):
        user.session.change(splits=splits)
        tree = user.settle().frame.round.tree
        leaves, gains = user.find("The leaves' steps").cells.rows, user.find("The splits' gains").cells.rows
        added = tree.values[tree.leaf_order, 0]
        for column, factor in ((2, 0.1), (3, 0.1), (4, 1)):
            worked = [factor * worked_out(leaf[column]) for leaf in leaves]
            assert worked == pytest.approx(added, rel=2e-3, abs=1e-5)
        for _, working, gain in gains:
            slack = 2e-3 * worked_out(working.replace(" − ", " + "))
            assert worked_out(working) == pytest.approx(worked_out(gain), abs=slack)
        assert ("λ = 2.5" in user.view.pictures.rule.text()) == (splits == "newton")


def test_the_early_stop_is_marked_and_later_rounds_say_that_they_are_past_it(open_rounds):
    user = open_rounds("moons", learning_rate=1, stop_early=True)
    user.click("Rounds of Gradient boosting")
    user.click("Loss page")
    model, chart = user.view.frame.round.fit.model, user.find("The training loss over the rounds")
    stop = known_stop(user.session.experiment, user.session.split, model).round
    assert (chart.spec.marks[0].label, chart.spec.marks[0].x) == ("early stop", stop)
    assert f"ends at round {stop}." in user.view.pictures.note.text()
    user.session.set_position(stop)
    assert "early stop" not in user.settle().pictures.note.text()
    user.session.change(stop_early=False)
    user.settle()
    assert len(chart.spec.marks) == 1


@pytest.mark.parametrize(
    ("loss", "working"),
    [
        ("logistic", "0.4055 + 1 × (−0.7143) = −0.3088 P(+1) = 1 / (1 + exp(−F)) = 0.4234 r = −0.6"),
        ("exponential", "0.2027 + 1 × (−0.3333) = −0.1306 P(+1) = 1 / (1 + exp(−2F)) = 0.4351 r = −1.225"),
    ],
)
def test_the_way_from_a_score_to_a_probability_is_spelt_out(open_rounds, loss, working):
    user = open_rounds("ten_points", 1, learning_rate=1, depth=1, loss=loss)
    user.click("Rounds of Gradient boosting")
    assert " ".join(user.view.pictures.sum.text().split()).endswith(working)
