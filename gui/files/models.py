"""Saving the chosen model, and applying a saved one to a new table. Neither changes the experiment on show."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.common.files import check_writable
from engine.common.progress import stretch
from engine.lab import Lab
from engine.reports.overwriting import refuse_overwriting, refuse_overwriting_data_of
from engine.saving.document import MODEL_SUFFIX, is_model_file
from gui.files.predictions import ask_where_to_predict, board_at
from gui.files.table_reader import TableReader, TableRequest, ask_for_table
from gui.state import Progress, Session, Snapshot, recent
from gui.widgets import Menus

if TYPE_CHECKING:  # tables, and all that needs them, would slow every launch
    from engine.predicting.final_model import FinalModel
    from engine.reports.predictions import Saved
    from engine.tables import Table

_OPENED = "opened model"


class ModelFiles(TableReader):
    def __init__(self, parent: QWidget, session: Session, lab: Lab, menus: Menus) -> None:
        super().__init__("model", session)
        self._parent, self._lab = parent, lab
        self._opened: tuple[Path, FinalModel] | None = None
        menus.add("predict", "Save model…", self.choose_where)
        menus.add("predict", "Predict with a saved model…", self.choose_model)
        session.requests.save_model.connect(self.choose_where)
        self._notices.changed.connect(self._let_go)

    def choose_where(self, key: str = "", title: str = "the leading model") -> None:
        """`key` is a pin's name or a live model's key; empty for the leader."""
        offered = recent.offered_path(self._session.experiment.source.title, MODEL_SUFFIX)
        kinds = f"Models (*{MODEL_SUFFIX})"
        name, _ = QFileDialog.getSaveFileName(self._parent, f"Save {title}", str(offered), kinds)
        if not name:
            return
        path = Path(name if is_model_file(name) else name + MODEL_SUFFIX).absolute()
        if is_model_file(name) or not path.exists():
            self.save(path, key)
        else:  # the dialog asked about another name
            again = partial(self.choose_where, key, title)
            actions = {"Replace it": partial(self.save, path, key), "Save as…": again}
            self._notices.say(self._topic, f"{path.name} exists already.", actions, is_problem=True)

    def save(self, path: Path, key: str = "") -> None:
        work = partial(_save, self._lab, self._session.snapshot(), self._session.chosen_position, key, path)
        text = f"Refitting on every labelled row, for {path.name}…"
        self.start(text, work, partial(self._confirm_save, path))

    def choose_model(self) -> None:
        if path := ask_for_table(self._parent, "Open a model", f"Models (*{MODEL_SUFFIX})"):
            self.open(path)

    def open(self, path: Path) -> None:
        self.start(f"Opening {path.name}…", partial(_open, path), partial(self._offer, path.absolute()))

    def takes(self, table: Path) -> bool:
        """Predict a dropped table, if the notice on show asks for one."""
        if opened := self._opened if self._notices.topic == _OPENED else None:
            # Later, since a dialog would hold up the drag.
            QTimer.singleShot(0, self, partial(self.predict, *opened, table))
        return opened is not None

    def predict(self, path: Path, model: "FinalModel", table: Path | None = None) -> None:
        table = table or ask_for_table(self._parent, f"Open a table for {path.name} to predict")
        if table and (output := ask_where_to_predict(self._parent, table)):
            self._notices.clear(_OPENED)
            work, done = partial(_predict, model, path, table, output), partial(self._confirm, path, model)
            self.read(TableRequest(table, work, done, "Predicting", precedent=model.precedent))

    def _confirm_save(self, path: Path, saved: tuple["FinalModel", str, dict[str, str]]) -> None:
        model, standing, others = saved
        recent.remember(path)
        actions: dict[str, Any] = {"Predict a file with it…": partial(self.predict, path, model)}
        if others:
            actions["Save another"] = {
                title: partial(self.choose_where, key, title) for key, title in others.items()
            }
        self._notices.say(self._topic, f"Saved {path.name}. {model.description}{standing}", actions)

    def _offer(self, path: Path, model: "FinalModel") -> None:
        recent.remember(path)
        text = f"{path.name} is open: drop a table here to predict it. {model.description}"
        self._notices.say(_OPENED, text, {"Predict a file with it…": partial(self.predict, path, model)})
        self._opened = path, model

    def _confirm(self, path: Path, model: "FinalModel", saved: "Saved") -> None:
        self._session.changed.emit()  # the private record of seen test cases may have grown
        actions = {"Predict another file…": partial(self.predict, path, model)}
        self._notices.say(self._topic, saved.in_full, actions)

    def _let_go(self) -> None:
        """A large forest should not outlast its notice."""
        if _OPENED not in self._notices.messages:
            self._opened = None


def _save(
    lab: Lab, snapshot: Snapshot, position: int, key: str, path: Path, progress: Progress
) -> tuple["FinalModel", str, dict[str, str]]:
    """With what the verdict makes of the choice, and the titles of the other candidates by key."""
    from engine.predicting.refitting import refit_to_keep
    from engine.saving.model_file import save_model

    refuse_overwriting(path, snapshot.experiments, snapshot.file)
    check_writable(path)
    board = board_at(lab, snapshot, position, progress)
    chosen = board.row(key)
    model = refit_to_keep(board, chosen, stretch(progress, 0, 0.8))
    save_model(model, path, stretch(progress, 0.8, 1))
    others = {row.entry.key: row.entry.title for row in board.rows if row is not chosen}
    is_doubtful = not key and board.verdict.call != "clear"
    return model, f" {board.verdict.headline}, says the verdict." * is_doubtful, others


def _open(path: Path, progress: Progress) -> "FinalModel":
    from engine.saving.model_file import open_model

    return open_model(path, progress)


def _predict(
    model: "FinalModel", path: Path, new_file: Path, output: Path, table: "Table", progress: Progress
) -> "Saved":
    from engine.reports.predictions import save_model_predictions

    refuse_overwriting_data_of(output, model, path, new_file)
    return save_model_predictions(model, table, output, progress)
