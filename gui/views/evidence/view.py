from collections.abc import Iterator
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from engine.lab import Lab
from gui.state.session import Session
from gui.views.evidence.candidates_page import CandidatesPage
from gui.views.evidence.page import Page
from gui.views.evidence.scorecard_page import ScorecardPage
from gui.views.evidence.stability_page import StabilityPage
from gui.views.evidence.threshold_page import ThresholdPage
from gui.views.view import LabJob, Needs, View
from gui.widgets import theme
from gui.widgets.layouts import column, row
from gui.widgets.option_widgets import Switch

_PAGES: dict[str, type[Page]] = {
    "candidates": CandidatesPage,
    "threshold": ThresholdPage,
    "stability": StabilityPage,
    "scorecard": ScorecardPage,
}


class EvidenceView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pages: dict[str, Page] = {}
        self._stack, self._tools = QStackedWidget(), QStackedWidget()
        self._switch = Switch(session, "evidence_page", {key: key.title() for key in _PAGES})
        self._tools.setFixedHeight(theme.current().pixels(26))
        self._tools.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top = row(self._switch, (self._tools, 1))
        self.setLayout(column(top, (self._stack, 1), spacing=6))
        session.option_changed.connect(self._follow_page)
        self._follow_page()

    @property
    def page(self) -> Page:
        """The visible one, which is built when it is first shown."""
        if (key := self._switch.value) not in self.pages:
            page = self.pages[key] = _PAGES[key](self.session)
            page.progressed.connect(self.progressed)
            self._stack.addWidget(page)
            self._tools.addWidget(page.tools)
        return self.pages[key]

    @property
    def needs(self) -> Needs:
        return "nothing" if self._switch.value == "scorecard" else "cases"

    def job(self) -> LabJob:
        key, job = self._switch.value, self.page.job()

        def addressed(lab: Lab) -> Iterator[tuple[str, Any] | None]:
            return (None if result is None else (key, result) for result in job(lab))

        return addressed

    def show_result(self, result: tuple[str, Any]) -> None:
        key, content = result
        if isinstance(content, float):
            self.progressed.emit(content)
        else:
            self.pages[key].show_result(content)

    def _follow_page(self) -> None:
        self._stack.setCurrentWidget(self.page)
        self._tools.setCurrentWidget(self.page.tools)
