import numpy as np
import pytest
from sklearn.inspection import permutation_importance

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from engine.data.source import Split
from engine.display.maps import grid_of, prediction_map
from engine.evidence.importance import SHUFFLES, Shuffling
from engine.metrics import METRICS

MODELS = [AdaBoost(iterations=30), GradientBoosting(iterations=30), RandomForest(size=30)]


def hint_and_noise(seed, rows=1500):
    """Uniform noise, a 0/1 column that equals y 70% of the time, and a constant."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=rows)
    X = np.column_stack([random.random(rows), np.where(random.random(rows) < 0.7, y, 1 - y), np.ones(rows)])
    return Dataset(X, y, "classification")


def measured(fits, metric):
    shuffling = Shuffling(fits, METRICS[metric])
    list(shuffling.steps())
    return shuffling.so_far()


def fitted():
    return {model.key: model.fit(hint_and_noise(0), hint_and_noise(1)) for model in MODELS}


def test_a_weak_hint_outranks_noise_in_every_model():
    importance = measured(fitted(), "error")
    assert importance.ranking[0] == 1
    assert importance.progress == 1
    least, most = importance.spread
    assert (least[:, 1] > most[:, 0]).all()
    assert importance.mean[:2, 1] == pytest.approx(0.2, abs=0.04)  # from 30% wrong to 50% wrong
    assert not importance.rises[:, 2].any()


def test_an_abandoned_measurement_is_continued_and_ends_the_same(monkeypatch):
    monkeypatch.setattr("engine.evidence.refitting.studies._SECONDS_PER_TURN", 0)
    fits = fitted()
    first = Shuffling(fits, METRICS["log_loss"])
    next(step for step in first.steps() if first.so_far().progress > 0.4)
    assert 0.4 < first.so_far().progress < 1
    assert Shuffling(fits, METRICS["log_loss"]).so_far().progress == first.so_far().progress
    np.testing.assert_array_equal(measured(fits, "log_loss").rises, measured(fitted(), "log_loss").rises)


def mixed(seed, task, rows=1500):
    random = np.random.default_rng(seed)
    a, b, level = random.normal(size=rows), random.normal(size=rows), random.integers(4, size=rows)
    y = 2 * a + b + 3 * (level % 2) + random.normal(size=rows)
    X = np.array(
        [np.where(random.random(rows) < 0.1, np.nan, a), b, np.array(list("wxyz"))[level].astype(object)]
    ).T
    return Dataset(X, y if task == "regression" else y > 3, task)


def test_importance_agrees_with_scikit_learn_on_categories_and_gaps():
    validation = mixed(1, "regression")
    fit = GradientBoosting(iterations=40).fit(mixed(0, "regression"), validation)
    fit.fit = fit.resized  # scikit-learn only checks that it is there
    theirs = permutation_importance(
        fit,
        validation.X.copy(),
        validation.y,
        scoring=lambda own, X, y: -np.sqrt(np.mean((own.predict(X) - y) ** 2)),
        n_repeats=SHUFFLES,
        random_state=0,
    )
    # The shuffles differ, and each mean has a standard error of about 2%.
    assert measured({"own": fit}, "rmse").mean[0] == pytest.approx(theirs.importances_mean, rel=0.08)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.key)
@pytest.mark.parametrize("name", ["x1", "x3"])
def test_partial_dependence_is_the_mean_probability(model, name):
    train = mixed(0, "classification", rows=90)
    fit, grid = model.fit(train), grid_of(Split(train, train, train), (name,), dimensions=1)
    curve = prediction_map(fit, grid)[0, 0]
    for cell in range(0, grid.x_axis.cell_count, 1 + grid.x_axis.cell_count // 10):
        X = train.X.copy()
        X[:, grid.x_axis.index] = grid.x_axis.cells[cell]
        assert curve[cell] == pytest.approx(fit.predict_proba(X)[:, 1].mean())
