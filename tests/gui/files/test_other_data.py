"""Opening other data loses no work, overwrites no file, and keeps nothing of the old data alive."""

import gc
import signal
import subprocess
import sys
import threading
import weakref
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.data.simulated import Simulated
from engine.display.options import BIAS_VARIANCE_SAMPLES, EVIDENCE_PAGE, TAB, TUNING_ROUNDS
from engine.ensembles.run import Run
from engine.experiment import Experiment
from engine.lab import Lab
from engine.lessons.course import all_lessons
from engine.saving.files import open_document
from gui.app import refresher
from gui.files.autosave import unsaved_folder
from gui.state.restoring import restore
from gui.state.source_editor import editor_of
from gui.views.lessons.view import LessonTile
from tests.engine.saving.examples import clinic_text
from tests.gui.files.conftest import CONTROL, ROOT, answer_notice, open_file, said

SMALL = Experiment(iterations=5, forest_size=5)
Answer = QMessageBox.StandardButton


def thumbnail(user, name):
    user.click(user.window.workspace.panel.picker.tiles[name])


def canvas(user):
    user.window.workspace.panel.picker.by_hand.menu.actions()[0].trigger()
    user.settle()


def draw(user):
    canvas(user)
    user.drag(user.view.cards["adaboost"].map, (0.2, 0.2), (0.4, 0.5))
    assert len(user.session.experiment.source) > 0


def paste(user):
    user.window.opener.open_text(clinic_text())
    user.settle()


def table(user, folder):
    (path := folder / "clinic.csv").write_text(clinic_text(), "utf-8")
    open_file(user, path)


def save(user, path):
    user.window.saver.save_to(path)
    user.settle()
    return path.read_bytes()


ROUTES = {
    "file": table,
    "paste": lambda user, _: paste(user),
    "thumbnail": lambda user, _: thumbnail(user, "penguins"),
    "example": lambda user, _: user.click(user.window.workspace.panel.picker.by_hand.examples["ten_points"]),
    "canvas": lambda user, _: canvas(user),
    "pin": lambda user, _: restore(user.session, user.session.ledger.pins[0]),
}


@pytest.mark.parametrize("route", ROUTES)
def test_other_data_is_an_untitled_document_and_undo_goes_back_to_the_file(launch, answer, tmp_path, route):
    user = launch(SMALL.with_source(Simulated("xor")))
    user.session.pin("adaboost")
    thumbnail(user, "moons")
    user.session.set_note("About the moons")
    before = save(user, first := tmp_path / "a.elab")
    ROUTES[route](user, tmp_path)
    assert ("a.elab" in user.window.windowTitle(), user.session.note) == (False, "")
    user.session.pin("gradient_boosting")
    answer(tmp_path / "b.elab")
    user.press(Qt.Key.Key_S, CONTROL)
    assert first.read_bytes() == before
    assert len(open_document(tmp_path / "b.elab").ledger.pins) == 2
    user.session.undo()
    assert (user.session.save_state.file, user.session.note) == (first, "About the moons")
    assert [pin.key for pin in user.session.ledger.pins] == ["adaboost"]
    user.session.redo()
    assert (user.window.windowTitle(), len(user.session.ledger.pins)) == ("b.elab – Ensemble Lab", 2)


def test_choosing_columns_and_reading_again_keep_the_file(launch, tmp_path):
    table(user := launch(SMALL), tmp_path)
    save(user, tmp_path / "a.elab")
    user.session.set_source(user.session.experiment.source.with_shares(0.3, 0.1))
    user.session.requests.read_again.emit(None, {"header": "yes"})
    user.settle()
    assert user.window.windowTitle().startswith("a.elab")


@pytest.mark.parametrize("work", [draw, paste, lambda user: user.session.set_note("Mine")])
def test_what_cannot_be_had_again_survives_thumbnails_and_quitting(launch, work):
    work(user := launch(SMALL))
    source, note = user.session.experiment.source, user.session.note
    outcome = user.session.split.train.outcome.tolist()
    thumbnail(user, "xor")
    assert "waits under File" in said(user)
    thumbnail(user, "moons")
    user.window.close()
    later = launch()
    (offer,) = (offer for label, offer in later.window.unsaved.offers().items() if source.title in label)
    offer.restore()
    later.settle()
    assert (later.session.split.train.outcome.tolist(), later.session.note) == (outcome, note)


def test_undo_takes_work_out_of_the_list_and_a_fresh_canvas_puts_it_back(launch):
    draw(user := launch(SMALL))
    drawing = user.session.experiment.source
    thumbnail(user, "xor")
    user.session.undo()
    assert (user.session.experiment.source, user.window.unsaved.offers()) == (drawing, {})
    canvas(user)
    answer_notice(user, "Go back to it")
    assert (user.session.experiment.source, user.window.unsaved.offers()) == (drawing, {})


def test_clicking_through_the_thumbnails_leaves_no_offer_and_pins_leave_one(launch):
    user = launch(SMALL)
    for name in ("xor", "penguins", "friedman"):
        thumbnail(user, name)
    user.click(user.window.workspace.panel.picker.by_hand.examples["ten_points"])
    canvas(user)
    user.window.close()
    user = launch(SMALL)
    assert user.window.unsaved.offers() == {}
    for name in ("xor", "penguins", "moons"):
        user.session.pin("adaboost")
        thumbnail(user, name)
    user.window.close()
    answer_notice(later := launch(), "Restore")
    assert (len(later.session.ledger.pins), later.window.unsaved.offers()) == (3, {})


