import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.common.errors import InputError
from engine.display.options import TAB, THEME
from engine.evidence.choosing.candidates import Ledger
from engine.lessons.course import all_lessons
from engine.saving.document import Document
from engine.saving.files import open_document
from gui.app.window import MainWindow
from gui.files.autosave import unsaved_folder
from gui.files.note import NoteText
from gui.state import recent
from main import main
from tests.engine.saving.damage import FILES, spoiled_members
from tests.engine.saving.examples import VERSION_1, clinic, clinic_text, on, opened, write
from tests.gui.files.conftest import CONTROL, ROOT, answer_notice, kept, open_file, said


def test_save_says_what_it_holds_and_the_title_follows(launch, answer, tmp_path):
    user, captions = launch(on(clinic())), answer(tmp_path / "week 3")
    user.session.change(depth=2)
    assert user.window.windowTitle() == "clinic.csv (not saved) – Ensemble Lab"
    assert kept(user)
    user.press(Qt.Key.Key_S, CONTROL)
    assert "80 rows and 3 columns of clinic.csv" in said(user)
    assert (user.window.windowTitle(), kept(user)) == ("week 3.elab – Ensemble Lab", [])
    user.session.change(depth=4)
    assert user.window.windowTitle() == "week 3.elab (modified) – Ensemble Lab"
    user.window.menus.actions["Save"].trigger()
    user.window.close()  # before the save has been confirmed
    assert open_document(tmp_path / "week 3.elab").experiment.depth == 4
    assert captions == ["Save the experiment, with your data in it"]
    assert (recent.recent_files(), kept(user)) == ([tmp_path / "week 3.elab"], [])


def test_an_added_suffix_overwrites_nothing_unasked(user, answer, tmp_path):
    (path := tmp_path / "old.elab").write_text("precious")
    answer(tmp_path / "old")
    user.press(Qt.Key.Key_S, CONTROL)
    assert path.read_text() == "precious"
    answer_notice(user, "Replace it")
    assert open_document(path).experiment == user.session.experiment


def test_a_failed_save_keeps_the_work(launch, answer, tmp_path):
    user = launch()
    user.session.change(depth=2)
    answer(tmp_path / "gone" / "a.elab")
    user.press(Qt.Key.Key_S, CONTROL)
    assert "Cannot write" in said(user)
    assert "(not saved)" in user.window.windowTitle()
    assert kept(user)


def test_the_note_and_controls_travel_with_the_file(open_window, answer, tmp_path):
    author, path = open_window(), tmp_path / "handout.elab"
    author.window.menus.actions["Note and controls…"].trigger()
    QTest.keyClicks(author.find("Note for the reader"), "<b>Look</b> & see")
    author.click("Five main sliders")
    author.click("Done")
    answer(path)
    author.window.menus.actions["Save as…"].trigger()
    author.settle()
    reader, dropped = open_window(), QMimeData()
    reader.session.set_option(THEME, "dark")
    dropped.setUrls([QUrl.fromLocalFile(str(path))])
    reader.window.opener.open_dropped(dropped)
    reader.settle()
    assert reader.find("Note text").toPlainText() == "<b>Look</b> & see"
    assert (len(reader.session.options["controls"]), reader.session.options["theme"]) == (5, "dark")
    reader.click("Hide note")
    reader.session.set_option(THEME, "light")
    reader.settle()
    assert not reader.find("Note").isVisible()
    reader.window.menus.actions["Show note"].trigger()
    assert reader.find("Note text").isVisible()


def test_a_long_note_begins_at_its_first_line(protected_application, qtbot):
    qtbot.addWidget(window := MainWindow())
    window.documents.show(Path("long.elab"), Document(on(clinic()), note="A line\n" * 20))
    window.show()
    QApplication.processEvents()
    bar = window.findChild(NoteText).verticalScrollBar()
    assert bar.value() == 0 < bar.maximum()


