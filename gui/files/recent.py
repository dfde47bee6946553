"""The files that were opened last. Their names can be private, so only their user can read the list."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from engine.common.errors import InputError
from engine.common.files import replacing

_KEPT = 10


def recent_files() -> list[Path]:
    """The latest first. A list that cannot be read is an empty one."""
    try:
        return [Path(name) for name in json.loads(_store().read_bytes())[:_KEPT]]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def remember(path: Path) -> None:
    _write([path, *(own for own in recent_files() if own != path)][:_KEPT])


def forget_all() -> None:
    _write([])


def _store() -> Path:
    return user_state_path("ensemble-lab", appauthor=False) / "recent.json"


def _write(paths: list[Path]) -> None:
    with suppress(OSError, InputError):  # a read-only home must not stop a file from opening
        _store().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _store().is_file():
            _store().chmod(0o600)
        with replacing(_store()) as temporary:
            temporary.chmod(0o600)
            temporary.write_text(json.dumps([str(path) for path in paths]), encoding="ascii")
