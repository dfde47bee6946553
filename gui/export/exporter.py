"""Exporting from the window, which stays alive meanwhile. The painting code is only imported when it is used."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.display import options
from engine.experiment import Experiment
from engine.lab import Lab
from gui.state.recent import last_folder
from gui.state.worker import Worker
from gui.widgets.figure import Figure

if TYPE_CHECKING:
    from gui.app.window import MainWindow
    from gui.export.files import ExportRequest
    from gui.export.steps import Steps

_TOPIC = "export"
_PICTURES = {"PNG image (*.png)": ".png", "SVG drawing (*.svg)": ".svg", "PDF document (*.pdf)": ".pdf"}
_ANIMATION, _TABLE = {"Animated GIF (*.gif)": ".gif"}, {"CSV table (*.csv)": ".csv"}
_REPORT = {"PDF document (*.pdf)": ".pdf"}


class Exporter(QObject):
    """The File menu exports the enlarged plot, or else the tab. A plot's own menu exports that plot."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self.worker = window, Worker()
        self._steps: Steps | None = None
        self._make_steps: Callable[[], Steps] | None = None
        self._on_done: Callable[[Any], None] = self._confirm_copy
        self._result: Any = None
        self._text = ""
        self._folder: Path | None = None
        self._share: float | None = None
        self._clock = QTimer(self, interval=150)
        self._add_actions()
        self._clock.timeout.connect(self._show_progress)
        self.worker.failed.connect(self._fail)
        self.worker.busy_changed.connect(self._go_on)
        window.watch(self.worker)
        window.presenter.menu_opening.connect(self._extend_menu)
        window.closing.connect(self.cancel)
        window.rebuilt.connect(self._start_again)

    def save(self, path: Path, request: "ExportRequest") -> None:
        from gui.export.files import export_file

        steps = partial(export_file, request, path, self._window.lab)
        self._start(f"Exporting {path.name}…", steps, lambda _: self._say(f"Exported {path.name}."))

    def copy_picture(self, plot: str = "") -> None:
        from gui.export.files import export_image

        steps = partial(export_image, self.request(plot), self._window.lab)
        self._start("Copying the picture…", steps, self._confirm_copy)

    def copy_code(self) -> None:
        session = self._window.session
        steps = partial(_code, self._window.lab, session.experiment, session.position)
        self._start("Copying the settings…", steps, self._confirm_code)

    def request(self, plot: str = "") -> "ExportRequest":
        from gui.export.files import ExportRequest

        enlarged = self._window.presenter.enlarger.figure
        return ExportRequest(self._window.session.snapshot(), plot or (enlarged.name if enlarged else ""))

    def cancel(self) -> None:
        steps, self._steps, self._make_steps, self._result = self._steps, None, None, None
        self.worker.cancel()
        self._clock.stop()
        if steps:
            self._window.notice.clear(_TOPIC)
            steps.close()

    def _add_actions(self) -> None:
        add = self._window.menus.add
        add("export", "Export picture…", partial(self._choose, _PICTURES), "Ctrl+E")
        add("export", "Export timeline as GIF…", partial(self._choose, _ANIMATION))
        add("export", "Export curves as CSV…", partial(self._choose, _TABLE))
        add("export", "Export evidence report…", self._choose_for_report)
        add("copy", "Copy picture", self.copy_picture, "Ctrl+Shift+C")
        add("copy", "Copy as scikit-learn code", self.copy_code)

    def _extend_menu(self, menu: QMenu, figure: Figure) -> None:
        plot = figure.name
        menu.addAction("Copy picture", lambda: self.copy_picture(plot))
        menu.addAction("Export picture…", lambda: self._choose(_PICTURES, plot))
        if self._window.workspace.view.uses_timeline:
            menu.addAction("Export timeline as GIF…", lambda: self._choose(_ANIMATION, plot))
        if figure.lines:
            menu.addAction("Export curves as CSV…", lambda: self._choose(_TABLE, plot))

    def _choose(self, kinds: dict[str, str], plot: str = "") -> None:
        request = self.request(plot)
        self._ask_and_save(request, request.plot or options.TAB.labels[request.tab], kinds)

    def _choose_for_report(self) -> None:
        from gui.export.files import ExportRequest

        snapshot = self._window.session.snapshot()
        shown = snapshot.options | {"tab": "evidence", "evidence_page": "candidates"}
        self._ask_and_save(ExportRequest(replace(snapshot, options=shown)), "report", _REPORT)

    def _ask_and_save(self, request: "ExportRequest", what: str, kinds: dict[str, str]) -> None:
        name = re.sub(r"\W+", "-", f"{request.snapshot.experiment.source.title} {what}").strip("-").lower()
        suggestion = (self._folder or last_folder()) / f"{name[:100]}{next(iter(kinds.values()))}"
        typed, kind = QFileDialog.getSaveFileName(
            self._window, f"Export {what}", str(suggestion), ";;".join(kinds)
        )
        if not typed:
            return
        is_named = Path(typed).suffix.lower() in (_PICTURES | _ANIMATION | _TABLE).values()
        path = Path(typed if is_named else typed + kinds.get(kind, suggestion.suffix))
        self._folder = path.parent
        if is_named or not os.path.lexists(path):
            self.save(path, request)
        else:  # the dialog only asked about the name without its suffix
            replace_it = {"Replace it": partial(self.save, path, request)}
            self._window.notice.say(_TOPIC, f"{path.name} exists already.", replace_it, is_problem=True)

    def _start(self, text: str, make_steps: Callable[[], "Steps"], on_done: Callable[[Any], None]) -> None:
        if self._steps:
            self._window.session.problem.emit("Another export is under way. Wait for it, or cancel it.")
            return
        self._text, self._make_steps, self._on_done = text, make_steps, on_done
        self._steps, self._share = make_steps(), None
        self._clock.start()
        self._go_on(False)

    def _go_on(self, is_busy: bool) -> None:
        """A job's last result is only known once the worker is idle."""
        if is_busy or self._steps is None or self._window.is_closed:
            return
        try:
            result, self._result = self._result, None
            share, job = self._steps.send(result)
        except StopIteration as end:
            self.cancel()
            self._on_done(end.value)
        except Exception as error:
            self._fail(error)
        else:
            self._share = self._share if share is None else share
            self.worker.submit(job, self._keep)

    def _keep(self, result: Any) -> None:
        self._result = result

    def _show_progress(self) -> None:
        self._window.notice.show_progress(_TOPIC, self._text, self._share, self.cancel)

    def _start_again(self) -> None:
        """What has been laid out so far is in the old theme."""
        if make_steps := self._make_steps:
            self.cancel()
            self._start(self._text, make_steps, self._on_done)

    def _fail(self, error: Exception) -> None:
        self.cancel()
        self._window.notice.show_error(_TOPIC, error)

    def _confirm_copy(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._say("Copied the picture.")

    def _confirm_code(self, code: str) -> None:
        QGuiApplication.clipboard().setText(code)
        self._say("Copied the models as scikit-learn constructor calls.")

    def _say(self, text: str) -> None:
        self._window.notice.say(_TOPIC, text)


def _code(lab: Lab, experiment: Experiment, position: int) -> "Steps":
    from engine.reports.scikit_learn import constructor_calls

    split = yield None, lambda: map(lab.split, [experiment])
    return constructor_calls(experiment, split.train, position)
