"""What an export does, step by step. The window and the command line only run the slow steps differently."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize

from engine.common.errors import InputError
from engine.common.files import check_writable, replacing
from engine.comparison import compare
from engine.lab import Lab
from engine.reports.curve_table import curve_columns
from engine.reports.overwriting import refuse_overwriting
from engine.tables.writing import write_csv
from gui.export.animation import animate
from gui.export.offscreen_tab import OffscreenTab, off_screen
from gui.export.painting import image_of, pdf_of, png_of, svg_of
from gui.export.report import report
from gui.export.request import ExportRequest
from gui.state import Steps, in_background

# Each kind of file's size, unless another is asked for. A PDF's is that of a wide slide.
_SLIDE = (1280, 720)
_SIZES = {".png": (1920, 1080), ".svg": _SLIDE, ".pdf": _SLIDE, ".gif": (1100, 660), ".csv": _SLIDE}
_TABS_WITH_OWN_CURVES = ("tree", "tuning", "bias_variance")
_LINE_COLUMNS = ("plot", "line", "x_name", "x", "y_name", "y")


def _size_of(request: ExportRequest, suffix: str) -> QSize:
    return QSize(*(request.size or _SIZES[suffix]))


def check_suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in _SIZES:
        raise InputError(f"Cannot export {path}: its name must end in one of {', '.join(_SIZES)}.")
    return suffix


def export_file(request: ExportRequest, path: Path, lab: Lab) -> Steps:
    """The file's suffix decides its kind. A bad path is refused before any fitting."""
    suffix, snapshot = check_suffix(path), request.snapshot
    check_writable(path)
    yield from in_background(refuse_overwriting, path, snapshot.experiments, snapshot.file)
    if suffix == ".csv":
        write_csv(path, (yield from _curves(request, lab)))
        return
    is_report = suffix == ".pdf" and request.is_ranking
    content = yield from report(snapshot, lab) if is_report else _picture(request, suffix, lab)
    with replacing(path) as temporary:  # only now, so that a process that is killed leaves nothing behind
        temporary.write_bytes(content)


def export_image(request: ExportRequest, lab: Lab) -> Steps:
    """Returns a QImage."""
    size = _size_of(request, ".png")
    with off_screen(tab := OffscreenTab(request, lab, size)):
        yield from tab.compute()
        image = yield from image_of(tab, size)
        image.setText("Description", tab.caption.text())
        return image


def _picture(request: ExportRequest, suffix: str, lab: Lab) -> Steps:
    if suffix == ".png":
        image = yield from export_image(request, lab)
        return (yield from in_background(png_of, image))
    size, is_moving = _size_of(request, suffix), suffix == ".gif"
    # The user may turn to other data while frames are made, and a lab holds one split.
    tab = OffscreenTab(request, lab.fork() if is_moving else lab, size, is_moving)
    with off_screen(tab):
        yield from tab.compute()
        if is_moving:
            return (yield from animate(tab, size))
        if suffix == ".svg":
            return (yield from svg_of(tab, size, tab.title.text(), tab.caption.text()))
        return (yield from pdf_of(tab, size, tab.title.text()))


def _curves(request: ExportRequest, lab: Lab) -> Steps:
    if not request.plot and request.tab not in _TABS_WITH_OWN_CURVES:
        return curve_columns((yield None, partial(compare, lab, request.snapshot.experiment)))
    with off_screen(tab := OffscreenTab(request, lab, _size_of(request, ".csv"))):
        yield from tab.compute()
        rows = [
            (figure.name, line.label, line.x_name, x, line.y_name, y)
            for figure in tab.figures
            for line in figure.lines
            for x, y in zip(line.x.tolist(), line.y.tolist(), strict=True)
        ]
    if not rows:
        raise InputError("There are no curves here to write. Export a picture instead.")
    return dict(zip(_LINE_COLUMNS, zip(*rows, strict=True), strict=True))
