"""Exporting from the window, which stays alive meanwhile."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.display.options import EVIDENCE_PAGE, TAB
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports.scikit_learn import constructor_calls
from gui.export.request import ExportRequest
from gui.state import Steps, Task, in_background
from gui.state.recent import last_folder
from gui.views.frame import WorkspaceFrame
from gui.widgets import Figure, Menus

_TOPIC = "export"
_PDF = {"PDF document (*.pdf)": ".pdf"}
_PICTURES = {"PNG image (*.png)": ".png", "SVG drawing (*.svg)": ".svg"} | _PDF
_ANIMATION, _TABLE = {"Animated GIF (*.gif)": ".gif"}, {"CSV table (*.csv)": ".csv"}


class Exporter(Task):
    """The File menu exports the enlarged plot, or else the tab. A plot's own menu exports that plot."""

    def __init__(
        self, frame: WorkspaceFrame, lab: Lab, menus: Menus, enlarged: Callable[[], Figure | None]
    ) -> None:
        super().__init__(_TOPIC, frame.session)
        self._frame, self._lab, self._enlarged = frame, lab, enlarged
        self._start_last: Callable[[], None] = lambda: None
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

        steps = partial(export_file, request, path, self._lab)
        self._export(f"Exporting {path.name}…", steps, f"Exported {path.name}.")

    def extend_menu(self, menu: QMenu, figure: Figure) -> None:
        plot = figure.name
        menu.addAction("Copy picture", lambda: self._copy_picture(plot))
        menu.addAction("Export picture…", lambda: self._choose(_PICTURES, plot))
        if self._frame.workspace.view.uses_timeline:
            menu.addAction("Export timeline as GIF…", lambda: self._choose(_ANIMATION, plot))
        if figure.lines:
            menu.addAction("Export curves as CSV…", lambda: self._choose(_TABLE, plot))

    def _copy_picture(self, plot: str = "") -> None:
        steps = partial(_hand_over_picture, self.request(plot), self._lab)
        self._export("Copying the picture…", steps, "Copied the picture.")

    def _copy_code(self) -> None:
        steps = partial(_hand_over_code, self._lab, self._session.experiment, self._session.chosen_position)
        self._export("Copying the settings…", steps, "Copied the models as scikit-learn constructor calls.")

    def _choose(self, kinds: dict[str, str], plot: str = "") -> None:
        request = self.request(plot)
        self._ask_and_save(request, request.plot or TAB.labels[request.tab], kinds)

    def _choose_for_report(self) -> None:
        snapshot = replace(self._session.snapshot(), position=self._session.chosen_position)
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

    def _export(self, text: str, steps: Callable[[], Steps], done: str) -> None:
        if self.is_running:
            self._session.problem.emit("Another export is under way. Wait for it, or cancel it.")
            return
        self._start_last = lambda: self.start_steps(text, steps(), lambda _: self._notices.say(_TOPIC, done))
        self._start_last()

    def _start_again(self) -> None:
        """What has been laid out so far is in the old theme."""
        if self.is_running:
            self._start_last()


def _hand_over_picture(request: ExportRequest, lab: Lab) -> Steps:
    from gui.export.files import export_image  # slow to import

    QGuiApplication.clipboard().setImage((yield from export_image(request, lab)))


def _hand_over_code(lab: Lab, experiment: Experiment, position: int) -> Steps:
    code = yield from in_background(
        lambda: constructor_calls(experiment, lab.split(experiment).train, position)
    )
    QGuiApplication.clipboard().setText(code)
