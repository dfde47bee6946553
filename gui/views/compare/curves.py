"""A model's scores against its member count, beside the baselines and the pinned curves."""

from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.comparison import Comparison, ModelResult
from engine.ensembles.model import Model
from engine.evidence.choosing.board import PinnedCurve
from gui.plots import ChartAxis, ChartSpec, Hover, tint, whole_ticks
from gui.plots.chart_labels import LabelsAlong, strokes_in
from gui.plots.chart_parts import DASHED, Baseline, Mark, Stroke
from gui.views.score_axis import score_axis
from gui.widgets import theme


def member_axis(model: Model, count: int, is_log: bool) -> ChartAxis:
    name = model.member_name
    title = "round" if name == "round" else f"{name}s"
    show = "round {:,}".format if name == "round" else partial(counted, noun=name)
    if is_log:
        return ChartAxis(title, (1, max(2, count)), spacing="log", show=show)
    return ChartAxis(title, (0, count), whole_ticks, show=show)


def curves_spec(
    comparison: Comparison, result: ModelResult, ghosts: list[PinnedCurve], top: float, is_log: bool
) -> ChartSpec:
    """What lies beyond the timeline's position is faded."""
    model, position, length = result.fit.model, len(result.shown), len(result.curve.train)
    colour = theme.current().models[model.key]
    strokes, baselines = _strokes(result, colour), _baselines(comparison)
    pinned = [
        Stroke(ghost.label_beside(result.fit), *_by_count(ghost.curve), tint(colour, 0.8), 1.6, DASHED)
        for ghost in ghosts
    ]
    pinned_ends = [Mark("", len(pin.y), pin.y[-1], pin.colour, is_hollow=True, radius=2.5) for pin in pinned]
    x = member_axis(model, max([model.member_count, *(len(pin.y) for pin in pinned)]), is_log)
    y = score_axis(comparison.metric, comparison.split.schema.target, (0, top))

    def hover(place: float, height: float) -> Hover:
        """A curve that has ended keeps its last score."""
        if not (curves := [*strokes_in(strokes[::-1]), *pinned]):
            return Hover()
        count = min(max(1, round(place)), max(len(curve.y) for curve in curves))
        lines = [f"{curve.label}  {y.show(curve.y[:count][-1])}" for curve in curves]
        lines += [f"{baseline.label}  {y.show(baseline.y)}" for baseline in baselines]
        return Hover([x.show(count), *lines], _dots(strokes, count, top))

    return ChartSpec(
        x,
        y,
        parts=[*baselines, *strokes, *(_dots(strokes, 1, top) if length == 1 else ())],
        marks=_dots(strokes, position, top) if position < length else (),
        labels=LabelsAlong(comparison.metric.show, _callouts(result, colour), result.fit.stopped or ""),
        backdrop=[*pinned, *pinned_ends],
        fade_from=position if position < length else None,
        hover=hover,
    )


def _by_count(scores: Floats) -> tuple[Floats, Floats]:
    return np.arange(1, len(scores) + 1), scores  # type: ignore[return-value]


def _strokes(result: ModelResult, colour: str) -> list[Stroke]:
    """The one that matters most comes last, and so lies on top."""
    curve = result.curve
    strokes = [Stroke("training", *_by_count(curve.train), theme.current().faint, 1.6)]
    if len(curve.out_of_bag):
        strokes.append(Stroke("out-of-bag", *_by_count(curve.out_of_bag), tint(colour, 0.62), 1))
    if len(curve.validation):
        strokes.append(Stroke("validation", *_by_count(curve.validation), colour, 2.2))
    return strokes


def _baselines(comparison: Comparison) -> list[Baseline]:
    if not len(comparison.split.validation):
        return []
    floor = "Bayes error" if comparison.split.schema.classes else "noise level"
    scores = {
        "single tree": comparison.single_tree.validation_score,
        "constant": comparison.baselines.constant,
        floor: comparison.baselines.bayes,
    }
    return [Baseline(label, score) for label, score in scores.items() if score is not None]


def _callouts(result: ModelResult, colour: str) -> list[Mark]:
    scores = result.curve.validation
    if (best := result.best_round) is None or len(scores) < 2:
        return []
    return [Mark(f"best: round {best:,}", best, scores[best - 1], colour, is_hollow=True, radius=4)]


def _dots(strokes: list[Stroke], count: int, top: float) -> list[Mark]:
    return [
        Mark("", count, stroke.y[count - 1], stroke.colour, radius=3.5)
        for stroke in strokes
        if 0 < count <= len(stroke.y) and stroke.y[count - 1] <= top
    ]
