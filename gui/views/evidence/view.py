from typing import Any

from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from engine.display import options
from gui.state import VALIDATION, VERDICT, Secret, Session
from gui.views.evidence.candidates_page import CandidatesPage
from gui.views.evidence.cross_validation_page import CrossValidationPage
from gui.views.evidence.page import EvidencePage
from gui.views.evidence.scorecard_page import ScorecardPage
from gui.views.evidence.threshold_page import ThresholdPage
from gui.views.evidence.totals_page import TotalsPage
from gui.views.view import LabJob, Needs, PagedView
from gui.widgets import Curtain, Pages, Picker, column, row, theme

_PAGES: dict[str, type[EvidencePage]] = {
    "candidates": CandidatesPage,
    "threshold": ThresholdPage,
    "totals": TotalsPage,
    "stability": CrossValidationPage,
    "scorecard": ScorecardPage,
}


def _secrets_of(page: str) -> list[Secret]:
    return [VALIDATION, VERDICT] if _PAGES[page] is not ScorecardPage else []


class EvidenceView(PagedView):
    shows_endings = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tools = QStackedWidget()
        self._tools.setFixedHeight(theme.current().pixels(22 if theme.current().is_brief else 26))
        self._tools.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pages: Pages[EvidencePage] = Pages(session, options.EVIDENCE_PAGE, self._build)
        self.pages.currentChanged.connect(self._tools.setCurrentIndex)
        curtain = Curtain(session, self.pages, _secrets_of, self._tools)
        top = row(self.pages.switch, (self._tools, 1000), None)
        self.setLayout(column(top, (curtain, 1), spacing=6))

    @property
    def page(self) -> EvidencePage:
        return self.pages.chosen

    @property
    def needs(self) -> Needs:
        return "cases" if self.shows_experiment else "nothing"

    @property
    def choices(self) -> list[str]:
        return [picker.currentText() for picker in self.page.tools.findChildren(Picker)]

    @property
    def shows_experiment(self) -> bool:
        return self.page.shows_experiment

    def job(self) -> LabJob:
        """Progress goes to the window as it is. A result may arrive after its page has been left."""
        key, job = self.pages.key, self.page.job()
        return lambda lab: (step if isinstance(step, float | None) else (key, step) for step in job(lab))

    def show_result(self, result: tuple[str, Any]) -> None:
        key, content = result
        self.pages.page(key).show_result(content)

    def _build(self, key: str) -> EvidencePage:
        page = _PAGES[key](self.session)
        page.progressed.connect(self.progressed)
        self._tools.addWidget(page.tools)
        return page
