"""Everything that reports on a booster uses it as it stands at its early stop, or at its picked round."""

import re

import numpy as np
import pytest

from engine import (
    Experiment,
    Lab,
    Ledger,
    TableSource,
    compare,
    finished_board,
    live_candidates,
    named_source,
)
from engine.evidence.choosing.board import compare_with_pins, pinned_curves
from engine.evidence.choosing.contenders import live_endings
from engine.evidence.choosing.cross_validation import cross_validate
from engine.evidence.choosing.folds import plan_folds
from engine.reports.captions import caption
from engine.reports.scikit_learn import constructor_calls
from engine.reports.summary import as_text
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from engine.tables import Column, Table

BOOSTER = "gradient_boosting"


def table(rows=400):
    a, b, noise, blur = np.random.default_rng(0).normal(size=(4, rows))
    columns = {
        "a": a,
        "b": b,
        "y": a + b + noise,
        "copy": a + b + noise + blur / 1e3,
        "site": np.arange(rows) % 8.0,
    }
    return Table("made up", tuple(Column(name, "number", values) for name, values in columns.items()))


@pytest.fixture
def experiment():
    source = TableSource.guess(table(), "y", ignore=["copy", "site"]).with_split("random")
    return Experiment(source, iterations=120, forest_size=30)


def compared(experiment, position=None):
    *_, comparison = compare(Lab(), experiment, position)
    return comparison


def pinned(experiment, position=None):
    return Ledger().with_pins(live_candidates(experiment, position))


def rmse(fit, cases):
    return pytest.approx(np.sqrt(np.mean((fit.predict(cases) - cases.y) ** 2)))


def test_a_run_that_gave_out_after_its_stop_is_reported_at_the_stop(experiment):
    comparison = compared(experiment.changed(depth=1, learning_rate=1.0))
    result = comparison.models["adaboost"]
    assert result.fit.stopped
    assert len(result.shown) < len(result.fit)
    assert f"AdaBoost: stops at round {len(result.shown)} of" in as_text(comparison, 0, None)


def test_every_report_uses_a_fit_of_exactly_the_stops_rounds(experiment):
    comparison = compared(experiment)
    result, split = comparison.models[BOOSTER], comparison.split
    stop = int(result.ending.stop.curve.argmin()) + 1
    model = experiment.models[BOOSTER].with_count(stop)
    fit = model.fit(split.train)
    assert 5 < stop == len(result.shown) < len(result.curve.validation) == 120
    assert result.validation_score == rmse(fit, split.validation)
    assert f"{stop} rounds (stopped early)" in comparison.verdict.settings

    board = finished_board(experiment)
    assert board.verdict.text == comparison.verdict.text
    opened = Ledger().with_opening(board.row(BOOSTER).candidate, board.sealed)
    assert finished_board(experiment.changed(depth=1), opened).row("pin 1").test_score == rmse(
        fit, split.test
    )

    plan = plan_folds(experiment.source, split)
    train, held_out = map(plan.cases.take, vars(plan.folds(0)[0]).values())
    *_, study = cross_validate(experiment, split, live_candidates(experiment), 1)
    assert study.scores[0, 1] == rmse(model.fit(train), held_out)

    assert f"{stop} of 120 rounds (stopped early)" in caption(
        experiment, split, 120, live_endings(experiment)
    )
    exec(constructor_calls(experiment, split.train), made := {})
    assert made[BOOSTER].n_estimators == stop
    assert [len(compared(experiment, at).models[BOOSTER].shown) for at in (stop - 1, stop + 1)] == [
        stop - 1,
        stop,
    ]


def test_whole_curves_come_first_and_an_earlier_stop_gives_no_verdict(experiment):
    earlier = compared(experiment).stops
    *early, last = compare(Lab(), experiment.changed(learning_rate=0.4), None, earlier)
    waiting = next(comparison for comparison in early if comparison.is_seeking_stops).models[BOOSTER]
    assert (len(waiting.fit), len(waiting.shown)) == (120, earlier[BOOSTER].round)
    assert not any(comparison.verdict or comparison.progress == 1 for comparison in early)
    assert len(last.models[BOOSTER].shown) < earlier[BOOSTER].round
    assert not compared(experiment.changed(stop_early=False)).stops


def test_a_few_large_groups_are_enough_to_stop_on(experiment):
    grouped = experiment.with_source(experiment.source.with_split("group", "site"))
    assert compared(grouped).stops[BOOSTER].chosen_on.endswith("keeping each site together")


