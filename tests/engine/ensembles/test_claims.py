"""Poisson, gamma, Tweedie and quantile losses, their metrics, and prediction bands."""

import numpy as np
import pytest
from sklearn import metrics

from engine import (
    Dataset,
    DecisionTree,
    Experiment,
    GradientBoosting,
    InputError,
    Lab,
    RandomForest,
    compare,
    named_source,
    prediction_band,
)
from engine.ensembles.forest_quantiles import forest_quantiles
from engine.metrics import METRICS
from engine.reports.scikit_learn import constructor_calls
from engine.rounds.round import round_of
from tests.engine.makers import classes, numbers, outcomes

LOG_LOSSES = ["poisson", "gamma", "tweedie"]


def portfolio(loss, rows=4_000, frequency=0.3, seed=0):
    random = np.random.default_rng(seed)
    X, years = random.normal(size=(rows, 3)), random.uniform(0.01, 1, rows)
    risk = np.exp(X[:, 0] - 0.5 * (X[:, 1] > 0) - 0.3)
    if loss == "gamma":
        return numbers(X, random.gamma(0.7, 1000 * risk))
    claims = random.poisson(frequency * risk * years)
    return Dataset(
        X, claims if loss == "poisson" else random.gamma(claims, 1000), "regression", exposure=years
    )


def share_of_total(fit):
    return float(fit.train.mean(fit.predict(fit.train)) / fit.train.mean(fit.train.outcome))


@pytest.mark.parametrize(
    ("name", "y", "predicted", "expected"),
    [
        ("poisson", [0, 1, 3], [0.5, 1, 2], 0.4776),
        ("gamma", [1, 2, 4], [2, 2, 2], 1 / 3),
        ("tweedie", [0, 1, 4], [1, 1, 2], 1.6569),
        ("pinball", [0], [1], 0.1),
        ("pinball", [0], [-1], 0.9),
    ],
)
def test_the_worked_scores(name, y, predicted, expected):
    assert METRICS[name].score(np.array(predicted, float), outcomes(y)) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("power", [1, 1 + 1e-9, 1.001, 1.3, 1.5, 1.999, 2 - 1e-9, 2])
