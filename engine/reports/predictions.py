"""Files of predictions for a new table's rows, and what to tell the user about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.progress import Progress, stretch
from engine.common.wording import counted
from engine.data.dataset import Schema
from engine.evidence.choosing.board import Board, BoardRow
from engine.evidence.choosing.candidates import Opening
from engine.evidence.choosing.recognising import open_kept_rows, open_sealed_rows
from engine.predicting.final_model import FinalModel
from engine.predicting.refitting import refit
from engine.reports.summary import prediction_columns
from engine.tables import Column, Table
from engine.tables.guessing import COUNTER, IDENTIFIER, guess_use, is_named_as_counter
from engine.tables.matching import check_features
from engine.tables.weighting import exposure_in
from engine.tables.writing import write_csv

_WRITING = 0.3  # of the work, if the models have to be refitted first


@dataclass(frozen=True)
class Saved:
    text: str  # what was written
    notes: tuple[str, ...]  # on the new table, the gravest first
    detail: str = ""
    opening: Opening | None = None  # if it held sealed test rows

    @property
    def in_full(self) -> str:
        """The notes come before the detail, since a notice may be cut short."""
        return " ".join(filter(None, [self.text, *self.notes, self.detail]))


def save_refitted_predictions(board: Board, table: Table, output: Path, progress: Progress) -> Saved:
    """A column for each live model and ranked pin, from its refit on every labelled row."""
    check_features(table, schema := board.split.schema)
    rows, notes = _rows_for(board, table)
    if (exposure := exposure_in(table, schema)) is None and schema.exposure:
        notes.append(f"It lacks {schema.exposure!r}, so only rates are given.")
    fits = list({row.contender.identity: row for row in rows.values()}.values())
    results, sizes = {}, []
    for at, row in enumerate(fits):
        part = stretch(progress, *((1 - _WRITING) * done / len(fits) for done in (at, at + 1)))
        model = refit(board, row, stretch(part, 0, 0.8))  # one at a time, since a forest can be large
        results[row.contender.identity] = model.predict(table, stretch(part, 0.8, 1))
        sizes.append(f"{model.title} with {model.size}")
        notes += model.differences(table)
    predictions = {name: results[row.contender.identity] for name, row in rows.items()}
    columns = prediction_columns(schema, predictions, board.experiment.costs, exposure)
    features = [name for row in fits for name in row.contender.split.schema.feature_names]
    _write(table, model, features, columns, output, stretch(progress, 1 - _WRITING, 1))
    seen = open_sealed_rows(board.experiment, board.split, table)
    text = (
        f"Saved {_what(schema)} for {counted(len(table), 'row')} in {output.name}, from models that were refitted "
        f"on all {counted(model.rows, 'labelled row')} of {model.data}."
    )
    detail = f"Refitted: {'; '.join(sizes)}. The scores are still those of the held-out comparison."
    opening = Opening(board.rows[0].candidate, seen, is_scored=False) if seen.count else None
    return Saved(
        text, (*_seen_note(seen.count), *_reading_notes(table), *dict.fromkeys(notes)), detail, opening
    )


def save_model_predictions(model: FinalModel, table: Table, output: Path, progress: Progress) -> Saved:
    schema = model.schema
    predictions = model.predict(table, stretch(progress, 0, 0.5))
    columns = _model_columns(model, predictions, table)
    _write(table, model, schema.feature_names, columns, output, stretch(progress, 0.5, 1))
    what, detail = _what(schema), ""
    if len(schema.classes) == 2:
        what, detail = f"the class and {what}", f"{model.costs.rule(schema.class_names[1])}."
    elif schema.exposure:
        over = "each row's" if table.find(schema.exposure) else "one unit, since the table lacks"
        detail = f"The column rate is per unit of {schema.exposure}, and prediction is for {over} {schema.exposure}."
    text = f"Saved {what} for {counted(len(table), 'row')} in {output.name}."
    seen = open_kept_rows(model.sealed, schema, table)
    return Saved(text, (*_seen_note(seen), *_reading_notes(table), *model.differences(table)), detail)


def _rows_for(board: Board, table: Table) -> tuple[dict[str, BoardRow], list[str]]:
    """By the name of its column, with a note for each pin that needs a feature that the table cannot give."""
    rows, notes = {key: board.row(key) for key in board.experiment.models}, []
    for row in board.pin_rows:
        try:
            check_features(table, row.contender.split.schema)
            rows[row.candidate.name] = row
        except InputError as error:
            notes.append(f"{row.candidate.title} is left out: {error}")
    return rows, notes


def _model_columns(model: FinalModel, predictions: Floats, table: Table) -> dict[str, Sequence[Any]]:
    schema = model.schema
    if schema.classes:
        names, chosen = schema.class_names, model.costs.classes(predictions).astype(int).tolist()
        titles = ["prediction", *(f"probability of {name}" for name in names[-len(predictions) :])]
        return dict(zip(titles, [[names[at] for at in chosen], *predictions.tolist()], strict=True))
    if not schema.exposure:
        return {"prediction": predictions[0].tolist()}
    exposure = exposure_in(table, schema)
    amounts = predictions[0] * (1 if exposure is None else exposure)
    return {"prediction": amounts.tolist(), "rate": predictions[0].tolist()}


def _write(
    table: Table,
    model: FinalModel,
    features: Sequence[str],
    predicted: Mapping[str, Sequence[Any]],
    output: Path,
    progress: Progress,
) -> None:
    """A row for each of the table's: its number, its identifiers, and what is predicted."""
    identifiers = {
        column.name: [column.label(value) for value in column.values.tolist()]
        for column in _identifiers(table, [*features, model.schema.target], model.identifiers)
        if column.name not in ("row", *predicted)
    }
    write_csv(output, {"row": range(1, len(table) + 1), **identifiers, **predicted}, progress)


def _identifiers(table: Table, used: Sequence[str], known: Sequence[str]) -> Iterator[Column]:
    """A saved experiment has forgotten the columns that it left out, so the new table's are judged afresh."""
    in_use, named = ({table.find(name) for name in names} for names in (used, known))
    for column in (column for column in table.columns if column not in in_use):
        if (
            column in named
            or is_named_as_counter(column)
            or guess_use(column).reason in (COUNTER, IDENTIFIER)
        ):
            yield column


def _what(schema: Schema) -> str:
    if len(schema.classes) == 2:
        return f"the probability of {schema.class_names[1]}"
    if schema.classes:
        return "the likeliest class and each class's probability"
    return f"predictions of {schema.target}"


def _reading_notes(table: Table) -> Iterator[str]:
    """Predictions get pasted beside their table, where a row that was passed over would shift all the rest."""
    yield from table.notes
    if table.lines is not None and (gaps := np.flatnonzero(np.diff(table.lines) > 1)).size:
        row = int(gaps[0]) + 1
        yield (
            f"Row {row + 1:,} is on line {table.lines[row]:,}, "
            "so from there on the predictions are out of step with the lines."
        )


def _seen_note(count: int) -> list[str]:
    verb = "counts" if count == 1 else "count"
    text = f"{counted(count, 'sealed test case')} among its rows now {verb} as seen."
    return [text] * (count > 0)
