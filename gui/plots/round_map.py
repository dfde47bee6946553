"""A map of one stage of a round, whose points show what the round made of each case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from engine.common.arrays import Flags, Floats
from engine.display.points import Points
from gui.plots.chart_parts import DASHED, Segments
from gui.plots.colours import Bytes, ramp
from gui.plots.map_plot import MapPlot, MapScene, place_lines
from gui.plots.marks import draw_text
from gui.plots.plot import Layer, Range
from gui.plots.points import Look, draw_points
from gui.plots.ticks import Ticks, number_ticks
from gui.widgets import theme

_REACH_PIXELS, _MANY_RINGS = 10, 70
_LEAST_HOLLOW = 3.5  # a smaller point has no room for a hole


@dataclass(frozen=True, eq=False)
class Marking:
    """Each array has an entry for each of the scene's training points."""

    sizes: Floats | None = None  # in usual sizes
    hollow: Flags | None = None  # cases that the tree did not see
    ringed: Flags | None = None  # mistakes
    stems: Floats | None = None  # their lengths on a curve; on a map, they give the points their signs
    answers: Floats | None = None  # on a curve, its height at each point: a line joins the two


@dataclass(frozen=True, eq=False)
class StepCurves:
    """What stands in for the picture over one feature."""

    lines: Floats  # (lines, cells)
    colours: Sequence[str]
    name: str
    range: Range | None = None  # None keeps the scene's
    dashed: Floats | None = None
    dashed_label: str = ""
    probabilities: Floats | None = None  # if the lines are scores


@dataclass(frozen=True)
class _Rescaled:
    """Ticks for another range than the axis's own."""

    shown: Range

    def __call__(self, low: float, high: float, most: int) -> Ticks:
        bottom, top = self.shown
        return [
            (low + (at - bottom) / (top - bottom) * (high - low), text)
            for at, text in number_ticks(bottom, top, max(most, 5))
        ]


