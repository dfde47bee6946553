"""How a document stands to its file: which that is, and whether they differ."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.data.editing import as_table, unedited
from engine.data.source import Source
from engine.display.options import OPTIONS, TAB
from engine.experiment import Experiment
from engine.saving.document import Document
from gui.state.provenance import is_built_in, is_same_data

_WORK_OPTIONS = {name for name, option in OPTIONS.items() if option.is_work}


@dataclass(eq=False)
class SaveState:
    """Each document has one for as long as it is open, so it also tells one document from another."""

    saved: Document | None = None  # as it was opened or saved; None if nothing else holds it
    file: Path | None = None
    began_with: Source | None = None
    sources_in_file: tuple[Source, ...] = ()  # Save asks before it adds a table to these
    _stamps: dict[Path, tuple[int, int] | None] = field(default_factory=dict)

    def for_other_data(self, source: Source) -> "SaveState":
        """Of the untitled document that follows. Settings and pins go along, and stay as unsaved as they were."""
        if not is_built_in(source):
            return SaveState(began_with=source)
        saved = self.saved or Document(Experiment())
        return SaveState(Document(saved.experiment.with_source(source), None, saved.options, saved.ledger))

    def take_in(self, source: Source) -> None:
        """Other data has joined a talk. A table that was opened afresh may use more columns than the file has."""
        self.began_with = source
        if source not in self.sources_in_file:
            self.sources_in_file = tuple(
                held for held in self.sources_in_file if not is_same_data(held, source)
            )

    def tables_to_add(self, document: Document) -> list[str]:
        """The names of the user's own tables that saving would put into the file for the first time."""
        sources = dict.fromkeys(unedited(experiment.source) for experiment in document.experiments)
        names = (
            table.table.name
            for source in sources
            if (table := as_table(source)) and not is_built_in(source)
            if not any(is_same_data(source, held) for held in self.sources_in_file)
        )
        return list(dict.fromkeys(names))

    def agree_with(self, path: Path, document: Document) -> None:
        """The file has just been read or written for this document."""
        self._stamps[path] = _stamp(path)
        self.sources_in_file = tuple(experiment.source for experiment in document.experiments)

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
        return document.experiment, document.ledger, document.note, options, document.slides


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
