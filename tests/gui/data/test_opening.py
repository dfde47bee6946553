import csv
import os
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication

import engine.tables
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.drawing import Drawing
from engine.display import options
from engine.experiment import Experiment
from engine.reports.overwriting import refuse_overwriting
from tests.engine.tables.test_workbooks import xlsx


def title(user):
    return user.session.experiment.source.title


def open_file(user, path):
    user.window.opener.open_path(path)
    assert user.window.property("busy")
    user.settle()
    return user.window.notice


def trigger(user, text, menu=None):
    actions = menu.actions() if menu else user.window.menus.actions.values()
    next(action for action in actions if action.text() == text).trigger()
    user.settle()


def test_one_line_says_what_was_guessed_and_outlasts_a_new_theme(user, shop, dialogs):
    dialogs(opening=shop)
    user.click("Open a table")
    user.session.set_option(options.THEME, "dark")
    user.settle()
    assert user.window.notice.label.text() == (
        "shop.csv: 100 rows, predicting bought (2 classes) from 4 features. "
        "Left out id (row counter). Dropped 1 row without a target."
    )
    assert user.view.frame.comparison.split.schema.target == "bought"
    user.session.undo()
    assert user.window.notice.isHidden()


@pytest.mark.parametrize("as_text", [False, True])
def test_a_drop_opens_a_file_or_text(user, shop, as_text):
    data = QMimeData()
    data.setText(shop.read_text()) if as_text else data.setUrls([QUrl.fromLocalFile(shop)])
    offered = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPoint(500, 250), offered, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        )
        QApplication.sendEvent(user.window, event)
    assert event.dropAction() == Qt.DropAction.CopyAction
    user.settle()
    assert title(user) == ("Pasted table" if as_text else "shop.csv")


def test_paste_opens_a_table_and_refuses_a_stray_word(user, shop):
    QGuiApplication.clipboard().setText("hello")
    user.press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert "rows of a table" in user.window.notice.label.text()
    QGuiApplication.clipboard().setText(shop.read_text().replace(",", "\t"))
    user.press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert len(user.session.experiment.source.table) == 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "Cannot read"), ("", "empty"), ("x,y\n1.5,a\n2.5,a\n0.5,a\n", "nothing to learn")],
)
def test_a_failure_keeps_the_experiment(user, tmp_path, text, cause):
    before, path = user.session.experiment, tmp_path / "bad.csv"
    if text is not None:
        path.write_text(text)
    notice = open_file(user, path)
    assert cause in notice.label.text()
    assert "bad.csv" in notice.label.text()
    assert user.session.experiment is before


@pytest.mark.parametrize(("classes", "cause"), [(101, "the limit is 100"), (1, "nothing to learn")])
def test_another_column_is_offered_in_place_of_an_unusable_target(user, write, classes, cause):
    rows = [(at / 7, "ab"[at % 2], f"c{at % classes}") for at in range(404)]
    notice = open_file(user, write("many.csv", "size,kind,target", rows))
    assert cause in notice.label.text()
    menu = notice.buttons["Choose the target"].choices
    assert [action.text() for action in menu.actions()] == ["size", "kind"]
    trigger(user, "kind", menu)
    assert (title(user), user.session.split.schema.target) == ("many.csv", "kind")


def test_doubts_are_settled_one_after_another(user, tmp_path):
    rows = (f"0{1 + at % 3}/0{4 + at % 5}/2024;{1 + at % 7}.{123 + at};{'ab'[at % 2]}" for at in range(30))
    (path := tmp_path / "doubt.csv").write_text("day;amount;y\n" + "\n".join(rows))
    notice = open_file(user, path)
    for _ in range(2):
        assert "line 2" in notice.label.text().lower()
        user.click(
            next(own for name, own in notice.buttons.items() if name.startswith(("Month", "Decimal comma")))
        )
    table = user.session.experiment.source.table
    assert (table["day"].text(0), table["amount"].text(0)) == ("2024-01-04", "1123")


def test_cancel_stops_the_reading(user, shop, monkeypatch):
    stopped = threading.Event()

    def endless(path, sheet, progress, options, precedent):
        try:
            while not stopped.wait(0.005):
                progress(0.4)
        finally:
            stopped.set()

    monkeypatch.setattr(engine.tables, "read_table", endless)
    before, notice = user.session.experiment, user.window.notice
    user.window.opener.open_path(shop)
    user.wait_until(lambda: notice.bar.value() == 400)
    assert user.window.property("busy")
    user.click(notice.buttons["Cancel"])
    user.wait_until(stopped.is_set)
    assert notice.isHidden()
    assert user.session.experiment is before


