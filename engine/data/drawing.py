"""Points placed by hand: an edited data set, a worked example, or a blank canvas."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from engine.common.arrays import Flags, Floats, Ints
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Schema, Task
from engine.data.simulated import Simulated
from engine.data.source import NeedsPoints, Sampling, Source, Split

MOST_EDITABLE = 20_000
# A small sketch is about each of its points, so none is held out until there are this many.
HOLD_OUT_FROM, HOLD_OUT_EVERY = 40, 4
_HELD_OUT = f"one point in {HOLD_OUT_EVERY} is held out"
_NOT_YET_HELD_OUT = f"every point trains until the canvas has {HOLD_OUT_FROM}"
_ALL_TRAIN = "every point of a worked example trains"
_VALIDATION_SETTINGS = ("validation_size", "validation_draw")
_SAMPLE_SETTINGS = ("train_size", "noise", "outliers", "train_draw")


@dataclass(frozen=True, eq=False)
class Drawing:
    """A source that holds its points. Every edit gives a new drawing; the arrays never change."""

    title: str
    description: str
    schema: Schema
    columns: Floats  # (features, points)
    outcome: Floats
    row_numbers: Ints  # a point keeps its number through every edit
    is_shown: Flags  # maps show a sample of large data, and the same sample after each edit
    ranges: tuple[tuple[float, float], ...]
    value_range: tuple[float, float]
    name: str = ""  # of a worked example or a canvas
    holds_out: bool = False  # whether some of the points validate
    origin: Source | None = None  # the unedited data, which supplies the validation and test cases
    sampling: Sampling | None = None  # the origin's, at the first edit
    last_number: int = 0  # new points are numbered from here
    saved_parts: Mapping[int, bool] | None = None  # which numbers a file held out, if today's rule differs

    def __len__(self) -> int:
        return len(self.outcome)

    def __hash__(self) -> int:
        return hash((self.title, self.row_numbers.tobytes(), self.last_number))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and all(
            _is_same(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)
        )

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def class_count(self) -> int:
        return len(self.schema.classes)

    @property
    def feature_count(self) -> int:
        return len(self.schema.features)

    @property
    def is_table(self) -> bool:
        return self.origin is not None and self.origin.is_table

    @property
    def unused_settings(self) -> Mapping[str, str]:
        if self.origin is None or isinstance(self.origin, Drawing):
            reason = "These points are placed one by one, not sampled. Edit them on a map."
            return dict.fromkeys(_SAMPLE_SETTINGS + _VALIDATION_SETTINGS, reason)
        reason = "Your edits fixed the training points. Go back to the unedited data to change this."
        unused = dict.fromkeys(_SAMPLE_SETTINGS, reason)
        if not isinstance(self.origin, Simulated):
            unused["validation_draw"] = "Splitting the rows again would validate on points that you edited."
        return unused | dict(self.origin.unused_settings)

    @property
    def held_out(self) -> Flags:
        """Every fourth point drawn, so no edit changes another point's part. Each class's first point trains."""
        held = np.zeros(len(self), np.bool_)
        if self.holds_out and len(self) >= HOLD_OUT_FROM:
            held[self.row_numbers % HOLD_OUT_EVERY == 0] = True
            held[np.unique(self.outcome, return_index=True)[1] if self.class_count else 0] = False
        if not self.saved_parts:
            return held
        saved = np.array([*map(self.saved_parts.get, self.row_numbers.tolist(), held)], np.bool_)
        can_learn = np.unique(self.outcome[~saved]).size >= (2 if self.class_count else 1)
        return saved if can_learn else held

    @property
    def hint(self) -> str:
        """What to draw before anything can be learned. Empty if there is enough."""
        if not self.class_count:
            wanted = ("Click or spray on the map to add points.", "Add a second point, and the models start.")
            return wanted[len(self)] if len(self) < 2 else ""
        if not len(self):
            return "Click or spray on the map to add points of two classes."
        if self.outcome.min() < self.outcome.max():
            return ""
        only = self.schema.class_names[int(self.outcome[0])]
        return f"Every point is {only} so far. Add one of another class, and the models start."

    def split(self, sampling: Sampling) -> Split:
        split = self._parts(sampling)
        if self.hint:
            raise NeedsPoints(self.hint, split)
        return split

    def origin_sampling(self, sampling: Sampling) -> Sampling:
        """That of the first edit, but for the validation settings that can still change."""
        free = [name for name in _VALIDATION_SETTINGS if name not in self.unused_settings]
        return replace(self.sampling or sampling, **{name: getattr(sampling, name) for name in free})

    def added(self, columns: Floats, outcome: Floats) -> Self:
        if len(self) + len(outcome) > MOST_EDITABLE:
            raise InputError(f"Edited data can hold up to {MOST_EDITABLE:,} points.")
        return replace(
            self,
            columns=np.hstack([self.columns, columns]),
            outcome=np.append(self.outcome, np.maximum(outcome, self._least_outcome)),
            row_numbers=np.append(self.row_numbers, self.last_number + 1 + np.arange(len(outcome))),
            is_shown=np.append(self.is_shown, np.ones(len(outcome), np.bool_)),
            last_number=self.last_number + len(outcome),
        )

    def moved(self, point: int, place: Floats) -> Self:
        columns = self.columns.copy()
        columns[:, point] = place
        return replace(self, columns=columns)

    def relabelled(self, points: Flags | int, outcome: float) -> Self:
        changed = self.outcome.copy()
        changed[points] = max(outcome, self._least_outcome)
        return replace(self, outcome=changed)

    def without(self, points: Flags) -> Self:
        left = {name: getattr(self, name)[..., ~points] for name in ("columns", "outcome", "row_numbers")}
        return replace(self, **left, is_shown=self.is_shown[~points])

    @property
    def _least_outcome(self) -> float:
        """A count that is dragged below 0 stays at 0, or its loss would refuse it."""
        return 0.0 if getattr(self.origin, "usual_loss", None) else -np.inf

    def _parts(self, sampling: Sampling) -> Split:
        points = Dataset.from_columns(self.schema, self.columns, self.outcome, self.row_numbers)
        held = self.held_out
        if self.origin is None:
            method = _HELD_OUT if held.any() else _NOT_YET_HELD_OUT if self.holds_out else _ALL_TRAIN
            rest = Split(points, points.take(held), points.take(slice(0)), method=method, is_drawn=True)
        else:
            rest = original_split(self.origin, self.origin_sampling(sampling))
            rest = rest if rest.is_drawn else replace(rest, method=f"{rest.method}; training points edited")
        return replace(
            rest,
            train=points.take(~held),
            ranges=self.ranges,
            value_range=self.value_range,
            shown_rows=np.flatnonzero(self.is_shown[~held]),
        )


@lru_cache(maxsize=1)
def original_split(origin: Source, sampling: Sampling) -> Split:
    """Cached, so that every step of a drag is scored on the very same cases without drawing them again."""
    return origin.split(sampling)


def _is_same(one: Any, other: Any) -> bool:
    return one is other or bool(
        np.array_equal(one, other, equal_nan=True) if isinstance(one, np.ndarray) else one == other
    )
