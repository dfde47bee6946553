import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel

from engine import GradientBoosting
from engine.data.editing import editable
from engine.data.previews import named_source
from engine.display.options import PRESENT_DETAILS, VALIDATION_POINTS
from engine.evidence.choosing.tuning import tune
from engine.experiment import Experiment
from engine.lessons.course import all_lessons, course
from gui.views.lessons.view import LessonTile
from tests.engine.lessons.example import EXAMPLE, edited, parse

LESSONS = {lesson.name: lesson for lesson in all_lessons()}


def begin(user, lesson, page=0):
    user.window.lesson_runner.start(LESSONS[lesson] if isinstance(lesson, str) else lesson, page)
    user.settle()
    return user.window.lesson_runner


def words(user):
    pane = user.window.lesson_sidebar.pane
    return "\n".join(label.text() for label in pane.findChildren(QLabel) if label.isVisible())


def open_file(user, path, text):
    path.write_text(text, "utf-8")
    user.window.opener.open_path(path)
    user.settle()


@pytest.mark.parametrize("chapter", course(), ids=lambda chapter: chapter.title)
def test_page_down_walks_every_step(user, chapter):
    runner = begin(user, chapter.lessons[0])
    for lesson in chapter.lessons:
        assert (runner.lesson.title, runner.page) == (lesson.title, 0)
        assert user.view.question.isVisible()
        for step in lesson.steps:
            user.press(Qt.Key.Key_PageDown)
            narration, targets = (
                runner.narrator.narration,
                user.window.lesson_sidebar.pane.spotlight.targets(),
            )
            assert set(targets) == set(step.look), lesson.name
            user.window.lesson_sidebar.pane.spotlight.follow()
            rings = user.window.lesson_sidebar.pane.spotlight.rings
            assert all(user.window.rect().contains(ring) and ring.width() > 50 for ring in rings), lesson.name
            assert (narration.note, bool(narration.result)) == ("", bool(step.claims)), lesson.name
            assert narration.say in words(user)
            assert narration.result in words(user)
            assert not set("{}…–") & set(words(user)), lesson.name
            assert user.window.lesson_sidebar.pane.text_area.verticalScrollBar().maximum() == 0, lesson.name
            assert user.window.size().toTuple() == (1366, 768)
        runner.guess = [guess.is_right for guess in lesson.guesses].index(False)  # the longer answer
        for text in (lesson.answer, lesson.to_try):
            user.press(Qt.Key.Key_PageDown)
            assert text in words(user)
            assert user.window.lesson_sidebar.pane.text_area.verticalScrollBar().maximum() == 0, lesson.name
        user.press(Qt.Key.Key_PageDown)
    assert (runner.lesson is None) == (chapter is course()[-1])


def test_a_guess_is_answered_only_after_the_experiment(open_window):
    user, lesson = open_window(tab="lessons"), LESSONS["start"]
    user.click("Lesson 3.1: Where boosting starts")
    user.click("Guess A: Zero, everywhere")
    for _ in lesson.steps:
        assert lesson.guesses[0].feedback not in words(user)
        user.click("Next lesson page")
    assert f"Not quite. {lesson.guesses[0].feedback}" in words(user)
    user.click("Leave the lesson")
    assert user.view.course.isVisible()


def test_page_up_goes_back_into_the_previous_lesson(user):
    runner = begin(user, "residuals")
    user.press(Qt.Key.Key_PageUp)
    assert (runner.lesson.name, runner.page) == ("start", runner.last_page)


def test_the_result_follows_the_sliders_and_never_contradicts_them(user):
    begin(user, "training-fit", 2)
    planned = words(user)
    user.type("Noise", "25%")
    assert "is the worst of the three" in words(user)
    assert words(user) != planned
    assert all(pin.shares_data(user.session.experiment) for pin in user.session.ledger.pins)
    begin(user, "stumps", 4)
    planned = words(user)
    user.type("Boosting tree depth", "1")
    assert "does not hold" in words(user)
    assert "A second split" not in words(user)
    user.click("Reset this step")
    assert words(user) == planned


def test_a_lesson_survives_any_data(user):
    begin(user, "shrinkage", 2)
    for name in ("wave", "penguins", "ten_points", "blank_curve"):
        user.session.set_source(named_source(name))
        user.settle()
        assert "Full steps win" not in words(user)
        assert "unexpected" not in words(user)


def test_leaving_restores_the_users_work_exactly(user):
    session, runner = user.session, user.window.lesson_runner
    session.change(depth=2)
    session.pin("adaboost")
    session.change(noise=0.3)
    session.undo()
    session.set_position(7)
    session.set_option(VALIDATION_POINTS, True)
    work, width = session.snapshot(), user.window.workspace.side.width()
    assert (runner.users_work(), runner.turn(1)) == (None, False)
    begin(user, "training-fit", 1)
    session.change(noise=0)
    begin(user, "start", 3)
    assert runner.users_work() == work
    user.click("Leave the lesson")
    assert session.snapshot() == work
    assert (runner.users_work(), user.window.workspace.side.width()) == (None, width)
    assert user.window.workspace.panel.height() > 600


