"""In a hall a step's words lie in a low band under the plots, since a column would take a quarter of the screen."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from gui.state import LessonRunner
from gui.views.workspace import Workspace
from gui.widgets import Card, Line, ToolButton, holding, muted_label, row
from gui.widgets.loan import Loan

_STRETCH = 5  # beside the dock, in sliders' widths


class LessonBand(Card):
    """It borrows its parts from the lesson's pane. The title and the buttons go in the top row."""

    def __init__(self, runner: LessonRunner, workspace: Workspace) -> None:
        super().__init__()
        self._session, self._parts, self._loans = runner.session, row(), list[Loan]()
        self.add((self._parts, 1))
        self.lesson_title, self.place = Line("", "title", bold=True), muted_label()
        buttons = (
            ToolButton("Previous step", "Back", partial(runner.turn, -1), "Page Up"),
            ToolButton("Next step", "Next", partial(runner.turn, 1), "Page Down"),
            ToolButton("Leave", "Leave", runner.leave, "Go back to your own work, as you left it."),
        )
        self.top = holding(row(self.place, (self.lesson_title, 1), *buttons, spacing=4))
        workspace.header.insertWidget(workspace.header.indexOf(workspace.tabs), self.top, 9)
        workspace.footer.insertWidget(0, self, _STRETCH)
        self.hold()

    def hold(self, *parts: QWidget) -> None:
        """With no parts it gives back what it has, and hides."""
        if len(parts) != len(self._loans):
            while self._loans:
                self._loans.pop().end()
            self._loans = [Loan(part, self._parts) for part in parts]
        for widget in (self, self.top):
            widget.setVisible(bool(parts))

    def share_width(self) -> None:
        """So that the parts need as few lines as can be. Under a drag, the plots above hold still."""
        self.setMinimumHeight(self.height() * self._session.is_dragging)
        if self._session.is_dragging or not self._loans:
            return
        words, finding = (loan.widget for loan in self._loans)
        room = self._parts.geometry().width() - self._parts.spacing()

        def height(width: int) -> int:
            return max(words.heightForWidth(width), finding.heightForWidth(room - width))

        widths = [room * percent // 100 for percent in range(15, 86, 2)]
        least = min(map(height, widths))
        fitting = [width for width in widths if height(width) == least]
        width = fitting[len(fitting) // 2]
        self._parts.setStretch(0, width)
        self._parts.setStretch(1, room - width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.share_width()
