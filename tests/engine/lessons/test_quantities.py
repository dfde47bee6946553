import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from engine.data.previews import named_source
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
            "options = { bias_variance_samples = 10 }"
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
