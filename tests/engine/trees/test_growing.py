import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting, RandomForest
from engine.rounds.tree import Tree
from engine.trees.binning import binning_of
from engine.trees.dealing import dealing
from engine.trees.grower import make_grower
from engine.trees.storage import has_bit
from tests.engine.makers import classes, noisy, numbers, one_tree, splits_of

NAN = np.nan


def naive_error(X, outputs, depth, min_leaf):
    """The squared error left by a greedy tree that tries every cut, with missing values on either side."""
    error = ((outputs - outputs.mean(axis=0)) ** 2).sum()
    sides = [
        (column <= value) | (np.isnan(column) & missing_left)
        for column in X.T
        for value in [-np.inf, *np.unique(column[~np.isnan(column)])]
        for missing_left in (True, False)
    ]
    sides = [left for left in sides if min(left.sum(), (~left).sum()) >= min_leaf]
    if depth == 0 or not sides:
        return error

    def after(left, levels):
        return sum(
            naive_error(X[side], outputs[side], levels, min_leaf) if levels else _error(outputs[side])
            for side in (left, ~left)
        )

    return after(min(sides, key=lambda left: after(left, 0)), depth - 1)


def _error(outputs):
    return ((outputs - outputs.mean(axis=0)) ** 2).sum()


@settings(max_examples=40)
@given(
    st.integers(0, 10**6), st.integers(2, 50), st.integers(1, 3), st.integers(1, 4), st.sampled_from([0, 0.3])
)
def test_a_tree_leaves_the_same_error_as_a_naive_search(seed, rows, depth, min_leaf, missing):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(rows, 3)).round(1), random.normal(size=rows)
    X[random.random(X.shape) < missing] = NAN
    fit = one_tree(numbers(X, y), depth, min_leaf)
    assert ((fit.predict(X) - y) ** 2).sum() == pytest.approx(
        naive_error(X, y[:, None], depth, min_leaf), abs=1e-9
    )


@pytest.mark.parametrize("seed", range(3))
def test_tables_of_sums_on_many_rows_agree_with_a_naive_search(seed):
    random = np.random.default_rng(seed)
    X = random.integers(12, size=(2_600, 13)).astype(float)
    y = X[:, 0] * X[:, 12] / 30 + np.sin(X[:, 5]) + random.normal(size=len(X))
    X[random.random(X.shape) < 0.1] = NAN
    fit = one_tree(numbers(X, y), 3, 5)
    assert ((fit.predict(X) - y) ** 2).sum() == pytest.approx(naive_error(X, y[:, None], 3, 5))


@pytest.mark.parametrize("rows", [2, 5, 8, 9, 40])
def test_a_tie_goes_to_the_first_feature_and_the_lowest_threshold_in_a_node_of_any_size(rows):
    x = np.arange(rows) ** 2
    y = (x == 0) if rows == 2 else (x == 0) | (x == x[-1])
    (split,) = splits_of(one_tree(numbers(np.column_stack([0 * x, x, -x, x]), y), 1))
    assert (split["feature"], split["threshold"], split["missing_left"]) == (1, 0.5, rows == 2)


@pytest.mark.parametrize("subsample", [1, 0.6])
@pytest.mark.parametrize("min_leaf", [1, 3])
@pytest.mark.slow_as_python
def test_rows_kept_in_order_give_the_deep_trees_that_their_bins_do(subsample, min_leaf):
    """Skewed outcomes peel rows off a few at a time, so the tree outgrows the depths at which lists are kept."""
    data = noisy(0, 900, 9)
    kept, summed = (numbers(data.X, np.exp(2 * data.y)) for _ in range(2))
    assert binning_of(kept).binned.is_untied.all()
    binning_of(summed).binned.is_untied[:] = False
    model = GradientBoosting(0.3, 3, 8, subsample=subsample, min_leaf=min_leaf)
    assert (splits_of(model.fit(kept)) == splits_of(model.fit(summed))).all()
    single = DecisionTree(None, min_leaf)
    assert (splits_of(single.fit(kept)) == splits_of(single.fit(summed))).all()