def test_a_lesson_opens_its_own_test_part_and_not_the_users(open_window):
    lesson = LESSONS["winners-curse"]
    user = open_window(lesson.steps[0].setup.experiment, "evidence")
    runner = begin(user, lesson, 2)
    (look,) = user.session.ledger.openings
    runner.leave()
    user.settle()
    assert user.session.ledger.openings == ()
    user.click("Open the test set")
    user.click("Yes, open it")
    assert user.session.ledger.openings[0].cases.seen_in([look.cases]) == 0


def test_a_lesson_that_opens_its_test_part_can_be_given_again(user):
    for _ in range(2):
        runner = begin(user, "winners-curse", 1)
        assert user.view.page.seal.title.text() == "The test set is sealed"
        runner.turn(1)
        assert user.settle().page.seal.title.text() == "The test set has been seen"
        runner.leave()


@pytest.mark.parametrize("ending", ["turn", "leave", "other data"])
def test_a_note_and_points_on_other_data_outlast_a_lessons_page(user, ending):
    runner, session = begin(user, parse(EXAMPLE), 1), user.session
    session.set_source(editable(session.experiment.source, session.experiment.sampling).moved(0, np.zeros(2)))
    runner.show_page(1)
    assert not user.window.unsaved.offers()
    session.set_source(drawn := named_source("blank_two_classes").added(np.eye(2), np.arange(2.0)))
    session.set_note("Mine.")
    {
        "turn": lambda: runner.turn(1),
        "leave": runner.leave,
        "other data": lambda: session.set_source(named_source("xor")),
    }[ending]()
    user.click("Go back to it")
    assert (session.experiment.source, session.note, runner.lesson) == (drawn, "Mine.", None)


def test_a_look_at_the_users_own_table_during_a_lesson_is_remembered(open_window):
    user = open_window(Experiment(named_source("penguins")))
    runner = begin(user, parse(edited('"moons"', '"penguins"\ntab = "evidence"')), 1)
    user.click("Open the test set")
    user.click("Yes, open it")
    runner.turn(1)
    runner.leave()
    assert len(user.session.ledger.openings) == 1


def test_the_pane_survives_presenting(user):
    begin(user, "overfitting", 2)
    before = words(user)
    user.window.presenter.set_presenting(True)
    user.settle()
    pane = user.window.lesson_sidebar.pane
    low = pane.band.lesson_title, pane.words, pane.finding.result
    assert [label.text() for label in low if label.isVisible()] == before.splitlines()[1:]
    assert user.find("Leave").isVisible()
    assert pane.spotlight.targets()
    user.window.presenter.set_presenting(False)
    user.settle()
    assert words(user) == before
    assert user.find("Leave the lesson").isVisible()
    assert user.window.lesson_sidebar.pane.spotlight.targets()


def test_a_lecturers_file_opens_and_its_text_stays_text(user, tmp_path):
    markup = "<img src='x.png'><b>Now</b>"
    open_file(
        user, tmp_path / "mine.TOML", edited("Now", markup).replace("boosting curves", "boosting kerbs")
    )
    for _ in range(2):
        user.press(Qt.Key.Key_PageDown)
    pane = user.window.lesson_sidebar.pane
    pane.spotlight.follow()
    assert pane.words.text().startswith(markup)
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in pane.findChildren(QLabel))
    assert "Not on show: Gradient boosting kerbs." in words(user)
    for _ in range(3):
        user.press(Qt.Key.Key_PageDown)
    assert user.session.experiment == Experiment()


def test_a_mistake_in_a_file_changes_nothing(user, tmp_path):
    open_file(user, tmp_path / "mine.toml", edited("position =", "positoin ="))
    assert "step 1: there is no key named 'positoin'" in user.window.notice.label.text()
    assert user.window.lesson_runner.lesson is None


def test_opening_a_table_ends_the_lesson_first(user, tmp_path):
    open_file(user, tmp_path / "mine.toml", EXAMPLE)
    open_file(user, tmp_path / "rows.csv", "x,y\n" + "".join(f"{at * 7 % 50},{at / 3}\n" for at in range(60)))
    assert user.window.lesson_runner.lesson is None
    assert "rows" in user.session.experiment.source.title
    user.session.undo()
    assert user.session.experiment == Experiment()


def tiles(user):
    return {tile.lesson.title: tile for tile in user.view.findChildren(LessonTile) if tile.isVisible()}


def test_a_tick_stands_beside_what_is_true_and_never_beside_the_claim(open_window):
    user, lesson = open_window(tab="lessons"), LESSONS["gini"]
    assert lesson.claim in tiles(user)[lesson.title].words.text()
    begin(user, lesson, len(lesson.steps) + 1)
    user.click("Leave the lesson")
    tile = tiles(user)[lesson.title]
    assert (tile.mark.text(), tile.words.text()) == ("✓", lesson.takeaway)


