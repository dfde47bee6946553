"""Outcomes and predictions typed by hand, scored with every step of the working."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from engine.common.errors import InputError
from engine.data.dataset import Task
from engine.evidence.judging.verdict import Verdict
from engine.evidence.scorecards.scorecard import CellError, Scorecard, scorecard_of
from engine.evidence.scorecards.sheets import (
    MOST_CASES,
    MOST_COLUMNS,
    PRESETS,
    Sheet,
    table_of,
    with_cells,
    with_pasted,
)
from engine.evidence.scorecards.working import Working, figure, headline_scores, work_out
from engine.lab import Lab
from engine.metrics import metrics_for
from gui.state.session import Session
from gui.views.evidence.grids import Grid, Place, SheetGrid
from gui.views.evidence.page import Page, ThresholdControl, card_of, note
from gui.views.view import LabJob
from gui.widgets import theme
from gui.widgets.buttons import Button, Picker
from gui.widgets.labels import Label
from gui.widgets.layouts import column, row, scrolling

_SHEET, _TASK, _WORKED = "evidence_scorecard", "evidence_scorecard_task", "evidence_scorecard_candidate"
_TASKS = {"": "Guess the task", "regression": "Numbers", "classification": "Classes"}
_BLANK = [["outcome", "A", "B"]]
_HELP = "Type or paste. Outcomes go in the first column; each other column is one candidate's predictions."


@dataclass(frozen=True, eq=False)
class Frame:
    card: Scorecard | None = None
    scores: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    verdict: Verdict | None = None
    worked: str = ""
    working: Working = field(default_factory=lambda: Working({}, ()))
    message: str = ""
    problems: Mapping[Place, str] = field(default_factory=dict)


def _frame(sheet: Sheet, task: Task | None, threshold: float, worked: str, metric_name: str) -> Frame:
    table = table_of(sheet)
    try:
        card = scorecard_of(table, table.names[0], task)
    except CellError as error:
        cells = {(at + 1, table.names.index(name)): text for (name, at), text in error.cells.items()}
        return Frame(message=str(error), problems=cells)
    except InputError as error:
        return Frame(message=str(error))
    metrics = metrics_for(card.schema.task)
    verdict = card.verdict(next((own for own in metrics if own.name == metric_name), metrics[0]), threshold)
    entry = next((own for own in card.entries if own.key == worked), card.entries[0])
    unused = [name for name in card.ignored if table[name].missing_share < 1]
    message = f"Left out, as they hold no predictions: {', '.join(unused)}." * bool(unused)
    scores, working = headline_scores(card, threshold), work_out(card, entry, threshold)
    return Frame(card, scores, verdict, entry.key, working, message)


class ScorecardPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame, self._earlier, look = Frame(), list[Sheet](), theme.current()
        self.grid, self.scores, self.steps = SheetGrid("Scorecard"), Grid("Scores"), Grid("Working")
        self.presets, self.task = Picker("Worked example"), Picker("Scorecard task", _TASKS)
        self.worked = Picker("Candidate to work out")
        self.threshold = ThresholdControl(session, "evidence_scorecard_threshold", "Scorecard threshold")
        self.message, self.summary = Label("", "small", colour=look.warning, wrap=True), Label(wrap=True)
        self.lines = Label(wrap=True)
        sheet = card_of("Outcomes and predictions", self.grid, self.message, note(_HELP))
        self._scores_card = card_of(
            "Scores", self.scores, scrolling("The scores in words", column(self.summary, None))
        )
        self._scores_card.body.setStretch(1, 0)
        self._scores_card.body.setStretch(2, 1)
        working = card_of("The working", self.steps, self.lines)
        working.body.setStretch(1, 100)
        working.body.addStretch(1)
        working.heading.addWidget(self.worked)
        sheet.heading.addWidget(Button("Clear", self._clear_all, "Ctrl+Z in the table brings it back."))
        self.tools.setLayout(row(None, self.threshold, self.task, self.presets))
        self.setLayout(row((sheet, 2), (column((self._scores_card, 2), (working, 3)), 3)))
        self._connect()
        self._follow()

    @property
    def sheet(self) -> Sheet:
        """The option holds rows of text, or the name of a worked example."""
        value = self.session.option(_SHEET, None)
        if isinstance(value, list) and all(isinstance(cells, list) for cells in value):
            return [[str(cell) for cell in cells[:MOST_COLUMNS]] for cells in value[: MOST_CASES + 1]]
        return PRESETS.get(str(value), next(iter(PRESETS.values())))

    def job(self) -> LabJob:
        session, sheet, threshold = self.session, self.sheet, self.threshold.value
        task, worked = session.option(_TASK, ""), session.option(_WORKED, "")
        metric = session.experiment.chosen_metric.name

        def frames(lab: Lab) -> Iterator[Frame]:
            yield _frame(sheet, task if task and task in _TASKS else None, threshold, worked, metric)

        return frames

    def show_result(self, result: Frame) -> None:
        self.frame, verdict, columns = result, result.verdict, result.working.columns
        names = [own.key for own in result.card.entries] if result.card else []
        self.grid.set_problems(result.problems)
        self.message.setText(result.message)
        self.message.setVisible(bool(result.message))
        self.threshold.setVisible(bool(result.card and len(result.card.schema.classes) == 2))
        self._show_scores(names, result.scores)
        self.summary.setText(
            " ".join((f"{verdict.headline}.", verdict.summary, *verdict.notes)) if verdict else ""
        )
        self.worked.offer({name: name for name in names}, result.worked)
        self.worked.setVisible(bool(names))
        self.steps.set_rows([list(columns), *zip(*columns.values(), strict=True)])
        self.steps.setMaximumHeight(self.steps.snug_height())
        self.lines.setText("\n".join(result.working.lines))

    def _show_scores(self, names: list[str], scores: Mapping[str, Mapping[str, float]]) -> None:
        rows = [[measure, *map(figure, own.values())] for measure, own in scores.items()]
        best = [(max if measure == "accuracy" else min)(own.values()) for measure, own in scores.items()]
        marked = [
            (down + 1, across + 1)
            for down, own in enumerate(scores.values())
            for across, score in enumerate(own.values())
            if score == best[down]
        ]
        self.scores.set_rows([["", *names], *rows] if names else [], marked)
        self.scores.setFixedHeight(self.scores.snug_height())

    def _connect(self) -> None:
        self.grid.cells.typed.connect(self._type)
        self.grid.pasted.connect(self._paste)
        self.grid.cleared.connect(self._clear)
        self.grid.undo_asked.connect(self._undo)
        self.presets.picked.connect(self._pick_preset)
        self.task.picked.connect(self._pick_task)
        self.worked.picked.connect(self._pick_worked)
        self.session.option_changed.connect(self._follow)

    def _follow(self) -> None:
        sheet = self.sheet
        name = next((name for name, own in PRESETS.items() if own == sheet), "")
        self.presets.offer(
            {**({} if name else {"": "Worked examples…"}), **{own: own for own in PRESETS}}, name
        )
        self.task.choose(self.session.option(_TASK, ""))
        self.grid.set_rows(sheet)

    def _edit(self, edited: Callable[[Sheet], Sheet]) -> None:
        try:
            sheet = edited(self.sheet)
        except InputError as error:
            self.session.problem.emit(str(error))
            return
        if sheet != self.sheet:
            self._earlier.append(self.sheet)
            self.session.set_option(_SHEET, sheet)

    def _type(self, down: int, across: int, text: str) -> None:
        is_list = down > 0 and (", " in text or "\t" in text or "\n" in text) and text[:1] in "-−.0123456789"
        self._edit(
            lambda sheet: (
                with_pasted(sheet, down, across, text)
                if is_list
                else with_cells(sheet, down, across, [[text]])
            )
        )

    def _paste(self, down: int, across: int, text: str) -> None:
        self._edit(lambda sheet: with_pasted(sheet, down, across, text))

    def _clear(self, places: list[Place]) -> None:
        gone = set(map(tuple, places))
        kept = [
            [text * ((down, at) not in gone) for at, text in enumerate(own)]
            for down, own in enumerate(self.sheet)
        ]
        self._edit(lambda _: with_cells(kept, 0, 0, []))

    def _clear_all(self) -> None:
        self._edit(lambda _: _BLANK)
        self.grid.setCurrentIndex(self.grid.cells.index(1, 0))
        self.grid.setFocus()

    def _undo(self) -> None:
        if self._earlier:
            self.session.set_option(_SHEET, self._earlier.pop())

    def _pick_preset(self, name: str) -> None:
        if name:
            self._edit(lambda _: PRESETS[name])
            self._pick_task("")

    def _pick_task(self, task: str) -> None:
        self.session.set_option(_TASK, task)

    def _pick_worked(self, name: str) -> None:
        self.session.set_option(_WORKED, name)