class RoundMap(MapPlot):
    """Over one feature, classes keep their rows at the scene's heights, and scores get an axis of their own."""

    case_picked = Signal(int)  # an index into the training cases

    def __init__(self, name: str) -> None:
        self.marking, self.followed, self.is_dim = Marking(), -1, False
        self.curves: StepCurves | None = None
        self.region: Floats | None = None  # the share of each cell that is lit
        self._shading: tuple[Bytes, Bytes] | None = None
        self._veil: QImage | None = None
        self.veil_colour = theme.current().faint
        super().__init__(name, theme.current().text)
        self.explain_cell: Callable[[int, int], list[str]] = lambda y, x: []
        self.explain_case: Callable[[int], list[str]] = lambda case: []
        self._curves = Layer(self, self._paint_curves, 20)
        self.pressed.connect(self._pick)

    def show_picture(self, scene: MapScene, values: Floats, shading: tuple[Bytes, Bytes]) -> None:
        self.set_scene(scene)
        self.curves, self._shading = None, shading
        self._curves.update()
        self.set_predictions(values)

    def show_curves(self, scene: MapScene, curves: StepCurves) -> None:
        self.set_scene(scene)
        is_rescaled = self.curves is None or self.curves.range != curves.range
        self.curves = curves
        self.name_axes(curves.name, number_ticks if curves.range is None else _Rescaled(curves.range))
        self._curves.update()
        if scene.has_boundary:
            chances = (curves.lines if curves.probabilities is None else curves.probabilities)[:, None]
            self.set_classes(scene.costs.classes(chances).astype(np.int64) if len(curves.lines) else None)
        if is_rescaled:
            self._points.update()

    def set_marking(self, marking: Marking) -> None:
        if any(array is not None for each in (marking, self.marking) for array in vars(each).values()):
            self._points.update()
        self.marking = marking
        self.refresh()

    def follow(self, case: int) -> None:
        if case != self.followed:
            self.followed = case
            self.refresh()

    def dim(self, is_dim: bool) -> None:
        self.is_dim = is_dim
        self.refresh()

    def light(self, region: Floats | None) -> None:
        """Veil what lies outside a region; None lifts the veil."""
        if region is None and self.region is None:
            return
        self.region, self._veil = region, None
        if region is not None:
            inside = np.sqrt(np.clip(region / max(region.max(), 1e-9), 0, 1))
            pixels = np.empty((*region.shape, 4), np.uint8)
            pixels[..., :3] = ramp((self.veil_colour,), 1)
            pixels[..., 3] = 205 * (1 - inside[::-1])
            rows, columns = region.shape
            self._veil = QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888).copy()
        self.refresh()

    def picture(self, predictions: Floats) -> tuple[Bytes, Bytes]:
        return self._shading or super().picture(predictions)

    def case_near(self, x: float, y: float) -> int | None:
        if self.scene_shown is None:
            return None
        points = self._shown_points()
        at = self.nearest_point(points.x, points.y, x, y, _REACH_PIXELS)
        return None if at is None else int(points.rows[at])

    def describe(self, x: float, y: float) -> list[str]:
        if self.scene_shown is None or self.is_being_edited:
            return []
        if (case := self.case_near(x, y)) is not None:
            return self.explain_case(case) + self.alteration_lines(case)
        return place_lines(self.scene_shown.grid, x, y) + self.explain_cell(*self.cell_at(x, y))

    def paint_points(self, painter: QPainter) -> None:
        if self.scene_shown is None:
            return
        look, marking, points = theme.current(), self.marking, self._shown_points()
        painter.setClipRect(self.area)
        self.paint_border(painter)
        weights = np.ones(len(points.rows)) if marking.sizes is None else marking.sizes
        sizes = np.clip(self.point_size() * weights, 2, 26)
        hollow = np.zeros(len(sizes), bool) if marking.hollow is None else marking.hollow
        sizes[hollow] = np.maximum(sizes[hollow], _LEAST_HOLLOW)
        xs, ys = (np.clip(pixels, -99, 9_999) for pixels in self.to_pixels(points.x, points.y))
        self.draw_alterations(painter, points, sizes)
        if marking.stems is not None:
            self._paint_stems(painter, xs, ys, sizes, hollow)
            return
        if marking.answers is not None:
            ends = np.clip(self.to_pixels(points.x, marking.answers)[1], -99, 9_999)
            painter.setPen(look.pen(theme.translucent(look.muted, 0.4 if len(sizes) > 50 else 1)))
            lines = zip(xs.tolist(), ys.tolist(), ends.tolist(), strict=True)
            painter.drawLines([QLineF(x, y, x, end) for x, y, end in lines])
        for is_hollow in (True, False) if hollow.any() else (False,):
            chosen = np.flatnonzero(hollow == is_hollow)
            chosen = chosen[np.argsort(-sizes[chosen], kind="stable")]  # small points stay in sight
            arrays = {name: getattr(points, name)[chosen] for name in ("rows", "x", "y", "outcome")}
            self.draw_cases(painter, replace(points, **arrays), sizes[chosen], is_hollow)
        if (ringed := marking.ringed) is not None:
            ink = theme.translucent(look.text, 1 if ringed.sum() < _MANY_RINGS else 0.5)
            ring = "o", "", ink.name(QColor.NameFormat.HexArgb)
            draw_points(painter, xs[ringed], ys[ringed], None, [ring], 1.2 * sizes[ringed] + 3)

    def case_look(self, symbol: str, fill: str, edge: str, hollow: bool) -> Look:
        """With nothing in it, a hollow point would vanish on its class's region."""
        return (symbol, theme.current().card, fill) if hollow else (symbol, fill, edge)

    def paint_marks(self, painter: QPainter) -> None:
        if self._veil is not None:
            painter.drawImage(self.area, self._veil)
        if self.scene_shown is not None:
            points = self._shown_points()
            for at in np.flatnonzero(points.rows == self.followed):
                self._paint_brackets(painter, self.pixel(points.x[at], points.y[at]))
        if self.is_dim:
            painter.fillRect(self.area, theme.translucent(theme.current().card, 0.75))

    def _paint_brackets(self, painter: QPainter, centre: QPointF) -> None:
        look = theme.current()
        if not self.area.contains(centre):
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.translate(centre)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, width in ((look.card, 4), (look.text, 2)):
            painter.setBrush(QColor(colour))
            painter.drawRects(_brackets(look.pixels(5), look.pixels(11), look.pixels(width)))
        painter.restore()

    def _paint_stems(self, painter: QPainter, xs: Floats, ys: Floats, sizes: Floats, hollow: Flags) -> None:
        assert self.marking.stems is not None
        look, is_up = theme.current(), self.marking.stems > 0
        colours = sign_colours(len(self._shown_points().cases.schema.classes))
        if self.curves is not None:
            zero = self.pixel(0, self._on_axis(np.zeros(1))[0]).y()
            for sign, colour in enumerate(colours):
                drawn = (is_up == sign) & ~hollow
                painter.setPen(look.pen(theme.translucent(colour, 0.45 if len(sizes) > 50 else 1)))
                tips = zip(xs[drawn].tolist(), ys[drawn].tolist(), strict=True)
                painter.drawLines([QLineF(x, zero, x, y) for x, y in tips])
        symbols = ("t", "t1") if self.curves is None else ("o", "o")
        looks = [(shape, colour, look.card) for shape, colour in zip(symbols, colours, strict=True)]
        looks += [(shape, "", colour) for shape, colour, _ in looks]
        order = np.argsort(-sizes, kind="stable")
        draw_points(painter, xs[order], ys[order], (is_up + 2 * hollow)[order], looks, sizes[order])

    def _shown_points(self) -> Points:
        points, stems = self._shown.train, self.marking.stems
        return points if self.curves is None or stems is None else replace(points, y=self._on_axis(stems))

    def _on_axis(self, values: Floats) -> Floats:
        if self.curves is None or self.curves.range is None:
            return values
        (low, high), (bottom, top) = self.ranges[1], self.curves.range
        return low + (values - bottom) / (top - bottom) * (high - low)

    def _paint_curves(self, painter: QPainter) -> None:
        if (curves := self.curves) is None:
            return
        look = theme.current()
        painter.setClipRect(self.area)
        if curves.range is not None and curves.range[0] < 0:
            Segments((-np.inf, np.inf), self._on_axis(np.zeros(2)).tolist(), look.faint).paint(painter, self)
        if curves.dashed is not None:
            self.draw_steps(painter, self._on_axis(curves.dashed), look.pen(look.muted, 1, DASHED))
            inside = self.area.adjusted(3, 3, -3, -3)
            draw_text(painter, inside.topRight(), f"– – {curves.dashed_label}", look.muted, inside, 1)
        if curves.range is None:
            self.paint_truth(painter)
        for values, colour in zip(curves.lines, curves.colours, strict=True):
            self.draw_steps(painter, self._on_axis(values), look.pen(colour, 2))

    def _pick(self, x: float, y: float) -> None:
        if (case := self.case_near(x, y)) is not None:
            self.case_picked.emit(case)


@cache
def _brackets(near: int, far: int, width: int) -> list[QRectF]:
    """The arms of four corners round the origin. Qt fills rectangles much faster than it strokes wide lines."""
    inner, outer = far - width / 2, far + width / 2
    return [
        QRectF(QPointF(x * left, y * top), QPointF(x * outer, y * outer)).normalized()
        for x, y in product((1, -1), repeat=2)
        for left, top in ((near, inner), (inner, near))
    ]


def sign_colours(classes: int) -> tuple[str, str]:
    """For a step down and a step up. With two classes, each is a step towards one of them."""
    look = theme.current()
    return (look.class_colour(0), look.class_colour(1)) if classes == 2 else (look.negative, look.positive)
