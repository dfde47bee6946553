"""Predicting many rows in steps short enough to abandon, and saving predictions."""

from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.common.arrays import Floats
from engine.comparison import Comparison
from engine.data.source import Source, Split
from engine.ensembles.fit import Fit
from engine.ensembles.scoring import add_members, starting_scores
from engine.evidence.choosing.candidates import Ledger
from engine.experiment import Experiment
from engine.reports import overwriting, summary

if TYPE_CHECKING:
    from engine.tables import Column, Table

_WALKS_PER_STEP = 1_000_000  # of one row down one tree


def predict_in_steps(fit: Fit, coded: Floats) -> Generator[float, None, Floats]:
    """Yields the share done, and returns the predictions. Levels in `coded` are already coded."""
    members, rows = fit.members, coded.shape[1]
    scores, step = (
        starting_scores(members, rows),
        max(1, _WALKS_PER_STEP // (rows * members.trees_per_member)),
    )
    for first in range(0, len(fit), step):
        yield first / len(fit)
        add_members(members, coded, scores, first, min(first + step, len(fit)))
    return members.link.predictions(scores, len(fit))


def new_predictions(
    comparison: Comparison, table: "Table", progress: Callable[[float], None]
) -> dict[str, Sequence[Any]]:
    """A row for each of the table's: its number, its identifiers, and what each model predicts."""
    from engine.tables.matching import feature_columns

    split, fits = comparison.split, {key: own.shown for key, own in comparison.models.items()}
    coded = next(iter(fits.values())).members.levels.apply(feature_columns(table, split.schema))
    predictions: dict[str, Floats] = {}

    def steps() -> Iterator[float]:
        for key, fit in fits.items():
            predictions[key] = yield from predict_in_steps(fit, coded)

    for share in steps():
        progress((len(predictions) + share) / len(fits))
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


def refuse_overwriting(output: Path, source: Source, *others: Path) -> None:
    overwriting.refuse_overwriting(output, Experiment(source), Ledger(), *others)
