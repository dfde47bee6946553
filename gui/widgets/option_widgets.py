"""Widgets that are bound to a display option."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from engine.display.options import Option
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.buttons import Picker
from gui.widgets.labels import literal, set_tip

Value = TypeVar("Value")


class OptionBox(QCheckBox):
    def __init__(self, session: Session, option: Option[bool], text: str, tip: str = "") -> None:
        super().__init__(literal(text))
        self._session, self._option = session, option
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFont(theme.current().font("small"))
        self.setAccessibleName(text)
        set_tip(self, tip)
        self._follow()
        self.toggled.connect(self._store)
        session.option_changed.connect(self._follow)

    def _follow(self) -> None:
        self.setChecked(self._session.option(self._option))

    def _store(self, checked: bool) -> None:
        self._session.set_option(self._option, checked)


class OptionPicker(Picker, Generic[Value]):
    """A drop-down of the option's choices, or of other `values`. One that is not on offer reads as the first."""

    def __init__(
        self, session: Session, option: Option[Value], name: str, values: Mapping[Value, str] | None = None
    ) -> None:
        super().__init__(name)
        self._session, self._option = session, option
        self.setFont(theme.current().font("small"))
        self.follow(values or option.labels)
        self.picked.connect(self._store)
        session.option_changed.connect(self._follow)

    @property
    def value(self) -> Value:
        value = self._session.option(self._option)
        return value if value in self._values else next(iter(self._values), value)

    def follow(self, values: Mapping[Value, str]) -> None:
        """Offer other values."""
        self._values = values
        self._follow()

    def _store(self, value: Value) -> None:
        self._session.set_option(self._option, value)

    def _follow(self) -> None:
        self.offer(self._values, self.value)
