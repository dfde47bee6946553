import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from engine import report
from engine.comparison import Comparison, compare
from engine.errors import InputError
from engine.experiment import Experiment
from engine.lab import Lab
from engine.predictions import new_predictions, refuse_overwriting
from engine.terminal.options import experiment_from, read_file
from engine.terminal.progress import progress_bar
from engine.warm_up import warm_up

if TYPE_CHECKING:
    from engine.tables import Table


def finished_comparison(experiment: Experiment, lab: Lab | None = None) -> Comparison:
    lab = lab or Lab()
    lab.split(experiment)  # data that cannot be split is refused before any compiling
    warm_up()
    with progress_bar("Fitting") as show:
        for comparison in compare(lab, experiment):
            show(comparison.progress)
    return comparison


def print_comparison(options: argparse.Namespace) -> None:
    if options.predict and not options.predictions:
        raise InputError("--predict needs --predictions OUT.csv, to say where the predictions go.")
    experiment, lab = experiment_from(options), Lab()
    new_table = _read_new_table(experiment, lab, options) if options.predict else None
    comparison = finished_comparison(experiment, lab)
    if options.predictions:
        _save_predictions(comparison, new_table, options.predictions)
    if options.json:
        print(json.dumps(report.as_json(comparison), allow_nan=False))
        return
    tables = [*(getattr(experiment.source, part, None) for part in ("table", "validation")), new_table]
    notes = [f"{table.name}: {note}" for table in tables if table is not None for note in table.notes]
    print(*notes, report.as_text(comparison), sep="\n")


def _read_new_table(experiment: Experiment, lab: Lab, options: argparse.Namespace) -> "Table":
    from engine.tables.matching import check_features

    refuse_overwriting(Path(options.predictions), experiment.source, Path(options.predict))
    table = read_file(options.predict, options)
    check_features(table, lab.split(experiment).schema)
    return table


def _save_predictions(comparison: Comparison, new_table: "Table | None", path: str) -> None:
    from engine.tables.writing import write_csv

    if new_table is None:
        write_csv(path, report.validation_predictions(comparison))
        return
    with progress_bar("Predicting") as show:
        write_csv(path, new_predictions(comparison, new_table, show))
