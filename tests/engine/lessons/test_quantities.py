import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from engine.data.previews import named_source
from engine.evidence.choosing.tuning import tune
from engine.experiment import Experiment
from engine.lab import Lab
from engine.lessons import quantities
from engine.lessons.fits import StepFits
from engine.lessons.narration import narrate
from tests.engine.lessons.example import EXAMPLE, parse, with_step


def read(keys, *names):
    setup = with_step(keys).steps[0].setup
    fits = StepFits(Lab(), setup)
    return [quantities.find(name, setup)(fits).number for name in names]


def test_adaboost_readings_match_the_worked_example():
    names = "epsilon", "alpha", "mistakes", "weight_after", "heaviest", "repaired", "slope_gap"
    found = read('data = "ten_points"\nposition = 2', *(f"ada.{name}" for name in names))
    assert found == pytest.approx([3 / 14, math.log(11 / 3) / 2, 3, 0.5, 10 / 6, 1, 0])


def test_gradient_readings_match_the_worked_example():
    names = "start", "mean_pull", "typical_pull", "largest_pull", "train", "refitted"
    found = read('data = "eight_points"\nposition = 1', *(f"boost.{name}" for name in names))
    assert found == pytest.approx([14, 0, math.sqrt(43), 10, math.sqrt(7), math.sqrt(7)])


def test_tree_readings_match_gini_by_hand():
    keys = 'data = "ten_points"\noptions = { tree_node = "", tree_feature = "x", tree_threshold = 5.5 }'
    wanted = {
        "node.impurity": 0.48,
        "node.threshold": 2.5,
        "node.gain": 0.48 - 0.7 * 24 / 49,
        "cut.left_cases": 6,
        "cut.right_impurity": 3 / 8,
        "cut.impurity": 0.45,
        "cart.train": 0.3,
        "cart.whole_leaves": 4,
    }
    assert read(keys, *wanted) == pytest.approx([*wanted.values()])


def test_a_kept_split_is_read_beside_the_greedy_one():
    keys = 'data = "eight_points"\noptions = { tree_kept = [["", "x", 2.5]] }'
    found = read(keys, "cart.train", "cart.greedy_train", "cut.left_mean", "cut.right_mean", "node.threshold")
    assert found == pytest.approx([math.sqrt(65 / 3), math.sqrt(7), 6, 50 / 3, 4.5])


def test_lambda_leaves_the_share_of_a_step_that_the_formula_gives():
    keys = 'data = "ten_points"\nset = { splits = "newton", l2 = 1 }\nposition = 1'
    found = read(keys, "boost.most_curvature", "boost.least_kept", "boost.most_kept")
    assert found == pytest.approx([0.24, 0.72 / 1.72, 1.68 / 2.68])


@pytest.mark.parametrize("data", ["wave", "moons", "blobs"])
def test_a_forest_of_one_tree_scores_as_that_tree_does_alone(data):
    alone, together = read(f'data = "{data}"\nposition = 1', "forest.alone", "forest.validation")
    assert alone == pytest.approx(together)


def test_the_rival_of_a_forest_is_bagging():
    keys = 'pins = [{ model = "forest", features_per_split = 2 }]\nset = { metric = "brier" }'
    rival, bagging, forest = read(keys, "rival.validation", "pin1.validation", "forest.validation")
    assert rival == bagging != forest


def test_misses_and_false_alarms_make_up_the_error():
    names = "usual_misses", "usual_false_alarms", "validation", "misses", "false_alarms"
    found = read("options = { evidence_threshold = 0.0 }", *(f"boost.{name}" for name in names))
    assert found[0] + found[1] == pytest.approx(2_000 * found[2])
    assert found[3:] == [0, (Lab().split(Experiment(seed=100)).validation.outcome == 0).sum()]


def test_a_gap_can_hold_a_sum():
    text = EXAMPLE.replace("Now the end of the run.", "{1 - 2 * data.best_possible} and {2 * depth + 1}")
    step = parse(text).steps[1]
    narration = narrate(step, StepFits(Lab(), step.setup))
    assert narration.say == f"{1 - 2 * narration.values['data.best_possible'].number:.1%} and 7"


