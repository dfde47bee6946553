import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget

from engine.common.arrays import Ints
from engine.data.source import Split
from engine.experiment import Experiment
from engine.lab import Lab
from engine.tables.overview import Overview, overview_of
from gui.state.session import Session
from gui.views.data.columns import ColumnsSheet
from gui.views.data.rows import RowsSheet, sort_order
from gui.views.data.setup import Setup, window_of
from gui.views.data.usage import Usage, usages
from gui.views.data.usage_page import UsagePage
from gui.views.view import LabJob, View
from gui.widgets import theme
from gui.widgets.buttons import Picker
from gui.widgets.card import Card
from gui.widgets.layouts import column, holding, row
from gui.widgets.notice import MenuButton
from gui.widgets.option_widgets import Switch

PAGES = {"columns": "Columns", "rows": "Rows", "models": "What the models used"}
_FILTERS = {
    "": "all rows",
    "training": "training rows",
    "validation": "validation rows",
    "test": "test rows",
    "dropped": "rows without a target",
}
_SECONDS_PER_RESULT = 0.08


@dataclass(frozen=True, eq=False)
class Contents:
    overview: Overview
    split: Split
    rows: Ints | None  # those to list, if the rows are in sight
    progress: float


def _contents(lab: Lab, experiment: Experiment, listing: tuple[str, str, bool] | None) -> Iterator[Contents]:
    split = lab.split(experiment)
    overview = overview_of(experiment.source, split)
    if listing is None:
        for _ in overview.summarise():
            yield Contents(overview, split, None, len(overview.summaries) / len(overview.entries))
    yield Contents(overview, split, overview.rows(*listing) if listing else None, 1)


def _paced(job: LabJob, lab: Lab) -> Iterator[Any]:
    """Quick work shows only its result, and even a drag gets something drawn."""
    due, result = time.monotonic() + _SECONDS_PER_RESULT, None
    for result in job(lab):
        if time.monotonic() > due:
            yield result
            due = time.monotonic() + _SECONDS_PER_RESULT
    yield result


class DataView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.columns, self.rows, self.setup = ColumnsSheet(session), RowsSheet(session), Setup(session)
        self.usage, self.filter = UsagePage(session), Picker("Rows shown", _FILTERS)
        self.filter.picked.connect(partial(session.set_option, "data_part"))
        self._switch = Switch(session, "data_page", PAGES)
        choices = {
            "For the validation rows…": lambda: window_of(self).prediction_saver.choose_for_validation(),
            "For a new file…": lambda: window_of(self).prediction_saver.choose_for_new_file(),
        }
        self.save = MenuButton("Save predictions", choices, "Write what each model predicts to a CSV file.")
        self.save.setFont(theme.current().font("small"))

        sheets, self._pages = Card(), QStackedWidget()
        sheets.body.addWidget(self.columns, 1)
        sheets.body.addWidget(self.rows, 1)
        self._pages.addWidget(holding(row((sheets, 1), self.setup)))
        self._pages.addWidget(self.usage)
        tools = row(self._switch, self.filter, None, self.save, spacing=14)
        self.setLayout(column(tools, (self._pages, 1), spacing=6))
        session.option_changed.connect(self._follow)
        self._follow()

    @property
    def page(self) -> str:
        return self._switch.value

    @property
    def uses_timeline(self) -> bool:
        return self.page == "models"

    def job(self) -> LabJob:
        session, experiment = self.session, self.session.experiment
        job: LabJob
        if self.page == "models":
            job = partial(
                usages,
                experiment=experiment,
                position=session.position,
                feature=session.option("data_feature", ""),
            )
        else:
            listing = (session.option("data_part", ""), *sort_order(session)) if self.page == "rows" else None
            job = partial(_contents, experiment=experiment, listing=listing)
        return partial(_paced, job)

    def show_result(self, result: Contents | Usage) -> None:
        if isinstance(result, Usage):
            self.usage.show_usage(result)
        else:
            self.setup.show_setup(result.overview, result.split)
            self.columns.show_columns(result.overview)
            if result.rows is not None:
                self.rows.show_rows(result.overview, result.rows)
        self.progressed.emit(result.progress)

    def _follow(self) -> None:
        self._pages.setCurrentIndex(self.page == "models")
        self.columns.setVisible(self.page != "rows")
        self.rows.setVisible(self.page == "rows")
        self.filter.setVisible(self.page == "rows")
        self.filter.choose(self.session.option("data_part", ""))
