"""Letting one figure fill the tab's place. The sliders and the timeline stay beside it."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QHoverEvent, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget, QToolButton, QWidget

from engine.display.options import ENLARGED
from gui.controls.editing.tools import is_editing
from gui.state import Session, Worker, timer
from gui.views.view import View
from gui.widgets import Button, Figure, FigureCard, column, figure_around, figures_in, holding, set_tip, theme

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
        with theme.smooth_painter(self) as painter:
            painter.setPen(QColor(look.accent if self.underMouse() else look.border))
            painter.setBrush(QColor(look.card))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.translate(QRectF(self.rect()).center())
            painter.setPen(look.pen(look.text, 1.4))
            for side in (-look.scale, look.scale):
                painter.drawPolyline([QPointF(x, y) * side for x, y in ((1, -5), (5, -5), (5, -1))])
                painter.drawLine(QPointF(1.2, -1.2) * side, QPointF(5, -5) * side)


class Enlarger(QObject):
    """It enlarges the figure that the option "enlarged" names. It lives and dies with one stack of tabs."""

    menu_opening = Signal(QMenu, object)  # a figure's menu, and the figure

    def __init__(self, stack: QStackedWidget, session: Session, worker: Worker) -> None:
        super().__init__(stack)
        self._session, self._stack, self._worker = session, stack, worker
        self.card, self.corner = FigureCard(), _CornerButton(self._stack)
        self._hovered: Figure | None = None
        self._covered: View | None = None
        self.card.heading.addWidget(Button("Put back", self.put_back, "Show the whole tab (Esc)."))
        self._overlay = holding(column(self.card), theme.current().window)
        self._overlay.setParent(self._stack)
        self._overlay.hide()
        self._clock = timer(self, _FOLLOW_MS, self._follow, repeats=True)
        self.corner.clicked.connect(self._enlarge_hovered)
        self._idle = timer(self, 0, self._forget_absent)  # one job may end only for the next to start
        session.option_changed.connect(self._follow)
        worker.busy_changed.connect(self._follow_work)
        self._stack.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._stack.installEventFilter(self)

    @property
    def figure(self) -> Figure | None:
        """The enlarged one."""
        return self.card.figure

    @property
    def _view(self) -> View:
        return cast(View, self._stack.currentWidget())

    def enlarge(self, figure: Figure) -> None:
        self._session.set_option(ENLARGED, figure.name)

    def put_back(self) -> None:
        self._session.set_options({ENLARGED: ""})

    def _take(self, figure: Figure) -> None:
        self._covered = self._view
        self._overlay.setGeometry(self._stack.rect())
        self._overlay.show()
        self._overlay.raise_()
        self._stack.window().setFocus()
        self.card.take(figure)
        self._covered.setEnabled(False)  # so that the Tab key skips what is out of sight
        self._clock.start()

    def enlarge_next(self) -> None:
        """The figure with the focus or the pointer, or else the first. After that, each in turn."""
        before = self.figure
        chosen = figure_around(QApplication.focusWidget()) or self._hovered
        self._give_back()
        if not (figures := figures_in(self._view)):
            self._session.problem.emit("This page has no plot to enlarge.")
        elif before in figures:
            self.enlarge(figures[(figures.index(before) + 1) % len(figures)])
        else:
            self.enlarge(chosen if chosen in figures else figures[0])
        self._follow()  # the next may be the same one

    def _give_back(self) -> None:
        if self._covered is None:
            return
        self._stack.window().setFocus()
        self._covered.setEnabled(True)
        self.card.give_back()
        self._overlay.hide()
        self._clock.stop()
        if layout := self._covered.layout():
            layout.activate()
        self._covered = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """These reach the stack from any widget in it that did not want them."""
        kind = event.type()
        if isinstance(event, QHoverEvent):
            self._hover(None if kind == QEvent.Type.HoverLeave else event.position().toPoint())
        elif isinstance(event, QContextMenuEvent):
            return self._offer_menu(event)
        elif isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress:
            figure = figure_around(QApplication.focusWidget())
            if figure and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._toggle(figure)
                figure.widget.setFocus()
                return True
        elif kind == QEvent.Type.Resize:
            self._overlay.setGeometry(self._stack.rect())
        return False

    def _toggle(self, figure: Figure) -> None:
        if figure is self.figure:
            self.put_back()
        else:
            self.enlarge(figure)

    def _figure_at(self, point: QPoint) -> Figure | None:
        under = self._stack.childAt(point)
        figure = self._hovered if under is self.corner else figure_around(under)
        is_on_tab = figure is not None and self._view.isAncestorOf(figure.widget)
        return figure if is_on_tab or figure is self.figure else None

    def _hover(self, point: QPoint | None) -> None:
        figure = self._hovered = None if point is None else self._figure_at(point)
        is_in_the_way = is_editing(self._session) or QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if figure is None or self.figure or (is_in_the_way and not self.corner.isDown()):
            self.corner.hide()
            return
        place = QPoint(figure.widget.width() - self.corner.width(), 0)
        self.corner.move(figure.widget.mapTo(self._stack, place))
        if self.corner.isHidden():
            self.corner.show()
            self.corner.raise_()

    def _enlarge_hovered(self) -> None:
        if self._hovered:
            self.enlarge(self._hovered)

    def _offer_menu(self, event: QContextMenuEvent) -> bool:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            figure = figure_around(QApplication.focusWidget())
        else:
            figure = self._figure_at(event.pos())
        if figure is None:
            return False
        menu = QMenu(self._stack)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Put back" if figure is self.figure else "Enlarge", lambda: self._toggle(figure))
        menu.addSeparator()
        self.menu_opening.emit(menu, figure)
        menu.popup(event.globalPos())
        return True

    def _follow(self) -> None:
        self.corner.hide()
        name = self._session.option(ENLARGED)
        if self.figure and (self.card.is_orphaned or self.figure.name != name):
            self._give_back()
        if name and not self.figure:
            for figure in [figure for figure in figures_in(self._view) if figure.name == name][:1]:
                self._take(figure)
        if self._covered:
            self.card.follow([*self._covered.page_titles, *self._covered.choices])

    def _follow_work(self, is_busy: bool) -> None:
        """Only with its result does a tab know which figures it shows."""
        if not is_busy and self._session.option(ENLARGED):
            self._idle.start()

    def _forget_absent(self) -> None:
        self._follow()
        if not (self.figure or self._worker.is_busy):
            self.put_back()
