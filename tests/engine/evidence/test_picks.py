"""Settings picked on the validation cases stay known as such for just as long as that flatters a score."""

import pytest

from engine.common.progress import finished
from engine.comparison import compare
from engine.data.previews import named_source
from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.evidence.refitting.sweeps import sweep
from engine.experiment import Experiment
from engine.lab import Lab
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from tests.benchmarks.picking_rates import false_calls

KEY = "gradient_boosting"
SMALL = Experiment(train_size=80, validation_size=200, iterations=20, forest_size=10)
PICKED = SMALL.picked(KEY, 420, learning_rate=0.3)
NOTE = "was picked among 420 settings"


def pins_of(experiment):
    return Ledger().with_pins(live for live in live_candidates(experiment) if live.key == KEY)


def test_a_pick_reaches_the_verdict():
    picked, by_hand = (
        finished(compare(Lab(), experiment)).verdict
        for experiment in (PICKED, SMALL.changed(learning_rate=0.3))
    )
    assert f"Gradient boosting {NOTE}" in picked.text
    assert NOTE not in by_hand.text
    assert [each.score for each in picked.standings] == [each.score for each in by_hand.standings]
    assert sum(each.high - each.low for each in picked.standings[1:]) > sum(
        each.high - each.low for each in by_hand.standings[1:]
    )


@pytest.mark.parametrize("change", [{"forest_size": 5}, {"metric": "brier"}, {"train_draw": 1}])
def test_a_pick_outlasts_changes_that_leave_the_model_and_the_cases(change):
    assert PICKED.changed(**change).picks == {KEY: 420}


@pytest.mark.parametrize(
    "change",
    [{"learning_rate": 0.2}, {"depth": 2}, {"validation_draw": 1}, {"validation_size": 99}, {"seed": 1}],
)
def test_a_pick_lapses_with_the_settings_or_the_cases(change):
    assert PICKED.changed(**change).picks == {}


def test_a_tables_pick_outlasts_a_column_but_not_another_split_or_table():
    source = named_source("penguins")
    picked = Experiment(source).picked("adaboost", 420)
    assert picked.with_source(source.without(source.feature_names[:1])).picks == picked.picks
    for other in (source.with_shares(0.3, 0.2), named_source("moons")):
        assert picked.with_source(other).picks == {}
    assert picked.changed(train_draw=1).picks == {}


def test_a_pin_keeps_its_pick_and_takes_on_that_of_the_same_live_fit():
    assert f"(pin 1) {NOTE}" in finished_board(SMALL, pins_of(PICKED)).verdict.text
    by_hand = pins_of(SMALL.changed(learning_rate=0.3))
    assert NOTE not in finished_board(SMALL, by_hand).verdict.text
    assert NOTE in finished_board(PICKED, by_hand).verdict.text


def test_picks_are_saved(tmp_path):
    document = Document(SMALL.picked("random_forest", 77), ledger=pins_of(PICKED))
    save_document(document, tmp_path / "picked.elab")
    opened = open_document(tmp_path / "picked.elab")
    assert (opened.experiment.picks, opened.ledger.pins[0].experiment.picks) == (
        {"random_forest": 77},
        {KEY: 420},
    )


def test_a_cell_of_an_unlinked_booster_sets_its_own_rate():
    unlinked = SMALL.changed(adaboost_rate=1.0)
    cells = sweep(unlinked, "adaboost", "learning_rate", 5)
    after = unlinked.changed(**cells.settings_at(0, 0))
    assert (after.models["adaboost"].learning_rate, after.learning_rate) == (
        cells.values[0],
        SMALL.learning_rate,
    )


def test_the_verdict_judges_the_picked_cell_itself_although_boosters_stop_early():
    stopping = SMALL.changed(stop_early=True, metric="log_loss")
    cells = sweep(stopping, KEY, "learning_rate", 50)
    picked = stopping.picked(KEY, cells.scores.size, **cells.settings_at(-1, -1))
    assert finished(compare(Lab(), picked)).models[KEY].validation_score == cells.scores[-1, -1]
    assert picked.changed(stop_early=False).picks == picked.picks


def test_picking_on_noise_seldom_gives_a_clear_call_once_it_is_allowed_for():
    calls = [false_calls(seed, reach=30) for seed in range(20)]
    unaware, aware = (sum(sum(each[start:-1:2]) for each in calls) for start in (0, 1))
    assert aware <= 0.05 * 4 * len(calls) < unaware
