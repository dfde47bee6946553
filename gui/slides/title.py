"""The title of the slide on show."""

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QWidget

from gui.state import Talk
from gui.views.workspace import Workspace
from gui.widgets import Button, Line, OptionPicker, muted_label, row, theme

_MOST_CLAIMED = 420  # pixels of a row that it may have to share


class SlideTitle(QWidget):
    """Above the tab, with the slide's buttons. In a presentation it stands alone, in the top row."""

    def __init__(self, talk: Talk, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._talk, self._workspace = talk, workspace
        self._is_presenting = theme.current().is_presenting
        self.title, self.count = Line("", "title", bold=True, name="Title of the slide"), muted_label()
        self.update_button = Button(
            "Update", self._update, "Keep these changes in the slide.", primary=True, small=True
        )
        self.reset = Button("Reset", self._reset, "Show the slide as it was kept.", small=True)
        leave = Button("Leave", self._leave, "Go back to your own view, as you left it.", small=True)
        buttons = {
            self.update_button: "Update this slide",
            self.reset: "Reset this slide",
            leave: "Leave the slides",
        }
        for button, name in buttons.items():
            button.setAccessibleName(name)
        self.setLayout(
            row(self.count, (self.title, 1), *buttons, margin=(theme.current().pixels(10), 0, 0, 0))
        )
        if self._is_presenting:
            leave.hide()
            workspace.header.insertWidget(0, self, 1)
            self._tab_picker = next(
                each for each in workspace.findChildren(OptionPicker) if each.accessibleName() == "Tab"
            )
        else:
            above_tab = workspace.middle.parent()
            above_tab.insertWidget(above_tab.indexOf(workspace.middle), self)  # type: ignore[union-attr]
        talk.session.slides_changed.connect(self._follow)
        talk.session.changed.connect(self._follow)
        self._follow()

    def _update(self) -> None:
        self._talk.update(self._talk.place or 0)

    def _reset(self) -> None:
        self._talk.show(self._talk.place)

    def _leave(self) -> None:
        self._talk.show(None)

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
