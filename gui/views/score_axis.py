"""How a metric's scores are written on a chart."""

from collections.abc import Callable

from engine.metrics import Metric
from gui.plots import ChartAxis, Range, number_ticks, percent_ticks, short_number

_NEGLIGIBLE = 1e-5


def show_score(metric: Metric, score: float, beside: float = 0) -> str:
    """A score that is next to nothing `beside` another, as a perfect fit's is, reads as about zero."""
    return "≈ 0" if 0 < metric.reading(score) < _NEGLIGIBLE * beside else metric.show(score)


def exact_score(metric: Metric) -> Callable[[float], str]:
    """With more digits than the metric usually shows."""
    return "{:.2%}".format if metric.name == "error" else lambda score: short_number(metric.reading(score), 5)


def score_axis(metric: Metric, target: str, scores: Range) -> ChartAxis:
    ticks = percent_ticks if metric.name == "error" else number_ticks
    return ChartAxis(
        metric.titled(target), scores, ticks, show=exact_score(metric), is_complement=metric.is_complement
    )
