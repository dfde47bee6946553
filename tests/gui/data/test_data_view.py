import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from engine.data.previews import named_source
from engine.display import options
from engine.tables import TableSource, read_table
from gui.views.data.columns import DISTRIBUTION, FIRST_USE, MISSING, USES


def source(user):
    return user.session.experiment.source


def click_use(user, name, use):
    sheet = user.view.columns
    index = sheet.model().index(source(user).table.names.index(name), FIRST_USE + list(USES).index(use))
    QTest.mouseClick(sheet.viewport(), Qt.MouseButton.LeftButton, pos=sheet.visualRect(index).center())


def texts(sheet, column):
    return [sheet.cell(row, column).text.strip() for row in range(sheet.shape[0])]


def test_columns_say_what_they_hold_and_why_they_are_left_out(opened):
    about = texts(opened.view.columns, DISTRIBUTION)
    assert (about[0], about[3]) == ("left out: row counter", "category, 10 levels")
    assert texts(opened.view.columns, MISSING) == [*["–"] * 5, "1%"]
    assert opened.find("Rows in each part").text().startswith("59 training, 20 validation and 20 test")


def test_quick_clicks_all_count_and_each_can_be_undone(opened):
    for name, use in (("age", "left out"), ("id", "number"), ("member", "category")):
        click_use(opened, name, use)
    assert opened.window.property("busy")
    opened.settle()
    features = opened.session.split.schema.features
    assert [feature.name for feature in features] == ["id", "spend", "town", "member"]
    assert features[-1].levels == ("0", "1")
    opened.session.undo()
    assert opened.settle().columns.overview.entries[4].use == "number"


def test_target_task_and_positive_class(opened):
    opened.pick("Positive class", "no")
    assert opened.session.split.schema.class_names == ["yes", "no"]
    click_use(opened, "member", "target")
    opened.settle()
    opened.pick("Task", "regression")
    assert (opened.session.split.schema.target, opened.session.split.schema.task) == ("member", "regression")


def test_a_change_that_cannot_work_is_refused(opened):
    before = source(opened)
    opened.pick("Task", "regression")
    assert "is not a number" in opened.window.notice.label.text()
    assert opened.find("Task").currentText() == "classification"
    assert source(opened) is before
    for name in ("age", "spend", "town", "member"):
        click_use(opened, name, "left out")
    opened.settle()
    assert "No column is left" in opened.window.notice.label.text()
    assert source(opened).feature_names == ["member"]


def test_the_page_of_the_table_before_changes_nothing_in_the_present_one(opened, shop):
    other = TableSource.guess(read_table(shop))
    opened.session.set_source(other)  # no result arrives until the events are served
    click_use(opened, "age", "left out")
    opened.find("Target column").setCurrentText("member")
    QTest.keyClick(opened.find("Test share"), Qt.Key.Key_Home)
    opened.settle()
    assert source(opened) is other


def test_a_choice_for_the_target_before_is_not_made_for_the_new_one(opened):
    click_use(opened, "member", "target")
    task = source(opened).with_target("member").task
    click_use(opened, "bought", "category")
    opened.find("Task").setCurrentText("regression")
    opened.settle()
    assert (source(opened).target, source(opened).task) == ("member", task)
    assert source(opened).use("bought").role == "category"


def test_a_use_can_be_changed_by_keyboard(opened):
    sheet = opened.view.columns
    sheet.setFocus()
    sheet.setCurrentIndex(sheet.model().index(1, FIRST_USE + 2))
    opened.press(Qt.Key.Key_Right)
    opened.press(Qt.Key.Key_Space)
    assert source(opened).ignored["age"] == "by choice"


def test_every_split_method(opened, shop, dialogs):
    def split_by(method):
        opened.pick("Split method", method)
        return opened.session.split

    assert split_by("at random").method == "at random"
    QTest.keyClick(opened.find("Test share"), Qt.Key.Key_Home)
    opened.settle()
    assert [len(part) for part in (split_by("in time order").train, opened.session.split.test)] == [79, 0]
    assert opened.session.split.validation.row_numbers.min() == 80
    split = split_by("by group")
    assert not set(split.train.row_numbers % 10) & set(split.validation.row_numbers % 10)
    assert (
        source(opened).table["member"].values[split_by("by a flag column").validation.row_numbers - 1].all()
    )
    dialogs(opening=shop)
    assert len(split_by("with a validation file…").validation) == 99
    assert opened.click("Rows page").rows.shape[0] == 200


def test_rows_show_their_part_and_keep_test_rows_sealed(opened):
    sheet = opened.click("Rows page").rows
    sealed = [row + 1 for row, part in enumerate(texts(sheet, 1)) if part == "test, sealed"]
    assert sealed == opened.session.split.test.row_numbers.tolist()
    assert {texts(sheet, column)[row - 1] for row in sealed for column in range(2, 8)} == {""}
    opened.pick("Rows shown", "validation rows")
    sheet.horizontalHeader().sectionClicked.emit(3)
    opened.settle()
    assert [*map(float, texts(sheet, 3))] == sorted(opened.session.split.validation.columns[0])


