"""Fitting a model."""

import math
from collections.abc import Iterator
from functools import partial

from engine.common.errors import InputError
from engine.data.dataset import Dataset, check_spread
from engine.ensembles.fit import Fit
from engine.ensembles.mirroring import MirroredBuilder
from engine.ensembles.model import Model
from engine.ensembles.run import Run, Wanted
from engine.kernels.parallel import THREADS

_BATCH_NANOSECONDS = 15e6


class Ensemble(Model):
    """A model that grows member by member."""

    def fit(self, train: Dataset, validation: Dataset | None = None, *, metric: Wanted = None) -> Fit:
        """Fit all members. The curve of `metric` is computed alongside, on another core."""
        run = self.start_run(train, validation)
        while run.advance(self.member_count, metric, is_watched=False):
            pass
        return Fit(self, run, self.member_count)

    def grow(
        self, train: Dataset, validation: Dataset | None = None, *, metric: Wanted = None
    ) -> Iterator[Fit]:
        """Like `fit`, but yields ever longer fits, so that the caller can show progress or stop."""
        run = self.start_run(train, validation)
        while run.advance(self.member_count, metric):
            if scored := run.scored(metric):
                yield Fit(self, run, scored)
        yield Fit(self, run, self.member_count)

    def grow_without_curves(self, train: Dataset) -> Iterator[Fit]:
        """Like `grow`, for a fit that is only wanted for its predictions."""
        run, count = self.start_run(train, None), self.member_count
        at_once = THREADS * math.ceil(_BATCH_NANOSECONDS / run.member_cost / THREADS)
        while len(run.members) < count and not run.stopped:
            run.grow(min(count - len(run.members), at_once))
            yield Fit(self, run, count)

    def start_run(self, train: Dataset, validation: Dataset | None) -> Run:
        if reason := self.why_unsuitable(train.task):
            raise InputError(reason)
        _check_trainable(train)
        if validation is not None and not len(validation):
            raise InputError("The validation data has no rows.")
        validation = validation and validation.conform(train.schema)
        for cases in filter(None, (train, validation)):
            self.check_target(cases)
        builder = MirroredBuilder(self.builder, train) if train.schema.is_reversed else self.builder(train)
        return Run(builder, train, validation, partial(self.metric_on, train))


def _check_trainable(train: Dataset) -> None:
    schema = train.schema
    if not len(train):
        raise InputError("The training data has no rows.")
    if schema.task == "classification" and len(schema.classes) < 2:
        raise InputError(
            f"{schema.target!r} has only the class {schema.class_names[0]!r}; it takes two to classify."
        )
    check_spread(train)
