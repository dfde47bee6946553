"""What the window has to say: what is going on, or what went wrong. The notice strip shows it."""

import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from engine.common.errors import InputError

Action = Callable[[], object]
Actions = Mapping[str, Action | Mapping[str, Action]]  # a mapping makes a button with a menu


@dataclass(eq=False)
class Message:
    text: str
    actions: Actions
    is_problem: bool = False
    is_progress: bool = False
    share: float | None = None  # of the work, if that is known


class Notices(QObject):
    """It holds one message, and any work in progress. The latest shows; once that is cleared, the one before."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.messages: dict[str, Message] = {}

    @property
    def topic(self) -> str:
        """Who is speaking. Each clears only its own message."""
        return next(reversed(self.messages), "")

    def say(self, topic: str, text: str, actions: Actions | None = None, *, is_problem: bool = False) -> None:
        """Show a message with a button for each action, and one to dismiss it."""
        self.messages = {key: message for key, message in self.messages.items() if message.is_progress}
        self.interject(topic, text, actions, is_problem=is_problem)

    def interject(
        self, topic: str, text: str, actions: Actions | None = None, *, is_problem: bool = False
    ) -> None:
        """Like `say`, but what was being said comes back afterwards."""
        self.messages[topic] = Message(text, {**(actions or {}), "Dismiss": lambda: None}, is_problem)
        self.bring_back(topic)

    def show_progress(self, topic: str, text: str, share: float | None, cancel: Action | None = None) -> None:
        if topic not in self.messages or self.messages[topic].text != text:
            self.messages.pop(topic, None)
            self.messages[topic] = Message(text, {"Cancel": cancel} if cancel else {}, is_progress=True)
        self.messages[topic].share = share
        self.changed.emit()

    def show_error(self, topic: str, error: BaseException) -> None:
        if isinstance(error, InputError):
            self.say(topic, str(error), is_problem=True)
            return
        details = "".join(traceback.format_exception(error))
        text = "Something unexpected went wrong."
        if isinstance(error, MemoryError):
            text = "There is not enough memory for this."
        actions = {"Copy details": lambda: QGuiApplication.clipboard().setText(details)}
        self.say(topic, f"{text} Your work is still here. ({type(error).__name__})", actions, is_problem=True)

    def bring_back(self, topic: str) -> None:
        """Put a message in front again, if it is still held."""
        if topic in self.messages:
            self.messages[topic] = self.messages.pop(topic)
            self.changed.emit()

    def clear_news(self) -> None:
        """All but problems and work in progress."""
        self.clear(*(key for key, each in self.messages.items() if not (each.is_problem or each.is_progress)))

    def clear(self, *topics: str) -> None:
        self.messages = {key: message for key, message in self.messages.items() if key not in topics}
        self.changed.emit()
