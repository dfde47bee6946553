"""One figure on its own, with its title. It is the tab's own widget, on loan, and so stays live."""

from collections.abc import Sequence

from gui.widgets import theme
from gui.widgets.card import Card
from gui.widgets.details import is_on_offer
from gui.widgets.figure import Figure
from gui.widgets.labels import Label, muted_label, muted_line
from gui.widgets.layouts import add_to, row
from gui.widgets.loan import Loan


class FigureCard(Card):
    """Its caption keeps to one line unless it `wraps`, so that the figure holds still as that changes."""

    def __init__(self, wraps: bool = False) -> None:
        super().__init__(name="Enlarged plot")
        look = theme.current()
        self.figure: Figure | None = None
        self._loans: list[Loan] = []
        self.name = Label("", "figure", bold=True)
        self.caption = muted_label(wrap=True) if wraps else muted_line()
        self._figure_row, self._legend_row = row(), row()
        add_to(self.heading, self.name, None)
        self.heading.setSpacing(look.pixels(24))
        self.add(self.caption, (self._figure_row, 1), self._legend_row)
        if not look.is_brief:
            self.body.setContentsMargins(*map(look.pixels, (16, 10, 12, 10)))

    @property
    def is_orphaned(self) -> bool:
        """Whether the tab has stopped showing the figure."""
        return any(loan.widget.isHidden() or not is_on_offer(loan.stand_in) for loan in self._loans[:1])

    def take(self, figure: Figure) -> None:
        self.figure, self._loans = figure, [Loan(figure.widget, self._figure_row)]
        if figure.legend and not figure.legend.isHidden():
            self._loans.append(Loan(figure.legend, self._legend_row))

    def give_back(self) -> None:
        self.figure = None
        while self._loans:
            self._loans.pop().end()

    def follow(self, choices: Sequence[str]) -> None:
        """Repeat what has been chosen on the tab, and what it now says of the figure."""
        if self.figure:
            self.name.setText(title := self.figure.name)
            phrases = (phrase for phrase in (*choices, *self.figure.caption) if phrase not in title)
            self.caption.show_text("  ·  ".join(phrases))
