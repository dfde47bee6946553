import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.common.arrays import Ints
from engine.data.source import Split
from engine.display.options import (
    DATA_CLASS,
    DATA_FEATURE,
    DATA_PAGE,
    DATA_PART,
    EXPLAIN_ALL,
    EXPLAINED_TREES,
)
from engine.evidence.choosing.candidates import Ledger
from engine.evidence.choosing.seen_cases import seen_test_cases
from engine.experiment import Experiment
from engine.lab import Lab
from engine.tables.overview import Overview, overview_of
from gui.state import VALIDATION, Session, call_now_and_on, shown_experiment
from gui.views.data.columns import ColumnsTable
from gui.views.data.explain.frame import CaseFrame, case_job, chosen_model
from gui.views.data.explain.page import ExplainPage, WayBack
from gui.views.data.importance_page import Findings, ImportancePage, gather_findings
from gui.views.data.rows import RowsTable, sort_order
from gui.views.data.setup import Setup
from gui.views.view import LabJob, PagedView
from gui.widgets import Card, Curtain, MenuButton, OptionPicker, Pages, column, holding, leave_out, row

_SECONDS_PER_RESULT = 0.08


@dataclass(frozen=True, eq=False)
class Contents:
    overview: Overview
    split: Split
    progress: float
    rows: Ints | None = None  # those to list, if the rows are in sight
    is_sealed: bool = True  # no test row has been seen


def _columns(lab: Lab, experiment: Experiment) -> Iterator[Contents]:
    split = lab.split(experiment)
    overview = overview_of(experiment.source, split)
    for _ in overview.summarise():
        yield Contents(overview, split, len(overview.summaries) / len(overview.entries))
    yield Contents(overview, split, 1)


def _rows(lab: Lab, experiment: Experiment, ledger: Ledger, listing: tuple[str, str, bool]) -> Contents:
    split = lab.split(experiment)
    overview, seen = overview_of(experiment.source, split), seen_test_cases(experiment, split, ledger)
    return Contents(overview, split, 1, overview.rows(*listing), not seen.count)


def _paced(results: Iterator[Any]) -> Iterator[Any]:
    """Quick work shows only its result, and even a drag gets something drawn."""
    due, result = time.monotonic() + _SECONDS_PER_RESULT, None
    for result in results:
        if time.monotonic() > due:
            yield result
            due = time.monotonic() + _SECONDS_PER_RESULT
    yield result


class DataView(PagedView):
    shows_endings = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.columns, self.rows, self.setup = ColumnsTable(session), RowsTable(session), Setup(session)
        self.importance, self.explain = ImportancePage(session), ExplainPage(session)
        self.back, self.filter = WayBack(session), OptionPicker(session, DATA_PART, "Rows shown", small=False)
        choices = {
            "For the validation rows…": session.requests.save_validation_predictions.emit,
            "For a new file…": session.requests.predict_new_file.emit,
        }
        tip = "Write what each model predicts to a CSV file."
        self.save = MenuButton("Save predictions", choices, tip, small=True)

        card = Card()
        card.add((self.columns, 1), (self.rows, 1))
        self._tables = holding(row((card, 1), self.setup))
        leave_out(self.setup)
        self.pages = Pages(session, DATA_PAGE, self._page_for)
        for key in ("columns", "models", "explain"):  # they exist already, and so need their parent now
            self.pages.page(key)
        tools = row(self.pages.switch, self.filter, self.back, None, self.save, spacing=14)
        curtain = Curtain(session, self.pages, lambda page: [VALIDATION] * (page == "models"))
        self.setLayout(column(tools, (curtain, 1), spacing=6))
        call_now_and_on(self._follow, session.option_changed)

    @property
    def uses_timeline(self) -> bool:
        if self.pages.key == "explain":
            return chosen_model(self.session) not in EXPLAINED_TREES
        return self.pages.key == "models"

    def job(self) -> LabJob:
        session, experiment = self.session, shown_experiment(self.session)
        if self.pages.key == "models":
            position, chosen = session.position, (session.option(DATA_FEATURE), session.option(DATA_CLASS))
            swarm = chosen_model(session, with_trees=False), session.option(EXPLAIN_ALL)
            return lambda lab: _paced(gather_findings(lab, experiment, position, *chosen, *swarm))
        if self.pages.key == "explain":
            frames = case_job(session, self.explain.frame)
            return lambda lab: _paced(frames(lab))
        if self.pages.key == "rows":
            ledger, listing = session.ledger, (self.filter.value, *sort_order(session))
            return lambda lab: iter([_rows(lab, experiment, ledger, listing)])
        return lambda lab: _paced(_columns(lab, experiment))

    def show_result(self, result: Contents | Findings | CaseFrame) -> None:
        if isinstance(result, CaseFrame):
            self.explain.show_frame(result)
        elif isinstance(result, Findings):
            self.importance.show_findings(result)
        else:
            self.setup.show_setup(result.overview, result.split)
            self.columns.show_columns(result.overview)
            if result.rows is not None:
                self.rows.show_rows_of(result.overview, result.rows, result.is_sealed)
        self.progressed.emit(1 if isinstance(result, CaseFrame) else result.progress)

    def _page_for(self, key: str) -> QWidget:
        return {"models": self.importance, "explain": self.explain}.get(key, self._tables)

    def _follow(self) -> None:
        self.columns.setVisible(self.pages.key != "rows")
        self.rows.setVisible(self.pages.key == "rows")
        self.filter.setVisible(self.pages.key == "rows")
        self.back.follow()
