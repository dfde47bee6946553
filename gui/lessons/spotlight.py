"""Rings round the plots and controls that a step points at."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent, QRegion
from PySide6.QtWidgets import QGraphicsView, QWidget

from gui.views.workspace import Workspace
from gui.widgets import RADIUS, theme

_FOLLOW_MS = 120  # a target moves with any of its ancestors, and may not exist until its tab has a result


class Spotlight(QWidget):
    looked = Signal(list)  # the names that nothing visible has

    def __init__(self, workspace: Workspace) -> None:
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
        # Not the whole workspace: PySide would take the menus for its own, and drop them when it is rebuilt.
        space = self._workspace
        parts = (space.view, space.panel, space.timeline, space.metric_control) if self._names else ()
        widgets = [widget for part in parts for widget in part.findChildren(QWidget)]
        named = (widget for widget in reversed(widgets) if widget.accessibleName() in self._names)
        return {widget.accessibleName(): widget for widget in named if widget.isVisible()}

    def follow(self) -> None:
        targets = self.targets()
        rings = [self._ring(widget) for widget in targets.values()]
        self.looked.emit([name for name in self._names if name not in targets])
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

    def _ring(self, target: QWidget) -> QRect:
        above = 0 if isinstance(target, QGraphicsView) else 3  # a plot's title stands just above it
        return QRect(target.mapTo(self._workspace, QPoint()), target.size()).adjusted(-3, -above, 3, 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with theme.smooth_painter(self) as painter:
            painter.setPen(look.pen(look.accent, 2.5))
            for ring in self.rings:
                painter.drawRoundedRect(QRectF(ring), RADIUS, RADIUS)
