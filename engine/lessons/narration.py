"""A step's words, with the numbers of the experiment as it now stands."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.lessons import quantities
from engine.lessons.expressions import Claim, names_in, total
from engine.lessons.fits import StepFits
from engine.lessons.lesson import Step, StepSetup
from engine.settings import SETTINGS, Redraw


@dataclass(frozen=True)
class Narration:
    say: str  # empty on other data
    result: str  # empty unless it is true of the present numbers
    note: str  # why there is no result
    values: Mapping[str, quantities.QuantityValue]
    failed: tuple[Claim, ...]

    @property
    def numbers(self) -> list[quantities.QuantityValue]:
        """What stands in for a result that cannot be told."""
        return [value for name, value in self.values.items() if "." in name] if self.note else []


def narrate(step: Step, fits: StepFits) -> Narration:
    """The author only vouches for a result under the step's own controls, and while its claims hold."""
    values = {name: quantities.find(name, step.setup)(fits) for name in step.names}
    numbers = {name: value.number for name, value in values.items()}
    gaps = step.say.gaps | step.result.gaps
    shown = {gap: values[names_in(terms)[0]].show(total(terms, numbers)) for gap, terms in gaps.items()}
    shown |= {name: value.shown for name, value in values.items()}
    failed = tuple(claim for claim in step.claims if not claim.holds(numbers))
    planned, present = step.setup.experiment, fits.experiment
    say, note = step.say.filled(shown), ""
    if planned.source != present.source:
        say, note = "", "This step was written for other data. Its numbers here:"
    elif failed or any(values[name].why_missing for name in step.result.names):
        note = "The step's result does not hold here. The numbers now:"
    elif step.claims and not _is_foreseen(step, fits.setup):
        note = "You have gone beyond this step's own controls. The numbers now:"
    return Narration(say, "" if note else step.result.filled(shown), note, values, failed)


def _is_foreseen(step: Step, present: StepSetup) -> bool:
    """Whether only the step's controls and redraws were used, and each of its pins is still the model that it was."""
    before, after = step.setup.settings, present.settings
    fixed = {name for name, setting in SETTINGS.items() if not isinstance(setting, Redraw)} - {*step.controls}
    recipes = {pin.name: pin.recipe for pin in present.pins}
    has_pins = all(recipes.get(pin.name) == pin.recipe for pin in step.setup.pins)
    return has_pins and all(before[name] == after[name] for name in fixed)
