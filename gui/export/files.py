"""What an export does, step by step. The window and the command line only run the slow steps differently."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt

from engine.common.errors import InputError
from engine.common.files import check_writable, replacing
from engine.comparison import compare
from engine.lab import Lab
from engine.reports.curve_table import curve_columns
from engine.reports.overwriting import refuse_overwriting
from engine.tables.writing import write_csv
from gui.export.animation import animate
from gui.export.offscreen_tab import OffscreenTab, off_screen
from gui.export.painting import image_of, pdf_from, pdf_of, png_of, svg_of, worn
from gui.export.report import report
from gui.export.request import SIZES, ExportRequest
from gui.export.slides import numbered_paths, paint_slides, paint_tab
from gui.state import Steps, in_background

_TABS_WITH_OWN_CURVES = ("tree", "tuning", "bias_variance")
_LINE_COLUMNS = ("plot", "line", "x_name", "x", "y_name", "y")


def _size_of(request: ExportRequest, suffix: str) -> QSize:
    return QSize(*(request.size or SIZES[suffix]))


def check_suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in SIZES:
        raise InputError(f"Cannot export {path}: its name must end in one of {', '.join(SIZES)}.")
    return suffix


def output_paths(request: ExportRequest, path: Path) -> list[Path]:
    suffix, count = check_suffix(path), len(request.snapshot.slides)
    if not request.all_slides:
        return [path]
    if not count:
        raise InputError("This experiment has no slides.")
    if suffix in (".gif", ".csv"):
        raise InputError("Slides are exported as a .pdf, or as numbered .png or .svg pictures.")
    return [path] if suffix == ".pdf" else numbered_paths(path, count)


def export_file(request: ExportRequest, path: Path, lab: Lab) -> Steps:
    """The file's suffix decides its kind. A bad path is refused before any fitting."""
    suffix, snapshot, paths = check_suffix(path), request.snapshot, output_paths(request, path)
    for each in paths:
        check_writable(each)
        yield from in_background(refuse_overwriting, each, snapshot.experiments, snapshot.file)
    if suffix == ".csv":
        write_csv(path, (yield from _curves(request, lab)))
        return
    contents = yield from _contents(request, path, lab)
    for each, content in zip(paths, contents, strict=True):
        with replacing(each) as temporary:  # only now, so that a process that is killed leaves nothing behind
            temporary.write_bytes(content)


def export_image(request: ExportRequest, lab: Lab, within: QSize | None = None) -> Steps:
    """Returns a QImage. One that is to fit `within` some room is a scaled likeness of the whole."""
    size = _size_of(request, ".png")
    shown = size.scaled(within, Qt.AspectRatioMode.KeepAspectRatio) if within else size
    return paint_tab(request, lab, size, lambda tab, _: _image(tab, shown))


def _contents(request: ExportRequest, path: Path, lab: Lab) -> Steps:
    """Returns the bytes of each file."""
    size = _size_of(request, suffix := path.suffix.lower())
    if suffix == ".gif":
        return [(yield from worn(request.look, _gif(request, lab, size)))]
    if suffix == ".pdf" and request.is_ranking:
        return [(yield from report(request.snapshot, lab))]
    if suffix == ".pdf" and request.all_slides:
        return [(yield from pdf_from(partial(paint_slides, request, lab, size), size, path.stem))]
    paint = {".png": _png, ".svg": _svg, ".pdf": _pdf}[suffix]
    if request.all_slides:
        return (yield from paint_slides(request, lab, size, paint))
    return [(yield from paint_tab(request, lab, size, paint))]


def _image(tab: OffscreenTab, size: QSize) -> Steps:
    image = yield from image_of(tab, size)
    image.setText("Description", tab.caption.text())
    return image


def _png(tab: OffscreenTab, size: QSize) -> Steps:
    image = yield from _image(tab, size)
    return (yield from in_background(png_of, image))


def _svg(tab: OffscreenTab, size: QSize) -> Steps:
    return svg_of(tab, size, tab.title.text(), tab.caption.text())


def _pdf(tab: OffscreenTab, size: QSize) -> Steps:
    return pdf_of(tab, size, tab.title.text())


def _gif(request: ExportRequest, lab: Lab, size: QSize) -> Steps:
    # The user may turn to other data while frames are made, and a lab holds one split.
    with off_screen(tab := OffscreenTab(request, lab.fork(), size, is_moving=True)):
        yield from tab.compute()
        return (yield from animate(tab, size, request.rounds, request.pace))


def _curves(request: ExportRequest, lab: Lab) -> Steps:
    if request.shows_every_curve and not request.plot and request.tab not in _TABS_WITH_OWN_CURVES:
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
