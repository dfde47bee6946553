"""Data sets small enough to follow with a pencil, and the blank canvases."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.common.arrays import Floats, as_floats
from engine.data.dataset import Schema
from engine.data.drawing import HOLD_OUT_EVERY, HOLD_OUT_FROM, Drawing
from engine.data.features import Feature
from engine.data.ranges import PROBABILITY_RANGE, padded_range
from engine.data.source import Source

Range = tuple[float, float]
TYPED_PAIRS = "typed_pairs"  # the name of every worked example that a user types

# The settings under which the worked examples give their textbook numbers.
PENCIL_SETTINGS: dict[str, Any] = {
    "learning_rate": 1.0,
    "iterations": 3,
    "depth": 1,
    "forest_size": 3,
    "loss": None,
    "subsample": 1.0,
    "min_leaf": 1,
    "start": "best",
    "learner": "tree",
    "stop_early": False,
    "splits": "gradient",
    "adaboost_rate": None,
    "adaboost_depth": None,
}


def _schema(features: int, classes: tuple[str, ...], target: str) -> Schema:
    names = ("x",) if features == 1 else ("x1", "x2")
    return Schema("classification" if classes else "regression", tuple(map(Feature, names)), target, classes)


def _empty(
    name: str, title: str, text: str, schema: Schema, x_range: Range, values: Range, holds_out: bool
) -> Drawing:
    features = len(schema.features)
    arrays = np.empty((features, 0)), np.empty(0), np.empty(0, np.int64), np.empty(0, np.bool_)
    return Drawing(title, text, schema, *arrays, (x_range,) * features, values, name, holds_out)


def _example(
    name: str, text: str, x: range, y: ArrayLike, classes: tuple[str, ...], values: Range
) -> Drawing:
    title, x_range = name.replace("_", " ").capitalize(), (x.start - 1.0, float(x.stop))
    empty = _empty(name, title, text, _schema(1, classes, "y"), x_range, values, holds_out=False)
    return empty.added(as_floats([x]), as_floats(y))


def typed_example(schema: Schema, x: Floats, y: Floats) -> Drawing:
    values = PROBABILITY_RANGE if schema.classes else padded_range(y)
    text = "Pairs of your own, to boost by hand. Every one of them trains."
    empty = _empty(TYPED_PAIRS, "Your pairs", text, schema, padded_range(x), values, holds_out=False)
    return empty.added(x[None], y)


def _canvas(name: str, title: str, features: int, classes: tuple[str, ...] = ()) -> Drawing:
    text = (
        f"Points of your own. From {HOLD_OUT_FROM} points on, one in {HOLD_OUT_EVERY} is held out "
        "for validation and drawn hollow."
    )
    schema = _schema(features, classes, "class" if classes else "y")
    return _empty(name, f"Canvas: {title}", text, schema, (0.0, 10.0), (0.0, 10.0), holds_out=True)


EXAMPLES = {
    example.name: example
    for example in (
        _example(
            "ten_points",
            "AdaBoost by hand: three stumps get every point right. "
            "Example 8.1 of Li Hang's Statistical Learning Methods.",
            range(10),
            [1, 1, 1, 0, 0, 0, 1, 1, 1, 0],
            ("−1", "+1"),
            PROBABILITY_RANGE,
        ),
        _example(
            "eight_points",
            "Gradient boosting by hand: the mean is 14, and the first three stumps keep to whole numbers.",
            range(1, 9),
            [6, 6, 10, 10, 22, 24, 16, 18],
            (),
            (0.0, 28.0),
        ),
    )
}
CANVASES = {
    canvas.name: canvas
    for canvas in (
        _canvas("blank_two_classes", "two classes", 2, ("A", "B")),
        _canvas("blank_three_classes", "three classes", 2, ("A", "B", "C")),
        _canvas("blank_curve", "a curve", 1),
        _canvas("blank_surface", "a surface", 2),
    )
}
BY_HAND = EXAMPLES | CANVASES


def example_name(source: Source) -> str:
    """The name of the worked example that this is, edited or not; otherwise empty."""
    return source.name if isinstance(source, Drawing) and source.name in (*EXAMPLES, TYPED_PAIRS) else ""