@pytest.mark.parametrize("min_leaf", [1, 9])
@pytest.mark.parametrize("class_count", [0, 2, 6])
def test_features_without_ties_agree_with_a_naive_search_beside_those_with_ties(class_count, min_leaf):
    random = np.random.default_rng(class_count)
    X = random.normal(size=(120, 6))
    y = X @ random.uniform(0.5, 1, 6) + random.normal(size=len(X))
    X[:, 1], X[5, 2], X[7, 3] = X[:, 1].round(), NAN, X[8, 3]
    y = y.argsort().argsort() * class_count // len(y) if class_count else y
    data, outputs = (classes(X, y), np.eye(class_count)[y]) if class_count else (numbers(X, y), y[:, None])
    assert binning_of(data).binned.is_untied.tolist() == [True, False, False, False, True, True]
    tree = Tree(
        (DecisionTree(2, min_leaf).fit(data) if class_count else one_tree(data, 2, min_leaf)).members, 0
    )
    leaves = tree.leaves_of(data.columns)
    left = sum(_error(outputs[leaves == leaf]) for leaf in set(leaves))
    assert left == pytest.approx(naive_error(X, outputs, 2, min_leaf))


@pytest.mark.parametrize("rows", [150, 2_500])
def test_several_classes_are_split_by_gini(rows):
    data = noisy(4, rows)
    data = classes(data.X.round(1), data.y)
    leaf = np.unique(DecisionTree(depth=1).fit(data).predict_proba(data.X), axis=0, return_inverse=True)[
        1
    ].ravel()
    indicators = np.eye(4)[data.y]
    assert sum(_error(indicators[leaf == own]) for own in (0, 1)) == pytest.approx(
        naive_error(data.X, indicators, 1, 1)
    )


@pytest.mark.parametrize("rows", [300, 5_000])
def test_a_planted_tree_is_recovered(rows):
    X = np.random.default_rng(1).integers(10, size=(rows, 5))
    y = np.where(X[:, 3] <= 4, np.where(X[:, 0] <= 6, 0, 1), np.where(X[:, 1] <= 2, 10, 12))
    found = splits_of(one_tree(numbers(X, y), 5))
    assert {(node["feature"], node["threshold"]) for node in found} == {(3, 4.5), (0, 6.5), (1, 2.5)}


def test_a_threshold_lies_midway_between_the_nodes_own_values():
    X = [[0, 1], [0, 9], [1, 2], [1, 3], [1, 4]]
    assert splits_of(one_tree(numbers(X, [0, 1, 50, 50, 50]), 2))["threshold"].tolist() == [0.5, 5]


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (20240303, 20240304),
        (1.0000000000000002, 1.0000000000000004),
        (1e308, 1.7e308),
        (0, 5e-324),
        (3, np.inf),
        (-np.inf, np.inf),
    ],
)
def test_neighbouring_values_separate(low, high):
    fit = one_tree(numbers([low, high], [0, 1]), 1)
    assert low <= splits_of(fit)["threshold"][0] < high
    assert fit.predict([[low], [high]]).tolist() == [0, 1]


def test_missing_values_split_from_present_ones():
    fit = one_tree(numbers([5, 5, 5, NAN, NAN], [0, 0, 0, 1, 1]), 1)
    assert fit.predict([[5], [NAN], [-np.inf], [99]]) == pytest.approx([0, 1, 0, 0])


@pytest.mark.parametrize(("blank", "goes_left"), [(0, True), (10, False)])
def test_missing_values_learn_their_direction(blank, goes_left):
    (split,) = splits_of(one_tree(numbers([NAN, NAN, 1, 2, 8, 9], [blank, blank, 0, 0, 10, 10]), 1))
    assert (split["threshold"], split["missing_left"]) == (5, goes_left)


