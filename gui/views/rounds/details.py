"""The card under the strip, which shows one page at a time."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from gui.editing.buttons import Chip
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import CASE, ENLARGED, LOG_ROUNDS, PAGE, chosen_model
from gui.views.rounds.pages.alpha import AlphaPage
from gui.views.rounds.pages.bag import BagPage
from gui.views.rounds.pages.case import CasePage
from gui.views.rounds.pages.loss import LossPage
from gui.views.rounds.pages.margins import MarginsPage
from gui.views.rounds.pages.page import Page
from gui.views.rounds.pages.stump import StumpPage
from gui.views.rounds.pages.timeline_chart import TimelineChart
from gui.views.rounds.pages.tree import TreePage
from gui.widgets import theme
from gui.widgets.basic import Card, Line, row, set_tip
from gui.widgets.option_widgets import OptionBox

PAGES: dict[str, type[Page]] = {
    "tree": TreePage,
    "case": CasePage,
    "loss": LossPage,
    "alpha": AlphaPage,
    "stump": StumpPage,
    "bag": BagPage,
    "margins": MarginsPage,
}


class Details(Card):
    node_hovered = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pages: dict[str, Page] = {}  # each is built when it is first shown
        self.chips = {
            key: Chip(kind.title, partial(session.set_option, PAGE, key)) for key, kind in PAGES.items()
        }
        for chip in self.chips.values():
            chip.setAccessibleName(f"{chip.text()} page")
        self.caption = Line("", "small", colour=theme.current().muted)
        self.caption.setAccessibleName("What the page shows")
        tip = "Go back to following the case that each round cares about most."
        self.release = Chip("Stop following", partial(session.set_option, CASE, 0), tip)
        self.release.hide()
        self.log_box = OptionBox(session, LOG_ROUNDS, "Log rounds", "Stretch the early rounds of the curves.")
        self.log_box.setAccessibleName("Log rounds on this page")
        self.log_box.hide()
        self.stack = QStackedWidget()
        self.stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        enlarge = OptionBox(
            session, ENLARGED, "Enlarge", "Give this page the room of the formula and the strip."
        )
        self.body.setContentsMargins(10, 7, 10, 4)
        self.body.addLayout(
            row(
                row(*self.chips.values(), spacing=3),
                (self.caption, 1),
                self.release,
                self.log_box,
                enlarge,
                spacing=12,
            )
        )
        self.body.addWidget(self.stack, 1)

    def chosen(self) -> tuple[str, Page]:
        """The page to gather for. One that does not suit the model gives way to the tree."""
        session = self._session
        model, classes = chosen_model(session), session.experiment.source.class_count
        offered = [
            key for key, kind in PAGES.items() if model in kind.models and (classes or not kind.needs_classes)
        ]
        chosen = session.option(PAGE, "") if session.option(PAGE, "") in offered else offered[0]
        for key, chip in self.chips.items():
            chip.setVisible(key in offered)
            chip.setChecked(key == chosen)
        if chosen not in self.pages:
            page = self.pages[chosen] = PAGES[chosen](session)
            self.stack.addWidget(page)
            if isinstance(page, TreePage):
                page.diagram.node_hovered.connect(self.node_hovered)
        return chosen, self.pages[chosen]

    def show_page(self, key: str, frame: Frame, gathered: Any) -> None:
        self.stack.setCurrentWidget(self.pages[key])
        self.caption.setText(self.pages[key].show_frame(frame, gathered))
        set_tip(self.caption, self.caption.text())
        self.release.setVisible(frame.is_case_chosen)
        self.log_box.setVisible(self.pages[key].findChild(TimelineChart) is not None)

    def hovered_node(self) -> int | None:
        page = self.stack.currentWidget()
        return page.diagram.hovered if isinstance(page, TreePage) else None
