import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from engine import GradientBoosting, InputError
from engine.ensembles.gradient_rounds import fill_subsample
from engine.ensembles.link import LOG
from engine.ensembles.loss import LOSSES
from tests.engine.makers import classes, noisy, numbers


@pytest.mark.parametrize(("rows", "depth", "min_leaf"), [(400, 3, 1), (2_000, 5, 1), (300, 4, 9)])
def test_the_training_curve_equals_scikit_learns(rows, depth, min_leaf):
    data = noisy(0, rows)
    data = numbers(data.X.astype(np.float32), data.y)  # scikit-learn rounds features to float32
    peer = GradientBoostingRegressor(n_estimators=60, max_depth=depth, min_samples_leaf=min_leaf).fit(
        data.X, data.y
    )
    expected = [np.sqrt(np.mean((own - data.y) ** 2)) for own in peer.staged_predict(data.X)]
    curve = GradientBoosting(0.1, 60, depth, min_leaf=min_leaf).fit(data).curve("rmse")
    assert curve.train == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("ours", "theirs"), [("logistic", "log_loss"), ("exponential", "exponential")])
def test_probabilities_equal_scikit_learns(ours, theirs):
    """With leaves this large no Newton step needs its cap, and no gains tie."""
    data = noisy(2, 500)
    peer = GradientBoostingClassifier(loss=theirs, n_estimators=30, max_depth=1, min_samples_leaf=20).fit(
        data.X, data.y
    )
    fit = GradientBoosting(0.1, 30, 1, ours, min_leaf=20).fit(data)
    assert fit.predict_proba(data.X) == pytest.approx(peer.predict_proba(data.X), abs=1e-9)


@pytest.mark.parametrize(("name", "outputs"), [*((name, 1) for name in LOSSES), ("logistic", 4)])
def test_pseudo_residuals_are_the_downhill_slope(name, outputs):
    loss, random = LOSSES[name], np.random.default_rng(0)
    scores = 2 * random.normal(size=(outputs, 50))
    outcome = (
        random.normal(size=50)
        if loss.task == "regression"
        else 1.0 * random.integers(max(2, outputs), size=50)
    )
    outcome = np.abs(outcome) if loss.link.kind == LOG else outcome
    given = loss.parameter_in(GradientBoosting(huber_delta=1))
    for output, residuals in enumerate(loss.pseudo_residuals(outcome, scores, given)):
        nudge = 1e-6 * np.eye(outputs)[output][:, None]
        slope = (
            loss.values(outcome, scores + nudge, given) - loss.values(outcome, scores - nudge, given)
        ) / 2e-6
        assert residuals == pytest.approx(-slope, rel=1e-6, abs=1e-7)


def test_the_logistic_pseudo_residual_is_y_minus_p():
    p = np.array([[0.2, 0.95]])
    assert LOSSES["logistic"].pseudo_residuals(np.ones(2), np.log(p / (1 - p)), 0)[0] == pytest.approx(
        [0.8, 0.05]
    )


@pytest.mark.parametrize(("loss", "start"), [("squared", 4), ("absolute", 2), ("huber", 2)])
def test_it_starts_from_the_best_constant_or_from_zero(loss, start):
    data = numbers([1, 2, 3], [1, 2, 9])
    assert GradientBoosting(loss=loss).fit(data).resized(0).predict([[0]]) == [start]
    assert GradientBoosting(loss=loss, start="zero").fit(data).resized(0).predict([[0]]) == [0]


@pytest.mark.parametrize(
    ("loss", "labels"), [("logistic", "aaab"), ("exponential", "aaab"), ("logistic", "aabc")]
)
def test_it_starts_from_the_class_shares(loss, labels):
    fit = GradientBoosting(loss=loss).fit(classes(range(4), list(labels))).resized(0)
    assert fit.predict_proba([[0]])[0] == pytest.approx([labels.count(own) / 4 for own in fit.classes])


def test_a_newton_step_on_a_rare_class_does_not_overshoot():
    data = classes([0] * 998 + [1] * 2, [1] + [0] * 997 + [1, 0])
    fit = GradientBoosting(1, 30, 1).fit(data)
    assert np.diff(fit.curve("log_loss").train).max() <= 1e-15
    assert fit.predict_proba([[1]])[0, 1] == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize("count", [2, 3, 7])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rate", [1, 0.125])
def test_no_round_raises_the_training_loss(count, seed, rate):
    data = noisy(count, 120, seed=seed)
    fit = GradientBoosting(rate, 60, 1 + seed).fit(classes(data.X.round(), data.y))
    assert np.diff(fit.curve("log_loss").train).max() <= 1e-10


def test_separable_classes_stay_finite_and_stop():
    fit = GradientBoosting(1, 2_000, 2).fit(classes(range(1, 7), list("aabbcc")))
    assert np.isfinite(fit.curve("log_loss").train).all()
    assert fit.predict(fit.train.X).tolist() == list("aabbcc")
    assert "vanished" in fit.stopped


@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_robust_losses_take_steps_on_the_targets_own_scale(loss):
    data = numbers([0, 0, 0, 1, 1, 1], [10_000, 20_000, 30_000, 110_000, 120_000, 130_000])
    assert GradientBoosting(1, 1, 1, loss).fit(data).predict([[0], [1]]) == pytest.approx([20_000, 120_000])


def test_hubers_step_is_friedmans():
    y = np.random.default_rng(0).lognormal(size=41)
    fit = GradientBoosting(1, 1, 1, "huber").fit(numbers(np.zeros(41), y))
    threshold = np.quantile(abs(y - np.median(y)), 0.9)
    assert fit.predict([[0]])[0] == pytest.approx(
        np.median(y) + np.clip(y - np.median(y), -threshold, threshold).mean()
    )


def test_huber_learns_when_nearly_every_residual_is_zero():
    data = numbers(range(100), [0] * 95 + [50] * 5)
    assert GradientBoosting(1, 5, 1, "huber").fit(data).predict([[0], [99]]) == pytest.approx([0, 50])


def test_it_stops_once_the_residuals_vanish():
    fit = GradientBoosting(1, 100, 2).fit(numbers(range(4), [1, 5, 2, 7]))
    assert len(fit) < 10
    assert "vanished" in fit.stopped
    assert GradientBoosting().fit(numbers(range(4), [3] * 4)).predict([[9]]) == [3]


def test_a_subsample_has_its_exact_size_and_favours_no_row():
    drawn = np.empty((2_000, 10))
    for round_, own in enumerate(drawn):
        fill_subsample(7, round_, 3, own)
    assert (drawn.sum(axis=1) == 3).all()
    assert drawn.mean(axis=0) == pytest.approx([0.3] * 10, abs=0.04)


def test_rows_outside_a_subsample_are_updated_too():
    data, in_sample = noisy(0, 60), np.empty(60)
    fit = GradientBoosting(1, 2, 10, subsample=0.25, seed=5).fit(data)
    fill_subsample(5, 1, 15, in_sample)
    assert (abs(fit.predict(data.X) - data.y) < 1e-12)[in_sample == 1].all()


@pytest.mark.parametrize(("loss", "count"), [("huber", 2), ("logistic", 0), ("exponential", 3)])
def test_a_loss_that_does_not_suit_the_data_is_refused(loss, count):
    with pytest.raises(InputError, match=f"The {loss} loss does not apply"):
        GradientBoosting(loss=loss).fit(noisy(count))
