"""Models set aside for comparison, and the record of which test cases have been seen."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from typing import Self

from engine.common.errors import InputError
from engine.common.wording import counted
from engine.data.source import Sampling, Source
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.sealing import SealedCases
from engine.experiment import Experiment
from engine.settings import SETTINGS

MOST_PINS = 24
_NAMES = [f"pin {number}" for number in range(1, MOST_PINS + 1)]
_DRAWS = {"train_draw": "training sample", "validation_draw": "validation sample"}


def data_of(experiment: Experiment) -> tuple[Source, Sampling]:
    """Equal for experiments whose models get the same cases."""
    return experiment.source, experiment.effective_sampling


def _cases_of(experiment: Experiment) -> tuple[object, Sampling]:
    """Like `data_of`, but without the positive class, which moves no row and changes no fit."""
    source, sampling = data_of(experiment)
    if not (is_dataclass(source) and hasattr(source, "positive_class")):
        return source, sampling
    names = [field.name for field in fields(source) if field.compare and field.name != "positive_class"]
    return [getattr(source, name) for name in names], sampling


@dataclass(frozen=True)
class Candidate:
    """The first `count` members of one of an experiment's models."""

    experiment: Experiment
    key: str
    count: int
    name: str = ""  # "pin 1", once it is pinned

    def __post_init__(self) -> None:
        if self.key not in self.experiment.pinnable_models:
            raise InputError(f"There is no model {self.key!r} for {self.experiment.source.title}.")
        if self.count != 0:
            self.experiment.pinnable_models[self.key].with_count(self.count)

    @property
    def model(self) -> Ensemble:
        return self.experiment.pinnable_models[self.key].with_count(max(1, self.count))

    @property
    def recipe(self) -> tuple[Ensemble, int]:
        """On the same cases, equal recipes give equal fits."""
        return self.model, self.count

    @property
    def title(self) -> str:
        return self.model.title + f" ({self.name})" * bool(self.name)

    @property
    def settings(self) -> str:
        """Its size, and the settings that are not the defaults. It needs no data."""
        model = self.model
        changed = [
            f"{(setting.short_label or setting.label).lower()} {setting.show(getattr(model, name))}"
            for name, setting in model.field_settings.items()
            if name not in (model.size_field, "seed") and getattr(model, name) != setting.default
        ]
        return ", ".join([counted(self.count, model.member_name), *changed])

    def shares_data(self, experiment: Experiment) -> bool:
        return _cases_of(self.experiment) == _cases_of(experiment)

    def is_same_fit(self, other: "Candidate") -> bool:
        return self.recipe == other.recipe and self.shares_data(other.experiment)

    def how_data_differs(self, experiment: Experiment) -> str:
        (cases, sampling), (other_cases, other_sampling) = _cases_of(self.experiment), _cases_of(experiment)
        if cases != other_cases:
            title = self.experiment.source.title
            return title + ", with other cases, columns or split" * (title == experiment.source.title)
        return ", ".join(
            f"another {_DRAWS[name]}"
            if name in _DRAWS
            else f"{SETTINGS[name].label.lower()} {SETTINGS[name].show(value)}"
            for name, value in asdict(sampling).items()
            if value != getattr(other_sampling, name)
        )

    def restored(self, present: Experiment) -> Experiment:
        """An experiment in which this model is live. On the same data, the other settings stay as they are."""
        model, pinned = self.model, self.experiment
        values = {setting.name: getattr(model, name) for name, setting in model.field_settings.items()}
        values |= {"seed": pinned.seed, "model_draw": pinned.model_draw}
        if self.shares_data(present):
            return present.changed(**values)
        return pinned.changed(**values, metric=present.with_source(pinned.source).metric)


def live_candidates(experiment: Experiment, position: int | None = None) -> list[Candidate]:
    """The experiment's models as they stand at a place on the timeline; None is its end."""
    position = experiment.longest if position is None else position
    return [
        Candidate(experiment, key, min(position, model.member_count))
        for key, model in experiment.models.items()
    ]


@dataclass(frozen=True)
class Opening:
    """One look at a test set."""

    candidate: Candidate
    cases: SealedCases


@dataclass(frozen=True)
class Ledger:
    """The pinned candidates, and every look at a test set in the order taken. Looks are never forgotten."""

    pins: tuple[Candidate, ...] = ()
    openings: tuple[Opening, ...] = ()

    def find(self, candidate: Candidate) -> Candidate | None:
        """The pin that is the same fit."""
        return next((pin for pin in self.pins if pin.is_same_fit(candidate)), None)

    def pins_for(self, experiment: Experiment) -> list[Candidate]:
        """Those that got its cases, and so can be ranked with its models."""
        return [pin for pin in self.pins if pin.shares_data(experiment)]

    def with_pins(self, candidates: Iterable[Candidate]) -> Self:
        """A fit is only pinned once. It keeps its name if it has one that is free."""
        ledger = self
        for candidate in candidates:
            if ledger.find(candidate) is None:
                pins = (*ledger.pins, replace(candidate, name=ledger._free_name(candidate.name)))
                ledger = replace(ledger, pins=tuple(sorted(pins, key=lambda pin: (len(pin.name), pin.name))))
        return ledger

    def without(self, candidates: Iterable[Candidate]) -> Self:
        gone = [self.find(candidate) for candidate in candidates]
        return replace(self, pins=tuple(pin for pin in self.pins if pin not in gone))

    def with_opening(self, candidate: Candidate, cases: SealedCases) -> Self:
        """The candidate is pinned too, so that its test score stays on show."""
        if not cases.count:
            raise InputError("This split has no test set.")
        ledger = self.with_pins([candidate])
        if self.opening_for(candidate):
            return ledger
        return replace(ledger, openings=(*self.openings, Opening(ledger.find(candidate) or candidate, cases)))

    def opening_for(self, candidate: Candidate) -> Opening | None:
        return next((opening for opening in self.openings if opening.candidate.is_same_fit(candidate)), None)

    def looks_at(self, cases: SealedCases) -> tuple[Opening, ...]:
        """The openings that showed any of these cases."""
        return tuple(opening for opening in self.openings if cases.seen_in([opening.cases]))

    def _free_name(self, wanted: str) -> str:
        taken = {pin.name for pin in self.pins}
        if wanted and wanted not in taken:
            return wanted
        # A name in the record of openings is the last to be given to another fit.
        recorded = {opening.candidate.name for opening in self.openings}
        if free := [name for name in _NAMES if name not in taken]:
            return min(free, key=lambda name: name in recorded)
        raise InputError(f"At most {MOST_PINS} candidates can be pinned. Remove one on the Evidence tab.")
