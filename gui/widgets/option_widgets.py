"""Widgets that are bound to one of the session's options."""

from collections.abc import Mapping
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from engine.display.options import Option
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.buttons import Button, Picker
from gui.widgets.labels import literal, set_tip
from gui.widgets.layouts import row

Value = TypeVar("Value")


def chosen(session: Session, option: str, values: Mapping[Value, str], default: Value) -> Value:
    """An option that must be one of `values`."""
    value: Value = session.option(option, default)
    return value if value in values else default


class OptionBox(QCheckBox):
    """A tick box that is bound to one of the session's options."""

    def __init__(
        self, session: Session, option: Option[bool] | str, text: str, tip: str = "", default: bool = False
    ) -> None:
        if isinstance(option, Option):
            option, default = option.name, option.default
        super().__init__(literal(text))
        self._session, self._option, self._default = session, option, default
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFont(theme.current().font("small"))
        self.setAccessibleName(text)
        set_tip(self, tip)
        self._follow()
        self.toggled.connect(self._report)
        session.option_changed.connect(self._follow)

    def _follow(self) -> None:
        self.setChecked(self._session.option(self._option, self._default))

    def _report(self, checked: bool) -> None:
        self._session.set_option(self._option, checked)


class Switch(QWidget):
    """A button for each page of a tab, of which one is down. The option's default is the first."""

    def __init__(self, session: Session, option: str, values: Mapping[str, str]) -> None:
        super().__init__()
        self._session, self._option, self._values = session, option, values
        self.buttons = {value: self._button(value, text) for value, text in values.items()}
        self.setLayout(row(*self.buttons.values(), spacing=3))
        session.option_changed.connect(self._follow)
        self._follow()

    @property
    def value(self) -> str:
        return chosen(self._session, self._option, self._values, next(iter(self._values)))

    def _button(self, value: str, text: str) -> QPushButton:
        button = Button(text, lambda: self._session.set_option(self._option, value))
        button.setFont(theme.current().font("small"))
        button.setAccessibleName(f"{text} page")
        button.setCheckable(True)
        button.clicked.connect(self._follow)
        return button

    def _follow(self) -> None:
        for value, button in self.buttons.items():
            button.setChecked(value == self.value)


class OptionPicker(Picker):
    """A drop-down that is bound to an option."""

    def __init__(
        self, session: Session, option: Option[Any] | str, name: str, values: Any = None, default: Any = None
    ) -> None:
        if isinstance(option, Option):
            option, values, default = option.name, values or option.labels, option.default
        super().__init__(name, values)
        self._session, self._option, self._values, self._default = session, option, values, default
        self.setFont(theme.current().font("small"))
        self.picked.connect(self._store)
        session.option_changed.connect(self._follow)
        self._follow()

    @property
    def value(self) -> Any:
        default = self._default if self._default in self._values else next(iter(self._values), self._default)
        return chosen(self._session, self._option, self._values, default)

    def follow(self, values: Mapping[Any, str]) -> None:
        """Offer other values."""
        self._values = values
        self._follow()

    def _store(self, value: Any) -> None:
        self._session.set_option(self._option, value)

    def _follow(self) -> None:
        self.offer(self._values, self.value)