def test_another_sheet_is_offered_even_if_the_first_is_unusable(user, tmp_path):
    def sheet(target):
        cells = {f"A{row}": row * row / 8 for row in range(2, 14)} | {
            f"B{row}": target(row) for row in range(2, 14)
        }
        return {"A1": "x", "B1": "y", **cells}

    book = xlsx(
        tmp_path, Flat=sheet(lambda _: 1), Odd=sheet(lambda row: row % 2), Thirds=sheet(lambda row: row % 3)
    )
    trigger(user, "Odd", open_file(user, book).buttons["Other sheet"].choices)
    assert title(user) == "book.xlsx (Odd)"
    user.click(user.window.notice.buttons["Review in Data"])
    user.pick("Sheet", "Thirds")
    assert user.session.experiment.source.class_count == 3


def test_recent_files_are_private_and_can_be_opened_and_cleared(user, shop):
    open_file(user, shop)
    (store,) = Path(os.environ["XDG_STATE_HOME"]).rglob("recent.json")
    if sys.platform != "win32":  # where it has the profile's permissions
        assert store.stat().st_mode & 0o077 == 0
    user.session.undo()
    (menu := user.window.opener.recent_menu).aboutToShow.emit()
    trigger(user, "shop.csv", menu)
    assert title(user) == "shop.csv"
    trigger(user, "Clear this list", menu)
    assert "shop" not in store.read_text()


def test_saved_predictions_are_those_at_the_timeline(opened, shop, dialogs, tmp_path):
    opened.session.set_option(options.TAB, "compare")
    opened.session.set_position(4)
    comparison = opened.settle().frame.comparison
    dialogs(saving=tmp_path / "validation.csv")
    trigger(opened, "Save validation predictions…")
    dialogs(opening=shop, saving=tmp_path / "all.csv")
    trigger(opened, "Predict a new file…")
    assert opened.window.notice.label.text().startswith("Saved the probability of yes for 100 rows")
    held, everyone = (
        [*csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines())]
        for name in ("validation.csv", "all.csv")
    )
    split = comparison.split
    labelled = Dataset.joined(Dataset.joined(split.train, split.validation), split.test)
    labelled = labelled.take(labelled.row_numbers.argsort())
    for key, result in comparison.models.items():
        assert [float(own[key]) for own in held] == pytest.approx(result.predictions[0])
        refitted = result.fit.model.with_count(4).fit(labelled).predictions(labelled.columns)[0]
        assert [float(row[key]) for row in everyone[:99]] == pytest.approx(refitted)


def test_predictions_never_overwrite_the_table(opened, shop, dialogs):
    before = shop.read_bytes()
    dialogs(saving=shop)
    trigger(opened, "For the validation rows…", opened.view.save.choices)
    assert "is an input file" in opened.window.notice.label.text()
    assert shop.read_bytes() == before


def test_nor_the_table_that_edited_points_came_from(opened, shop):
    source = opened.session.experiment.source
    edited = Drawing("", "", source.schema, *[None] * 6, origin=source)
    with pytest.raises(InputError, match="input file"):
        refuse_overwriting(shop, [Experiment(edited)])


def test_giveaways_are_left_out_with_one_click(user, write):
    parts = [(at * 37 % 101, at * 53 % 89, at * 7 % 13) for at in range(150)]
    open_file(user, write("sum.csv", "casual,regular,wind,count", [(*own, own[0] + own[1]) for own in parts]))
    button = user.view.verdict.drop_button
    assert button.isVisible()
    assert button.text() == "Leave out casual and regular"
    user.click(button)
    assert user.session.split.schema.feature_names == ["wind"]
    assert button.isHidden()


def test_a_chosen_encoding_also_holds_for_a_validation_file(user, tmp_path, dialogs):
    for name, first in (("towns.csv", 0), ("more.csv", 40)):
        rows = [f"{('Łódź', 'Gdańsk')[at % 2]},{at * 7 % 31}.5" for at in range(first, first + 40)]
        (tmp_path / name).write_text("\n".join(["town,y", *rows]), encoding="cp1250")
    user.click(open_file(user, tmp_path / "towns.csv").buttons["Review in Data"])
    user.pick("Encoding", "central European")
    dialogs(opening=tmp_path / "more.csv")
    user.window.opener.choose_validation()
    user.settle()
    source = user.session.experiment.source
    assert source.table["town"].levels == source.validation["town"].levels == ("Gdańsk", "Łódź")
