"""An ensemble as a row of thumbnails joined by plus signs. Only those in sight are ever made."""

from collections.abc import Callable
from functools import lru_cache

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from gui.widgets import theme

Spot = tuple[int, bool]  # a member, and whether it is the plus after it; member 0 is the start


class Strip(QAbstractScrollArea):
    hovered = Signal(object)  # a Spot, or None
    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        look = theme.current()
        self.count = self.current = 0
        self.colour = look.text
        self.spot: Spot | None = None
        self._side, self._pitch = look.pixels(40), look.pixels(62)
        self._thumbnail: Callable[[int], QImage] | None = None
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the timeline's keys already move through it
        self.setFont(look.font("tiny"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.horizontalScrollBar().setAccessibleName(f"{name} scroll bar")
        self.setFixedHeight(self._side + self.fontMetrics().height() + 5 + theme.RADIUS)
        self.viewport().setMouseTracking(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def set_thumbnails(self, thumbnail: Callable[[int], QImage], colour: str) -> None:
        self._thumbnail, self.colour = lru_cache(512)(thumbnail), colour
        self.viewport().update()

    def set_position(self, count: int, current: int) -> None:
        if (count, current) != (self.count, self.current):
            self.count, self.current = count, current
            self._fit_scroll()
            self.viewport().update()

    def box(self, member: int) -> QRectF:
        left = 3 + member * self._pitch - self.horizontalScrollBar().value()
        return QRectF(left, 3, self._side, self._side)

    def in_sight(self) -> range:
        left = self.horizontalScrollBar().value()
        last = min(self.count, (left + self.viewport().width()) // self._pitch)
        return range(left // self._pitch, last + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.current().card))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for member in self.in_sight():
                self._paint_member(painter, member)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turn = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - (turn.x() or turn.y()) * self._pitch // 60)
        self._hover(self._spot_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._spot_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self._spot_at(event.position())):
            self._hover(None)
            self.picked.emit(spot[0])

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.Hide):
            self._hover(None)
        return super().viewportEvent(event)

    def _spot_at(self, point: QPointF) -> Spot | None:
        member, within = divmod(int(point.x()) + self.horizontalScrollBar().value(), self._pitch)
        return (member, within > self._side + 4) if 0 <= member <= self.count else None

    def _hover(self, spot: Spot | None) -> None:
        if spot != self.spot:
            self.spot = spot
            self.viewport().update()
            self.hovered.emit(spot)

    def _fit_scroll(self) -> None:
        """Scroll just enough to keep the current member in sight, with some of those before it."""
        bar, width, left = self.horizontalScrollBar(), self.viewport().width(), self.current * self._pitch
        bar.setRange(0, max(0, (self.count + 1) * self._pitch - width))
        bar.setPageStep(width)
        bar.setSingleStep(self._pitch)
        behind = 0 if self.viewport().underMouse() else width // 2  # a click must not move what was clicked
        bar.setValue(min(max(bar.value(), left + self._pitch * (1 + bool(behind)) - width), left - behind))

    def _paint_member(self, painter: QPainter, member: int) -> None:
        if self._thumbnail is None:
            return
        look, box, is_current = theme.current(), self.box(member), member == self.current
        reached = self.spot[0] if self.spot and self.spot[1] else self.current
        is_lit = member == self.spot[0] if self.spot and not self.spot[1] else member <= reached
        painter.setOpacity(1 if is_lit else 0.4)
        painter.drawImage(box, self._thumbnail(member))
        painter.setOpacity(1)
        painter.setPen(look.pen(self.colour, 2) if is_current else look.pen(look.border))
        painter.drawRect(box.adjusted(-1, -1, 1, 1) if is_current else box)
        painter.setPen(QColor(self.colour if is_current else look.muted))
        under = QRectF(box.left() - 8, box.bottom() + 1, self._side + 16, self.fontMetrics().height())
        painter.drawText(under, Qt.AlignmentFlag.AlignCenter, f"{member:,}" if member else "start")
        is_hovered = self.spot == (member, True)
        if member < self.count or is_hovered:
            centre = QPointF(box.left() + (self._side + self._pitch) / 2, box.center().y())
            colour = self.colour if is_hovered else look.muted if member < reached else look.border
            painter.setPen(look.pen(colour, 2))
            for reach in (QPointF(look.pixels(4), 0), QPointF(0, look.pixels(4))):
                painter.drawLine(centre - reach, centre + reach)
