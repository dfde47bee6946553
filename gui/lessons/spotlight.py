"""Rings round the plots and controls that a step points at."""

from collections.abc import Sequence

from PySide6.QtCore import QMargins, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPaintEvent, QRegion
from PySide6.QtWidgets import QGraphicsView, QWidget

from gui.state import timer
from gui.views.workspace import Workspace
from gui.widgets import RADIUS, theme
from gui.widgets.details import Detail, is_on_offer

_FOLLOW_MS = 120  # a target moves with any of its ancestors, and may not exist until its tab has a result


def _all_round(width: int) -> QMargins:
    return QMargins(width, width, width, width)


class Spotlight(QWidget):
    looked = Signal(list)  # the names that nothing visible has

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rings: list[QRect] = []
        self._workspace, self._names = workspace, tuple[str, ...]()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        timer(self, _FOLLOW_MS, self.follow, repeats=True).start()
        workspace.session.option_changed.connect(self.follow)
        self.hide()

    def point_at(self, names: Sequence[str]) -> None:
        self._names = tuple(names)
        self.follow()

    def targets(self) -> dict[str, QWidget]:
        """Of two visible widgets with one name, the outer."""
        # Not the whole workspace: PySide would take the menus for its own, and drop them when it is rebuilt.
        space = self._workspace
        tabs = (part for part in space.stack.children() if isinstance(part, QWidget) and not part.isHidden())
        parts = (*tabs, space.panel, space.panel.dock, space.timeline, space.metric_control)
        widgets = [widget for part in parts if self._names for widget in part.findChildren(QWidget)]
        named = (widget for widget in reversed(widgets) if widget.accessibleName() in self._names)
        return {widget.accessibleName(): widget for widget in named if is_on_offer(widget)}

    def follow(self) -> None:
        space, targets = self._workspace, self.targets()
        for detail in (*space.view.findChildren(Detail), space.metric_control.parentWidget()):
            if isinstance(detail, Detail):  # presenting may have left out what the step is about
                detail.setVisible(any(map(detail.isAncestorOf, targets.values())))
        is_covered = not space.view.isEnabledTo(space.stack)  # by an enlarged plot
        ringed = (
            widget for widget in targets.values() if not (is_covered and space.stack.isAncestorOf(widget))
        )
        rings = [ring for widget in ringed if (ring := self._ring(widget)).isValid()]
        self.looked.emit([name for name in self._names if name not in targets])
        if rings != self.rings or self.size() != space.size():
            self.rings, mask, reach = rings, QRegion(), theme.current().pixels(2) + 1
            # Masked, so that a plot inside a ring repaints without this widget. Its corners curve inwards.
            for ring in rings:
                mask += QRegion(ring + _all_round(reach)) - QRegion(ring - _all_round(reach + RADIUS // 2))
            self.hide()  # a new mask alone would leave pieces of the old rings on the plots, which are opaque
            self.setGeometry(space.rect())
            self.setMask(mask)
            self.setVisible(bool(rings))
            self.raise_()
            self.update()

    def _ring(self, target: QWidget) -> QRect:
        """Round as much of it as is in sight: it may be scrolled away."""
        space = self._workspace
        sight = QRect(target.mapTo(space, QPoint()), target.size())
        holder = target
        while (holder := holder.parentWidget() or space) is not space:
            sight &= QRect(holder.mapTo(space, QPoint()), holder.size())
        is_tight = theme.current().is_brief  # words then touch it above and below
        is_plot = isinstance(target, QGraphicsView)  # its title stands just above it
        above = 0 if is_tight or is_plot else 3
        ring = sight.adjusted(-3, -above, 3, 1 if is_tight else 2)
        return ring & (space.rect() - _all_round(2)) if sight.isValid() else QRect()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with theme.smooth_painter(self) as painter:
            painter.setPen(look.pen(look.accent, 2.5))
            for ring in self.rings:
                painter.drawRoundedRect(QRectF(ring), RADIUS, RADIUS)
