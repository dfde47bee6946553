"""Apply a saved model to a new table."""

import argparse
import textwrap
from pathlib import Path

from engine.cli.compare import saved_text
from engine.cli.compiling import compile_engine
from engine.cli.options import add_reading_options, read_file
from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.common.files import check_writable
from engine.common.wording import printable
from engine.reports.overwriting import refuse_overwriting_data_of
from engine.reports.predictions import save_model_predictions
from engine.saving.document import MODEL_SUFFIX, is_experiment_file
from engine.saving.model_file import open_model
from engine.tables.matching import check_features


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar=f"MODEL{MODEL_SUFFIX}", help="written by fit, or by Save model")
    parser.add_argument("new_file", metavar="NEW_FILE", help="a table with the model's features")
    parser.add_argument("-o", "--output", required=True, metavar="OUT.csv", help="where the predictions go")
    add_reading_options(parser)
    parser.set_defaults(file=None)


def run(options: argparse.Namespace) -> None:
    if is_experiment_file(options.model):
        raise InputError(f"{options.model} is an experiment, not a model. Make one from it with fit.")
    with progress_bar(f"Reading {Path(options.model).name}") as show:
        model = open_model(options.model, show)
    refuse_overwriting_data_of(output := Path(options.output), model, options.model, options.new_file)
    check_writable(output)
    table = read_file(options.new_file, options, options.sheet, model.precedent)
    check_features(table, model.schema)
    compile_engine()
    with progress_bar("Predicting") as show:
        saved = save_model_predictions(model, table, output, show)
    print(textwrap.fill(printable(f"{model.description} Its settings: {model.settings}."), 100))
    print(saved_text(saved, table))
