"""A talk is one document, and giving it changes nothing."""

import zipfile

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.data.previews import named_source
from engine.display import options
from engine.saving.files import open_document
from tests.engine.saving.examples import clinic_text
from tests.gui.files.conftest import CONTROL, answer_notice, kept, open_file, said
from tests.gui.slides.conftest import SMALL, Key, add, click_slide, shown_title, titles


@pytest.fixture
def path(lecturer, answer, tmp_path):
    answer(tmp_path / "talk.elab")
    lecturer.press(Key.Key_S, CONTROL)
    return tmp_path / "talk.elab"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "clinic.csv").write_text(clinic_text(), encoding="utf-8")
    return tmp_path / "clinic.csv"


def draw(user, seed=0):
    random = np.random.default_rng(seed)
    user.session.set_source(canvas := named_source("blank_two_classes"))
    user.session.set_source(drawing := canvas.added(random.uniform(0, 10, (2, 12)), np.arange(12) % 2))
    user.settle()
    return drawing


def is_clean(user):
    return (
        user.window.windowTitle().startswith("talk.elab –")
        and not kept(user)
        and not user.window.documents.aside
    )


def test_giving_a_talk_leaves_nothing_to_save(lecturer, path):
    before, state = path.read_bytes(), lecturer.session.save_state
    for key in [Key.Key_PageDown] * 3 + [Key.Key_PageUp] * 2:
        lecturer.press(key)
        lecturer.type("Iterations", "9")
        assert is_clean(lecturer)
    lecturer.click("Leave the slides")
    assert (lecturer.session.save_state, lecturer.session.ledger.openings) == (state, ())
    lecturer.press(Key.Key_S, CONTROL)
    assert path.read_bytes() == before


def test_a_student_opens_it_on_the_first_slide(path, launch):
    student = launch()
    open_file(student, path)
    assert (titles(student), shown_title(student)) == (["moons", "wave", "spiral"], "moons")
    assert student.window.deck.list.isVisible()
    assert is_clean(student)
    student.type("Iterations", "9")
    student.press(Key.Key_S, CONTROL)
    student.press(Key.Key_PageDown)
    saved = open_document(path)
    assert (saved.experiment.iterations, saved.slides[0].view.experiment.iterations) == (9, 6)
    assert is_clean(student)


def test_editing_the_slides_is_a_change_that_is_kept_and_can_be_restored(lecturer, path, launch):
    click_slide(lecturer, 1)
    lecturer.press(Key.Key_Delete)
    assert "(modified)" in lecturer.window.windowTitle()
    lecturer.window.close()
    answer_notice(later := launch(), "Restore")
    assert titles(later) == ["moons", "spiral"]


def test_a_drawing_waits_behind_the_slides_and_is_saved(lecturer, path):
    drawing = draw(lecturer)
    lecturer.press(Key.Key_PageDown)
    lecturer.type("Iterations", "9")
    lecturer.press(Key.Key_S, CONTROL)
    assert np.array_equal(open_document(path).experiment.source.columns, drawing.columns)
    lecturer.click("Leave the slides")
    assert lecturer.session.experiment.source == drawing


def test_a_drawing_that_is_begun_on_a_slide_outlasts_the_next_step(lecturer, path):
    click_slide(lecturer, 0)
    drawing = draw(lecturer)
    lecturer.press(Key.Key_PageDown)
    assert shown_title(lecturer) == "wave"
    assert kept(lecturer)
    second = draw(lecturer, 1)
    lecturer.press(Key.Key_PageDown)
    assert [work.experiment.source for work in lecturer.window.documents.aside.values()] == [second]
    lecturer.click("Leave the slides")
    assert lecturer.session.experiment.source == drawing


def test_a_pin_that_a_step_drops_is_offered_back(lecturer):
    click_slide(lecturer, 0)
    lecturer.session.pin("adaboost")
    lecturer.press(Key.Key_PageDown)
    answer_notice(lecturer, "Bring them back")
    assert (shown_title(lecturer), len(lecturer.session.ledger.pins)) == ("moons", 1)


def test_other_data_keeps_the_slides_and_sets_a_drawing_aside_once(lecturer, path):
    drawing, aside = draw(lecturer), lecturer.window.documents.aside
    lecturer.session.set_source(SMALL.source)
    assert (len(aside), len(titles(lecturer)), lecturer.session.save_state.file) == (1, 3, path)
    lecturer.session.undo()
    assert not aside
    lecturer.session.redo()
    answer_notice(lecturer, "Add it as a slide")
    assert lecturer.session.slides[3].view.experiment.source == drawing
    lecturer.session.undo()
    assert [work.experiment.source for work in aside.values()] == [drawing]
    lecturer.session.redo()
    lecturer.press(Key.Key_S, CONTROL)
    assert not aside


@pytest.mark.parametrize("then", ["nothing", "add", "step", "remove all"])
def test_save_asks_before_a_table_goes_into_the_file(lecturer, path, table, then):
    before = path.read_bytes()
    open_file(lecturer, table)
    if then == "add":
        add(lecturer, "patients")
    if then != "nothing":
        click_slide(lecturer, 0)
    for _ in range(3 * (then == "remove all")):
        lecturer.press(Key.Key_Delete)
    lecturer.press(Key.Key_S, CONTROL)
    assert "would add clinic.csv to talk.elab" in said(lecturer)
    assert path.read_bytes() == before
    answer_notice(lecturer, "Add it and save")
    assert "columns of clinic.csv" in said(lecturer)
    lecturer.press(Key.Key_S, CONTROL)
    assert said(lecturer).startswith("Saved")


def test_a_slides_table_is_disclosed_and_never_overwritten(lecturer, path, table, answer):
    open_file(lecturer, table)
    add(lecturer, "patients")
    lecturer.session.set_source(SMALL.source)
    lecturer.press(Key.Key_S, CONTROL)
    answer_notice(lecturer, "Add it and save")
    assert "of clinic.csv (for a slide)" in said(lecturer)
    with zipfile.ZipFile(path) as file:
        assert not any(b"Secret Person" in file.read(name) for name in file.namelist())
    answer(table)
    lecturer.window.menus.actions["Save validation predictions…"].trigger()
    lecturer.settle()
    assert "not overwritten" in said(lecturer)


def test_a_test_set_stays_seen_on_every_slide_and_no_other_is_opened(lecturer):
    lecturer.session.set_option(options.TAB, "evidence")
    lecturer.settle()
    add(lecturer, "evidence")
    click_slide(lecturer, 3)
    lecturer.click("Open the test set")
    lecturer.click("Yes, open it")
    openings = lecturer.session.ledger.openings
    for key in (Key.Key_PageUp, Key.Key_PageDown):
        lecturer.press(key)
        assert lecturer.session.ledger.openings == openings != ()


def test_a_new_experiment_has_no_slides_and_the_talk_waits(lecturer):
    lecturer.press(Key.Key_N, CONTROL)
    assert not lecturer.window.deck.list.isVisible()
    answer_notice(lecturer, "Go back to it")
    assert len(titles(lecturer)) == 3


def test_a_title_that_is_still_being_typed_is_saved(lecturer, path):
    lecturer.press(Key.Key_F6)
    QTest.keyClicks(QApplication.focusWidget(), "no Enter")
    lecturer.press(Key.Key_S, CONTROL)
    assert open_document(path).slides[3].title == "no Enter"
