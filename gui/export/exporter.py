"""Exporting from the window, which stays alive meanwhile."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.common.errors import InputError
from engine.display.options import EVIDENCE_PAGE, TAB
from engine.experiment import Experiment
from engine.lab import Lab
from engine.reports.scikit_learn import constructor_calls
from gui.export.request import NO_TIMELINE, ExportRequest
from gui.state import SECRETS, Steps, Task, call_now_and_on, in_background
from gui.state.recent import last_folder
from gui.views.frame import WorkspaceFrame
from gui.widgets import Figure, Menus, figures_in

_TOPIC = "export"
_KINDS = {
    ".png": "PNG image (*.png)",
    ".svg": "SVG drawing (*.svg)",
    ".pdf": "PDF document (*.pdf)",
    ".gif": "Animated GIF (*.gif)",
    ".csv": "CSV table (*.csv)",
}


class Exporter(Task):
    """The File menu exports the enlarged plot, or else the tab. A plot's own menu exports that plot."""

    def __init__(
        self, frame: WorkspaceFrame, lab: Lab, menus: Menus, enlarged: Callable[[], Figure | None]
    ) -> None:
        super().__init__(_TOPIC, frame.session)
        self._frame, self._lab, self._enlarged = frame, lab, enlarged
        self._start_last: Callable[[], None] = lambda: None
        self._previews = Task("preview", frame.session)
        self._folder: Path | None = None
        menus.add("export", "Export picture…", partial(self._choose, ".png"), "Ctrl+E")
        menus.add("export", "Export timeline as GIF…", partial(self._choose, ".gif"))
        self._slides = menus.add("export", "Export slides…", partial(self._choose, ".pdf", all_slides=True))
        menus.add("export", "Export curves as CSV…", partial(self._choose, ".csv"))
        menus.add("export", "Export evidence report…", self._choose_for_report)
        menus.add("copy", "Copy picture", self._copy_picture, "Ctrl+Shift+C")
        menus.add("copy", "Copy as scikit-learn code", self._copy_code)
        frame.rebuilt.connect(self._start_again)
        call_now_and_on(self._offer_slides, frame.session.slides_changed)

    def request(self, plot: str = "") -> ExportRequest:
        enlarged = self._enlarged()
        return ExportRequest(self._session.snapshot(), plot or (enlarged.name if enlarged else ""))

    def save(self, path: Path, request: ExportRequest) -> None:
        from gui.export.files import export_file, output_paths  # slow to import

        steps = partial(export_file, request, path, self._lab)
        self._export(f"Exporting {path.name}…", steps, f"Exported {_names(output_paths(request, path))}.")

    def extend_menu(self, menu: QMenu, figure: Figure) -> None:
        plot = figure.name
        menu.addAction("Copy picture", lambda: self._copy_picture(plot))
        menu.addAction("Export picture…", lambda: self._choose(".png", plot))
        if self._frame.workspace.view.uses_timeline:
            menu.addAction("Export timeline as GIF…", lambda: self._choose(".gif", plot))
        if figure.lines:
            menu.addAction("Export curves as CSV…", lambda: self._choose(".csv", plot))

    def _copy_picture(self, plot: str = "") -> None:
        steps = partial(_hand_over_picture, self.request(plot), self._lab)
        self._export("Copying the picture…", steps, "Copied the picture.")

    def _copy_code(self) -> None:
        steps = partial(_hand_over_code, self._lab, self._session.experiment, self._session.chosen_position)
        self._export("Copying the settings…", steps, "Copied the models as scikit-learn constructor calls.")

    def _offer_slides(self) -> None:
        self._slides.setEnabled(bool(self._session.slides))

    def _choose(self, suffix: str, plot: str = "", all_slides: bool = False) -> None:
        from gui.export.dialog import ExportDialog  # slow to import

        request, view = replace(self.request(plot), all_slides=all_slides), self._frame.workspace.view
        if suffix == ".csv":
            self._ask_and_save(request, suffix)
        elif suffix == ".gif" and not view.uses_timeline:
            self._session.problem.emit(NO_TIMELINE)
        else:
            figures = filter(None, [self._enlarged(), *figures_in(view)])
            plots = [figure.name for figure in figures]
            dialog = ExportDialog(view, plots, request, suffix, self._lab, self._previews)
            dialog.chosen.connect(self._ask_and_save)
            dialog.open()

    def _choose_for_report(self) -> None:
        snapshot = replace(self._session.snapshot(), position=self._session.chosen_position)
        options = snapshot.options | {TAB.name: "evidence", EVIDENCE_PAGE.name: "candidates"}
        options |= {secret.option.name: False for secret in SECRETS}  # whoever asks for it wants the answer
        self._ask_and_save(ExportRequest(replace(snapshot, options=options)), ".pdf", "report")

    def _ask_and_save(self, request: ExportRequest, suffix: str, what: str = "") -> None:
        from gui.export.files import output_paths  # slow to import

        snapshot = request.snapshot
        what = what or ("slides" if request.all_slides else request.plot or TAB.labels[request.tab])
        file = snapshot.file if request.all_slides else None
        subject = file.stem if file else snapshot.experiment.source.title
        name = re.sub(r"\W+", "-", f"{subject} {what}").strip("-").lower()
        suggestion = (self._folder or last_folder()) / f"{name[:100]}{suffix}"
        window = self._frame.window
        typed, _ = QFileDialog.getSaveFileName(window, f"Export {what}", str(suggestion), _KINDS[suffix])
        if not typed:
            return
        path = Path(typed if Path(typed).suffix.lower() in _KINDS else typed + suffix)
        self._folder = path.parent
        try:
            paths = output_paths(request, path)
        except InputError as error:
            self._notices.show_error(_TOPIC, error)
            return
        # The dialog only asked about the name that was typed, without a suffix or a number.
        if taken := [each for each in paths if each != Path(typed) and os.path.lexists(each)]:
            verb, them = ("exists", "it") if len(taken) == 1 else ("exist", "them")
            actions = {f"Replace {them}": partial(self.save, path, request)}
            self._notices.say(_TOPIC, f"{_names(taken)} {verb} already.", actions, is_problem=True)
        else:
            self.save(path, request)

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


def _names(paths: list[Path]) -> str:
    return paths[0].name + f" to {paths[-1].name}" * (len(paths) > 1)


def _hand_over_picture(request: ExportRequest, lab: Lab) -> Steps:
    from gui.export.files import export_image  # slow to import

    QGuiApplication.clipboard().setImage((yield from export_image(request, lab)))


def _hand_over_code(lab: Lab, experiment: Experiment, position: int) -> Steps:
    code = yield from in_background(
        lambda: constructor_calls(experiment, lab.split(experiment).train, position)
    )
    QGuiApplication.clipboard().setText(code)
