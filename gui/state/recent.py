"""The files that were opened last."""

import os
import re
from pathlib import Path

from platformdirs import user_documents_path

from engine.common.user_state import StoredList

_RECENT = StoredList("recent", limit=10)


def recent_files() -> list[Path]:
    """The latest first."""
    return [Path(name) for name in _RECENT.read()]


def remember(path: Path) -> None:
    _RECENT.add(str(path))


def forget_all() -> None:
    _RECENT.write([])


def last_folder() -> Path:
    """At first the working folder, unless that is read-only, as it is for a program that a Mac's Finder starts."""
    first = Path() if os.access(os.curdir, os.W_OK) else user_documents_path()
    return next((path.parent for path in recent_files()), first)


def offered_path(title: str, suffix: str) -> Path:
    """For a file about the data with this title. Windows refuses these signs in a name."""
    name = Path(re.sub(r'[<>:"/\\|?*]', " ", title)).stem
    return last_folder() / f"{' '.join(name.split())}{suffix}"
