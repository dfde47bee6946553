import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.data.bundled import bundled_source
from engine.data.previews import named_source
from engine.data.simulated import Simulated
from engine.display import options
from engine.experiment import Experiment
from gui.plots.chart_parts import Ghost
from gui.views.evidence.candidate_table import NAME, TEST
from tests.gui.test_every_page import writings

SMALL = Experiment(iterations=30, forest_size=20, validation_size=300)
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def user(open_window):
    return open_window(SMALL, "evidence")


def open_test_set(user):
    user.click("Open the test set")
    user.click("Yes, open it")


def texts(table, column=NAME):
    return [table.cell(row, column).text for row in range(table.shape[0])]


def click_row(table, title):
    middle = table.visualRect(table.model().index(texts(table).index(title), NAME)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)


def test_a_pin_outlives_its_settings_and_a_click_restores_it(user):
    user.type("Learning rate", "0.5")
    user.click("Pin row Gradient boosting")
    user.session.undo()
    user.session.reset()
    table = user.settle().page.table
    assert texts(table).index("Gradient boosting (pin 1)") > table.candidates.index(None)
    click_row(table, "Gradient boosting (pin 1)")
    user.settle()
    assert (user.session.experiment.learning_rate, user.session.experiment.iterations) == (0.5, 30)
    assert "Gradient boosting (pin 1)  ·  live" in texts(table)


def test_undo_brings_back_a_removed_pin(user):
    user.click("Pin all")
    pins = user.session.ledger.pins
    user.click("Remove row AdaBoost (pin 1)")
    assert user.session.ledger.pins == pins[1:]
    user.press(Qt.Key.Key_Z, CONTROL)
    assert user.session.ledger.pins == pins
    user.click("Remove all pins")
    assert not user.session.ledger.pins
    user.click("Undo removal")
    assert user.session.ledger.pins == pins


def test_pins_on_other_data_are_listed_apart_and_lead_back_to_it(user):
    user.click("Pin all")
    user.session.set_source(Simulated("wave"))
    table = user.settle().page.table
    assert [bool(candidate) for candidate in table.candidates] == [True] * 3 + [False] + [True] * 3
    table.setFocus()
    for key in [Qt.Key.Key_Down] * 4 + [Qt.Key.Key_Return]:
        user.press(key)
    assert (user.session.experiment.source, table.shape[0]) == (SMALL.source, 3)


def test_the_test_set_stays_seen(user):
    page = user.view.page
    assert texts(page.table, TEST)[:3] == ["–"] * 3
    user.pick("Candidate to test", "Random forest")
    open_test_set(user)
    assert page.seal.test.text() == f"{page.board.row('pin 1').test_score:.1%}"
    assert not page.seal.warning.text()
    user.pick("Candidate to test", "AdaBoost")
    open_test_set(user)
    assert "no longer check a later choice" in page.seal.warning.text()
    user.click("Remove all pins")
    user.session.change(train_draw=1)
    for step in (user.session.reset, user.session.undo, user.session.undo, user.window.frame.rebuild):
        step()
        assert "The test set has been seen" in user.settle().page.notes.text()
    user.session.set_option(options.TAB, "compare")
    assert "The test set has been seen" in user.settle().frame.comparison.verdict.text


def test_opening_the_test_set_asks_first_and_names_the_candidate_and_the_cases(user):
    user.pick("Candidate to test", "Random forest")
    seal, place = user.view.page.seal, user.find("Open the test set").geometry()
    user.click("Open the test set")
    assert seal.question.isVisible()
    assert f"Random forest on the {len(user.session.split.test):,} test cases" in seal.question.text()
    assert "no way back" in seal.question.text()
    assert not seal.confirm.geometry().intersects(place)  # a double click cannot confirm
    user.click("Not yet")
    assert (user.session.ledger.openings, seal.question.isVisible()) == ((), False)


def test_the_question_is_answered_by_keyboard(user):
    seal = user.view.page.seal
    seal.button.setFocus()
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Space, Qt.Key.Key_Space, Qt.Key.Key_Escape):
        user.press(key)
    assert (user.session.ledger.openings, seal.button.hasFocus()) == ((), True)
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Tab, Qt.Key.Key_Space):
        user.press(key)
    assert len(user.session.ledger.openings) == 1


CHANGES = {
    "data": lambda session: session.set_source(Simulated("wave")),
    "setting": lambda session: session.change(learning_rate=0.5),
    "round": lambda session: session.set_position(3),
}


def test_any_change_withdraws_the_question(user):
    seal = user.view.page.seal
    for change in (lambda _: seal.picker.setCurrentIndex(seal.picker.currentIndex() == 0), *CHANGES.values()):
        user.click("Open the test set")
        assert seal.confirm.isVisible()
        change(user.session)
        assert not seal.confirm.isVisible()
        seal.confirm.click()
        user.settle()
    assert not user.session.ledger.openings


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_acts_on_the_results_from_before_a_refit(user, change):
    user.click("Pin row Gradient boosting")
    table = user.view.page.table
    names = ("Open the test set", "Pin row AdaBoost", "Remove row Gradient boosting (pin 1)")
    widgets = [user.find(name) for name in (*names, "Yes, open it")]
    CHANGES[change](user.session)  # no result arrives until the events are served
    before = user.session.snapshot()
    click_row(table, "Gradient boosting (pin 1)  ·  live")
    for widget in widgets:
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
    assert user.session.snapshot() == before


