"""Widgets that are bound to a display option."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from engine.display.options import Option
from gui.state import Session, call_now_and_on
from gui.widgets import theme
from gui.widgets.buttons import Button, Picker, introduce
from gui.widgets.details import leave_out
from gui.widgets.labels import literal
from gui.widgets.layouts import holding, row

Value = TypeVar("Value")
PageType = TypeVar("PageType", bound=QWidget)


class OptionBox(QCheckBox):
    def __init__(
        self, session: Session, option: Option[bool], text: str, tip: str = "", name: str = ""
    ) -> None:
        super().__init__(literal(text))
        self._session, self._option = session, option
        introduce(self, name or text, tip, small=True)
        call_now_and_on(self._follow, session.option_changed)
        self.toggled.connect(partial(session.set_option, option))

    def _follow(self) -> None:
        self.setChecked(self._session.option(self._option))


class OptionPicker(Picker, Generic[Value]):
    """A drop-down of the option's choices, or of others. One that is not on offer reads as the first."""

    def __init__(self, session: Session, option: Option[Value], name: str, small: bool = True) -> None:
        super().__init__(name, on_pick=partial(session.set_option, option), small=small)
        self._session, self._option = session, option
        self.follow(option.labels)
        session.option_changed.connect(self._follow)

    @property
    def value(self) -> Value:
        value = self._session.option(self._option)
        return value if value in self._values else next(iter(self._values), value)

    def follow(self, values: Mapping[Value, str]) -> None:
        """Offer other values."""
        self._values = values
        self._follow()

    def _follow(self) -> None:
        self.offer(self._values, self.value)


class Pages(QStackedWidget, Generic[PageType]):
    """Pages of which one is on show. Lay `switch`, their row of buttons, out where it belongs.

    `build` makes a key's page, when that is first needed.
    If it `waits`, the old page stays until `show_page`, so that a new one is never seen without its result.
    """

    def __init__(
        self,
        session: Session,
        option: Option[str],
        build: Callable[[str], PageType],
        *,
        waits: bool = False,
        button: type[Button] = Button,
    ) -> None:
        super().__init__()
        self._session, self._option, self._build, self._waits = session, option, build, waits
        self._offered = list(option.labels)
        self.built: dict[str, PageType] = {}
        self.buttons = {key: self._button(button, key) for key in option.labels}
        self.switch = holding(buttons := row(*self.buttons.values(), spacing=3))
        self._picker: Picker | None = None  # it stands for the buttons where those are left out
        if theme.current().is_brief:
            leave_out(*self.buttons.values())
            self._picker = Picker("Page", on_pick=self._choose, small=True)
            buttons.addWidget(self._picker)
        session.option_changed.connect(self._follow)
        self._follow()

    @property
    def key(self) -> str:
        """The chosen page's. One that is not on offer gives way to the first that is."""
        key = self._session.option(self._option)
        return key if key in self._offered else self._offered[0]

    @property
    def title(self) -> str:
        return self._option.labels[self.key]

    @property
    def chosen(self) -> PageType:
        return self.page(self.key)

    def page(self, key: str) -> PageType:
        if key not in self.built:
            page = self.built[key] = self._build(key)
            if self.indexOf(page) < 0:  # two keys may share a page
                self.addWidget(page)
        return self.built[key]

    def show_page(self, key: str) -> PageType:
        self.setCurrentWidget(self.page(key))
        return self.built[key]

    def offer(self, keys: Iterable[str]) -> None:
        """Only these have a button."""
        self._offered = list(keys)
        for key, button in self.buttons.items():
            button.setVisible(key in self._offered)
        self._follow()

    def _button(self, kind: type[Button], key: str) -> Button:
        text = self._option.labels[key]
        button = kind(text, partial(self._choose, key))
        introduce(button, f"{text} page", small=True)
        button.setCheckable(True)
        return button

    def _choose(self, key: str) -> None:
        self._session.set_option(self._option, key)
        self._follow()  # a click on the chosen page's button must leave it down

    def _follow(self) -> None:
        for key, button in self.buttons.items():
            button.setChecked(key == self.key)
        if self._picker is not None:
            labels = {key: text for key, text in self._option.labels.items() if key in self._offered}
            self._picker.offer(labels, self.key)
        if not self._waits:
            self.show_page(self.key)
