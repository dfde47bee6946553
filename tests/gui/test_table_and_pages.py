import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from engine.display import options
from engine.experiment import Experiment
from gui.state.session import Session
from gui.widgets import Pages
from gui.widgets.table import Cells, TableView

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def shown(protected_application, qtbot):
    def shown(widget):
        qtbot.addWidget(widget)
        widget.resize(300, 120)
        widget.show()
        return widget

    return shown


def test_a_table_of_a_million_rows_asks_only_for_those_in_sight(shown):
    table, asked = shown(TableView("Long", row_height=24)), set()
    table.set_lazy_cells(["a", "b"], 1_000_000, lambda row, column: asked.add(row) or str(row))
    table.scrollToBottom()
    table.grab()
    assert 999_999 in asked
    assert len(asked) < 20


def test_a_row_is_picked_by_click_and_by_key_and_stays_in_sight(shown):
    table, cells = (
        shown(TableView("Short")),
        Cells(["n", "text"], [(str(row), "x" * 200) for row in range(30)]),
    )
    table.set_cells(cells)
    table.row_picked.connect(lambda row: table.set_cells(cells, row))
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 1)).center())
    assert table.chosen == 2
    for _ in range(40):
        QTest.keyClick(table, Qt.Key.Key_Down)
    assert table.chosen == 29
    assert table.viewport().rect().contains(table.visualRect(table.model().index(29, 1)))


def test_pages_are_built_when_first_chosen_and_one_that_is_not_offered_gives_way(shown):
    pages = shown(Pages(Session(Experiment()), options.DATA_PAGE, QLabel))
    assert list(pages.built) == ["columns"]
    for _ in range(2):
        QTest.mouseClick(pages.buttons["rows"], LEFT)
        assert (pages.currentWidget().text(), pages.buttons["rows"].isChecked()) == ("rows", True)
    pages.offer(["models", "columns"])
    assert (pages.currentWidget().text(), pages.buttons["rows"].isHidden()) == ("models", True)


def test_pages_that_wait_keep_the_old_one_until_they_are_told(shown):
    pages = shown(Pages(Session(Experiment()), options.DATA_PAGE, QLabel, waits=True))
    pages.show_page(pages.key)
    QTest.mouseClick(pages.buttons["rows"], LEFT)
    assert (pages.chosen.text(), pages.currentWidget().text()) == ("rows", "columns")
    assert pages.show_page(pages.key) is pages.currentWidget() is pages.chosen
