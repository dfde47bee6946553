"""Unsaved work on disk: an experiment file in two pieces, so that a moved slider rewrites no table."""

import shutil
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.common.progress import Progress
from engine.saving.document import Document

if TYPE_CHECKING:
    from engine.saving.archive import ZipMembers
    from engine.saving.contents import Extract

_LABEL, _LONGEST_LABEL = "label.txt", 200


class Folder:
    """It holds N.tables and N.work. New tables take a new N, so a crash at any moment leaves a whole pair."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._extracts: tuple[Extract, ...] | None = None  # those in the latest tables

    @property
    def latest(self) -> Path | None:
        with suppress(FileNotFoundError):  # another window may be discarding it
            numbered = (work for work in self.path.glob("*.work") if work.stem.isdecimal())
            return max(numbered, key=lambda work: int(work.stem), default=None)
        return None

    @property
    def label(self) -> str:
        with suppress(Exception), zipfile.ZipFile(self.latest or "") as work, work.open(_LABEL) as stream:
            return stream.read(_LONGEST_LABEL).decode(errors="ignore")
        return "Unreadable work"  # restoring it gives the reason

    def write(self, document: Document, label: str) -> None:
        # Imported here, since the table reader would slow every launch.
        from engine.saving.contents import extracts_to_recover
        from engine.saving.packing import pack_manifest, pack_tables

        extracts, work = extracts_to_recover(document), self.latest
        members = pack_manifest(document, extracts) | {_LABEL: label.encode(errors="replace")}
        if work is None or extracts != self._extracts:
            work, self._extracts = self.path / f"{int(work.stem) + 1 if work else 1}.work", None
            _write_privately(work.with_suffix(".tables"), pack_tables(extracts))
        _write_privately(work, members)
        self._extracts = extracts
        for other in self.path.iterdir():
            if other.stem != work.stem:
                other.unlink()

    def read(self, progress: Progress) -> Document:
        from engine.saving.files import open_pieces  # as in `write`

        if (work := self.latest) is None:
            raise InputError("That work has been restored or discarded in another window.")
        return open_pieces([work, work.with_suffix(".tables")], "the copy of your unsaved work", progress)

    def remove(self) -> None:
        self._extracts = None
        with suppress(OSError):  # first, or a crash could leave work on offer without its tables
            while work := self.latest:
                work.unlink()
        shutil.rmtree(self.path, ignore_errors=True)


def _write_privately(path: Path, members: "ZipMembers") -> None:
    from engine.saving.archive import write_members  # as in `Folder.write`

    path.parent.mkdir(mode=0o700, exist_ok=True)
    with replacing(path, private=True) as temporary:
        write_members(temporary, members)
