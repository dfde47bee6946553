"""Giving an open lesson its pane in the side column."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from gui.state import LessonRunner
from gui.views.frame import WorkspaceFrame

if TYPE_CHECKING:
    from gui.lessons.pane import LessonPane


class LessonSidebar(QObject):
    def __init__(self, frame: WorkspaceFrame, runner: LessonRunner) -> None:
        super().__init__(frame)
        self._frame, self._runner = frame, runner
        self.pane: LessonPane | None = None
        frame.rebuilt.connect(self._join_workspace)
        runner.turned.connect(self._follow)

    def _join_workspace(self) -> None:
        self.pane = None  # the old workspace took it along
        self._follow()

    def _follow(self) -> None:
        if self._runner.lesson and self.pane is None:
            from gui.lessons.pane import LessonPane  # here, since the lessons would slow every launch

            self.pane = LessonPane(self._runner, self._frame.workspace, self._frame.worker)
        elif self.pane and self._runner.lesson is None:
            self.pane.remove()
            self.pane = None
