"""What counts as one piece of evidence: a case, or a group of cases that rise and fall together."""

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.cache import cached
from engine.data.dataset import Dataset
from engine.data.weights import effective_count, relative

GROUP_COLUMNS = "case_group", "case_group_2"  # in a file of predictions


class Units:
    """A group is one unit, with the mean value and the total weight of its cases."""

    def __init__(self, cases: Dataset, groups: Ints | None) -> None:
        self._case_weights = cases.case_weights
        self.members = None if groups is None else np.unique(groups, return_inverse=True)[1]
        self._totals = self.sums(self._case_weights)
        self.count = len(self._totals)
        self.are_groups = self.count < len(cases)
        self.weights = relative(self._totals) if cases.is_weighted or self.are_groups else None
        self.effective_count = effective_count(self._totals)
        self.footprint = 24 * len(cases)

    def means(self, values: Floats) -> Floats:
        return self.sums(self._case_weights * values) / self._totals if self.are_groups else values

    def cohesion(self, values: Floats) -> float:
        """The share of a unit that moves as one: 1 if its cases agree, and one case's if they are independent."""
        if not self.are_groups or not np.ptp(values):
            return 1.0
        centred = (values - np.average(values, weights=self._case_weights)) / np.ptp(values)
        between = np.average(np.square(self.means(centred)), weights=np.square(self._totals))
        least = self.effective_count / effective_count(self._case_weights)
        return min(max(float(between / np.average(centred**2, weights=self._case_weights)), least), 1.0)

    def sums(self, values: Floats) -> Floats:
        return values if self.members is None else np.asarray(np.bincount(self.members, values), np.float64)


@cached
def groupings_of(cases: Dataset) -> tuple[Units, ...]:
    """Cases may be related in two ways, as by time and by subject. An interval must hold for each."""
    ways = [None] if cases.groups is None else list(np.atleast_2d(cases.groups))
    return tuple(Units(cases, groups) for groups in ways)
