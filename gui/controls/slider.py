from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPointF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSlider, QStyle

from engine.display.options import Option
from gui.state import Session
from gui.widgets import introduce, theme


class Slider(QSlider):
    """A slider whose handle jumps to the pointer, and that leaves the keyboard to the timeline."""

    def __init__(self, name: str, on_slide: Callable[[int], object] | None = None, last: int = 99) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, last)
        if on_slide:
            self.valueChanged.connect(on_slide)
        self._radius = theme.current().pixels(7)
        self.colour = theme.current().accent
        introduce(self, name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(2 * self._radius + 4)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.height())

    def show_value(self, value: int, last: int | None = None) -> None:
        """Without telling anybody. With `last`, it runs from 0 to that."""
        with QSignalBlocker(self):
            if last is not None:
                self.setRange(0, last)
            self.setValue(value)

    def handle_centre(self) -> QPointF:
        along = QStyle.sliderPositionFromValue(self.minimum(), self.maximum(), self.value(), self._span())
        return QPointF(self._radius + 2 + along, self.height() / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            if focused := QApplication.focusWidget():
                focused.clearFocus()
            self.setSliderDown(True)
            # Taking hold of the handle must not nudge a value that was typed.
            if abs(event.position().x() - self.handle_centre().x()) > self._radius:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along = round(event.position().x()) - self._radius - 2
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, self._span()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a control must not change it

    def paintEvent(self, event: QPaintEvent) -> None:
        look, handle = theme.current(), self.handle_centre()
        ink = self.colour if self.isEnabled() else look.border
        with theme.smooth_painter(self) as painter:
            for colour, end in ((look.border, self._radius + 2 + self._span()), (ink, handle.x())):
                pen = look.pen(colour, 4)
                pen.setCosmetic(False)
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                overhang = (self._radius - 2) * (colour != ink)
                painter.drawLine(QPointF(4, handle.y()), QPointF(end + overhang, handle.y()))
            pen.setWidthF(1.8)
            painter.setPen(pen)
            painter.setBrush(QColor(ink if self.hasFocus() or self.isSliderDown() else look.card))
            painter.drawEllipse(handle, self._radius, self._radius)

    def _span(self) -> int:
        return self.width() - 2 * self._radius - 4


class ShareSlider(Slider):
    """It sets an option that runs from 0 to 1."""

    def __init__(self, name: str, session: Session, option: Option[Any], steps: int = 200) -> None:
        super().__init__(name, lambda step: session.set_option(option, step / steps), steps)

    def show_share(self, share: float) -> None:
        self.show_value(round(self.maximum() * share))
