import copy
import errno
import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.common import cache
from engine.common.errors import InputError
from engine.comparison import compare
from engine.data import drawing, simulated
from engine.data.previews import named_source
from engine.data.problems import PROBLEMS
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.evidence.choosing.folds import plan_folds
from engine.evidence.choosing.sealing import sealed_cases
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import METRICS
from engine.saving.contents import disclosure
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from engine.saving.recovery import Folder
from engine.settings import SETTINGS, Number
from engine.tables import Column, Table, TableSource, guessing, partition, read_table
from main import main
from tests.engine.saving.examples import (
    VERSION_1,
    clinic,
    clinic_text,
    documents,
    edited,
    members_of,
    on,
    opened,
    scores,
    write,
)
from tests.engine.tables.test_fixed_rows import rows_and_folds, with_near_twins

DOCUMENTS = documents()
EXPECTED = json.loads((VERSION_1 / "expected.json").read_text())
LOG_LOSSES = json.loads(VERSION_1.with_name("version_1_log_losses.json").read_text())  # as 1.0.0 gave them


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.elab"


@pytest.fixture
def later_release(monkeypatch):
    """Call it, and the generators, the splitting, a guess and the canvas's rule all change."""

    def forget():
        monkeypatch.setattr(cache, "CACHE", cache.Cache(cache.CACHE.budget))
        simulated._cases.cache_clear()
        drawing.original_split.cache_clear()

    def change(nudge=None):
        uniforms, in_order = simulated.uniforms, partition.in_time_order
        other = nudge or (lambda values: 1 - values)
        for module in (simulated, partition):
            monkeypatch.setattr(module, "uniforms", lambda *asked: other(uniforms(*asked)))
        monkeypatch.setattr(partition, "in_time_order", lambda times, shares: in_order(-times, shares))
        monkeypatch.setattr(guessing, "first_is_positive", lambda *_: True)
        monkeypatch.setattr(drawing, "HOLD_OUT_EVERY", 3)
        forget()

    yield change
    forget()


def reopened(document, path):
    save_document(document, path)
    return open_document(path)


def cases_of(experiment):
    split = Lab().split(experiment)
    parts = split.train, split.validation, split.test
    return replace(split.schema, is_reversed=False), [
        (p.columns.tobytes(), p.outcome.tobytes(), p.row_numbers.tolist()) for p in parts
    ]


def rows_of(experiment):
    return [rows for _, _, rows in cases_of(experiment)[1]]


def is_all_seen(experiment, ledger):
    cases = sealed_cases(experiment.source, Lab().split(experiment))
    return cases.seen_in(opening.cases for opening in ledger.openings) == cases.count > 0


