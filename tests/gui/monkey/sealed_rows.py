"""The check that no sealed row has trained a judged model.

Every run is checked as it starts, on whichever thread and for whichever page. The lab's are checked again each time
that it hands them out, against the split that is asked for, since a run from other data could have been kept.
"""

import traceback
import weakref
from collections import Counter, deque
from unittest import mock

import numpy as np

from engine.data.source import Split
from engine.ensembles.run import Run
from engine.lab import Lab
from engine.predicting.refitting import refit


class SealWatch:
    def __init__(self):
        self._rows = {}  # by the identity of a table's schema, every row that has been a test row under it
        self._samples = deque(maxlen=6)  # the latest simulated test cases, since each part is numbered from 1
        self._faults, self._checked = deque(), Counter()

    @property
    def summary(self):
        return f"Runs that were checked: {', '.join(f'{count:,} {how}' for how, count in self._checked.items())}."

    def check(self):
        """Returns a sentence for each model that has trained on sealed rows since the last check."""
        return [self._faults.popleft() for _ in range(len(self._faults))]

    def patches(self):
        make_split, make_run, grow = Split.__init__, Run.__init__, Lab.grow

        def watch_split(split, *arguments, **named):
            make_split(split, *arguments, **named)
            self._remember(split)

        def watch_run(run, builder, train, *arguments):
            make_run(run, builder, train, *arguments)
            self._check_new(train)

        def watch_lab(lab, experiment, *arguments):
            split, is_first = lab.fork().split(experiment), True
            for progress in grow(lab, experiment, *arguments):
                for fit in progress.fits.values() if is_first else ():
                    self._note("from the lab", _overlap(fit.train, split))
                is_first = False
                yield progress

        watched = (Split, "__init__", watch_split), (Run, "__init__", watch_run), (Lab, "grow", watch_lab)
        return [mock.patch.object(*each) for each in watched]

    def _remember(self, split):
        if split.truth:
            if not any(columns is split.test.columns for columns, _ in list(self._samples)):
                self._samples.append((split.test.columns, np.sort(_marks(split.test))))
            return
        if (key := id(split.schema)) not in self._rows:
            self._rows[key] = set()
            weakref.finalize(split.schema, self._rows.pop, key)
        self._rows[key].update(split.test.row_numbers.tolist())

    def _check_new(self, train):
        if (rows := self._rows.get(id(train.schema))) is not None:
            how, count = "by row number", len(rows.intersection(train.row_numbers.tolist()))
        else:
            marks = _marks(train)
            how, count = "by value", sum(_count_among(marks, sealed) for _, sealed in list(self._samples))
        # A model for new rows learns from every row, and is never scored.
        if count and any(frame.f_code is refit.__code__ for frame, _ in traceback.walk_stack(None)):
            how, count = "refitted for new rows", 0
        self._note(how, count)

    def _note(self, how, count):
        self._checked[how] += 1
        if count:
            callers = " < ".join(frame.f_code.co_name for frame, _ in traceback.walk_stack(None))
            self._faults.append(f"{count} sealed rows have trained a judged model, in {callers}")


def _overlap(train, split):
    if split.truth:
        return _count_among(_marks(train), np.sort(_marks(split.test)))
    return int(np.isin(train.row_numbers, split.test.row_numbers).sum())


def _marks(cases):
    """A number that tells simulated cases apart."""
    with np.errstate(all="ignore"):
        return cases.columns[0] + np.pi * cases.columns[-1]


def _count_among(marks, ordered):
    return int((ordered.searchsorted(marks, "right") > ordered.searchsorted(marks)).sum())
