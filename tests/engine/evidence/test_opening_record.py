import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.common.user_state import state_folder
from engine.data.bundled import bundled_source
from engine.data.simulated import Simulated
from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.experiment import Experiment
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from engine.tables import TableSource, read_table
from main import main

SMALL = Experiment(iterations=5, forest_size=3, validation_size=50)
NAMES = ["income", "debt", "region", "repaid"]


def loans(seed=0):
    return [
        [f"{x:.4f}", f"{z:.4f}", ["north", "south", "west"][int(abs(z) * 100) % 3], ["no", "yes"][at % 2]]
        for at, (x, z) in enumerate(np.random.default_rng(seed).normal(size=(200, 2)))
    ]


@pytest.fixture
def read(tmp_path):
    def experiment(rows, names=NAMES, file="loans.csv"):
        lines = [names, *([row[NAMES.index(name)] for name in names] for row in rows)]
        (tmp_path / file).write_text("\n".join(map(",".join, lines)))
        return SMALL.with_source(TableSource.guess(read_table(tmp_path / file), "repaid"))

    return experiment


def opened(experiment, key="gradient_boosting"):
    board = finished_board(experiment)
    return finished_board(experiment, Ledger().with_opening(board.row(key).candidate, board.sealed))


def held_out(board, rows):
    return {tuple(rows[number - 1]) for number in board.split.test.row_numbers}


@pytest.mark.parametrize(
    ("arrange", "names", "change"),
    [
        (list, NAMES, lambda source: source),
        (list, NAMES, lambda source: source.without(["debt"]).with_positive_class("no")),
        (list, ["repaid", "debt"], lambda source: source),
        (list, NAMES, lambda source: source.with_split("time", "debt")),
        (sorted, NAMES[::-1], lambda source: source.with_split("time", "debt")),
        (lambda rows: sorted(rows, key=lambda row: row[2:], reverse=True), NAMES, lambda source: source),
    ],
)
def test_opened_rows_are_known_in_a_later_launch(read, arrange, names, change):
    seen = held_out(opened(read(loans())), loans())
    again = read(rows := arrange(loans()), names, "copy.csv")
    board = finished_board(again.with_source(change(again.source)))
    assert board.seen.count == len(seen & held_out(board, rows)) > 0
    assert "been seen in an earlier experiment" in board.verdict.text
    assert board.seen_note.startswith(
        "The test set" if board.seen.count == 40 else f"{board.seen.count} of the 40"
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: [*rows, ["0.5", "0.5", "east", "yes"]],
        lambda rows: loans(seed=1) + rows,
        lambda rows: rows[:150],
        lambda rows: [[*rows[0][:3], "yes"], *rows[1:]],
    ],
    ids=["a row with a new level", "twice the rows", "fewer rows", "a corrected outcome"],
)
def test_opened_rows_are_known_in_a_changed_table(read, change):
    seen = held_out(opened(read(loans())), loans())
    board = finished_board(read(rows := change(loans()), NAMES[::-1], "later.csv"))
    assert board.seen.count == len(seen & held_out(board, rows)) > 0


def test_a_joined_table_has_the_opened_rows_of_both_parts(read):
    seen = {row for seed in (0, 1) for row in held_out(opened(read(loans(seed))), loans(seed))}
    board = finished_board(read(rows := loans(0) + loans(1)))
    assert board.seen.count == len(seen & held_out(board, rows)) > 0


def test_new_rows_of_coarse_features_are_not_taken_for_opened_ones(read):
    def coarse(seed):
        return [[f"{float(x):.0f}", f"{float(z):.0f}", *rest] for x, z, *rest in loans(seed)]

    opened(read(coarse(0)))
    assert finished_board(read(coarse(1)[:-1])).seen.count == 0


def test_another_table_with_the_same_target_stays_sealed(read):
    opened(read(loans()))
    assert finished_board(read(loans(seed=1))).seen_note == ""


def test_an_opening_in_an_experiment_file_is_known_in_its_sorted_table(read, tmp_path):
    experiment = read(loans())
    save_document(Document(experiment.with_source(experiment.source.without(["debt"]))), tmp_path / "a.elab")
    seen = held_out(opened(open_document(tmp_path / "a.elab").experiment), loans())
    board = finished_board(read(rows := sorted(loans())))
    assert board.seen.count == len(seen & held_out(board, rows)) > 0


def test_only_the_first_fit_ever_tested_was_chosen_blind(read):
    keys = ["adaboost", "random_forest", "adaboost"]
    boards = [opened(read(loans()), key) for key in keys]
    assert [board.is_first_look(board.row("pin 1")) for board in boards] == [True, False, True]


def test_windows_keep_each_others_records_and_no_data(read):
    first = read(loans())
    experiments = [first.with_source(first.source.with_split("time", name)) for name in NAMES[:2]]
    with ThreadPoolExecutor() as windows:
        list(windows.map(opened, experiments))
    assert [finished_board(experiment).seen.count for experiment in experiments] == [40, 40]
    files = list(state_folder().rglob("*.json"))
    assert len(files) == 4
    for file in files:
        assert not re.search("loans|income|repaid|north", file.name + file.read_text())
        file.write_text(file.read_text()[:50])
    assert finished_board(read(loans())).seen.count == 0


@pytest.mark.parametrize("experiment", [SMALL, SMALL.with_source(bundled_source("penguins"))])
def test_an_opening_of_built_in_data_is_known_in_a_later_launch(experiment):
    first = opened(experiment)
    assert first.is_first_look(first.row("pin 1"))
    assert finished_board(experiment.changed(depth=1, train_draw=1)).seen.count == len(first.split.test)
    later = opened(experiment.changed(train_draw=1))
    assert not later.is_first_look(later.row("pin 1"))


def test_other_simulated_cases_stay_sealed():
    opened(SMALL)
    for other in (SMALL.changed(seed=1), SMALL.with_source(Simulated("circles"))):
        assert not finished_board(other).seen_note


def test_a_lessons_own_cases_leave_no_record():
    board = finished_board(SMALL, ledger := Ledger(lesson_seed=SMALL.seed))
    assert finished_board(SMALL, ledger.with_opening(board.rows[0].candidate, board.sealed)).seen_note
    assert not finished_board(SMALL).seen_note


@pytest.mark.parametrize("file", ["loans.csv", "moons.elab"])
def test_compare_does_not_call_an_opened_test_set_sealed(read, tmp_path, capsys, file):
    save_document(Document(SMALL, ledger=opened(SMALL).ledger), tmp_path / "moons.elab")
    opened(read(loans()))
    assert main(["compare", str(tmp_path / file)]) == 0
    assert "sealed" not in capsys.readouterr().out
    assert main(["compare", str(tmp_path / file), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["data"]["test_rows_seen"] == result["data"]["rows"]["test"]
    assert "been seen" in result["verdict"]["text"]


def test_the_positive_class_unranks_no_pin_and_forgets_no_opening(read):
    experiment = read(loans())
    ledger = opened(experiment).ledger.with_pins(live_candidates(experiment))
    before = finished_board(experiment, ledger)
    after = finished_board(experiment.with_source(experiment.source.with_positive_class("no")), ledger)
    assert (after.apart, len(after.rows)) == ((), len(before.rows))
    assert after.row("pin 1").test_score == before.row("pin 1").test_score is not None
    assert after.is_first_look(after.row("pin 1"))
