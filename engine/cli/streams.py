"""Standard output and error, whatever their encoding, and even if they are full or closed."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engine.common.errors import InputError

# Our own typography. Anything else that the encoding lacks is escaped, so that different labels stay different.
_PLAIN = dict(zip("−–—‘’“”×·", "---''\"\"x*", strict=True)) | {
    "…": "...",
    "±": "+/-",
    "√": "sqrt ",
    "α": "alpha",
    "ε": "epsilon",
    "ν": "nu",
}
_WRITE_ERRORS = (errno.EPIPE, errno.EBADF, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def checked_output() -> Iterator[None]:
    """Raises InputError if what was printed could not be written, and BrokenPipeError if nobody reads it."""
    given = sys.stdout
    _prepare_streams()
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in _WRITE_ERRORS:
            raise
        with suppress(OSError):
            sys.stdout.close()  # or Python would complain again, as it flushes at exit
        if isinstance(error, BrokenPipeError):
            raise
        reason = "it is closed" if error.errno == errno.EBADF else error.strerror
        raise InputError(f"Cannot write to standard output: {reason}.") from error
    finally:
        # A library may write to the stand-in at exit, which Python would count as a failure.
        sys.stdout = given


def _prepare_streams() -> None:
    codecs.register_error("plain", _spell_out)
    if sys.stdout is None or sys.stdout.closed:
        # Opened for reading, so only a command that has something to print fails.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None or sys.stderr.closed:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plain")


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_PLAIN.get(letter) or ascii(letter)[1:-1] for letter in letters), error.end
