"""Two ways in which a slot is often connected."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, SignalInstance


def call_now_and_on(slot: Callable[[], object], *signals: SignalInstance) -> None:
    for signal in signals:
        signal.connect(slot)
    slot()


def timer(parent: QObject, milliseconds: int, slot: Callable[[], object], repeats: bool = False) -> QTimer:
    """It is not started yet. Unlike `QTimer.singleShot`, it lets go of the slot if the parent goes first."""
    made = QTimer(parent, singleShot=not repeats, interval=milliseconds)
    made.timeout.connect(slot)
    return made
