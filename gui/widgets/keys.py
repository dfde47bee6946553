"""The keys that differ between systems. Where Qt says Ctrl, a Mac has Command."""

import sys

from PySide6.QtGui import QKeySequence


def is_mac() -> bool:
    return sys.platform == "darwin"


def key_name(keys: str | QKeySequence) -> str:
    """As this system writes it: Ctrl+Z, or ⌘Z."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def presenting_keys() -> list[QKeySequence]:
    """A Mac's own function keys belong to the system, but a clicker's start button sends F5 there too."""
    clicker = [QKeySequence("F5"), QKeySequence("Shift+F5")]
    if is_mac():
        return [*QKeySequence.keyBindings(QKeySequence.StandardKey.FullScreen), *clicker]
    return [*clicker, QKeySequence("F11")]


def new_slide_keys() -> list[QKeySequence]:
    """On a Mac, ⌘M means Minimise."""
    return [QKeySequence("Ctrl+Shift+M" if is_mac() else "Ctrl+M"), QKeySequence("F6")]
