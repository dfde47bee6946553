"""How a document stands to its file: which that is, and whether they differ."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.data.source import Source
from engine.display.options import OPTIONS, TAB
from engine.experiment import Experiment
from engine.saving.document import Document
from gui.state.provenance import is_built_in

_WORK_OPTIONS = {name for name, option in OPTIONS.items() if option.is_work}


@dataclass(eq=False)
class SaveState:
    """Each document has one for as long as it is open, so it also tells one document from another."""

    saved: Document | None = None  # as it was opened or saved; None if nothing else holds it
    file: Path | None = None
    began_with: Source | None = None
    _stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)

    def for_other_data(self, source: Source) -> "SaveState":
        """Of the untitled document that follows. Settings and pins go along, and stay as unsaved as they were."""
        if not is_built_in(source):
            return SaveState(began_with=source)
        saved = self.saved or Document(Experiment())
        return SaveState(Document(saved.experiment.with_source(source), None, saved.options, saved.ledger))

    def agree_with(self, path: Path) -> None:
        """The file has just been read or written for this document."""
        self._stamps[path] = _stamp(path)

    def would_overwrite_changes(self, path: Path) -> bool:
        return _stamp(path) not in (None, self._stamps.get(path))

    def is_modified(self, document: Document) -> bool:
        return self.saved is None or self._substance(document) != self._substance(self.saved)

    def _substance(self, document: Document) -> tuple[Any, ...]:
        """Another tab or round is never a change. Other ways of looking are, once there is a file."""
        options = {
            name: value
            for name, value in document.options.items()
            if value is not None and (name != TAB.name if self.file else name in _WORK_OPTIONS)
        }
        return document.experiment, document.ledger, document.note, options


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
