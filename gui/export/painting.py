"""Painting widgets as they would look in print: exactly, and without their controls."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import shiboken6
from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QStyleOptionGraphicsItem,
    QWidget,
)

from gui.export.svg import SvgDrawing
from gui.plots import Plot
from gui.state import Job, Steps
from gui.widgets import theme

CONTROLS = (QAbstractButton, QAbstractSlider)
_DOTS_PER_INCH = 96
_SECONDS_PER_TURN = 0.02


class _Part(NamedTuple):
    widget: QWidget
    corner: QPoint  # on the page
    sight: QRect  # what is not cut off


def worn(look: theme.Theme, steps: Steps) -> Steps:
    """The same work in this theme. The window has its own again during every wait."""
    result = None
    with closing(steps):
        while True:
            try:
                with theme.wearing(look):
                    share, job = steps.send(result)
            except StopIteration as end:
                return end.value
            result = yield share, partial(_worn_job, look, job)


def _worn_job(look: theme.Theme, job: Job) -> Iterator[object]:
    """A job may mix colours too."""
    results = job()
    while True:
        with theme.wearing(look):
            result = next(results, StopIteration)
        if result is StopIteration:
            return
        yield result


def pause() -> Steps:
    """Let the window have a turn."""
    yield None, lambda: iter(())


def _in_turns(paint: Callable[[_Part], None], page: QWidget) -> Steps:
    """Only the GUI thread may paint, so the window goes on between the parts."""
    due = 0.0
    for part in _parts(page, QPoint(), page.rect()):
        if time.monotonic() > due:
            yield from pause()
            due = time.monotonic() + _SECONDS_PER_TURN
        with theme.wearing(replace(theme.current(), is_exact=True)):
            paint(part)


def settle_layouts(page: QWidget) -> None:
    for widget in page.findChildren(QWidget):  # one that was added late is shown by a queued call
        QApplication.sendPostedEvents(widget, QEvent.Type.MetaCall)
    for _ in range(4):  # a layout's change reaches its parent's through another event
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def image_of(page: QWidget, size: QSize) -> Steps:
    """Returns a QImage."""
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        yield from _paint_page(painter, page, QSizeF(size))
    return image


def png_of(image: QImage) -> bytes:
    image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(page: QWidget, size: QSize, title: str, caption: str) -> Steps:
    """Returns bytes. Each widget is drawn apart, since Qt's SVG misplaces the clips of one that has been moved."""
    drawing = SvgDrawing(page.size(), size, page.palette().window().color(), title, caption)
    yield from _in_turns(lambda part: drawing.add(_svg_part(part.widget), part.corner, part.sight), page)
    return drawing.finished()


def _svg_part(widget: QWidget) -> bytes:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first version with clip paths
    generator.setOutputDevice(buffer := QBuffer())
    generator.setSize(widget.size())
    generator.setResolution(widget.logicalDpiY())
    with QPainter(generator) as painter:
        _paint_widget(painter, widget)
    return bytes(buffer.data().data())


def pdf_of(page: QWidget, size: QSize, title: str) -> Steps:
    """Returns bytes. `size` is the page's, at 96 dots to the inch."""
    return pdf_from(lambda paint: paint(page, size), size, title)


def pdf_from(
    paint_pages: Callable[[Callable[[QWidget, QSize], Steps]], Steps], size: QSize, title: str
) -> Steps:
    """Returns bytes. `paint_pages` is handed a function that adds a page."""
    buffer, pages = QBuffer(), count()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, points = QPdfWriter(buffer), QSizeF(size) * 72 / _DOTS_PER_INCH
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_DOTS_PER_INCH)
    writer.setTitle(title)
    writer.setCreator("Ensemble Lab")

    def add_page(page: QWidget, size: QSize) -> Steps:
        if next(pages):
            writer.newPage()
        painter.resetTransform()
        yield from _paint_page(painter, page, QSizeF(size))

    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        yield from paint_pages(add_page)
    return bytes(buffer.data().data())


def _paint_page(painter: QPainter, page: QWidget, size: QSizeF) -> Steps:
    painter.fillRect(QRectF(0, 0, size.width() + 1, size.height() + 1), page.palette().window())
    ratio = min(size.width() / page.width(), size.height() / page.height())
    painter.translate((size.width() - ratio * page.width()) / 2, 0)
    painter.scale(ratio, ratio)
    yield from _in_turns(partial(_paint_part, painter), page)


def _paint_part(painter: QPainter, part: _Part) -> None:
    painter.save()
    painter.translate(part.corner)
    painter.setClipRect(part.sight)  # only a screen honours the clips that Qt itself would set
    _paint_widget(painter, part.widget)
    painter.restore()


def _parts(widget: QWidget, corner: QPoint, sight: QRect) -> Iterator[_Part]:
    """From the back to the front."""
    yield _Part(widget, corner, sight)
    for child in () if isinstance(widget, Plot | QComboBox) else widget.children():
        # One that a new result has replaced may be deleted during a pause.
        if (
            isinstance(child, QWidget)
            and shiboken6.isValid(child)
            and not (child.isHidden() or child.isWindow() or isinstance(child, CONTROLS))
            and not child.property("only_a_control")
        ):
            seen = (sight & child.geometry()).translated(-child.pos())
            yield from () if seen.isEmpty() else _parts(child, corner + child.pos(), seen)


def _paint_widget(painter: QPainter, widget: QWidget) -> None:
    if isinstance(widget, Plot):
        _paint_plot(painter, widget)
    elif isinstance(widget, QComboBox):  # its choice is part of what the figure says
        painter.setFont(widget.font())
        painter.setPen(QColor(theme.current().muted))
        place = widget.rect().adjusted(7, 0, 0, 0)
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, widget.currentText())
    else:
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag(0))


def _paint_plot(painter: QPainter, plot: Plot) -> None:
    """Item by item. The scene would paint from its caches, and inside a clip that Qt's SVG cannot return to."""
    plot.scene().prepareForPaint()
    painter.fillRect(plot.rect(), QColor(theme.current().card))
    for item in plot.scene().items(Qt.SortOrder.AscendingOrder):
        if item.isVisible():
            painter.save()
            painter.setTransform(item.sceneTransform(), True)
            if item.isClipped():
                painter.setClipPath(item.clipPath())
            item.paint(painter, QStyleOptionGraphicsItem(), None)
            painter.restore()
