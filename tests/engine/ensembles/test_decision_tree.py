import json

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from engine import DecisionTree, Experiment, InputError, named_source
from tests.engine.makers import classes, noisy, numbers

SIX = numbers(range(1, 7), [1, 2, 6, 7, 20, 24])
TEN = classes(range(10), list("+++---+++-"))


def test_the_worked_pruning_path():
    fit = DecisionTree().fit(SIX)
    assert fit.pruning_alphas == pytest.approx([0, 1 / 12, 1 / 12, 4 / 3, 25 / 6, 72])
    assert [fit.after_links(count).leaf_count for count in range(6)] == [6, 5, 4, 3, 2, 1]
    assert [fit.pruned(alpha).leaf_count for alpha in (0, 0.08, 1 / 12, 4, 72, 1e9)] == [6, 6, 4, 3, 1, 1]
    assert fit.pruned(5).predict(SIX.X).tolist() == [4, 4, 4, 4, 22, 22]
    assert fit.pruned(72).pruned(0).predict(SIX.X).tolist() == SIX.y.tolist()


@pytest.mark.parametrize(
    ("kind", "criterion", "max_splits"),
    [
        (0, "squared_error", None),
        (0, "squared_error", 9),
        (2, "gini", None),
        (2, "entropy", None),
        (4, "gini", None),
        (4, "entropy", 9),
    ],
)
def test_the_path_and_its_trees_equal_scikit_learns(kind, criterion, max_splits):
    """Its features are float32, and it breaks tied gains at random. Leaves of 12 make those rare."""
    data = noisy(kind, 400)
    data = (classes if kind else numbers)(data.X.astype(np.float32), data.y)
    fit = DecisionTree(min_leaf=12, criterion=criterion, max_splits=max_splits).fit(data)
    peer = (DecisionTreeClassifier if kind else DecisionTreeRegressor)(
        criterion=criterion, min_samples_leaf=12, max_leaf_nodes=max_splits and max_splits + 1, random_state=0
    )
    alphas = peer.cost_complexity_pruning_path(data.X, data.y).ccp_alphas
    assert fit.pruning_alphas == pytest.approx(alphas, abs=1e-12)
    for alpha in (alphas[:-1] + alphas[1:])[-6:] / 2:
        pruned = fit.pruned(alpha)
        assert pruned.leaf_count == peer.set_params(ccp_alpha=alpha).fit(data.X, data.y).get_n_leaves()
        method = "predict_proba" if kind else "predict"
        assert getattr(pruned, method)(data.X) == pytest.approx(getattr(peer, method)(data.X))


def test_a_split_that_gains_nothing_is_cut_with_those_that_it_leads_to():
    fit = DecisionTree().fit(classes([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    assert fit.pruning_alphas == pytest.approx([0, 0.5 / 3])
    assert fit.links.leaves.tolist() == [4, 1]


@pytest.mark.parametrize("data", [numbers([1], [5]), numbers([1, 1, 1], [4, 5, 6]), numbers([1, 2], [5, 5])])
def test_data_that_cannot_be_split_gives_one_leaf(data):
    fit = DecisionTree().fit(data)
    assert (fit.pruning_alphas.tolist(), fit.pruned(1).predict([[9]]).tolist()) == ([0], [5])


def test_smoothing_adds_one_case_of_the_training_shares():
    assert DecisionTree(1).fit(TEN).predict_proba([[0]]).tolist() == [[1, 0]]
    assert DecisionTree(1, smoothing=True).fit(TEN).predict_proba([[0]])[0] == pytest.approx(
        [3.6 / 4, 0.4 / 4]
    )


def test_a_kept_split_is_followed_by_greedy_ones():
    kept = json.loads('[["", "x1", 4.5, false]]')
    assert DecisionTree(1, kept=kept).fit(TEN).predict_proba([[4], [5]])[:, 0] == pytest.approx([0.6, 0.6])
    assert DecisionTree(2, kept=kept).fit(TEN).predict_proba(TEN.X)[:, 0] == pytest.approx(
        [1, 1, 1, 0, 0, 0, 0.75, 0.75, 0.75, 0.75]
    )


@pytest.mark.parametrize(
    "split",
    [
        ["", "gone", 1],
        ["", "x1", 99],
        ["", "x1", 0.5],
        ["", "x1", ["a"]],
        ["LL", "x1", 1.5],
        ["RR", "x1", 7.5],
    ],
)
def test_a_kept_split_that_no_longer_applies_is_passed_over(split):
    fit = DecisionTree(2, 2, kept=[split]).fit(TEN)
    assert fit.grown.kept_paths == ()
    assert np.array_equal(fit.predict_proba(TEN.X), DecisionTree(2, 2).fit(TEN).predict_proba(TEN.X))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: DecisionTree(criterion="gini").fit(SIX), "does not apply to regression"),
        (lambda: Experiment(tree_criterion="squared_error"), "choose gini or entropy"),
        (lambda: DecisionTree(min_leaf=0), "minimum leaf"),
        (lambda: DecisionTree().fit(SIX).pruned(-1), "Cost of a leaf"),
        (lambda: DecisionTree().fit(SIX).after_links(6), "from 0 to 5"),
        (lambda: DecisionTree(kept=[["up", "x1", 1]]), "kept split"),
        (lambda: DecisionTree(kept=[["", "x1", np.nan]]), "kept split"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_an_experiments_tree_does_not_race_and_is_not_pruned_for_other_data():
    experiment = Experiment(tree_depth=4, tree_criterion="entropy", tree_alpha=0.01)
    assert experiment.pinnable_models["single_tree"] == DecisionTree(4, criterion="entropy", alpha=0.01)
    assert experiment.models_and_baseline == Experiment().models_and_baseline
    assert experiment.with_source(named_source("wave")).tree == DecisionTree(4)
