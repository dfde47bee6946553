"""The cards above the verdict, each with one model's rule: α against the weighted error, or a number's loss."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.ensembles.learner_weight import EPSILON_CLIP, alpha_curve, chance_error
from engine.ensembles.losses import regression_loss_curves
from engine.ensembles.model import Model
from engine.experiment import Experiment
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart, Plot, short_number, tint
from gui.plots.chart_parts import Annotation, Bars, Dots, Mark, Part, Segments, Stroke
from gui.state import Session
from gui.widgets import CENTRE, Card, Label, Line, Theme, let_shrink, prose, theme

_REACH, _SHADES, _HOVER_PIXELS = 3.0, 8, 9


class _RuleCard(Card):
    def __init__(self, kind: type[Model], title: str, plot: LineChart, caption: Label) -> None:
        super().__init__(title)
        self.key, self.colour = kind.key, theme.current().models[kind.key]
        self.plot, self.caption = plot, caption
        caption.setAlignment(CENTRE)
        self.add_figure(self.plot, 1, self.caption)
        self.body.addWidget(self.caption)
        let_shrink(self.plot)  # or a caption that wraps would hold the card at the plot's preferred height
        let_shrink(self)


class LossCard(_RuleCard):
    def __init__(self, kind: type[Model]) -> None:
        plot = LineChart("The loss against the residual")
        super().__init__(kind, f"{kind.title}'s loss", plot, prose("", "small"))

    def show_loss(self, experiment: Experiment) -> None:
        """The other losses stand faintly behind it."""
        loss = experiment.chosen_loss
        residuals, curves = regression_loss_curves(loss, loss.parameter_in(experiment))
        others = [name for name in curves if name != loss.label]
        faint = theme.current().faint
        strokes = [Stroke(name, residuals, curves[name], faint, 1) for name in others]
        strokes.append(Stroke(loss.label, residuals, curves[loss.label], self.colour, 2.4))
        x, y = ChartAxis(loss.residual_name, (round(residuals[0]), 3)), ChartAxis("loss", (0, 4.5))
        self.plot.set_spec(ChartSpec(x, y, strokes))
        self.caption.setText(loss.formula)


class AlphaCard(_RuleCard):
    """Hovering a dot moves the timeline to its round for a while, and a click leaves it there."""

    def __init__(self, kind: type[Model], session: Session) -> None:
        plot = LineChart(f"{kind.title}'s alpha against weighted error", grid=False)
        super().__init__(kind, f"{kind.title}: learner weight α", plot, Line("", "small"))
        self._session = session
        self._tints = [tint(self.colour, 0.3 + 0.7 * step / (_SHADES - 1)) for step in range(_SHADES)]
        self.epsilon, self.alpha = np.empty(0), np.empty(0)
        self._hovered: int | None = None
        self._home: int | None = None  # where the timeline returns to after a hover
        self.plot.hovered.connect(self._follow_pointer)
        self.plot.left.connect(self._preview)
        self.plot.pressed.connect(self._pick)

    def show_rounds(self, epsilon: Floats, alpha: Floats, classes: int, current: int) -> None:
        self.epsilon, self.alpha, blank = epsilon, alpha, _blank_spec(classes, theme.current())
        heights = np.clip(alpha, *blank.y.range)  # an α that was only just kept finite is shown at the edge
        dots = _RoundDots(epsilon, heights, [("o", shade, shade) for shade in self._tints], size=6)
        marks = []
        if current:
            at = current - 1
            marks.append(_RingedMark(f"round {current:,}", epsilon[at], heights[at], self.colour))
            self.caption.setText(_formula(epsilon[at], alpha[at], classes))
        else:
            self.caption.setText("α = ½ ln((1 − ε) / ε)" + " + ½ ln(K − 1)" * (classes > 2))
        self.plot.set_spec(replace(blank, parts=[dots], marks=marks, hover=self._hover))

    def _round_near(self, x: float, y: float) -> int | None:
        heights = np.clip(self.alpha, *self.plot.ranges[1])
        at = self.plot.nearest_point(self.epsilon, heights, x, y, _HOVER_PIXELS)
        return None if at is None else at + 1

    def _hover(self, x: float, y: float) -> Hover:
        if (round_ := self._round_near(x, y)) is None:
            return Hover()
        epsilon, alpha = self.epsilon[round_ - 1], self.alpha[round_ - 1]
        return Hover([f"round {round_:,}", f"ε  {epsilon:.4f}", f"α  {short_number(alpha)}"])

    def _follow_pointer(self, x: float, y: float) -> None:
        self._preview(self._round_near(x, y))

    def _preview(self, round_: int | None = None) -> None:
        if round_ == self._hovered:
            return
        self._hovered = round_
        if round_ is not None:
            self._home = self._session.position if self._home is None else self._home
            self._session.set_position(round_)
        elif self._home is not None:
            self._session.set_position(self._home)
            self._home = None

    def _pick(self, x: float, y: float) -> None:
        if (round_ := self._round_near(x, y)) is not None:
            self._home = round_
            self._session.set_position(round_)


def _formula(epsilon: float, alpha: float, classes: int) -> str:
    result = f"{alpha:.3f}".replace("-", "−")
    if not EPSILON_CLIP < epsilon < 1 - EPSILON_CLIP:
        return f"ε = {epsilon:.0f}: α is held at {result}"
    digits = 3 if 0.001 <= epsilon <= 0.999 else 6
    return f"α = ½ ln({f'{classes - 1} × ' * (classes > 2)}{1 - epsilon:.{digits}f} / {epsilon:.{digits}f}) = {result}"


@lru_cache(maxsize=4)
def _blank_spec(classes: int, look: Theme) -> ChartSpec:
    """The axes and the formula's curve, which stay while the rounds change."""
    middle, chance = float(alpha_curve(np.array([0.5]), classes)[0]), chance_error(classes)
    errors = 1 / (1 + np.exp(2 * np.linspace(_REACH, -_REACH, 200)))  # evenly spaced in α
    backdrop = [
        Bars((chance, 1), (-np.inf, np.inf), look.shade),
        Segments((0, 1), (0, 0), look.border),
        Segments((0, 0), (np.inf, -np.inf), look.border),
        Segments((0, 1), (-np.inf, -np.inf), look.border),
        _RegionNote("worse than chance" + ": used flipped" * (classes == 2), chance),
        Stroke("", errors, alpha_curve(errors, classes), look.accent, 1.6),
    ]
    x = ChartAxis("weighted error ε", (0, 1))
    y = ChartAxis("α", (middle - _REACH, middle + _REACH))
    return ChartSpec(x, y, backdrop=backdrop, exports_lines=False)


