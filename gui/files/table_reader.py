"""Reading a table for some purpose, and asking the user whatever it leaves open."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.common.errors import InputError
from gui.state import Actions, Progress, Task, recent, table_source

if TYPE_CHECKING:
    from engine.tables import Table
    from engine.tables.options import Precedent

TABLES = "*.csv *.tsv *.tab *.arff *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods"


def ask_for_table(parent: QWidget, title: str, kinds: str = f"Tables ({TABLES})") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(recent.last_folder()), f"{kinds};;All files (*)")
    return Path(name) if name else None


@dataclass(frozen=True)
class TableRequest:
    content: Path | str  # a file, or the text of a table
    use: Callable[["Table", Progress], Any]  # on the task's thread
    on_done: Callable[[Any], None]
    verb: str = "Opening"
    sheet: str | None = None
    answers: Mapping[str, Any] = field(default_factory=dict)  # fields of ReadOptions
    precedent: "Precedent | None" = None

    @property
    def name(self) -> str:
        return self.content.name if isinstance(self.content, Path) else "Pasted table"


class TargetError(InputError):
    """A table was read, but cannot be used with the target that was guessed."""

    def __init__(self, cause: InputError, uses: Mapping[str, Callable[["Table", Progress], Any]]) -> None:
        super().__init__(str(cause))
        self.uses = uses  # for each column that could be the target instead


class TableReader(Task):
    def read(self, request: TableRequest) -> None:
        sheets: list[str] = []
        work, on_failure = partial(_read, request, sheets), partial(self._explain, request, sheets)
        self.start(f"{request.verb} {request.name}…", work, request.on_done, on_failure)

    def read_companion(self, request: TableRequest) -> None:
        """A file whose labels must match those of the open table, so it is read in the same code page."""
        source = table_source(self._session)
        origin = source.table.origin if source else None
        self.read(replace(request, answers={"encoding": origin.options.encoding if origin else None}))

    def sheet_choice(self, request: TableRequest, sheets: Iterable[str]) -> Actions:
        choices = {name: partial(self.read, replace(request, sheet=name, answers={})) for name in sheets}
        return {"Other sheet": choices} if len(choices) > 1 else {}

    def _explain(self, request: TableRequest, sheets: list[str], error: Exception) -> None:
        from engine.tables import AmbiguityError  # here, since the table reader would slow every launch

        if not isinstance(error, InputError):
            self._notices.show_error(self._topic, error)
            return
        answers: Actions = {}
        if isinstance(error, TargetError) and error.uses:
            choices = {
                name: partial(self.read, replace(request, use=use)) for name, use in error.uses.items()
            }
            answers = {"Choose the target": choices}
        if isinstance(error, AmbiguityError):
            answers = {
                words: partial(self.read, replace(request, answers={**request.answers, error.option: choice}))
                for choice, words in error.choices.items()
            }
        text = str(error) if request.name in str(error) else f"{request.name}: {error}"
        actions = {**answers, **self.sheet_choice(request, sheets)}
        self._notices.say(self._topic, text, actions, is_problem=True)


def _read(request: TableRequest, sheets: list[str], progress: Progress) -> Any:
    """If it fails, `sheets` holds those that could be tried instead."""
    from engine.tables import ReadOptions, parse_table, read_table, sheet_names

    options = ReadOptions(**request.answers)
    if isinstance(request.content, str):
        return request.use(parse_table(request.content, request.name, progress, options), progress)
    try:
        table = read_table(request.content, request.sheet, progress, options, request.precedent)
        return request.use(table, progress)
    except InputError:
        with suppress(InputError):
            sheets += sheet_names(request.content)
        raise
