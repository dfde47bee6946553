"""One piece of the user's work: its file, and whether it differs from what was saved."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.saving.document import Document
from gui.files.slots import Slot

_WRITTEN_OPTIONS = ("controls", "evidence_scorecard")  # the user's own choices, not ways of looking


@dataclass(eq=False)
class Work:
    saved: Document | None  # as it was opened or saved; None if no file holds it
    file: Path | None = None
    slot: Slot | None = None  # where its copy is kept
    _stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)

    def agree_with(self, path: Path) -> None:
        """The file has just been read or written for this work."""
        self._stamps[path] = _stamp(path)

    def would_overwrite_changes(self, path: Path) -> bool:
        return _stamp(path) not in (None, self._stamps.get(path))

    def is_modified(self, document: Document) -> bool:
        return self.saved is None or self._substance(document) != self._substance(self.saved)

    def label(self, document: Document) -> str:
        return self.file.name if self.file else document.experiment.source.title

    def _substance(self, document: Document) -> tuple[Any, ...]:
        """Another tab or round is never a change. Other ways of looking are, once there is a file."""
        options = {
            name: value
            for name, value in document.options.items()
            if value is not None and (name != "tab" if self.file else name in _WRITTEN_OPTIONS)
        }
        return document.experiment, document.ledger, document.note, options


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
