"""Keeping copies of unsaved work on disk, away from the GUI thread. A window locks each copy that it uses."""

import secrets
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal

from engine.common.errors import InputError
from engine.common.user_state import state_folder
from engine.saving.recovery import Folder
from gui.state import SaveState, Snapshot


def unsaved_folder() -> Path:
    return state_folder() / "unsaved"


class RecoveryCopy:
    """One thread at a time."""

    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        self.written: Snapshot | None = None
        self._lock = QLockFile(f"{path}.lock")
        self._lock.setStaleLockTime(0)  # a lock lasts as long as its process, however old it is

    def claim(self) -> bool:
        file = Path(self._lock.fileName())
        with suppress(OSError):
            if not file.stat().st_size:  # its process died before signing it. Qt removes none that is held
                self._lock.removeStaleLockFile()
        if not (self._lock.isLocked() or self._lock.tryLock(0)):
            return False
        with suppress(OSError):
            file.chmod(0o600)
        return True

    def release(self) -> None:
        self._lock.unlock()

    def write(self, snapshot: Snapshot) -> None:
        if self.written == snapshot:
            return
        root = self.folder.path.parent
        try:
            for folder in (root.parent, root):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            root.chmod(0o700)
            if not self.claim():
                raise InputError(f"Cannot write in {root}.")
            self.folder.write(snapshot, snapshot.label)
        except OSError as error:
            raise InputError(f"Cannot write in {root}: {error.strerror}.") from error
        self.written = snapshot

    def discard(self) -> None:
        if self.claim():
            self.folder.remove()
        self.release()


class Autosaver(QObject):
    """It does nothing until it is started, so a window that only draws figures leaves nothing behind."""

    failed = Signal(object)  # the exception; once, until a copy has succeeded again

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.copies: dict[SaveState, RecoveryCopy] = {}
        self._root: Path | None = None
        self._thread = ThreadPoolExecutor(1, "autosave")
        self._last: Future[None] | None = None
        self._is_failing = False

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def start(self) -> None:
        self._root = unsaved_folder()

    def abandoned(self) -> list[tuple[str, RecoveryCopy]]:
        """Those that no living window holds, the latest first, each with words for it. They are not claimed."""
        found = []
        # A lock without a folder is left by a crash, and goes when it is released.
        paths = [*self._root.glob("*/"), *self._root.glob("*.lock")] if self._root else []
        for path in {path if path.is_dir() else path.with_suffix("") for path in paths}:
            if (copy := RecoveryCopy(path)).claim():
                with suppress(OSError):
                    if latest := copy.folder.latest:
                        time = datetime.fromtimestamp(latest.stat().st_mtime)
                        found.append((time, copy.folder.label, copy))
                    else:  # its window died during the first write
                        copy.folder.remove()
                copy.release()
        found.sort(key=lambda entry: entry[0], reverse=True)
        return [(f"{label}, {time.day} {time:%b %H:%M}", copy) for time, label, copy in found]

    def keep(self, snapshot: Snapshot) -> None:
        state = snapshot.save_state
        if not snapshot.is_modified:
            self.discard(state)
        elif self._root:
            if state not in self.copies:
                self.copies[state] = RecoveryCopy(self._root / secrets.token_hex(8))
            self._last = self._thread.submit(self._write, self.copies[state], snapshot.work)

    def keep_now(self, snapshots: list[Snapshot]) -> list[Snapshot]:
        """Wait for their copies, and return those that failed."""
        for snapshot in snapshots:
            self.keep(snapshot)
        if self._last:
            self._last.result()
        copies = self.copies if self._root else {}
        return [
            each for each in snapshots if (copy := copies.get(each.save_state)) and copy.written != each.work
        ]

    def discard(self, state: SaveState) -> None:
        if self._root and state in self.copies:
            self._last = self._thread.submit(self.copies.pop(state).discard)

    def finish(self) -> None:
        """Wait for every copy, and leave them for the next launch."""
        self._root = None
        self._thread.shutdown()
        for copy in self.copies.values():
            copy.release()

    def _write(self, copy: RecoveryCopy, snapshot: Snapshot) -> None:
        try:
            copy.write(snapshot)
        except Exception as error:
            if not self._is_failing:
                self.failed.emit(error)
            self._is_failing = True
        else:
            self._is_failing = False
