"""Experiment files in the window: saving, opening, the note, and keeping unsaved work."""

from gui.saving.documents import Documents

__all__ = ["Documents"]
