"""Writing a file so that a failure never leaves half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.common.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str], *, private: bool = False) -> Iterator[Path]:
    """A temporary path, with the same suffix, whose file takes the place of `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".{secrets.token_hex(6)}{target.suffix}"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            problem = "read-only" if target.is_file() else "a folder" if target.is_dir() else "not a file"
            raise InputError(f"Cannot write {path}: it is {problem}.")
        temporary.touch(0o600 if private else 0o666, exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists() and not private:
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
