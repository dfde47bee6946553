"""The files that were opened last."""

from pathlib import Path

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
    return next((path.parent for path in recent_files()), Path())
