"""A split as a question that a reader can answer for any row. "Yes" goes left."""

import datetime
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.data.ranges import levels_by_count
from engine.ensembles.fit import Fit
from engine.rounds.tree import Tree

_CALENDAR_DAYS = -719_000, 2_900_000
_MOST_NAMED, _MOST_ON_HOVER = 6, 100  # levels
_ROOM_FOR_TWO = 16  # letters
_OPPOSITES = {"≤": ">", "is missing": "is present", "is present": "is missing"}


@dataclass(frozen=True)
class Rule:
    feature: int
    name: str
    test: str  # what follows the name
    missing_left: bool
    mentions_missing: bool  # whether some row lacks this feature, and the test does not already settle it
    printed_threshold: float = np.nan
    levels: Sequence[str] = ()  # if `test` cannot name them all, the commonest of those that it means

    @property
    def text(self) -> str:
        return f"{self.name} {self.test}"

    @property
    def opposite(self) -> str:
        """What is true of the rows that answer "no"."""
        for start, other in _OPPOSITES.items():
            if self.test.startswith(start) and (start == "≤" or self.test == start):
                return f"{self.name} {other}{self.test.removeprefix(start)}"
        rest = self.test.removeprefix("is ")
        return f"{self.name} is {rest.removeprefix('not ') if rest.startswith('not ') else 'not ' + rest}"

    @property
    def level_lines(self) -> list[str]:
        return textwrap.wrap(", ".join(self.levels), 48, max_lines=3, placeholder=" …")

    @property
    def missing_text(self) -> str:
        return f"missing: {'yes' if self.missing_left else 'no'}"


def rule_of(fit: Fit, tree: Tree, node: int) -> Rule:
    record = tree.nodes[node]
    index, threshold = int(record["feature"]), float(record["threshold"])
    feature, missing_left = fit.schema.features[index], bool(record["missing_left"])
    has_gaps = any(np.isnan(_sorted_column(cases, index)[-1]) for cases in fit.run.datasets.values())
    if record["is_category"]:
        words = tree.left_levels[record["levels"]]
        bins = np.unpackbits(words.view(np.uint8), bitorder="little").astype(bool)
        test, levels = levels_test(fit, index, bins[fit.members.levels.tables[index]])
        return Rule(index, feature.name, test, missing_left, has_gaps, levels=levels)
    if np.isnan(threshold) or (threshold == np.inf and not missing_left):
        return Rule(index, feature.name, "is missing" if missing_left else "is present", missing_left, False)
    text, printed = short_threshold(fit, index, threshold)
    return Rule(index, feature.name, f"≤ {text}", missing_left, has_gaps, printed)


def levels_test(fit: Fit, index: int, goes_left: Flags) -> tuple[str, list[str]]:
    """A `Rule`'s test and levels. `goes_left` has an entry for each level, and then one for unseen levels.

    "Is not" reads backwards, so it is kept for where it is far shorter, or where a row's unseen level needs it.
    """
    names, left = fit.schema.features[index].levels or (), int(goes_left[:-1].sum())
    is_negative = bool(goes_left[-1]) and (
        left > max(_MOST_NAMED, len(names) - left)
        or left in (0, len(names))
        or any((cases.columns[index] >= len(names)).any() for cases in fit.run.datasets.values())
    )
    is_named, verb = goes_left[:-1] != is_negative, "is not" if is_negative else "is"
    if not (count := int(is_named.sum())):
        return "is present" if is_negative else "is missing", []
    if count <= _MOST_NAMED:
        named = [names[level] for level in np.flatnonzero(is_named)]
        return f"{verb} {named[0]}" if count == 1 else f"{verb} in {{{', '.join(named)}}}", []
    order = levels_by_count(fit.train, index)
    named = [names[level] for level in order[is_named[order]][:_MOST_ON_HOVER]]
    first = named[: 2 if len(named[0] + named[1]) <= _ROOM_FOR_TWO else 1]
    return f"{verb} in {{{', '.join(first)}, {count - len(first):,} more}}", named


def short_threshold(fit: Fit, index: int, threshold: float) -> tuple[str, float]:
    """In as few digits as send every training and validation row the same way; and what that reads as."""
    columns = [_sorted_column(cases, index) for cases in fit.run.datasets.values()]

    def counts(cut: float) -> list[int]:
        return [int(np.searchsorted(column, cut, "right")) for column in columns]

    forms = _forms(fit.schema.features[index], threshold)
    return next((text, cut) for text, cut in forms if counts(cut) == counts(threshold))


def show_beside(feature: Feature, value: float, threshold: float) -> str:
    """A case's value, with enough digits to show on which side of a threshold it lies."""
    if np.isnan(value):
        return "missing"
    if feature.levels is not None:
        return feature.levels[int(value)] if value < len(feature.levels) else "another level"
    is_left = value <= threshold
    return next(text for text, shown in _forms(feature, value) if (shown <= threshold) == is_left)


def _forms(feature: Feature, value: float) -> Iterator[tuple[str, float]]:
    """Ever more exact ways to write a number, each with what it reads as. The last is the number itself."""
    if feature.is_date and _CALENDAR_DAYS[0] < value < _CALENDAR_DAYS[1]:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(value)
        yield moment.date().isoformat(), float(np.floor(value))
        yield moment.isoformat(" ", "seconds" if not moment.microsecond else "milliseconds"), value
    whole_digits = len(f"{abs(value):.0f}") if abs(value) < 1e15 else 0
    for digits in range(max(4, whole_digits + (whole_digits > 3)), 18):
        text = f"{value + 0.0:.{digits}g}"
        yield text.replace("-", "−"), float(text)


@cached
def _sorted_column(cases: Dataset, index: int) -> Floats:
    return np.sort(cases.columns[index])
