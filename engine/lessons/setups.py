"""Reading what a step sets up. A step starts from the set-up of the one before."""

from collections.abc import Collection, Mapping
from typing import Any

from engine.common.errors import InputError
from engine.data.bundled import BUNDLED
from engine.data.by_hand import EXAMPLES
from engine.data.previews import named_source
from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from engine.display import options
from engine.ensembles import MODELS
from engine.evidence.choosing.candidates import MOST_PINS, Candidate
from engine.evidence.scorecards.sheets import PRESETS
from engine.experiment import Experiment
from engine.lessons.file_format import WrittenStep, at, one_of
from engine.lessons.lesson import StepSetup, models_by_name, pins_on
from engine.settings import SETTINGS

_MOST_ROWS, _MOST_COLUMNS = 50, 4  # of a scorecard
_CEILINGS = {
    "train_size": 5_000,
    "validation_size": 5_000,
    "iterations": 3_000,
    "forest_size": 1_000,
    options.TUNING_ROUNDS.name: 1_000,
    options.BIAS_VARIANCE_SAMPLES.name: 50,
}


def read_setup(step: WrittenStep, before: StepSetup) -> StepSetup:
    experiment = before.experiment
    if step.data:
        with at("data"):
            name = one_of("built-in data set", [*PROBLEMS, *BUNDLED, *EXAMPLES], step.data)
            experiment = experiment.with_source(named_source(name))
    with at("set"):
        experiment = _with_settings(experiment, step.settings, SETTINGS, "setting")
    with at("options"):
        shown = {**before.options, **{name: _option(name, value) for name, value in step.options.items()}}
    with at("tab"):
        tabs = [tab for tab in options.TAB.labels if tab != "lessons"]
        shown["tab"] = one_of("tab", tabs, step.tab or options.TAB.value_in(shown))
    with at("pins"):
        kept = () if step.data else pins_on(experiment, before.pins)
        pins = kept if step.pins is None else _pins(experiment, step.pins)
    if not 0 <= (step.position or 0) <= experiment.longest:
        raise InputError(f"position: expected a whole number from 0 to {experiment.longest:,}.")
    if step.open_test and not isinstance(experiment.source, Simulated):
        raise InputError("open_test: expected simulated data, since a table has only one test set to spend.")
    return StepSetup(experiment, step.position, shown, pins, step.open_test)


def _with_settings(
    experiment: Experiment, given: Mapping[str, Any], allowed: Collection[str], kind: str
) -> Experiment:
    values = {}
    for name, value in given.items():
        with at(one_of(kind, [other for other in allowed if other != "seed"], name)):
            values[name] = _capped(name, SETTINGS[name].parse(str(value)[:200]))
    return experiment.changed(**values)


def _option(name: str, value: Any) -> Any:
    # Only these can be set, so that a lesson cannot reach into anything else that a window remembers.
    allowed = [other for other, option in options.OPTIONS.items() if option.in_lessons]
    with at(one_of("option", allowed, name)):
        checked = _capped(name, options.OPTIONS[name].check(value))
        return _sheet(checked) if name == options.SCORECARD.name else checked


def _capped(name: str, value: Any) -> Any:
    if name in _CEILINGS and value > _CEILINGS[name]:
        raise InputError(f"expected at most {_CEILINGS[name]:,} in a lesson.")
    return value


def _sheet(sheet: str | list[list[Any]]) -> str | list[list[str]]:
    if isinstance(sheet, str):
        return one_of("worked example", PRESETS, sheet)
    if len(sheet) > _MOST_ROWS or any(len(row) > _MOST_COLUMNS for row in sheet):
        raise InputError(f"expected at most {_MOST_ROWS} rows of {_MOST_COLUMNS} cells.")
    return [list(map(str, row)) for row in sheet]


def _pins(experiment: Experiment, written: list[dict[str, Any]]) -> tuple[Candidate, ...]:
    if len(written) > (most := MOST_PINS - len(MODELS)):
        raise InputError(f"expected at most {most}, not {len(written):,}.")
    pins: list[Candidate] = []
    models = models_by_name(experiment)
    for number, settings in enumerate(written, 1):
        with at("model"):
            model = models[one_of("model for this data", models, str(settings.pop("model", "")))]
        allowed = [*(setting.name for setting in model.field_settings.values()), "model_draw"]
        changed = _with_settings(experiment, settings, allowed, "setting of this model")
        pin = Candidate(changed, model.key, changed.models[model.key].member_count, f"pin {number}")
        if any(map(pin.is_same_fit, pins)):
            raise InputError(f"{pin.name} is the same model as an earlier one.")
        pins.append(pin)
    return tuple(pins)