def test_rows_are_not_called_sealed_once_the_test_set_has_been_seen(opened):
    assert "test, sealed" in texts(opened.click("Rows page").rows, 1)
    opened.session.set_option(options.TAB, "evidence")
    opened.settle()
    opened.click("Open the test set")
    opened.click("Yes, open it")
    opened.session.set_option(options.TAB, "data")
    sheet = opened.settle().rows
    held = [row for row, part in enumerate(texts(sheet, 1)) if part == "test"]
    assert held == (opened.session.split.test.row_numbers - 1).tolist()
    cells = [sheet.cell(row, column) for row in held for column in range(2, 8)]
    assert not any(cell.text or "sealed" in cell.tip for cell in cells)


def test_rows_are_sorted_by_keyboard_and_not_by_a_click_on_a_cell(opened):
    sheet = opened.click("Rows page").rows
    middle = sheet.visualRect(sheet.model().index(0, 3)).center()
    QTest.mouseClick(sheet.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    assert opened.session.option(options.DATA_SORT) == ""
    opened.click("Back")  # from the row's explanation
    sheet.setFocus()
    opened.press(Qt.Key.Key_Space)
    assert sheet.headings[3].text == "↑ age"


def test_feature_importance(opened):
    page = opened.click("Feature importance page").importance
    importance = page.importance.importance
    assert (importance.progress, importance.features[page.importance.shown[0]]) == (1, "spend")
    assert all(curve.y[-1] > curve.y[0] + 0.3 for curve in page.dependence.curves.strokes)
    place = page.importance.shown.index(importance.features.index("town"))
    opened.drag(page.importance, (1, page.importance.ranges[1][1] - place - 0.5))
    assert sorted(page.dependence.describe(0, at + 0.5)[0] for at in range(10)) == [
        f"town  town {at}" for at in range(10)
    ]
    opened.session.set_position(0)
    opened.settle()
    assert not page.importance.importance.rises.any()


def test_predicted_against_observed(user):
    user.session.set_source(named_source("wave"))
    user.session.options |= {"data_page": "models", "data_feature": 3, "data_class": None}
    user.session.set_option(options.TAB, "data")
    plot = user.settle().importance.observed["random_forest"]
    assert plot.isVisible()
    dots = plot.spec.parts[0]
    np.testing.assert_array_equal(dots.x, user.session.split.validation.outcome)
    assert np.corrcoef(dots.x, dots.y)[0, 1] > 0.8


def test_awkward_headers_stay_distinct_and_literal(user, write):
    rows = np.random.default_rng(0).normal(size=(40, 6)).round(4)
    user.window.opener.open_path(write("odd.csv", "p,p,p_2,# rooms,<b>,<i>y", rows))
    user.settle()
    view, names = (
        user.click(user.window.notice.buttons["Review in Data"]),
        ["p", "p (2)", "p_2", "# rooms", "<b>"],
    )
    assert texts(view.columns, 0) == [*names, "<i>y"]
    cells = user.click("Rows page").rows.model()
    assert [cells.headerData(at, Qt.Orientation.Horizontal) for at in range(2, 7)] == names
    assert "&lt;b&gt;" in cells.headerData(6, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    user.click("Feature importance page")
    user.pick("Feature for partial dependence", "<b>")
    assert sorted(text for _, text in view.importance.importance.y_axis.ticks()) == sorted(names)
    assert (view.importance.dependence.x_axis.name, view.importance.dependence.y_axis.name) == ("<b>", "<i>y")
    assert {label.textFormat() for label in view.findChildren(QLabel) if "<" in label.text()} == {
        Qt.TextFormat.PlainText
    }


@pytest.mark.parametrize("name", ["blobs", "ten_points", "three rows"])
def test_every_page_shows_other_data_and_fits_the_window(user, write, name):
    if name == "three rows":
        user.window.opener.open_path(write("three.csv", "x,y", [(0.5, 1.5), (1.5, 2.7), (2.5, 0.1)]))
    else:
        user.session.set_source(named_source(name))
    user.window.resize(1366, 690)
    user.settle()
    user.session.set_option(options.TAB, "data")
    split = user.settle() and user.session.split
    assert user.view.columns.shape[0] == len(split.schema.features) + 1
    assert user.click("Rows page").rows.shape[0] == len(split.train) + len(split.validation) + len(split.test)
    curves = user.click("Feature importance page").importance.dependence.curves.strokes
    assert [curve.label for curve in curves] == [
        model.title_on(len(split.schema.features)) for model in user.session.experiment.models.values()
    ]
    assert user.window.size().toTuple() == (1366, 690)
    assert [top for top in QApplication.topLevelWidgets() if top.isVisible()] == [user.window]


def test_hidden_tabs_let_go_of_a_large_table(opened, monkeypatch):
    monkeypatch.setattr("gui.app.refresher._MANY_VALUES", 100)
    earlier = weakref.ref(opened.session.split.train)
    click_use(opened, "age", "left out")
    opened.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.collect()
    assert earlier() is None
    opened.session.set_option(options.TAB, "compare")
    assert opened.settle().frame.comparison.split is opened.session.split
