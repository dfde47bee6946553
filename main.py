"""The command line: hand over to the window or the engine, and end with one line whatever goes wrong.

The program is imported inside functions: that takes a second, in which Ctrl+C or a lack of memory can strike.
"""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from importlib import import_module

_ERROR_ICON = 0x10
# Each has a docstring for --help, `add_options(parser)`, and `run(options)`, which may return an exit status.
_COMMANDS = {
    "": "gui.app.window_command",
    "compare": "engine.cli.compare",
    "export": "gui.app.export_command",
    "fit": "engine.cli.fit",
    "predict": "engine.cli.predict",
    "lessons": "engine.cli.lessons",
    "score": "engine.cli.score",
    "compile": "engine.cli.compiling",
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
    others = f"Other commands, each with its own --help: {', '.join(filter(None, _COMMANDS))}."
    parser = Parser(f"ensemble-lab {name}".strip(), epilog=None if name else others, allow_abbrev=False)
    try:
        with checked_output():
            command = import_module(_COMMANDS[name])
            parser.description = command.__doc__
            command.add_options(parser)
            with unwinding_on_signals() if name else nullcontext():  # the window has its own way to close
                return command.run(parser.parse_args(words)) or 0
    except InputError as error:
        return _fail(explain(error), 2)
    except BrokenPipeError:  # the reader has had enough
        return 0


def _fail(message: str, status: int = 1) -> int:
    with suppress(AttributeError, OSError, RuntimeError):  # standard error may be absent, full or in use
        sys.stderr.write(f"ensemble-lab: {message}\n")
        sys.stderr.flush()
    has_no_console = sys.__stderr__ is None
    if sys.platform == "win32" and has_no_console and _COMMANDS.keys().isdisjoint(sys.argv[1:2]):
        import ctypes  # and not Qt, which may be what has failed

        ctypes.windll.user32.MessageBoxW(None, message, "Ensemble Lab", _ERROR_ICON)
    return status


if __name__ == "__main__":
    sys.exit(main())
