"""The command line: parse, then hand over to the window or the engine."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from engine.cli import options as flags
from engine.common.errors import InputError
from engine.common.version import __version__
from engine.lessons import is_lesson_file


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _window(parser: _Parser, words: Sequence[str]) -> int:
    from gui.app.application import run_window, start_application
    from gui.views import TABS

    parser.epilog = (
        f"Other commands, each with its own --help: {', '.join(name for name in _COMMANDS if name)}."
    )
    parser.add_argument("--version", action="version", version=f"Ensemble Lab {__version__}")
    parser.add_argument("--view", choices=TABS, help="the tab to open on")
    flags.add_experiment_options(parser)
    options = parser.parse_args(words)
    if options.file and is_lesson_file(options.file):
        from engine.lessons.reader import read_lesson

        if len(words) > 1:
            raise InputError("A lesson sets up its own experiments, so it takes no other options.")
        read_lesson(Path(options.file))  # a mistake is reported here, before any window opens
        return run_window(flags.document_from(parser.parse_args([])), Path(options.file))
    document = flags.document_from(options)
    if options.view:
        document = replace(document, options=document.options | {"tab": options.view})
    start_application()
    file = Path(options.file) if options.file else None
    return run_window(document, file, flags.changes_experiment(options))


def _compare(parser: _Parser, words: Sequence[str]) -> int:
    from engine.cli.compare import print_comparison

    parser.add_argument("--json", action="store_true", help="print every curve and the verdict as JSON")
    parser.add_argument(
        "--predictions", metavar="OUT.csv", help="write the predictions for the validation cases"
    )
    parser.add_argument("--predict", metavar="NEW_FILE", help="write them for this table's rows instead")
    flags.add_experiment_options(parser)
    options = parser.parse_args(words)
    flags.refuse_overwriting_input(options, options.predictions)
    print_comparison(options)
    return 0


def _score(parser: _Parser, words: Sequence[str]) -> int:
    from engine.cli.score import add_score_options, print_scores

    add_score_options(parser)
    print_scores(parser.parse_args(words))
    return 0


def _export(parser: _Parser, words: Sequence[str]) -> int:
    from gui.export.command import add_export_options, export

    add_export_options(parser)
    export(parser.parse_args(words))
    return 0


def _lessons(parser: _Parser, words: Sequence[str]) -> int:
    from engine.cli.lessons import add_lesson_options, run_lessons

    add_lesson_options(parser)
    return run_lessons(parser.parse_args(words))


_COMMANDS: dict[str, tuple[Callable[[_Parser, Sequence[str]], int], str]] = {
    "": (_window, "Move a slider and watch AdaBoost, gradient boosting and a random forest retrain."),
    "compare": (_compare, "Fit the ensembles, and print their scores and the verdict."),
    "export": (_export, "Write a tab or a plot as a picture, an animation, curves or a report."),
    "lessons": (_lessons, "List the lessons, or check their claims against the engine."),
    "score": (_score, "Score any predictions in a table against its outcomes, and give the verdict."),
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in _COMMANDS else ""
    run, description = _COMMANDS[name]
    try:
        status = run(
            _Parser(f"ensemble-lab {name}".strip(), description=description, allow_abbrev=False), words
        )
        sys.stdout.flush()
    except InputError as error:
        print(f"ensemble-lab: {flags.explain(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has had enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


if __name__ == "__main__":
    sys.exit(main())
