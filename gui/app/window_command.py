"""Move a slider and watch AdaBoost, gradient boosting and a random forest retrain."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from engine.cli import options as flags
from engine.common.errors import InputError
from engine.common.version import __version__
from engine.display.options import TAB
from engine.experiment import Experiment
from engine.lessons import is_lesson_file
from engine.saving.document import Document, is_model_file
from gui.app.application import run_window, start_application


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--version", action="version", version=f"Ensemble Lab {__version__}")
    parser.add_argument("--view", choices=TAB.labels, help="the tab to open on")
    in_window = "report trouble with FILE in the window, since nobody reads the terminal"
    parser.add_argument("--desktop", action="store_true", help=in_window)
    flags.add_experiment_options(parser)


def run(options: argparse.Namespace) -> int:
    is_from_desktop = vars(options).pop("desktop") or sys.__stderr__ is None
    has_flags = any(value is not None for name, value in vars(options).items() if name != "file")
    file = Path(options.file) if options.file else None
    if file and (is_lesson_file(file) or is_model_file(file)):
        # Both are slow to import.
        from engine.lessons.reader import read_lesson
        from engine.saving.model_file import open_model

        is_lesson = is_lesson_file(file)
        if has_flags:
            why = "A lesson sets up its own experiments" if is_lesson else "A saved model is finished"
            raise InputError(f"{why}, so it takes no other options.")
        if not is_from_desktop:  # a mistake is reported here, before any window opens
            (read_lesson if is_lesson else open_model)(file)
        return run_window(Document(Experiment()), to_open=file)
    try:
        document = flags.document_from(options)
    except InputError:
        if file and is_from_desktop and not has_flags:  # the window gives the reason, or asks how to read it
            return run_window(Document(Experiment()), to_open=file)
        raise
    if options.view:
        document = replace(document, options=document.options | {"tab": options.view})
    start_application()
    return run_window(document, file, flags.changes_experiment(options))
