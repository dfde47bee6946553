"""A column at a glance: a histogram of its numbers or dates, or the counts of its commonest labels."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.wording import counted
from engine.tables.table import Column


@dataclass(frozen=True, eq=False)
class Summary:
    counts: Ints  # the height of each bar
    labels: tuple[str, ...]  # what each bar counts
    edges: Floats | None  # a histogram's, one more than its bars; None if each bar is one value
    missing_share: float
    text: str  # the range, or the number of levels


def summarise(column: Column, as_category: bool = False, bars: int = 20) -> Summary:
    values, counts = np.unique_counts(column.present)
    if not values.size:
        return Summary(counts, (), None, column.missing_share, "empty")
    if as_category or column.kind == "category":
        return _levels(column, values, counts, bars)
    text = f"{_brief(column, values[0])} to {_brief(column, values[-1])}"
    if values.size == 1:
        return Summary(counts, (_brief(column, values[0]),), None, column.missing_share, text)
    if values[-1] < values[0] + 10 * bars and (values == np.floor(values)).all():
        return _whole_numbers(column, values, counts, bars, text)
    share = np.linspace(0, 1, bars + 1)
    edges = np.maximum.accumulate(values[0] * (1 - share) + values[-1] * share)  # cannot overflow
    heights = np.bincount(np.searchsorted(edges[1:-1], values, "right"), counts, bars).astype(np.int64)
    labels = tuple(f"{_brief(column, edges[bar])} to {_brief(column, edges[bar + 1])}" for bar in range(bars))
    return Summary(heights, labels, edges, column.missing_share, text)


def _whole_numbers(column: Column, values: Floats, counts: Ints, bars: int, text: str) -> Summary:
    """Every bar spans equally many whole numbers, or an even spread would look like a comb."""
    width = (values[-1] - values[0]) // bars + 1
    heights = np.bincount(((values - values[0]) // width).astype(np.int64), counts).astype(np.int64)
    starts = values[0] + width * np.arange(len(heights) + 1)
    labels = tuple(
        " to ".join(dict.fromkeys(_brief(column, end) for end in (start, start + width - 1)))
        for start in starts[:-1]
    )
    edges = None if width == 1 and column.is_whole else starts - 0.5
    return Summary(heights, labels, edges, column.missing_share, text)


def _levels(column: Column, values: Floats, counts: Ints, bars: int) -> Summary:
    order = np.argsort(-counts, kind="stable")
    shown = order if len(order) <= bars else order[: bars - 1]
    labels, heights = [column.label(value) for value in values[shown]], counts[shown]
    if len(shown) < len(order):
        labels.append(f"{len(order) - len(shown):,} others")
        heights = np.append(heights, counts.sum() - heights.sum())
    text = counted(len(order), "level")
    return Summary(heights, tuple(labels), None, column.missing_share, text)


def _brief(column: Column, value: float) -> str:
    if column.kind == "date":
        return column.label(value)[:10]
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
