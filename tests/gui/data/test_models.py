import threading

import pytest
from PySide6.QtCore import QEvent, QMimeData, QObject, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from engine.display import options
from engine.predicting.final_model import FinalModel
from engine.saving.files import open_document, save_document
from engine.saving.model_file import open_model
from tests.engine.predicting.examples import rows_of
from tests.gui.conftest import LEFT, NO_KEYS


class Clicks(QObject):
    """Counts the presses of the mouse. In a file dialog, choosing a file takes two and accepting a name one."""

    def __init__(self, monkeypatch, table):
        super().__init__()
        self.count = 0
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: self._answer(2, table))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: self._answer(1, given[2]))

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.MouseButtonPress and event.spontaneous()
        return False

    def _answer(self, clicks, path):
        self.count += clicks
        return str(path), ""


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    details = Qt.DropAction.CopyAction, data, LEFT, NO_KEYS
    user.window.dropEvent(QDropEvent(QPointF(600, 400), *details))
    user.settle()


def choose(user, text):
    """In the menu that is open."""
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    (action,) = (action for action in menu.actions() if action.text() == text)
    QTest.mouseClick(menu, LEFT, NO_KEYS, menu.actionGeometry(action).center())
    user.settle()


def from_file_menu(user, text):
    bar = user.window.menus.bar
    QTest.mouseClick(bar, LEFT, NO_KEYS, bar.actionGeometry(bar.actions()[0]).center())
    choose(user, text)


def notice(user):
    return user.window.notice.label.text()


@pytest.fixture
def next_month(write):
    return write(
        "may.csv", "id,age,spend,town,member", [(201, 0.5, 2.5, "town 1", 0), (202, 0.1, -2.5, "town 2", 1)]
    )


@pytest.fixture
def saved(opened, dialogs, tmp_path):
    dialogs(saving=tmp_path / "shop")
    from_file_menu(opened, "Save model…")
    return tmp_path / "shop.elmodel"


def test_from_a_dropped_file_to_next_months_predictions_in_under_ten_clicks(
    user, shop, next_month, monkeypatch
):
    QApplication.instance().installEventFilter(clicks := Clicks(monkeypatch, next_month))
    drop(user, shop)
    clicks.count += 1
    from_file_menu(user, "Save model…")
    assert "refitted on all 99 labelled rows of shop.csv" in notice(user)
    user.click(user.window.notice.buttons["Predict a file with it…"])
    QApplication.instance().removeEventFilter(clicks)
    assert clicks.count == 8
    assert open_model(shop.with_suffix(".elmodel")).key == user.view.frame.comparison.verdict.leader
    rows = rows_of(next_month.with_name("may predictions.csv"))
    assert [(row["id"], row["prediction"]) for row in rows] == [("201", "yes"), ("202", "no")]
    assert "the probability of yes for 2 rows" in notice(user)


def test_a_dropped_model_takes_the_next_table_and_leaves_the_experiment(
    saved, open_window, next_month, dialogs
):
    user = open_window()
    before = user.session.experiment
    drop(user, saved)
    assert "drop a table here" in notice(user)
    dialogs(saving=(output := saved.with_name("out.csv")))
    drop(user, next_month)
    assert [row["prediction"] for row in rows_of(output)] == ["yes", "no"]
    assert user.session.experiment == before
    drop(user, saved.with_suffix(".csv"))
    assert user.session.experiment.source.title == "shop.csv"


def test_any_candidate_can_be_saved_from_the_evidence_tab(opened, dialogs, tmp_path):
    opened.session.set_position(4)
    opened.session.pin("adaboost")
    opened.session.set_position(None)
    opened.session.set_option(options.TAB, "evidence")
    opened.settle()
    dialogs(saving=tmp_path / "a.elmodel")
    opened.click("Save model")
    choose(opened, "AdaBoost (pin 1)")
    model = open_model(tmp_path / "a.elmodel")
    assert (model.key, model.count) == ("adaboost", 4)


def test_a_model_is_replaced_only_after_a_question(saved, opened):
    saved.write_text("earlier")
    from_file_menu(opened, "Save model…")
    assert saved.read_text() == "earlier"
    opened.click(opened.window.notice.buttons["Replace it"])
    assert open_model(saved).rows == 99


def test_a_damaged_model_is_refused_in_the_notice(saved, opened):
    saved.write_bytes(saved.read_bytes()[:-50])
    drop(opened, saved)
    assert notice(opened).startswith("Cannot open shop.elmodel, which is damaged")


def test_cancel_writes_nothing(saved, opened, next_month, dialogs, monkeypatch):
    cancelled, predict = threading.Event(), FinalModel.predict
    monkeypatch.setattr(FinalModel, "predict", lambda *given: cancelled.wait(60) and predict(*given))
    dialogs(opening=next_month, saving=(output := saved.with_name("out.csv")))
    QTest.mouseClick(opened.window.notice.buttons["Predict a file with it…"], LEFT)
    opened.wait_until(lambda: "Cancel" in opened.window.notice.buttons)
    QTest.mouseClick(opened.window.notice.buttons["Cancel"], LEFT)
    cancelled.set()
    opened.settle()
    assert not output.exists()


def test_predicting_the_table_itself_breaks_the_seal_and_the_file_remembers(opened, shop, dialogs, tmp_path):
    dialogs(opening=shop, saving=tmp_path / "out.csv")
    from_file_menu(opened, "Predict a new file…")
    assert "20 sealed test cases among its rows now count as seen" in notice(opened)
    opened.session.set_option(options.TAB, "evidence")
    page = opened.settle().page
    assert page.seal.title.text() == "The test set has been seen"
    assert [row.test_score for row in page.board.rows] == [None] * 3
    opened.click("Open the test set")
    opened.click("Yes, open it")
    assert "fair estimate" not in page.seal.text.text()
    save_document(opened.session.snapshot(), tmp_path / "a.elab")
    looks = open_document(tmp_path / "a.elab").ledger.openings
    assert [(look.cases.count, look.is_scored) for look in looks] == [(20, False), (20, True)]
