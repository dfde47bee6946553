"""Every kind of save, killed at each moment at which the disk looks different from the moment before."""

import os
import shutil
import signal
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import count

import pytest
from PySide6.QtCore import QObject

from engine.common.user_state import StoredList, state_folder
from engine.comparison import compare
from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.candidates import Ledger
from engine.evidence.choosing.recognising import keep_sealed_rows
from engine.evidence.choosing.seen_cases import record_opening, seen_test_cases
from engine.lab import Lab
from engine.reports.predictions import save_model_predictions
from engine.reports.summary import validation_predictions
from engine.saving.document import Document, Slide
from engine.saving.files import save_document
from engine.saving.model_file import open_model, save_model
from engine.tables import parse_table
from engine.tables.writing import write_csv
from gui.export import files as exports
from gui.export.request import ExportRequest
from gui.files.autosave import Autosaver, RecoveryCopy, unsaved_folder
from gui.state import SaveState, Snapshot, run_now
from tests.engine.predicting.examples import houses
from tests.engine.predicting.test_model_file import FROZEN
from tests.engine.saving.examples import clinic, on

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has threads"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
_FILE_CALLS = {"open", "write", "writerows", "seek", "flush", "close", "__exit__", "chmod", "replace"}
_FILE_CALLS |= {"rename", "unlink", "mkdir", "rmdir", "tryLock", "unlock"}
_TABLE, _OTHER_TABLE = clinic(), clinic(50)
_OLD = b"what was there before"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def looks_of(folder):
    return {
        (path, (status := path.stat()).st_ino, status.st_size, status.st_mode) for path in folder.rglob("*")
    }