def contents(path):
    return repr(members_of(path)).lower()


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_reopens_whole_and_saves_to_the_same_bytes(name, path):
    before = DOCUMENTS[name]
    after, first = reopened(before, path), path.read_bytes()
    assert cases_of(after.experiment) == cases_of(before.experiment)
    assert type(after.experiment.source) is type(before.experiment.source)
    assert after.experiment.changed(source=before.experiment.source) == before.experiment
    assert (after.position, after.options, after.note) == (before.position, before.options, before.note)
    save_document(after, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize("name", [*PROBLEMS, "concrete", "eight_points", "blank_surface"])
def test_built_in_data_reopens_as_itself(name, path):
    document = Document(on(named_source(name)))
    assert reopened(document, path) == document


@pytest.mark.parametrize("is_later", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_version_1_files_give_their_numbers(name, is_later, later_release):
    if is_later:
        later_release()
    document = open_document(VERSION_1 / f"{name}.elab")
    found = scores(document.experiment, document.position)
    if document.experiment.source.task == "regression":
        del found["adaboost"]  # which version 1 did not run on numbers
    assert found == {key: pytest.approx(item, rel=1e-9) for key, item in EXPECTED[name].items()}


@pytest.mark.parametrize("name", LOG_LOSSES)
def test_only_the_forests_extra_vote_moves_a_version_1_log_loss(name):
    """Error rates are too coarse to show a small change. No fixture has a category of more than four levels."""
    document = open_document(VERSION_1 / f"{name}.elab")
    assert (document.experiment.stop_early, document.experiment.splits) == (False, "gradient")
    *_, comparison = compare(Lab(), document.experiment, document.position)
    split = comparison.split
    for key, result in comparison.models.items():
        # In 1.0.0 the extra vote was even.
        shift = (0.5 - split.train.outcome.mean()) / (len(result.shown) + 1) * (key == "random_forest")
        found = [
            METRICS["log_loss"].score(result.shown.predictions(cases.columns) + shift, cases)
            for cases in filter(len, (split.train, split.validation))
        ]
        assert found == pytest.approx(LOG_LOSSES[name][key], rel=1e-9)


def test_a_version_1_file_keeps_its_pins_note_and_seen_test_sets():
    document = open_document(VERSION_1 / "table.elab")
    experiment, ledger, moons = document.experiment, document.ledger, Experiment()
    assert (document.position, document.note) == (6, "Wähle <b>ν</b> = 0.1.\nThen look.")
    assert document.options == {"tab": "evidence", "controls": ["data", "depth"], "log_rounds": True}
    assert [(pin.name, pin.key, pin.count) for pin in ledger.pins] == [
        ("pin 1", "gradient_boosting", 8),
        ("pin 2", "random_forest", 5),
        ("pin 3", "adaboost", 4),
    ]
    assert [pin.shares_data(experiment) for pin in ledger.pins] == [False, False, True]
    assert ledger.pins_for(experiment) == list(ledger.pins)
    assert ledger.pins[0].experiment.source == experiment.source.without(["ward"])
    assert ledger.opening_for(ledger.pins[2])
    assert is_all_seen(experiment, ledger)
    assert (ledger.openings[1].cases.count, ledger.openings[1].candidate.shares_data(moons)) == (5000, False)


def test_the_format_names_every_setting_and_version_1_names_still_exist():
    reference = (Path(__file__).parents[3] / "docs" / "file-format.md").read_text(encoding="utf-8")
    choices = [name for item in SETTINGS.values() for name in getattr(item, "options", ())]
    assert [name for name in (*SETTINGS, *PROBLEMS, *choices) if f"`{name}`" not in reference] == []
    assert set(json.loads((VERSION_1 / "names.json").read_text())) <= {*PROBLEMS, *choices}


@pytest.mark.parametrize("name", ["simulated", "table", "groups", "time", "canvas", "edited_sample"])
def test_a_later_release_keeps_the_saved_cases(name, path, later_release):
    document = DOCUMENTS.get(name) or Document(on(edited(named_source("moons"))))
    before = cases_of(document.experiment)
    save_document(document, path)
    later_release()
    assert cases_of(document.experiment) != before
    loaded = open_document(path)
    assert cases_of(loaded.experiment) == cases_of(reopened(loaded, path).experiment) == before


def test_data_controls_work_in_a_later_release(later_release):
    later_release()
    sample, table = (open_document(VERSION_1 / f"{name}.elab") for name in ("simulated", "table"))
    assert Lab().split(sample.experiment).truth is None
    assert len(Lab().split(sample.experiment.changed(train_size=77)).train) == 77
    experiment, source = table.experiment, table.experiment.source
    assert table.ledger.pins[2].shares_data(experiment)
    assert cases_of(experiment.changed(train_draw=1)) != cases_of(experiment)
    assert len(Lab().split(experiment.with_source(source.with_shares(0.5, 0.1))).validation) == 40


@pytest.mark.parametrize("name", ["table", "groups"])
def test_a_saved_split_keeps_its_test_rows_under_a_new_seed_or_other_columns(name, path, later_release):
    saved = rows_of(open_document(VERSION_1 / f"{name}.elab").experiment)
    later_release()
    experiment = open_document(VERSION_1 / f"{name}.elab").experiment
    fewer = experiment.with_source(experiment.source.without(["ward"]).with_positive_class("no"))
    assert rows_of(fewer) == saved
    moved = fewer.changed(source=fewer.source.with_shares(0.3, 0.2), seed=4)
    again = reopened(Document(moved), path).experiment
    assert rows_of(again) == rows_of(moved) != saved
    assert rows_of(again.changed(seed=5, train_draw=1))[2] == saved[2]


def test_a_version_1_pin_with_other_test_rows_keeps_them_to_itself(path):
    members = members_of(VERSION_1 / "table.elab")
    manifest = members["experiment.json"]
    splits = manifest["sources"][0]["splits"]
    parts = np.frombuffer(members[splits[0]["parts"]["member"]], np.uint8).copy()
    parts[8:] = np.roll(parts[8:], 1)
    members["other"], manifest["pins"][2]["settings"]["seed"] = parts.tobytes(), 3
    splits.append(copy.deepcopy(splits[0]))
    splits[1]["parts"]["member"], splits[1]["sampling"]["seed"] = "other", 3
    document = open_document(write(path, members))
    experiment, pinned = document.experiment, document.ledger.pins[2].experiment
    assert rows_of(pinned)[2] == (np.flatnonzero(parts == 2) + 1).tolist() != rows_of(experiment)[2]
    for either in (experiment, pinned):
        assert rows_of(either.changed(seed=3 - either.seed))[2] == rows_of(either)[2]


def test_a_file_of_only_the_used_columns_splits_as_the_whole_table_did(path):
    before = on(with_near_twins().without(["batch"]))
    after = reopened(Document(before), path).experiment
    assert after.source.table.names == ["a", "b", "y"]
    assert rows_and_folds(after.source) == rows_and_folds(before.source)
    assert rows_of(after.changed(seed=3)) == rows_of(before.changed(seed=3))
    assert rows_and_folds(after.source.without(["a"])) == rows_and_folds(before.source)


def test_unsaved_work_from_version_1_opens(tmp_path):
    members = members_of(VERSION_1 / "table.elab")
    tables = {name: members.pop(name) for name in list(members) if name.startswith("tables")}
    write(tmp_path / "1.tables", tables)
    write(tmp_path / "1.work", members | {"label.txt": b"clinic.csv"})
    document = Folder(tmp_path).read(lambda share: None)
    assert cases_of(document.experiment) == cases_of(open_document(VERSION_1 / "table.elab").experiment)


def test_a_new_setting_is_saved_and_older_files_get_the_earlier_behaviour(path, monkeypatch):
    monkeypatch.setitem(
        SETTINGS, "l2", Number("l2", "Penalty", "", 0, 9, whole=False, default=1, before_it_existed=0)
    )
    assert open_document(VERSION_1 / "canvas.elab").experiment.l2 == 0
    assert reopened(Document(on(clinic(), l2=5)), path).experiment.l2 == 5


def test_other_last_digits_keep_the_truth_and_the_seen_test_set(path, later_release):
    experiment = on(named_source("moons"))
    save_document(Document(experiment, ledger=opened(Ledger(), experiment)), path)
    later_release(lambda values: values * (1 - 1e-15))
    loaded = open_document(path)
    assert loaded.experiment != experiment
    assert Lab().split(loaded.experiment).truth is not None
    noisier = loaded.experiment.changed(noise=0.3)
    assert is_all_seen(noisier, loaded.ledger)


def test_left_out_columns_and_paths_stay_out(tmp_path, path):
    (folder := tmp_path / "confidential").mkdir()
    (folder / "clinic.csv").write_text(clinic_text(), encoding="utf-8")
    source = TableSource.guess(read_table(folder / "clinic.csv"), "recovered").without(["seen on", "stage"])
    source = (
        source.with_split("group", "family id").with_validation(clinic(30, 1).table).without(["family id"])
    )
    options = {
        "data_sort": "full name",
        "map_features": ["dose", "stage"],
        "data_feature": "dose",
        "theme": "dark",
    }
    assert reopened(Document(on(source), options=options), path).options == {"data_feature": "dose"}
    words = ("secret", "full name", "family", "seen on", "stage", "confidential", "dose")
    assert [word for word in words if word in contents(path)] == ["dose"]


@pytest.mark.parametrize("name", ["groups", "time"])
def test_a_column_that_only_splits_is_saved_as_codes_and_splits_alike(name, path):
    before = DOCUMENTS[name].experiment.changed(seed=9)
    after = reopened(DOCUMENTS[name], path).experiment.changed(seed=9)
    assert "secret" not in contents(path)
    assert after.source.table[after.source.split_column].values.max() <= 80
    assert cases_of(after) == cases_of(before)
    one, other = (plan_folds(item.source, Lab().split(item)).folds(0) for item in (before, after))
    assert [item.held_out.tolist() for item in one] == [item.held_out.tolist() for item in other]


def test_a_pin_brings_its_table_and_says_so_but_an_opened_test_set_does_not(path):
    private = on(clinic())
    pinned = Document(on(named_source("wave")), ledger=opened(Ledger(), private))
    assert disclosure(pinned) == "80 rows and 3 columns of clinic.csv (for a pinned candidate)"
    unpinned = replace(pinned, ledger=replace(pinned.ledger, pins=()))
    ledger = reopened(unpinned, path).ledger
    assert disclosure(unpinned) == disclosure(DOCUMENTS["bundled"]) == ""
    assert not any(word in contents(path) for word in ("clinic", "dose"))
    assert is_all_seen(private, ledger)


def test_a_large_table_with_a_seen_test_set_reopens(path):
    x, y = np.random.default_rng(0).normal(size=(2, 60_000))
    experiment = on(TableSource.guess(Table("big", (Column("x", "number", x), Column("t", "number", y)))))
    ledger = opened(Ledger().with_pins(live_candidates(experiment.changed(seed=1))), experiment)
    assert (
        reopened(Document(experiment, ledger=ledger), path).ledger.openings[0].cases
        == ledger.openings[0].cases
    )


def test_work_that_cannot_be_fitted_yet_is_saved(path):
    loaded = reopened(Document(on(clinic().without(["dose", "ward"]))), path)
    with pytest.raises(InputError, match="No column is left"):
        Lab().split(loaded.experiment)


@pytest.mark.parametrize(
    ("owner", "name", "code"),
    [(zipfile.ZipFile, "writestr", errno.ENOSPC), (os, "fsync", errno.ENOSPC), (Path, "touch", errno.EROFS)],
)
def test_a_full_disk_or_read_only_folder_loses_nothing(owner, name, code, path, monkeypatch):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    save_document(DOCUMENTS["canvas"], path)
    monkeypatch.setattr(owner, name, fail)
    with pytest.raises(InputError, match=os.strerror(code)):
        save_document(DOCUMENTS["table"], path)
    assert open_document(path) == DOCUMENTS["canvas"]
    assert list(path.parent.iterdir()) == [path]


def test_a_write_that_the_system_cuts_short_loses_nothing(path):
    resource = pytest.importorskip("resource")
    save_document(DOCUMENTS["canvas"], path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            save_document(DOCUMENTS["simulated"], path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert open_document(path) == DOCUMENTS["canvas"]
    assert list(path.parent.iterdir()) == [path]


def test_compare_takes_a_file_and_flags_override_it(capsys):
    def compared(name, *words):
        status, printed = (
            main(["compare", str(VERSION_1 / f"{name}.elab"), "--json", *words]),
            capsys.readouterr(),
        )
        return printed.err if status else json.loads(printed.out)

    models = compared("groups")["models"]
    assert models["adaboost"]["validation"][-1] == pytest.approx(EXPECTED["groups"]["adaboost"][1])
    assert len(compared("groups", "--iterations", "3")["models"]["gradient_boosting"]["validation"]) == 3
    assert compared("groups", "--ignore", "ward")["data"]["features"] == ["dose"]
    assert compared("groups", "--target", "dose")["data"]["task"] == "regression"
    assert "--target needs a table" in compared("simulated", "--target", "y")
    assert "--noise does not apply" in compared("groups", "--noise", "0.2")
    assert "--sheet is for reading a table" in compared("groups", "--sheet", "a")


def test_a_copy_that_vanishes_as_it_is_listed_gives_a_message(tmp_path, monkeypatch):
    def vanishing(*_):
        yield next(iter((tmp_path / "gone").iterdir()))

    monkeypatch.setattr(type(tmp_path), "glob", vanishing)
    with pytest.raises(InputError, match="discarded in another window"):
        Folder(tmp_path).read(lambda _: None)
