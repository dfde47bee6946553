"""Opening a user's table, away from the GUI thread."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from engine.data.source import Source
from gui.worker import Worker

if TYPE_CHECKING:
    from gui.window import MainWindow


class Opener(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self.worker = window, Worker()
        self.worker.failed.connect(self._show_failure)
        window.closing.connect(self.worker.cancel)

    def choose_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open a table", "", "Tables (*.csv *.tsv *.txt);;All files (*)"
        )
        if name:
            self.open_path(Path(name))

    def open_path(self, path: Path) -> None:
        self.worker.submit(partial(_read, path), self._window.session.set_source)

    def _show_failure(self, error: Exception) -> None:
        self._window.notice.show_error("problem", error)


def _read(path: Path) -> Iterator[Source]:
    from engine.tables import TableSource, read_table

    yield TableSource.guess(read_table(path))