def test_a_value_first_missing_at_prediction_follows_the_larger_child():
    assert one_tree(numbers([1, 2, 3, 4], [9, 1, 1, 1]), 1).predict([[NAN]]) == pytest.approx([1])


@pytest.mark.parametrize(("rows", "levels"), [(400, 8), (1_500, 64), (1_500, 65), (6_000, 80)])
def test_one_split_finds_any_set_of_levels(rows, levels):
    level = np.random.default_rng(0).permutation(rows) % levels
    X, y = [[f"level {own}"] for own in level], 1.0 * (level % 3 == 1)
    assert one_tree(numbers(X, y), 1).predict(X) == pytest.approx(y)


def test_an_unseen_level_follows_the_larger_child_and_known_ones_keep_their_meaning():
    fit = one_tree(numbers(["ant", "ant", "bee", "cat"], [1, 1, 1, 7]), 1)
    assert fit.predict([["cat"], ["dog"]]) == pytest.approx([7, 1])


def test_rare_levels_are_pooled_with_unseen_ones():
    X = [["common"]] * 900 + [[f"rare {at}"] for at in range(100)]
    y = np.concatenate([np.zeros(900), np.arange(100)])
    assert one_tree(numbers(X, y), 10).predict([["rare 3"], ["rare 90"], ["new"]]) == pytest.approx(
        [49.5] * 3
    )


def test_an_impure_node_takes_a_split_that_gains_nothing():
    corners = classes([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert AdaBoost(1, 1, 2).fit(corners).predict(corners.X).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("kind", [0, 2, 3])
def test_rows_of_negligible_weight_are_split_no_further_and_leave_no_leaf_empty(kind):
    data, random = noisy(kind, 300), np.random.default_rng(6)
    is_light = data.X[:, 0] > 0
    weights = np.where(is_light, 10 ** random.uniform(-17, -12, 300), 1)
    fit = DecisionTree().fit(Dataset(data.X.round(1), data.y, data.task, weight=weights))
    tree = Tree(fit.members, 0)
    held = tree.totals(tree.leaves_of(fit.train.columns), weights)
    assert held.min() > 1e-12 * weights.sum()


def test_a_tie_goes_to_the_first_feature_despite_rounding():
    random = np.random.default_rng(2)
    x = random.normal(size=300)
    fit = GradientBoosting(iterations=30).fit(
        numbers(np.column_stack([x, -x, x**3]), x + random.normal(size=300))
    )
    assert set(splits_of(fit)["feature"]) == {0}


@pytest.mark.parametrize(
    "model",
    [AdaBoost(1, 8, 6, min_leaf=20), RandomForest(3, min_leaf=20), GradientBoosting(1, 3, 6, min_leaf=20)],
)
@pytest.mark.parametrize("rows", [500, 3_000])
@pytest.mark.slow_as_python
def test_no_leaf_is_smaller_than_the_minimum(model, rows):
    data = noisy(2, rows)
    fit = model.fit(data)
    for batch in fit.members.batches:
        nodes = batch.trees.nodes
        for root in batch.trees.roots[:-1]:
            reached = np.full(rows, root)
            while (walking := nodes["feature"][reached] >= 0).any():
                at = nodes[reached[walking]]
                reached[walking] = at["left"] + (
                    data.X[walking][np.arange(len(at)), at["feature"]] > at["threshold"]
                )
            assert np.unique(reached, return_counts=True)[1].min() >= 20


@pytest.mark.slow_as_python
def test_a_full_tree_memorises_with_gaps_and_categories_at_any_row_count():
    random = np.random.default_rng(3)
    for rows in (30, 9_000):
        X = random.normal(size=(rows, 6)).astype(object)
        X[:, 0], X[random.random(rows) < 0.2, 1] = random.choice(list("abcde"), rows), None
        data = Dataset(X, random.normal(size=rows), "regression")
        assert DecisionTree().fit(data).predict(X) == pytest.approx(data.y)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"splits": "newton", "l2": 3, "subsample": 0.7, "features_per_split": 2},
        {"splits": "newton", "l2": 0, "loss": "poisson"},
        {"min_leaf": 40},
    ],
)
@pytest.mark.slow_as_python
def test_rounded_sums_choose_the_splits_that_exact_sums_do(settings, monkeypatch):
    random = np.random.default_rng(4)
    X = random.normal(size=(20_000, 7)).astype(object)
    y = np.exp(X[:, 0].astype(float) + random.normal(size=len(X))) + (X[:, 2] > 1) * 5
    X[:, 1], X[random.random(len(X)) < 0.2, 2] = random.choice(list("abcdefgh"), len(X)), None
    y[7] = 1e4  # a blunder must not use up the digits
    data = Dataset(
        X, y, "regression", weight=None if "min_leaf" in settings else random.gamma(1, size=len(X))
    )
    model = GradientBoosting(0.3, 4, 3, **settings)
    rounded = model.fit(data).predict(data)
    monkeypatch.setattr("engine.ensembles.gradient_boosting.make_grower", _without_rounding)
    assert rounded == pytest.approx(model.fit(data).predict(data))


