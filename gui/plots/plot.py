"""The base of every plot: fixed ranges, themed axes, marks painted in pixels, and exact values on hover."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsItem, QGraphicsView, QSizePolicy

from engine.common.arrays import Floats
from gui.plots.axis import PlotAxis
from gui.plots.marks import draw_readout, drop_cached_picture
from gui.plots.ticks import Ticker, number_ticks
from gui.widgets import introduce, theme

pg.setConfigOptions(antialias=True, exitCleanup=False)

Range = tuple[float, float]


class Layer(pg.GraphicsObject):
    """Something painted in pixels over a plot's area. A cached layer only runs `draw` again after `update()`."""

    def __init__(
        self, plot: "Plot", draw: Callable[[QPainter], None], z: float, cached: bool = False
    ) -> None:
        super().__init__()
        self._draw, self._has_room, self._bounds = draw, False, QRectF()
        self.setParentItem(plot.box)
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        if cached:
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        plot.layers.append(self)

    def cover(self, area: QRectF, margin: float) -> None:
        self.prepareGeometryChange()
        self._has_room, self._bounds = min(area.width(), area.height()) > 8, area.adjusted(-8, -8, margin, 8)
        drop_cached_picture(self)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._has_room:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.current().font("small"))
            self._draw(painter)


class Plot(pg.GraphicsView):
    """Paint by overriding `paint_marks` or by adding a `Layer`, and explain a place in `describe`."""

    pressed = Signal(float, float)  # in the data's units
    dragged = Signal(float, float)
    clicked = Signal(float, float)  # just before the release, if that is where the press was
    released = Signal()
    hovered = Signal(float, float)
    left = Signal()
    has_equal_scales = False
    top_margin, bottom_margin = 8, 0

    def __init__(self, name: str, *, grid: bool = True) -> None:
        super().__init__(background=theme.current().card)
        self.layers: list[Layer] = []
        self.ranges: tuple[Range, Range] = ((0, 1), (0, 1))
        self.area = QRectF(0, 0, 1, 1)
        self.pointer: QPointF | None = None  # in the area's pixels
        self.x_axis, self.y_axis = PlotAxis("bottom"), PlotAxis("left")
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._is_pressed, self._press = False, QPointF()
        self._right_margin: float = theme.current().pixels(11)
        self._margins: tuple[float, ...] = ()  # in use
        self._lay_out()
        if grid:
            Layer(self, self._paint_grid, -200)
        self._marks = Layer(self, self._paint_top, 100)
        self.box.sigResized.connect(self._cover)
        introduce(self, name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)

    def set_axes(
        self, x: str, y: str, x_ticks: Ticker = number_ticks, y_ticks: Ticker = number_ticks
    ) -> None:
        if any([self.x_axis.describe(x, x_ticks), self.y_axis.describe(y, y_ticks)]):
            self._cover()

    def set_ranges(self, x: Range, y: Range, equal_scales: bool = False) -> None:
        """With `equal_scales` the area shrinks until a unit is as long across as it is up."""
        if (x, y) != self.ranges or equal_scales != self.has_equal_scales:
            self.ranges, self.has_equal_scales = (x, y), equal_scales
            self.x_axis.setRange(*x)
            self.y_axis.setRange(*y)
            self._cover()

    def set_right_margin(self, margin: float) -> None:
        if margin != self._right_margin:
            self._right_margin = margin
            self._fit_margins()

    def on_drag(self, slot: Callable[[float, float], object]) -> None:
        """It is told the place of a press, and of each move until the release."""
        self.pressed.connect(slot)
        self.dragged.connect(slot)

    def to_pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Numbers or arrays, from the data's units to the area's pixels."""
        (left, right), (bottom, top) = self.ranges
        width, height = self.area.width(), self.area.height()
        return (x - left) * (width / (right - left)), (top - y) * (height / (top - bottom))

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(*(min(max(float(part), -1e5), 1e5) for part in self.to_pixels(x, y)))

    def pixel_within(self, x: float, y: float) -> QPointF:
        """A place beyond the axes comes to their edge."""
        right, down = map(float, self.to_pixels(x, y))
        return QPointF(min(max(right, 0), self.area.width()), min(max(down, 0), self.area.height()))

    def nearest_point(self, xs: Floats, ys: Floats, x: float, y: float, reach: float = 12) -> int | None:
        """Which of some points looks nearest to a place, if any is within `reach` pixels."""
        (right, down), pointer = self.to_pixels(xs, ys), self.pixel(x, y)
        distances = np.hypot(right - pointer.x(), down - pointer.y())
        is_near = len(distances) and distances.min() <= reach * theme.current().scale
        return int(distances.argmin()) if is_near else None

    def place(self, pixel: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.ranges
        x, y = pixel.x() / self.area.width(), pixel.y() / self.area.height()
        return left + x * (right - left), top - y * (top - bottom)

    def cell_in(self, shape: tuple[int, int], x: float, y: float) -> tuple[int, int]:
        """The row, from the bottom, and the column of a grid that fills the axes."""
        row, column = (
            min(max(int((value - low) / (high - low) * count), 0), count - 1)
            for value, (low, high), count in zip((y, x), self.ranges[::-1], shape, strict=True)
        )
        return row, column

    def widget_point(self, x: float, y: float) -> QPointF:
        """Where a place lies on the viewport."""
        return QPointF(self.box.mapToScene(self.pixel(x, y)))

    def paint_marks(self, painter: QPainter) -> None:
        """Paint over the layers, in the area's pixels. Call `refresh` when the marks change."""

    def describe(self, x: float, y: float) -> list[str]:
        """The lines to show when the pointer is here."""
        return []

    def paint_border(self, painter: QPainter) -> None:
        painter.setPen(theme.current().pen(theme.current().border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5))

    def refresh(self) -> None:
        self._marks.update()

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def minimumSizeHint(self) -> QSize:
        return QSize(90, 60)

    def showEvent(self, event: QShowEvent) -> None:
        """Opaque is quicker. But at a scale such as 125% an edge falls within a pixel, which nothing would paint."""
        is_whole = self.devicePixelRatioF().is_integer()
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, is_whole)
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if self.has_equal_scales:  # first, or the old margins would keep the contents from shrinking
            self._fit_margins()
        super().resizeEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = self.box.mapFromScene(event.position())
        if self._is_pressed:
            self.dragged.emit(*self.place(pixel))
        if self.area.contains(pixel):
            self.pointer = pixel
            self.hovered.emit(*self.place(pixel))
            self.refresh()
        else:
            self._leave()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = self.box.mapFromScene(event.position())
        if focused := QApplication.focusWidget():
            focused.clearFocus()
        if event.button() == Qt.MouseButton.LeftButton and self.area.contains(pixel):
            self._is_pressed, self._press = True, pixel
            self.pressed.emit(*self.place(pixel))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_pressed:
            self._is_pressed = False
            slip = self.box.mapFromScene(event.position()) - self._press
            if slip.manhattanLength() < QApplication.startDragDistance():
                self.clicked.emit(*self.place(self._press))
            self.released.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._leave()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the timeline's keys work from here too

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def _leave(self) -> None:
        if self.pointer is not None:
            self.pointer = None
            self.left.emit()
            self.refresh()

    def _lay_out(self) -> None:
        frame = pg.GraphicsLayout()
        frame.setSpacing(0)
        for item, place in ((self.y_axis, (0, 0)), (self.box, (0, 1)), (self.x_axis, (1, 1))):
            frame.addItem(item, *place)
        self.setCentralItem(frame)
        self._fit_margins()
        self.box.disableAutoRange()
        for holder in (frame, self.box):  # or each frame would ask Python to paint them
            holder.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
        # Marks may overhang the area.
        self.box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)

    def _fit_margins(self) -> None:
        across = up = 0  # pixels to spare
        if self.has_equal_scales:
            (left, right), (bottom, top) = self.ranges
            width = self.width() - self.y_axis.maximumWidth() - self._right_margin
            height = self.height() - self.x_axis.maximumHeight() - self.top_margin - self.bottom_margin
            scale = min(width / (right - left), height / (top - bottom))
            across, up = round(width - scale * (right - left)), round(height - scale * (top - bottom))
        top_left = across // 2, self.top_margin + up // 2
        bottom_right = self._right_margin + across - across // 2, self.bottom_margin + up - up // 2
        margins = *top_left, *bottom_right
        if margins != self._margins:
            self._margins = margins
            self.centralWidget.setContentsMargins(*margins)

    def _cover(self) -> None:
        self.x_axis.fit_labels(self.height())
        self.y_axis.fit_labels(self.height())
        self._fit_margins()
        self.area = QRectF(0, 0, max(1, self.box.width()), max(1, self.box.height()))
        for layer in self.layers:
            layer.cover(self.area, self._right_margin)

    def _paint_grid(self, painter: QPainter) -> None:
        look = theme.current()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(look.grid))
        painter.drawLines(self.y_axis.grid_lines(self.area) + self.x_axis.grid_lines(self.area))
        painter.setPen(QColor(look.border))
        painter.drawLine(self.area.bottomLeft(), self.area.bottomRight())

    def _paint_top(self, painter: QPainter) -> None:
        if self.hasFocus():
            painter.save()
            painter.setPen(theme.current().pen(theme.current().accent, 2))
            painter.drawRoundedRect(self.area.adjusted(-2, -2, 2, 2), 3, 3)
            painter.restore()
        self.paint_marks(painter)
        if self.pointer is not None and (lines := self.describe(*self.place(self.pointer))):
            draw_readout(painter, self.area, self.pointer, lines)
