"""Categories with many levels: real ones are learned, and random ones do little harm."""

import numpy as np
import pytest

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from tests.engine.makers import classes, noisy


def halves(columns, y, task):
    data = Dataset(np.array(columns, object).T, y, task)
    return data.take(slice(0, len(y) * 3 // 4)), data.take(slice(len(y) * 3 // 4, None))


def final(model, train, validation, metric):
    return model.fit(train, validation, metric=metric).curve(metric).validation[-1]


@pytest.mark.parametrize("model", [GradientBoosting(), AdaBoost(), RandomForest(60)])
@pytest.mark.parametrize("count", [2, 3])
def test_a_column_of_random_labels_costs_little(model, count):
    data = noisy(count, rows=3_600)
    labels = [f"label {label}" for label in np.random.default_rng(1).integers(150, size=len(data))]
    plain, cluttered = (
        final(model, *halves([*data.columns, *extra], data.y, "classification"), "log_loss")
        for extra in ([], [labels])
    )
    assert cluttered < 1.1 * plain


@pytest.mark.parametrize(
    ("model", "shops", "rows", "worst"),
    [
        (GradientBoosting(), 1_000, 28_000, 0.22),
        (RandomForest(20), 1_000, 28_000, 0.23),
        (GradientBoosting(iterations=100), 6_000, 80_000, 0.25),
        (GradientBoosting(), 300, 2_400, 0.33),
    ],
)
def test_thousands_of_real_levels_are_learned(model, shops, rows, worst):
    """The shops' means have a spread of 1, and the noise of 0.2."""
    random = np.random.default_rng(0)
    shop = random.integers(shops, size=rows)
    y = random.normal(size=shops)[shop] + 0.2 * random.normal(size=rows)
    assert final(model, *halves([[f"shop {at}" for at in shop]], y, "regression"), "rmse") < worst


def test_the_forest_keeps_a_rare_rate():
    random = np.random.default_rng(0)
    data = classes(random.normal(size=(10_000, 3)), np.arange(10_000) < 20)
    fit, new = RandomForest(100).fit(data), random.normal(size=(20_000, 3))
    assert fit.predict_proba(new)[:, 1].mean() == pytest.approx(0.002, rel=0.3)
    assert fit.resized(0).predict_proba(new[:1])[0] == pytest.approx([0.998, 0.002])
