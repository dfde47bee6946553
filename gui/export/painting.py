"""Painting widgets as they would look in print: exactly, and without their controls."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QGraphicsItem,
    QWidget,
)

from gui import theme
from gui.export.svg import portable
from gui.plots.plot import Plot

CONTROLS = (QAbstractButton, QAbstractSlider)
_DOTS_PER_INCH = 96


@contextmanager
def wearing(look: theme.Theme) -> Iterator[None]:
    """The window shares the theme, so it must not paint within this block."""
    before = theme.current()
    theme.set_current(look)
    try:
        yield
    finally:
        theme.set_current(before)


def settle_layouts() -> None:
    for _ in range(4):  # a layout's change reaches its parent's through another event
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def image_of(sheet: QWidget, size: QSize) -> QImage:
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        _paint_sheet(painter, sheet, QSizeF(size))
    return image


def png_of(image: QImage) -> bytes:
    with _buffer() as buffer:
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())


def svg_of(sheet: QWidget, size: QSize, title: str, caption: str) -> bytes:
    with _buffer() as buffer:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first version with clip paths
        generator.setOutputDevice(buffer)
        generator.setViewBox(sheet.rect())
        generator.setResolution(sheet.logicalDpiY())
        with QPainter(generator) as painter:
            _paint_sheet(painter, sheet, QSizeF(sheet.size()))
        return portable(bytes(buffer.data().data()), size, title, caption)


def pdf_of(sheet: QWidget, size: QSize, title: str) -> bytes:
    """`size` is the page's, at 96 dots to the inch."""
    with _buffer() as buffer:
        writer = QPdfWriter(buffer)
        points = QSizeF(size) * 72 / _DOTS_PER_INCH
        writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        writer.setResolution(_DOTS_PER_INCH)
        writer.setTitle(title)
        writer.setCreator("Ensemble Lab")
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            _paint_sheet(painter, sheet, QSizeF(size))
        return bytes(buffer.data().data())


@contextmanager
def _buffer() -> Iterator[QBuffer]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    yield buffer
    buffer.close()


def _paint_sheet(painter: QPainter, sheet: QWidget, size: QSizeF) -> None:
    painter.fillRect(QRectF(0, 0, size.width() + 1, size.height() + 1), sheet.palette().window())
    ratio = min(size.width() / sheet.width(), size.height() / sheet.height())
    painter.translate((size.width() - ratio * sheet.width()) / 2, 0)
    painter.scale(ratio, ratio)
    with wearing(replace(theme.current(), is_exact=True)):
        _paint_family(painter, sheet, sheet.rect())


def _paint_family(painter: QPainter, widget: QWidget, sight: QRect) -> None:
    """Each widget is clipped here, since only a screen honours the clips that Qt itself would set."""
    painter.save()
    painter.setClipRect(sight)
    _paint_widget(painter, widget)
    painter.restore()
    for child in () if isinstance(widget, Plot | QComboBox) else widget.children():
        if (
            not isinstance(child, QWidget)
            or child.isHidden()
            or child.isWindow()
            or isinstance(child, CONTROLS)
        ):
            continue
        if not (seen := sight & child.geometry()).isEmpty():
            painter.save()
            painter.translate(child.pos())
            _paint_family(painter, child, seen.translated(-child.pos()))
            painter.restore()


def _paint_widget(painter: QPainter, widget: QWidget) -> None:
    if isinstance(widget, Plot):
        for item in widget.scene().items():
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        widget.scene().prepareForPaint()
        widget.scene().render(painter, QRectF(widget.rect()), QRectF(widget.rect()))
    elif isinstance(widget, QComboBox):  # its choice is part of what the figure says
        painter.setFont(widget.font())
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(
            widget.rect().adjusted(7, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, widget.currentText()
        )
    else:
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
