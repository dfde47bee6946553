import numpy as np
import pytest

from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from engine.experiment import Experiment


def split(name="moons", **settings):
    return Simulated(name).split(Experiment(Simulated(name), **settings).sampling)


def same(one, other):
    return np.array_equal(one.X, other.X) and np.array_equal(one.y, other.y)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_control_changes_only_what_it_names(name):
    base, noisier, spoilt = split(name), split(name, noise=0.3), split(name, outliers=0.1)
    assert (noisier.train.X == base.train.X).all()
    assert (noisier.train.y != base.train.y).any()
    assert (spoilt.train.X == base.train.X).all()
    assert 0.02 < (spoilt.train.y != base.train.y).mean() < 0.16
    assert same(spoilt.validation, base.validation)
    assert same(split(name, train_size=500).train.take(slice(0, 300)), base.train)


def test_each_redraw_moves_its_own_sample_and_never_the_test_cases():
    base = split()
    for setting, moved in (("train_draw", "train"), ("validation_draw", "validation"), ("model_draw", None)):
        other = split(**{setting: 1})
        for part in ("train", "validation", "test"):
            assert same(getattr(other, part), getattr(base, part)) == (part != moved)
    assert not np.isin(base.train.X, [*base.validation.X, *base.test.X]).any()


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_truth_is_calibrated(name):
    own = split(name, validation_size=20_000)
    cases, truth = own.validation, own.truth.predictions(own.validation.columns, "rmse")[-1]
    observed = cases.outcome == len(cases.schema.classes) - 1 if cases.schema.classes else cases.outcome
    for group in np.array_split(np.argsort(truth, kind="stable"), 8):
        misses = observed[group] - truth[group]
        assert abs(misses.mean()) < 4 * misses.std() / len(group) ** 0.5


def test_claims_are_heavy_tailed_and_their_best_absolute_guess_is_the_median():
    own = split("claims", validation_size=20_000)
    costs = own.validation.y
    assert costs.min() > 0
    assert costs.max() > 20 * np.median(costs)
    assert (costs > own.truth.predictions(own.validation.columns, "mae")[0]).mean() == pytest.approx(
        0.5, abs=0.015
    )
