"""The same fit under either choice of the positive class.

Growing on swapped classes would break ties and round sums the other way, and so give other trees. So the
trees grow on the classes in their usual order, and only their leaves are turned round.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.data.dataset import Dataset
from engine.ensembles.builder import Builder
from engine.ensembles.link import ODDS, SHARE
from engine.ensembles.members import Batch
from engine.trees.binning import share_binning
from engine.trees.storage import LEAF


class MirroredBuilder(Builder):
    def __init__(self, make_builder: Callable[[Dataset], Builder], train: Dataset) -> None:
        schema = replace(train.schema, classes=train.schema.classes[::-1], is_reversed=False)
        usual_order = train.recast(schema, train.columns, 1 - train.outcome)
        share_binning(train, usual_order)
        self._usual = usual = make_builder(usual_order)
        self.member_cost, self.at_once, self.bags = usual.member_cost, usual.at_once, usual.bags
        start = (usual.empty.link.kind == SHARE) - usual.empty.start
        self.empty = replace(usual.empty, start=start, link=usual.empty.link.mirrored())

    def add(self, first: int, count: int) -> list[Batch]:
        batches = self._usual.add(first, count)
        self.stopped = self._usual.stopped
        for batch in batches:
            self._mirror(batch.trees.values, batch.trees.nodes["feature"][:, None] == LEAF)
        return batches

    def _mirror(self, values: Floats, is_leaf: Flags) -> None:
        """Log-odds change their sign, and a probability p becomes 1 − p."""
        np.subtract(0 if self.empty.link.kind == ODDS else 1, values, out=values, where=is_leaf)
