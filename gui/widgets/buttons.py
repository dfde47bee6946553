"""Buttons: plain, low, with a list to pick from, or with contents to unfold."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLayout, QMenu, QPushButton, QToolButton, QWidget

from gui.state.notices import Action
from gui.widgets import theme
from gui.widgets.labels import literal, set_tip
from gui.widgets.layouts import column, holding, let_shrink, row

OnPick = Callable[[Any], object]


def introduce(control: QWidget, name: str, tip: str = "", small: bool = False) -> None:
    """The mouse gives a control no focus, so that the arrow keys and space stay with the timeline."""
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    control.setAccessibleName(name)
    set_tip(control, tip)
    if small:
        control.setFont(theme.current().font("small"))


def pop_up(menu: QMenu, button: QWidget) -> None:
    menu.popup(button.mapToGlobal(QPoint(0, button.height())))


class Button(QPushButton):
    """Its `name`, for lessons and screen readers, is its text unless another is given."""

    def __init__(
        self,
        text: str,
        on_click: Action,
        tip: str = "",
        *,
        name: str = "",
        primary: bool = False,
        small: bool = False,
    ) -> None:
        super().__init__(literal(text))
        introduce(self, name or text, tip, small)
        self.setProperty("primary", primary)
        self.clicked.connect(lambda: on_click())


class ToolButton(QToolButton):
    """Small, muted and without a border."""

    def __init__(self, name: str, text: str, on_click: Action, tip: str = "") -> None:
        super().__init__()
        introduce(self, name, tip, small=True)
        self.setText(text)
        self.clicked.connect(lambda: on_click())


class MenuButton(Button):
    def __init__(self, text: str, actions: Mapping[str, Action], tip: str = "", small: bool = False) -> None:
        super().__init__(f"{text}…", lambda: pop_up(self.choices, self), tip, name=text, small=small)
        self.choices = QMenu(self)
        self.offer(actions)

    def offer(self, actions: Mapping[str, Action]) -> None:
        self.choices.clear()
        for name, action in actions.items():
            self.choices.addAction(literal(name)).triggered.connect(lambda _=False, action=action: action())


class ProseButton(Button):
    """A button that holds wrapped labels."""

    def __init__(self, name: str, on_click: Action, contents: QLayout) -> None:
        super().__init__("", on_click, name=name)
        self._contents = contents
        self.setLayout(contents)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        let_shrink(self, upright=False)

    def sizeHint(self) -> QSize:
        return self._contents.sizeHint()


class Chip(Button):
    """A low button that the session turns on and off. A click only asks for that."""

    def __init__(self, text: str, on_click: Action, tip: str = "", name: str = "") -> None:
        super().__init__(text, on_click, tip, name=name, small=True)
        look = theme.current()
        self.setCheckable(True)
        self.setStyleSheet(f"QPushButton {{ padding: 0 {look.pixels(7)}px; }}")
        self.setFixedHeight(look.pixels(21))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def nextCheckState(self) -> None:
        pass


class Picker(QComboBox):
    """A drop-down of values. `on_pick` is only told of the user's own choice."""

    picked = Signal(object)

    def __init__(
        self,
        name: str,
        options: Mapping[Any, str] | None = None,
        on_pick: OnPick | None = None,
        small: bool = False,
    ) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        introduce(self, name, small=small)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        self.offer(options or {}, None)
        self.currentIndexChanged.connect(self._report)
        if on_pick:
            self.picked.connect(on_pick)

    @property
    def chosen(self) -> Any:
        return list(self._options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str], chosen: Any) -> None:
        with QSignalBlocker(self):
            if list(options.items()) != list(self._options.items()):
                self._options = dict(options)
                self.clear()
                self.addItems(list(options.values()))
            self.setCurrentIndex(list(options).index(chosen) if chosen in options else 0)

    def offer_names(self, names: Iterable[str], chosen: str | None) -> None:
        self.offer({name: name for name in names}, chosen)

    def choose(self, value: Any) -> None:
        self.offer(self._options, value)

    def sizeHint(self) -> QSize:
        return super().sizeHint().boundedTo(QSize(theme.current().pixels(200), 100))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(70, 100))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a control must not change it

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        look, tip = theme.current(), QPointF(self.width() - 11, self.height() / 2 + 2)
        with theme.smooth_painter(self) as painter:
            painter.setPen(look.pen(look.muted if self.isEnabled() else look.border, 1.4))
            painter.drawPolyline([tip + QPointF(-3.5, -3.5), tip, tip + QPointF(3.5, -3.5)])

    def _report(self, index: int) -> None:
        if index >= 0:
            self.picked.emit(self.chosen)


class Fold(QWidget):
    """Contents that stay out of sight until they are asked for."""

    def __init__(self, name: str, contents: QLayout) -> None:
        super().__init__()
        self.contents = holding(contents)
        self.button = QToolButton()
        self.button.setCheckable(True)
        introduce(self.button, name, small=True)
        self.button.toggled.connect(self._open)
        self.heading = row(self.button, None)
        self.setLayout(column(self.heading, self.contents, spacing=2))
        self._open(False)

    def _open(self, is_open: bool) -> None:
        self.button.setText("− More" if is_open else "+ More")
        self.contents.setVisible(is_open)
