"""`ensemble-lab compare`: fit the models, and print their scores and the verdict."""

import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.options import add_experiment_options, as_flag, document_from, read_file
from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.comparison import Comparison
from engine.data.source import Split
from engine.evidence.choosing.board import Board, compare_with_pins, weigh
from engine.evidence.choosing.candidates import Ledger
from engine.evidence.choosing.seen_cases import seen_test_cases
from engine.evidence.choosing.tuning import search_settings
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports import summary
from engine.reports.overwriting import refuse_overwriting
from engine.reports.predictions import new_predictions
from engine.settings import SETTINGS
from engine.warm_up import warm_up

if TYPE_CHECKING:  # tables are slow to import, and simulated data needs none
    from engine.tables import Table


def add_compare_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every curve and the verdict as JSON")
    parser.add_argument(
        "--predictions", metavar="OUT.csv", help="write the predictions for the validation cases"
    )
    parser.add_argument("--predict", metavar="NEW_FILE", help="write them for this table's rows instead")
    parser.add_argument(
        "--tune",
        action="store_true",
        help="first search for each model's settings, on the training rows alone",
    )
    add_experiment_options(parser)


def print_comparison(options: argparse.Namespace) -> None:
    if options.predict and not options.predictions:
        raise InputError("--predict needs --predictions OUT.csv, to say where the predictions go.")
    if options.tune and options.stop_early is False:
        raise InputError(
            "--tune leaves the boosters' rounds to early stopping, so --no-stop-early does not apply."
        )
    document, lab = document_from(options), Lab()
    experiment, ledger, position = document.experiment, document.ledger, document.position
    if options.predictions:
        refuse_overwriting(Path(options.predictions), document.experiments, options.file, options.predict)
    split = lab.split(experiment)  # data that cannot be split is refused before any compiling
    new_table = _read_new_table(split, options) if options.predict else None
    warm_up()
    tuning = []
    if options.tune:
        (experiment, words), position = _tuned(lab, experiment), None
        tuning.append(words)
    with progress_bar("Fitting") as show:
        for comparison in compare_with_pins(lab, experiment, position, replace(ledger, pins=())):
            show(comparison.progress)
    board = _board(lab, comparison, ledger) if ledger.pins else None
    seen = seen_test_cases(experiment, split, ledger).count
    if options.predictions:
        _save_predictions(comparison, board, new_table, options.predictions)
    for note in (*_reading_notes(comparison, new_table), *tuning):
        print(note, file=sys.stderr if options.json else sys.stdout)
    if options.json:
        print(json.dumps(summary.as_json(comparison, seen, board), allow_nan=False))
        return
    print(summary.as_text(comparison, seen, board))
    if flags := [f"--ignore={shlex.quote(name)}" for name in comparison.split.leakage]:
        print("\nTo compare without what may give the target away, add", *flags)


def _tuned(lab: Lab, experiment: Experiment) -> tuple[Experiment, str]:
    """With a paragraph that gives the choice as flags, so that it can be had again without the search."""
    with progress_bar("Tuning") as show:
        for search in search_settings(lab, experiment):
            show(search.progress)
    flags = " ".join(as_flag(SETTINGS[name], value) for name, value in search.changes.items())
    heading = f"Tuned by {search.metric.label} on {search.scored_on}:"
    return experiment.changed(**search.changes), f"{heading}\n  {flags}\n"


def _board(lab: Lab, comparison: Comparison, ledger: Ledger) -> Board:
    with progress_bar("Fitting the pins") as show:
        for step in weigh(lab, comparison.experiment, ledger, comparison.position):
            show(1 if isinstance(step, Board) else step)
    assert isinstance(step, Board)
    return step


def _reading_notes(comparison: Comparison, new_table: "Table | None") -> Iterator[str]:
    first, second = (getattr(comparison.experiment.source, part, None) for part in ("table", "validation"))
    for table in filter(None, (first, second, new_table)):
        from engine.tables.matching import differences

        unlike = [] if table is first else differences(table, comparison.split.train)
        yield from (f"{table.name}: {note}" for note in (*table.notes, *unlike))


def _read_new_table(split: Split, options: argparse.Namespace) -> "Table":
    from engine.tables.matching import check_features

    table = read_file(options.predict, options)
    check_features(table, split.schema)
    return table


def _save_predictions(
    comparison: Comparison, board: Board | None, new_table: "Table | None", path: str
) -> None:
    from engine.tables.writing import write_csv

    if new_table is None:
        write_csv(path, summary.validation_predictions(comparison, board))
        return
    with progress_bar("Predicting") as show:
        write_csv(path, new_predictions(comparison, new_table, show))
