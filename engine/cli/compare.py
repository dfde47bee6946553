"""Fit the ensembles, and print their scores and the verdict."""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.compiling import compile_engine
from engine.cli.options import add_experiment_options, as_flag, document_from, read_file
from engine.cli.progress import progress_bar
from engine.cli.quoting import quoted
from engine.common.errors import InputError
from engine.common.files import check_writable
from engine.common.progress import returned
from engine.common.wording import printable
from engine.comparison import Comparison
from engine.evidence.choosing.board import Board, compare_with_pins, weigh
from engine.evidence.choosing.candidates import Ledger
from engine.evidence.choosing.seen_cases import seen_test_cases
from engine.evidence.choosing.tuning import search_settings
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports import summary
from engine.reports.overwriting import refuse_overwriting
from engine.saving.document import Document
from engine.settings import SETTINGS

if TYPE_CHECKING:  # tables are slow to import, and simulated data needs none
    from engine.reports.predictions import Saved
    from engine.tables import Table


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print every curve and the verdict as JSON")
    add("--predictions", metavar="OUT.csv", help="write the predictions for the validation cases")
    instead = "write them for this table's rows instead, from a refit on every labelled row"
    add("--predict", metavar="NEW_FILE", help=instead)
    add_tune_option(parser)
    add_experiment_options(parser)


def add_tune_option(parser: argparse.ArgumentParser) -> None:
    text = "first search for each model's settings, on the training rows alone"
    parser.add_argument("--tune", action="store_true", help=text)


def run(options: argparse.Namespace) -> None:
    if options.predict and not options.predictions:
        raise InputError("--predict needs --predictions OUT.csv, to say where the predictions go.")
    document, lab = document_from(options), Lab()
    ledger, notes = document.ledger, sys.stderr if options.json else sys.stdout
    if options.predictions:
        refuse_overwriting(Path(options.predictions), document.experiments, options.file, options.predict)
    new_table = _read_new_table(lab, document.experiment, options) if options.predict else None
    comparison, tuning = compared(lab, document, options)
    board, saved = board_of(lab, comparison, ledger) if ledger.pins else None, None
    if new_table is not None:
        saved = _predict(board or board_of(lab, comparison, ledger), new_table, Path(options.predictions))
        ledger = ledger.with_look(saved.opening) if saved.opening else ledger
    elif options.predictions:
        from engine.tables.writing import write_csv

        write_csv(options.predictions, summary.validation_predictions(comparison, board))
    seen = seen_test_cases(comparison.experiment, comparison.split, ledger).count
    for note in (*reading_notes(comparison), *tuning):
        print(note, file=notes)
    if options.json:
        print(json.dumps(summary.as_json(comparison, seen, board), allow_nan=False))
    else:
        print(summary.as_text(comparison, seen, board))
        if flags := [f"--ignore={quoted(name)}" for name in comparison.split.leakage]:
            print("\nTo compare without what may give the target away, add", *flags)
    if saved and new_table is not None:
        print("\n" * (not options.json) + saved_text(saved, new_table), file=notes)


def compared(lab: Lab, document: Document, options: argparse.Namespace) -> tuple[Comparison, list[str]]:
    """The live models, with a paragraph on their tuning if that was asked for."""
    if options.tune and options.stop_early is False:
        raise InputError(
            "--tune leaves the boosters' rounds to early stopping, so --no-stop-early does not apply."
        )
    experiment, position, tuning = document.experiment, document.position, []
    lab.split(experiment)  # data that cannot be split is refused before any compiling
    compile_engine()
    if options.tune:
        (experiment, words), position = _tuned(lab, experiment), None
        tuning.append(words)
    with progress_bar("Fitting") as show:
        for comparison in compare_with_pins(lab, experiment, position, replace(document.ledger, pins=())):
            show(comparison.progress)
    return comparison, tuning


def saved_text(saved: "Saved", table: "Table") -> str:
    paragraph = textwrap.fill(printable(f"{saved.text} {saved.detail}"), 100)
    return "\n".join([paragraph, *(printable(f"{table.name}: {note}") for note in saved.notes)])


def _tuned(lab: Lab, experiment: Experiment) -> tuple[Experiment, str]:
    """With a paragraph that gives the choice as flags, so that it can be had again without the search."""
    with progress_bar("Tuning") as show:
        for search in search_settings(lab, experiment):
            show(search.progress)
    flags = " ".join(as_flag(SETTINGS[name], value) for name, value in search.changes.items())
    heading = f"Tuned by {search.metric.label} on {search.scored_on}:"
    return experiment.changed(**search.changes), f"{heading}\n  {flags}\n"


def board_of(lab: Lab, comparison: Comparison, ledger: Ledger) -> Board:
    with progress_bar("Fitting the pins") as show:
        return returned(weigh(lab, comparison.experiment, ledger, comparison.position), show)


def reading_notes(comparison: Comparison) -> Iterator[str]:
    first, second = (getattr(comparison.experiment.source, part, None) for part in ("table", "validation"))
    for table in filter(None, (first, second)):
        from engine.tables.matching import differences

        unlike = [] if table is first else differences(table, comparison.split.train)
        yield from (f"{table.name}: {note}" for note in (*table.notes, *unlike))
    yield from filter(None, [getattr(comparison.experiment.source, "exposure_problem", "")])


def _read_new_table(lab: Lab, experiment: Experiment, options: argparse.Namespace) -> "Table":
    from engine.predicting.refitting import precedent_for
    from engine.tables.matching import check_features

    schema = lab.split(experiment).schema
    check_writable(options.predictions)
    table = read_file(options.predict, options, precedent=precedent_for(experiment.source))
    check_features(table, schema)
    return table


def _predict(board: Board, table: "Table", output: Path) -> "Saved":
    from engine.reports.predictions import save_refitted_predictions

    with progress_bar("Refitting and predicting") as show:
        return save_refitted_predictions(board, table, output, show)
