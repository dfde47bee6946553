from contextvars import copy_context

import numpy as np
import pytest

from engine.comparison import compare
from engine.experiment import Experiment
from engine.lab import IS_OUTDATED, Lab


def runs(lab, experiment):
    *_, progress = lab.grow(experiment)
    return {key: fit.run for key, fit in progress.fits.items()}


@pytest.mark.parametrize(
    ("change", "refitted"),
    [
        ({"learning_rate": 0.5}, {"adaboost", "gradient_boosting"}),
        ({"subsample": 0.5}, {"gradient_boosting"}),
        ({"forest_depth": 3}, {"random_forest"}),
        ({"iterations": 400, "forest_size": 20, "metric": "brier"}, set()),
        ({"noise": 0.2}, {"adaboost", "gradient_boosting", "random_forest"}),
    ],
)
def test_a_setting_refits_only_the_models_that_it_affects(change, refitted):
    lab = Lab()
    before, after = runs(lab, Experiment()), runs(lab, Experiment(**change))
    assert {key for key in before if before[key] is not after[key]} == refitted


def test_an_abandoned_fit_is_continued_to_the_same_result(monkeypatch):
    monkeypatch.setattr("engine.lab._SECONDS_PER_TURN", 0)
    lab, experiment = Lab(), Experiment(iterations=2_000)
    first = next(compare(lab, experiment))
    assert first.progress < 1
    assert first.verdict is None
    *_, resumed = compare(lab, experiment)
    *_, fresh = compare(Lab(), experiment)
    assert resumed.models["adaboost"].fit.run is first.models["adaboost"].fit.run
    assert resumed.verdict.text == fresh.verdict.text


def test_the_verdict_judges_the_models_at_the_timelines_position():
    *_, comparison = compare(Lab(), Experiment(), 5)
    scores = {own.key: own.score for own in comparison.verdict.standings}
    assert scores == pytest.approx({key: own.curve.validation[4] for key, own in comparison.models.items()})


@pytest.fixture
def endless_turns(monkeypatch):
    for name in ("_SECONDS_PER_TURN", "_LONGEST_TURN"):
        monkeypatch.setattr(f"engine.lab.{name}", 1e9)


@pytest.mark.usefixtures("endless_turns")
def test_far_more_rounds_are_first_shown_in_part_and_without_a_verdict():
    lab = Lab()
    runs(lab, Experiment(iterations=300))
    first, last = compare(lab, Experiment(iterations=3_000))
    begun, whole = (each.models["gradient_boosting"].curve.validation for each in (first, last))
    assert 300 < len(begun) < len(whole) == 3_000
    np.testing.assert_array_equal(begun, whole[: len(begun)])
    assert (first.progress < 1, first.verdict) == (True, None)
    assert last.verdict


@pytest.mark.usefixtures("endless_turns")
@pytest.mark.parametrize("change", [{"iterations": 330}, {"learning_rate": 0.3}])
def test_a_short_fit_is_shown_only_whole(change):
    lab = Lab()
    runs(lab, Experiment())
    assert [progress.share for progress in lab.grow(Experiment(**change))] == [1]


@pytest.mark.usefixtures("endless_turns")
def test_a_turn_ends_early_once_its_work_is_outdated():
    def first_share():
        IS_OUTDATED.set(lambda: True)
        return next(Lab().grow(Experiment(iterations=5_000))).share

    assert copy_context().run(first_share) < 0.5


def test_a_lab_that_forgets_fits_afresh():
    lab = Lab()
    before = runs(lab, Experiment())
    runs(lab, Experiment(learning_rate=0.5))
    lab.forget()
    assert not set(runs(lab, Experiment()).values()) & set(before.values())
