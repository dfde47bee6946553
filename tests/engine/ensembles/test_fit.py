"""What holds for every ensemble."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting, InputError, RandomForest
from engine.data.simulated import Simulated
from engine.ensembles import random_forest
from engine.experiment import Experiment
from engine.kernels import parallel, teams
from engine.metrics import metrics_for
from engine.trees import grower
from tests.engine.makers import classes, noisy, numbers

CASES = [
    (AdaBoost(0.5, 40, 2), 2),
    (AdaBoost(0.5, 40, learner="random_stump"), 3),
    (GradientBoosting(0.3, 40, 2, "huber", subsample=0.6), 0),
    (GradientBoosting(0.3, 40, 5, subsample=0.6), 3),
    (GradientBoosting(0.3, 40, 2, "exponential"), 2),
    (RandomForest(40), 0),
    (RandomForest(40, 4, min_leaf=3), 3),
]


@pytest.mark.parametrize(("model", "kind"), CASES)
@pytest.mark.slow_as_python
def test_a_resumed_or_sliced_fit_equals_a_fresh_one(model, kind):
    train, validation = noisy(kind), noisy(kind, seed=1)
    fresh, short = model.fit(train, validation), model.with_count(7).fit(train, validation)
    for one, other in ((fresh, short.resized(23).resized(40)), (fresh.resized(7), short)):
        assert one.curve().validation.tolist() == other.curve().validation.tolist()
        assert (one.predictions(validation.columns) == other.predictions_on("validation")).all()


@pytest.mark.parametrize(
    "model",
    [
        GradientBoosting(0.3, 12, 4),
        GradientBoosting(0.3, 12, 8, features_per_split=9, min_leaf=3, splits="newton"),
        AdaBoost(1, 12, 3),
        RandomForest(6),
    ],
)
@pytest.mark.parametrize("rows", [2_000, 12_000])
@pytest.mark.slow_as_python
def test_the_number_of_threads_changes_nothing(model, rows, monkeypatch):
    def curve():
        return model.fit(noisy(0, rows, 50), noisy(0, 500, 50, seed=1)).curve()

    curves = []
    for threads in (1, 2, 3, 8):
        with ThreadPoolExecutor(threads) as pool:
            monkeypatch.setattr(parallel, "_pool", pool)
            for module in (parallel, random_forest):
                monkeypatch.setattr(module, "THREADS", threads)
            curves.append(curve())
    for each in curves[1:]:
        assert (each.train == curves[0].train).all()
        assert (each.validation == curves[0].validation).all()


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (GradientBoosting(0.3, 6, 5, splits="newton", l2=3, subsample=0.7, features_per_split=3), 2),
        (GradientBoosting(0.3, 6, 5, features_per_split=6), 4),
        (GradientBoosting(0.3, 6, 5, "huber", min_leaf=9), 0),
        (GradientBoosting(0.3, 6, 5, "tweedie", splits="newton", min_leaf=9), 0),
        (AdaBoost(0.5, 6, 5), 3),
        (AdaBoost(0.5, 6, 5), 0),
    ],
)
@pytest.mark.parametrize("rows", [1_900, 9_001])
@pytest.mark.slow_as_python
def test_the_parts_of_a_divided_job_add_up_to_the_whole(model, kind, rows, monkeypatch):
    """Assistants that are announced and never come leave every part to be done, one by one."""
    data, random = noisy(kind, rows, 9), np.random.default_rng(0)
    X = data.X.astype(object)
    X[:, 2], X[random.random(X.shape) < 0.05] = [f"level {value:.0f}" for value in 4 * data.X[:, 0]], None
    data = Dataset(X, data.y if kind else np.abs(data.y), data.task, weight=random.gamma(4, size=rows))

    def predictions(parts):
        def announced(*_):
            with monkeypatch.context() as patch:
                patch.setattr(parallel, "THREADS", parts)
                team = teams.make_team(parts)
            team.signals[0, teams._ASSISTANTS] = parts - 1
            return team

        monkeypatch.setattr(grower, "make_team", announced)
        return model.fit(data).predictions(data.columns)

    monkeypatch.setattr(parallel, "THREADS", 1)
    whole = predictions(1)
    assert len(np.unique(whole)) > 20
    for parts in (2, 3, 8):
        assert (predictions(parts) == whole).all()


@pytest.mark.parametrize(("model", "kind"), CASES)
@pytest.mark.slow_as_python
def test_entry_k_of_every_curve_scores_the_first_k_plus_one_members(model, kind):
    train, validation = noisy(kind), noisy(kind, seed=1)
    fit = model.fit(train, validation)
    for metric in metrics_for(train.task):
        curve = fit.curve(metric.name)
        for count in (1, 2, 17, 40):
            for values, data in ((curve.train, train), (curve.validation, validation)):
                assert values[count - 1] == pytest.approx(
                    metric.score(fit.resized(count).predictions(data.columns), data)
                )
    if kind:
        assert fit.curve("error").validation[-1] == pytest.approx(
            np.mean(fit.predict(validation.X) != validation.y)
        )


@pytest.mark.parametrize(("model", "kind"), CASES)
def test_growing_one_member_at_a_time_gives_the_same_curves_in_each_metric(model, kind):
    train, validation = noisy(kind), noisy(kind, seed=1)
    whole, stepped = model.with_count(9).fit(train, validation), model.with_count(1).fit(train, validation)
    for count in range(1, 10):
        for metric in metrics_for(train.task):
            own, expected = stepped.resized(count).curve(metric.name), whole.resized(count).curve(metric.name)
            for part in ("train", "validation", "out_of_bag"):
                assert np.array_equal(getattr(own, part), getattr(expected, part))


def test_checkpoints_give_the_same_scores_in_any_order():
    data = noisy(0)
    fit = GradientBoosting(iterations=600).fit(data, data)
    for count in np.random.default_rng(0).integers(601, size=120).tolist():
        own = fit.resized(count)
        assert (own.predictions_on("validation") == own.predictions(data.columns)).all()


def test_growing_yields_ever_longer_fits_that_never_change():
    fits = list(GradientBoosting(iterations=400).grow(noisy(0, 1_500)))
    lengths = [len(fit.curve().train) for fit in fits]
    assert lengths == sorted(lengths)
    assert lengths[0] < lengths[-1] == 400


@pytest.mark.parametrize(
    "model",
    [*(GradientBoosting(0.5, 10, loss=loss) for loss in ("squared", "huber", "absolute")), RandomForest(5)],
)
@pytest.mark.parametrize("factor", [2.0**-100, 2.0**100])
@pytest.mark.slow_as_python
def test_scaling_the_target_scales_the_predictions(model, factor):
    data = noisy(0)
    scaled = model.fit(numbers(data.X, data.y * factor)).predict(data.X)
    assert scaled / factor == pytest.approx(model.fit(data).predict(data.X))


@pytest.mark.parametrize("model", [GradientBoosting(0.5, 10), RandomForest(5)])
def test_a_large_offset_costs_no_accuracy(model):
    data = noisy(0)
    y = (data.y * 1024).round() / 1024
    shifted = model.fit(numbers(data.X, y + 2**30)).curve().train
    assert shifted == pytest.approx(model.fit(numbers(data.X, y)).curve().train, rel=1e-4)


@pytest.mark.parametrize(
    "model", [AdaBoost(iterations=10), GradientBoosting(iterations=10), RandomForest(10)]
)
@pytest.mark.parametrize("labels", [(1, 2), (-1, 1), ("no", "yes"), (False, True)])
@pytest.mark.slow_as_python
def test_labels_are_only_names(model, labels):
    data = noisy(2)
    plain, named = model.fit(data), model.fit(classes(data.X, np.array(labels)[data.y]))
    assert (named.predict_proba(data.X) == plain.predict_proba(data.X)).all()
    assert (named.predict(data.X) == np.array(labels)[plain.predict(data.X)]).all()
    assert named.classes == labels


def test_validation_classes_and_levels_are_matched_by_name():
    train = classes(["ant", "bee", "cat"] * 10, ["x", "y", "z"] * 10)
    assert AdaBoost().fit(train, classes(["cat", "bee"], ["z", "y"])).curve().validation[-1] == 0
    with pytest.raises(InputError, match="'w' of 'y' is not in the training data"):
        AdaBoost().fit(train, classes(["cat"], ["w"]))


def frame(**columns):
    return pd.DataFrame(columns)


class NotAvailable:
    """Like pandas' NA."""

    def __eq__(self, other):
        return self

    def __bool__(self):
        raise TypeError("boolean value of NA is ambiguous")


