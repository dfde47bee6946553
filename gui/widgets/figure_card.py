"""One figure on its own, with its title. It is the tab's own widget, on loan, and so stays live."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from gui.widgets import theme
from gui.widgets.card import Card
from gui.widgets.figure import Figure
from gui.widgets.labels import Label, Line
from gui.widgets.layouts import row

_UNLIMITED = 2**24 - 1  # Qt's largest widget


class _Loan:
    """A stand-in keeps the widget's place in its layout, and in the order of the Tab key."""

    def __init__(self, widget: QWidget, to: QBoxLayout) -> None:
        self.widget, self.stand_in = widget, QWidget()
        self.stand_in.setSizePolicy(widget.sizePolicy())
        self.stand_in.setMinimumSize(widget.minimumSize())
        self.stand_in.setMaximumSize(widget.maximumSize())
        _replace(widget, self.stand_in)
        widget.setMaximumSize(_UNLIMITED, _UNLIMITED)
        to.addWidget(widget, 1)
        widget.show()

    def end(self) -> None:
        self.widget.setMinimumSize(self.stand_in.minimumSize())
        self.widget.setMaximumSize(self.stand_in.maximumSize())
        _replace(self.stand_in, self.widget)
        self.stand_in.hide()
        self.stand_in.deleteLater()


def _replace(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    layout = parent.layout() if parent else None
    assert layout is not None
    layout.replaceWidget(old, new)
    new.setVisible(not old.isHidden())
    policies = {widget: widget.focusPolicy() for widget in (old, new)}
    for widget in policies:
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Qt only orders what can take the focus
    QWidget.setTabOrder(old, new)
    for widget, policy in policies.items():
        widget.setFocusPolicy(policy)


class FigureCard(Card):
    """Its caption keeps to one line unless it `wraps`, so that the figure holds still as that changes."""

    def __init__(self, wraps: bool = False) -> None:
        super().__init__()
        look = theme.current()
        self.figure: Figure | None = None
        self._loans: list[_Loan] = []
        self.name = Label("", "figure", bold=True)
        self.caption = Label("", "small", wrap=True) if wraps else Line("", "small")
        self.caption.set_colour(look.muted)
        self._figure_row, self._legend_row = row(), row()
        self.heading.addWidget(self.name)
        self.heading.addStretch(1)
        self.heading.setSpacing(look.pixels(24))
        self.body.addWidget(self.caption)
        self.body.addLayout(self._figure_row, 1)
        self.body.addLayout(self._legend_row)
        self.body.setContentsMargins(*map(look.pixels, (16, 10, 12, 10)))
        self.setAccessibleName("Enlarged plot")

    @property
    def is_orphaned(self) -> bool:
        """Whether the tab has stopped showing the figure."""
        return any(loan.widget.isHidden() or not loan.stand_in.isVisible() for loan in self._loans[:1])

    def take(self, figure: Figure) -> None:
        self.figure, self._loans = figure, [_Loan(figure.widget, self._figure_row)]
        if figure.legend and not figure.legend.isHidden():
            self._loans.append(_Loan(figure.legend, self._legend_row))

    def give_back(self) -> None:
        self.figure = None
        while self._loans:
            self._loans.pop().end()

    def follow(self, choices: Sequence[str]) -> None:
        """Repeat what has been chosen on the tab, and what it now says of the figure."""
        if self.figure:
            self.name.setText(title := self.figure.title)
            phrases = (phrase for phrase in (*choices, *self.figure.caption) if phrase not in title)
            self.caption.setText("  ·  ".join(phrases))
            self.caption.setVisible(bool(self.caption.text()))
