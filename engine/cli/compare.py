"""`ensemble-lab compare`: fit the models, and print their scores and the verdict."""

import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.options import add_experiment_options, document_from, read_file
from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.comparison import Comparison
from engine.data.source import Split
from engine.evidence.choosing.board import compare_with_pins
from engine.evidence.choosing.seen_cases import seen_test_cases
from engine.lab import Lab
from engine.reports import summary
from engine.reports.overwriting import refuse_overwriting
from engine.reports.predictions import new_predictions
from engine.warm_up import warm_up

if TYPE_CHECKING:  # tables are slow to import, and simulated data needs none
    from engine.tables import Table


def add_compare_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every curve and the verdict as JSON")
    parser.add_argument(
        "--predictions", metavar="OUT.csv", help="write the predictions for the validation cases"
    )
    parser.add_argument("--predict", metavar="NEW_FILE", help="write them for this table's rows instead")
    add_experiment_options(parser)


def print_comparison(options: argparse.Namespace) -> None:
    if options.predict and not options.predictions:
        raise InputError("--predict needs --predictions OUT.csv, to say where the predictions go.")
    document, lab = document_from(options), Lab()
    experiment, ledger = document.experiment, document.ledger
    if options.predictions:
        refuse_overwriting(Path(options.predictions), experiment, ledger, options.file, options.predict)
    split = lab.split(experiment)  # data that cannot be split is refused before any compiling
    new_table = _read_new_table(split, options) if options.predict else None
    warm_up()
    with progress_bar("Fitting") as show:
        for comparison in compare_with_pins(lab, experiment, None, replace(ledger, pins=())):
            show(comparison.progress)
    seen = seen_test_cases(experiment, split, ledger).count
    if options.predictions:
        _save_predictions(comparison, new_table, options.predictions)
    for note in _reading_notes(comparison, new_table):
        print(note, file=sys.stderr if options.json else sys.stdout)
    if options.json:
        print(json.dumps(summary.as_json(comparison, seen), allow_nan=False))
        return
    print(summary.as_text(comparison, seen))
    if flags := [f"--ignore={shlex.quote(name)}" for name in comparison.split.leakage]:
        print("\nTo compare without what may give the target away, add", *flags)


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


def _save_predictions(comparison: Comparison, new_table: "Table | None", path: str) -> None:
    from engine.tables.writing import write_csv

    if new_table is None:
        write_csv(path, summary.validation_predictions(comparison))
        return
    with progress_bar("Predicting") as show:
        write_csv(path, new_predictions(comparison, new_table, show))
