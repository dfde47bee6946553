"""Writing a file so that a failure never leaves half of one, nor a temporary one."""

import atexit
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.common.errors import InputError

_SECONDS_TO_FINISH = 2.0
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4)  # seconds
_SECONDS_UNTIL_ABANDONED = 600  # a younger one may be another program's, and still in use
_TEMPORARY = ".ensemble-lab-{}.part"
_temporaries: set[Path] = set()


@contextmanager
def replacing(path: str | os.PathLike[str], *, private: bool = False) -> Iterator[Path]:
    """A temporary path, whose file takes the place of `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    with _temporary_beside(target, path, private) as temporary:
        if target.exists() and not private:
            shutil.copymode(target, temporary)  # first, so that a private file is private while it is written
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        _once_free(path, lambda: temporary.replace(target))
    _remove_abandoned(target.parent)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse now what `replacing` would refuse once the work is done."""
    with _temporary_beside(target := Path(os.path.realpath(path)), path, private=True):
        if target.exists():
            _once_free(path, lambda: target.open("rb+").close())


def _once_free(name: str | os.PathLike[str], change: Callable[[], object]) -> None:
    """Windows refuses to change a file that is open. A virus scanner soon lets go of it, but Excel does not."""
    for pause in _PAUSES:
        try:
            change()
            return
        except PermissionError:
            if sys.platform != "win32":
                raise
            time.sleep(pause)
    raise InputError(
        f"Cannot write {name}: it seems to be open in another program. Close it there, or choose another name."
    )


@contextmanager
def _temporary_beside(target: Path, name: str | os.PathLike[str], private: bool) -> Iterator[Path]:
    temporary = target.parent / _TEMPORARY.format(secrets.token_hex(6))
    try:
        _temporaries.add(temporary)
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            problem = "read-only" if target.is_file() else "a folder" if target.is_dir() else "not a file"
            raise InputError(f"Cannot write {name}: it is {problem}.")
        temporary.touch(0o600 if private else 0o666, exist_ok=False)
        yield temporary
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror or error}.") from error
    finally:
        _remove(temporary)


def _remove(temporary: Path) -> None:
    with suppress(OSError):
        temporary.unlink()
    _temporaries.discard(temporary)


def _remove_abandoned(folder: Path) -> None:
    """A process that is killed cannot remove its own."""
    with suppress(OSError):
        for temporary in set(folder.glob(_TEMPORARY.format("*"))) - _temporaries:
            if time.time() - temporary.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                _remove(temporary)


@atexit.register
def _remove_temporaries() -> None:
    """Python stops a daemon thread without running its `finally`. One that still ran could make its file again."""
    deadline = time.monotonic() + _SECONDS_TO_FINISH
    while _temporaries and time.monotonic() < deadline:
        time.sleep(0.01)
    for temporary in list(_temporaries):
        _remove(temporary)
