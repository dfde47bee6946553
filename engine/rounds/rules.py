"""A split as a question that a reader can answer for any row. "Yes" goes left."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.data.features import Feature
from engine.ensembles.fit import Fit
from engine.rounds.tree import Tree
from engine.trees.binning import POOLED

_CALENDAR_DAYS = -719_000, 2_900_000


@dataclass(frozen=True)
class Rule:
    feature: int
    name: str
    test: str  # what follows the name
    missing_left: bool
    mentions_missing: bool  # whether some row lacks this feature, and the test does not already settle it
    printed_threshold: float = np.nan

    @property
    def text(self) -> str:
        return f"{self.name} {self.test}"

    @property
    def missing_text(self) -> str:
        return f"missing: {'yes' if self.missing_left else 'no'}"


def rule_of(fit: Fit, tree: Tree, node: int) -> Rule:
    record = tree.nodes[node]
    index, threshold = int(record["feature"]), float(record["threshold"])
    feature, missing_left = fit.schema.features[index], bool(record["missing_left"])
    has_gaps = any(np.isnan(_sorted_column(cases, index)[-1]) for cases in fit.run.datasets.values())
    printed = np.nan
    if record["is_category"]:
        bits = np.unpackbits(tree.left_levels[record["levels"]].view(np.uint8), bitorder="little").astype(
            bool
        )
        test = levels_test(feature, bits[fit.members.levels.tables[index]][:-1].tolist(), bool(bits[POOLED]))
    elif np.isnan(threshold) or (threshold == np.inf and not missing_left):
        return Rule(index, feature.name, "is missing" if missing_left else "is present", missing_left, False)
    else:
        text, printed = short_threshold(fit, index, threshold)
        test = f"≤ {text}"
    return Rule(index, feature.name, test, missing_left, has_gaps, printed)


def levels_test(feature: Feature, goes_left: list[bool], others_go_left: bool) -> str:
    """It names the side that unseen levels do not take, so that it is right for them too."""
    sides = zip(feature.levels or (), goes_left, strict=True)
    named = [level for level, left in sides if left != others_go_left]
    if not named:
        return "is present" if others_go_left else "is missing"
    return f"is {'not ' * others_go_left}" + (named[0] if len(named) == 1 else f"in {{{', '.join(named)}}}")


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
