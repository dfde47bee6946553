"""The Lessons tab: is this claim true? Guess, then watch the experiment."""

from gui.views.lessons.view import LessonsView

__all__ = ["LessonsView"]
