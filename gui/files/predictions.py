"""Saving what the models predict, as they stand at the timeline's position."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.common.wording import counted
from engine.comparison import Comparison, compare
from engine.lab import Lab
from engine.reports.overwriting import refuse_overwriting
from engine.reports.predictions import new_predictions
from engine.reports.summary import validation_predictions
from gui.files.opener import ask_for_table
from gui.files.table_reader import TableReader, TableRequest
from gui.state import Progress, Session, Snapshot, recent
from gui.widgets import Menus

if TYPE_CHECKING:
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
        if output := self._ask_where(recent.last_folder() / "validation predictions.csv"):
            self.save(output)

    def choose_for_new_file(self) -> None:
        path = ask_for_table(self._parent, "Open a table to predict")
        if path and (output := self._ask_where(path.with_name(f"{path.stem} predictions.csv"))):
            self.save(output, path)

    def save(self, output: Path, new_file: Path | None = None) -> None:
        """The predictions for the rows of `new_file`, or else for the validation rows."""
        session = self._session
        work = partial(_save, self._lab, session.snapshot(), session.chosen_position, output, new_file)
        confirm = partial(self._notices.say, self._topic)
        if new_file:
            self.read_companion(TableRequest(new_file, work, confirm, "Predicting"))
        else:
            self.start(f"Saving {output.name}…", partial(work, None), confirm)

    def _ask_where(self, offered: Path) -> Path | None:
        name, _ = QFileDialog.getSaveFileName(self._parent, "Save predictions", str(offered), "CSV (*.csv)")
        return Path(name) if name else None


def _save(
    lab: Lab,
    snapshot: Snapshot,
    position: int,
    output: Path,
    new_file: Path | None,
    table: "Table | None",
    progress: Progress,
) -> str:
    from engine.tables.matching import check_features, differences
    from engine.tables.writing import write_csv

    experiment = snapshot.experiment
    refuse_overwriting(output, snapshot.experiments, snapshot.file, new_file)
    if table is None:
        lab.split(experiment).require_validation()
    else:
        check_features(table, lab.split(experiment).schema)
    for comparison in compare(lab, experiment, position):
        progress(comparison.progress)
    columns = (
        validation_predictions(comparison) if table is None else new_predictions(comparison, table, progress)
    )
    write_csv(output, columns, progress)
    notes = () if table is None else (*table.notes, *differences(table, comparison.split.train))
    return " ".join([_confirmation(comparison, columns, output), *notes])


def _confirmation(comparison: Comparison, columns: Mapping[str, Sequence[Any]], output: Path) -> str:
    rows, classes = len(columns["row"]), comparison.split.schema.class_names
    what = f"the probability of {classes[1]}" if len(classes) == 2 else "predictions"
    is_early = any(result.is_unfinished for result in comparison.models.values())
    when = f", from the models as they stand at round {comparison.position:,}" * is_early
    return f"Saved {what} for {counted(rows, 'row')} in {output.name}{when}."
