"""What can be laid over a map, and for which data."""

from collections.abc import Callable
from typing import NamedTuple

from engine.data.source import Split
from engine.display import options
from engine.display.options import Option


class MapLayer(NamedTuple):
    option: Option[bool]
    title: str
    help: str
    why_not: Callable[[Split], str]  # empty if it applies
    shows_truth: bool = False


def _why_no_validation(split: Split) -> str:
    return "On points placed by hand, any that are held out always show." if split.is_drawn else ""


def _why_no_boundary(split: Split) -> str:
    return "" if split.schema.classes else "A boundary parts classes, and this target is a number."


def _why_no_truth(split: Split) -> str:
    features = len(split.schema.features)
    if split.truth is None:
        return "The truth is known only for simulated data."
    if features > 2:
        return f"The truth depends on more than two of the {features} features, and a map shows two."
    if features == 2 and not split.schema.classes:
        return "For a number over two features the truth is a surface, not a line."
    return "" if split.truth.has_signal else "Every label is a coin flip, so there is no boundary."


def _why_none_altered(split: Split) -> str:
    if split.truth is None:
        return "Only simulated data records which labels are wrong."
    if any(flags.any() for flags in split.truth.altered(split.train)):
        return ""
    return f"There are none. Raise {'Noise, or ' * bool(split.schema.classes)}Outliers under More."


def why_no_band(split: Split) -> str:
    is_curve = len(split.schema.features) == 1 and not split.schema.classes
    return "" if is_curve else "A band is drawn for a number over one feature, as on the wave."


LAYERS = (
    MapLayer(
        options.DECISION_BOUNDARY,
        "Decision boundary",
        "A line where the predicted class changes.",
        _why_no_boundary,
    ),
    MapLayer(
        options.TRUE_BOUNDARY,
        "True boundary or curve",
        "Dashed: what a perfect model would draw.",
        _why_no_truth,
        shows_truth=True,
    ),
    MapLayer(
        options.FLIPPED_LABELS,
        "Flipped labels and outliers",
        "A cross on each flipped label, and a square round each planted outlier.",
        _why_none_altered,
        shows_truth=True,
    ),
    MapLayer(
        options.VALIDATION_POINTS,
        "Validation points",
        "Hollow: cases that no model learned from.",
        _why_no_validation,
    ),
    MapLayer(
        options.PREDICTION_BAND,
        "Prediction band",
        "On Compare: where this share of the outcomes should lie, and the share of the validation cases that does.",
        why_no_band,
    ),
)
