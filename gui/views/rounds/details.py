"""The card under the strip, which shows one page at a time."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal

from engine.display import options
from engine.ensembles.ensemble import Ensemble
from gui.plots import Legend, MapPlot
from gui.state import Session
from gui.views.case_clicks import explain_case
from gui.views.rounds.explanations import EXPLANATIONS
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.alpha import AlphaPage
from gui.views.rounds.pages.arithmetic import ArithmeticPage
from gui.views.rounds.pages.bag import BagPage
from gui.views.rounds.pages.case import CasePage
from gui.views.rounds.pages.loss import LossPage
from gui.views.rounds.pages.losses import LossesPage
from gui.views.rounds.pages.margins import MarginsPage
from gui.views.rounds.pages.median import MedianPage
from gui.views.rounds.pages.page import RoundPage, TimelineChart
from gui.views.rounds.pages.stump import StumpPage
from gui.views.rounds.pages.tree import TreePage
from gui.views.rounds.pages.votes import VotesPage
from gui.views.rounds.tools import chosen_model
from gui.widgets import Card, Chip, Figure, OptionBox, Pages, leave_out, let_shrink, muted_line, row, set_tip

PAGES: dict[str, type[RoundPage]] = {
    "tree": TreePage,
    "case": CasePage,
    "arithmetic": ArithmeticPage,
    "loss": LossPage,
    "losses": LossesPage,
    "median": MedianPage,
    "alpha": AlphaPage,
    "stump": StumpPage,
    "votes": VotesPage,
    "bag": BagPage,
    "margins": MarginsPage,
}


class Details(Card):
    node_hovered = Signal(object)

    def __init__(self, session: Session, legend: Legend) -> None:
        super().__init__(margin=(10, 7, 10, 4))
        self._session, self._legend = session, legend
        self.pages = Pages(session, options.ROUNDS_PAGE, self._build, waits=True, button=Chip)
        let_shrink(self.pages)
        self.caption = muted_line(name="What the page shows")
        tip = "Go back to following the case that each round cares about most."
        self.release = Chip("Stop following", partial(session.set_option, options.ROUNDS_CASE, 0), tip)
        tip = "Show what each feature adds to this case's prediction."
        self.explain = Chip("Explain", self._explain, tip)
        tip = "Stretch the early rounds of the curves."
        self.log_box = OptionBox(session, options.LOG_ROUNDS, "Log rounds", tip, "Log rounds on this page")
        tip = "Give this page the room of the formula and the strip."
        self.enlarge = OptionBox(session, options.ROUNDS_ENLARGED, "Enlarge", tip)
        occasional = self.explain, self.release, self.log_box
        for control in occasional:
            control.hide()
        self.add(
            row(self.pages.switch, (self.caption, 1), *occasional, self.enlarge, spacing=12), (self.pages, 1)
        )
        leave_out(self.caption, self.log_box)

    def offer_pages(self, model: Ensemble) -> None:
        source = self._session.experiment.source
        keys = EXPLANATIONS[model.method_for(source.task)].pages
        self.pages.offer(key for key in keys if source.class_count or not PAGES[key].needs_classes)

    def show_page(self, key: str, frame: RoundFrame, gathered: Any) -> None:
        page = self.pages.show_page(key)
        self.caption.say(*page.show_frame(frame, gathered))
        set_tip(self.caption, self.caption.text())
        self.release.setVisible(frame.is_case_chosen)
        self.explain.setVisible(frame.is_case_chosen)
        self.log_box.setVisible(any(isinstance(figure, TimelineChart) for figure in page.figures))

    def hovered_node(self) -> int | None:
        page = self.pages.currentWidget()
        return page.diagram.hovered if isinstance(page, TreePage) else None

    def point_at(self, *place: float) -> None:
        """A place on the pictures above, or none once the pointer has left them."""
        if isinstance(page := self.pages.currentWidget(), VotesPage):
            page.point_at(*place)

    def pick_place(self, *place: float) -> None:
        if isinstance(page := self.pages.currentWidget(), VotesPage):
            page.pick_place(*place)

    def _explain(self) -> None:
        session = self._session
        explain_case(session, "training", session.option(options.ROUNDS_CASE), chosen_model(session).key)

    def _build(self, key: str) -> RoundPage:
        page = PAGES[key](self._session)
        for widget in page.figures:
            legend = self._legend if isinstance(widget, MapPlot) or isinstance(page, VotesPage) else None
            Figure(widget, *page.notes or [self.caption], legend=legend)
        if isinstance(page, TreePage):
            page.diagram.node_hovered.connect(self.node_hovered)
        return page
