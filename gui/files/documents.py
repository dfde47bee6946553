"""The window's work and its file: the menu entries, the title, and opening one in place of another."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QKeySequence

from engine.saving.document import Document
from gui.files import recent
from gui.files.errand import Errand, Progress
from gui.files.keeper import Keeper
from gui.files.note import Note
from gui.files.saver import Saver
from gui.files.unsaved import Unsaved
from gui.files.work import Work
from gui.state.session import Snapshot

if TYPE_CHECKING:
    from gui.app.window import MainWindow

_KEEP_AFTER_MS = 1_000


class Documents(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        window.closing.connect(self._close)  # before the saver's own errand hears of it, and cancels
        self.work, self.keeper = Work(self._session.snapshot()), Keeper(self)
        self.saver, self.unsaved, self.note = Saver(window, self), Unsaved(window, self), Note(window)
        self._clock = QTimer(self, singleShot=True, interval=_KEEP_AFTER_MS)
        self._add_entries()
        self._clock.timeout.connect(self._keep)
        self.keeper.failed.connect(self._warn)
        self._session.changed.connect(self._follow)
        self._session.note_changed.connect(self._follow)
        self._show_title()

    @property
    def is_in_lesson(self) -> bool:
        return self._window.lesson_runner.own_work() is not None

    @property
    def own_work(self) -> Snapshot:
        return self._window.lesson_runner.own_work() or self._session.snapshot()

    def start_keeping(self) -> None:
        """Keep copies of unsaved work from now on, and offer what earlier windows left."""
        self.keeper.start()
        self.unsaved.announce()

    def open_path(self, path: Path, errand: Errand) -> None:
        refuse = partial(self._refuse, errand.topic)
        errand.start(f"Opening {path.name}…", partial(_read, path), partial(self.show, path), refuse)

    def show(self, path: Path, document: Document, is_modified: bool = False) -> None:
        """Show a file that has been read, and perhaps changed since by the command line's flags."""
        recent.remember(path := path.absolute())
        before, work = self.work, Work(None if is_modified else document, path)
        work.agree_with(path)
        self.switch(work, Snapshot.of(document))
        if own := self.unsaved.aside.get(before):
            text = f"Opened {path.name}. Your work on {before.label(own)} waits under File ▸ Unsaved work."
            self._window.notice.say(
                "unsaved", text, {"Go back to it": partial(self.unsaved.take_back, before)}
            )

    def switch(self, work: Work, snapshot: Snapshot) -> None:
        """Show other work. What was on show is set aside, unless all of it is saved."""
        self._window.lesson_runner.leave()
        before = self._session.snapshot()
        self.keeper.keep(self.work, before)
        if self.work.is_modified(before):
            self.unsaved.aside[self.work] = before
        self.work = work
        self._window.notice.clear("opened", "unsaved")
        self._session.load(replace(snapshot, file=work.file))
        self.note.set_shown(True)

    def when_saved(self, document: Document, path: Path) -> Callable[[], None]:
        """What to do once this document, which is on show now, is in that file."""
        return partial(self._record, None if self.is_in_lesson else self.work, document, path)

    def _record(self, work: Work | None, document: Document, path: Path) -> None:
        if work is None:
            return
        work.saved, work.file = document, path
        if work is self.work:
            self._session.file = path
        latest = self.unsaved.aside.get(work) or (self.own_work if work is self.work else document)
        self.keeper.keep(work, latest)
        if not work.is_modified(latest):
            self.unsaved.aside.pop(work, None)
        self._show_title()

    def _add_entries(self) -> None:
        menus = self._window.menus
        menus.add("save", "Save", self.saver.save, QKeySequence.StandardKey.Save)
        menus.add("save", "Save as…", self.saver.save_as, "Ctrl+Shift+S")
        menus.add("save", "Note and controls…", self.note.edit)

    def _follow(self) -> None:
        self._show_title()
        if not self._clock.isActive():
            self._clock.start()

    def _keep(self) -> None:
        if self._session.is_dragging or self.keeper.is_busy:
            self._clock.start()
        else:
            self.keeper.keep(self.work, self.own_work)

    def _show_title(self) -> None:
        name = self._session.experiment.source.title
        if not self.is_in_lesson:
            document = self._session.snapshot()
            state = " (modified)" if self.work.file else " (not saved)"
            name = self.work.label(document) + state * self.work.is_modified(document)
        self._window.setWindowTitle(f"{name} – Ensemble Lab".replace("[*]", "[*][*]"))

    def _refuse(self, topic: str, error: Exception) -> None:
        self._window.notice.show_error(topic, error)

    def _warn(self, error: Exception) -> None:
        text = f"No copy of your unsaved work can be kept, so save it before you quit. {error}"
        self._window.notice.say("unsaved", text, {"Save as…": self.saver.save_as}, is_problem=True)

    def _close(self) -> None:
        self._clock.stop()
        self.saver.finish()
        everything = {**self.unsaved.aside, self.work: self.own_work}
        for work, snapshot in everything.items():
            self.keeper.keep(work, snapshot)
        self.keeper.finish(list(everything))


def _read(path: Path, progress: Progress) -> Document:
    from engine.saving.files import open_document

    return open_document(path, progress)