def is_killed(save, folder, moment):
    """Run `save` in a copy of this process, and kill that once it has changed the folder so many times."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    looks, status = [looks_of(folder)], 1

    def watch(frame, event, function):
        if (
            event == "c_return"
            and function.__name__ in _FILE_CALLS
            and (now := looks_of(folder)) != looks[-1]
        ):
            looks.append(now)
            if len(looks) > moment:
                os.kill(os.getpid(), signal.SIGKILL)

    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(120)  # a lock that another thread held at the fork would never open
        sys.setprofile(watch)
        save()
        status = 0
    finally:
        os._exit(status)


def kills(save, folder, prepare):
    """Yields after each kill, and once more after a save that ran to its end."""
    for moment in count(1):
        prepare()
        was_killed = is_killed(save, folder, moment)
        yield
        if not was_killed:
            assert moment > 1
            return


def age(folder):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 3600,) * 2)


def check_replacing(save, folder):
    save()
    new, seen = contents(folder), set()

    def put_back():
        for path in new:
            path.write_bytes(_OLD)
            path.chmod(0o600)

    for _ in kills(save, folder, put_back):
        found = contents(folder)
        assert all(found.get(path) in (_OLD, content) for path, content in new.items()), "a file is not whole"
        seen |= {found[path] == _OLD for path in new}
        for leftover in found.keys() - new.keys():
            assert leftover.name.startswith(".")
            assert leftover.suffix not in {path.suffix for path in new}
            assert not (found[leftover] and leftover.stat().st_mode & 0o077), "a private file can be read"
    assert seen == {True, False}
    age(folder)
    save()
    assert contents(folder) == new


def test_a_save_in_place_fails_the_check(tmp_path):
    with pytest.raises(AssertionError, match="not whole"):
        check_replacing(partial((tmp_path / "plain.csv").write_text, "a,b\n1,2\n"), tmp_path)


def test_an_experiment(tmp_path):
    check_replacing(partial(save_document, Document(on(clinic())), tmp_path / "a.elab"), tmp_path)


def test_a_model(tmp_path):
    model = open_model(FROZEN / "boosted_number.elmodel")
    check_replacing(partial(save_model, model, tmp_path / "a.elmodel"), tmp_path)


def test_predictions_for_new_rows(tmp_path):
    model, table = open_model(FROZEN / "boosted_number.elmodel"), parse_table(houses(1200))
    check_replacing(
        partial(save_model_predictions, model, table, tmp_path / "a.csv", lambda _: None), tmp_path
    )


def test_predictions_for_the_validation_rows(tmp_path):
    *_, comparison = compare(Lab(), on(clinic()))
    check_replacing(partial(write_csv, tmp_path / "a.csv", validation_predictions(comparison)), tmp_path)


@pytest.mark.parametrize(
    "name", ["a.png", "a.svg", "a.pdf", "a.gif", "a.csv", "report.pdf", "slides.pdf", "slides.png"]
)
def test_an_export(qapp, tmp_path, monkeypatch, name):
    def once(steps):
        """Qt cannot paint in a forked process, so the pictures of the first export serve for all."""
        made = []

        def made_once(*arguments):
            if not made:
                made.append((yield from steps(*arguments)))
            return made[0]

        return made_once

    for slow in ("_contents", "_curves"):
        monkeypatch.setattr(exports, slow, once(getattr(exports, slow)))
    snapshot = Snapshot(on(clinic()), options={"tab": "evidence" if "report" in name else "tree"})
    snapshot = replace(snapshot, slides=(Slide("One", snapshot.view), Slide("Two", snapshot.view)))
    snapshot = replace(snapshot, options={}) if name == "a.csv" else snapshot
    request = ExportRequest(snapshot, size=(320, 200), rounds=(1, 2), all_slides="slides" in name)
    check_replacing(lambda: run_now(exports.export_file(request, tmp_path / name, Lab())), tmp_path)


def test_a_list_of_recent_files():
    check_replacing(partial(StoredList("recent").write, ["a.elab", "b.csv"]), state_folder())


def test_the_sealed_rows_of_a_saved_model():
    board = finished_board(on(clinic()))
    check_replacing(
        partial(keep_sealed_rows, board.experiment, board.split, board.split.schema), state_folder()
    )


def test_the_record_of_opened_test_sets():
    board, counts = finished_board(on(clinic())), set()
    save = partial(record_opening, board.rows[0].candidate, board.split, Ledger())
    for _ in kills(save, state_folder(), lambda: [path.unlink() for path in state_folder().rglob("*.json")]):
        again = on(clinic())
        counts.add(seen_test_cases(again, Lab().split(again), Ledger()).count)
        age(state_folder())
    assert counts == {0, len(board.split.test)}
    assert len(contents(state_folder())) == 2


@pytest.fixture
def next_launch(qapp):
    """Gives the notes of the work that a new window would offer, and checks that nothing else stays for good."""

    def launch():
        autosaver = Autosaver(parent := QObject())
        autosaver.start()
        copies = [copy for _, copy in autosaver.abandoned()]
        notes = [copy.folder.read(lambda _: None).note for copy in copies]
        assert set(unsaved_folder().glob("*")) == {copy.folder.path for copy in copies}
        for copy in copies:
            copy.write(work("again"))
            copy.release()
            assert sorted(path.suffix for path in copy.folder.path.iterdir()) == [".tables", ".work"]
        autosaver.finish()
        del parent
        return tuple(notes)

    return launch


def work(note, source=_TABLE):
    return Snapshot(on(source), note=note, save_state=SaveState())


@pytest.mark.parametrize(
    ("earlier", "step", "outcomes"),
    [
        (None, lambda copy: copy.write(work("new")), {(), ("new",)}),
        ("old", lambda copy: copy.write(work("new")), {("old",), ("new",)}),
        ("old", lambda copy: copy.write(work("new", _OTHER_TABLE)), {("old",), ("new",)}),
        ("old", lambda copy: copy.discard(), {("old",), ()}),
    ],
    ids=["first copy", "same table", "other table", "discarding"],
)
def test_unsaved_work(next_launch, earlier, step, outcomes):
    copies = []

    def prepare():
        shutil.rmtree(unsaved_folder(), ignore_errors=True)
        copies[:] = [RecoveryCopy(unsaved_folder() / "0123")]
        if earlier:
            copies[0].write(work(earlier))
            copies[0].release()

    assert {next_launch() for _ in kills(lambda: step(copies[0]), state_folder(), prepare)} == outcomes


def test_work_is_offered_though_its_lock_was_made_and_never_filled(next_launch):
    """Qt makes the file and writes in it within one call, so no kill above falls between."""
    (copy := RecoveryCopy(unsaved_folder() / "0123")).write(work("old"))
    copy.release()
    (unsaved_folder() / "0123.lock").touch()
    assert next_launch() == ("old",)