def test_opening_sets_unsaved_work_aside_and_a_damaged_file_changes_nothing(launch, tmp_path):
    user = launch()
    user.session.change(depth=7)
    (tmp_path / "bad.elab").write_bytes(b"PK")
    open_file(user, tmp_path / "bad.elab")
    assert ("damaged" in said(user), user.session.experiment.depth) == (True, 7)
    open_file(user, VERSION_1 / "groups.elab")
    assert user.window.windowTitle() == "groups.elab – Ensemble Lab"
    answer_notice(user, "Go back to it")
    assert (user.session.experiment.depth, user.session.can_undo) == (7, True)
    open_file(user, VERSION_1 / "groups.elab")
    user.window.close()
    later = launch()
    answer_notice(later, "Restore")
    assert later.session.experiment.depth == 7


def test_opening_never_unsees_a_test_part(user):
    user.session.set_ledger(seen := opened(Ledger(), user.session.experiment.changed(seed=3)))
    for _ in range(2):
        open_file(user, VERSION_1 / "table.elab")
    assert user.session.ledger.openings[2:] == seen.openings


def test_untouched_work_leaves_nothing(launch):
    user = launch()
    user.session.change(depth=2)
    assert kept(user)
    user.session.undo()
    user.session.set_position(3)
    user.session.set_option(TAB, "data")
    user.window.close()
    assert list(unsaved_folder().iterdir()) == []
    assert not launch().window.notice.isVisible()


def test_each_windows_work_is_offered_once_it_has_closed_and_until_it_is_answered(launch):
    first, second = launch(), launch()
    first.session.change(depth=1)
    second.session.change(depth=2)
    assert kept(first)
    assert kept(second)
    assert launch().window.unsaved.offers() == {}
    first.window.close()
    second.window.close()
    ignoring = launch()
    answer_notice(ignoring, "Dismiss")
    ignoring.window.close()
    last = launch()
    assert "2 pieces" in said(last)
    answer_notice(last, "Restore", 0)
    depths = {last.session.experiment.depth}
    other = launch()
    answer_notice(other, "Restore")
    assert depths | {other.session.experiment.depth} == {1, 2}
    other.window.close()
    answer_notice(launch(), "Discard", 0)
    assert launch().window.unsaved.offers() == {}


