"""A table, with every choice that turns it into training, validation and test cases."""

import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast, get_args

import numpy as np

from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.data.dataset import MAX_CLASSES, Schema, Task
from engine.data.features import Feature
from engine.data.source import Sampling, Split
from engine.tables import counts, guessing
from engine.tables.cases import make_split
from engine.tables.events import event_among
from engine.tables.guessing import Role, Use
from engine.tables.labels import label_key
from engine.tables.matching import feature_of, values_for
from engine.tables.partition import Draws, Method, flag_parts
from engine.tables.splitting import (
    Assignment,
    SavedRows,
    SplitRule,
    assign_parts,
    related_as_split,
    with_groups,
)
from engine.tables.table import Column, Table, quoted
from engine.tables.weighting import Weighting, row_weights

_BY_CHOICE = Use("left out", "by choice")
_BY_FILE = Use("left out", "marked in the file")
_FOR_SPLIT = Use("left out", "decides the split")


@dataclass(frozen=True)
class TableSource:
    """Begin with `guess`. Each `with_` method gives a changed copy, or raises InputError."""

    table: Table
    target: str
    task: Task
    uses: tuple[Use, ...]  # one for each column; the target's applies once another column is the target
    positive_class: str | None = None  # None leaves it to the labels
    method: Method = "random"
    split_column: str | None = None  # the time, group or flag; time without one is the order of the rows
    validation_share: float = 0.2
    test_share: float = 0.2
    validation: Table | None = None
    credit: str = ""  # a description in place of the table's size
    saved: SavedRows = SavedRows()  # noqa: RUF009 (it is frozen)
    weight: str | None = None  # the column that says how much each row counts
    exposure: str | None = None  # the column that the target built up over. Models then predict its rate
    subject: str | None = None  # the column that says whose row it is, where people or things have several
    is_table = True

    def __post_init__(self) -> None:
        if self.task not in get_args(Task):
            raise InputError(f"The task must be 'classification' or 'regression', not {self.task!r}.")
        if len(self.uses) != len(self.table.columns) or any(u.role not in get_args(Role) for u in self.uses):
            raise InputError("Each column must be a number, a category or left out.")
        self._check_target()
        self._check_split()
        self._check_weighting()

    @classmethod
    def guess(
        cls,
        table: Table,
        target: str | None = None,
        task: Task | None = None,
        ignore: Iterable[str] = (),
        validation: Table | None = None,
        *,
        weight: str | None = None,
        exposure: str | None = None,
    ) -> Self:
        ignored = {table[name].name for name in ignore}
        guessed = guessing.guess_uses(table)
        uses = guessed | dict.fromkeys(table.ignored, _BY_FILE) | dict.fromkeys(ignored, _BY_CHOICE)
        weight, exposure = (name and table[name].name for name in (weight, exposure))
        taken = dict.fromkeys(filter(None, (weight, exposure)), _BY_CHOICE)
        if target is None and table.target not in ignored:
            target = table.target
        likeliest = guessing.guess_target(table, uses | taken) if target is None else table[target].name
        subject = guessing.guess_subject(table, guessed, likeliest)
        if target is not None and subject is table[target]:
            subject = None
        if subject and subject.kind == "number" and subject.name not in ignored:
            uses[subject.name] = Use("left out", guessing.IDENTIFIER)  # under any split
        target = guessing.guess_target(table, uses | taken) if target is None else likeliest
        if target in ignored:
            raise InputError(f"{target!r} is the target, so it cannot be left out.")
        if weight is None and table.weight not in (None, target, exposure, *ignored):
            weight = None if _weighting_problem(table, target, weight=table.weight) else table.weight
        if exposure is None and task != "classification":
            exposure = _usable_exposure(table, uses | taken, target, weight)
        task = task or _task_for(table[target], exposure)
        method, column = guessing.guess_split(table, target, task, subject)
        if method == "flag" and column is not None:  # it stays out under any other split, too
            uses[column] = Use("left out", "marks a split")
        source = cls(table, target, task, tuple(uses.values()), method=method, split_column=column)
        source = replace(source, weight=weight, exposure=exposure, subject=subject.name if subject else None)
        source = source._with_sole_counter()
        return source if validation is None else source.with_validation(validation)

    def with_target(self, name: str) -> Self:
        """An exposure that was guessed for the last target is guessed afresh."""
        target = self.table[name].name
        if target == self.split_column:
            return replace(self, method="random", split_column=None).with_target(target)
        weight, exposure = (None if other == target else other for other in (self.weight, self.exposure))
        if exposure in (None, guessing.guess_exposure(self.table, self._uses, self.target)):
            exposure = _usable_exposure(self.table, self._uses, target, weight)
        elif guessing.guess_task(self.table[target]) == "classification":
            exposure = None
        task = _task_for(self.table[target], exposure)
        changes: dict[str, Any] = {"target": target, "task": task, "weight": weight, "exposure": exposure}
        return replace(self, **changes, positive_class=None, method=self._method_for(task))

    def with_task(self, task: Task) -> Self:
        exposure = self.exposure if task == "regression" else None
        return replace(self, task=task, positive_class=None, method=self._method_for(task), exposure=exposure)

    def with_weighting(self, role: Weighting, name: str | None) -> Self:
        """A column that gives up the role goes back to its use before. No row moves to another part."""
        name = name and self.table[name].name
        columns: dict[str, Any] = {other: None for other, column in self.weighting.items() if column == name}
        columns[role] = name
        return replace(self, **columns)

    def with_positive_class(self, label: str) -> Self:
        return replace(self, positive_class=label)

    def with_use(self, name: str, role: Role) -> Self:
        column = self.table[name]
        if column.name == self.target or self.use(name) == _FOR_SPLIT:
            job = "is the target" if column.name == self.target else _FOR_SPLIT.reason
            raise InputError(f"{column.name!r} {job}, so it cannot be a feature or be left out.")
        if role == "number":
            values_for(self.table, feature_of(column, as_category=False))
        uses = list(self.uses)
        uses[self.table.columns.index(column)] = _BY_CHOICE if role == "left out" else Use(role)
        freed: dict[str, Any] = {job: None for job, taken in self.weighting.items() if taken == column.name}
        return replace(self, uses=tuple(uses), **freed)

    def without(self, names: Iterable[str]) -> Self:
        source = self
        for name in names:
            source = source.with_use(name, "left out")
        return source

    def with_split(self, method: Method, column: str | None = None) -> Self:
        name = self.table[column].name if column is not None and method in ("time", "group", "flag") else None
        validation = self.validation if method == "file" else None
        return replace(self, method=method, split_column=name, validation=validation)

    def with_shares(self, validation: float, test: float) -> Self:
        return replace(self, validation_share=validation, test_share=test)

    def with_validation(self, table: Table) -> Self:
        """All of this table trains, and the other validates."""
        source = replace(self, method="file", split_column=None, validation=table)
        table.require(source.used_names)
        return source

    def use(self, name: str) -> Use:
        """A column's use under the present split."""
        name = self.table[name].name
        if name in (self.weight, self.exposure):
            return Use("left out", "the weight" if name == self.weight else "the exposure")
        if name == self.split_column and self.method in ("group", "flag"):
            return _FOR_SPLIT
        return self._uses[name]

    @property
    def title(self) -> str:
        return self.table.name

    @property
    def description(self) -> str:
        size = f"{len(self.table):,} rows and {len(self.table.columns):,} columns"
        return self.credit or f"{size}, to predict {self.target}."

    @property
    def class_count(self) -> int:
        return len(self.classes)

    @cached_property
    def class_sizes(self) -> list[int]:
        """How many rows each class has, in no particular order."""
        if self.task == "regression":
            return []
        return list(map(int, np.unique_counts(self.table[self.target].present).counts))

    @property
    def feature_count(self) -> int:
        return len(self.feature_names)

    @property
    def feature_names(self) -> list[str]:
        return [name for name in self.table.names if name != self.target and name not in self.ignored]

    @property
    def weighting(self) -> dict[Weighting, str]:
        """The column in each role that is filled."""
        columns: dict[Weighting, str | None] = {"weight": self.weight, "exposure": self.exposure}
        return {role: name for role, name in columns.items() if name is not None}

    @property
    def used_names(self) -> list[str]:
        """The columns whose values make up the cases."""
        return [*self.feature_names, self.target, *self.weighting.values()]

    @cached_property
    def usual_loss(self) -> str | None:
        """The loss that the target asks for, if the first that suits it will not do. Dropped rows have no say."""
        target, others = self.table[self.target], self.validation and self.validation.find(self.target)
        if self.task != "regression" or (others and (others.values < 0).any()):
            return None
        is_kept = np.all([self.table[name].values != 0 for name in self.weighting.values()], axis=0)
        kept = replace(target, values=np.where(is_kept, target.values, np.nan))
        return counts.usual_loss(kept, bool(self.exposure))

    @cached_property
    def exposure_problem(self) -> str:
        """Why a column that looks like the exposure could not take that role unasked. Usually empty."""
        if self.exposure or not (name := guessing.guess_exposure(self.table, self._uses, self.target)):
            return ""
        problem = _weighting_problem(self.table, self.target, exposure=name) if name != self.weight else ""
        return (
            problem and f"{name!r} is a feature, and cannot be the exposure until this is mended: {problem}"
        )

    @cached_property
    def ignored(self) -> Mapping[str, str]:
        uses = {name: self.use(name) for name in self.table.names if name != self.target}
        return {name: use.reason for name, use in uses.items() if use.role == "left out"}

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        """With two classes, the positive one is second."""
        names = self.learning_order
        if self.positive_class is None or self.task == "regression":
            return names[::-1] if len(names) == 2 and event_among(*names) == names[0] else names
        keys = [label_key(name) for name in names]
        if len(names) != 2 or label_key(self.positive_class) not in keys:
            raise InputError(
                f"The positive class must be one of two classes, but {self.target!r} has {quoted(names)}."
            )
        return names[::-1] if label_key(self.positive_class) == keys[0] else names

    @property
    def classes(self) -> tuple[Any, ...]:
        target = self.table[self.target]
        if target.kind != "number":
            return self.class_names
        return tuple(int(float(name)) if target.is_whole else float(name) for name in self.class_names)

    @cached_property
    def schema(self) -> Schema:
        are_categories = {name: self.use(name).role == "category" for name in self.feature_names}
        features = [feature_of(self.table[name], as_category) for name, as_category in are_categories.items()]
        is_reversed = self.class_names != self.learning_order
        schema = Schema(self.task, tuple(features), self.target, self.classes, is_reversed)
        return replace(schema, weight=self.weight or "", exposure=self.exposure or "")

    @property
    def unused_settings(self) -> Mapping[str, str]:
        unused = dict.fromkeys(("train_size", "validation_size"), "A table is split by shares of its rows.")
        unused |= dict.fromkeys(("noise", "outliers"), "A table's values are used as they are.")
        if not self.rule.is_random:
            unused |= dict.fromkeys(("train_draw", "validation_draw"), "This split leaves nothing to chance.")
        return unused

    @property
    def rule(self) -> SplitRule:
        shares = self.validation_share, self.test_share
        return SplitRule(self.target, self.task, self.method, self.split_column, *shares)

    @property
    def held_out_subjects(self) -> Column | None:
        """The subjects' column in the table that is scored, under a split that takes no notice of them."""
        if self.subject is None or self.subject == self.target or self.rule.is_random:
            return None
        return (self.validation or self.table).find(self.subject)

    def draws(self, sampling: Sampling) -> Draws:
        """All that a table's split takes from the sampling."""
        draws = sampling.seed, sampling.train_draw, sampling.validation_draw
        return draws if self.rule.is_random else (0, 0, 0)

    def assignment(self, sampling: Sampling) -> Assignment:
        return assign_parts(self.table, self.rule, self.saved, self.draws(sampling))

    def split(self, sampling: Sampling) -> Split:
        """For as long as anyone holds the result, asking again costs nothing. So a split can be tried in advance."""
        # Held weakly, since what is cached about a split may refer to its source.
        if (earlier := CACHE.find(self, sampling)) and (split := earlier()):
            return cast(Split, split)
        if not self.feature_names:
            why = "; ".join(f"{name!r}: {reason}" for name, reason in list(self.ignored.items())[:5])
            detail = f" ({why})" if why else ""
            raise InputError(f"No column is left to predict {self.target!r} from{detail}.")
        assignment = self.assignment(sampling)
        split = make_split(self.table, self.validation, self.schema, self._target_feature, assignment)
        subjects = self.held_out_subjects
        validation, test = (
            with_groups(part, self.table, self.rule, self.saved, subjects)
            for part in (split.validation, split.test)
        )
        train = related_as_split(split, self.table, self.rule, self.saved, self.subject if subjects else None)
        split = replace(split, train=train, validation=validation, test=test, ignored=self.ignored)
        CACHE.put(self, sampling, weakref.ref(split))
        return split

    @cached_property
    def learning_order(self) -> tuple[str, ...]:
        """The classes as the models meet them. It decides ties, so it must stay as it is for saved scores to hold."""
        if self.task == "regression":
            return ()
        names = feature_of(self.table[self.target], as_category=True).levels or ()
        return names[::-1] if len(names) == 2 and guessing.first_is_positive(*names) else names

    @property
    def _target_feature(self) -> Feature:
        if self.task == "regression":
            return feature_of(self.table[self.target], as_category=False)
        return Feature(self.target, self.class_names)

    @cached_property
    def _uses(self) -> dict[str, Use]:
        return dict(zip(self.table.names, self.uses, strict=True))

    def _method_for(self, task: Task) -> Method:
        if task == self.task or self.method not in ("random", "stratified"):
            return self.method
        return "stratified" if task == "classification" else "random"

    def _with_sole_counter(self) -> Self:
        """In a table of x = 1, 2, 3, ... and y, the counter is the measurement."""
        counters = [name for name, reason in self.ignored.items() if reason == guessing.COUNTER]
        measured = [name for name in counters if not guessing.is_named_as_counter(self.table[name])]
        return self.with_use(measured[-1], "number") if measured and not self.feature_names else self

    def _check_target(self) -> None:
        target = self.table[self.target]
        if self.task == "regression":
            values_for(self.table, self._target_feature)
        elif target.distinct_count > MAX_CLASSES:
            advice = "Choose another target" if target.kind == "category" else "Choose regression"
            raise InputError(
                f"{target.name!r} has {target.distinct_count:,} classes; "
                f"the limit is {MAX_CLASSES}. {advice}."
            )
        elif self.positive_class is not None:
            _ = self.class_names

    def _check_weighting(self) -> None:
        """Its cells are checked when the rows are split."""
        for role, name in self.weighting.items():
            if self.table[name].name == self.target:
                raise InputError(f"{name!r} is the target, so it cannot be the {role}.")
        if self.weight and self.weight == self.exposure:
            raise InputError(f"{self.weight!r} cannot be both the weight and the exposure.")
        if self.exposure and self.task != "regression":
            raise InputError(
                f"An exposure needs a count or an amount, but {self.target!r} is read as classes."
            )

    def _check_split(self) -> None:
        if self.method not in get_args(Method):
            raise InputError(f"The split must be one of {quoted(get_args(Method))}, not {self.method!r}.")
        if not (self.validation_share > 0 <= self.test_share and self.validation_share + self.test_share < 1):
            raise InputError(
                "The validation share must be above 0, and the shares must leave rows to train on."
            )
        if (self.method == "file") != (self.validation is not None):
            raise InputError("A split by file needs a validation file, and no other split takes one.")
        if self.split_column is None:
            if self.method in ("group", "flag"):
                raise InputError(f"A split by {self.method} needs a column.")
            return
        column = self.table[self.split_column]
        if column.name == self.target:
            raise InputError(f"{column.name!r} is the target, so it cannot decide the split.")
        if self.method == "time" and column.kind == "category":
            raise InputError(f"{column.name!r} holds neither dates nor numbers, so it gives no time order.")
        if self.method == "flag" and flag_parts(column) is None:
            raise InputError(
                f"As a flag, {column.name!r} must hold two values, or train, validation and test."
            )


def _task_for(target: Column, exposure: str | None) -> Task:
    """Over an exposure, even 0 and 1 are counts."""
    return "regression" if exposure and target.kind == "number" else guessing.guess_task(target)


def _usable_exposure(table: Table, uses: Mapping[str, Use], target: str, weight: str | None) -> str | None:
    """A guess must never keep a table from opening."""
    name = guessing.guess_exposure(table, uses, target)
    return None if name in (None, weight) or _weighting_problem(table, target, exposure=name) else name


def _weighting_problem(
    table: Table, target: str, weight: str | None = None, exposure: str | None = None
) -> str:
    try:
        row_weights(table, table[target].values, weight, exposure)
    except InputError as error:
        return str(error)
    return ""
