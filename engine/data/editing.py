"""Turning the data on a map into a drawing, so that its points can be edited."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from engine.common.errors import InputError
from engine.data.drawing import MOST_EDITABLE, Drawing, original_split
from engine.data.ranges import MOST_POINTS, feature_range, spread_rows, value_range
from engine.data.source import Sampling, Source, Split

if TYPE_CHECKING:
    from engine.tables import TableSource


def why_not_editable(source: Source, split: Split | None) -> str:
    """Empty if the points can be edited. Without a split, only the number of features is judged."""
    if isinstance(source, Drawing):
        return ""
    if source.feature_count > 2:
        return (
            f"These maps are partial dependence: a place on them gives only two of the {source.feature_count:,} "
            "features. Points can be edited in data with one or two."
        )
    if split is None:
        return ""
    if any(feature.levels is not None for feature in split.schema.features):
        return "Points can be edited only where every feature is a number, and this data has a category."
    if split.schema.weight or split.schema.exposure:
        return "A drawn point would have no weight or exposure, so data that has them cannot be edited."
    if (count := len(split.train)) > MOST_EDITABLE:
        return f"Up to {MOST_EDITABLE:,} training cases can be edited, and this data has {count:,}."
    return ""


def editable(source: Source, sampling: Sampling) -> Drawing:
    """The same training points on the same axes, as a drawing that remembers where it came from."""
    if isinstance(source, Drawing):
        is_example = source.origin is None and not source.holds_out
        return replace(source, **_edited_from(source), sampling=sampling) if is_example else source
    split = original_split(source, sampling)
    if reason := why_not_editable(source, split):
        raise InputError(reason)
    train, features = split.train, range(source.feature_count)
    return Drawing(
        **_edited_from(source),
        schema=split.schema,
        columns=train.columns,
        outcome=train.outcome,
        row_numbers=train.row_numbers,
        is_shown=np.isin(np.arange(len(train)), spread_rows(len(train), MOST_POINTS)),
        ranges=tuple(feature_range(split, index) for index in features),
        value_range=value_range(split, is_curve=len(features) == 1),
        sampling=sampling,
        last_number=_last_row(split),
    )


def unedited(source: Source) -> Source:
    """The data as it was before any edit. For a canvas, that is a blank one."""
    if not isinstance(source, Drawing):
        return source
    if source.holds_out:
        return replace(source.without(np.ones(len(source), np.bool_)), last_number=0, saved_parts=None)
    return source if source.origin is None else source.origin


def as_table(source: Source) -> "TableSource | None":
    # Asked by attribute, since importing the table reader would slow every launch.
    return cast("TableSource", source) if hasattr(source, "with_target") else None


def table_behind(source: Source) -> "TableSource | None":
    """The table that it is, or whose points it edits."""
    return as_table(unedited(source))


def _edited_from(source: Source) -> dict[str, Any]:
    description = f"Its training points are edited by hand. Before that: {source.description}"
    return {"title": f"{source.title}, edited", "description": description, "origin": source}


def _last_row(split: Split) -> int:
    """A new point must not take the number of a table's row. Simulated parts are each numbered from 1."""
    if split.truth is not None:
        return len(split.train)
    rows = len(split.train) + len(split.validation) + len(split.test) + split.dropped
    return max(int(split.train.row_numbers.max()), rows)
