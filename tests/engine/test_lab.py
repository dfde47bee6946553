import pytest

from engine.comparison import compare
from engine.experiment import Experiment
from engine.lab import Lab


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
