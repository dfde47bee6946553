import argparse
import json
from pathlib import Path

from engine import report
from engine.comparison import Comparison, compare
from engine.errors import InputError
from engine.experiment import Experiment
from engine.lab import Lab
from engine.predictions import new_predictions, refuse_overwriting
from engine.terminal.options import experiment_from, read_file
from engine.terminal.progress import progress_bar
from engine.warm_up import warm_up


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
    experiment = experiment_from(options)
    comparison = _predict_file(experiment, options) if options.predict else finished_comparison(experiment)
    if options.predictions and not options.predict:
        from engine.tables.writing import write_csv

        write_csv(options.predictions, report.validation_predictions(comparison))
    print(
        json.dumps(report.as_json(comparison), allow_nan=False)
        if options.json
        else report.as_text(comparison)
    )


def _predict_file(experiment: Experiment, options: argparse.Namespace) -> Comparison:
    from engine.tables.matching import check_features
    from engine.tables.writing import write_csv

    refuse_overwriting(Path(options.predictions), experiment.source, Path(options.predict))
    table, lab = read_file(options.predict, options), Lab()
    check_features(table, lab.split(experiment).schema)
    comparison = finished_comparison(experiment, lab)
    with progress_bar("Predicting") as show:
        write_csv(options.predictions, new_predictions(comparison, table, show))
    return comparison
