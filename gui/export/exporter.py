"""Exporting from the window, which stays alive meanwhile."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.display.options import EVIDENCE_PAGE, TAB
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports.scikit_learn import constructor_calls
from gui.export.request import ExportRequest
from gui.export.steps import in_background
from gui.state.notices import Notices
from gui.state.recent import last_folder
from gui.state.session import Session
from gui.state.task import Activity, Steps, Task
from gui.views.frame import WorkspaceFrame
from gui.widgets.figure import Figure
from gui.widgets.menus import Menus

_TOPIC = "export"
_PDF = {"PDF document (*.pdf)": ".pdf"}
_PICTURES = {"PNG image (*.png)": ".png", "SVG drawing (*.svg)": ".svg"} | _PDF
_ANIMATION, _TABLE = {"Animated GIF (*.gif)": ".gif"}, {"CSV table (*.csv)": ".csv"}


class Exporter(QObject):
    """The File menu exports the enlarged plot, or else the tab. A plot's own menu exports that plot."""

    def __init__(
        self,
        frame: WorkspaceFrame,
        session: Session,
        lab: Lab,
        menus: Menus,
        notices: Notices,
        activity: Activity,
        enlarged: Callable[[], Figure | None],
    ) -> None:
        super().__init__(frame)
        self._frame, self._session, self._lab = frame, session, lab
        self._notices, self._enlarged = notices, enlarged
        self._task = Task(_TOPIC, notices, activity)
        self._begin: Callable[[], None] = lambda: None  # the last export, from its start
        self._folder: Path | None = None
        menus.add("export", "Export picture…", partial(self._choose, _PICTURES), "Ctrl+E")
        menus.add("export", "Export timeline as GIF…", partial(self._choose, _ANIMATION))
        menus.add("export", "Export curves as CSV…", partial(self._choose, _TABLE))
        menus.add("export", "Export evidence report…", self._choose_for_report)
        menus.add("copy", "Copy picture", self._copy_picture, "Ctrl+Shift+C")
        menus.add("copy", "Copy as scikit-learn code", self._copy_code)
        frame.rebuilt.connect(self._start_again)

    def request(self, plot: str = "") -> ExportRequest:
        enlarged = self._enlarged()
        return ExportRequest(self._session.snapshot(), plot or (enlarged.name if enlarged else ""))

    def save(self, path: Path, request: ExportRequest) -> None:
        from gui.export.files import export_file  # slow to import

        steps, done = partial(export_file, request, path, self._lab), f"Exported {path.name}."
        self._start(f"Exporting {path.name}…", steps, lambda _: self._notices.say(_TOPIC, done))

    def extend_menu(self, menu: QMenu, figure: Figure) -> None:
        plot = figure.name
        menu.addAction("Copy picture", lambda: self._copy_picture(plot))
        menu.addAction("Export picture…", lambda: self._choose(_PICTURES, plot))
        if self._frame.workspace.view.uses_timeline:
            menu.addAction("Export timeline as GIF…", lambda: self._choose(_ANIMATION, plot))
        if figure.lines:
            menu.addAction("Export curves as CSV…", lambda: self._choose(_TABLE, plot))

    def _copy_picture(self, plot: str = "") -> None:
        from gui.export.files import export_image  # slow to import

        steps = partial(export_image, self.request(plot), self._lab)
        self._start("Copying the picture…", steps, self._hand_over_picture)

    def _copy_code(self) -> None:
        steps = partial(in_background, _code, self._lab, self._session.experiment, self._session.position)
        self._start("Copying the settings…", steps, self._hand_over_code)

    def _choose(self, kinds: dict[str, str], plot: str = "") -> None:
        request = self.request(plot)
        self._ask_and_save(request, request.plot or TAB.labels[request.tab], kinds)

    def _choose_for_report(self) -> None:
        snapshot = self._session.snapshot()
        options = snapshot.options | {TAB.name: "evidence", EVIDENCE_PAGE.name: "candidates"}
        self._ask_and_save(ExportRequest(replace(snapshot, options=options)), "report", _PDF)

    def _ask_and_save(self, request: ExportRequest, what: str, kinds: dict[str, str]) -> None:
        name = re.sub(r"\W+", "-", f"{request.snapshot.experiment.source.title} {what}").strip("-").lower()
        suggestion = (self._folder or last_folder()) / f"{name[:100]}{next(iter(kinds.values()))}"
        typed, kind = QFileDialog.getSaveFileName(
            self._frame.window, f"Export {what}", str(suggestion), ";;".join(kinds)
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
            self._notices.say(_TOPIC, f"{path.name} exists already.", replace_it, is_problem=True)

    def _start(self, text: str, steps: Callable[[], Steps], on_done: Callable[[Any], None]) -> None:
        if self._task.is_running:
            self._session.problem.emit("Another export is under way. Wait for it, or cancel it.")
            return
        self._begin = lambda: self._task.start_steps(text, steps(), on_done)
        self._begin()

    def _start_again(self) -> None:
        """What has been laid out so far is in the old theme."""
        if self._task.is_running:
            self._begin()

    def _hand_over_picture(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._notices.say(_TOPIC, "Copied the picture.")

    def _hand_over_code(self, code: str) -> None:
        QGuiApplication.clipboard().setText(code)
        self._notices.say(_TOPIC, "Copied the models as scikit-learn constructor calls.")


def _code(lab: Lab, experiment: Experiment, position: int) -> str:
    return constructor_calls(experiment, lab.split(experiment).train, position)
