"""Keeping a copy of unsaved work on disk, away from the GUI thread."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.saving.document import Document
from gui.files.slots import Slot, abandoned_slots, unsaved_folder
from gui.files.work import Work


class Keeper(QObject):
    """It does nothing until it is started, so a window that only draws figures leaves nothing behind."""

    failed = Signal(object)  # the exception; once, until a copy has succeeded again

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._root: Path | None = None
        self._thread = ThreadPoolExecutor(1, "keeper")
        self._last: Future[None] | None = None
        self._is_failing = False

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def start(self) -> None:
        self._root = unsaved_folder()

    def abandoned(self) -> list[tuple[str, Slot]]:
        return abandoned_slots(self._root) if self._root else []

    def keep(self, work: Work, document: Document) -> None:
        if not work.is_modified(document):
            self.discard(work)
        elif self._root:
            work.slot = work.slot or Slot.new(self._root)
            self._last = self._thread.submit(partial(self._write, work.slot, document, work.label(document)))

    def discard(self, work: Work) -> None:
        if work.slot and self._root:
            self._last, work.slot = self._thread.submit(work.slot.discard), None

    def finish(self, works: list[Work]) -> None:
        """Wait for every copy, and leave them for the next launch."""
        self._root = None
        self._thread.shutdown()
        for work in works:
            if work.slot:
                work.slot.release()

    def _write(self, slot: Slot, document: Document, label: str) -> None:
        try:
            slot.write(document, label)
        except Exception as error:
            if not self._is_failing:
                self.failed.emit(error)
            self._is_failing = True
        else:
            self._is_failing = False
