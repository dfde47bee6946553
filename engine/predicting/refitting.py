"""The settings that were judged, fitted again on every row that has an outcome.

A model for use should learn from the validation and test rows too. Under a split by time they are the latest.
"""

from dataclasses import replace
from functools import reduce

import numpy as np

from engine.common.progress import Progress, ignore_progress
from engine.common.wording import counted
from engine.data.dataset import Dataset
from engine.data.editing import table_behind
from engine.data.source import Source, Split
from engine.ensembles.fit import Fit
from engine.evidence.choosing.board import Board, BoardRow
from engine.evidence.choosing.recognising import keep_sealed_rows
from engine.predicting.final_model import FinalModel, ValidationScore
from engine.tables.guessing import COUNTER, IDENTIFIER
from engine.tables.matching import precedent_of, profiles_of
from engine.tables.options import Precedent


def refit(board: Board, row: BoardRow, progress: Progress = ignore_progress) -> FinalModel:
    """With as many members as were judged: a stopped or picked round is not sought again."""
    contender, source = row.contender, row.contender.experiment.source
    model, cases = contender.model.with_count(max(1, row.members)), labelled_cases(source, contender.split)
    for grown in model.grow_without_curves(cases):
        progress(len(grown) / model.member_count)
    fit = Fit(model, grown.run, row.members)
    columns = contender.candidate.how_columns_differ(board.experiment)
    identifiers = [name for name, why in contender.split.ignored.items() if why in (COUNTER, IDENTIFIER)]
    return FinalModel(
        key=model.key,
        title=contender.candidate.title,
        size=counted(len(fit), model.member_name),
        settings=", ".join([*columns, model.describe(cases)]),
        data=_name_of(contender.experiment.source),
        rows=len(cases),
        schema=cases.schema,
        members=fit.members,
        count=len(fit),
        costs=board.experiment.costs,
        validation=_validation_score(board, row),
        profiles=tuple(profiles_of(cases)),
        precedent=precedent_for(source),
        identifiers=tuple(identifiers),
    )


def refit_to_keep(board: Board, row: BoardRow, progress: Progress = ignore_progress) -> FinalModel:
    """As it goes into a file."""
    model, contender = refit(board, row, progress).without_rare_levels(), row.contender
    return replace(model, sealed=keep_sealed_rows(contender.experiment, contender.split, model.schema))


def precedent_for(source: Source) -> Precedent:
    """How a table of new rows should be read."""
    origin = table_behind(source)
    return precedent_of(origin.table, origin.schema) if origin else Precedent()


def labelled_cases(source: Source, split: Split) -> Dataset:
    """One table's rows come in its own order, so that the refit does not depend on how they were split."""
    cases = reduce(Dataset.joined, (split.train, split.validation, split.test))
    is_one_table = (origin := table_behind(source)) and origin.validation is None
    return cases.take(np.argsort(cases.row_numbers)) if is_one_table else cases


def _name_of(source: Source) -> str:
    second = origin.validation if (origin := table_behind(source)) else None
    return source.title if second is None else f"{source.title} and {second.name}"


def _validation_score(board: Board, row: BoardRow) -> ValidationScore | None:
    metric, score = board.metric, row.validation_score
    text = f"{metric.label} was {metric.show(score)}"
    cases = len(board.split.validation)
    return ValidationScore(metric.name, metric.reading(score), cases, text) if np.isfinite(score) else None
