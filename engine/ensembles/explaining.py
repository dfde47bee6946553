"""An ensemble's Shapley values. Its score is a sum of trees, so its values are the sums of theirs."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from engine.common.arrays import Floats, Ints, as_floats
from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.ensembles.link import AVERAGE, LOG, ODDS, SHARE
from engine.ensembles.members import Batch, Members
from engine.kernels.parallel import THREADS, even_slices, in_parallel
from engine.trees.binning import binning_of
from engine.trees.shapley import BLOCK, Cover, add_shapley_values, cover_of, point_count

# What the values add up to. A softmax turns several classes' scores into their probabilities.
Scale = Literal["prediction", "probability", "log-odds", "score", "log"]
_TERMS_PER_STEP = 4e7  # of one case, at one node and one point of the quadrature


@dataclass(frozen=True, eq=False)
class ShapleyValues:
    """`base + values.sum(axis=1)` is each row's prediction, on the scale that `scale` names.

    With two classes they are for the second. With more, both have a last axis with an entry for each class.
    """

    values: Floats  # (rows, features)
    base: float | Floats  # the training rows' weighted mean, on the same scale
    scale: Scale
    features: list[str]


def why_no_values(members: Members) -> str:
    """Empty if there are Shapley values."""
    if members.link.is_sum:
        return ""
    return (
        "This model has no Shapley values. It predicts the weighted median of its trees, and a median is no sum: "
        "the trees' own values cannot be added up."
    )


class Explainer:
    """For the first `count` members. Its methods take columns that are laid out like a Dataset's."""

    def __init__(self, members: Members, count: int, train: Dataset) -> None:
        if reason := why_no_values(members):
            raise InputError(reason)
        self._members, self._count, self._train = members, count, train

    @property
    def scale(self) -> Scale:
        if self._members.link.kind == ODDS:
            return "log-odds" if len(self._members.start) == 1 else "score"
        if self._members.link.kind == LOG:
            return "log"
        return "probability" if self._train.schema.classes else "prediction"

    def explain(self, columns: Floats) -> ShapleyValues:
        outputs = range(len(self._members.start))
        values = np.zeros((len(outputs), *columns.shape))
        for output in outputs:
            for _ in self.fill_values(columns, output, values[output]):
                pass
        bases = np.array([self.bases(output)[-1] for output in outputs])
        names = self._train.schema.feature_names
        if len(outputs) == 1:
            return ShapleyValues(values[0].T, float(bases[0]), self.scale, names)
        return ShapleyValues(values.T, bases, self.scale, names)

    def fill_values(self, columns: Floats, output: int, values: Floats) -> Iterator[float]:
        """Put one output's in `values`, zeros in the shape of `columns`. It yields the share done, and often."""
        columns, rows = self._members.levels.apply(columns), columns.shape[1]
        for done, batch, cover in self._covered():
            trees, leaf_output = self._trees_for(batch, output)
            add = partial(add_shapley_values, batch.trees, cover, trees, leaf_output, columns)
            terms = len(cover.shares) // trees.step * point_count(cover, len(columns))
            step = THREADS * BLOCK * max(1, int(_TERMS_PER_STEP / terms / BLOCK))
            for first in range(0, rows, step):
                count = min(step, rows - first)
                parts = even_slices(count, min(THREADS, 1 + count // 32))
                parts = [slice(first + part.start, first + part.stop) for part in parts]
                in_parallel([partial(add, part, values[None]) for part in parts])
                yield done
        values *= self._factors(np.array(self._count))

    def history(self, case: Floats, output: int) -> Generator[float, None, Floats]:
        """One case's values with no member, one, two and so on, as (members + 1, features)."""
        column, added = self._members.levels.apply(case[:, None]), np.zeros((self._count + 1, len(case), 1))

        def add(batch: Batch) -> None:
            (trees, leaf_output), values = self._trees_for(batch, output), added[batch.first + 1 :]
            add_shapley_values(
                batch.trees, self._cover(batch), trees, leaf_output, column, slice(0, 1), values
            )

        for batches in self._groups():
            in_parallel([partial(add, batch) for batch in batches])
            yield batches[0].first / self._count
        return as_floats(added[:, :, 0].cumsum(axis=0) * self._factors(np.arange(self._count + 1))[:, None])

    def bases(self, output: int) -> Floats:
        """The base value with no member, one, two and so on."""
        members, means = self._members, [self._members.start[[output]]]
        for _, batch, cover in self._covered():
            trees, leaf_output = self._trees_for(batch, output)
            means.append(cover.means[: trees.stop][trees.start :: trees.step, leaf_output])
        bases = np.concatenate(means).cumsum() * self._factors(np.arange(self._count + 1))
        if members.link.kind == AVERAGE:
            bases[0] = members.link.constant
        return as_floats(bases)

    def _factors(self, counts: Ints) -> Floats:
        """What puts the sum of so many members on the scale."""
        link = self._members.link
        if link.kind in (AVERAGE, SHARE):
            return as_floats(1 / np.maximum(1, counts + (link.kind == SHARE)))
        return np.full(counts.shape, link.constant if link.kind == ODDS else 1.0)

    def _trees_for(self, batch: Batch, output: int) -> tuple[range, int]:
        """A batch's trees that add to an output, and which of their leaves' values does."""
        each, count = self._members.trees_per_member, min(batch.count, self._count - batch.first)
        return (range(output, count * each, each), 0) if each > 1 else (range(count), output)

    def _groups(self) -> list[list[Batch]]:
        """The batches, one for each thread at a time."""
        batches = [batch for batch, _, _ in self._members.between(0, self._count)]
        return [batches[at : at + THREADS] for at in range(0, len(batches), THREADS)]

    def _covered(self) -> Iterator[tuple[float, Batch, Cover]]:
        """Each batch with its cover, after the share of the members that come before it."""
        for batches in self._groups():
            covers = in_parallel([partial(self._cover, batch) for batch in batches])
            for batch, cover in zip(batches, covers, strict=True):
                yield batch.first / self._count, batch, cover

    def _cover(self, batch: Batch) -> Cover:
        """Counted when it is first asked for, so that a fit that is never explained pays nothing."""

        def count() -> Cover:
            weights = self._train.case_weights / self._train.case_weights.sum()
            outputs = len(self._members.start) // self._members.trees_per_member
            return cover_of(batch.trees, binning_of(self._train), weights, outputs)

        return CACHE.get(batch, Cover, count)