def _without_rounding(*limits, may_round, **more):
    assert may_round
    return make_grower(*limits, **more)


@pytest.mark.parametrize(("rows", "l2"), [(500, 1), (2_100, 0)])
def test_rows_counted_in_newtons_weights_keep_the_minimum_leaf_even_without_curvature(rows, l2, monkeypatch):
    data = noisy(0, rows, 4)
    X, is_free = data.X.astype(object), data.X[:, 0] > np.quantile(data.X[:, 0], 0.99)
    X[:, 1] = np.where(is_free, "free", np.where(data.X[:, 1] > 0, "high", "low"))
    data = Dataset(X, np.where(is_free, 1e-18, np.exp(data.y)), "regression")
    model = GradientBoosting(0.3, 4, 3, "gamma", splits="newton", l2=l2, min_leaf=30)
    marked = model.fit(data)
    for tree in range(4):
        assert (
            np.unique(Tree(marked.members, tree).leaves_of(data.columns), return_counts=True)[1].min() >= 30
        )
    monkeypatch.setattr("engine.ensembles.gradient_boosting.make_grower", _without_rounding)
    assert marked.predict(data) == pytest.approx(model.fit(data).predict(data))


@pytest.mark.parametrize("digits", [1, 6])
@pytest.mark.slow_as_python
def test_no_leaf_is_empty_once_most_cases_have_next_to_no_curvature(digits):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 2)).round(digits)
    data = classes(X, X[:, 0] * X[:, 1] + 0.3 * random.normal(size=len(X)) > 0)
    fit = GradientBoosting(1, 300, 8, splits="newton", l2=0).fit(data)
    assert len(fit) > 40
    for tree in (Tree(fit.members, number) for number in range(len(fit))):
        assert 2 * len(set(tree.leaves_of(data.columns))) - 1 == len(tree)


@pytest.mark.parametrize("unit", [1e-30, 3e-7, 7e30])
def test_the_targets_unit_changes_no_split_of_a_large_table(unit):
    data = noisy(0, 2_100)
    plain, scaled = (splits_of(one_tree(numbers(data.X, data.y * each), 3)) for each in (1, unit))
    assert (plain == scaled).all()


@pytest.mark.slow_as_python
def test_a_large_offset_hides_no_split_from_a_booster_that_starts_at_zero():
    X = np.random.default_rng(5).integers(10, size=(20_000, 3))
    fit = GradientBoosting(1, 1, 1, start="zero").fit(numbers(X, 1e7 + (X[:, 2] > 6)))
    assert splits_of(fit)[["feature", "threshold"]].tolist() == [(2, 6.5)]


