"""A model's scores against its member count, beside the baselines and the pinned curves."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.comparison import Comparison, ModelResult
from engine.display import options
from engine.ensembles.fit import Curve
from engine.ensembles.model import Model
from engine.evidence.choosing.board import pinned_curves
from engine.evidence.choosing.early_stopping import EarlyStop
from gui.plots import ChartAxis, ChartSpec, Hover, Labels, LabelsAlong, span, tint, whole_ticks
from gui.plots.chart_labels import strokes_in
from gui.plots.chart_parts import DASHED, Annotation, Baseline, Ghost, Mark, Stroke
from gui.state import TRUTH, VALIDATION, VERDICT, Session, hidden_secrets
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
    session: Session, comparison: Comparison, result: ModelResult, before: Curve | None, top: float
) -> ChartSpec:
    """What lies beyond the timeline's position, or the model's ending, is faded. `before` leaves a ghost."""
    hidden, is_log = hidden_secrets(session), session.option(options.LOG_ROUNDS)
    pins = pinned_curves(comparison, session.ledger)
    pins = [each for each in pins if each.pin.key == result.fit.model.key and len(each.curve)]
    if VALIDATION in hidden:
        result, pins = replace(result, curve=_training_only(result.curve)), []
        comparison, before = replace(comparison, rival=None), before and _training_only(before)
    model, position, length = result.fit.model, len(result.shown), len(result.curve.train)
    colour = theme.current().models[model.key]
    strokes = _strokes(result, colour)
    baselines = [] if VALIDATION in hidden else _baselines(comparison, TRUTH not in hidden)
    ghosts = _ghosts(before, result.curve, colour) if before else []
    if rival := rival_of(comparison, result):
        strokes = [
            Stroke(racer.fit.title, *_by_count(racer.curve.validation), ink, width)
            for racer, ink, width in ((rival, theme.current().text, 1.6), (result, colour, 2.2))
        ]
    pinned = [
        Stroke(pin.label_beside(result.fit), *_by_count(pin.curve), tint(colour, 0.8), 1.6, DASHED)
        for pin in pins
    ]
    pinned_ends = [Mark("", len(pin.y), pin.y[-1], pin.colour, is_hollow=True, radius=2.5) for pin in pinned]
    x = member_axis(model, max([model.member_count, *(len(pin.y) for pin in pinned)]), is_log)
    target, callouts = comparison.split.schema.target, _callouts(comparison, result, colour)
    y, fade_from = score_axis(comparison.metric, target, (0, top)), position if position < length else None
    if session.option(options.CROSS_VALIDATION_CURVE) and (stop := result.ending.stop):
        folds = Stroke("cross-validation", *_by_count(stop.curve), theme.current().text, 1.4)
        if stop.metric != comparison.metric:
            return _folds_spec(stop, folds, x, target, _ending_label(comparison, result), fade_from)
        if model.key not in comparison.provisional:
            strokes.insert(0, folds)

    def hover(place: float, height: float) -> Hover:
        """A curve that has ended keeps its last score."""
        if not (curves := [*strokes_in(strokes[::-1]), *pinned, *ghosts]):
            return Hover()
        count = min(max(1, round(place)), max(len(curve.y) for curve in curves))
        lines = [f"{curve.label}  {y.show(curve.y[:count][-1])}" for curve in curves]
        if VERDICT in hidden and VALIDATION not in hidden:  # exact scores would rank the models
            lines = [line for line in lines if line.startswith("training")]
        lines += [f"{baseline.label}  {y.show(baseline.y)}" for baseline in baselines]
        lines += ["click the ring to pick it"] * bool(model.round_setting and count == result.best_round)
        return Hover([x.show(count), *lines], _dots(strokes, count, top))

    parts = [*baselines, *strokes, *(_dots(strokes, 1, top) if length == 1 else ())]
    marks = _dots(strokes, position, top) if position < length else []
    marks += [mark for mark in callouts if not mark.label]
    labelled = [mark for mark in callouts if mark.label]
    labels = LabelsAlong(comparison.metric.show, labelled, result.fit.stopped or "")
    return ChartSpec(
        x, y, parts, marks, labels, [*map(Ghost, ghosts), *pinned, *pinned_ends], fade_from, hover
    )


def rival_of(comparison: Comparison, result: ModelResult) -> ModelResult | None:
    rival = comparison.rival
    return rival if rival and rival.fit.model.key == result.fit.model.key else None


def best_dot(spec: ChartSpec) -> Mark | None:
    callouts = spec.labels.callouts if isinstance(spec.labels, LabelsAlong) else ()
    marks = (mark for mark in (*callouts, *spec.marks) if isinstance(mark, Mark))
    return next((mark for mark in marks if mark.is_hollow), None)


def _folds_spec(
    stop: EarlyStop, folds: Stroke, x: ChartAxis, target: str, label: str, fade_from: int | None
) -> ChartSpec:
    """The cross-validation curve alone, since it is in another metric than the rest."""
    # The first rounds would flatten the part round its lowest point.
    low, high = span(stop.curve[stop.round // 3 :])
    y = score_axis(stop.metric, target, (low - (high - low) / 10, high))
    place = stop.round, stop.curve[stop.round - 1], folds.colour
    marks = [Mark("", *place), Annotation(label, *place, shift=(0, 15))]
    y = replace(y, name=f"cross-validated {y.name}")
    return ChartSpec(x, y, [folds], marks, Labels(), fade_from=fade_from)


def _by_count(scores: Floats) -> tuple[Floats, Floats]:
    return np.arange(1, len(scores) + 1), scores  # type: ignore[return-value]


def _training_only(curve: Curve) -> Curve:
    return replace(curve, validation=curve.train[:0], out_of_bag=curve.train[:0])


def _ghosts(before: Curve, curve: Curve, colour: str) -> list[Stroke]:
    """Of the curve that matters most, if that has moved. More rounds only lengthen it."""
    old, new, ink = before.validation, curve.validation, colour
    if not len(new):
        old, new, ink = before.train, curve.train, theme.current().faint
    has_moved = not np.array_equal(old[: len(new)], new[: len(old)], equal_nan=True)
    return [Stroke("before", *_by_count(old), tint(ink, 0.33), 3.4)] * has_moved


def _strokes(result: ModelResult, colour: str) -> list[Stroke]:
    """The one that matters most comes last, and so lies on top."""
    curve, width = result.curve, 3 if theme.current().is_presenting else 2.2  # in grey, only width tells
    strokes = [Stroke("training", *_by_count(curve.train), theme.current().faint, 1.6)]
    if len(curve.out_of_bag):
        pale = tint(colour, 0.85 if theme.current().is_presenting else 0.62)
        strokes.append(Stroke("out-of-bag", *_by_count(curve.out_of_bag), pale, 1))
    if len(curve.validation):
        strokes.append(Stroke("validation", *_by_count(curve.validation), colour, width))
    return strokes


def _baselines(comparison: Comparison, with_truth: bool) -> list[Baseline]:
    if not len(comparison.split.validation):
        return []
    scores = {
        "single tree": comparison.single_tree.validation_score,
        "constant": comparison.baselines.constant,
        comparison.metric.floor: comparison.baselines.bayes if with_truth else None,
    }
    return [Baseline(label, score) for label, score in scores.items() if score is not None]


def _callouts(comparison: Comparison, result: ModelResult, colour: str) -> list[Mark]:
    """The best round's dot, and the ending's. Only one of them is labelled."""
    scores, label = result.curve.validation, _ending_label(comparison, result)
    if (best := result.best_round) is None or len(scores) < 2:
        return []
    name = "" if label else f"best: round {best:,}"
    dot = Mark(name, best, scores[best - 1], colour, is_hollow=True, radius=4)
    last = min(result.ending.round, len(scores))
    return [dot, Mark(label, last, scores[last - 1], colour)] if label else [dot]


def _ending_label(comparison: Comparison, result: ModelResult) -> str:
    ending = result.ending
    if ending.picked:
        return f"picked: round {ending.round:,}"
    if ending.stop is None:
        return ""
    if result.fit.model.key in comparison.provisional:
        return "finding the stop…"
    if ending.is_still_falling:
        return f"still falling at {len(ending.stop.curve):,}"
    return f"stop: round {ending.round:,}"


def _dots(strokes: list[Stroke], count: int, top: float) -> list[Mark]:
    return [
        Mark("", count, stroke.y[count - 1], stroke.colour, radius=3.5)
        for stroke in strokes
        if 0 < count <= len(stroke.y) and stroke.y[count - 1] <= top
    ]
