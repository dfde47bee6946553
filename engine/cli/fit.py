"""Compare the models, refit the chosen one on every labelled row, and save it."""

import argparse
import textwrap
from pathlib import Path

from engine.cli.compare import add_tune_option, board_of, compared, reading_notes
from engine.cli.options import add_experiment_options, document_from
from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.common.files import check_writable
from engine.evidence.choosing.candidates import Candidate, Ledger
from engine.experiment import Experiment
from engine.lab import Lab
from engine.predicting.refitting import refit_to_keep
from engine.reports import summary
from engine.reports.overwriting import refuse_overwriting
from engine.saving.document import MODEL_SUFFIX, is_model_file
from engine.saving.model_file import save_model


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar=f"OUT{MODEL_SUFFIX}", help="the file to write")
    add("--model", metavar="NAME", help="a model, or a pin such as 'pin 1'. Default: the leader")
    add_tune_option(parser)
    add_experiment_options(parser)


def run(options: argparse.Namespace) -> None:
    if not is_model_file(output := Path(options.output)):
        raise InputError(f"The name of a model file must end in {MODEL_SUFFIX}, and {output.name} does not.")
    if not (options.file or options.dataset):
        raise InputError("Give a FILE or --dataset to fit on.")
    document, lab = document_from(options), Lab()
    refuse_overwriting(output, document.experiments, options.file, options.validation)
    check_writable(output)
    key, ledger = _chosen(options.model, document.experiment, document.ledger)
    comparison, tuning = compared(lab, document, options)
    board = board_of(lab, comparison, ledger)
    with progress_bar("Refitting") as show:
        model = refit_to_keep(board, board.row(key), show)
    with progress_bar("Saving") as show:
        save_model(model, output, show)
    for note in (*reading_notes(comparison), *tuning):
        print(note)
    print(summary.as_text(comparison, board.seen.count, board if ledger.pins else None), end="\n\n")
    print(textwrap.fill(f"Saved {output.name}. {model.description}", 100))


def _chosen(name: str | None, experiment: Experiment, ledger: Ledger) -> tuple[str, Ledger]:
    """Its key on the board; empty for the leader. A model that does not race is pinned, to get it on there."""
    pins, models = [pin.name for pin in ledger.pins_for(experiment)], experiment.pinnable_models
    if name is None or name in pins:
        return name or "", ledger
    key = next((key for key, model in models.items() if name in (key, model.short_name or key)), None)
    if key is None:
        choices = ", ".join(map(repr, [*models, *pins]))
        raise InputError(f"There is no model {name!r} here. Choose among {choices}.")
    if key in experiment.models:
        return key, ledger
    ledger = ledger.with_pins([candidate := Candidate(experiment, key, models[key].member_count)])
    return (ledger.find(candidate) or candidate).name, ledger
