"""Letting one figure fill the tab's place. The sliders and the timeline stay beside it."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QHoverEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolButton, QWidget

from gui.app.workspace import Workspace
from gui.controls.editing.tools import is_editing
from gui.presenting.figures import figure_round, figures_in
from gui.presenting.showcase import Showcase
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.buttons import Button
from gui.widgets.labels import set_tip
from gui.widgets.layouts import column, holding, paint_background

_FOLLOW_MS = 100


class _CornerButton(QToolButton):
    """It floats over the figure under the pointer. The keyboard has Enter instead."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Enlarge this plot")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedSize(theme.current().pixels(24), theme.current().pixels(24))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_tip(self, "Enlarge this plot. Right-click it to export.")
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(look.accent if self.underMouse() else look.border))
            painter.setBrush(QColor(look.card))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.translate(QRectF(self.rect()).center())
            painter.setPen(look.pen(look.text, 1.4))
            for side in (-look.scale, look.scale):
                painter.drawPolyline([QPointF(x, y) * side for x, y in ((1, -5), (5, -5), (5, -1))])
                painter.drawLine(QPointF(1.2, -1.2) * side, QPointF(5, -5) * side)


class Enlarger(QObject):
    """It lives and dies with one workspace."""

    changed = Signal()
    menu_opening = Signal(QMenu, object)  # a figure's menu, and the figure

    def __init__(self, workspace: Workspace, session: Session) -> None:
        super().__init__(workspace)
        self._workspace, self._session, self._stack = workspace, session, workspace.stack
        self.showcase, self.corner = Showcase(), _CornerButton(self._stack)
        self._hovered: QWidget | None = None
        self._covered: QWidget | None = None
        self.showcase.heading.addWidget(Button("Put back", self.put_back, "Show the whole tab (Esc)."))
        self._sheet = holding(column(self.showcase))
        self._sheet.setParent(self._stack)
        self._sheet.hide()
        paint_background(self._sheet, theme.current().window)
        self._clock = QTimer(self, interval=_FOLLOW_MS)
        self._clock.timeout.connect(self._follow)
        self.corner.clicked.connect(self._enlarge_hovered)
        session.option_changed.connect(self._follow)
        self._stack.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._stack.installEventFilter(self)

    @property
    def figure(self) -> QWidget | None:
        """The enlarged one."""
        return self.showcase.figure

    def enlarge(self, figure: QWidget) -> None:
        self.put_back()
        self._covered = self._workspace.view
        self._sheet.setGeometry(self._stack.rect())
        self._sheet.show()
        self._sheet.raise_()
        self.corner.hide()
        self._workspace.window().setFocus()
        self.showcase.take(figure, self._covered)
        self._covered.setEnabled(False)  # so that the Tab key skips what is out of sight
        self._clock.start()
        self.changed.emit()

    def enlarge_next(self) -> None:
        """The figure with the focus or the pointer, or else the first. After that, each in turn."""
        before = self.figure
        chosen = figure_round(QApplication.focusWidget()) or self._hovered
        self.put_back()
        if not (figures := figures_in(self._workspace.view)):
            self._session.problem.emit("This page has no plot to enlarge.")
        elif before in figures:
            self.enlarge(figures[(figures.index(before) + 1) % len(figures)])
        else:
            self.enlarge(chosen if chosen in figures else figures[0])

    def put_back(self) -> None:
        if self._covered is None:
            return
        self._workspace.window().setFocus()
        self._covered.setEnabled(True)
        self.showcase.give_back()
        self._sheet.hide()
        self._clock.stop()
        if layout := self._covered.layout():
            layout.activate()
        self._covered = None
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """These reach the stack from any widget in it that did not want them."""
        kind = event.type()
        if isinstance(event, QHoverEvent):
            self._hover(None if kind == QEvent.Type.HoverLeave else event.position().toPoint())
        elif isinstance(event, QContextMenuEvent):
            return self._offer_menu(event)
        elif isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress:
            figure = figure_round(QApplication.focusWidget())
            if figure and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._toggle(figure)
                figure.setFocus()
                return True
        elif kind == QEvent.Type.Resize:
            self._sheet.setGeometry(self._stack.rect())
        return False

    def _toggle(self, figure: QWidget) -> None:
        if figure is self.figure:
            self.put_back()
        else:
            self.enlarge(figure)

    def _figure_at(self, point: QPoint) -> QWidget | None:
        under = self._stack.childAt(point)
        figure = self._hovered if under is self.corner else figure_round(under)
        return (
            figure
            if figure and (figure is self.figure or self._workspace.view.isAncestorOf(figure))
            else None
        )

    def _hover(self, point: QPoint | None) -> None:
        figure = self._hovered = None if point is None else self._figure_at(point)
        is_in_the_way = is_editing(self._session) or QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if figure is None or self.figure or (is_in_the_way and not self.corner.isDown()):
            self.corner.hide()
            return
        self.corner.move(figure.mapTo(self._stack, QPoint(figure.width() - self.corner.width(), 0)))
        if self.corner.isHidden():
            self.corner.show()
            self.corner.raise_()

    def _enlarge_hovered(self) -> None:
        if self._hovered:
            self.enlarge(self._hovered)

    def _offer_menu(self, event: QContextMenuEvent) -> bool:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            figure = figure_round(QApplication.focusWidget())
        else:
            figure = self._figure_at(event.pos())
        if figure is None:
            return False
        menu = QMenu(self._workspace)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Put back" if figure is self.figure else "Enlarge", lambda: self._toggle(figure))
        menu.addSeparator()
        self.menu_opening.emit(menu, figure)
        menu.popup(event.globalPos())
        return True

    def _follow(self) -> None:
        self.corner.hide()
        if self.showcase.is_orphaned:
            self.put_back()
        self.showcase.follow()
