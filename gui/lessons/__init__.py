"""Taking a lesson beside the live plots."""

from gui.lessons.runner import LessonRunner, runner_of

__all__ = ["LessonRunner", "runner_of"]
