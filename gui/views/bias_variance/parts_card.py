"""One model's column: how its refits spread, and the parts of its error against the member count."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtWidgets import QWidget

from engine.common.wording import counted
from engine.display.maps import Grid
from engine.display.points import Points
from engine.evidence.refitting.bias_variance import Decomposition, Decompositions
from gui.plots import ChartAxis, LineChart, Plot, Range, tint
from gui.plots.legend import ScaleKey
from gui.plots.size_map import SizeMap
from gui.state import Session
from gui.views.bias_variance.charts import TINTS, bias_name, error_name, parts_spec, refits_spec, show_size
from gui.widgets import CaptionedCard, CaptionPart, Figure, Label, Line, leave_out, theme
from gui.widgets.layouts import paint_background, row


@dataclass(frozen=True, eq=False)
class PartsFrame:
    study: Decompositions
    grid: Grid  # the axes of the maps
    points: Points  # the validation cases on it
    value_range: Range  # of a plot over one feature
    position: int


class PartsCard(CaptionedCard):
    def __init__(self, key: str, title: str, session: Session, legend: ScaleKey) -> None:
        look = theme.current()
        self._colour, self._key, self._session = look.models[key], key, session
        super().__init__(title, self._colour)
        self._shown: object = None
        self._under_caption = self.body.count()
        self._spread_plots: list[Plot] = []  # those built so far
        self._name, self._legend = title, legend
        self._is_single = key == session.experiment.single_tree.key
        self.names = {part: Line(part, "small") for part in TINTS}
        self.figures = {part: Label(bold=True, colour=self._colour, name=f"{title} {part}") for part in TINTS}
        self.bands = LineChart(f"{title} error parts")
        self._words: list[CaptionPart] = [self.caption]
        self._words += [(self.names[part], self.figures[part]) for part in TINTS]
        self._swatch_rows = {}
        for part in TINTS:
            swatch = QWidget()
            swatch.setFixedSize(look.pixels(10), look.pixels(10))
            paint_background(swatch, tint(self._colour, TINTS[part]))
            self.body.addSpacing(0 if look.is_brief else 3)
            self._swatch_rows[part] = row(swatch, (self.names[part], 1), self.figures[part], spacing=5)
            self.add(self._swatch_rows[part])
        self.add_figure(self.bands, 15, *self._words)
        self.body.setSpacing(0 if look.is_brief else 1)
        leave_out(self.caption)
        if not self._is_single:
            self.bands.on_drag(self._pick)

    @cached_property
    def fits(self) -> LineChart:
        """It and the maps are built when first wanted: all the cards' plots at once would stall the window."""
        plot = LineChart(f"{self._name} refits")
        self._insert(plot, self._under_caption, 21)
        return plot

    @cached_property
    def maps(self) -> dict[str, SizeMap]:
        maps = {part: SizeMap(f"{self._name} {part} map", part == "variance") for part in TINTS}
        for (part, plot), share in zip(maps.items(), (10, 12), strict=True):
            self._insert(plot, self.body.indexOf(self._swatch_rows[part]) + 1, share)
        return maps

    def show_frame(self, frame: PartsFrame, map_top: float, error_top: float) -> None:
        error = frame.study.models[self._key]
        if error:
            self.title.setText(error.model.title_on(len(frame.grid.train.columns)))
        stage = error.stage_at(frame.position) if error else 0
        if (shown := (error, stage, frame.grid, map_top, error_top)) == self._shown:
            return
        self._shown = shown
        if frame.grid.y_axis is None:
            truth = None if frame.study.truth is None else frame.study.truth[0]
            self.fits.set_spec(refits_spec(frame.grid, frame.value_range, truth, error, stage, self._colour))
        else:
            self._show_maps(frame, error, stage, map_top)
        for plot in self._spread_plots:
            plot.setVisible(isinstance(plot, LineChart) == (frame.grid.y_axis is None))
        if error:
            y = ChartAxis(error_name(bool(frame.study.cases.schema.classes)), (0, error_top))
            self.bands.set_spec(parts_spec(error, stage, y, self._colour, self._is_single))
        else:
            self.bands.clear()
        self._show_figures(frame, error, stage)

    def _insert(self, plot: Plot, at: int, stretch: int) -> None:
        self.body.insertWidget(at, plot, stretch)
        self._spread_plots.append(plot)
        Figure(plot, self.title, *self._words, legend=self._legend)

    def _show_figures(self, frame: PartsFrame, error: Decomposition | None, stage: int) -> None:
        self.names["bias"].setText(bias_name(frame.study.has_truth))
        for part, figure in self.figures.items():
            figure.setText(show_size(getattr(error, part)[stage]) if error else "–")
        if error is None:
            self.say("Waiting for two samples")
            return
        size = f"{'Brier' if frame.study.cases.schema.classes else 'MSE'} {show_size(error.error[stage])}"
        count = error.counts[stage]
        members = counted(count, error.model.member_name)
        if error.ending.reason(count):
            members = f"the {'pick' if error.ending.picked else 'stop'}, round {count:,}"
        self.say(size if self._is_single else f"{size} at {members}")

    def _show_maps(self, frame: PartsFrame, error: Decomposition | None, stage: int, top: float) -> None:
        """Over the whole grid where it is known, and otherwise at the validation cases."""
        for part, plot in self.maps.items():
            name = bias_name(frame.study.has_truth) if part == "bias" else part
            sizes, points = None, None
            if error and (cells := getattr(error.cells, part, None)) is not None:
                sizes = cells[stage]
            elif error:
                sizes, points = getattr(error.cases, part)[stage, frame.points.rows], frame.points
            plot.set_sizes(frame.grid, name, sizes, top, points)

    def _pick(self, x: float, y: float) -> None:
        self._session.set_position(round(x))
