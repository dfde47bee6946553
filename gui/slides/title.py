"""The title of the slide on show."""

from functools import partial

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QWidget

from gui.state import Talk, call_now_and_on
from gui.views.workspace import Workspace
from gui.widgets import Button, Line, muted_label, row, theme

_MOST_CLAIMED = 420  # pixels of a row that it may have to share


class SlideTitle(QWidget):
    """Above the tab, with the slide's buttons. In a presentation it stands alone, in the top row."""

    def __init__(self, talk: Talk, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._talk = talk
        self._is_presenting = theme.current().is_presenting
        self.title, self.count = Line("", "title", bold=True, name="Title of the slide"), muted_label()
        button = partial(Button, small=True)
        tip = "Keep these changes in the slide."
        self.update_button = button("Update", talk.update_shown, tip, name="Update this slide", primary=True)
        tip = "Show the slide as it was kept."
        self.reset = button("Reset", lambda: talk.show(talk.place), tip, name="Reset this slide")
        tip = "Go back to your own view, as you left it."
        leave = button("Leave", partial(talk.show, None), tip, name="Leave the slides")
        parts = self.count, (self.title, 1), self.update_button, self.reset, leave
        self.setLayout(row(*parts, margin=(theme.current().pixels(10), 0, 0, 0)))
        if self._is_presenting:
            leave.hide()
            workspace.header.insertWidget(0, self, 1)
            self._tab_picker = workspace.tab_picker
        else:
            workspace.put_above_tab(self)
        call_now_and_on(self._follow, talk.session.slides_changed, talk.session.changed)

    def _show_title(self, text: str) -> None:
        """In a hall it is as large as its share of the row allows."""
        look = theme.current()
        self.title.setText(text)
        if self._is_presenting:
            most, large = look.pixels(_MOST_CLAIMED), look.font("figure", bold=True)
            is_short = QFontMetrics(large).horizontalAdvance(text) < most
            self.title.setFont(large if is_short else look.font("title", bold=True))
            self.title.setMinimumWidth(min(self.title.fontMetrics().horizontalAdvance(text) + 2, most))
            self.title.setFixedHeight(look.pixels(21))

    def _follow(self) -> None:
        slides, place = self._talk.slides, self._talk.place
        self.setVisible(place is not None)
        if self._is_presenting:
            self._tab_picker.setVisible(place is None)
        if place is not None:
            self._show_title(slides[place].title)
            self.count.setText(f"{place + 1} / {len(slides)}")
            for button in (self.update_button, self.reset):
                button.setVisible(self._talk.is_changed and not self._is_presenting)
