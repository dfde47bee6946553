import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from engine import AdaBoost
from engine.ensembles.adaboost import fill_weights
from tests.engine.makers import classes, noisy

TEN = classes(range(10), [1, 1, 1, -1, -1, -1, 1, 1, 1, -1])


def weights_after(fit):
    weights = np.empty(len(fit.train))
    fill_weights(fit.train.outcome, fit.train.case_weights, fit.scores(fit.train.columns), weights)
    return weights


def test_li_hangs_worked_example():
    fit = AdaBoost(1, 3, 1).fit(TEN)
    assert fit.epsilon == pytest.approx([3 / 10, 3 / 14, 2 / 11])
    assert fit.alpha == pytest.approx([0.4236, 0.6496, 0.7520], abs=5e-5)
    assert fit.curve("error").train[-1] == 0
    assert np.exp(-TEN.y * fit.scores(TEN.columns)[0]).mean() == pytest.approx(0.5802, abs=1e-4)


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_the_stump_just_added_has_error_one_half(rounds):
    fit = AdaBoost(1, rounds, 1).fit(TEN)
    votes = np.sign(fit.scores(TEN.columns) - fit.resized(rounds - 1).scores(TEN.columns))[0]
    assert weights_after(fit)[votes != TEN.y].sum() == pytest.approx(0.5)


def test_one_round_gives_the_leafs_own_frequency():
    fit = AdaBoost(1, 1, 1).fit(classes([0] * 4 + [1] * 4, [0, 0, 0, 1, 1, 1, 1, 0]))
    assert fit.predict_proba([[1]])[0, 1] == pytest.approx(0.75)


def test_a_perfect_learner_ends_the_run_with_a_finite_alpha():
    data = classes([1, 2, 3, 4], [0, 0, 1, 1])
    fit = AdaBoost(1, 50, 1).fit(data, data)
    assert len(fit) == len(fit.curve().validation) == 1
    assert 5 < fit.alpha[0] < np.inf
    assert "no mistakes" in fit.stopped


def test_stumps_on_xor_get_no_say():
    corners = classes([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    fit = AdaBoost(1, 50, 1).fit(corners)
    assert (fit.epsilon.tolist(), fit.alpha.tolist()) == ([0.5], [0])
    assert (fit.predict_proba(corners.X) == 0.5).all()
    assert "chance" in fit.stopped


def test_an_error_of_one_half_beats_chance_among_four_classes():
    fit = AdaBoost(1, 20, 1).fit(classes(range(8), list("aabbccdd")))
    assert (fit.epsilon[0], fit.alpha[0]) == pytest.approx((0.5, np.log(3) / 2))
    assert (len(fit), fit.stopped) == (20, None)


def test_weights_stay_finite_for_ten_thousand_rounds():
    fit = AdaBoost(1, 10_000, 2).fit(noisy(2, 80))
    assert len(fit) == 10_000
    assert weights_after(fit).sum() == pytest.approx(1)
    assert np.isfinite([*fit.alpha, *fit.curve("log_loss").train]).all()


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("rate", [1, 0.3])
@pytest.mark.slow_as_python
def test_it_matches_scikit_learn_but_for_the_half(count, rate):
    """Stumps only: deeper trees meet tied gains, which scikit-learn breaks at random."""
    data = noisy(count, 300)
    fit = AdaBoost(rate, 40, 1).fit(data)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=40, learning_rate=rate).fit(
        data.X, data.y
    )
    assert fit.epsilon == pytest.approx(peer.estimator_errors_)
    assert 2 * rate * fit.alpha == pytest.approx(peer.estimator_weights_)
    assert (fit.predict(data.X) == peer.predict(data.X)).all()


@pytest.mark.parametrize("count", [2, 3])
def test_random_stumps_can_be_worse_than_chance_and_still_help(count):
    fit = AdaBoost(1, 600, learner="random_stump").fit(noisy(count))
    assert ((fit.alpha < 0) == (fit.epsilon > (count - 1) / count)).all()
    assert 0.25 < (fit.alpha < 0).mean() < 0.75
    assert fit.curve().train[-1] < fit.curve().train[:3].min() - 0.1
