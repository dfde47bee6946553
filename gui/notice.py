"""The strip above the tab that says what is going on, or what went wrong. It never takes the focus."""

import traceback
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QProgressBar

from engine.errors import InputError
from gui import theme
from gui.widgets import Button, Card, Label, row

Actions = Mapping[str, Callable[[], object]]


class Notice(Card):
    def __init__(self) -> None:
        super().__init__()
        self.topic = ""  # who is speaking, so that each clears only its own message
        self.label, self.bar = Label(wrap=True), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(160)
        self.buttons: dict[str, Button] = {}
        self._row = row((self.label, 1), self.bar)
        self.body.setContentsMargins(14, 3, 8, 7)
        self.body.addLayout(self._row)
        self.setAccessibleName("Notice")
        self.hide()

    def say(self, topic: str, text: str, actions: Actions | None = None, *, is_problem: bool = False) -> None:
        """Show a message with a button for each action, and one to dismiss it."""
        self._show(topic, text, {**(actions or {}), "Dismiss": lambda: None})
        self.label.set_colour(theme.current().warning if is_problem else theme.current().text)
        self.bar.hide()

    def show_progress(
        self, topic: str, text: str, share: float | None, cancel: Callable[[], object] | None = None
    ) -> None:
        """A share of None shows that work goes on, without saying how far it is."""
        if (topic, text) != (self.topic, self.label.text()):
            self._show(topic, text, {"Cancel": cancel} if cancel else {})
            self.label.set_colour(theme.current().text)
        self.bar.setRange(0, 0 if share is None else 1000)
        self.bar.setValue(round(1000 * (share or 0)))
        self.bar.show()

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

    def clear(self, *topics: str) -> None:
        if self.topic in topics:
            self.topic = ""
            self.hide()

    def _show(self, topic: str, text: str, actions: Actions) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.topic = topic
        self.label.setText(text)
        self.buttons = {name: Button(name, partial(self._act, action)) for name, action in actions.items()}
        for button in self.buttons.values():
            self._row.addWidget(button)
        self.show()

    def _act(self, action: Callable[[], object]) -> None:
        self.clear(self.topic)
        action()
