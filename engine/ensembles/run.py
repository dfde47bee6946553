"""One ensemble growing on one data set, a batch at a time, with its curves following behind."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from engine.common.arrays import Floats, as_floats
from engine.data.dataset import Dataset
from engine.ensembles.builder import MODEL_BYTES, Builder
from engine.ensembles.checkpoints import Checkpoints
from engine.ensembles.median import MedianTally
from engine.ensembles.members import NO_LEAVES, Batch, Members
from engine.ensembles.scoring import EVERY_MEMBER, OUT_OF_BAG, Tally, add_members, constant_scores
from engine.kernels.parallel import in_parallel
from engine.metrics import Metric


class _Pace(NamedTuple):
    """Batches start short, so that scoring starts early, and stay short enough to abandon. In nanoseconds."""

    first: float
    longest: float
    last: float  # a booster's last batch is scored while nothing grows, so it had best be short


_WATCHED, _UNWATCHED = _Pace(2e6, 12e6, 1e6), _Pace(20e6, 100e6, 3e6)
_LONG_ROUND = 20e6  # a core that came late from scoring would wait long for its next share
_MOST_METRICS = 6  # a drag along a quantile's level would otherwise keep a tally for each

Wanted = Metric | str | None  # a metric, its name, or the model's default


class Run:
    """Keeps the longest fit so far: a smaller count is a slice of it, and a larger one continues it.

    Any thread may call it.
    """

    def __init__(
        self,
        builder: Builder,
        train: Dataset,
        validation: Dataset | None,
        find_metric: Callable[[str | None], Metric],
    ) -> None:
        self.members = builder.empty
        self._with_leaves = self.members  # but its latest batches still know their training rows' leaves
        self.datasets = {"train": train} if validation is None else {"train": train, "validation": validation}
        self.scored_parts = tuple(self.datasets)  # those with curves; narrow it before any is asked for
        self._tree_bytes = 0
        self._resumed = 0  # members that it was given, and that its builder has yet to catch up with
        self._builder, self._find_metric = builder, find_metric
        self._checkpoints = {
            part: Checkpoints(constant_scores(self.members, len(cases)))
            for part, cases in self.datasets.items()
        }
        self._tallies: dict[Metric, dict[str, Tally | MedianTally]] = {}
        self._lock = threading.RLock()

    @property
    def stopped(self) -> str | None:
        return self._builder.stopped

    @property
    def member_cost(self) -> float:
        return self._builder.member_cost

    @property
    def footprint(self) -> int:
        """Roughly its bytes: the trees, and the working memory and checkpoints that go with each row."""
        return self._tree_bytes + 300 * len(self.members.start) * sum(map(len, self.datasets.values()))

    def advance(self, count: int, metric: Wanted, is_watched: bool = True) -> bool:
        """Do a few milliseconds' work towards `count` members and their curves. False once nothing is left."""
        pace, metric = _WATCHED if is_watched else _UNWATCHED, self._chosen(metric)
        with self._lock:
            scored, size = self.scored(metric), self._batch_size(len(self.members), pace)
            tasks: list[Callable[[], None]] = []
            if len(self.members) < count and not self.stopped:
                tasks.append(partial(self.grow, self._next_batch(count - len(self.members), size, pace)))
                if self._takes_every_core(size):
                    tasks.pop()()
            if scored < (stop := self._next_stop(scored, count, pace)):
                for part, tally in self._parts(metric).items():
                    members = self._with_leaves if part == "train" else self.members
                    tasks.append(
                        partial(self._score, members, part, tally, stop, is_watched or stop == count)
                    )
            self._with_leaves = self.members
            in_parallel(tasks)
            return self.scored(metric) < (min(count, len(self.members)) if self.stopped else count)

    def scored(self, metric: Wanted) -> int:
        """For how many members the curves of this metric are known."""
        with self._lock:
            return min((len(tally) for tally in self._parts(metric).values()), default=0)

    def curves(self, count: int, metric: Wanted) -> dict[str, Floats]:
        with self._lock:
            while self.advance(count, metric, is_watched=False):
                pass
            curves = {part: tally.curves[:, :count] for part, tally in self._parts(metric).items()}
            named = {part: sums[EVERY_MEMBER] for part, sums in curves.items()}
            has_bags = self._builder.bags and "train" in curves
            return named | ({"out_of_bag": curves["train"][OUT_OF_BAG]} if has_bags else {})

    def scores(self, part: str, count: int) -> Floats:
        """The scores of the training or validation rows after `count` members that exist. Do not change them."""
        checkpoints = self._checkpoints[part]
        add = partial(add_members, self.members, self.datasets[part].columns)
        return as_floats((checkpoints.at if self.members.link.is_sum else checkpoints.anew)(count, add))

    def _next_stop(self, scored: int, count: int, pace: _Pace) -> int:
        """How far the curves can go now."""
        grown, stop = len(self.members), min(count, scored + self._batch_size(count, pace))
        if self.members.link.is_sum:
            return min(stop, grown)
        # Each pass starts from the first tree, so they must be few.
        stop = stop + scored if 2 * (stop + scored) < count else count
        return min(stop, grown) if stop <= grown or self.stopped else scored

    def resume(self, batches: Sequence[Batch], stopped: str | None) -> None:
        """Take up, in a new run, the members that an equal one grew."""
        self.members, self._builder.stopped = self.members.extended(list(batches)), stopped
        self._with_leaves = self.members
        self._resumed, self._tree_bytes = len(self.members), sum(batch.bytes for batch in batches)

    def _takes_every_core(self, batch: int) -> bool:
        """A few large trees do, and leave none for the scoring."""
        at_once = self._builder.at_once
        return batch <= 2 * at_once if at_once > 1 else self.member_cost > _LONG_ROUND

    def _next_batch(self, lacking: int, size: int, pace: _Pace) -> int:
        is_overlapped = self._builder.at_once == 1 and not self._takes_every_core(size)
        return min(size, lacking - lacking // 4 * (is_overlapped and lacking * self.member_cost > pace.last))

    def _batch_size(self, grown: int, pace: _Pace) -> int:
        cost, at_once = self._builder.member_cost, self._builder.at_once
        return at_once * max(1, int(min(pace.first + grown * cost / 2, pace.longest) / cost / at_once))

    def grow(self, count: int) -> None:
        """Add members without scoring them. It takes no lock, so call it only on a run that no other thread uses."""
        for first in range(0, self._resumed, step := self._batch_size(self._resumed, _UNWATCHED)):
            self._builder.add(first, min(step, self._resumed - first))  # they come out the same again
        self._resumed, batches = 0, self._builder.add(len(self.members), count)
        self._with_leaves = self.members.extended(batches)
        self.members = self.members.extended([replace(batch, leaves=NO_LEAVES) for batch in batches])
        self._tree_bytes += sum(batch.bytes for batch in batches)
        if self._tree_bytes > MODEL_BYTES:
            self._builder.stopped = f"its trees fill {MODEL_BYTES >> 30} GB; smaller trees would let it go on"

    def _score(self, members: Members, part: str, tally: Tally | MedianTally, stop: int, keeps: bool) -> None:
        tally.advance(members, stop)
        if keeps and self._checkpoints[part].stored(stop) is None and len(tally) == stop:
            self._checkpoints[part].keep(stop, tally.scores())

    def _chosen(self, wanted: Wanted) -> Metric:
        return wanted if isinstance(wanted, Metric) else self._find_metric(wanted)

    def _parts(self, wanted: Wanted) -> dict[str, Tally | MedianTally]:
        metric = self._chosen(wanted)
        if metric not in self._tallies:
            self._tallies = dict(list(self._tallies.items())[1 - _MOST_METRICS :])
            self._tallies[metric] = {
                part: Tally(
                    self.members,
                    cases,
                    metric,
                    self._builder.bags and part == "train",
                )
                if self.members.link.is_sum
                else MedianTally(cases, metric)
                for part, cases in self.datasets.items()
                if part in self.scored_parts
            }
        return self._tallies[metric]
