"""Save and Save as."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.common.errors import InputError
from engine.common.wording import listed
from engine.saving.document import SUFFIX, is_experiment_file
from gui.files.documents import Documents
from gui.state import Action, Actions, OnFailure, Progress, Session, Snapshot, Talk, Task, recent
from gui.widgets import Menus


class _ChangedError(InputError):
    """The file is no longer as this document left it."""


class Saver(Task):
    """During a lesson it saves a copy of what is on show, and leaves the user's own file alone."""

    def __init__(
        self, parent: QWidget, session: Session, documents: Documents, talk: Talk, menus: Menus
    ) -> None:
        super().__init__("saving experiment", session)
        self._parent, self._documents, self._talk = parent, documents, talk
        self._writing = threading.Lock()  # so that an earlier save never lands after a later one
        self._last: tuple[Callable[[Progress], str], Callable[[str], None], OnFailure] | None = None
        menus.add("save", "Save", self.save, QKeySequence.StandardKey.Save)
        menus.add("save", "Save as…", self.save_as, "Ctrl+Shift+S")
        documents.autosaver.failed.connect(self._urge)

    def save(self) -> None:
        state = self._session.save_state
        if state.file is None:
            self.save_as()
        elif tables := state.tables_to_add(self._work()):
            risk = "and anyone who gets that file could read it"
            text = f"Not saved yet. This would add {listed(tables)} to {state.file.name}, {risk}."
            save = partial(self.save_to, state.file, may_replace=False)
            actions: Actions = {"Add it and save": save, "Save as…": self.save_as}
            self._notices.say(self._topic, text, actions, is_problem=True)
        else:
            self.save_to(state.file, may_replace=False)

    def save_as(self) -> None:
        from engine.saving.contents import disclosure  # the file format would slow every launch

        document = self._work()
        file = self._session.save_state.file or recent.offered_path(document.experiment.source.title, SUFFIX)
        caption = "Save the experiment" + ", with your data in it" * bool(disclosure(document))
        name, _ = QFileDialog.getSaveFileName(self._parent, caption, str(file), f"Experiments (*{SUFFIX})")
        if not name:
            return
        path = Path(name if is_experiment_file(name) else name + SUFFIX)
        if is_experiment_file(name) or not path.exists():
            self.save_to(path)
        else:  # the dialog asked about another name
            actions: Actions = {"Replace it": partial(self.save_to, path), "Save as…": self.save_as}
            self._notices.say(self._topic, f"{path.name} exists already.", actions, is_problem=True)

    def save_to(self, path: Path, may_replace: bool = True) -> None:
        """Unless the user has agreed to replace it, the file must be as this document last left it."""
        if self._talk.is_changed:
            self._talk.keep_view()
        document, path = self._work(), path.absolute()
        write = partial(self._write, document, path, may_replace)
        done = partial(self._confirm, path, None if self._documents.is_in_lesson else document)
        self._last = write, done, partial(self._refuse, path)
        self.start(f"Saving {path.name}…", *self._last)

    def finish(self) -> None:
        """Quitting straight after Save must not undo it. If this fails, the work is kept as unsaved."""
        if self.is_running and self._last:
            write, done, refuse = self._last
            self.cancel()
            try:
                done(write(lambda _: None))
            except InputError as error:
                refuse(error)

    def _work(self) -> Snapshot:
        """A slide that has been played with is saved as the user's own view, unless that would displace work."""
        shown = self._session.snapshot()
        is_kept = self._talk.is_changed and not shown.hides_only_copy
        return replace(shown, visit=None) if is_kept else shown.work

    def _write(self, document: Snapshot, path: Path, may_replace: bool, progress: Progress) -> str:
        from engine.saving.contents import disclosure
        from engine.saving.files import save_document

        with self._writing:
            if not may_replace and document.save_state.would_overwrite_changes(path):
                cause = f"another window or program has changed {path.name} in the meantime"
                raise _ChangedError(f"Not saved: {cause}.")
            save_document(document, path, progress)
            document.save_state.agree_with(path, document)
        return disclosure(document)

    def _confirm(self, path: Path, users_work: Snapshot | None, held: str) -> None:
        self._last = None
        if users_work:
            self._documents.record_save(users_work, path)
        recent.remember(path)
        warning = f" It holds your data, which anyone who gets the file can read: {held}." * bool(held)
        reminder = " The slide itself keeps your changes only once you update it." * self._talk.is_changed
        self._notices.say("opened", f"Saved {path.name}.{reminder}{warning}")

    def _refuse(self, path: Path, error: Exception) -> None:
        if isinstance(error, InputError):
            actions: dict[str, Action] = {"Save as…": self.save_as}
            if isinstance(error, _ChangedError):
                actions["Replace it"] = partial(self.save_to, path)
            self._notices.say(self._topic, f"{error} Your work is still here.", actions, is_problem=True)
        else:
            self._notices.show_error(self._topic, error)

    def _urge(self, error: Exception) -> None:
        text = f"No copy of your unsaved work can be kept, so save it before you quit. {error}"
        self._notices.say("unsaved", text, {"Save as…": self.save_as}, is_problem=True)
