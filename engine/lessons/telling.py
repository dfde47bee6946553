"""A step's words, with the numbers of the experiment as it now stands."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.experiment import SETTINGS, Experiment
from engine.lessons import readings
from engine.lessons.bench import Bench
from engine.lessons.claims import Claim
from engine.lessons.lesson import Scene, Step

_DRAWS = ("train_draw", "validation_draw", "model_draw")


@dataclass(frozen=True)
class Telling:
    say: str  # empty on other data
    result: str  # empty unless it is true of the present numbers
    note: str  # why there is no result
    values: Mapping[str, readings.Value]
    failed: tuple[Claim, ...]

    @property
    def numbers(self) -> list[readings.Value]:
        """What stands in for a result that cannot be told."""
        return [own for name, own in self.values.items() if "." in name] if self.note else []


def tell(step: Step, bench: Bench) -> Telling:
    """The author only vouches for a result under the step's own controls, and while its claims hold."""
    values = {name: readings.find(name, step.scene)(bench) for name in step.names}
    numbers, shown = (
        {name: getattr(own, part) for name, own in values.items()} for part in ("number", "shown")
    )
    failed = tuple(claim for claim in step.claims if not claim.holds(numbers))
    planned, present = step.scene.experiment, bench.experiment
    say, note = step.say.filled(shown), ""
    if planned.source != present.source:
        say, note = "", "This step was written for other data. Its numbers here:"
    elif failed or any(values[name].why_missing for name in step.result.names):
        note = "The step's result does not hold here. The numbers now:"
    elif step.claims and not _is_foreseen(step, bench.scene):
        note = "You have gone beyond this step's own controls. The numbers now:"
    return Telling(say, "" if note else step.result.filled(shown), note, values, failed)


def _is_foreseen(step: Step, present: Scene) -> bool:
    changes = _changes(step.scene.experiment, present.experiment)
    return set(changes) <= {*step.controls, *_DRAWS} and _has_pins(present, step.scene)


def _has_pins(present: Scene, planned: Scene) -> bool:
    """Whether each of the step's pins is still the model that it was."""
    recipes = {pin.name: pin.recipe for pin in present.pins}
    return all(recipes.get(pin.name) == pin.recipe for pin in planned.pins)


def _changes(planned: Experiment, present: Experiment) -> list[str]:
    """The settings that differ. Naming the default loss or metric is no change."""
    before, after = (
        own.changed(loss=own.chosen_loss.name, metric=own.chosen_metric.name) for own in (planned, present)
    )
    return [name for name in SETTINGS if getattr(before, name) != getattr(after, name)]
