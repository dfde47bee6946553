"""Every way in for a user's file or table: the dialog, a drop, the clipboard and the recent files."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.data.source import Sampling, Split
from engine.display.options import DATA_PAGE, TAB
from engine.lessons import LECTURERS_LESSONS, LESSON_SUFFIX, is_lesson_file
from engine.saving.document import MODEL_SUFFIX, SUFFIX, Document, is_experiment_file, is_model_file
from gui.files.documents import Documents
from gui.files.models import ModelFiles
from gui.files.table_reader import TABLES, TableReader, TableRequest, TargetError, ask_for_table
from gui.state import LessonRunner, Progress, Session, call_now_and_on, editor_of, recent, table_source
from gui.widgets import Menus, literal

if TYPE_CHECKING:
    from engine.lessons.lesson import Lesson
    from engine.tables import Table, TableSource


class Opener(TableReader):
    """Nothing changes until a table has been read and split, so a failure keeps the open experiment."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        documents: Documents,
        lessons: LessonRunner,
        models: ModelFiles,
        menus: Menus,
    ) -> None:
        super().__init__("opening", session)
        self._parent, self._documents, self._lessons, self._models = parent, documents, lessons, models
        menus.add("open", "New experiment", documents.start_afresh, QKeySequence.StandardKey.New)
        menus.add("open", "Open…", self.choose_file, QKeySequence.StandardKey.Open)
        menus.add("change", "Paste table", self.paste, QKeySequence.StandardKey.Paste)
        self.recent_menu = menus.add_submenu("open", "Open recent")
        call_now_and_on(self._list_recent, self.recent_menu.aboutToShow)
        session.requests.open_file.connect(self.choose_file)
        session.requests.choose_validation.connect(self.choose_validation)
        session.requests.read_again.connect(self.read_again)

    def choose_file(self) -> None:
        patterns = f"{TABLES} *{SUFFIX} *{MODEL_SUFFIX} *{LESSON_SUFFIX}"
        kinds = f"Tables, experiments, models and lessons ({patterns})"
        if path := ask_for_table(self._parent, "Open", kinds):
            self.open_path(path)

    def open_path(self, path: Path, is_dropped: bool = False) -> None:
        """The one entry for a file of any kind."""
        text = f"Opening {path.name}…"
        if is_experiment_file(path):
            self.start(text, partial(_read_document, path), partial(self._documents.show, path))
        elif is_lesson_file(path):
            self.start(text, partial(_read_lesson, path), partial(self._begin_lesson, path))
        elif is_model_file(path):
            self._models.open(path)
        elif not (is_dropped and self._models.takes(path)):
            self.read(self._request(path))

    def open_text(self, text: str) -> None:
        self.read(self._request(text))

    def paste(self) -> None:
        self.open_dropped(QGuiApplication.clipboard().mimeData())

    def open_dropped(self, data: QMimeData | None) -> None:
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        if len(files) == 1:
            self.open_path(Path(files[0]), is_dropped=True)
        elif files:
            self._session.problem.emit(f"These are {len(files):,} files. Open one at a time.")
        elif data and len((text := data.text()).strip().splitlines()) > 1:
            self.open_text(text)
        else:
            self._session.problem.emit("That is neither a file on this computer nor the rows of a table.")

    def read_again(self, sheet: str | None, answers: dict[str, Any]) -> None:
        """Another sheet of the open table's file, or the same sheet with other answers."""
        source = table_source(self._session)
        if source and (origin := source.table.origin):
            answers = {} if sheet else asdict(origin.options) | answers
            request = self._request(origin.path, is_new=False)
            self.read(replace(request, sheet=sheet or origin.sheet, answers=answers))

    def choose_validation(self) -> None:
        if path := ask_for_table(self._parent, "Open a table to validate on"):
            self.read_companion(TableRequest(path, lambda table, _: table, self._validate_on))

    def announce(self) -> None:
        """Say what was guessed about the open table, and keep its file among the recent ones."""
        if (source := table_source(self._session)) is None or source.credit:  # a bundled set needs no word
            return
        from engine.tables.guesses_line import guesses_line

        actions: dict[str, Any] = {}
        if origin := source.table.origin:
            recent.remember(origin.path)
            actions |= self.sheet_choice(self._request(origin.path), origin.sheets)
        self._notices.say("opened", guesses_line(source), actions | {"Review in Data": self._review})

    def _list_recent(self) -> None:
        """Only names show, since the window may be projected; a folder is added to tell two apart."""
        menu, paths = self.recent_menu, recent.recent_files()
        names = [path.name for path in paths]
        menu.clear()
        for path in paths:
            text = path.name if names.count(path.name) == 1 else f"{path.name} ({path.parent.name})"
            menu.addAction(literal(text), partial(self.open_path, path))
        menu.addSeparator()
        menu.addAction("Clear this list", recent.forget_all).setEnabled(bool(paths))

    def _begin_lesson(self, path: Path, lesson: "Lesson") -> None:
        recent.remember(path)
        LECTURERS_LESSONS.add(str(path.resolve()))
        self._lessons.start(lesson)

    def _request(self, content: Path | str, is_new: bool = True) -> TableRequest:
        guess = partial(_guess, self._session.experiment.sampling, None)
        return TableRequest(content, guess, partial(self._show, is_new))

    def _show(self, is_new: bool, opened: tuple["TableSource", Split]) -> None:
        self._lessons.leave()  # or the table would go when the lesson ends
        editor_of(self._session).adopt(*opened, is_new)
        self.announce()

    def _validate_on(self, table: "Table") -> None:
        editor_of(self._session).change(lambda source: source.with_validation(table))

    def _review(self) -> None:
        self._session.set_option(DATA_PAGE, "columns")
        self._session.set_option(TAB, "data")


def _read_document(path: Path, progress: Progress) -> Document:
    from engine.saving.files import open_document

    return open_document(path, progress)


def _read_lesson(path: Path, progress: Progress) -> "Lesson":
    from engine.lessons.reader import read_lesson

    return read_lesson(path)


def _guess(
    sampling: Sampling, target: str | None, table: "Table", progress: Progress
) -> tuple["TableSource", Split]:
    from engine.tables import TableSource
    from engine.tables.guessing import possible_targets

    try:
        source = TableSource.guess(table, target)
        progress(1)
        return source, source.split(sampling)
    except InputError as error:
        uses = {name: partial(_guess, sampling, name) for name in possible_targets(table) if name != target}
        raise TargetError(error, uses) from error
