"""Cross-validation, with a lane for each candidate from the top: its score on every fold, and the folds it won."""

import math

import numpy as np

from engine.evidence.choosing.cross_validation import CrossValidation
from gui.plots import ChartAxis, ChartSpec, Hover, Plot, no_ticks, round_up, whole_ticks
from gui.plots.chart_parts import Annotation, Bars, Mark, Part, Segments
from gui.views.score_axis import exact_score, score_axis
from gui.widgets import theme

_FEWEST_LANES, _MOST_ROOMY_LANES = 4, 14


def _lanes(study: CrossValidation) -> ChartAxis:
    spare = max(0, _FEWEST_LANES - len(study.candidates)) / 2
    return ChartAxis("", (-len(study.candidates) - spare, spare), no_ticks)


def _lane_at(study: CrossValidation, y: float) -> int:
    return min(max(math.floor(-y), 0), len(study.candidates) - 1)


def wins_chart(study: CrossValidation) -> ChartSpec:
    def hover(x: float, y: float) -> Hover:
        lane = _lane_at(study, y)
        folds = f"folds won  {study.wins[lane]:.3g} of {len(study.scores)}"
        repeats = [f"whole repeats won  {study.repeat_wins[lane]:.3g}"] * study.can_repeat
        return Hover([study.candidates[lane].title, folds, *repeats])

    parts: list[Part] = []
    depth, lift = (0.5, 10) if len(study.candidates) <= _MOST_ROOMY_LANES else (0.2, 0)
    for lane, (candidate, wins) in enumerate(zip(study.candidates, study.wins, strict=True)):
        colour = theme.current().models[candidate.key]
        parts += [
            Bars((0, wins), (-lane - 0.5, -lane - 0.8), colour),
            Annotation(f"{candidate.title}   {wins:.3g}", 0, -lane - depth, colour, 0, (2, -lift)),
        ]
    folds = ChartAxis("folds won (a tie is shared)", (0, study.planned), whole_ticks)
    return ChartSpec(folds, _lanes(study), parts, hover=hover)


def fold_scores_chart(study: CrossValidation, target: str, plot: Plot) -> ChartSpec:
    """A fold's dots are joined while it is hovered, since folds differ more than candidates do."""
    look, scores = theme.current(), study.scores
    low, high = (float(scores.min()), float(scores.max())) if scores.size else (0, 0)
    margin = round_up(0.08 * (high - low) or 0.1 * high or 0.1)
    axis = score_axis(study.metric, target, (max(low - margin, -margin / 4), high + margin))
    if not scores.size:
        return ChartSpec(axis, _lanes(study))
    jitter = 0.3 * (np.arange(len(scores)) * 0.618 % 1)
    heights = -np.arange(len(study.candidates)) - 0.5 - jitter[:, None]

    def hover(x: float, y: float) -> Hover:
        lane, show = _lane_at(study, y), exact_score(study.metric)
        fold = plot.nearest_point(scores[:, lane], heights[:, lane], x, y, math.inf) or 0
        repeat, number = divmod(fold, study.folds_per_repeat)
        xs, ys = scores[fold], heights[fold]
        best = (f"{study.candidates[at].title}  {show(xs[at])}" for at in xs.argsort()[:8])
        heading = f"repeat {repeat + 1}, " * study.can_repeat + f"fold {number + 1}"
        return Hover([heading, *best], [Segments((xs[:-1], xs[1:]), (ys[:-1], ys[1:]), look.muted)])

    parts: list[Part] = []
    wins = study.fold_wins
    for lane, (candidate, mean) in enumerate(zip(study.candidates, study.means, strict=True)):
        colour, label = look.models[candidate.key], f"{candidate.title}: mean {study.metric.show(mean)}"
        dots = zip(scores[:, lane], heights[:, lane], wins[:, lane], strict=True)
        parts += [
            *(Mark("", x, y, colour, not won, 3.5 if won else 2.6) for x, y, won in dots),
            Segments((mean, mean), (-lane - 0.42, -lane - 0.88), look.text, 2),
            Annotation(label, mean, -lane - 0.42, colour, shift=(0, -9)),
        ]
    return ChartSpec(axis, _lanes(study), parts, hover=hover)
