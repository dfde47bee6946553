import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from engine import InputError, RandomForest
from engine.ensembles.random_forest import bootstrap_counts
from tests.engine.makers import classes, noisy, numbers, splits_of


def test_one_tree_is_scored_only_on_the_rows_that_it_did_not_see():
    for seed in range(20):
        curve = RandomForest(1, seed=seed).fit(numbers(range(10), range(1000, 1010))).curve()
        assert 1 <= curve.out_of_bag[0] <= 9


def test_out_of_bag_error_on_coin_flips_is_near_one_half():
    random = np.random.default_rng(0)
    curve = (
        RandomForest(100).fit(classes(random.normal(size=(1_000, 3)), random.integers(2, size=1_000))).curve()
    )
    assert curve.train[-1] == 0
    assert curve.out_of_bag[-1] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("rows", [50, 9_000])
def test_the_out_of_bag_curve_equals_a_naive_one(rows):
    data, counts = noisy(0, rows), np.empty((6, rows))
    fit = RandomForest(6, seed=3).fit(data)
    trees = np.diff([fit.resized(count).scores(data.columns)[0] for count in range(7)], axis=0)
    for tree, own in enumerate(counts):
        own[:] = bootstrap_counts(data, 3, tree)
    sums, met = np.cumsum(trees * (counts == 0), axis=0), np.cumsum(counts == 0, axis=0)
    expected = [
        np.sqrt(np.mean((own[n > 0] / n[n > 0] - data.y[n > 0]) ** 2))
        for own, n in zip(sums, met, strict=True)
    ]
    assert fit.curve().out_of_bag == pytest.approx(expected)


def test_a_bootstrap_draws_as_many_rows_as_there_are():
    counts = bootstrap_counts(noisy(0, 20_000), 0, 0)
    assert counts.sum() == 20_000
    assert (counts == 0).mean() == pytest.approx(np.exp(-1), abs=0.01)


@pytest.mark.parametrize("count", [2, 3])
def test_the_average_includes_one_uninformed_vote(count):
    data = classes(np.repeat(range(count), 40), np.repeat(range(count), 40))
    assert RandomForest(9).fit(data).predict_proba([[0]])[0, 0] == pytest.approx((9 + 1 / count) / 10)


@pytest.mark.parametrize("count", [2, 3])
def test_votes_are_whole_and_probabilities_are_not(count):
    data = noisy(count)
    for voting, is_whole in (("votes", True), ("probabilities", False)):
        tally = RandomForest(10, depth=2, voting=voting).fit(data).predict_proba(data.X) * 11 - np.bincount(
            data.y
        ) / len(data)
        assert np.allclose(tally, tally.round()) == is_whole
        assert tally.sum(axis=1) == pytest.approx(10)


def test_features_are_drawn_for_each_split_and_all_of_them_is_bagging():
    X = np.random.default_rng(0).normal(size=(200, 4))
    data = numbers(X, X[:, 2])
    assert set(splits_of(RandomForest(30, 1, features_per_split=4).fit(data))["feature"]) == {2}
    assert set(splits_of(RandomForest(8, 4, features_per_split=1).fit(data))["feature"]) == {0, 1, 2, 3}
    assert [RandomForest().features_on(noisy(kind, 20, 16)) for kind in (2, 0)] == [4, 5]
    with pytest.raises(InputError, match="only 4"):
        RandomForest(features_per_split=5).fit(data)


def test_constant_features_do_not_stop_a_tree():
    data = classes([[0] * 9 + [at] for at in range(40)], [0] * 20 + [1] * 20)
    assert RandomForest(5, features_per_split=1).fit(data).predict_proba(data.X[:1])[0, 0] == pytest.approx(
        5.5 / 6
    )


def test_the_default_leaf_only_rises_for_large_tables():
    large = numbers(np.zeros((600_000, 1)), np.zeros(600_000))
    assert RandomForest().min_leaf_on(noisy(0, 20_000)) == RandomForest(depth=8).min_leaf_on(large) == 1
    assert RandomForest().min_leaf_on(large) > 1


@pytest.mark.parametrize("kind", [0, 3])
@pytest.mark.parametrize("min_leaf", [1, 10])
def test_it_is_as_good_as_scikit_learns(kind, min_leaf):
    """The two draw different samples, so they agree only to within the noise of 150 trees."""
    data = noisy(kind, 3_500)
    train, validation = data.take(slice(0, 500)), data.take(slice(500, None))
    peer = (RandomForestClassifier if kind else RandomForestRegressor)(
        150, max_features=2, min_samples_leaf=min_leaf, random_state=0
    )
    predicted = peer.fit(train.X, train.y).predict(validation.X)
    expected = (
        np.mean(predicted != validation.y) if kind else np.sqrt(np.mean((predicted - validation.y) ** 2))
    )
    curve = RandomForest(150, features_per_split=2, min_leaf=min_leaf).fit(train, validation).curve()
    assert curve.validation[-1] == pytest.approx(expected, abs=0.02)
