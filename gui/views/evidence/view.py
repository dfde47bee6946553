from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QStackedWidget

from engine.lab import Lab
from gui.session import Session
from gui.views.evidence.candidates_page import CandidatesPage
from gui.views.evidence.page import Page
from gui.views.evidence.scorecard_page import ScorecardPage
from gui.views.evidence.stability_page import StabilityPage
from gui.views.evidence.threshold_page import ThresholdPage
from gui.views.view import LabJob, View
from gui.widgets import Button, column, row

_PAGE = "evidence_page"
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
        self._stack, self._tools, group = QStackedWidget(), QStackedWidget(), QButtonGroup(self)
        self._buttons = {key: Button(key.title(), partial(session.set_option, _PAGE, key)) for key in _PAGES}
        for key, button in self._buttons.items():
            button.setCheckable(True)
            button.setAccessibleName(f"{key.title()} page")
            group.addButton(button)
        self._tools.setFixedHeight(self._buttons["candidates"].sizeHint().height())
        self._tools.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top = row(*self._buttons.values(), (self._tools, 1), spacing=4)
        self.setLayout(column(top, (self._stack, 1), spacing=6))
        session.option_changed.connect(self._follow_page)
        self._follow_page()

    @property
    def page(self) -> Page:
        """The visible one, which is built when it is first shown."""
        if (key := self._key) not in self.pages:
            page = self.pages[key] = _PAGES[key](self.session)
            page.progressed.connect(self.progressed)
            self._stack.addWidget(page)
            self._tools.addWidget(page.tools)
        return self.pages[key]

    def job(self) -> LabJob:
        key, job = self._key, self.page.job()

        def addressed(lab: Lab) -> Iterator[tuple[str, Any] | None]:
            return (None if result is None else (key, result) for result in job(lab))

        return addressed

    def show_result(self, result: tuple[str, Any]) -> None:
        key, content = result
        if isinstance(content, float):
            self.progressed.emit(content)
        else:
            self.pages[key].show_result(content)

    @property
    def _key(self) -> str:
        key: str = self.session.option(_PAGE, "candidates")
        return key if key in _PAGES else "candidates"

    def _follow_page(self) -> None:
        self._buttons[self._key].setChecked(True)
        self._stack.setCurrentWidget(self.page)
        self._tools.setCurrentWidget(self.page.tools)
