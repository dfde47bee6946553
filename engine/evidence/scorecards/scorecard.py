"""Scoring a table of outcomes and anybody's predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.errors import InputError
from engine.data.costs import EQUAL_COSTS, Costs
from engine.data.dataset import LARGEST_OUTCOME, Dataset, Schema, Task
from engine.data.features import Feature, looked_up
from engine.evidence.judging.units import GROUP_COLUMNS
from engine.evidence.judging.verdict import Entry, Verdict, judge
from engine.evidence.scorecards.statements import PROBABILITY_OF, STATEMENTS, class_column
from engine.evidence.totals import far_off_totals
from engine.metrics import METRICS, Metric, find_metric
from engine.settings import FALSE_ALARM_COST, MISS_COST
from engine.tables import Column, Table, TableSource, counts, guessing
from engine.tables.labels import label_key
from engine.tables.matching import values_for
from engine.tables.numbers import parse_number, plain_number
from engine.tables.weighting import Weighting

_RATE = " rate"
_MOST_PROBLEMS = 50  # for each column and kind
_SUM_TOLERANCE = 0.021  # probabilities are often rounded to two places


class CellError(InputError):
    """`cells` has a message for each column name and row that is wrong."""

    def __init__(self, table: Table, cells: Mapping[tuple[str, int], str]) -> None:
        (name, row), message = min(cells.items(), key=lambda cell: cell[0][1])
        super().__init__(f"{table.place(row).capitalize()}, column {name!r}: {message}")
        self.cells = cells


@dataclass(frozen=True, eq=False)
class Scorecard:
    cases: Dataset  # without features
    entries: tuple[Entry, ...]
    ignored: tuple[str, ...] = ()  # columns that hold no predictions
    costs: Costs = EQUAL_COSTS
    usual_metric: str | None = None  # for counts and claim costs

    @property
    def schema(self) -> Schema:
        return self.cases.schema

    @property
    def outcome(self) -> Floats:
        return self.cases.outcome

    def under(self, costs: Costs) -> Self:
        """Only two classes have any."""
        return replace(self, costs=costs) if len(self.schema.classes) == 2 else self

    def metric(self, name: str | None) -> Metric:
        """The one named, or the default. Log loss cannot judge a candidate that gives only labels."""
        gives_labels = any(np.isin(entry.predictions, (0, 1)).all() for entry in self.entries)
        sizes = (
            np.unique_counts(self.outcome).counts.tolist() if self.schema.classes and not gives_labels else []
        )
        return find_metric(name or self.usual_metric, self.schema.task, sizes, self.costs)

    def scores(self, metric: Metric) -> dict[str, float]:
        metric = metric.under(self.costs)
        return {entry.key: metric.score(entry.predictions, self.cases) for entry in self.entries}

    def verdict(self, metric: Metric) -> Verdict:
        verdict = judge(self.entries, self.cases, metric.under(self.costs), costs=self.costs)
        verdict = verdict.noting(*far_off_totals(self.entries, self.cases, metric))
        if len(self.schema.classes) != 2 or min(self.scores(METRICS["brier"]).values()) <= 0.5:
            return verdict
        other, positive = self.schema.class_names
        note = f"Every candidate is mostly wrong. Are these probabilities of {other}, and not of {positive}?"
        return replace(verdict, notes=(note, *verdict.notes))


def scorecard_of(
    table: Table,
    target: str,
    task: Task | None = None,
    positive: str | None = None,
    ignore: Iterable[str] = (),
    weight: str | None = None,
    exposure: str | None = None,
) -> Scorecard:
    """Every other column is a candidate: numbers, class labels, or probabilities of the positive class.

    Columns named "candidate: class" give one candidate's probability of each class. Columns that are called
    "weight" and "exposure" have those roles unasked. With an exposure, a prediction is the amount expected over
    it, unless its column is called "candidate rate". Rows that share a "case_group" are not independent.
    """
    observed, left_out = table[target], {table[name].name for name in ignore}
    stated = _stated(table, observed)
    if stated:
        if positive is not None and label_key(positive) != label_key(stated[PROBABILITY_OF]):
            raise InputError(
                f"The file's probabilities are of {stated[PROBABILITY_OF]!r}, not of {positive!r}."
            )
        positive, left_out = stated[PROBABILITY_OF], {*left_out, *stated, *map(class_column, table.names)}
    others = [column for column in table.columns if column is not observed and column.name not in left_out]
    related = [column for column in others if column.name in GROUP_COLUMNS]
    others = [column for column in others if column not in related]
    weights = _in_role(table, observed, others, weight, "weight")
    others = [column for column in others if column is not weights]
    spans = _in_role(table, observed, others, exposure, "exposure")
    if spans and spans is weights:
        raise InputError(f"{spans.name!r} cannot be both the weight and the exposure.")
    twice = {f"{column.name}{_RATE}" for column in others} if spans else set()
    others = [column for column in others if column not in (weights, spans) and column.name not in twice]
    task = task or ("regression" if spans else None)
    columns = [column for column in others if _holds_predictions(column, observed)]
    if not columns or observed.missing_share == 1:
        raise InputError(
            f"Scoring needs outcomes in {observed.name!r} and a column of predictions beside it."
        )
    families = _families(columns, observed) if task != "regression" else {}
    if task is None:
        task = "classification" if families or stated or _are_classes(observed, columns) else "regression"
    classes = _class_names(table, observed, columns, families, positive) if task == "classification" else ()
    reader = _Reader(table, observed, columns, classes)
    outcome = reader.labels(observed) if classes else reader.numbers(observed)
    predictions = reader.candidates(columns, families)
    given = reader.amounts(weights, "weight"), reader.amounts(spans, "exposure")
    if reader.problems:
        raise CellError(table, reader.problems)
    rows = np.flatnonzero(reader.used)
    roles = {"weight": weights.name if weights else "", "exposure": spans.name if spans else ""}
    schema = Schema(task, (), observed.name, classes, False, **roles)
    row_weights, row_spans = (None if values is None else values[rows] for values in given)
    groups = np.array([column.group_numbers[rows] for column in related]) if related else None
    cases = Dataset.from_columns(
        schema, np.empty((0, len(rows))), outcome[rows], rows + 1, row_weights, row_spans, groups
    )
    entries = []
    for name, outputs in predictions.items():
        per_unit = 1 if cases.exposure is None or name.endswith(_RATE) else cases.exposure
        entries.append(Entry(name, name, name, outputs[:, cases.row_numbers - 1] / per_unit))
    ignored = tuple(column.name for column in others if column not in columns)
    outcomes = Column(observed.name, "number", cases.observed)
    usual = None if classes else counts.usual_loss(outcomes, bool(spans))
    costs = (setting.parse(stated.get(setting.name, "1")) or 1 for setting in (MISS_COST, FALSE_ALARM_COST))
    return Scorecard(cases, tuple(entries), ignored, usual_metric=usual).under(Costs(*costs))


def _in_role(
    table: Table, observed: Column, others: Sequence[Column], name: str | None, role: Weighting
) -> Column | None:
    if name is None:
        return next((column for column in others if column.name.casefold() == role), None)
    if table[name] is observed:
        raise InputError(f"{observed.name!r} is the target, so it cannot be the {role}.")
    return table[name]


def _stated(table: Table, observed: Column) -> dict[str, str]:
    """What a file of predictions says about itself, by column."""
    columns = [column for column in table.columns if column.name in STATEMENTS and column is not observed]
    if PROBABILITY_OF not in [column.name for column in columns]:
        return {}
    for column in columns:
        if column.distinct_count != 1:
            raise InputError(f"{column.name!r} must hold the same value in every row.")
    return {column.name: column.as_category.levels[0] for column in columns}


def _holds_predictions(column: Column, observed: Column) -> bool:
    is_counter = guessing.is_named_as_counter(column) and (column.is_whole or column.kind == "category")
    if is_counter or column.kind == "date" or column.missing_share == 1:
        return False
    if column.kind == "number":
        return True
    labels = set(map(label_key, observed.as_category.levels))
    return any(label_key(level) in labels or plain_number(level) is not None for level in column.levels)


def _families(columns: Sequence[Column], observed: Column) -> dict[str, dict[str, Column]]:
    """For each candidate that has a column for every class, those columns by class."""
    families: dict[str, dict[str, Column]] = {}
    for column in columns:
        name, colon, label = column.name.partition(": ")
        if colon:
            families.setdefault(name, {})[label] = column
    labels = set(map(label_key, observed.as_category.levels)) if families else set()
    return {
        name: family
        for name, family in families.items()
        if len(family) > 1 and labels & set(map(label_key, family))
    }


def _are_classes(observed: Column, columns: Sequence[Column]) -> bool:
    if observed.kind == "category":
        numbers = sum(parse_number(level) is not None for level in observed.levels)
        return len(observed.levels) <= 2 or 2 * numbers <= len(observed.levels)
    if np.isin(observed.present, (0, 1)).all():
        return True
    predicted = np.concatenate([column.present for column in columns])
    is_plausible = ((predicted >= 0) & (predicted <= 1)) | np.isin(predicted, observed.present)
    return observed.is_whole and observed.distinct_count == 2 and bool(is_plausible.mean() > 0.5)


def _class_names(
    table: Table,
    observed: Column,
    columns: Sequence[Column],
    families: Mapping[str, Mapping[str, Column]],
    positive: str | None,
) -> tuple[str, ...]:
    if families:
        return tuple(next(iter(families.values())))
    if observed.distinct_count == 1:
        (only,) = observed.as_category.levels
        if positive is None and only not in ("0", "1"):
            raise InputError(f"Every outcome is {only!r}, so name the class that the probabilities are of.")
        positive = positive or "1"
        other = "0" if positive == "1" else f"not {positive}"
        return (other if label_key(only) == label_key(positive) else only, positive)
    uses = (guessing.Use("left out"),) * len(table.columns)
    source = TableSource(table, observed.name, "classification", uses, positive)
    if positive is not None or source.class_names == source.learning_order:
        return source.class_names
    # Other programs give the probability of good, which sorts after bad. Only the values can tell which these are.
    is_event = values_for(table, Feature(observed.name, source.class_names)) == 1
    chances = [column.values for column in columns if column.kind == "number"]
    lean = sum(np.nansum(values * (is_event - is_event.mean())) for values in chances)
    return source.learning_order if lean < 0 else source.class_names


class _Reader:
    """Turns columns into arrays, and notes every cell that will not do."""

    def __init__(
        self, table: Table, observed: Column, columns: Sequence[Column], classes: tuple[str, ...]
    ) -> None:
        self._table, self._classes = table, classes
        self.problems: dict[tuple[str, int], str] = {}
        self.used = np.any([~np.isnan(column.values) for column in (observed, *columns)], axis=0)
        outcomes = len(observed.present)
        for column in columns:
            lengths = f"{column.name} has {len(column.present):,}, and {observed.name} has {outcomes:,}."
            lacks, has = np.isnan(column.values), ~np.isnan(observed.values)
            self._flag(column, lacks & has, f"This outcome has no prediction: {lengths}")
            self._flag(observed, ~lacks & ~has, f"This prediction has no outcome: {lengths}")

    def candidates(
        self, columns: Sequence[Column], families: Mapping[str, Mapping[str, Column]]
    ) -> dict[str, Floats]:
        found = {}
        for column in columns:
            name = column.name.partition(": ")[0]
            if name not in families:
                found[column.name] = self._predictions(column)
            elif name not in found:
                found[name] = self._family(name, families[name])
        return found

    def numbers(self, column: Column) -> Floats:
        values = column.values
        if column.kind == "category":
            values = looked_up(values, [*map(plain_number, column.levels)])
            self._flag(column, np.isnan(values) & ~np.isnan(column.values), "{} is not a number.")
        is_huge = np.abs(values) > LARGEST_OUTCOME
        self._flag(column, is_huge, f"{{}} is past the limit of ±{LARGEST_OUTCOME:g}.")
        return values

    def amounts(self, column: Column | None, role: Weighting) -> Floats | None:
        if column is None:
            return None
        values = self.numbers(column)
        self._flag(column, self.used & np.isnan(values), f"The {role} is missing.")
        self._flag(column, values < 0, f"{{}} is negative, which no {role} can be.")
        if not values[self.used].any():
            self._flag(column, self.used, f"Every {role} is 0.")
        return values

    def labels(self, column: Column) -> Floats:
        indices = values_for(self._table, Feature(column.name, self._classes))
        self._flag(column, indices == len(self._classes), "{} is not one of the classes.")
        return indices

    def _predictions(self, column: Column) -> Floats:
        if not self._classes:
            return self.numbers(column)[None]
        if len(self._classes) == 2 and not self._holds_labels(column):
            return self._probabilities(column)[None]
        if len(self._classes) > 2 and column.kind == "number" and not column.is_whole:
            raise InputError(
                f"There are {len(self._classes)} classes, so {column.name!r} must hold classes, or give way to "
                f"a column of probabilities for each, such as '{column.name}: {self._classes[0]}'."
            )
        return self._as_outputs(1.0 * (self.labels(column) == np.arange(len(self._classes))[:, None]))

    def _holds_labels(self, column: Column) -> bool:
        if column.kind == "category":
            return not any(map(parse_number, column.levels)) or set(column.levels) <= set(self._classes)
        return column.distinct_count <= 2 and set(column.as_category.levels) <= set(self._classes)

    def _probabilities(self, column: Column) -> Floats:
        values = self.numbers(column)
        self._flag(column, (values < 0) | (values > 1), "{} is not a probability from 0 to 1.")
        return values

    def _family(self, name: str, columns: Mapping[str, Column]) -> Floats:
        if set(columns) != set(self._classes):
            raise InputError(f"{name!r} does not have probabilities of the same classes as the others.")
        every = np.array([self._probabilities(columns[label]) for label in self._classes])
        is_off = np.abs(every.sum(axis=0) - 1) > _SUM_TOLERANCE
        self._flag(columns[self._classes[-1]], is_off, "The classes' probabilities do not add up to 1.")
        return self._as_outputs(every)

    def _as_outputs(self, every: Floats) -> Floats:
        return every[1:] if len(every) == 2 else every

    def _flag(self, column: Column, is_wrong: Flags, message: str) -> None:
        for row in np.flatnonzero(is_wrong)[:_MOST_PROBLEMS].tolist():
            text = column.text(row)[:40]
            shown = repr(text) if column.kind == "category" else text
            problem = shown + message[2:] if message.startswith("{}") else message
            self.problems.setdefault((column.name, row), problem)