def reply(user, button):
    (box,) = (box for box in user.window.findChildren(QMessageBox) if box.isVisible())
    box.button(button).click()
    QApplication.processEvents()


@pytest.mark.qt_log_ignore("locking error", extend=True)  # on Windows, for a lock in no folder
def test_quitting_asks_about_each_piece_of_work_that_has_no_copy(launch, answer, tmp_path):
    unsaved_folder().parent.mkdir(parents=True)
    unsaved_folder().touch()
    paste(user := launch(SMALL))
    thumbnail(user, "xor")
    user.session.change(depth=2)
    for buttons in ([Answer.Cancel], [Answer.Discard, Answer.Cancel], [Answer.Save]):
        answer(tmp_path / "gone" / "a.elab")
        assert not user.window.close()
        for button in buttons:
            reply(user, button)
        assert user.window.isVisible()
    assert "Cannot write" in said(user)
    answer(path := tmp_path / "a.elab")
    user.window.close()
    reply(user, Answer.Discard)
    reply(user, Answer.Save)
    assert (user.window.isVisible(), open_document(path).experiment.source.title) == (False, "Pasted table")


def test_a_finished_lesson_keeps_its_tick(open_window):
    lesson = all_lessons()[0]
    open_window(SMALL).window.lesson_runner.start(lesson, len(lesson.steps) + 1)
    tiles = open_window(SMALL, "lessons").view.findChildren(LessonTile)
    assert [tile.lesson.title for tile in tiles if tile.mark.text() == "✓"] == [lesson.title]


@pytest.mark.parametrize("tab", ["compare", "evidence", "data"])
def test_a_tab_is_locked_and_greyed_while_it_shows_other_data(open_window, monkeypatch, tab):
    user, gate, split = open_window(SMALL, tab), threading.Event(), Simulated.split
    stack = user.window.workspace.stack
    monkeypatch.setattr(Simulated, "split", lambda *given: gate.wait() and split(*given))
    try:
        user.session.set_source(Simulated("xor"))
        under_mouse = user.window.childAt(stack.mapTo(user.window, stack.rect().center()))
        assert (stack.isAncestorOf(under_mouse), stack.graphicsEffect()) == (False, None)
        user.wait_until(stack.graphicsEffect)
        assert not user.view.isEnabled()
    finally:
        gate.set()
    assert (user.settle().isEnabled(), stack.graphicsEffect()) == (True, None)
    gate.clear()
    user.session.begin_drag()
    user.session.change(noise=0.3)
    QTest.qWait(300)
    gate.set()
    assert (user.view.isEnabled(), stack.graphicsEffect()) == (True, None)


def test_progress_alone_does_not_make_the_evidence_live(open_window, monkeypatch):
    user, gate, grow = open_window(SMALL, "evidence"), threading.Event(), Lab.grow

    def slowly(*given):
        for progress in grow(*given):
            while not gate.wait(0.01):
                yield replace(progress, share=0.5)
            yield progress

    monkeypatch.setattr(Lab, "grow", slowly)
    try:
        user.session.set_source(Simulated("xor"))
        user.wait_until(
            lambda: user.window.workspace.progress.value() > 0 and user.window.workspace.progress.isVisible()
        )
        QTest.qWait(300)
        assert not user.view.isEnabled()
    finally:
        gate.set()
    assert user.settle().isEnabled()


def test_a_page_that_was_hidden_is_locked_until_it_has_caught_up(open_window):
    user = open_window(SMALL, "evidence")
    for page in ("threshold", "candidates"):
        user.session.set_option(EVIDENCE_PAGE, page)
        user.settle()
    thumbnail(user, "xor")
    user.session.set_option(EVIDENCE_PAGE, "threshold")
    stack = user.window.workspace.stack
    assert stack.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    user.settle()
    assert not stack.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)


def alive_runs():
    gc.unfreeze()
    return [run for run in gc.get_objects() if type(run) is Run]


@pytest.mark.parametrize("is_other_data", [True, False])
def test_the_old_datas_fits_are_let_go(open_window, monkeypatch, tmp_path, is_other_data):
    monkeypatch.setattr(refresher, "_MANY_VALUES", 10)
    monkeypatch.setattr(refresher, "_COLLECT_AFTER_MS", 100)
    user, others = open_window(SMALL), weakref.WeakSet(alive_runs())
    table(user, tmp_path)
    for option, value in ((TUNING_ROUNDS, 100), (BIAS_VARIANCE_SAMPLES, 10)):
        user.session.set_option(option, value)
    for tab in ("rounds", "data", "tuning", "bias_variance", "evidence", "compare"):
        user.session.set_option(TAB, tab)
        user.settle()
    split = weakref.ref(user.session.split)
    runs = weakref.WeakSet(run for run in alive_runs() if run not in others)
    assert runs
    user.session.set_option(TAB, "compare" if is_other_data else "data")
    user.settle()
    gc.freeze()
    if is_other_data:
        thumbnail(user, "xor")
    else:
        name = user.session.split.schema.feature_names[0]
        editor_of(user.session).change(lambda source: source.with_use(name, "left out"))
        user.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    user.wait_until(lambda: not user.window.refresher._collector.isActive())
    assert (split(), len(runs)) == (None, 0)


_INTERRUPT_START_UP = """
import signal, sys, main
from gui.controls.data_picker import DataPicker
DataPicker.changeEvent = lambda *_: signal.raise_signal(int(sys.argv[1]))
sys.exit(main.main([]))
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_start_up_closes_the_window_quietly(number):
    command = [sys.executable, "-c", _INTERRUPT_START_UP, str(int(number))]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=180, check=True)
    assert "Traceback" not in done.stderr