def test_the_deviance_follows_the_power_as_scikit_learns_does(power):
    y, predicted, weight = np.random.default_rng(0).lognormal(size=(3, 200))
    y[::3] *= power > 1.9995
    metric = METRICS["tweedie"].following(GradientBoosting(tweedie_power=power))
    expected = metrics.mean_tweedie_deviance(y, predicted, sample_weight=weight, power=round(power, 6))
    assert metric.score(predicted, outcomes(y, weight=weight)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("splits", ["gradient", "newton"])
@pytest.mark.parametrize(
    ("power", "limit"), [(1, "poisson"), (1 + 1e-9, "poisson"), (2 - 1e-9, "gamma"), (2, "gamma")]
)
@pytest.mark.slow_as_python
def test_either_end_of_the_power_gives_its_limit(power, limit, splits):
    cases, model = portfolio(limit, 500), GradientBoosting(0.2, 20, min_leaf=30, splits=splits)
    ours, theirs = (
        model.changed(loss="tweedie", tweedie_power=power).fit(cases),
        model.changed(loss=limit).fit(cases),
    )
    assert ours.predict(cases) == pytest.approx(theirs.predict(cases), rel=1e-5)
    assert ours.curve().train == pytest.approx(theirs.curve().train, rel=1e-5)


@pytest.mark.parametrize(("loss", "wrong"), [("poisson", -1), ("tweedie", -1), ("gamma", 0), ("gamma", -1)])
def test_a_target_that_a_loss_cannot_take_is_refused_by_row(loss, wrong):
    good, bad = (
        numbers(range(400), np.ones(400)),
        numbers(range(400), np.where(np.arange(400) == 216, wrong, 1)),
    )
    for parts in ((bad,), (good, bad)):
        with pytest.raises(InputError, match=f"is {wrong} in row 217, but .* loss takes"):
            GradientBoosting(loss=loss).fit(*parts)
    with pytest.raises(InputError, match=r"in row 217, but .* deviance takes"):
        RandomForest(2).fit(good, bad).curve(loss)


@pytest.mark.parametrize("loss", LOG_LOSSES)
def test_one_round_gives_each_leaf_its_rate(loss):
    cases = Dataset([[0], [0], [1], [1]], [1, 2, 30, 10], "regression", exposure=[0.5, 2.5, 1, 1])
    assert GradientBoosting(1, 1, 1, loss).fit(cases).predict([[0], [1]]) == pytest.approx([1, 20])


@pytest.mark.parametrize("splits", ["gradient", "newton"])
@pytest.mark.parametrize("loss", ["poisson", "tweedie"])
def test_one_claim_in_a_thousand_years_stays_finite_and_the_loss_never_rises(loss, splits):
    cases = portfolio(loss, 20_000, 0.001)
    fit = GradientBoosting(1, 1_000, 3, loss, splits=splits, l2=0).fit(
        cases, portfolio(loss, 500, 0.02, seed=1)
    )
    curve = fit.curve()
    assert np.isfinite([curve.train, curve.validation]).all()
    assert np.diff(curve.train).max() <= 1e-12 * curve.train[0]
    assert fit.predict(cases).min() > 0


@pytest.mark.parametrize("loss", LOG_LOSSES)
def test_a_reckless_subsample_stays_finite(loss):
    fit = GradientBoosting(1, 500, 6, loss, 0.3).fit(portfolio(loss, 1_000, 0.05))
    assert np.isfinite(fit.curve().train).all()
    assert share_of_total(fit) == pytest.approx(1)


def test_with_no_claim_at_all_the_rate_is_next_to_nothing():
    assert 0 < GradientBoosting(loss="poisson").fit(numbers(range(9), [0] * 9)).predict([[1]])[0] < 1e-12


@pytest.mark.parametrize("settings", [{}, {"splits": "newton", "l2": 3, "subsample": 0.7, "depth": 4}])
@pytest.mark.parametrize("loss", LOG_LOSSES)
def test_the_predicted_total_is_right_at_every_round(loss, settings):
    fit = GradientBoosting(loss=loss, **settings).fit(portfolio(loss))
    shares = [share_of_total(fit.resized(count)) for count in (1, 3, 10, 30, 100, 300)]
    assert shares == pytest.approx([1] * 6, abs=0.01)


@pytest.mark.parametrize(
    "model", [RandomForest(50), RandomForest(50, min_leaf=1), DecisionTree(smoothing=True)]
)
def test_averaged_rates_are_never_zero_and_keep_the_total(model):
    cases, fresh = portfolio("poisson", frequency=0.1), portfolio("poisson", frequency=0.1, seed=1)
    fit = model.fit(cases, fresh)
    assert fit.predict(fresh).min() > 0
    assert share_of_total(fit) == pytest.approx(1, abs=0.04)


def test_by_default_a_forest_of_rates_beats_a_constant():
    cases, fresh = portfolio("poisson", frequency=0.1), portfolio("poisson", frequency=0.1, seed=1)
    fit = RandomForest(50).fit(cases)
    constant, whole = (METRICS["poisson"].score(each.predict(fresh), fresh) for each in (fit.resized(0), fit))
    assert whole < 0.95 * constant


@pytest.mark.parametrize("splits", ["gradient", "newton"])
def test_a_leaf_takes_a_true_quantile(splits):
    cases = numbers([0] * 11 + [1] * 11, [*range(11), *range(1_000, 12_000, 1_000)])
    fit = GradientBoosting(1, 1, 1, "quantile", quantile=0.9, splits=splits, l2=0).fit(cases)
    assert fit.predict([[0], [1]]) == pytest.approx([9, 10_000])


@pytest.mark.slow_as_python
def test_a_loss_brings_its_metric_and_its_setting():
    source = named_source("claims")
    for loss, name, used in [
        ("huber", "rmse", "huber_delta"),
        ("tweedie",) * 2 + ("tweedie_power",),
        ("quantile", "pinball", "quantile"),
    ]:
        experiment = Experiment(
            source, loss=loss, tweedie_power=1.2, quantile=0.3, iterations=9, forest_size=9
        )
        assert experiment.chosen_metric.name == name
        assert {"huber_delta", "tweedie_power", "quantile"} - experiment.unused_settings.keys() == {used}
    *_, comparison = compare(Lab(), experiment)
    cases = comparison.split.validation
    for result in comparison.models.values():
        expected = metrics.mean_pinball_loss(cases.y, result.predictions[0], alpha=0.3)
        assert result.validation_score == pytest.approx(expected)
    assert "aims at this quantile" in comparison.verdict.text
    assert comparison.baselines.bayes < comparison.baselines.constant
    assert "quantile" not in Experiment(source, metric="pinball").unused_settings


@pytest.mark.parametrize("loss", [*LOG_LOSSES, "quantile"])
def test_the_scikit_learn_twin_scores_alike(loss):
    experiment = Experiment(
        named_source("claims"), loss=loss, iterations=25, min_leaf=40, train_size=1_500, splits="newton", l2=0
    )
    split, metric = experiment.source.split(experiment.sampling), experiment.chosen_metric
    exec(constructor_calls(experiment, split.train), made := {})
    theirs = made["gradient_boosting"].fit(split.train.X, split.train.y).predict(split.validation.X)
    ours = experiment.models["gradient_boosting"].fit(split.train, split.validation).curve().validation[-1]
    assert metric.score(theirs, split.validation) == pytest.approx(ours, rel=0.03)


@pytest.mark.parametrize("loss", [*LOG_LOSSES, "quantile"])
def test_a_rounds_mean_loss_follows_the_weighted_curve(loss):
    fit = GradientBoosting(0.3, 4, loss=loss).fit(portfolio("gamma" if loss == "gamma" else "poisson", 300))
    before, after, _ = round_of(fit, 3).step_losses()
    assert np.array([before, after]) * (1 if loss == "quantile" else 2) == pytest.approx(
        fit.curve().train[1:3]
    )


def spreading(rows, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 3, rows)
    return numbers(x, np.sin(2 * x) + (0.1 + 0.3 * x) * random.normal(size=rows))


@pytest.mark.parametrize("model", [GradientBoosting(0.1, 80, 2, min_leaf=40), RandomForest(40, min_leaf=40)])
def test_a_band_holds_about_its_promise_and_widens_with_the_noise(model):
    band = prediction_band(model.fit(spreading(2_500, 0)), 0.8)
    assert band.coverage(spreading(3_000, 1)) == pytest.approx(0.8, abs=0.04)
    narrow, wide = np.diff(band.predict([[0.5], [2.5]])).ravel()
    assert wide > 2 * narrow > 0


def test_the_forests_quantiles_equal_a_naive_reading_of_meinshausen():
    plain, places = spreading(150, 0), spreading(20, 1).columns
    cases = Dataset(plain.X, plain.y, "regression", weight=np.random.default_rng(0).uniform(0.2, 2, 150))
    fit, say = RandomForest(12, min_leaf=4).fit(cases), 0
    for number in range(1, 13):
        tree = round_of(fit, number).tree
        shared = (tree.leaves_of(places)[:, None] == tree.leaves_of(cases.columns)) * cases.weight
        say += shared / shared.sum(axis=1, keepdims=True)
    expected = [np.quantile(cases.y, [0.13, 0.77], weights=row, method="inverted_cdf") for row in say]
    assert pytest.approx(np.array(expected)) == forest_quantiles(fit, [0.13, 0.77], places).T


def test_a_band_needs_a_number_and_a_share():
    with pytest.raises(InputError, match="needs a number"):
        prediction_band(RandomForest(2).fit(classes([0, 1], [0, 1])))
    with pytest.raises(InputError, match="Coverage must be"):
        prediction_band(RandomForest(2).fit(spreading(9, 0)), 80)


@pytest.mark.parametrize("model", [RandomForest(), GradientBoosting()])
@pytest.mark.parametrize("promised", [0.5, 0.8, 0.95])
def test_a_model_that_follows_the_noise_still_gives_a_band_that_keeps_its_promise(model, promised):
    bands, fresh = (
        (prediction_band(model.fit(spreading(300, n)), promised) for n in range(3)),
        spreading(900, 9),
    )
    assert np.mean([band.coverage(fresh) for band in bands]) == pytest.approx(promised, abs=0.045)


@pytest.mark.parametrize("model", [RandomForest(3), GradientBoosting(0.1, 3)])
@pytest.mark.parametrize("y", [[1, 2], [5] * 9, [0] * 40 + [1, 7]], ids=["two", "constant", "zeros"])
def test_a_band_copes_with_few_trees_and_few_outcomes(model, y):
    fit = model.fit(cases := numbers(np.arange(len(y)), y))
    for count in (0, 1, 3):
        lower, upper = prediction_band(fit.resized(count)).predict(cases).T
        assert ((lower >= 0) & (lower <= upper)).all()
