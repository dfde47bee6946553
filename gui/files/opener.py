"""Every way in for a user's table: the dialog, a drop, the clipboard and the recent files."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.data.source import Sampling, Split
from engine.lessons import LESSON_SUFFIX, is_lesson_file
from engine.saving.document import SUFFIX, is_experiment_file
from gui.files import recent
from gui.files.errand import Progress
from gui.files.reader import Reader, Request
from gui.state.source_editor import editor_of, table_source

if TYPE_CHECKING:
    from engine.tables import Table, TableSource
    from gui.app.window import MainWindow

_TABLES = "*.csv *.tsv *.tab *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods"


def last_folder() -> Path:
    return next((path.parent for path in recent.recent_files()), Path())


def ask_for_table(parent: QWidget, title: str, kinds: str = f"Tables ({_TABLES})") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), f"{kinds};;All files (*)")
    return Path(name) if name else None


class Opener(QObject):
    """Nothing changes until a table has been read and split, so a failure keeps the open experiment."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._reader = Reader(window, "opening")

    def choose_file(self) -> None:
        kinds = f"Tables, experiments and lessons ({_TABLES} *{SUFFIX} *{LESSON_SUFFIX})"
        if path := ask_for_table(self._window, "Open", kinds):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        """The one entry for a file of any kind."""
        if is_experiment_file(path):
            self._window.documents.open_path(path, self._reader)
        elif is_lesson_file(path):
            self._window.lesson_runner.open_path(path, self._reader)
        else:
            self._reader.read(self._request(path))

    def open_text(self, text: str) -> None:
        self._reader.read(self._request(text))

    def paste(self) -> None:
        self.open_dropped(QGuiApplication.clipboard().mimeData())

    def open_dropped(self, data: QMimeData | None) -> None:
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        if len(files) == 1:
            self.open_path(Path(files[0]))
        elif files:
            self._session.problem.emit(f"These are {len(files):,} files. Open one at a time.")
        elif data and len((text := data.text()).strip().splitlines()) > 1:
            self.open_text(text)
        else:
            self._session.problem.emit("That is neither a file on this computer nor the rows of a table.")

    def read_again(self, sheet: str | None = None, **answers: Any) -> None:
        """Another sheet of the open table's file, or the same sheet with other answers."""
        source = table_source(self._session)
        if source and (origin := source.table.origin):
            answers = {} if sheet else asdict(origin.options) | answers
            self._reader.read(
                replace(self._request(origin.path), sheet=sheet or origin.sheet, answers=answers)
            )

    def choose_validation(self) -> None:
        if path := ask_for_table(self._window, "Open a table to validate on"):
            self._reader.read_companion(Request(path, lambda table, _: table, self._validate_on))

    def announce(self) -> None:
        """Say what was guessed about the open table, and keep its file among the recent ones."""
        if (source := table_source(self._session)) is None or source.credit:  # a bundled set needs no word
            return
        from engine.tables.wording import guesses_line

        actions: dict[str, Any] = {}
        if origin := source.table.origin:
            recent.remember(origin.path)
            actions |= self._reader.sheet_choice(self._request(origin.path), origin.sheets)
        self._window.notice.say("opened", guesses_line(source), actions | {"Review in Data": self._review})

    def _request(self, content: Path | str) -> Request:
        return Request(content, partial(_guess, self._session.experiment.sampling), self._show)

    def _show(self, opened: tuple["TableSource", Split]) -> None:
        self._window.lesson_runner.leave()  # or the table would go when the lesson ends
        editor_of(self._session).adopt(*opened)
        self.announce()

    def _validate_on(self, table: "Table") -> None:
        editor_of(self._session).change(lambda source: source.with_validation(table))

    def _review(self) -> None:
        self._session.set_option("data_page", "columns")
        self._session.set_option("tab", "data")


def _guess(sampling: Sampling, table: "Table", progress: Progress) -> tuple["TableSource", Split]:
    from engine.tables import TableSource

    source = TableSource.guess(table)
    progress(1)
    return source, source.prepare(sampling)
