from dataclasses import replace

import numpy as np
import pytest

from engine import GradientBoosting
from engine import lab as lab_module
from engine.common.errors import InputError
from engine.comparison import compare
from engine.data.bundled import bundled_source
from engine.data.editing import editable
from engine.data.previews import named_source
from engine.data.simulated import Simulated
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.board import compare_with_pins, finished_board, pinned_curves
from engine.evidence.choosing.candidates import MOST_PINS, Candidate, Ledger, live_candidates
from engine.experiment import Experiment
from engine.lab import Lab
from engine.tables import Table, TableSource

SMALL = Experiment(iterations=30, forest_size=20, validation_size=300)
PENGUINS = SMALL.with_source(bundled_source("penguins"))


def pinned(experiment, position=None):
    return Ledger().with_pins(live_candidates(experiment, position))


def opened(experiment, key="gradient_boosting"):
    board = finished_board(experiment)
    return Ledger().with_opening(board.row(key).candidate, board.sealed)


def test_without_pins_the_verdict_is_that_of_compare():
    *_, comparison = compare(Lab(), SMALL)
    assert finished_board(SMALL).verdict.text == comparison.verdict.text


def test_a_pin_keeps_the_score_of_its_own_settings_and_position():
    board = finished_board(SMALL.changed(learning_rate=0.9, depth=6, metric="log_loss"), pinned(SMALL, 7))
    curve = GradientBoosting(iterations=7).fit(board.split.train, board.split.validation).curve("log_loss")
    assert board.row("pin 2").validation_score == pytest.approx(curve.validation[-1])
    assert board.row("pin 2").train_score == pytest.approx(curve.train[-1])
    scores = [row.validation_score for row in board.rows]
    assert len(scores) == 6
    assert scores == sorted(scores)
    assert [row.standing.behind for row in board.rows] == pytest.approx(np.array(scores) - scores[0])


def test_a_live_model_is_no_rival_to_its_own_pin():
    board = finished_board(SMALL.changed(depth=1), pinned(SMALL).with_pins(live_candidates(SMALL)))
    assert len(board.rows) == 5
    assert board.row("random_forest") is board.row("pin 3")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"noise": 0.3}, "noise 10%"),
        ({"seed": 4}, "seed 0"),
        ({"validation_draw": 1}, "another validation sample"),
        ({"train_draw": 1}, "another training sample"),
        ({"source": Simulated("wave")}, "Moons"),
    ],
)
def test_pins_on_other_data_stand_apart(change, words):
    board = finished_board(SMALL.changed(**change), pinned(SMALL))
    assert not any(row.candidate.name for row in board.rows)
    assert [pin.how_data_differs(board.experiment) for pin in board.apart] == [words] * 3


def test_a_setting_that_a_table_ignores_does_not_set_pins_apart():
    assert finished_board(PENGUINS.changed(noise=0.4, model_draw=1), pinned(PENGUINS)).apart == ()


@pytest.mark.parametrize("present", [SMALL.changed(depth=6, model_draw=2, forest_depth=2), PENGUINS])
def test_restoring_makes_the_pin_live(present):
    for pin in pinned(SMALL, 9).pins:
        assert any(map(pin.is_same_fit, live_candidates(pin.restored(present))))


def test_a_pin_is_fitted_once_however_the_sliders_move(monkeypatch):
    monkeypatch.setattr(lab_module, "keep_run", lambda *_: None)
    started, start_run = [], Ensemble.start_run
    monkeypatch.setattr(
        Ensemble, "start_run", lambda model, *data: started.append(model) or start_run(model, *data)
    )
    lab, ledger = Lab(), pinned(SMALL)
    for rate in (0.2, 0.3, 0.4):
        *_, comparison = compare_with_pins(lab, SMALL.changed(learning_rate=rate), None, ledger)
        assert [len(ghost.curve) for ghost in pinned_curves(comparison, ledger)] == [30, 30, 20]
    assert started.count(GradientBoosting(iterations=1)) == 1


def test_pins_are_limited():
    candidates = [Candidate(SMALL, "adaboost", count) for count in range(MOST_PINS + 1)]
    with pytest.raises(InputError, match="At most"):
        Ledger().with_pins(candidates)


def test_only_the_opened_candidate_has_a_test_score():
    board = finished_board(PENGUINS, opened(PENGUINS))
    test, fit = board.split.test, GradientBoosting(iterations=30).fit(board.split.train)
    scores = {row.entry.key: row.test_score for row in board.rows if row.test_score is not None}
    assert scores == {"pin 1": pytest.approx(np.mean(fit.predict(test) != test.y))}
    assert all(row.test_score is None for row in finished_board(PENGUINS, pinned(PENGUINS)).rows)


def test_harmless_changes_leave_the_test_set_seen():
    source, ledger = PENGUINS.source, replace(opened(PENGUINS), pins=())
    reread = TableSource.guess(Table("copy.csv", source.table.columns))
    for change in (
        {"train_draw": 3},
        {"source": source.without(source.feature_names[:1])},
        {"source": reread},
    ):
        assert (
            "been seen, for Gradient boosting (pin 1)"
            in finished_board(PENGUINS.changed(**change), ledger).verdict.text
        )
    assert finished_board(SMALL.changed(noise=0.3, train_size=50), opened(SMALL)).seen_note


def test_another_split_counts_the_rows_that_were_seen():
    larger = PENGUINS.with_source(PENGUINS.source.with_shares(0.2, 0.3))
    first, board = finished_board(PENGUINS), finished_board(larger, opened(PENGUINS))
    shared = np.intersect1d(first.split.test.row_numbers, board.split.test.row_numbers)
    assert board.seen_note.startswith(f"{len(shared)} of the {len(board.split.test)} test cases")
    assert not finished_board(SMALL.changed(seed=1), opened(SMALL)).seen_note
    assert not finished_board(SMALL, opened(PENGUINS)).seen_note


def test_a_split_without_a_test_set_cannot_be_opened():
    with pytest.raises(InputError, match="no test set"):
        opened(PENGUINS.with_source(PENGUINS.source.with_shares(0.3, 0)))


def test_editing_training_points_leaves_the_test_set_seen():
    edited = editable(SMALL.source, SMALL.sampling).moved(0, np.zeros(2))
    board = finished_board(SMALL.with_source(edited), opened(SMALL))
    assert board.seen_note.startswith("The test set has been seen")
    assert len(board.apart) == 1


def test_without_validation_cases_nothing_is_ranked():
    experiment = SMALL.with_source(named_source("ten_points"))
    board = finished_board(experiment, pinned(experiment, 1))
    assert (board.verdict.cases, board.sealed.count) == (0, 0)
    assert [row.standing for row in board.rows] == [None] * 6
    assert board.row("adaboost").train_score == 0