def test_every_kind_of_blank_is_missing():
    rows = [["a", 1], [NotAvailable(), NotAvailable()], [None, None], [np.nan, np.float32("nan")]]
    assert np.isnan(Dataset(rows, range(4), "regression").X).sum(axis=1).tolist() == [0, 2, 2, 2]


def test_named_columns_are_matched_by_name():
    fit = GradientBoosting(1, 1).fit(Dataset(frame(a=[0, 1], b=[5, 5]), [0, 9], "regression"))
    assert fit.predict(frame(b=[5], extra=[0], a=[1])) == [9]
    with pytest.raises(InputError, match="lacks 'a'"):
        fit.predict(frame(b=[5], c=[1]))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: numbers([1, 2], [1]), "2 rows but y has 1"),
        (lambda: numbers([1, 2], [1, np.nan]), "missing in row 2"),
        (lambda: numbers([1, 2], [1, np.inf]), "past the limit"),
        (lambda: numbers([1, 2], ["a", "b"]), "numbers for regression"),
        (lambda: classes([1, 2], ["a", None]), "missing in row 2"),
        (lambda: classes([1, 2], ["a", np.nan]), "missing in row 2"),
        (lambda: classes(range(101), range(101)), "101 classes"),
        (lambda: Dataset([1, 2], [1, 2], "regression"), r"must be \(rows, features\)"),
        (lambda: Dataset([[1], [2, 3]], [1, 2], "regression"), "differ in length"),
        (lambda: Dataset([[1]], [1], "ranking"), "task must be"),
        (lambda: RandomForest().fit(classes([1, 2], ["a", "a"])), "only the class 'a'"),
        (lambda: RandomForest().fit(numbers([1, 2], [0, 1e-200])), "Rescale"),
        (lambda: RandomForest(1).fit(noisy(0)).predict([[1, 2]]), "2 features, but"),
        (lambda: RandomForest(1).fit(noisy(0)).curve("error"), "does not apply to regression"),
        (lambda: RandomForest(1).fit(noisy(0)).predict_proba([[1] * 4]), "no probabilities"),
        (lambda: GradientBoosting(learning_rate=0), "Learning rate must be"),
        (lambda: GradientBoosting(learning_rate=np.nan), "Learning rate must be"),
        (lambda: GradientBoosting(iterations=2.5), "whole number"),
        (lambda: GradientBoosting(loss="hinge"), "Loss must be one of"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


CELLS = st.sampled_from([0.0, 1.0, -1.0, 0.5, np.nan, np.inf, -np.inf, 1e300, 1e-300])


@settings(max_examples=150)
@given(st.data(), st.integers(2, 12), st.sampled_from(CASES))
def test_any_small_table_gives_finite_predictions(data, rows, case):
    model, kind = case
    X = np.array(data.draw(st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=rows, max_size=rows)))
    outcomes = st.integers(0, kind - 1) if kind else st.sampled_from([0, 1, -1e30, 1e-20])
    y = [0, 1, *data.draw(st.lists(outcomes, min_size=rows - 2, max_size=rows - 2))]
    train = (classes if kind else numbers)(X, y)
    fit = model.fit(train, train)
    assert np.isfinite([*fit.curve().validation, *fit.predictions(train.columns).ravel()]).all()
    if kind:
        assert fit.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_nested_spheres_match_the_book():
    experiment = Experiment(Simulated("spheres"), train_size=2_000, validation_size=10_000, noise=0)
    split = experiment.source.split(experiment.sampling)

    def error(model):
        return model.fit(split.train, split.validation).curve("error").validation[-1]

    assert 0.44 <= error(DecisionTree(depth=1)) <= 0.48
    assert 0.23 <= error(DecisionTree()) <= 0.28
    assert 0.045 <= error(GradientBoosting(1, 400, 1, "exponential")) <= 0.065
    assert 0.10 <= error(AdaBoost(1, 400, 1)) <= 0.14
