"""Candidates made ready to be scored: each with its own columns of the present cases, and its last round."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from engine.common.cache import CACHE
from engine.common.errors import InputError
from engine.common.progress import returned
from engine.data.source import Source, Split
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.candidates import Candidate, Ledger, live_candidates
from engine.evidence.choosing.early_stopping import Ending, ending_of, find_stops
from engine.experiment import Experiment


@dataclass(frozen=True, eq=False)
class Contender:
    candidate: Candidate
    experiment: Experiment  # the candidate's, with the present metric, costs and positive class
    split: Split
    ending: Ending

    @property
    def count(self) -> int:
        """How many members are judged."""
        return self.ending.count_at(self.candidate.count)

    @property
    def model(self) -> Ensemble:
        return self.candidate.model.with_count(max(1, self.count))

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for one fit, however its rounds were chosen."""
        return self.model, self.count, self.split.schema.features


@dataclass(frozen=True, eq=False)
class _OtherColumns:
    source: Source
    split: Split

    @property
    def footprint(self) -> int:
        return sum(part.columns.nbytes for part in (self.split.train, self.split.validation, self.split.test))


def comparable(experiment: Experiment, ledger: Ledger, position: int | None = None) -> list[Candidate]:
    """The pins that got the experiment's cases, then the live models that are not among them."""
    unpinned = [live for live in live_candidates(experiment, position) if ledger.find(live) is None]
    return ledger.pins_for(experiment) + unpinned


def resolve(
    experiment: Experiment, split: Split, candidates: Iterable[Candidate]
) -> Generator[float, None, list[Contender]]:
    """Yields while it finds their stops. A pin whose columns cannot be used is left out."""
    contenders = []
    for candidate in candidates:
        if cases := _cases_for(candidate, experiment, split):
            pinned, key = candidate.experiment, candidate.key
            if pinned != experiment:
                pinned = Experiment(cases.source, **pinned.settings | experiment.scoring)
            stopping = {key: pinned.models[key]} if candidate.stops_early else {}
            stops = yield from find_stops(pinned, cases.split, stopping)
            contenders.append(Contender(candidate, pinned, cases.split, ending_of(pinned, key, stops)))
    return contenders


def distinct(contenders: Sequence[Contender]) -> list[Contender]:
    """The first of each fit. A model that met itself as a rival could never be clearly ahead."""
    firsts: dict[object, Contender] = {}
    for contender in contenders:
        firsts.setdefault(contender.identity, contender)
    return list(firsts.values())


def live_endings(experiment: Experiment) -> dict[str, Ending]:
    """It waits for the stops. Without early stopping it needs no data."""
    stops = {}
    if models := experiment.models_stopping_early:
        stops = returned(find_stops(experiment, experiment.source.split(experiment.sampling), models))
    return {key: ending_of(experiment, key, stops) for key in experiment.models}


def _cases_for(candidate: Candidate, experiment: Experiment, split: Split) -> _OtherColumns | None:
    if candidate.shares_data(experiment):
        return _OtherColumns(experiment.source, split)

    def make() -> _OtherColumns:
        table: Any = experiment.source
        source = replace(table, uses=candidate.columns)
        return _OtherColumns(source, source.split(experiment.sampling))

    with suppress(InputError):
        return CACHE.get(split, (_OtherColumns, candidate.columns), make)
    return None
