"""One model's column: how its refits spread, and the parts of its error against the member count."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.display.maps import Grid
from engine.display.points import Points
from engine.evidence.refitting.bias_variance import Decomposition, Decompositions
from gui.plots.colours import tint
from gui.plots.lines_plot import BandsPlot
from gui.plots.marks import Stroke
from gui.plots.plot import Range
from gui.plots.spread_plots import FitsPlot, SizeMap
from gui.plots.ticks import Ticks, log_ticks, short_number
from gui.state.session import Session
from gui.views.study import CaptionedCard
from gui.widgets import theme
from gui.widgets.basic import Label, Line, paint_background, row

_TINTS = {"bias": 0.6, "variance": 0.3}  # of the model's colour


@dataclass(frozen=True, eq=False)
class Frame:
    study: Decompositions
    grid: Grid  # the axes of the maps
    points: Points  # the validation cases on it
    value_range: Range  # of a plot over one feature
    position: int


def bias_name(has_truth: bool) -> str:
    return "bias²" if has_truth else "bias² + noise"


def error_name(has_classes: bool) -> str:
    return "Brier score" if has_classes else "squared error"


def show_size(size: float) -> str:
    """An unbiased estimate of a square can fall just below zero."""
    return "≈ 0" if size < 0 else short_number(size, 3)


class ModelCard(CaptionedCard):
    def __init__(self, key: str, title: str, session: Session) -> None:
        look = theme.current()
        self._colour, self._key, self._session = look.models[key], key, session
        super().__init__(title, self._colour)
        self._shown: object = None
        self._name = title
        self.names = {part: Line(part, "small") for part in _TINTS}
        self.figures = {part: Label("", bold=True, colour=self._colour) for part in _TINTS}
        self.bands = BandsPlot(f"{title} error parts", self._colour)
        self.bands.show_value = show_size
        for part, figure in self.figures.items():
            figure.setAccessibleName(f"{title} {part}")
        self._swatch_rows = {}
        for part in _TINTS:
            swatch = QWidget()
            swatch.setFixedSize(look.pixels(10), look.pixels(10))
            paint_background(swatch, tint(self._colour, _TINTS[part]))
            self.body.addSpacing(3)
            self._swatch_rows[part] = row(swatch, (self.names[part], 1), self.figures[part], spacing=5)
            self.body.addLayout(self._swatch_rows[part])
        self.body.addWidget(self.bands, 15)
        self.body.setSpacing(1)
        if key != "single_tree":
            self.bands.pressed.connect(self._pick)
            self.bands.dragged.connect(self._pick)

    @cached_property
    def fits(self) -> FitsPlot:
        """It and the maps are built when first wanted: all the cards' plots at once would stall the window."""
        plot = FitsPlot(f"{self._name} refits", self._colour)
        self.body.insertWidget(self.body.indexOf(self.caption) + 1, plot, 21)
        return plot

    @cached_property
    def maps(self) -> dict[str, SizeMap]:
        maps = {part: SizeMap(f"{self._name} {part} map", part == "variance") for part in _TINTS}
        for (part, plot), share in zip(maps.items(), (10, 12), strict=True):
            self.body.insertWidget(self.body.indexOf(self._swatch_rows[part]) + 1, plot, share)
        return maps

    def show_frame(self, frame: Frame, map_top: float, error_top: float) -> None:
        own = frame.study.models[self._key]
        stage = own.stage_at(frame.position) if own else 0
        if (shown := (own, stage, frame.grid, map_top, error_top)) == self._shown:
            return
        self._shown = shown
        if frame.grid.up is None:
            self._show_fits(frame, own, stage)
        else:
            self._show_maps(frame, own, stage, map_top)
        for plot in (*self.findChildren(FitsPlot), *self.findChildren(SizeMap)):
            plot.setVisible(isinstance(plot, FitsPlot) == (frame.grid.up is None))
        self._show_bands(frame, own, stage, error_top)
        self._show_figures(frame, own, stage)

    def _show_figures(self, frame: Frame, own: Decomposition | None, stage: int) -> None:
        self.names["bias"].setText(bias_name(frame.study.has_truth))
        for part, figure in self.figures.items():
            figure.setText(show_size(getattr(own, part)[stage]) if own else "–")
        if own is None:
            self.say("Waiting for two samples")
            return
        error = f"{'Brier' if frame.study.cases.schema.classes else 'MSE'} {show_size(own.error[stage])}"
        members = counted(own.counts[stage], own.model.member_name)
        self.say(error if self._key == "single_tree" else f"{error} at {members}")

    def _show_fits(self, frame: Frame, own: Decomposition | None, stage: int) -> None:
        truth = frame.study.truth
        self.fits.set_grid(frame.grid, frame.value_range, None if truth is None else truth[0])
        if own and own.cells and own.mean_line is not None:
            self.fits.set_fits(
                [line[stage] for line in own.lines], own.mean_line[stage], own.cells.variance[stage]
            )
        else:
            self.fits.set_fits((), None, np.empty(0))

    def _show_maps(self, frame: Frame, own: Decomposition | None, stage: int, top: float) -> None:
        """Over the whole grid where it is known, and otherwise at the validation cases."""
        for part, plot in self.maps.items():
            name = bias_name(frame.study.has_truth) if part == "bias" else part
            plot.set_grid(frame.grid)
            if own is None:
                plot.set_sizes(name, None, top, None)
            elif (cells := getattr(own.cells, part, None)) is not None:
                plot.set_sizes(name, cells[stage], top, None)
            else:
                plot.set_sizes(name, getattr(own.cases, part)[stage, frame.points.rows], top, frame.points)

    def _show_bands(self, frame: Frame, own: Decomposition | None, stage: int, top: float) -> None:
        if own is None:
            self.bands.set_traces(())
            self.bands.set_marker(None)
            return
        counts, is_single = np.array(own.counts, np.float64), self._key == "single_tree"

        def trace(label: str, values: Floats, colour: str = "") -> Stroke:
            return Stroke(label, counts[counts > 0], values[counts > 0], colour)

        noise = [] if own.noise is None else [trace("noise", 0 * counts + own.noise, theme.current().shade)]
        bias = trace(bias_name(own.noise is not None), own.bias, tint(self._colour, _TINTS["bias"]))
        name, up = own.model.member_name, error_name(bool(frame.study.cases.schema.classes))
        self.bands.set_axes(
            "one tree" if is_single else f"{name}s", up, _blank_ticks if is_single else log_ticks
        )
        self.bands.set_scales((1, counts[-1]), (0, top))
        self.bands.heading, self.bands.extra = partial(counted, noun=name), [trace("measured", own.error)]
        self.bands.set_traces(
            [*noise, bias, trace("variance", own.variance, tint(self._colour, _TINTS["variance"]))]
        )
        self.bands.set_marker(max(1, counts[stage]) if stage < len(counts) - 1 else None)

    def _pick(self, x: float, y: float) -> None:
        self._session.set_position(round(10 ** min(x, 9)))


def _blank_ticks(low: float, high: float, most: int) -> Ticks:
    """Takes the same room as its neighbours' ticks, so that the bands line up."""
    return [(low, " ")]
