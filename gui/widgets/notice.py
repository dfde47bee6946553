"""The strip above the tab that says what is going on, or what went wrong. It never takes the focus."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from gui.state.notices import Action, Message, Notices
from gui.widgets import theme
from gui.widgets.buttons import Button, MenuButton
from gui.widgets.card import Card
from gui.widgets.labels import Label
from gui.widgets.layouts import discard, row

_LONGEST_TEXT = 600


class Notice(Card):
    def __init__(self, notices: Notices, parent: QWidget) -> None:
        super().__init__(margin=(14, 3, 8, 7), name="Notice")
        self.setParent(parent)  # or a message would open it as a window
        self._notices = notices
        self._shown: Message | None = None
        self.label, self.bar = Label(wrap=True), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(160)
        self.buttons: dict[str, Button] = {}
        self._row = row((self.label, 1), self.bar)
        self.add(self._row)
        notices.changed.connect(self._follow)
        self._show(notices.messages.get(self.topic))

    @property
    def topic(self) -> str:
        return self._notices.topic

    def _follow(self) -> None:
        if (message := self._notices.messages.get(self.topic)) is not self._shown:
            self._show(message)
        if message and message.is_progress:
            self.bar.setRange(0, 0 if message.share is None else 1000)
            self.bar.setValue(round(1000 * (message.share or 0)))

    def _show(self, message: Message | None) -> None:
        discard(*self.buttons.values())
        self.buttons, self._shown = {}, message
        if message:
            self.label.setText(message.text[:_LONGEST_TEXT] + "…" * (len(message.text) > _LONGEST_TEXT))
            self.label.set_colour(theme.current().warning if message.is_problem else theme.current().text)
            self.bar.setRange(0, 0)
            for name, action in message.actions.items():
                self.buttons[name] = self._button(name, action)
                self._row.addWidget(self.buttons[name])
        self.bar.setVisible(message is not None and message.is_progress)
        self.setHidden(message is None)

    def _button(self, name: str, action: Action | Mapping[str, Action]) -> Button:
        if callable(action):
            return Button(name, partial(self._act, action))
        return MenuButton(name, {text: partial(self._act, choice) for text, choice in action.items()})

    def _act(self, action: Action) -> None:
        self._notices.clear(self.topic)
        action()