def test_a_wound_back_timeline_calls_no_winner():
    experiment = Experiment(named_source("friedman"), iterations=200, forest_size=30)
    assert compared(experiment).verdict.call == "clear"
    for verdict in (compared(experiment, 3).verdict, finished_board(experiment, position=3).verdict):
        assert (verdict.call, verdict.headline) == ("close", "The models are unfinished")


def test_the_timeline_cuts_nothing_beyond_every_ending(experiment):
    assert compared(experiment, 119).verdict.text == compared(experiment).verdict.text


def test_the_verdict_says_when_a_loser_wanted_more_rounds(experiment):
    assert re.search(
        "may catch up: .*Gradient boosting", compared(experiment.changed(iterations=3)).verdict.text
    )
    assert "catch up" not in compared(experiment).verdict.text


def test_a_picked_round_cuts_one_model_is_saved_and_lapses_with_its_fit(experiment, tmp_path):
    picked = experiment.picked(BOOSTER, 120, gradient_boosting_round=7)
    save_document(Document(picked, ledger=pinned(picked)), tmp_path / "work.elab")
    document = open_document(tmp_path / "work.elab")
    comparison = compared(document.experiment)
    assert [(len(result.shown), len(result.fit)) for result in comparison.models.values()][1:] == [
        (7, 120),
        (30, 30),
    ]
    assert "picked among 120" in comparison.verdict.text
    row = finished_board(document.experiment.changed(depth=1), document.ledger).row("pin 2")
    assert (row.validation_score, row.entry.picked_among) == (
        comparison.models[BOOSTER].validation_score,
        120,
    )
    assert picked.changed(forest_size=9, metric="mae").picked_round(BOOSTER) == 7
    assert picked.changed(gradient_boosting_round=None) == experiment
    for change in ({"depth": 2}, {"iterations": 200}, {"train_draw": 1}, {"stop_early": False}):
        assert picked.changed(**change).picked_round(BOOSTER) is None
    assert picked.with_source(named_source("wave")).picked_round(BOOSTER) is None


@pytest.mark.parametrize("position", [None, 4])
@pytest.mark.parametrize(
    "settings",
    [{}, {"stop_early": False}, {"adaboost_round": 6}, {"adaboost_depth": 1}, {"adaboost_rate": None}],
)
def test_restoring_gives_the_pinned_fit(settings, position):
    experiment = Experiment(named_source("penguins"), iterations=20, forest_size=5, **settings)
    present = experiment.changed(
        iterations=9, stop_early=not experiment.stop_early, adaboost_rate=0.7, depth=2
    )
    for pin in pinned(experiment, position).pins:
        restored = pin.restored(present)
        assert finished_board(restored, Ledger((pin,)), pin.position).row(pin.name).is_live


def test_a_stop_that_more_rounds_do_not_move_is_no_rival_to_its_pin(experiment):
    longer = experiment.changed(iterations=150)
    _, *others = pinned(experiment).pins  # AdaBoost's stop does move
    ledger = Ledger(tuple(others))
    assert [row.is_live for row in finished_board(longer, ledger).rows] == [True] * 3
    board = finished_board(longer, ledger.with_pins(live_candidates(longer)))
    assert (len(board.rows), len(board.verdict.standings)) == (4, 3)


def test_pins_on_other_columns_are_ranked_and_scored_on_their_own_columns(experiment):
    fewer = experiment.with_source(experiment.source.without(["b"]))
    alone, ledger = finished_board(experiment), pinned(experiment)
    board = finished_board(fewer, ledger)
    assert (board.apart, len(board.rows), board.rows[0].is_live) == ((), 6, False)
    assert board.row("pin 2").validation_score == alone.row(BOOSTER).validation_score
    assert ", with b," in board.row("pin 2").entry.settings
    *_, comparison = compare_with_pins(Lab(), fewer, None, ledger)
    ghost = pinned_curves(comparison, ledger)[1]
    assert ghost.label_beside(comparison.models[BOOSTER].fit) == "pin 2: with b"
    *_, mixed = cross_validate(fewer, board.split, [*live_candidates(fewer), *ledger.pins], 1)
    *_, apart = cross_validate(experiment, alone.split, ledger.pins, 1)
    assert np.array_equal(mixed.scores[:, 3:], apart.scores)


def test_a_pin_that_keeps_a_leaking_column_brings_its_warning(experiment):
    leaking = experiment.with_source(experiment.source.with_use("copy", "number"))
    assert "“copy” may give y away" in finished_board(experiment, pinned(leaking)).verdict.text


def test_a_pin_without_columns_stands_apart(experiment):
    empty = experiment.with_source(experiment.source.without(["a", "b"]))
    assert len(finished_board(experiment, pinned(empty)).apart) == 3
