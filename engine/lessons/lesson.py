"""What a lesson is, once it has been read."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from msgspec import structs

from engine.common.errors import InputError
from engine.common.progress import Progress, ignore_progress
from engine.ensembles.ensemble import Ensemble
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.choosing.tuning import search_settings
from engine.experiment import Experiment
from engine.lab import Lab
from engine.lessons.expressions import Claim, Template
from engine.lessons.file_format import LessonTexts
from engine.view_state import ViewState


@dataclass(frozen=True)
class StepSetup(ViewState):
    opens_test: bool = False

    @property
    def live_models(self) -> dict[str, Ensemble]:
        return models_by_name(self.experiment) | {"tree": self.experiment.single_tree}

    @property
    def settings(self) -> dict[str, Any]:
        """With the default loss and metric named, since naming them is no change."""
        return self.experiment.settings | self.experiment.values_in_effect(None)

    def with_seed(self, seed: int) -> Self:
        experiment = self.experiment.changed(seed=seed)
        return replace(self, experiment=experiment, pins=pins_on(experiment, self.pins))


@dataclass(frozen=True)
class Step:
    setup: StepSetup
    say: Template  # what is set up, and where to look
    result: Template  # only ever shown while every claim holds
    claims: tuple[Claim, ...]
    look: tuple[str, ...]  # accessible names
    controls: tuple[str, ...]
    wants_tuning: bool = False  # then `tuned` gives the step to show

    def tuned(self, lab: Lab, progress: Progress = ignore_progress) -> Self:
        """The search depends on the seed and takes a while, so it waits until the step is reached."""
        if not self.wants_tuning:
            return self
        for search in search_settings(lab, self.setup.experiment):
            progress(search.progress)
        setup = replace(self.setup, experiment=self.setup.experiment.changed(**search.changes))
        return replace(self, setup=setup, wants_tuning=False)

    @property
    def names(self) -> tuple[str, ...]:
        """Every quantity that it needs."""
        claimed = (name for claim in self.claims for name in claim.names)
        return tuple(dict.fromkeys((*self.say.names, *self.result.names, *claimed)))


class Lesson(LessonTexts, frozen=True):
    name: str  # from its file
    steps: tuple[Step, ...]

    def with_seed(self, seed: int) -> Self:
        steps = tuple(replace(step, setup=step.setup.with_seed(seed)) for step in self.steps)
        return structs.replace(self, steps=steps, seed=seed)

    def with_step(self, at: int, step: Step) -> Self:
        return structs.replace(self, steps=(*self.steps[:at], step, *self.steps[at + 1 :]))

    def beside(self, work: Experiment) -> Self:
        """The lesson on another seed than the user's work, so that it draws none of their test cases."""
        return self.with_seed(self.seed ^ 1) if work.seed == self.seed else self


def models_by_name(experiment: Experiment) -> dict[str, Ensemble]:
    """A lesson calls a model by its key, or by its short name."""
    return {model.short_name or key: model for key, model in experiment.models.items()} | experiment.models


def pins_on(experiment: Experiment, pins: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    """The same models on the experiment's cases, so that they stay comparable. One that cannot move stays."""
    sampling, moved = asdict(experiment.sampling), []
    for pin in pins:
        with suppress(InputError):
            pin = replace(pin, experiment=pin.experiment.with_source(experiment.source).changed(**sampling))
        moved.append(pin)
    return tuple(moved)
