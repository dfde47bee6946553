"""A classifier at a threshold: its probabilities, its ROC curve and its calibration."""

from math import inf

import numpy as np

from engine.evidence.choosing.threshold import Decisions
from gui.plots import ChartAxis, ChartSpec, Hover
from gui.plots.chart_parts import DOTTED, Annotation, Bars, Mark, Part, Segments, Stroke
from gui.plots.ticks import Ticks, percent_ticks, round_up, whole_ticks
from gui.widgets import theme


def _mirrored_ticks(low: float, high: float, most: int) -> Ticks:
    return [(at, text.lstrip("−")) for at, text in whole_ticks(low, high, most + 1)]


def _probability_axis(decisions: Decisions, classes: list[str]) -> ChartAxis:
    return ChartAxis(f"predicted probability of {classes[decisions.positive]}", (0, 1))


def _diagonal() -> Segments:
    return Segments((0, 1), (0, 1), theme.current().faint, 1, DOTTED)


def probability_chart(decisions: Decisions, classes: list[str]) -> ChartSpec:
    """The positive class's cases stand above the line, and the others hang below it."""
    look, positive, cut = theme.current(), decisions.positive, decisions.threshold
    name, colour = classes[positive], look.class_colour(positive)
    other, other_colour = "another class", look.muted
    if len(classes) == 2:
        other, other_colour = classes[1 - positive], look.class_colour(1 - positive)
    below, above = decisions.histogram.astype(float)
    edges = np.linspace(0, 1, len(above) + 1)

    def hover(x: float, y: float) -> Hover:
        at = min(int(x * len(above)), len(above) - 1)
        counts = f"{name}  {above[at]:,.0f}", f"{other}  {below[at]:,.0f}"
        return Hover([f"{edges[at]:.2f} to {edges[at + 1]:.2f}", *counts])

    top, inset, is_right = round_up(1.15 * max(2, decisions.histogram.max())), (4, 2, -4, -2), cut >= 0.6
    parts = [
        Bars((cut, 1), (-inf, inf), theme.translucent(colour, 0.07)),
        Bars((edges[:-1], edges[1:]), (0, -below), other_colour, gap=0.5),
        Annotation(f"really {other}", inf, -inf, other_colour, bounds=inset),
        Bars((edges[:-1], edges[1:]), (0, above), colour, gap=0.5),
        Annotation(f"really {name}", -inf, inf, colour, bounds=inset),
        Segments((cut, cut), (-inf, inf), look.text, 2),
        Mark("", cut, top / 2, look.text, is_hollow=True, radius=6),
        Annotation(f"threshold {cut:.4g}", cut, top / 2, look.text, is_right, (-10 if is_right else 10, 0)),
    ]
    cases = ChartAxis("validation cases", (-top, top), _mirrored_ticks)
    return ChartSpec(_probability_axis(decisions, classes), cases, parts, hover=hover)


def nearest_on_roc(decisions: Decisions, x: float, y: float) -> int:
    return int(np.hypot(decisions.roc.false_rates - x, decisions.roc.true_rates - y).argmin())


def roc_chart(decisions: Decisions, colour: str) -> ChartSpec:
    look, roc = theme.current(), decisions.roc
    false, true = (ChartAxis(f"{kind} positive rate", (0, 1), percent_ticks) for kind in ("false", "true"))
    if not len(roc.thresholds):
        excuse = Annotation("It needs cases in and out of the class.", 0.5, 0.5, look.muted)
        return ChartSpec(false, true, [excuse])

    def hover(x: float, y: float) -> Hover:
        at = nearest_on_roc(decisions, x, y)
        rates = f"true positives  {roc.true_rates[at]:.1%}", f"false positives  {roc.false_rates[at]:.1%}"
        return Hover([f"threshold {roc.thresholds[at]:.4g}" if at else "above every probability", *rates])

    parts = [
        _diagonal(),
        Annotation("chance", 0.62, 0.54, look.muted, 0),
        Stroke("", roc.false_rates, roc.true_rates, colour, 2.2, overhangs=True),
    ]
    marks = [
        Mark("", decisions.false_rate, decisions.true_rate, look.text, is_hollow=True, radius=5),
        Annotation(f"area under the curve {roc.area:.3f}", 0.98, 0.08, colour, 1),
    ]
    return ChartSpec(false, true, parts, marks, hover=hover, exports_lines=False)


def calibration_chart(decisions: Decisions, classes: list[str], colour: str) -> ChartSpec:
    bins = decisions.calibration

    def hover(x: float, y: float) -> Hover:
        at = int(np.abs(bins.predicted - x).argmin())
        lines = [
            f"{bins.counts[at]:,} predicted at about {bins.predicted[at]:.1%}",
            f"observed  {bins.observed[at]:.1%}",
            f"95% interval  {bins.low[at]:.1%} to {bins.high[at]:.1%}",
        ]
        return Hover(lines)

    parts: list[Part] = [
        _diagonal(),
        Annotation("honest ones follow the diagonal", 0.02, 0.93, theme.current().muted, 0),
        Stroke("", bins.predicted, bins.observed, colour, 1.4, overhangs=True),
        Segments((bins.predicted, bins.predicted), (bins.low, bins.high), theme.translucent(colour, 0.4), 2),
        *(Mark("", x, y, colour) for x, y in zip(bins.predicted, bins.observed, strict=True)),
    ]
    observed = ChartAxis("share observed", (0, 1), percent_ticks)
    return ChartSpec(_probability_axis(decisions, classes), observed, parts, hover=hover, exports_lines=False)
