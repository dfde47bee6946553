"""What the tab's pages share."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from engine.common.errors import InputError
from engine.data.costs import THRESHOLD, Costs
from engine.display.options import EVIDENCE_CANDIDATE, Option
from engine.evidence.choosing.board import Board, weigh
from engine.lab import Lab
from gui.controls.slider import Slider
from gui.plots import Plot
from gui.state import Session, call_now_and_on
from gui.views.view import LabJob, View
from gui.widgets import CENTRE, Card, Figure, Label, Picker, ToolButton, set_tip, theme
from gui.widgets.labels import ValueField
from gui.widgets.layouts import column, holding, let_shrink, row

_STEPS = 100


class EvidencePage(View):
    """`tools` stands beside the pages' buttons."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tools = QWidget()
        let_shrink(self)

    def board_job(self, work_out: Callable[[Board], object]) -> LabJob:
        request = self.session.experiment, self.session.ledger, self.session.position

        def job(lab: Lab) -> Iterator[object]:
            yield work_out((yield from weigh(lab, *request)))

        return job


class BoardPage(EvidencePage):
    """Plots that are worked out from the ranked candidates, or else a sentence that says why there are none."""

    def lay_out(self, plots: QLayout) -> None:
        self._plots, self.excuse = holding(plots), Label(wrap=True, align=CENTRE)
        self.excuse.hide()
        self.setLayout(column(self._plots, self.excuse))

    def show_excuse(self, excuse: str) -> None:
        """With none, the plots show."""
        self._plots.setHidden(bool(excuse))
        self.excuse.show_text(excuse)


def may_act_on(board: Board, session: Session) -> bool:
    """Whether the board is for the session's experiment and round. If it is not, the user is told."""
    if (board.experiment, board.position) == (session.experiment, session.position):
        return True
    session.problem.emit("Nothing was done: these results are from before the last change.")
    return False


def card_of(title: str, *widgets: QWidget) -> Card:
    """A card that takes the room it is given. The first widget stretches, and a plot is declared a figure."""
    card = Card(title)
    card.add((widgets[0], 1), *widgets[1:])
    if isinstance(widgets[0], Plot):
        Figure(widgets[0], card.title, *(label for label in widgets if isinstance(label, Label)))
    let_shrink(card)
    return card


class CandidatePicker(Picker):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name, on_pick=partial(session.set_option, EVIDENCE_CANDIDATE))
        self._session = session

    def follow(self, board: Board) -> None:
        rows = sorted(board.rows, key=lambda ranked: ranked.entry.title)
        chosen = board.row(self._session.option(EVIDENCE_CANDIDATE))
        self.offer({ranked.entry.key: ranked.entry.title for ranked in rows}, chosen.entry.key)


class ThresholdControl(QWidget):
    """A slider and a field that are bound to an option. Until they are moved, they follow the costs."""

    def __init__(self, session: Session, option: Option[float | None], name: str) -> None:
        super().__init__()
        self._session, self._option, look = session, option, theme.current()
        self.slider, self.field = Slider(name, self._slide, _STEPS), ValueField(name, 52)
        self.slider.setMaximumWidth(look.pixels(150))
        set_tip(self.slider, THRESHOLD.help)
        tip = "Go back to the threshold that the costs give, which all other pages use."
        self.back = ToolButton(f"Reset {name.lower()}", "Reset", self._reset, tip)
        label = Label("Threshold", colour=look.muted)
        self.setLayout(row(label, self.slider, self.field, self.back, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.field.editingFinished.connect(self._read)
        call_now_and_on(self._follow, session.option_changed, session.experiment_changed)

    @property
    def costs(self) -> Costs:
        return self._session.experiment.costs.at(self._session.option(self._option))

    @property
    def value(self) -> float:
        return self.costs.threshold

    def set_value(self, value: float) -> None:
        self._session.set_option(self._option, min(max(float(value), 0.0), 1.0))

    def _reset(self) -> None:
        self._session.set_option(self._option, None)

    def _slide(self, step: int) -> None:
        if step != round(self.value * _STEPS):
            self.set_value(step / _STEPS)

    def _read(self) -> None:
        try:
            if self.field.text() != THRESHOLD.show(self.value):
                self.set_value(THRESHOLD.parse(self.field.text()) or 0.0)
        except InputError as error:
            self._session.problem.emit(str(error))
        self._follow()

    def _follow(self) -> None:
        self.slider.setValue(round(self.value * _STEPS))
        self.field.setText(THRESHOLD.show(self.value))
        self.back.setEnabled(self.costs.trial_threshold is not None)
