"""Saving what the models predict, as they stand at the timeline's position."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from engine.common.errors import InputError
from engine.common.wording import counted
from engine.comparison import Comparison, compare
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports.predictions import new_predictions, refuse_overwriting
from engine.reports.summary import validation_predictions
from gui.files.errand import Progress
from gui.files.opener import ask_for_table, last_folder
from gui.files.reader import Reader, Request

if TYPE_CHECKING:
    from engine.tables import Table
    from gui.app.window import MainWindow


class PredictionSaver(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._reader = window, Reader(window, "saving")

    def choose_for_validation(self) -> None:
        if output := self._ask_where(last_folder() / "validation predictions.csv"):
            self.save(output)

    def choose_for_new_file(self) -> None:
        path = ask_for_table(self._window, "Open a table to predict")
        if path and (output := self._ask_where(path.with_name(f"{path.stem} predictions.csv"))):
            self.save(output, path)

    def save(self, output: Path, new_file: Path | None = None) -> None:
        """The predictions for the rows of `new_file`, or else for the validation rows."""
        session = self._window.session
        try:
            refuse_overwriting(output, session.experiment.source, *filter(None, [new_file]))
        except InputError as error:
            self._show_failure(error)
            return
        work = partial(_save, self._window.lab, session.experiment, session.position, output)
        if new_file:
            self._reader.read_companion(Request(new_file, work, self._confirm, "Predicting"))
        else:
            self._reader.start(
                f"Saving {output.name}…", partial(work, None), self._confirm, self._show_failure
            )

    def _ask_where(self, suggestion: Path) -> Path | None:
        name, _ = QFileDialog.getSaveFileName(
            self._window, "Save predictions", str(suggestion), "CSV (*.csv)"
        )
        return Path(name) if name else None

    def _confirm(self, text: str) -> None:
        self._window.notice.say("saving", text)

    def _show_failure(self, error: Exception) -> None:
        self._window.notice.show_error("saving", error)


def _save(
    lab: Lab, experiment: Experiment, position: int, output: Path, table: "Table | None", progress: Progress
) -> str:
    from engine.tables.matching import check_features, differences
    from engine.tables.writing import write_csv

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
    is_early = comparison.position < comparison.experiment.longest
    when = f", from the models as they stand at round {comparison.position:,}" * is_early
    return f"Saved {what} for {counted(rows, 'row')} in {output.name}{when}."
