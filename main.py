"""The command line: hand over to the window or the engine, and end with one line whatever goes wrong.

The program is imported inside functions: that takes a second, in which Ctrl+C or a lack of memory can strike.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

_Command = Callable[["Namespace"], int | None]  # returns the exit status, if it can be other than 0
_ERROR_ICON = 0x10


def _window(parser: "ArgumentParser") -> _Command:
    from dataclasses import replace
    from pathlib import Path

    from engine.cli import options as flags
    from engine.common.errors import InputError
    from engine.common.version import __version__
    from engine.display.options import TAB
    from engine.lessons import is_lesson_file
    from engine.saving.document import is_model_file
    from gui.app.application import run_window, start_application

    parser.epilog = f"Other commands, each with its own --help: {', '.join(filter(None, _COMMANDS))}."
    parser.add_argument("--version", action="version", version=f"Ensemble Lab {__version__}")
    parser.add_argument("--view", choices=TAB.labels, help="the tab to open on")
    in_window = "report trouble with FILE in the window, since nobody reads the terminal"
    parser.add_argument("--desktop", action="store_true", help=in_window)
    flags.add_experiment_options(parser)

    def open_in_window(file: Path) -> int:
        return run_window(flags.document_from(parser.parse_args([])), to_open=file)

    def open_window(options: "Namespace") -> int:
        is_from_desktop = vars(options).pop("desktop") or _has_no_console()
        has_flags = any(value is not None for name, value in vars(options).items() if name != "file")
        file = Path(options.file) if options.file else None
        if file and (is_lesson_file(file) or is_model_file(file)):
            from engine.lessons.reader import read_lesson
            from engine.saving.model_file import open_model

            if has_flags:
                why = (
                    "A lesson sets up its own experiments"
                    if is_lesson_file(file)
                    else "A saved model is finished"
                )
                raise InputError(f"{why}, so it takes no other options.")
            if not is_from_desktop:  # a mistake is reported here, before any window opens
                (read_lesson if is_lesson_file(file) else open_model)(file)
            return open_in_window(file)
        try:
            document = flags.document_from(options)
        except InputError:
            if file and is_from_desktop and not has_flags:
                return open_in_window(file)  # which gives the reason, or asks how to read the table
            raise
        if options.view:
            document = replace(document, options=document.options | {"tab": options.view})
        start_application()
        return run_window(document, file, flags.changes_experiment(options))

    return open_window


def _compare(parser: "ArgumentParser") -> _Command:
    from engine.cli.compare import add_compare_options, print_comparison

    add_compare_options(parser)
    return print_comparison


def _fit(parser: "ArgumentParser") -> _Command:
    from engine.cli.models import add_fit_options, fit_model

    add_fit_options(parser)
    return fit_model


def _predict(parser: "ArgumentParser") -> _Command:
    from engine.cli.models import add_predict_options, predict_table

    add_predict_options(parser)
    return predict_table


def _score(parser: "ArgumentParser") -> _Command:
    from engine.cli.score import add_score_options, print_scores

    add_score_options(parser)
    return print_scores


def _export(parser: "ArgumentParser") -> _Command:
    from gui.app.export_command import add_export_options, export

    add_export_options(parser)
    return export


def _lessons(parser: "ArgumentParser") -> _Command:
    from engine.cli.lessons import add_lesson_options, run_lessons

    add_lesson_options(parser)
    return run_lessons


def _compile(parser: "ArgumentParser") -> _Command:
    from engine.cli.compiling import compile_engine

    return compile_engine


_COMMANDS = {
    "": (_window, "Move a slider and watch AdaBoost, gradient boosting and a random forest retrain."),
    "compare": (_compare, "Fit the ensembles, and print their scores and the verdict."),
    "export": (_export, "Write a tab or a plot as a picture, an animation, curves or a report."),
    "fit": (_fit, "Compare the models, refit the chosen one on every labelled row, and save it."),
    "predict": (_predict, "Apply a saved model to a new table."),
    "lessons": (_lessons, "List the lessons, or check their claims against the engine."),
    "score": (_score, "Score any predictions in a table against its outcomes, and give the verdict."),
    "compile": (_compile, "Compile the engine now, so that the first launch need not."),
}


def main(arguments: Sequence[str] | None = None) -> int:
    # An exception that is raised while a library loads can be swallowed, or crash it. Nothing needs tidying yet.
    previous = signal.signal(signal.SIGINT, lambda *_: os._exit(_fail("Interrupted.", 130)))
    gc.set_threshold(20_000)  # at the usual 700, collecting takes a seventh of the time of reading a table
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    except MemoryError:
        return _fail("There is not enough memory. Use fewer rows, rounds or trees, or close other programs.")
    except (ImportError, OSError, RuntimeError, SystemError) as error:  # as when a library finds no room
        cause = str(error).strip().rpartition("\n")[2]
        return _fail(f"Cannot go on, perhaps for lack of memory or a library: {cause}")
    finally:
        signal.signal(signal.SIGINT, previous)


def _run(words: list[str]) -> int:
    from engine.cli.interrupts import unwinding_on_signals
    from engine.cli.options import Parser, explain
    from engine.cli.streams import checked_output
    from engine.common.errors import InputError

    name = words.pop(0) if words and words[0] in _COMMANDS else ""
    load, description = _COMMANDS[name]
    parser = Parser(f"ensemble-lab {name}".strip(), description=description, allow_abbrev=False)
    try:
        with checked_output():
            command = load(parser)
            with unwinding_on_signals() if name else nullcontext():  # the window has its own way to close
                return command(parser.parse_args(words)) or 0
    except InputError as error:
        return _fail(explain(error), 2)
    except BrokenPipeError:  # the reader has had enough
        return 0


def _fail(message: str, status: int = 1) -> int:
    with suppress(AttributeError, OSError, RuntimeError):  # standard error may be absent, full or in use
        sys.stderr.write(f"ensemble-lab: {message}\n")
        sys.stderr.flush()
    if sys.platform == "win32" and _has_no_console() and _COMMANDS.keys().isdisjoint(sys.argv[1:2]):
        import ctypes  # and not Qt, which may be what has failed

        ctypes.windll.user32.MessageBoxW(None, message, "Ensemble Lab", _ERROR_ICON)
    return status


def _has_no_console() -> bool:
    """As for a windowed program on Windows."""
    return sys.__stderr__ is None


if __name__ == "__main__":
    sys.exit(main())