def test_the_copy_is_private_and_a_slider_rewrites_no_table(launch):
    user = launch()
    user.session.set_source(clinic())
    (tables,) = (path for path in kept(user) if path.suffix == ".tables")
    before, work = tables.stat(), tables.with_suffix(".work").read_bytes()
    user.session.begin_drag()
    user.session.change(depth=2)
    QTest.qWait(50)
    assert tables.with_suffix(".work").read_bytes() == work
    user.session.end_drag()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in kept(user)}
    assert tables.with_suffix(".work").read_bytes() != work
    assert (tables.stat().st_ino, tables.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    if os.name == "posix":
        assert modes == {0o600}
        assert {stat.S_IMODE(path.stat().st_mode) for path in tables.parents[:3]} == {0o700}
    user.session.set_source(user.session.experiment.source.with_validation(clinic(seed=1).table))
    assert [path.name for path in kept(user) if path.suffix != ".lock"] == ["2.tables", "2.work"]


def test_the_user_hears_when_no_copy_can_be_kept(launch):
    unsaved_folder().parent.mkdir(parents=True)
    unsaved_folder().touch()
    user = launch()
    user.session.change(depth=2)
    user.wait_until(lambda: "No copy of your unsaved work" in said(user))
    open_file(user, VERSION_1 / "groups.elab")
    (offer,) = user.window.unsaved.offers().values()
    offer.restore()
    assert user.session.experiment.depth == 2


def test_a_damaged_copy_gets_a_message_and_stays_until_discarded(launch):
    (folder := unsaved_folder() / "abc").mkdir(parents=True)
    (folder / "1.work").write_bytes(b"PK..")
    user = launch()
    answer_notice(user, "Restore")
    assert ("damaged" in said(user), folder.exists()) == (True, True)
    answer_notice(user, "Discard")
    assert not folder.exists()


def test_a_lesson_keeps_the_users_own_work(launch):
    user = launch()
    user.session.change(depth=9)
    user.window.lesson_runner.start(all_lessons()[0], 1)
    assert user.session.experiment.depth != 9
    user.window.close()
    later = launch()
    answer_notice(later, "Restore")
    assert later.session.experiment.depth == 9


_CHANGE_AND_WAIT = """
import sys, main
from PySide6.QtCore import QTimer
from gui.files.unsaved import UnsavedWork
start = UnsavedWork.start_keeping
def start_and_change(self):
    start(self)
    QTimer.singleShot(0, lambda: self.parent().change(learning_rate=0.37))
UnsavedWork.start_keeping = start_and_change
main.main(sys.argv[1:])
"""


def test_work_survives_a_killed_process(launch):
    user = launch()
    with subprocess.Popen(
        [sys.executable, "-c", _CHANGE_AND_WAIT, VERSION_1 / "table.elab"], cwd=ROOT
    ) as child:
        try:
            user.wait_until(lambda: child.poll() is not None or any(unsaved_folder().glob("*/1.work")))
            assert (child.poll(), user.window.unsaved.offers()) == (None, {})
        finally:
            child.kill()
    later = launch()
    assert "table.elab" in said(later)
    answer_notice(later, "Restore")
    session = later.session
    assert (session.experiment.learning_rate, session.position, len(session.ledger.pins)) == (0.37, 6, 3)
    assert (session.note[:5], session.options["tab"]) == ("Wähle", "evidence")


def draws(user, path, tabs):
    open_file(user, path)
    for tab in tabs:
        user.session.set_option(TAB, tab)
        user.settle()
        assert not user.window.grab().isNull()
        assert "unexpected" not in said(user) or not user.window.notice.isVisible()


def test_every_version_1_file_draws(user):
    for path in FILES:
        draws(user, path, [tab for tab in TAB.labels if tab not in ("tuning", "bias_variance")])
        assert user.session.save_state.file == path


def test_whatever_loads_draws(user, tmp_path):
    @settings(max_examples=120)
    @given(spoiled_members())
    def check(members):
        path = write(tmp_path / "odd.elab", members)
        try:
            open_document(path)
        except InputError:
            return
        draws(user, path, ["compare", "rounds", "data", "evidence"])

    check()


def test_save_asks_before_it_replaces_another_windows_changes(open_window, tmp_path):
    first, second, path = open_window(), open_window(), tmp_path / "shared.elab"
    first.window.saver.save_to(path)
    first.settle()
    open_file(second, path)
    for user, depth in ((second, 4), (second, 5), (first, 6)):
        user.session.change(depth=depth)
        user.window.menus.actions["Save"].trigger()
        user.settle()
    assert "has changed shared.elab" in said(first)
    assert (open_document(path).experiment.depth, "(modified)" in first.window.windowTitle()) == (5, True)
    answer_notice(first, "Replace it")
    assert open_document(path).experiment.depth == 6


@pytest.mark.parametrize("is_pasted", [True, False])
def test_recovery_keeps_left_out_columns_that_no_file_holds(launch, tmp_path, is_pasted):
    user = launch()
    if is_pasted:
        user.session.set_source(clinic())
    else:
        (path := tmp_path / "clinic.csv").write_text(clinic_text(), "utf-8")
        open_file(user, path)
    before = user.session.experiment.source
    user.window.close()
    answer_notice(later := launch(), "Restore")
    after = later.session.experiment.source
    assert (after.feature_names, "full name" in after.table.names) == (before.feature_names, is_pasted)


@pytest.mark.parametrize("flags", [[], ["--depth", "7"]])
def test_flags_beside_a_file_are_changes_to_it(user, monkeypatch, flags):
    def run_window(document, file, is_modified):
        user.window.documents.show(file, document, is_modified)

    monkeypatch.setattr("gui.app.window_command.run_window", run_window)
    main([str(VERSION_1 / "table.elab"), *flags])
    assert ("(modified)" in user.window.windowTitle()) == bool(flags)