def test_a_split_without_a_test_set_says_so(user):
    user.session.set_source(bundled_source("penguins").with_shares(0.3, 0))
    seal = user.settle().page.seal
    assert (seal.title.text(), seal.button.isEnabled()) == ("No test set", False)


def test_the_threshold_can_be_dragged_and_typed(user):
    page = user.click("Threshold page").page
    chance, outcome = page.frame.chosen.entry.predictions[0], page.frame.board.split.validation.outcome
    user.drag(page.probabilities, (0.5, 0), (0.8, 0))
    assert page.threshold.field.text() == "0.8"
    assert page.matrix.title.text() == f"Accuracy {np.mean((chance >= 0.8) == outcome):.1%}"
    user.type("Threshold", "0.125")
    assert page.confusion.counts[:, 1].sum() == (chance >= 0.125).sum()
    user.type("Threshold", "7")
    assert "from 0 to 1" in user.window.notice.label.text()
    assert page.threshold.field.text() == "0.125"


def test_there_is_no_scale_of_scores_before_any_fold_is_scored(user):
    user.click("Cross-validation page")
    chart = user.find("Scores on each fold")
    assert [each.text for each in writings(chart)] == ["No fold has been scored yet."]


def test_cross_validation_waits_to_be_asked_and_can_be_stopped(user):
    page = user.click("Cross-validation page").page
    assert page.study.progress == 0
    user.pick("Repeats", "20 repeats")
    QTest.mouseClick(page.button, Qt.MouseButton.LeftButton)
    user.wait_until(lambda: page.study.progress > 0)
    user.click(page.button)
    assert 0 < page.study.progress < 1
    assert page.button.text() == "Continue"
    user.click(page.button)
    assert page.study.wins.sum() == pytest.approx(100)


def test_the_scorecard_takes_pasted_and_typed_values(user):
    page = user.click("Scorecard page").page
    user.click("Clear")
    QApplication.clipboard().setText("1\t0.8\n0\t1.4\n")
    user.press(Qt.Key.Key_V, CONTROL)
    assert page.grid.problems == {(2, 1): "1.4 is not a probability from 0 to 1."}
    page.grid.setCurrentIndex(page.grid.model().index(2, 1))
    for key in (Qt.Key.Key_Period, Qt.Key.Key_2, Qt.Key.Key_Return):
        user.press(key)
    assert "Log loss = (0.2231 + 0.2231) / 2" in page.lines.text()
    assert page.grid.currentIndex().row() == 3
    user.press(Qt.Key.Key_Z, CONTROL)
    assert page.sheet[2] == ["0", "1.4", ""]
    user.pick("Worked example", "Three candidates")
    assert page.scores.rows[1] == ["RMSE", "1", "0.7071", "1.8708"]


@pytest.mark.parametrize("name", ["wave", "penguins"])
def test_every_page_survives_other_data_position_zero_and_nonsense_options(user, name):
    user.session.set_source(named_source(name))
    user.session.set_position(0)
    user.session.pin()
    for option in ("candidate", "threshold", "class", "repeats", "scorecard", "scorecard_task"):
        user.session.set_option(options.OPTIONS[f"evidence_{option}"], [[7], None])
    user.session.set_option(options.EVIDENCE_CROSS_VALIDATE, True)
    for page in ("Threshold", "Cross-validation", "Scorecard", "Candidates"):
        user.click(f"{page} page")
        user.window.grab()
        assert user.window.notice.topic != "fit"
    assert all(row.candidate.count == 0 for row in user.view.page.board.rows)


def pinned(curves):
    """What lies behind the curves, but for the ghost that any change of settings leaves."""
    return [part for part in curves.spec.backdrop if not isinstance(part, Ghost)]


def test_a_pin_on_compare_leaves_a_ghost(open_window):
    user = open_window(SMALL)
    curves = user.view.cards["gradient_boosting"].curves
    before = curves.spec.strokes[-1].y.copy()
    user.click("Pin Gradient boosting")
    user.type("Learning rate", "0.5")
    ghost, _ = pinned(curves)  # its line, and the dot at its end
    assert ghost.label == "pin 1: rate 0.1"
    assert np.array_equal(ghost.y, before)
    assert not pinned(user.view.cards["adaboost"].curves)
    user.session.change(noise=0.3)
    user.settle()
    assert not pinned(curves)


def test_the_scorecard_grows_as_a_long_column_is_typed(user):
    page = user.click("Scorecard page").page
    user.click("Clear")
    for digit in "123456789" * 3:
        user.press(digit)
        user.press(Qt.Key.Key_Return)
    assert "".join(cells[0] for cells in page.sheet[1:]) == "123456789" * 3


def test_each_candidates_curve_ends_on_its_score_in_the_table(user):
    user.click("Pin row Gradient boosting")
    user.session.set_position(12)
    rows, curves = user.settle().page.board.rows, user.find("The candidates' validation curves").spec.strokes
    assert [curve.y[-1] for curve in curves] == pytest.approx([row.validation_score for row in rows])
    assert {curve.label: len(curve.y) for curve in curves} == {
        "pin 1": 30,
        "AdaBoost": 12,
        "Gradient boosting": 12,
        "Random forest": 12,
    }
