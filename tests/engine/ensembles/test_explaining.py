"""Shapley values, against their definition and against the predictions that they must add up to."""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting, InputError, RandomForest
from engine.common.progress import returned
from engine.trees.grown import splits_by_depth, values_go_left
from engine.trees.storage import LEAF, node_values
from tests.engine.makers import noisy, numbers

MODELS = [
    AdaBoost(0.5, 4, 3),
    GradientBoosting(0.3, 3, 4, subsample=0.7),
    RandomForest(3, 6),
    RandomForest(3, 4, voting="votes"),
    DecisionTree(5, smoothing=True),
]


def messy(classes, rows=90):
    """Two quantities and two categories, all with gaps."""
    random = np.random.default_rng(classes)
    a, b = random.normal(size=(2, rows))
    shop, day = random.integers(5, size=rows), random.integers(2, size=rows)
    signal = a * b + shop % 2 * 2 + day * a + 0.3 * random.normal(size=rows)
    X = pd.DataFrame({"a": a, "shop": [f"shop {n}" for n in shop], "b": b, "day": np.where(day, "x", "y")})
    X = X.mask(random.random(X.shape) < 0.15)
    if not classes:
        return X, Dataset(X, signal, "regression")
    return X, Dataset(X, np.argsort(np.argsort(signal)) * classes // rows, "classification")


def expected_scores(fit, case, known, weights):
    """The mean scores when only some features are known: at any other, both ways in the training shares."""
    members, train = fit.members, fit.members.levels.apply(fit.train.columns)
    scores, each = members.start.copy(), members.trees_per_member

    def below(trees, node, rows):
        record = trees.nodes[node]
        if record["feature"] == LEAF:
            return node_values(trees, node, node + 1, len(scores) // each)[0]
        feature, left = record["feature"], record["left"]
        is_left = values_go_left(record, trees.left_levels, train[feature, rows])
        share = weights[rows[is_left]].sum() / weights[rows].sum()
        if feature in known:
            share = values_go_left(record, trees.left_levels, case[[feature]])[0] * 1.0
        sides = (share, left, rows[is_left]), (1 - share, left + 1, rows[~is_left])
        return sum(part * below(trees, child, kept) for part, child, kept in sides if part)

    for batch, _, stop in members.between(0, len(fit)):
        for tree, root in enumerate(batch.trees.roots[: stop * each]):
            scores[slice(tree % each, None, each)] += below(batch.trees, root, np.arange(len(weights)))
    return scores


def by_definition(fit, case, weights):
    """The base and the (features, outputs) values, in the units of the trees' sum, from every set of features."""
    case, count = fit.members.levels.apply(case[:, None])[:, 0], len(case)
    sets = [frozenset(known) for size in range(count + 1) for known in combinations(range(count), size)]
    worth = {known: expected_scores(fit, case, known, weights) for known in sets}
    values = [
        sum(
            (worth[known | {at}] - worth[known]) / (count * comb(count - 1, len(known)))
            for known in sets
            if at not in known
        )
        for at in range(count)
    ]
    return worth[frozenset()], np.array(values)


def unit_of(fit):
    """What the textbook multiplies the trees' sum by."""
    if isinstance(fit.model, RandomForest):
        return 1 / (len(fit) + bool(fit.classes))
    return 2 if isinstance(fit.model, AdaBoost) else 1


def assert_by_definition(fit, weights=None):
    cases = fit.train.take(np.arange(0, len(fit.train), 23))
    found = fit.explain(cases)
    for case, values in zip(cases.X, found.values, strict=True):
        base, wanted = by_definition(fit, case, np.ones(len(fit.train)) if weights is None else weights)
        assert values == pytest.approx(unit_of(fit) * wanted.squeeze(), abs=1e-12)
        assert found.base == pytest.approx(unit_of(fit) * base.squeeze(), abs=1e-12)


def assert_adds_up(fit, X, tolerance=1e-11):
    found = fit.explain(X)
    total = found.base + found.values.sum(axis=1)
    if found.scale == "log-odds":
        total = 1 / (1 + np.exp(-total))
    elif found.scale == "score":
        total = np.exp(total) / np.exp(total).sum(axis=1, keepdims=True)
    elif found.scale == "log":
        total = np.exp(total)
    wanted = fit.predict_proba(X) if fit.classes else fit.predict(X)
    assert total == pytest.approx(wanted[:, 1] if len(fit.classes) == 2 else wanted, abs=tolerance, rel=0)
    return found


@pytest.mark.parametrize(
    ("model", "classes"),
    [(model, classes) for model in MODELS for classes in (0, 2, 3, 10) if classes or model is not MODELS[0]],
    ids=lambda value: getattr(value, "key", value),
)
def test_values_are_those_of_the_definition_and_add_up(model, classes):
    X, train = messy(classes)
    fit = model.fit(train)
    assert_by_definition(fit)
    found = assert_adds_up(fit, X.replace("shop 1", "never seen"))
    assert found.values.shape == (90, 4, *[classes] * (classes > 2))
    assert found.features == ["a", "shop", "b", "day"]
    assert fit.explain(X[["day", "b", "a", "shop"]]).values.mean(axis=0) == pytest.approx(
        fit.explain(train).values.mean(axis=0)
    )
    assert fit.explain(X).values.sum(axis=1).mean(axis=0) == pytest.approx(
        0, abs=1e-12
    )  # the base is the mean


def test_a_worked_example():
    """Lundberg's fever and cough: 80 with both, and 10 more for a cough."""
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    found = DecisionTree().fit(numbers(X, [0, 10, 0, 90])).explain([[1, 1]])
    assert (found.base, found.scale) == (25, "prediction")
    assert found.values == pytest.approx(np.array([[30, 35]]))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.key)
def test_the_other_positive_class_turns_the_values_round(model):
    X, train = messy(2)
    schema = replace(train.schema, classes=train.schema.classes[::-1], is_reversed=True)
    usual = model.fit(train).explain(X)
    found = assert_adds_up(model.fit(Dataset.from_columns(schema, train.columns, 1 - train.outcome)), X)
    assert found.values == pytest.approx(-usual.values, abs=1e-12)
    assert found.base == pytest.approx((found.scale == "probability") - usual.base)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    "model", [GradientBoosting(0.3, 5, 3), RandomForest(5, 3)], ids=lambda model: model.key
)
def test_a_slice_is_explained_as_a_fresh_fit_is_and_as_its_history_says(model, classes):
    X, train = messy(classes)
    fit, output = model.fit(train), max(0, classes - 2)
    history, bases = returned(fit.explainer().history(train.X[7], output)), fit.explainer().bases(output)
    for count in (0, 1, 3, 5):
        found = assert_adds_up(fit.resized(count), X)
        assert found.values[7].reshape(4, -1)[:, output] == pytest.approx(history[count], abs=1e-12)
        assert np.ravel(found.base)[output] == pytest.approx(bases[count])
    fresh = model.with_count(3).fit(train).explain(X)
    assert fit.resized(3).explain(X).values == pytest.approx(fresh.values, abs=1e-12)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.key)
