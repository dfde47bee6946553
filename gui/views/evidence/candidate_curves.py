"""How each candidate's validation score came about, on one pair of axes."""

import numpy as np
from PySide6.QtCore import Qt

from engine.common.wording import counted
from engine.evidence.choosing.board import Board, Row
from gui.plots.chart import span
from gui.plots.curve_plot import exact_score
from gui.plots.lines_plot import LinesPlot
from gui.plots.marks import Stroke
from gui.plots.ticks import log_ticks, number_ticks, percent_ticks
from gui.widgets import theme

_MOST_LINES = 8  # the leaders; more could not be told apart


class CandidateCurves(LinesPlot):
    def __init__(self) -> None:
        super().__init__("The candidates' validation curves", "Gradient boosting")
        self.heading = lambda count: counted(count, "member")

    def show_board(self, board: Board, keep_scale: bool) -> None:
        metric, rows = board.metric, [own for own in board.rows if np.isfinite(own.curve).any()][:_MOST_LINES]
        self.show_value = exact_score(metric)
        ticks = percent_ticks if metric.name == "error" else number_ticks
        self.set_axes("rounds or trees", metric.titled(board.split.schema.target), log_ticks, ticks)
        # The first few members would squash the part that decides.
        low, high = span(*(own.curve[len(own.curve) // 100 :] for own in rows)) if rows else (0, 1)
        longest = max((len(own.curve) for own in rows), default=1)
        self.set_scales((1, max(longest, 2)), self.ranges[1] if keep_scale else (max(low, 0), high))
        self.set_traces([_stroke(own) for own in rows])


def _stroke(own: Row) -> Stroke:
    counts, colour = np.arange(1.0, len(own.curve) + 1), theme.current().models[own.candidate.key]
    width, style = (2, Qt.PenStyle.SolidLine) if own.is_live else (1, Qt.PenStyle.DashLine)
    return Stroke(own.candidate.name or own.entry.title, counts, own.curve, colour, width, style)
