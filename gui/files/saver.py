"""Save and Save as."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from engine.common.errors import InputError
from engine.saving.document import SUFFIX, Document, is_experiment_file
from gui.files import recent
from gui.files.errand import Errand, Progress
from gui.files.opener import last_folder
from gui.files.work import Work
from gui.widgets.notice import Action, Actions

if TYPE_CHECKING:
    from gui.app.window import MainWindow
    from gui.files.documents import Documents


class _ChangedError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"Not saved: another window or program has changed {path.name} in the meantime.")
        self.path = path


class Saver(Errand):
    """During a lesson it saves a copy of what is on show, and leaves the user's own file alone."""

    def __init__(self, window: "MainWindow", documents: "Documents") -> None:
        super().__init__(window, "saving experiment")
        self._documents = documents
        self._writing = threading.Lock()  # so that an earlier save never lands after a later one
        self._last: tuple[Callable[[Progress], str], Callable[[str], None]] | None = None

    def save(self) -> None:
        if (file := self._documents.work.file) and not self._documents.is_in_lesson:
            self.save_to(file, may_replace=False)
        else:
            self.save_as()

    def save_as(self) -> None:
        from engine.saving.contents import disclosure

        document, file = self._window.session.snapshot(), self._documents.work.file
        if file is None or self._documents.is_in_lesson:
            title = Path(document.experiment.source.title.replace("/", " ").replace(":", "")).stem
            file = last_folder() / f"{title}{SUFFIX}"
        caption = "Save the experiment" + ", with your data in it" * bool(disclosure(document))
        name, _ = QFileDialog.getSaveFileName(self._window, caption, str(file), f"Experiments (*{SUFFIX})")
        if not name:
            return
        path = Path(name if is_experiment_file(name) else name + SUFFIX)
        if is_experiment_file(name) or not path.exists():
            self.save_to(path)
        else:  # the dialog asked about another name
            actions: Actions = {"Replace it": partial(self.save_to, path), "Save as…": self.save_as}
            self._window.notice.say(self.topic, f"{path.name} exists already.", actions, is_problem=True)

    def save_to(self, path: Path, may_replace: bool = True) -> None:
        """Unless the user has agreed to replace it, the file must be as this work last left it."""
        document, path = self._window.session.snapshot(), path.absolute()
        done = partial(self._confirm, path, self._documents.when_saved(document, path))
        work = Work(None) if self._documents.is_in_lesson else self._documents.work
        write = partial(self._write, work, document, path, may_replace)
        self._last = write, done
        self.start(f"Saving {path.name}…", write, done, self._refuse)

    def finish(self) -> None:
        """Quitting straight after Save must not undo it. If this fails, the work is kept as unsaved."""
        if self._task and self._last:
            write, done = self._last
            self.cancel()
            with suppress(InputError):
                done(write(lambda _: None))

    def _write(
        self, work: Work, document: Document, path: Path, may_replace: bool, progress: Progress
    ) -> str:
        from engine.saving.contents import disclosure
        from engine.saving.files import save_document

        with self._writing:
            if not may_replace and work.would_overwrite_changes(path):
                raise _ChangedError(path)
            save_document(document, path, progress)
            work.agree_with(path)
        return disclosure(document)

    def _confirm(self, path: Path, record: Callable[[], None], held: str) -> None:
        self._last = None
        record()
        recent.remember(path)
        warning = f" It holds your data, which anyone who gets the file can read: {held}." * bool(held)
        self._window.notice.say("opened", f"Saved {path.name}.{warning}")

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, InputError):
            actions: dict[str, Action] = {"Save as…": self.save_as}
            if isinstance(error, _ChangedError):
                actions["Replace it"] = partial(self.save_to, error.path)
            self._window.notice.say(self.topic, f"{error} Your work is still here.", actions, is_problem=True)
        else:
            self._window.notice.show_error(self.topic, error)
