"""The columns in which a file of predictions for two classes says what they mean. The scorecard reads them back."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.common.arrays import Floats
from engine.data.costs import Costs
from engine.data.dataset import Schema
from engine.settings import FALSE_ALARM_COST, MISS_COST

PROBABILITY_OF = "probability_of"
STATEMENTS = PROBABILITY_OF, MISS_COST.name, FALSE_ALARM_COST.name


def class_column(candidate: str) -> str:
    return f"{candidate}_class"


def stating_columns(
    schema: Schema, predictions: Mapping[str, Floats], costs: Costs
) -> dict[str, Sequence[Any]]:
    """The class that the probabilities are of; and unless the costs are equal, those and the classes that follow."""
    rows = next(iter(predictions.values())).shape[1]
    columns: dict[str, Sequence[Any]] = {PROBABILITY_OF: [schema.classes[1]] * rows}
    if not costs.are_equal:
        columns |= {MISS_COST.name: [costs.miss] * rows, FALSE_ALARM_COST.name: [costs.false_alarm] * rows}
        for name, chances in predictions.items():
            columns[class_column(name)] = schema.labels(costs.classes(chances)).tolist()
    return columns
