from dataclasses import replace

import numpy as np
import pytest

from engine.evidence.choosing.candidates import live_candidates
from engine.evidence.choosing.cross_validation import cross_validate
from engine.evidence.choosing.folds import plan_folds
from engine.experiment import Experiment
from engine.lab import Lab
from engine.tables import Column, Table, TableSource

RANDOM = np.random.default_rng(0)
X, Y, WHO = RANDOM.normal(size=300), RANDOM.normal(size=300), np.arange(300) // 5


def experiment_on(method="random", column=None, **columns):
    table = Table("t", [Column(name, "number", values) for name, values in columns.items()])
    return Experiment(TableSource.guess(table, "y").with_split(method, column), iterations=10, forest_size=30)


def row_pairs(experiment):
    """The split, and each fold's training and held-out rows of the table."""
    split = Lab().split(experiment)
    plan = plan_folds(experiment.source, split)
    rows = plan.cases.row_numbers - 1
    return split, [
        (rows[fold.train], rows[fold.held_out]) for repeat in (0, 1) for fold in plan.folds(repeat)
    ]


def finished(experiment, repeats=2):
    *_, last = cross_validate(experiment, Lab().split(experiment), live_candidates(experiment), repeats)
    return last


@pytest.mark.parametrize(("method", "column"), [("random", None), ("group", "who"), ("time", "who")])
def test_folds_hold_no_test_row_and_train_on_no_more_than_the_candidates_did(method, column):
    split, pairs = row_pairs(experiment_on(method, column, x=X, who=WHO, y=Y))
    for train, held in pairs:
        assert not set(train) & set(held)
        assert not {*train, *held} & set(split.test.row_numbers - 1)
        assert 0 < len(train) <= len(split.train)


def test_a_repeat_holds_out_every_row_once_and_the_next_divides_again():
    split, pairs = row_pairs(experiment_on("stratified", x=X, y=1.0 * (Y > 1)))
    held = [rows for _, rows in pairs]
    assert sorted(np.concatenate(held[:4]) + 1) == sorted(
        [*split.train.row_numbers, *split.validation.row_numbers]
    )
    assert set(held[0]) != set(held[4])
    assert np.ptp([(Y[rows] > 1).sum() for rows in held]) <= 1


def test_groups_stay_together():
    for train, held in row_pairs(experiment_on("group", "who", x=X, who=WHO, y=Y))[1]:
        assert not set(WHO[train]) & set(WHO[held])


def test_the_past_is_scored_on_the_future():
    when = RANDOM.permutation(WHO)
    split, pairs = row_pairs(experiment_on("time", "when", x=X, when=when, y=Y))
    for train, held in pairs:
        assert when[train].max() < when[held].min()
        assert len(held) >= len(split.validation)


def test_no_row_crosses_a_flag():
    flag = 1.0 * (WHO >= 45)
    for train, held in row_pairs(experiment_on("flag", "held", x=X, held=flag, y=Y))[1]:
        assert (set(flag[train]), set(flag[held])) == ({0}, {1})


def test_repeated_rows_of_noise_cannot_be_predicted():
    experiment = experiment_on(x=X[WHO], z=X[::-1][WHO], y=Y[WHO])
    assert finished(experiment).means.min() > 0.9 * Y[WHO].std()


def test_a_fold_scores_as_a_fit_on_its_rows_does():
    experiment = experiment_on(x=X, y=X + Y).changed(stop_early=False)
    plan = plan_folds(experiment.source, Lab().split(experiment))
    train, held = (plan.cases.take(rows) for rows in vars(plan.folds(1)[2]).values())
    errors = np.array([model.fit(train).predict(held) - held.y for model in experiment.models.values()])
    assert finished(experiment).scores[6] == pytest.approx(np.sqrt(np.mean(errors**2, axis=1)))


def test_a_stopped_run_goes_on_where_it_was():
    experiment = experiment_on(x=X, y=X + Y)
    request = experiment, Lab().split(experiment), live_candidates(experiment), 2
    next(result for result in cross_validate(*request) if result and len(result.scores) == 3)
    assert [len(result.scores) for result in cross_validate(*request, may_fit=False)] == [3]
    assert np.array_equal(list(cross_validate(*request))[-1].scores, finished(experiment).scores)


def test_ties_share_a_win():
    scores = np.array([[1, 2], [1, 1], [3, 2], [1, 4.0], [1, 2], [1, 2], [1, 2], [1, 9]])
    result = finished(experiment_on(x=X, y=Y), 1)
    result = replace(result, candidates=result.candidates[1:], scores=scores)
    assert result.wins.tolist() == [6.5, 1.5]
    assert result.summary == (
        "Gradient boosting wins 6 of 8 folds and ties in 1; another candidate wins 1. "
        "It has the best mean in 2 of 2 repeats."
    )
