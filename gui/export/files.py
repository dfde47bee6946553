"""What an export does, step by step. The window and the command line only run the slow steps differently."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize

from engine.common.errors import InputError
from engine.common.files import check_writable, replacing
from engine.comparison import compare
from engine.lab import Lab
from engine.reports.curve_table import curve_columns
from engine.reports.predictions import refuse_overwriting
from engine.tables.writing import write_csv
from gui.export.animation import animate
from gui.export.lines import line_columns
from gui.export.painting import image_of, pdf_of, png_of, svg_of
from gui.export.report import report
from gui.export.stage import Stage, off_screen, tab_of
from gui.export.steps import Steps
from gui.state.session import Snapshot

# Each kind of file's size, unless another is asked for. A PDF's is that of a wide slide.
_SIZES = {
    ".png": (1920, 1080),
    ".svg": (1280, 720),
    ".pdf": (1280, 720),
    ".gif": (1100, 660),
    ".csv": (1280, 720),
}
_TABS_WITH_OWN_CURVES = ("tuning", "bias_variance")


@dataclass(frozen=True)
class Subject:
    """A snapshot's tab, or the plot on it with this accessible name."""

    snapshot: Snapshot
    plot: str = ""
    size: tuple[int, int] | None = None
    typed_options: tuple[str, ...] = ()  # the names of those that the tab must know

    @property
    def is_evidence(self) -> bool:
        page = self.snapshot.options.get("evidence_page")
        is_ranking = page not in ("threshold", "stability", "scorecard")
        return tab_of(self.snapshot) == "evidence" and is_ranking and not self.plot

    def size_as(self, suffix: str) -> QSize:
        return QSize(*(self.size or _SIZES[suffix]))


def check_suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in _SIZES:
        raise InputError(f"Cannot export {path}: its name must end in one of {', '.join(_SIZES)}.")
    return suffix


def export_file(subject: Subject, path: Path, lab: Lab) -> Steps:
    """The file's suffix decides its kind. A bad path is refused before any fitting."""
    suffix, snapshot = check_suffix(path), subject.snapshot
    refuse_overwriting(path, snapshot.experiment.source, *filter(None, [snapshot.file]))
    check_writable(path)
    if suffix == ".csv":
        write_csv(path, (yield from _curves(subject, lab)))
        return
    is_report = suffix == ".pdf" and subject.is_evidence
    content = yield from report(snapshot, lab) if is_report else _picture(subject, suffix, lab)
    with replacing(path) as temporary:  # only now, so that a process that is killed leaves nothing behind
        temporary.write_bytes(content)


def export_image(subject: Subject, lab: Lab) -> Steps:
    """Returns a QImage."""
    size = subject.size_as(".png")
    with off_screen(stage := Stage(subject.snapshot, lab, size, subject.plot)):
        yield from _prepare(stage, subject)
        image = yield from image_of(stage, size)
        image.setText("Description", stage.caption.text())
        return image


def _prepare(stage: Stage, subject: Subject) -> Steps:
    yield from stage.compute()
    stage.require_options(subject.typed_options)


def _picture(subject: Subject, suffix: str, lab: Lab) -> Steps:
    if suffix == ".png":
        image = yield from export_image(subject, lab)
        return (yield None, lambda: map(png_of, [image]))
    size, is_moving = subject.size_as(suffix), suffix == ".gif"
    # The user may turn to other data while frames are made, and a lab holds one split.
    stage = Stage(subject.snapshot, lab.fork() if is_moving else lab, size, subject.plot, is_moving)
    with off_screen(stage):
        yield from _prepare(stage, subject)
        if is_moving:
            return (yield from animate(stage, size))
        title = stage.title.text()
        if suffix == ".svg":
            return (yield from svg_of(stage, size, title, stage.caption.text()))
        return (yield from pdf_of(stage, size, title))


def _curves(subject: Subject, lab: Lab) -> Steps:
    snapshot = subject.snapshot
    if not subject.plot and tab_of(snapshot) not in _TABS_WITH_OWN_CURVES:
        return curve_columns((yield None, partial(compare, lab, snapshot.experiment)))
    with off_screen(stage := Stage(snapshot, lab, subject.size_as(".csv"), subject.plot)):
        yield from _prepare(stage, subject)
        return line_columns(stage.figures)
