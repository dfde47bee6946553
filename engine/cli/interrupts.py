"""Stopping a command on request, in a way that removes its temporary files and ends its child processes."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_UNWIND = 1.0


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Ends in KeyboardInterrupt, even if Qt, the compiler or an import swallows it or turns it into another error."""
    repeats: list[Timer] = []

    def interrupt(number: int, _: object) -> None:
        sys.excepthook, sys.unraisablehook = (lambda *_: None), (lambda _: None)
        repeats.append(Timer(_SECONDS_TO_UNWIND, signal.raise_signal, [number]))
        repeats[-1].start()
        raise KeyboardInterrupt

    hooks = sys.excepthook, sys.unraisablehook
    heeded = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    handlers = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for repeat in repeats:
            repeat.cancel()
        sys.excepthook, sys.unraisablehook = hooks
        if repeats:
            raise KeyboardInterrupt
