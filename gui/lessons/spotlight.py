"""Rings round the plots and controls that a step points at."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.theme import RADIUS

_TALL = 50  # anything taller has a title just above it, which the ring must not cross
_FOLLOW_MS = 120  # a target moves with any of its ancestors, and may not exist until its tab has a result


class Spotlight(QWidget):
    def __init__(self, workspace: QWidget) -> None:
        super().__init__(workspace)
        self.rings: list[QRect] = []
        self._workspace, self._names = workspace, tuple[str, ...]()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._clock = QTimer(self, interval=_FOLLOW_MS)
        self._clock.timeout.connect(self.follow)
        self._clock.start()
        self.hide()

    def point_at(self, names: Sequence[str]) -> None:
        self._names = tuple(names)
        self.follow()

    def targets(self) -> dict[str, QWidget]:
        """Of two visible widgets with one name, the outer."""
        widgets = self._workspace.findChildren(QWidget) if self._names else []
        named = (own for own in reversed(widgets) if own.accessibleName() in self._names)
        return {own.accessibleName(): own for own in named if own.isVisible()}

    def follow(self) -> None:
        places = (QRect(own.mapTo(self._workspace, QPoint()), own.size()) for own in self.targets().values())
        rings = [own.adjusted(-3, 0 if own.height() > _TALL else -3, 3, 2) for own in places]
        if rings != self.rings:
            self.rings, mask = rings, QRegion()
            # Masked, so that a plot inside a ring repaints without this widget.
            for ring in rings:
                mask += QRegion(ring.adjusted(-2, -2, 2, 2)) - QRegion(ring.adjusted(4, 4, -4, -4))
            self.setGeometry(self._workspace.rect())
            self.setMask(mask)
            self.setVisible(bool(rings))
            self.raise_()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(look.pen(look.accent, 2.5))
            for ring in self.rings:
                painter.drawRoundedRect(QRectF(ring), RADIUS, RADIUS)
