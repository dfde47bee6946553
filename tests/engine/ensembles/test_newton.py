"""Newton splits, and boosting's features per split."""

import numpy as np
import pytest
import xgboost

from engine import GradientBoosting
from engine.ensembles.link import LOG
from engine.ensembles.loss import LOSSES
from tests.engine.makers import classes, noisy, numbers, splits_of


def test_the_worked_newton_split():
    data = classes([0, 0, 0, 0, 1, 1], [1, 1, 1, 0, 0, 0])
    fit = GradientBoosting(1, 1, 1, splits="newton", l2=1).fit(data)
    assert fit.scores(np.array([[0.0, 1.0]]))[0] == pytest.approx([0.5, -2 / 3])


@pytest.mark.parametrize("l2", [0.0, 1.0, 30.0])
@pytest.mark.parametrize(("count", "objective"), [(0, "reg:squarederror"), (2, "binary:logistic")])
@pytest.mark.slow_as_python
def test_newton_splits_equal_xgboosts_exact_method(count, objective, l2):
    """XGBoost works in single precision, and keeps no split that gains nothing."""
    data = noisy(count, rows=600)
    fit = GradientBoosting(0.3, 15, 3, splits="newton", l2=l2).fit(data)
    settings = {"objective": objective, "tree_method": "exact", "eta": 0.3, "max_depth": 3, "nthread": 1}
    settings |= {"lambda": l2, "min_child_weight": 0, "base_score": data.outcome.mean()}
    cases = xgboost.DMatrix(data.X, data.outcome)
    expected = xgboost.train(settings, cases, 15).predict(cases, output_margin=True)
    assert fit.scores(data.columns)[0] == pytest.approx(expected, abs=2e-5)


def test_a_penalty_refuses_a_split_that_gains_too_little():
    data = numbers([0, 1, 2, 3], [10, 10, 10, 11])
    grown = [GradientBoosting(1, 1, 1, start="zero", splits="newton", l2=l2).fit(data) for l2 in (0, 1)]
    assert [len(splits_of(fit)) for fit in grown] == [1, 0]


@pytest.mark.parametrize("name", LOSSES)
def test_every_loss_learns_with_newton_splits_a_sample_and_a_minimum_leaf(name):
    for count in [count for count in (0, 2, 4) if count in LOSSES[name].class_counts]:
        model = GradientBoosting(1, 200, 4, name, 0.7, 3, splits="newton", l2=1, features_per_split=2)
        data = noisy(count)
        data = numbers(data.X, np.exp(data.y)) if LOSSES[name].link.kind == LOG else data
        curve = model.fit(data).curve("brier" if count else None).train
        assert np.isfinite(curve).all()
        assert curve[-1] < curve[0] / 2


@pytest.mark.parametrize(
    "name", [name for name, loss in LOSSES.items() if loss.takes_newton_step or loss.link.kind == LOG]
)
def test_curvature_is_the_slope_of_the_slope(name):
    loss, scores, step = LOSSES[name], np.linspace(-2, 2, 8)[None], 1e-6
    outcome = np.arange(8) % 2.0 + (name == "gamma")
    given = loss.parameter_in(GradientBoosting(tweedie_power=1.3))
    lower, higher = (loss.pseudo_residuals(outcome, scores + change, given) for change in (-step, step))
    assert loss.curvatures(outcome, scores, given) == pytest.approx((lower - higher) / (2 * step), rel=1e-6)


@pytest.mark.parametrize("rows", [300, 3_000])
def test_a_split_chooses_among_features_drawn_afresh(rows):
    X = np.random.default_rng(0).normal(size=(rows, 4))
    data, model = numbers(X, X[:, 0]), GradientBoosting(0.001, 200, 1, features_per_split=1)
    fit = model.fit(data)
    roots = np.concatenate([nodes["feature"][::3] for nodes in fit.members.nodes(len(fit))])
    assert np.bincount(roots) == pytest.approx([50] * 4, abs=20)
    assert np.array_equal(model.with_count(7).fit(data).resized(200).predict(X), fit.predict(X))
