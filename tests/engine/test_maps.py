import numpy as np
import pytest

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from engine.data.ranges import padded_range, spread_rows
from engine.data.source import Split
from engine.display.maps import BACKGROUND_ROWS, grid_of, map_scores, member_scores, prediction_map
from tests.engine.makers import noisy

MODELS = [AdaBoost(0.5, 12, 3), GradientBoosting(0.5, 12, 4), RandomForest(12)]


@pytest.fixture(autouse=True)
def coarse_grids(monkeypatch):
    monkeypatch.setattr("engine.display.maps.MAP_CELLS", 23)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("count", "names"), [(2, ()), (3, ("x2", "x1")), (12, ())])
def test_a_map_equals_predicting_every_cell(model, count, names):
    data = noisy(count, features=2)
    grid, fit = grid_of(Split(data, data, data), names), model.fit(data)
    for members in (12, 0, 5):
        own = fit.resized(members)
        expected = own.predictions(grid.columns)
        assert abs(prediction_map(own, grid).reshape(expected.shape) - expected).max() < 1e-9
    assert np.allclose(
        map_scores(fit.resized(4), grid) + member_scores(fit, grid, 4, 5), map_scores(fit.resized(5), grid)
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("names", [("x1", "x4"), ("x3", "x2"), ("x4",)])
@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.slow_as_python
def test_partial_dependence_is_the_mean_prediction_over_the_background(model, names, count):
    data = noisy(count)
    X = data.X.astype(object)
    X[:, 3], X[::7, 1] = [f"level {own:.0f}" for own in 2 * data.X[:, 3]], None
    data = Dataset(X, data.y, "classification")
    grid, fit = grid_of(Split(data, data, data), names, len(names)), model.fit(data)
    painted, background = map_scores(fit, grid), data.columns[:, spread_rows(len(data), BACKGROUND_ROWS)]
    for y, x in np.random.default_rng(0).integers(grid.shape, size=(15, 2)):
        for axis, cell in zip(grid.axes, (x, y), strict=False):
            background[axis.index] = axis.cells[cell]
        assert painted[:, y, x] == pytest.approx(fit.scores(background).mean(axis=1))
        assert prediction_map(fit, grid)[:, y, x] == pytest.approx(fit.predictions(background).mean(axis=1))


def test_a_wide_table_is_mapped_on_its_most_telling_features():
    X = np.random.default_rng(0).normal(size=(500, 9))
    X[:, 0] = X[:, 6] + 0.1 * X[:, 0]  # as telling as the best, but it adds nothing to the map
    data = Dataset(X, 2 * X[:, 6] ** 2 + X[:, 2], "regression")
    assert [axis.feature.name for axis in grid_of(Split(data, data, data), ("unknown",)).axes] == ["x7", "x3"]


@pytest.mark.parametrize(
    "values", [[], [np.nan], [0], [7, 7], [1e308, -1e308], [1e-300, 2e-300], [np.inf, 1, 2]]
)
def test_an_axis_always_has_a_finite_width(values):
    low, high = padded_range(np.array(values, dtype=float))
    assert 0 < high - low < np.inf