@dataclass(frozen=True, eq=False)
class _RegionNote(Part):
    """Wrapped text at the top of what lies to the right of `x`."""

    text: str
    x: float

    def paint(self, painter: QPainter, plot: Plot) -> None:
        left = min(plot.pixel(self.x, 0).x(), plot.area.right() - theme.current().pixels(74))
        box = QRectF(QPointF(left + 3, 6), plot.area.bottomRight() - QPointF(3, 0))
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, self.text)


class _RoundDots(Dots):
    def paint(self, painter: QPainter, plot: Plot) -> None:
        """Later rounds are darker. Of the rounds on one pixel, only the last can show."""
        right, down = plot.to_pixels(self.x[::-1], self.y[::-1])
        spots = np.round(right) * 10_000 + np.round(down)
        shown = np.sort(len(spots) - 1 - np.unique(spots, return_index=True)[1])
        kinds = shown * _SHADES // max(1, len(spots))
        Dots(self.x[shown], self.y[shown], self.looks, kinds, self.size).paint(painter, plot)


class _RingedMark(Mark):
    def paint(self, painter: QPainter, plot: Plot) -> None:
        super().paint(painter, plot)
        look = theme.current()
        painter.setPen(look.pen(look.text, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(self.spot(plot), look.pixels(7), look.pixels(7))

    def paint_label(self, painter: QPainter, plot: Plot, taken: list[QRectF]) -> None:
        shift = 0, -20 if self.spot(plot).y() > 0.8 * plot.area.height() else 20
        label = Annotation(self.label, self.x, self.y or 0, theme.current().text, 0.85, shift, (3, 0, 0, 0))
        label.paint(painter, plot)
