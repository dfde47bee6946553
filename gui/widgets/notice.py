"""The strip above the tab that says what is going on, or what went wrong. It never takes the focus."""

import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QProgressBar

from engine.common.errors import InputError
from gui.widgets import theme
from gui.widgets.basic import Button, Card, Label, literal, row

Action = Callable[[], object]
Actions = Mapping[str, Action | Mapping[str, Action]]  # a mapping makes a button with a menu

_LONGEST_TEXT = 600


class MenuButton(Button):
    def __init__(self, text: str, actions: Mapping[str, Action], tip: str = "") -> None:
        super().__init__(text, self._open, tip)
        self.setText(f"{literal(text)}…")
        self.choices = QMenu(self)
        for name, action in actions.items():
            self.choices.addAction(literal(name)).triggered.connect(lambda _=False, action=action: action())

    def _open(self) -> None:
        self.choices.popup(self.mapToGlobal(QPoint(0, self.height())))


@dataclass(frozen=True)
class Message:
    text: str
    actions: Actions
    is_problem: bool = False
    is_progress: bool = False


class Notice(Card):
    """It holds one message, and any work in progress. The latest shows; once that is cleared, the one before."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, Message] = {}
        self.label, self.bar = Label(wrap=True), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(160)
        self.buttons: dict[str, Button] = {}
        self._row = row((self.label, 1), self.bar)
        self.body.setContentsMargins(14, 3, 8, 7)
        self.body.addLayout(self._row)
        self.setAccessibleName("Notice")
        self._show()

    @property
    def topic(self) -> str:
        """Who is speaking. Each clears only its own message."""
        return next(reversed(self.messages), "")

    def say(self, topic: str, text: str, actions: Actions | None = None, *, is_problem: bool = False) -> None:
        """Show a message with a button for each action, and one to dismiss it."""
        self.messages = {key: own for key, own in self.messages.items() if own.is_progress and key != topic}
        self.messages[topic] = Message(text, {**(actions or {}), "Dismiss": lambda: None}, is_problem)
        self._show()

    def show_progress(self, topic: str, text: str, share: float | None, cancel: Action | None = None) -> None:
        """A share of None shows that work goes on, without saying how far it is."""
        if topic not in self.messages or self.messages[topic].text != text:
            self.messages.pop(topic, None)
            self.messages[topic] = Message(text, {"Cancel": cancel} if cancel else {}, is_progress=True)
            self._show()
        if topic == self.topic:
            self.bar.setRange(0, 0 if share is None else 1000)
            self.bar.setValue(round(1000 * (share or 0)))

    def show_error(self, topic: str, error: BaseException) -> None:
        if isinstance(error, InputError):
            self.say(topic, str(error), is_problem=True)
            return
        details = "".join(traceback.format_exception(error))
        text = (
            "There is not enough memory for this."
            if isinstance(error, MemoryError)
            else "Something unexpected went wrong."
        )
        actions = {"Copy details": lambda: QGuiApplication.clipboard().setText(details)}
        self.say(topic, f"{text} Your work is still here. ({type(error).__name__})", actions, is_problem=True)

    def bring_back(self, topic: str) -> None:
        """Put a message in front again, if it is still held."""
        if topic in self.messages:
            self.messages[topic] = self.messages.pop(topic)
            self._show()

    def clear(self, *topics: str) -> None:
        shown = self.topic
        self.messages = {key: own for key, own in self.messages.items() if key not in topics}
        if shown != self.topic:
            self._show()

    def resume(self, messages: dict[str, Message]) -> None:
        """Go on saying what a notice in another theme was saying."""
        self.messages = messages
        self._show()

    def _show(self) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {}
        if message := self.messages.get(self.topic):
            self.label.setText(message.text[:_LONGEST_TEXT] + "…" * (len(message.text) > _LONGEST_TEXT))
            self.label.set_colour(theme.current().warning if message.is_problem else theme.current().text)
            self.bar.setRange(0, 0)
            for name, action in message.actions.items():
                self.buttons[name] = self._button(name, action)
                self._row.addWidget(self.buttons[name])
        self.bar.setVisible(message is not None and message.is_progress)
        self.setVisible(message is not None)

    def _button(self, name: str, action: Action | Mapping[str, Action]) -> Button:
        if callable(action):
            return Button(name, partial(self._act, action))
        return MenuButton(name, {text: partial(self._act, own) for text, own in action.items()})

    def _act(self, action: Action) -> None:
        self.clear(self.topic)
        action()
