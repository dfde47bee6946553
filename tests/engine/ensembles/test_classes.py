"""What the number and order of the classes must not change."""

from dataclasses import replace

import numpy as np
import pytest

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting, RandomForest
from engine.trees.storage import node_values
from tests.engine.makers import classes, noisy


def other_positive_class(data):
    schema = replace(data.schema, classes=data.schema.classes[::-1], is_reversed=True)
    return Dataset.from_columns(schema, data.columns, 1 - data.outcome)


@pytest.mark.parametrize(
    "model",
    [
        AdaBoost(1.0, 20, 2),
        AdaBoost(1.0, 20, learner="random_stump"),
        GradientBoosting(0.5, 20, subsample=0.5),
        GradientBoosting(0.5, 20, loss="exponential", start="zero"),
        RandomForest(20),
        RandomForest(20, voting="votes"),
        DecisionTree(smoothing=True),
        DecisionTree(criterion="entropy", alpha=0.01),
    ],
)
@pytest.mark.slow_as_python
def test_the_positive_class_changes_no_fit_even_where_cases_tie(model):
    # Rounding makes many cases alike, so that leaves and votes tie.
    train, validation = (classes(data.X.round(), data.y) for data in (noisy(2), noisy(2, seed=1)))
    fit = model.fit(train, validation)
    mirrored = model.fit(other_positive_class(train), other_positive_class(validation))
    assert mirrored.classes == fit.classes[::-1]
    assert np.array_equal(mirrored.predict(validation.X), fit.predict(validation.X))
    assert mirrored.predict_proba(validation.X) == pytest.approx(
        fit.predict_proba(validation.X)[:, ::-1], abs=1e-12
    )
    assert np.array_equal(mirrored.curve().validation, fit.curve().validation)
    assert np.array_equal(mirrored.curve().out_of_bag, fit.curve().out_of_bag, equal_nan=True)


@pytest.mark.parametrize("model", [AdaBoost(iterations=5), RandomForest(5), RandomForest(5, min_leaf=9)])
@pytest.mark.slow_as_python
def test_leaves_of_many_classes_are_stored_without_their_zeros(model, monkeypatch):
    data = noisy(60)
    sparse = model.fit(data)
    monkeypatch.setattr("engine.trees.storage._MOST_DENSE_OUTPUTS", 100)
    dense = model.fit(data)
    assert np.array_equal(sparse.predict_proba(data.X), dense.predict_proba(data.X))
    assert np.array_equal(sparse.curve("brier").out_of_bag, dense.curve("brier").out_of_bag)
    small, large = (fit.members.batches[0] for fit in (sparse, dense))
    assert np.array_equal(node_values(small.trees, 2, 7, 60), large.trees.values[2:7])
    assert small.bytes < large.bytes / 5
