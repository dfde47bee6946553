from dataclasses import replace

import numpy as np
import pytest

from engine import Experiment, InputError, Lab, TableSource, named_source
from engine.evidence.choosing.early_stopping import EarlyStop, find_stops
from engine.evidence.choosing.training_scores import folds_of
from engine.evidence.choosing.tuning import TRIALS, search_settings, tune
from engine.metrics import METRICS
from engine.tables import Column, Table


def table_of(rows=500, noise=1.0, seed=0):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    columns = {
        "a": a,
        "b": b,
        "c": c,
        "when": random.permutation(rows) // 2 + 0.5,
        "shop": np.arange(rows) % 50 + 0.5,
    }
    columns["y"] = a * b + noise * random.normal(size=rows)
    return Table("made up", tuple(Column(name, "number", values) for name, values in columns.items()))


def source_of(table):
    return TableSource.guess(table, "y").with_split("random")


def stops_of(experiment):
    steps = find_stops(experiment, Lab().split(experiment), experiment.models)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def test_tables_have_their_own_defaults_and_other_data_the_textbooks():
    on_table = Experiment(learning_rate=0.3).with_source(named_source("penguins"))
    assert (on_table.stop_early, on_table.splits, on_table.learning_rate) == (True, "newton", 0.3)
    assert on_table == Experiment(named_source("penguins"), learning_rate=0.3)
    assert on_table.changed(depth=2).with_source(named_source("moons")) == Experiment(
        learning_rate=0.3, depth=2
    )
    assert not Experiment(named_source("blank_curve")).stop_early


def test_the_stop_is_the_lowest_point_of_fits_made_by_hand_on_the_folds():
    experiment = Experiment(source_of(table_of()), iterations=150)
    split, model = Lab().split(experiment), experiment.models["gradient_boosting"]
    folds = folds_of(split, experiment.source, experiment.seed).splits
    held_out = np.concatenate([fold.validation.row_numbers for fold in folds])
    assert (len(folds), sorted(held_out)) == (5, sorted(split.train.row_numbers))
    expected = np.mean([model.fit(fold.train, fold.validation).curve().validation for fold in folds], axis=0)
    stop = stops_of(experiment)[key := "gradient_boosting"]
    assert stop.curve == pytest.approx(expected)
    assert (stop.round, stop.is_still_falling) == (expected.argmin() + 1, False)
    assert stops_of(Experiment(named_source("concrete"), iterations=30))[key].is_still_falling


def test_validation_and_test_rows_choose_nothing():
    table = table_of()
    experiment = Experiment(source_of(table))
    is_training = np.isin(np.arange(len(table)) + 1, Lab().split(experiment).train.row_numbers)
    spoiled = [
        replace(column, values=np.where(is_training, column.values, -7 * column.values))
        for column in table.columns
    ]
    other = Experiment(source_of(replace(table, columns=tuple(spoiled))))
    assert np.array_equal(*(stops_of(each)["gradient_boosting"].curve for each in (experiment, other)))
    assert tune(experiment).settings == tune(other).settings


@pytest.mark.parametrize(("method", "name"), [("group", "shop"), ("time", "when")])
def test_folds_respect_groups_and_time(method, name):
    table = table_of()
    source = source_of(table).with_split(method, name)
    folds = folds_of(Lab().split(Experiment(source)), source, 0).splits
    assert len(folds) == 5
    for fold in folds:
        trained, held = (table[name].values[part.row_numbers - 1] for part in (fold.train, fold.validation))
        assert trained.max() < held.min() if method == "time" else not set(trained) & set(held)


def test_a_large_table_takes_one_slice_and_a_tiny_one_none():
    large, tiny = (Experiment(source_of(table_of(rows)), iterations=5) for rows in (40_000, 12))
    assert stops_of(large)["gradient_boosting"].chosen_on == "4,800 held-out training rows"
    assert stops_of(tiny) == {}
    with pytest.raises(InputError, match="too few to tune"):
        tune(tiny)


def test_tuning_gives_each_model_a_like_effort_and_takes_its_best_trial():
    experiment = Experiment(named_source("breast_cancer"))
    *_, search = search_settings(Lab(), experiment)
    tuned = experiment.changed(**search.changes)
    assert search.trials.keys() == tuned.models.keys()
    for key, trials in search.trials.items():
        best = min(trials, key=lambda trial: trial.score)
        assert 2 <= len(trials) <= TRIALS
        assert {field: getattr(tuned.models[key], field) for field in best.values} == best.values


def test_tuning_finds_the_depth_that_an_interaction_needs():
    assert tune(Experiment(source_of(table_of(1_500, noise=0.1)), depth=1)).depth >= 4


def test_adaboost_starts_linked_and_can_have_its_own_rate_and_depth():
    models = Experiment(learning_rate=0.2, adaboost_depth=1).models
    assert [(model.learning_rate, model.depth) for model in models.values() if model.is_boosted] == [
        (0.2, 1),
        (0.2, 3),
    ]


def test_a_lucky_dip_in_a_flat_curve_is_no_reason_to_go_on():
    flat = np.ones(300)
    flat[260] = 0.99
    assert not EarlyStop(flat, METRICS["rmse"], "").is_still_falling
    assert EarlyStop(np.linspace(1.05, 1, 300), METRICS["rmse"], "").is_still_falling
