"""The members of a fitted ensemble: immutable, and stored in the batches in which they grew."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Rows
from engine.ensembles.link import AVERAGE, SHARE, Link
from engine.trees.binning import LevelBins
from engine.trees.storage import Trees

NO_LEAVES = np.empty((0, 0), np.uint32)


@dataclass(frozen=True, eq=False)
class Batch:
    first: int  # how many members come before this batch
    count: int
    trees: Trees
    records: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # an entry for each member
    # (trees, training rows): the node that each row has reached, as growing found it. Too large to keep.
    leaves: Rows = field(default_factory=lambda: NO_LEAVES)

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in (*self.trees, *self.records.values()))


@dataclass(frozen=True, eq=False)
class Members:
    """A member is one round of a booster or one tree of a forest."""

    start: Floats  # the scores before any member, one for each output
    link: Link
    levels: LevelBins
    trees_per_member: int = 1  # gradient boosting grows a tree for each of several classes
    batches: tuple[Batch, ...] = ()

    def __len__(self) -> int:
        return self.batches[-1].first + self.batches[-1].count if self.batches else 0

    def extended(self, batches: list[Batch]) -> "Members":
        return replace(self, batches=(*self.batches, *(batch for batch in batches if batch.count)))

    def without_extra_vote(self) -> "Members":
        """A forest as the plain average of its trees."""
        if self.link.kind != SHARE:
            return self
        return replace(self, start=0 * self.start, link=Link(AVERAGE, self.link.constant))

    def between(self, first: int, stop: int) -> Iterator[tuple[Batch, int, int]]:
        """Members `first` up to `stop`: each batch that holds some, with their range within it."""
        earliest = max(0, bisect_right(self.batches, first, key=lambda batch: batch.first) - 1)
        for at in range(earliest, len(self.batches)):
            batch = self.batches[at]
            if batch.first >= stop or first >= stop:
                return
            yield batch, max(0, first - batch.first), min(batch.count, stop - batch.first)

    def nodes(self, count: int) -> Iterator[NDArray[Any]]:
        """The nodes of the first `count` members, a batch at a time."""
        for batch, _, end in self.between(0, count):
            yield batch.trees.nodes[: batch.trees.roots[end * self.trees_per_member]]

    def record(self, name: str, first: int, stop: int) -> NDArray[Any]:
        """What the ensemble noted under `name` for members `first` up to `stop`."""
        parts = [batch.records[name][start:end] for batch, start, end in self.between(first, stop)]
        return np.concatenate(parts) if parts else np.empty(0)
