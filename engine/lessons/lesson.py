"""What a lesson is, once it has been read."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from engine.common.errors import InputError
from engine.data.editing import unedited
from engine.data.simulated import Simulated
from engine.data.source import Sampling
from engine.evidence.choosing.candidates import Candidate
from engine.experiment import Experiment
from engine.lessons.claims import Claim
from engine.lessons.text import Text


@dataclass(frozen=True)
class Scene:
    """All that a step puts on show. While it is on show, the user can change any of it."""

    experiment: Experiment
    position: int | None = None  # None is the timeline's end
    options: Mapping[str, Any] = field(default_factory=dict)  # "tab" among them
    pins: tuple[Candidate, ...] = ()
    opens_test: bool = False

    def with_seed(self, seed: int) -> Self:
        experiment = self.experiment.changed(seed=seed)
        return replace(self, experiment=experiment, pins=pins_on(experiment, self.pins))


@dataclass(frozen=True)
class Step:
    scene: Scene
    say: Text  # what is set up, and where to look
    result: Text  # only ever shown while every claim holds
    claims: tuple[Claim, ...]
    look: tuple[str, ...]  # accessible names
    controls: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """Every reading that it needs."""
        claimed = (name for claim in self.claims for name in claim.names)
        return tuple(dict.fromkeys((*self.say.names, *self.result.names, *claimed)))


@dataclass(frozen=True)
class Guess:
    text: str
    feedback: str
    is_right: bool


@dataclass(frozen=True)
class Lesson:
    name: str  # from its file
    title: str
    claim: str
    question: str
    guesses: tuple[Guess, ...]
    steps: tuple[Step, ...]
    answer: str
    holds: str
    to_try: str
    seed: int

    def with_seed(self, seed: int) -> Self:
        steps = tuple(replace(step, scene=step.scene.with_seed(seed)) for step in self.steps)
        return replace(self, steps=steps, seed=seed)

    def beside(self, own: Experiment) -> Self:
        """The lesson on a seed that shows none of the test cases of the user's own experiment.

        A table keeps the user's seed, which seals the same rows. Simulated data needs another, which draws new ones.
        """
        source = unedited(own.source)
        titles = {step.scene.experiment.source.title for step in self.steps}
        if not isinstance(source, Simulated) and source.title in titles:
            return self.with_seed(own.seed)
        return self.with_seed(self.seed ^ 1) if own.seed == self.seed else self


def pins_on(experiment: Experiment, pins: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    """The same models on the experiment's cases, so that they stay comparable. One that cannot move stays."""
    sampling = {own.name: getattr(experiment, own.name) for own in fields(Sampling)}

    def moved(pin: Candidate) -> Candidate:
        with suppress(InputError):
            return replace(pin, experiment=pin.experiment.with_source(experiment.source).changed(**sampling))
        return pin

    return tuple(map(moved, pins))
