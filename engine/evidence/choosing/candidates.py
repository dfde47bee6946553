"""Models set aside for comparison, and the record of which test cases have been seen."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from engine.common.errors import InputError
from engine.common.wording import MOST_NAMED, counted, listed
from engine.data.editing import as_table
from engine.data.source import Sampling, Source
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.early_stopping import ending_of, stop_key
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
    """Like `data_of`, but without a table's choice of columns and of positive class, which move no row."""
    source, sampling = data_of(experiment)
    if (table := as_table(source)) is None:
        return source, sampling
    names = {field.name for field in fields(table) if field.compare} - {"positive_class", "uses"}
    return {name: getattr(table, name) for name in names}, sampling


@dataclass(frozen=True)
class Candidate:
    """The first `count` members of one of an experiment's models, or fewer if it stops early."""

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
    def stops_early(self) -> bool:
        return self.count > 0 and self.key in self.experiment.models_stopping_early

    @property
    def recipe(self) -> tuple[object, ...]:
        """On the same data, equal recipes give equal fits."""
        stop = stop_key(self.experiment, self.experiment.models[self.key]) if self.stops_early else ()
        return self.model, self.count, *stop

    @property
    def columns(self) -> Any:
        """The use of each column, if its data is a table."""
        return getattr(self.experiment.source, "uses", None)

    @property
    def title(self) -> str:
        title = self.model.title_on(self.experiment.source.feature_count)
        return title + f" ({self.name})" * bool(self.name)

    @property
    def settings(self) -> str:
        """Its size, and the settings that are not the defaults. It needs no data."""
        model = self.model
        changed = [
            f"{(setting.short_label or setting.label).lower()} {setting.show(getattr(model, name))}"
            for name, setting in model.field_settings.items()
            if name not in (model.size_field, "seed") and getattr(model, name) != setting.default
        ]
        return ", ".join(["up to " * self.stops_early + counted(self.count, model.member_name), *changed])

    def shares_cases(self, experiment: Experiment) -> bool:
        """Perhaps with other columns."""
        return _cases_of(self.experiment) == _cases_of(experiment)

    def shares_data(self, experiment: Experiment) -> bool:
        return self.shares_cases(experiment) and self.columns == getattr(experiment.source, "uses", None)

    def is_same_fit(self, other: "Candidate") -> bool:
        return self.recipe == other.recipe and self.shares_data(other.experiment)

    def how_columns_differ(self, experiment: Experiment) -> list[str]:
        """For one that shares the experiment's cases."""
        if self.shares_data(experiment):
            return []
        tables: Any = self.experiment.source, experiment.source
        roles, others = ({name: table.use(name).role for name in table.feature_names} for table in tables)
        differences = {
            "with": [name for name in roles if name not in others],
            "without": [name for name in others if name not in roles],
            "with another kind for": [name for name, role in roles.items() if others.get(name, role) != role],
        }
        return [
            f"{word} {listed(names) if len(names) <= MOST_NAMED else counted(len(names), 'column')}"
            for word, names in differences.items()
            if names
        ]

    def how_data_differs(self, experiment: Experiment) -> str:
        (cases, sampling), (other_cases, other_sampling) = _cases_of(self.experiment), _cases_of(experiment)
        if cases != other_cases or sampling == other_sampling:
            title = self.experiment.source.title
            mine, theirs = (getattr(each.source, "weighting", {}) for each in (self.experiment, experiment))
            if mine != theirs and title == experiment.source.title:
                roles = [f"the {role} {name}" for role, name in mine.items()]
                return f"{title}, with {listed(roles) if roles else 'no weight or exposure'}"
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
        pinned, picked = self.experiment, self.experiment.picked_round(self.key)
        # A stop depends on the rounds allowed, and a picked round needs no fewer.
        model = pinned.models[self.key] if self.stops_early or picked else self.model
        base = present
        if not self.shares_data(present):
            base = pinned.changed(metric=present.with_source(pinned.source).metric)
            if self.shares_cases(present):  # it was ranked under the present costs
                base = base.changed(**present.with_source(pinned.source).scoring)
        values = {"seed": pinned.seed, "model_draw": pinned.model_draw}
        for name in model.field_settings.keys() - values.keys():
            setting, unlinked = model.field_settings[name], model.unlinked_settings.get(name)
            if unlinked and any(getattr(either, unlinked.name) is not None for either in (pinned, base)):
                setting = unlinked
            values[setting.name] = getattr(model, name)
        if model.round_setting:
            values[model.round_setting.name] = picked and max(1, self.count)
            values |= {} if picked else {"stop_early": pinned.stop_early}
        return base.picked(self.key, pinned.picked_among(self.key), **values)

    @property
    def position(self) -> int | None:
        """Where the timeline must stand for the restored model to be this one. None is its end."""
        is_wound_back = self.stops_early and self.count < self.experiment.models[self.key].member_count
        return self.count if is_wound_back or not self.count else None


def live_candidates(experiment: Experiment, position: int | None = None) -> list[Candidate]:
    """The experiment's models as they stand at a place on the timeline; None is its end."""
    return [
        Candidate(experiment, key, ending_of(experiment, key, {}).count_at(position))
        for key in experiment.models
    ]


@dataclass(frozen=True)
class Opening:
    """One look at a test set."""

    candidate: Candidate
    cases: SealedCases
    is_scored: bool = True  # False if the cases were only predicted, among the rows of a new file


@dataclass(frozen=True)
class Ledger:
    """The pinned candidates, and every look at a test set in the order taken. Looks are never forgotten."""

    pins: tuple[Candidate, ...] = ()
    openings: tuple[Opening, ...] = ()
    lesson_seed: int | None = None  # cases that are simulated from it belong to the open lesson

    def find(self, candidate: Candidate) -> Candidate | None:
        """The pin that is the same fit."""
        return next((pin for pin in self.pins if pin.is_same_fit(candidate)), None)

    def pins_for(self, experiment: Experiment) -> list[Candidate]:
        """Those that got its cases, and so can be ranked with its models."""
        return [pin for pin in self.pins if pin.shares_cases(experiment)]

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

    def with_look(self, look: Opening) -> Self:
        """One that shows no score, and so only matters if some of its cases are new."""
        is_new = look.cases.seen_in(opening.cases for opening in self.openings) < look.cases.count
        return replace(self, openings=(*self.openings, look)) if is_new else self

    def opening_for(self, candidate: Candidate) -> Opening | None:
        scored = (opening for opening in self.openings if opening.is_scored)
        return next((opening for opening in scored if opening.candidate.is_same_fit(candidate)), None)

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