@pytest.mark.parametrize(("kind", "min_leaf"), [(0, 1), (2, 30), (5, 30)])
def test_summing_drawn_features_together_gives_the_tree_that_summing_each_does(kind, min_leaf, monkeypatch):
    data, model = noisy(kind, 2_100, 7), RandomForest(1, 4, features_per_split=3, min_leaf=min_leaf)
    together = splits_of(model.fit(data))
    monkeypatch.setattr("engine.trees.grower._HISTOGRAM_BYTES", 0)
    assert len(together) > 7
    assert (together == splits_of(model.fit(data))).all()


@pytest.mark.parametrize(("kind", "min_leaf"), [(0, 1), (0, 30), (2, 1), (2, 30), (5, 30)])
@pytest.mark.slow_as_python
def test_a_large_forest_grows_the_trees_that_plain_sums_do(kind, min_leaf, monkeypatch):
    """It subtracts histograms in large nodes, and may count rows in their weights or pack their terms."""
    data, model = noisy(kind, 20_000, 9), RandomForest(1, 9, features_per_split=3, min_leaf=min_leaf)
    quick = splits_of(model.fit(data))
    monkeypatch.setattr("engine.trees.grower._HISTOGRAM_BYTES", 0)
    monkeypatch.setattr(
        "engine.ensembles.random_forest.make_grower",
        lambda *limits, has_whole_weights, may_round, **more: make_grower(*limits, **more),
    )
    assert len(quick) > 50
    assert (quick == splits_of(model.fit(data))).all()


@pytest.mark.parametrize("loss", ["squared", "absolute", "logistic"])
@pytest.mark.slow_as_python
def test_packed_terms_leave_a_small_tables_splits_exact(loss, monkeypatch):
    data = noisy(2 * (loss == "logistic"), 2_000, 6)
    if loss != "logistic":
        data = numbers(data.X, data.y + 1e6 * (np.arange(2_000) == 7))
    model = GradientBoosting(0.5, 30, 4, loss)
    packed = model.fit(data).predictions(data.columns)
    monkeypatch.setattr("engine.ensembles.gradient_boosting.make_grower", _without_rounding)
    assert packed == pytest.approx(model.fit(data).predictions(data.columns))


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (GradientBoosting(0.3, 3, 7), 0),
        (GradientBoosting(0.3, 3, 5, "gamma", splits="newton", l2=3, min_leaf=20), 0),
        (AdaBoost(0.5, 3, 4, min_leaf=20), 3),
    ],
)
@pytest.mark.parametrize("rows", [600, 2_100])
def test_a_grower_that_threads_could_help_grows_the_trees_of_a_plain_one(model, kind, rows, monkeypatch):
    """It sets subtrees aside and rounds its terms. Costs near zero have next to no curvature, but do have a slope."""
    data = noisy(kind, rows, 8)
    X = data.X.astype(object)
    X[:, 2] = [f"level {value:.0f}" for value in 4 * data.X[:, 0]]
    data = Dataset(X, data.y if kind else np.where(np.arange(rows) % 50, np.exp(data.y), 1e-18), data.task)
    helped = model.fit(data)
    monkeypatch.setattr("engine.trees.grower._LEAST_TO_DIVIDE", np.inf)
    assert len(splits_of(helped)) > 8
    assert helped.predictions(data.columns) == pytest.approx(model.fit(data).predictions(data.columns))


def test_dealing_puts_the_left_rows_in_order_and_then_the_right_ones_in_reverse():
    random, deal = np.random.default_rng(0), dealing(has_bit)
    compiled, bins = numba.njit(lambda *given: deal(*given)), random.integers(64, size=50).astype(np.uint16)
    for count in range(50):
        rows, levels = (
            random.permutation(50)[:count].astype(np.uint32),
            random.integers(2**63, size=1).view(np.uint64),
        )
        is_left, room = levels >> bins[rows] & 1 == 1, np.full(70, 99, np.uint32)
        assert compiled(bins, levels, rows, room[10 : 10 + count]) == is_left.sum()
        assert room.tolist() == [*[99] * 10, *rows[is_left], *rows[~is_left][::-1], *[99] * (60 - count)]
