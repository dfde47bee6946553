"""Observed against expected: every candidate's total, and its level in each band of its predictions."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.data.dataset import Dataset
from engine.display.options import EVIDENCE_CANDIDATE
from engine.ensembles import MODELS
from engine.evidence.choosing.board import Board, BoardRow
from engine.evidence.totals import Bands, Totals, bands_of, totals_of
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart, Range, span
from gui.plots.chart_parts import DASHED, Annotation, Mark, Part, Segments, Stroke
from gui.plots.ticks import no_ticks, number_ticks, percent_ticks, short_number, whole_ticks
from gui.state import Session
from gui.views.evidence.page import BoardPage, card_of
from gui.views.view import LabJob
from gui.widgets import Picker, column, leave_out, muted_label, row, theme

_PIN = "pin"  # the key of the chart that shows one of the pins
_MOST_LANES = 8


class Level(NamedTuple):
    row: BoardRow
    totals: Totals
    bands: Bands


class TotalsResult(NamedTuple):
    board: Board
    levels: Sequence[Level]  # the live models, and then the pins. Empty if there is nothing to add up


def _result(board: Board) -> TotalsResult:
    cases, order = board.split.validation, list(board.experiment.pinnable_models)
    if not len(cases) or len(cases.schema.classes) > 2:
        return TotalsResult(board, ())
    rows = sorted(
        board.rows, key=lambda row: (not row.is_live, order.index(row.candidate.key), row.entry.key)
    )
    levels = []
    for each in rows:
        predicted = each.entry.predictions[0]
        levels.append(Level(each, totals_of(predicted, cases, board.split.train), bands_of(predicted, cases)))
    return TotalsResult(board, levels)


class TotalsPage(BoardPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame: TotalsResult | None = None
        self._span: Range = 0, 1
        self.totals, self.caption = LineChart("Expected totals"), muted_label(wrap=True)
        names = {key: kind.title for key, kind in MODELS.items()} | {_PIN: "Pin"}
        self.charts = {key: LineChart(f"{name}: observed against expected") for key, name in names.items()}
        self.cards = {key: card_of(names[key], chart) for key, chart in self.charts.items()}
        self.pin = Picker("Pin to examine", on_pick=partial(session.set_option, EVIDENCE_CANDIDATE))
        self.tools.setLayout(row(None, self.pin))
        upper = card_of("Observed against expected", self.totals, self.caption)
        leave_out(self.caption)
        lower = row(*((card, 1) for card in self.cards.values()))
        self.lay_out(column((upper, 9), (lower, 10)))
        self.pin.hide()
        self.cards[_PIN].hide()

    def job(self) -> LabJob:
        return self.board_job(_result)

    def show_result(self, result: TotalsResult) -> None:
        self.frame, levels, cases = result, result.levels, result.board.split.validation
        pins = {level.row.entry.key: level for level in levels if not level.row.is_live}
        self.pin.setVisible(len(pins) > 1)
        if not levels:
            reason = "this target has more classes" if len(cases) else "there are no validation cases"
            self.show_excuse(
                f"Totals are for the validation cases of a number or of two classes, and {reason}."
            )
            return
        self.show_excuse("")
        shown = {level.row.candidate.key: level for level in levels if level.row.is_live}
        if pins:
            shown[_PIN] = pins.get(self.session.option(EVIDENCE_CANDIDATE), next(iter(pins.values())))
            titles = {key: level.row.entry.title for key, level in pins.items()}
            self.pin.offer(titles, shown[_PIN].row.entry.key)
        lanes = [*shown.values(), *(level for level in pins.values() if level is not shown[_PIN])]
        self.totals.set_spec(_totals_chart(lanes[:_MOST_LANES], cases))
        self.caption.setText(
            f"Each model's total over the {counted(len(cases), 'validation case')}. A bar is the reach of chance, "
            "at 95%. Below, the same cases in bands, from the model's lowest predictions to its highest."
        )
        if not self.session.is_dragging:
            bands = [level.bands for level in shown.values()]
            lowest = 0 if levels[0].totals.adds_up else -math.inf
            ends = (np.maximum(end, lowest) for each in bands for end in _limits(each))
            self._span = span(*ends, *(each.expected for each in bands))
        for key, card in self.cards.items():
            card.setVisible(key in shown)
        for key, level in shown.items():
            self.cards[key].title.setText(level.row.entry.title)
            self.charts[key].set_spec(_bands_chart(level, cases, self._span))


def _limits(bands: Bands) -> tuple[Floats, Floats]:
    return bands.observed - bands.reach, bands.observed + bands.reach


def _colour(level: Level) -> str:
    return theme.current().models[level.row.candidate.key]


def _totals_chart(levels: Sequence[Level], cases: Dataset) -> ChartSpec:
    look, schema, observed = theme.current(), cases.schema, levels[0].totals.observed

    def hover(x: float, y: float) -> Hover:
        ranked, totals, _ = levels[min(max(math.floor(-y), 0), len(levels) - 1)]
        values = {"expected": totals.expected, "observed": observed, "reach of chance": totals.reach}
        lines = (f"{name}  {short_number(value, 5)}" for name, value in values.items())
        return Hover([ranked.entry.title, *lines])

    parts: list[Part] = [Segments((observed, observed), (-math.inf, 0), look.text, 1, DASHED)]
    parts.append(Annotation(f"observed {short_number(observed, 4)}", observed, 0, look.text, shift=(0, -7)))
    ends = [observed]
    for lane, level in enumerate(levels):
        totals, colour, height = level.totals, _colour(level), -lane - 0.5
        ends += (bar := (totals.expected - totals.reach, totals.expected + totals.reach))
        parts += [
            Segments(bar, (height, height), theme.translucent(colour, 0.45), 4),
            Mark("", totals.expected, height, colour, radius=5),
        ]
    low, high = span(np.array(ends))
    for lane, level in enumerate(levels):
        remark = ", within chance" * level.totals.is_within_chance
        text = f"{level.row.entry.title}: {level.totals.gap_text}{remark}"
        parts.append(Annotation(text, -math.inf, -lane - 0.5, _colour(level), 0))
    name = f"total {schema.target}"
    if schema.classes:
        name = f"cases with {schema.target} = {schema.class_names[1]}"

    def ticks(start: float, end: float, most: int) -> list[tuple[float, str]]:
        return [tick for tick in number_ticks(start, end, most) if tick[0] >= low]

    # The words stand to the left of the bars, where the axis has no ticks.
    x = ChartAxis(f"expected {name}", (low - 0.7 * (high - low), high), ticks)
    return ChartSpec(x, ChartAxis("", (-len(levels), 0.2 * len(levels)), no_ticks), parts, hover=hover)


def _bands_chart(level: Level, cases: Dataset, heights: Range) -> ChartSpec:
    look, bands, schema = theme.current(), level.bands, cases.schema
    places = np.arange(1.0, len(bands.cases) + 1)

    def hover(x: float, y: float) -> Hover:
        at = int(np.abs(places - x).argmin())
        observed = f"observed  {short_number(bands.observed[at])} ± {short_number(bands.reach[at], 2)}"
        heading = f"band {at + 1}: {counted(int(bands.cases[at]), 'case')}"
        return Hover([heading, f"expected  {short_number(bands.expected[at])}", observed])

    parts = [
        Segments((places, places), _limits(bands), theme.translucent(look.muted, 0.4), 2),
        Stroke("observed", places, bands.observed, look.muted, 1, dotted=True),
        Stroke("expected", places, bands.expected, _colour(level), 2.2, dotted=len(places) == 1),
    ]
    y = ChartAxis(schema.predicted_name, heights)
    if schema.classes:
        y = ChartAxis(f"share with {schema.target} = {schema.class_names[1]}", heights, percent_ticks)
    x = ChartAxis("band of prediction", (0.5, len(places) + 0.5), whole_ticks)
    return ChartSpec(x, y, parts, hover=hover)
