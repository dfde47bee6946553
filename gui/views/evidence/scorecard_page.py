"""Outcomes and predictions typed by hand, scored with every step of the working."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from engine.common.errors import InputError
from engine.data.costs import Costs
from engine.data.dataset import Task
from engine.display.options import (
    SCORECARD,
    SCORECARD_CANDIDATE,
    SCORECARD_METRIC,
    SCORECARD_TASK,
    SCORECARD_THRESHOLD,
)
from engine.evidence.scorecards import sheets
from engine.evidence.scorecards.scorecard import CellError, Scorecard, scorecard_of
from engine.evidence.scorecards.sheets import PRESETS, Sheet
from engine.evidence.scorecards.working import Working, best_of, figure, headline_scores, work_out
from engine.experiment import Experiment, usual_loss_on
from engine.metrics import METRIC, METRICS, default_metric
from gui.state import Session, call_now_and_on
from gui.views.evidence.page import EvidencePage, ThresholdControl, card_of
from gui.views.evidence.spreadsheet import EditableSpreadsheet, Place, Spreadsheet
from gui.views.view import LabJob
from gui.widgets import Button, Label, OptionPicker, Picker, column, muted_label, row, scrolling, theme
from gui.widgets.keys import key_name

_TASKS: dict[str, Task] = {"regression": "regression", "classification": "classification"}
_BLANK = [["outcome", "A", "B"]]
_HELP = "Type or paste. Outcomes go in the first column; each other column is one candidate's predictions."
_HELP += " A column called weight or exposure has that role."


class ScorecardResult(NamedTuple):
    message: str
    problems: Mapping[Place, str] = {}
    card: Scorecard | None = None
    scores: Mapping[str, Mapping[str, float]] = {}
    summary: str = ""
    worked: str = ""
    working: Working = Working({}, ())


def _scored(
    sheet: Sheet, task: Task | None, costs: Costs, worked: str, metric: str | None, experiment: Experiment
) -> ScorecardResult:
    table = sheets.table_of(sheet)
    try:
        card = scorecard_of(table, table.names[0], task).under(costs)
    except CellError as error:
        cells = {(at + 1, table.names.index(name)): text for (name, at), text in error.cells.items()}
        return ScorecardResult(str(error), cells)
    except InputError as error:
        return ScorecardResult(str(error))
    suitable = METRIC.options_for(len(card.schema.classes))
    is_suitable = metric in suitable and METRICS[metric].has_pairs_in(card.cases)
    chosen = card.metric(metric if is_suitable else None).following(experiment)
    try:
        verdict = card.verdict(chosen)
    except InputError as error:  # a deviance cannot take every outcome
        return ScorecardResult(str(error))
    summary = " ".join((f"{verdict.headline}.", verdict.summary, *verdict.notes))
    entry = next((entry for entry in card.entries if entry.key == worked), card.entries[0])
    unused = [name for name in card.ignored if table[name].missing_share < 1]
    message = f"Left out, as they hold no predictions: {', '.join(unused)}." * bool(unused)
    scores, working = headline_scores(card, chosen), work_out(card, entry, chosen)
    return ScorecardResult(message, {}, card, scores, summary, entry.key, working)


class ScorecardPage(EvidencePage):
    shows_experiment = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._earlier, look = list[Sheet](), theme.current()
        self.grid = EditableSpreadsheet("Scorecard")
        self.scores, self.steps = Spreadsheet("Scores"), Spreadsheet("Working")
        self.task = OptionPicker(session, SCORECARD_TASK, "Scorecard task", small=False)
        self.presets = Picker("Worked example", on_pick=self._pick_preset)
        self.worked = Picker(
            "Candidate to work out", on_pick=partial(session.set_option, SCORECARD_CANDIDATE)
        )
        self.threshold = ThresholdControl(session, SCORECARD_THRESHOLD, "Scorecard threshold")
        self.message, self.summary = Label("", "small", colour=look.warning, wrap=True), Label(wrap=True)
        self.lines = Label(wrap=True)
        hint = muted_label(wrap=True)
        hint.say("", hint=_HELP)
        sheet = card_of("Outcomes and predictions", self.grid, self.message, hint)
        words = scrolling("The scores in words", column(self.summary, None))
        scores = card_of("Scores", self.scores, words)
        scores.body.setStretch(1, 0)
        scores.body.setStretch(2, 1)
        working = card_of("The working", self.steps, self.lines)
        working.body.setStretch(1, 100)
        working.body.addStretch(1)
        self.metrics = OptionPicker(session, SCORECARD_METRIC, "Scorecard metric")
        scores.heading.addWidget(self.metrics)
        working.heading.addWidget(self.worked)
        way_back = f"{key_name('Ctrl+Z')} in the table brings it back."
        sheet.heading.addWidget(Button("Clear", self._clear_all, way_back))
        self.tools.setLayout(row(None, self.threshold, self.task, self.presets))
        self.setLayout(row((sheet, 2), (column((scores, 2), (working, 3)), 3)))

        self.grid.typed.connect(self._type)
        self.grid.pasted.connect(self._paste)
        self.grid.cleared.connect(self._clear)
        self.grid.undo_asked.connect(self._undo)
        call_now_and_on(self._follow, session.option_changed)

    @property
    def sheet(self) -> Sheet:
        """The option holds rows of text, or the name of a worked example."""
        value = self.session.option(SCORECARD)
        if isinstance(value, str):
            return PRESETS.get(value, next(iter(PRESETS.values())))
        rows = value[: sheets.MOST_CASES + 1]
        return [[str(cell) for cell in cells[: sheets.MOST_COLUMNS]] for cells in rows]

    def job(self) -> LabJob:
        session, sheet, costs = self.session, self.sheet, self.threshold.costs
        task, worked = _TASKS.get(session.option(SCORECARD_TASK)), session.option(SCORECARD_CANDIDATE)
        experiment, chosen = session.experiment, session.experiment.chosen_metric
        # A default gives way to the sheet's own, which may have a rare class or be no count.
        is_default = chosen == default_metric(chosen.task) or chosen.name == usual_loss_on(experiment.source)
        metric = session.option(SCORECARD_METRIC) or (experiment.metric if is_default else chosen.name)
        return lambda lab: iter([_scored(sheet, task, costs, worked, metric, experiment)])

    def show_result(self, result: ScorecardResult) -> None:
        columns = result.working.columns
        names = [entry.key for entry in result.card.entries] if result.card else []
        self.grid.set_problems(result.problems)
        self.message.show_text(result.message)
        self.threshold.setVisible(bool(result.card and len(result.card.schema.classes) == 2))
        self.metrics.setVisible(not (result.card and result.card.schema.classes))
        self._show_scores(names, result.scores)
        self.summary.setText(result.summary)
        self.worked.offer_names(names, result.worked)
        self.worked.setVisible(bool(names))
        self.steps.set_rows([list(columns), *zip(*columns.values(), strict=True)])
        self.steps.setMaximumHeight(self.steps.snug_height())
        self.lines.setText("\n".join(result.working.lines))

    def _show_scores(self, names: list[str], scores: Mapping[str, Mapping[str, float]]) -> None:
        rows, best = [], set()
        for line, (measure, by_name) in enumerate(scores.items(), 1):
            values = list(by_name.values())
            target = best_of(measure, values)
            rows.append([measure, *map(figure, values)])
            best |= {(line, place) for place, value in enumerate(values, 1) if value == target}
        self.scores.set_rows([["", *names], *rows] if names else [], best)
        self.scores.setFixedHeight(self.scores.snug_height())

    def _follow(self) -> None:
        sheet = self.sheet
        name = next((name for name, preset in PRESETS.items() if preset == sheet), "")
        prompt = {} if name else {"": "Worked examples…"}
        self.presets.offer(prompt | {title: title for title in PRESETS}, name)
        self.grid.set_rows(sheet)

    def _edit(self, edited: Callable[[Sheet], Sheet]) -> None:
        try:
            sheet = edited(self.sheet)
        except InputError as error:
            self.session.problem.emit(str(error))
            return
        if sheet != self.sheet:
            self._earlier.append(self.sheet)
            self.session.set_option(SCORECARD, sheet)

    def _type(self, line: int, place: int, text: str) -> None:
        if line > 0 and (", " in text or "\t" in text or "\n" in text) and text[:1] in "-−.0123456789":
            self._paste(line, place, text)
        else:
            self._edit(lambda sheet: sheets.with_cells(sheet, line, place, [[text]]))

    def _paste(self, line: int, place: int, text: str) -> None:
        self._edit(lambda sheet: sheets.with_pasted(sheet, line, place, text))

    def _clear(self, places: list[Place]) -> None:
        gone = set(map(tuple, places))
        kept = [
            [text * ((line, place) not in gone) for place, text in enumerate(cells)]
            for line, cells in enumerate(self.sheet)
        ]
        self._edit(lambda _: sheets.with_cells(kept, 0, 0, []))

    def _clear_all(self) -> None:
        self._edit(lambda _: _BLANK)
        self.grid.setCurrentIndex(self.grid.model().index(1, 0))
        self.grid.setFocus()

    def _undo(self) -> None:
        if self._earlier:
            self.session.set_option(SCORECARD, self._earlier.pop())

    def _pick_preset(self, name: str) -> None:
        if name:
            self._edit(lambda _: PRESETS[name])
            self.session.set_options({SCORECARD_TASK: "", SCORECARD_METRIC: ""})
