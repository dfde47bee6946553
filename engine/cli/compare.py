import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.options import experiment_from, read_file
from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.comparison import Comparison, compare
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports import summary
from engine.reports.predictions import new_predictions, refuse_overwriting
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
    for note in _reading_notes(comparison, new_table):
        print(note, file=sys.stderr if options.json else sys.stdout)
    if options.json:
        print(json.dumps(summary.as_json(comparison), allow_nan=False))
        return
    print(summary.as_text(comparison))
    if flags := [f"--ignore={shlex.quote(name)}" for name in comparison.split.leakage]:
        print("\nTo compare without what may give the target away, add", *flags)


def _reading_notes(comparison: Comparison, new_table: "Table | None") -> Iterator[str]:
    first, second = (getattr(comparison.experiment.source, part, None) for part in ("table", "validation"))
    for table in filter(None, (first, second, new_table)):
        from engine.tables.matching import differences

        unlike = [] if table is first else differences(table, comparison.split.train)
        yield from (f"{table.name}: {note}" for note in (*table.notes, *unlike))


def _read_new_table(experiment: Experiment, lab: Lab, options: argparse.Namespace) -> "Table":
    from engine.tables.matching import check_features

    refuse_overwriting(Path(options.predictions), experiment.source, Path(options.predict))
    table = read_file(options.predict, options)
    check_features(table, lab.split(experiment).schema)
    return table


def _save_predictions(comparison: Comparison, new_table: "Table | None", path: str) -> None:
    from engine.tables.writing import write_csv

    if new_table is None:
        write_csv(path, summary.validation_predictions(comparison))
        return
    with progress_bar("Predicting") as show:
        write_csv(path, new_predictions(comparison, new_table, show))
