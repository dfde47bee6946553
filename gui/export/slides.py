"""A talk as one PDF, or as a numbered picture for each slide."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize

from engine.common.errors import InputError
from engine.lab import Lab
from gui.export.offscreen_tab import NoSuchPlotError, OffscreenTab, off_screen
from gui.export.painting import worn
from gui.export.request import ExportRequest
from gui.state import Steps

Painting = Callable[[OffscreenTab, QSize], Steps]


def numbered_paths(path: Path, count: int) -> list[Path]:
    """They sort in the talk's order."""
    return [path.with_stem(f"{path.stem}-{at + 1:0{max(2, len(str(count)))}}") for at in range(count)]


def paint_tab(
    request: ExportRequest, lab: Lab, size: QSize, paint: Painting, share: float | None = None
) -> Steps:
    """Returns what `paint` does. A slide whose enlarged plot is gone shows its whole tab, as the window would."""
    try:
        return (yield from worn(request.look, _paint(request, lab, size, paint, share)))
    except NoSuchPlotError:
        if request.slide is None:
            raise
    return (yield from paint_tab(replace(request, plot=""), lab, size, paint, share))


def _paint(request: ExportRequest, lab: Lab, size: QSize, paint: Painting, share: float | None) -> Steps:
    with off_screen(tab := OffscreenTab(request, lab, size)):
        yield from tab.compute(share)
        return (yield from paint(tab, size))


def paint_slides(request: ExportRequest, lab: Lab, size: QSize, paint: Painting) -> Steps:
    """Returns a list of what `paint` does for each."""
    slides, lab, painted = request.snapshot.slides, lab.fork(), []  # the window's lab keeps its data
    for at, slide in enumerate(slides):
        try:
            picture = yield from paint_tab(request.for_slide(slide), lab, size, paint, at / len(slides))
            painted.append(picture)
        except InputError as error:
            raise InputError(f"Slide {at + 1} cannot be exported. {error}") from error
    return painted