def test_the_course_goes_on_from_the_first_lesson_without_a_tick(open_window):
    user = open_window(tab="lessons")
    runner, (first, second, *_) = user.window.lesson_runner, all_lessons()
    user.click("Begin the course")
    assert runner.lesson is first
    runner.show_page(runner.last_page)
    user.click("Leave the lesson")
    assert user.view.begin.text() == "Go on with the course"
    user.click(user.view.begin)
    assert runner.lesson is second


def test_a_lesson_that_was_opened_is_listed_in_the_next_window(user, open_window, tmp_path):
    open_file(user, tmp_path / "mine.toml", EXAMPLE)
    (tmp_path / "mine.toml").write_text(edited("How long", "How far"), "utf-8")
    user = open_window(tab="lessons")
    user.click("Lesson 7.1: How far to boost")
    assert user.window.lesson_runner.lesson.name == "mine"
    user.click("Leave the lesson")
    user.click("Remove Your lessons from the list")
    assert len(tiles(user)) == len(LESSONS)
    assert (tmp_path / "mine.toml").exists()


def test_a_folder_is_a_chapter_whose_ticks_survive_renumbering(open_window, tmp_path, monkeypatch):
    (folder := tmp_path / "week").mkdir()
    texts = {
        "1-a": EXAMPLE,
        "2-b": edited("How long", "How far"),
        "3-c": "title = ",
        "chapter": 'title = "Wk"',
    }
    for name, text in texts.items():
        (folder / f"{name}.toml").write_text(text, "utf-8")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user = open_window(tab="lessons")
    user.click("Add a folder…")
    assert any(label.text().startswith("3-c.toml: ") for label in user.view.findChildren(QLabel))
    user.click("Lesson 7.1: How long to boost")
    for _ in range(5):
        user.press(Qt.Key.Key_PageDown)
    assert user.window.lesson_runner.lesson.name == "b"
    (folder / "1-a.toml").rename(folder / "9-z.toml")
    tile = open_window(tab="lessons").find("Lesson 7.2: How long to boost")
    assert (tile.mark.text(), tile.words.text()) == ("✓", tile.lesson.question)


def test_the_tree_lessons_follow_the_keys_and_the_dragged_threshold(user):
    begin(user, "boxes", 2)
    user.press(Qt.Key.Key_Right)
    assert "4 splits make 5 leaves" in words(user)
    begin(user, "gini", 3)
    user.drag(user.window.lesson_sidebar.pane.spotlight.targets()["Impurity curve"], (7.5, 0.4), (5.5, 0.4))
    assert "Your cut at 5.5 leaves 0.45." in words(user)


def test_a_tuned_step_shows_the_tuned_models(user):
    planned = LESSONS["tuned-race"].steps[1].setup.experiment
    begin(user, "tuned-race", 2)
    assert user.session.experiment == tune(planned) != planned
    assert "The forest is ahead" in words(user)
    assert not user.find("Reset this step").isEnabled()


def test_doing_what_the_last_page_asks_brings_no_warning(user):
    begin(user, "overfitting", 4)
    user.type("Noise", "0%")
    user.session.change(metric="log_loss")
    user.settle()
    assert user.window.lesson_sidebar.pane.finding.note.text() == "The numbers now:"
    assert "best validation score" in words(user)


def test_a_letter_makes_a_guess(user):
    runner = begin(user, all_lessons()[0])
    user.press(Qt.Key.Key_B)
    user.wait_until(lambda: runner.page == 1)
    assert runner.guess == 1


@pytest.mark.parametrize("has_details", [True, False])
def test_the_side_keeps_its_width_through_a_presented_lesson_or_gives_way_to_its_steps(user, has_details):
    user.session.set_option(PRESENT_DETAILS, has_details)
    user.window.presenter.set_presenting(True)
    runner, widths = begin(user, all_lessons()[0]), []
    for page in range(runner.last_page + 1):
        runner.show_page(page)
        user.settle()
        widths.append(user.window.workspace.side.width())
    guess, *steps, answer, your_turn = widths
    assert guess == answer == your_turn > 0
    assert set(steps) == {guess * has_details}


def test_a_lessons_numbers_come_from_the_windows_own_fits(user, monkeypatch):
    begin(user, "overfitting", 2)
    started, start_run = [], GradientBoosting.start_run
    monkeypatch.setattr(GradientBoosting, "start_run", lambda *given: started.append(1) or start_run(*given))
    user.session.change(learning_rate=0.123)
    user.settle()
    assert len(started) == 1


def test_a_burst_of_moves_is_narrated_on_the_way_and_ends_on_the_last(user, monkeypatch):
    monkeypatch.setattr("gui.state.narrator._GRACE_MS", 10**6)
    narrator, told = begin(user, "training-fit", 2).narrator, []
    narrator.narrated.connect(lambda: told.append(narrator.narration.result))
    for burst in ((0.1, 0.2, 0.25), (0.1,), (0.25,)):
        for noise in burst:
            user.session.change(noise=noise)
        user.settle()
    assert told[:2] == told[2:]
    assert told[0] != told[1]
