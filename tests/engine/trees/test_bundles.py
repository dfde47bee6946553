import numpy as np
import pytest

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting
from engine.trees.binning import binning_of
from tests.engine.makers import splits_of


def survey(class_count, rows=6_000):
    """Mostly answers with few values; also a constant, an empty column, gaps, and categories small and large."""
    random = np.random.default_rng(0)
    X = random.integers([2, 2, 10**6, 5, 2, 1, 1, 7, 300, 3, 2, 4], size=(rows, 12)).astype(float)
    y = X[:, [0, 1, 4, 10]] @ [1, 2, 1.5, 1] + X[:, 3] % 2 + (X[:, 7] > 4) * X[:, 9] + X[:, 11] % 3
    y += random.normal(size=rows)
    X[:, 6], X[random.random(rows) < 0.2, 4] = np.nan, np.nan
    X = X.astype(object)
    X[:, [8, 11]] = X[:, [8, 11]].astype(str)
    if class_count:
        return Dataset(X, y.argsort().argsort() * class_count // rows, "classification")
    return Dataset(X, y, "regression")


def test_each_features_bin_is_a_digit_of_its_bundles_code():
    binning = binning_of(survey(0))
    bundles = binning.bundles
    assert len(bundles.sizes) == 4
    for feature, (bundle, value, first_bin, bins) in enumerate(bundles.digits.tolist()):
        digit = first_bin + bundles.by_row[:, bundle].astype(int) // value % bins
        assert bundle <= feature
        assert (digit == binning.binned.by_feature[feature] % 256).all()


@pytest.mark.parametrize(
    ("model", "class_count"),
    [
        (GradientBoosting(0.3, 2, 4), 0),
        (AdaBoost(0.5, 2, 4), 2),
        (AdaBoost(0.5, 2, 4, min_leaf=20), 2),
        (DecisionTree(4), 6),
    ],
)
def test_bundles_change_no_split(model, class_count, monkeypatch):
    data = survey(class_count)
    bundled = splits_of(model.fit(data))
    assert binning_of(data).bundles.least_rows < len(data) / 8
    monkeypatch.setattr("engine.trees.bundles._MOST_BUNDLES", 0)
    assert len(set(bundled["feature"])) > 3
    plain = splits_of(model.fit(survey(class_count)))
    for field in plain.dtype.names:
        np.testing.assert_array_equal(bundled[field], plain[field])  # a threshold can be NaN
