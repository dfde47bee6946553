"""Saving what the models predict: for the validation rows as they were judged, and for new rows from a refit."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.common.files import check_writable
from engine.common.progress import returned
from engine.common.wording import counted
from engine.comparison import compare
from engine.evidence.choosing.board import Board, weigh
from engine.lab import Lab
from engine.reports.overwriting import refuse_overwriting
from engine.reports.summary import validation_predictions
from gui.files.table_reader import TableReader, TableRequest, ask_for_table
from gui.state import Progress, Session, Snapshot, recent
from gui.widgets import Menus

if TYPE_CHECKING:  # tables, and all that needs them, would slow every launch
    from engine.reports.predictions import Saved
    from engine.tables import Table


class PredictionSaver(TableReader):
    def __init__(self, parent: QWidget, session: Session, lab: Lab, menus: Menus) -> None:
        super().__init__("saving", session)
        self._parent, self._lab = parent, lab
        menus.add("predict", "Save validation predictions…", self.choose_for_validation)
        menus.add("predict", "Predict a new file…", self.choose_for_new_file)
        session.requests.save_validation_predictions.connect(self.choose_for_validation)
        session.requests.predict_new_file.connect(self.choose_for_new_file)

    def choose_for_validation(self) -> None:
        if output := _ask_where(self._parent, recent.last_folder() / "validation predictions.csv"):
            session = self._session
            work = partial(_save_validation, self._lab, session.snapshot(), session.chosen_position, output)
            self.start(f"Saving {output.name}…", work, partial(self._notices.say, self._topic))

    def choose_for_new_file(self) -> None:
        from engine.predicting.refitting import precedent_for

        session, path = self._session, ask_for_table(self._parent, "Open a table to predict")
        if path and (output := ask_where_to_predict(self._parent, path)):
            work = partial(_save_new, self._lab, session.snapshot(), session.chosen_position, output, path)
            precedent = precedent_for(session.experiment.source)
            self.read(TableRequest(path, work, self._confirm, "Predicting", precedent=precedent))

    def _confirm(self, saved: "Saved") -> None:
        if saved.opening:
            self._session.set_ledger(self._session.ledger.with_look(saved.opening))
        self._notices.say(self._topic, saved.in_full)


def ask_where_to_predict(parent: QWidget, new_file: Path) -> Path | None:
    return _ask_where(parent, new_file.with_name(f"{new_file.stem} predictions.csv"))


def board_at(lab: Lab, snapshot: Snapshot, position: int, progress: Progress) -> Board:
    """The live models and the pins, ranked. The window has usually fitted them already."""
    return returned(weigh(lab, snapshot.experiment, snapshot.ledger, position), lambda _: progress(0))


def _ask_where(parent: QWidget, offered: Path) -> Path | None:
    name, _ = QFileDialog.getSaveFileName(parent, "Save predictions", str(offered), "CSV (*.csv)")
    return Path(name) if name else None


def _save_validation(lab: Lab, snapshot: Snapshot, position: int, output: Path, progress: Progress) -> str:
    from engine.tables.writing import write_csv

    refuse_overwriting(output, snapshot.experiments, snapshot.file)
    lab.split(snapshot.experiment).require_validation()
    for comparison in compare(lab, snapshot.experiment, position):
        progress(comparison.progress)
    write_csv(output, validation_predictions(comparison), progress)
    rows, classes = len(comparison.split.validation), comparison.split.schema.class_names
    what = f"the probability of {classes[1]}" if len(classes) == 2 else "predictions"
    is_early = any(result.is_unfinished for result in comparison.models.values())
    when = f", from the models as they stand at round {comparison.position:,}" * is_early
    return f"Saved {what} for {counted(rows, 'row')} in {output.name}{when}."


def _save_new(
    lab: Lab,
    snapshot: Snapshot,
    position: int,
    output: Path,
    new_file: Path,
    table: "Table",
    progress: Progress,
) -> "Saved":
    from engine.reports.predictions import save_refitted_predictions
    from engine.tables.matching import check_features

    refuse_overwriting(output, snapshot.experiments, snapshot.file, new_file)
    check_writable(output)
    check_features(table, lab.split(snapshot.experiment).schema)
    return save_refitted_predictions(board_at(lab, snapshot, position, progress), table, output, progress)
