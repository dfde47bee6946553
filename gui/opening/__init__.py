"""Bringing tables into the window and predictions out of it, away from the GUI thread."""

from gui.opening.opener import Opener
from gui.opening.saver import PredictionSaver

__all__ = ["Opener", "PredictionSaver"]
