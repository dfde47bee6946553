"""One figure on its own, with its title. It is the tab's own widget, on loan, and so stays live."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from gui.presenting.figures import choices_for, key_for, words_near
from gui.widgets import theme
from gui.widgets.card import Card
from gui.widgets.labels import Label, Line
from gui.widgets.layouts import row

_UNLIMITED = 2**24 - 1  # Qt's largest widget


class _Loan:
    """A stand-in keeps the widget's place in its layout, and in the order of the Tab key."""

    def __init__(self, widget: QWidget, to: QBoxLayout) -> None:
        self.widget, self.stand_in = widget, QWidget()
        self._limits = widget.minimumSize(), widget.maximumSize()
        self.stand_in.setSizePolicy(widget.sizePolicy())
        self.stand_in.setMinimumSize(self._limits[0])
        self.stand_in.setMaximumSize(self._limits[1])
        _replace(widget, self.stand_in)
        widget.setMaximumSize(_UNLIMITED, _UNLIMITED)
        to.addWidget(widget, 1)
        widget.show()

    def end(self) -> None:
        self.widget.setMinimumSize(self._limits[0])
        self.widget.setMaximumSize(self._limits[1])
        _replace(self.stand_in, self.widget)
        self.stand_in.hide()
        self.stand_in.deleteLater()


def _replace(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    assert parent is not None
    layout = parent.layout()
    assert isinstance(layout, QLayout)
    layout.replaceWidget(old, new)
    new.setVisible(not old.isHidden())
    policies = {own: own.focusPolicy() for own in (old, new)}
    for own in policies:
        own.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Qt only orders what can take the focus
    QWidget.setTabOrder(old, new)
    for own, policy in policies.items():
        own.setFocusPolicy(policy)


class Showcase(Card):
    """Its words keep to one line unless it `wraps`, so that the figure holds still as they change."""

    def __init__(self, wraps: bool = False) -> None:
        super().__init__(" ")
        look = theme.current()
        self._loans: list[_Loan] = []
        self.name = Label("", "figure", bold=True)
        self.words = Label("", "small", wrap=True) if wraps else Line("", "small")
        self.words.set_colour(look.muted)
        self._figure_row, self._key_row = row(), row()
        self._choices: Callable[[], list[str]] = list
        self.title.hide()
        self.heading.addWidget(self.name)
        self.heading.addStretch(1)
        self.heading.setSpacing(look.pixels(24))
        self.body.addWidget(self.words)
        self.body.addLayout(self._figure_row, 1)
        self.body.addLayout(self._key_row)
        self.body.setContentsMargins(*map(look.pixels, (16, 10, 12, 10)))
        self.setAccessibleName("Enlarged plot")

    @property
    def figure(self) -> QWidget | None:
        return self._loans[0].widget if self._loans else None

    @property
    def is_orphaned(self) -> bool:
        """Whether the tab has stopped showing the figure."""
        return any(own.widget.isHidden() or not own.stand_in.isVisible() for own in self._loans[:1])

    def take(self, figure: QWidget, view: QWidget) -> None:
        self._loans = [_Loan(figure, self._figure_row)]
        self._choices = partial(choices_for, figure, view)
        if (key := key_for(figure, view)) and not key.isHidden():
            self._loans.append(_Loan(key, self._key_row))
        self.follow()

    def give_back(self) -> None:
        while self._loans:
            self._loans.pop().end()

    def follow(self) -> None:
        """Repeat what the tab now says beside the figure."""
        for loan in self._loans[:1]:
            name = loan.widget.accessibleName()
            self.name.setText(name)
            words = (*self._choices(), *words_near(loan.stand_in))
            self.words.setText("  ·  ".join(own for own in words if own not in name))
            self.words.setVisible(bool(self.words.text()))
