"""What the models predict for a new table's rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from engine.common.arrays import Floats
from engine.comparison import Comparison
from engine.data.source import Split
from engine.ensembles.scoring import predict_in_steps
from engine.reports import summary

if TYPE_CHECKING:  # tables are slow to import, and simulated data needs none
    from engine.tables import Column, Table


def new_predictions(
    comparison: Comparison, table: "Table", progress: Callable[[float], None]
) -> dict[str, Sequence[Any]]:
    """A row for each of the table's: its number, its identifiers, and what each model predicts."""
    from engine.tables.matching import feature_columns

    split, predictions = comparison.split, dict[str, Floats]()
    columns = feature_columns(table, split.schema)

    def steps() -> Iterator[float]:
        for key, result in comparison.models.items():
            fit = result.shown
            predictions[key] = yield from predict_in_steps(
                fit.members, len(fit), fit.members.levels.apply(columns)
            )

    for share in steps():
        progress((len(predictions) + share) / len(comparison.models))
    predicted = summary.prediction_columns(split.schema, predictions)
    identifiers = {
        column.name: [column.label(value) for value in column.values.tolist()]
        for column in _identifiers(table, split)
        if column.name not in ("row", *predicted)
    }
    return {"row": range(1, len(table) + 1), **identifiers, **predicted}


def _identifiers(table: "Table", split: Split) -> Iterator["Column"]:
    """A saved experiment has forgotten the columns that it left out, so the new table's are judged afresh."""
    from engine.tables.guessing import COUNTER, IDENTIFIER, guess_use, is_named_as_counter

    used = {table.find(name) for name in (*split.schema.feature_names, split.schema.target)}
    reasons = {table.find(name): reason for name, reason in split.ignored.items()}
    for column in table.columns:
        if column not in used and (
            is_named_as_counter(column)
            or {reasons.get(column), guess_use(column).reason} & {COUNTER, IDENTIFIER}
        ):
            yield column
