"""A model that is ready for new rows. It holds all that they need, and none of the rows that it learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from engine.common.arrays import Flags, Floats, as_floats
from engine.common.progress import Progress, ignore_progress, returned, stretch
from engine.common.wording import counted
from engine.data.costs import Costs
from engine.data.dataset import Schema
from engine.ensembles.members import Members
from engine.ensembles.scoring import predict_in_steps
from engine.tables import Table
from engine.tables.matching import Profile, feature_columns, places_among
from engine.tables.options import Precedent
from engine.trees.binning import POOLED, LevelBins

_ROWS_AT_ONCE = 2**15  # their columns stay in the processor's cache from one tree to the next


@dataclass(frozen=True)
class ValidationScore:
    """Of the same settings fitted on the training rows alone. The refitted model has no unseen rows to score on."""

    metric: str
    score: float
    cases: int
    text: str  # "RMSE was 948"


@dataclass(frozen=True, eq=False)
class FinalModel:
    key: str
    title: str
    size: str  # "41 rounds"
    settings: str  # the others, in words
    data: str  # the name of what it was fitted on
    rows: int
    schema: Schema
    members: Members
    count: int  # of the members that predict
    costs: Costs  # with two classes they set the threshold
    validation: ValidationScore | None
    profiles: tuple[Profile, ...]  # one for each feature
    precedent: Precedent
    identifiers: tuple[str, ...]  # columns of its table that named or counted the rows
    sealed: str = ""  # under which name the user's private record knows that table's test rows

    @property
    def description(self) -> str:
        schema, checked = self.schema, self.validation
        target = schema.target + f" per unit of {schema.exposure}" * bool(schema.exposure)
        text = (
            f"{self.title} with {self.size} predicts {target}, refitted on all {counted(self.rows, 'labelled row')} "
            f"of {self.data}."
        )
        if checked is None:
            return f"{text} It was never validated."
        return f"{text} Before that, its {checked.text} on {counted(checked.cases, 'validation case')}."

    def predict(self, table: Table, progress: Progress = ignore_progress) -> Floats:
        """As (outputs, rows). `progress` is called often, and may raise to cancel."""
        columns, members = feature_columns(table, self.schema), self.members
        predictions = np.empty((len(members.start), len(table)))
        for first in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            steps = predict_in_steps(members, self.count, as_floats(columns[:, rows]))
            predictions[:, rows] = returned(steps, stretch(progress, first / len(table), first / len(table)))
        return predictions

    def differences(self, table: Table) -> Iterator[str]:
        return (note for profile in self.profiles for note in profile.differences(table))

    def without_rare_levels(self) -> Self:
        """The same predictions. The trees cannot tell a rare level from a new one, and it may be a person's name."""
        tables, profiles = dict(self.members.levels.tables), []
        for at, profile in enumerate(self.profiles):
            if (levels := profile.feature.levels) is not None:
                kept = _levels_to_keep(levels, tables[at][:-1] != POOLED)
                feature = replace(profile.feature, levels=tuple(compress(levels, kept)))
                profile = replace(profile, feature=feature, lacks_rare_levels=not kept.all())
                tables[at] = tables[at][np.append(kept, True)]
            profiles.append(profile)
        schema = replace(self.schema, features=tuple(profile.feature for profile in profiles))
        members = replace(self.members, levels=LevelBins(tables))
        return replace(self, schema=schema, members=members, profiles=tuple(profiles))


def _levels_to_keep(levels: Sequence[str], is_common: Flags) -> Flags:
    """A rare level stays if it would otherwise be taken for another spelling of a common one."""
    common = tuple(compress(levels, is_common))
    return np.array(places_among(levels, common), np.int64) < len(common)
