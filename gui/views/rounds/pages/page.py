"""What the pages under the strip have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, Final

from PySide6.QtWidgets import QLabel, QWidget

from engine.display import options
from engine.display.options import Option
from engine.ensembles.ensemble import Ensemble
from gui.plots import ChartAxis, ChartSpec, LineChart, Mark, whole_ticks
from gui.state import Session
from gui.views.rounds.frame import RoundFrame
from gui.widgets import column, row, theme
from gui.widgets.table import Cells, TableView

Caption = tuple[str, str]  # what the page shows, and a hint for the pointer
CaptionedCharts = tuple[str, list[ChartSpec]]


class RoundPage(QWidget):
    needs_classes = needs_history = False
    stands_alone = False  # when presenting, it takes the room of the pictures
    reads: tuple[Option[Any], ...] = ()  # the options that it asks a frame for
    figures: Sequence[QWidget] = ()
    notes: Sequence[QLabel] = ()  # they join its figures' captions

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @staticmethod
    def companion(model: Ensemble, session: Session) -> Ensemble | None:
        """A second model to grow for this page, as the frame's `companion`."""
        return None

    @staticmethod
    def gather(frame: RoundFrame) -> Any:
        """It runs on the worker's thread, and `show_frame` is handed the result."""

    def show_frame(self, frame: RoundFrame, gathered: Any) -> Caption:
        raise NotImplementedError


class ChartsPage(RoundPage):
    """A row of charts, of which the last runs over the rounds."""

    widths: ClassVar[dict[str, int]]  # by each chart's name

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        *names, last = self.widths
        self.figures: list[LineChart] = [*map(LineChart, names), TimelineChart(last, session)]
        self.body = column((row(*zip(self.figures, self.widths.values(), strict=True)), 1), spacing=0)
        self.setLayout(self.body)

    def show_frame(self, frame: RoundFrame, gathered: CaptionedCharts) -> Caption:
        for chart, spec in zip(self.figures, gathered[1], strict=True):
            chart.set_spec(spec)
        return gathered[0], ""


class TimelineChart(LineChart):
    """A chart over the rounds, on which a press moves the timeline."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__(name)
        self.on_drag(lambda x, y: session.set_position(round(x)))


class CaseTable(TableView):
    """A click on a row follows its case."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__(name)
        self._session, self._row_numbers = session, list[int | None]()
        self.row_picked.connect(self._follow)

    def list_cases(self, frame: RoundFrame, cells: Cells, cases: Sequence[int | None]) -> None:
        """`cases` has each row's, if it has one."""
        numbers = frame.round.train.row_numbers
        self._row_numbers = [None if case is None else int(numbers[case]) for case in cases]
        self.set_cells(cells, cases.index(frame.case) if frame.case in cases else None)

    def _follow(self, at: int) -> None:
        if self._row_numbers and (number := self._row_numbers[at]) is not None:
            self._session.set_option(options.ROUNDS_CASE, number)


def rounds_axis(frame: RoundFrame, remark: str = "") -> ChartAxis:
    fit, is_log = frame.round.fit, frame.option(options.LOG_ROUNDS)
    name = "round" if fit.model.member_name == "round" else "trees"
    spacing: Final = "log from zero" if is_log else "linear"
    return ChartAxis(name + remark, (0, max(1, len(fit))), whole_ticks, spacing)


def round_marks(frame: RoundFrame, value: float | None = None, at: int | None = None) -> list[Mark]:
    """The early stop, if there is one, and the round on show."""
    stop = [Mark(frame.stop[1], frame.stop[0], None, theme.current().muted)] if frame.stop else []
    return [*stop, Mark("", at or frame.reached, value, frame.colour)]
