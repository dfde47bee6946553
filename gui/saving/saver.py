"""Save and Save as."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from engine.errors import InputError
from engine.saving.document import SUFFIX, Document, is_experiment_file
from gui.notice import Actions
from gui.opening import recent
from gui.opening.errand import Errand, Progress
from gui.opening.opener import last_folder

if TYPE_CHECKING:
    from gui.saving.documents import Documents
    from gui.window import MainWindow


class Saver(Errand):
    """During a lesson it saves a copy of what is on show, and leaves the user's own file alone."""

    def __init__(self, window: "MainWindow", documents: "Documents") -> None:
        super().__init__(window, "saving experiment")
        self._documents = documents
        self._writing = threading.Lock()  # so that an earlier save never lands after a later one
        self._last: tuple[Document, Path, Callable[[str], None]] | None = None

    def save(self) -> None:
        if (file := self._documents.work.file) and not self._documents.is_in_lesson:
            self.save_to(file)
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

    def save_to(self, path: Path) -> None:
        document, path = self._window.session.snapshot(), path.absolute()
        done = partial(self._confirm, path, self._documents.when_saved(document, path))
        self._last = document, path, done
        self.start(f"Saving {path.name}…", partial(self._write, document, path), done, self._refuse)

    def finish(self) -> None:
        """Quitting straight after Save must not undo it. If this fails, the work is kept as unsaved."""
        if self._task and self._last:
            document, path, done = self._last
            self.cancel()
            with suppress(InputError):
                done(self._write(document, path, lambda _: None))

    def _write(self, document: Document, path: Path, progress: Progress) -> str:
        from engine.saving.contents import disclosure
        from engine.saving.files import save_document

        with self._writing:
            save_document(document, path, progress)
        return disclosure(document)

    def _confirm(self, path: Path, record: Callable[[], None], held: str) -> None:
        self._last = None
        record()
        recent.remember(path)
        warning = f" It holds your data, which anyone who gets the file can read: {held}." * bool(held)
        self._window.notice.say("opened", f"Saved {path.name}.{warning}")

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, InputError):
            text = f"{error} Your work is still here."
            self._window.notice.say(self.topic, text, {"Save as…": self.save_as}, is_problem=True)
        else:
            self._window.notice.show_error(self.topic, error)
