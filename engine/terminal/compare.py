import json

from engine import report
from engine.comparison import Comparison, compare
from engine.experiment import Experiment
from engine.lab import Lab
from engine.terminal.progress import progress_bar
from engine.warm_up import warm_up


def finished_comparison(experiment: Experiment) -> Comparison:
    lab = Lab()
    lab.split(experiment)  # data that cannot be split is refused before any compiling
    warm_up()
    with progress_bar("Fitting") as show:
        for comparison in compare(lab, experiment):
            show(comparison.progress)
    return comparison


def print_comparison(experiment: Experiment, as_json: bool, predictions_path: str | None) -> None:
    comparison = finished_comparison(experiment)
    if predictions_path:
        from engine.tables.writing import write_csv

        write_csv(predictions_path, report.validation_predictions(comparison))
    print(json.dumps(report.as_json(comparison), allow_nan=False) if as_json else report.as_text(comparison))
