"""The places where unsaved work is kept. A window locks each one that it uses."""

import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile

from engine.common.errors import InputError
from engine.saving.document import Document
from engine.saving.recovery import Folder


def unsaved_folder() -> Path:
    return user_state_path("ensemble-lab", appauthor=False) / "unsaved"


class Slot:
    """One thread at a time."""

    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        self._lock = QLockFile(f"{path}.lock")
        self._lock.setStaleLockTime(0)  # a lock lasts as long as its process, however old it is
        self._written: tuple[Document, str] | None = None

    @classmethod
    def new(cls, root: Path) -> "Slot":
        return cls(root / secrets.token_hex(8))

    def claim(self) -> bool:
        if not (self._lock.isLocked() or self._lock.tryLock(0)):
            return False
        with suppress(OSError):
            Path(self._lock.fileName()).chmod(0o600)
        return True

    def release(self) -> None:
        self._lock.unlock()

    def write(self, document: Document, label: str) -> None:
        if self._written == (document, label):
            return
        root = self.folder.path.parent
        try:
            for folder in (root.parent, root):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            root.chmod(0o700)
            if not self.claim():
                raise InputError(f"Cannot write in {root}.")
            self.folder.write(document, label)
        except OSError as error:
            raise InputError(f"Cannot write in {root}: {error.strerror}.") from error
        self._written = document, label

    def discard(self) -> None:
        if self.claim():
            self.folder.remove()
        self._written = None
        self.release()


def abandoned_slots(root: Path) -> list[tuple[str, Slot]]:
    """Those that no living window holds, the latest first, each with words for it. They are not claimed."""
    found = []
    for path in root.glob("*/"):
        if path.is_dir() and (slot := Slot(path)).claim():
            with suppress(OSError):
                if work := slot.folder.latest:
                    found.append((datetime.fromtimestamp(work.stat().st_mtime), slot.folder.label, slot))
                else:  # its window died during the first write
                    slot.folder.remove()
            slot.release()
    found.sort(key=lambda own: own[0], reverse=True)
    return [(f"{label}, {time.day} {time:%b %H:%M}", slot) for time, label, slot in found]