def test_unknown_features_split_a_case_as_the_weights_are_split(model):
    X, train = messy(2)
    weights = np.random.default_rng(0).uniform(0.1, 9, len(X))
    fit = model.fit(Dataset(X, train.y, "classification", weight=weights))
    assert_by_definition(fit, weights)
    assert weights @ assert_adds_up(fit, X).values.sum(axis=1) == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie"])
def test_under_a_log_link_they_add_up_to_the_log_of_the_rate(loss):
    X, train = messy(0)
    years = np.random.default_rng(0).uniform(0.1, 2, len(X))
    claims = Dataset(X, np.exp(train.y / 3) * years, "regression", exposure=years)
    fit = GradientBoosting(0.3, 3, 3, loss=loss).fit(claims)
    assert_by_definition(fit, years)
    assert assert_adds_up(fit, X).scale == "log"
    assert assert_adds_up(RandomForest(3).fit(claims), X).scale == "prediction"


def test_a_weighted_median_says_why_it_has_none():
    X, train = messy(0)
    with pytest.raises(InputError, match="a median is no sum"):
        AdaBoost(iterations=3).fit(train).explain(X)


def test_a_fit_that_stopped_and_a_tree_with_no_split():
    train = numbers([[0, 5], [1, 5], [2, 5]], [1, 2, 6])
    fit = GradientBoosting(1, 50, 3).fit(train)
    assert fit.stopped
    assert assert_adds_up(fit, train).values == pytest.approx(np.array([[-2, 0], [-1, 0], [3, 0]]))
    found = DecisionTree().fit(train).after_splits(0).explain(train)
    assert (found.base, found.values.any()) == (pytest.approx(3), False)


def test_they_add_up_in_trees_more_than_100_levels_deep():
    random = np.random.default_rng(0)
    X = np.vstack([np.eye(200), np.zeros((60, 200))])
    fit = RandomForest(2, features_per_split=200).fit(numbers(X, X @ random.uniform(5, 10, 200)))
    assert max(len(splits_by_depth(batch.trees.nodes)) for batch in fit.members.batches) > 100
    cases = np.vstack([X[[0, 77, 259]], random.random((3, 200)) < 0.3, np.ones(200)])
    found = assert_adds_up(fit, cases, 1e-10)
    assert np.abs(found.values).max() < 10


def test_a_row_is_explained_alike_alone_and_among_many():
    train = noisy(0, rows=300)
    fit = GradientBoosting(0.3, 3, 3).fit(train)
    values = assert_adds_up(fit, train).values
    for row in (0, 127, 128, 150, 299):
        assert fit.explain(train.X[[row]]).values[0] == pytest.approx(values[row], abs=1e-14)
    assert fit.explain(train.X[:0]).values.shape == (0, 4)
    with pytest.raises(InputError, match="has 3 features"):
        fit.explain(train.X[:, :3])