def test_a_tuned_step_gets_the_settings_that_tuning_finds():
    step = with_step('data = "wave"\ntune = true').steps[0]
    assert step.tuned(Lab()).setup.experiment == tune(step.setup.experiment) != step.setup.experiment


def test_likeness_is_the_correlation_of_successive_trees():
    x, y = np.arange(1.0, 9)[:, None], np.array([6, 6, 10, 10, 22, 24, 16, 18.0]) - 14
    first = DecisionTreeRegressor(max_depth=1).fit(x, y).predict(x)
    second = DecisionTreeRegressor(max_depth=1).fit(x, y - first / 10).predict(x)
    keys = 'data = "eight_points"\nset = { learning_rate = 0.1 }\nposition = 2'
    assert read(keys, "boost.likeness") == pytest.approx([np.corrcoef(first, second)[0, 1]], abs=1e-3)


def test_a_tree_that_memorises_absorbs_all_of_each_outlier():
    assert read('data = "wave"\nset = { outliers = 0.05 }', "tree.absorbed") == pytest.approx([1])


def test_a_pin_of_the_live_model_does_not_differ_from_it():
    assert read('pins = [{ model = "boost" }]', "pin1.disagreement", "pin1.curve_gap") == [0, 0]


def test_the_scorecard_and_a_tried_error():
    keys = 'options = { evidence_scorecard = [["y", "A"], [1, 4], [2, 6.0], [5, 5]], rounds_epsilon = 0.1 }'
    found = read(keys, "card1.rmse", "card1.mae", "tried.alpha", "tried.lowest")
    assert found == pytest.approx([math.sqrt(25 / 3), 7 / 3, math.log(3), math.log(3)], abs=1e-4)


@pytest.mark.parametrize("data", ["moons", "blobs", "claims", "penguins", "ten_points", "eight_points"])
@pytest.mark.parametrize("position", [0, 3])
def test_every_reading_gives_a_number_or_a_reason(data, position):
    setup = (
        with_step(
            f'data = "{data}"\nposition = {position}\npins = [{{ model = "boost", depth = 2 }}]\n'
            "set = { iterations = 3, forest_size = 3, train_size = 30, validation_size = 30, outliers = 0.1 }\n"
            'options = { bias_variance_samples = 10, tree_page = "samples" }'
        )
        .steps[0]
        .setup
    )
    setup = replace(setup, opens_test=True)
    fits = StepFits(Lab(), setup)
    for subject, table in quantities._tables(setup).items():
        for name in () if subject in setup.experiment.models else table:  # a key repeats a short name
            value = quantities.find(f"{subject}.{name}", setup)(fits)
            assert math.isfinite(value.number) != bool(value.why_missing)


def told(**changes):
    step = parse(EXAMPLE).steps[1]
    return narrate(
        step, StepFits(Lab(), replace(step.setup, experiment=step.setup.experiment.changed(**changes)))
    )


def test_a_result_follows_the_steps_own_controls():
    assert told().result != told(noise=0.25).result != ""
    assert told(loss="logistic").result == told().result


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"iterations": 3}, "does not hold"),
        ({"depth": 4}, "beyond"),
        ({"source": named_source("xor")}, "other data"),
    ],
)
def test_numbers_stand_in_for_a_result_that_cannot_be_vouched_for(changes, note):
    narration = told(**changes)
    assert narration.result == ""
    assert note in narration.note
    assert len(narration.numbers) == 3


def test_a_lesson_keeps_clear_of_the_users_test_cases():
    simulated, table = parse(EXAMPLE), with_step('data = "penguins"')
    assert simulated.beside(Experiment()).seed == 100
    assert simulated.beside(Experiment(seed=100)).steps[0].setup.experiment.seed == 101
    work = Experiment(named_source("penguins"), seed=7)
    tests = [
        Lab().split(each).test.row_numbers for each in (work, table.beside(work).steps[0].setup.experiment)
    ]
    assert np.array_equal(*tests)
