"""Reading what a step sets up. A step starts from the scene of the one before."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from engine.common.errors import InputError
from engine.data.bundled import BUNDLED
from engine.data.by_hand import EXAMPLES
from engine.data.previews import named_source
from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from engine.evidence.choosing.candidates import MOST_PINS, Candidate
from engine.evidence.scorecards.sheets import PRESETS
from engine.experiment import SETTINGS, Experiment
from engine.lessons.bench import MODELS
from engine.lessons.fields import Fields, expected, flag, line, one_of, several, share, whole
from engine.lessons.lesson import Scene, pins_on

SCENE_KEYS = ("data", "set", "tab", "options", "position", "pins", "open_test")
TABS = ("compare", "rounds", "tuning", "bias_variance", "evidence", "data")
CEILINGS = {"train_size": 5_000, "validation_size": 5_000, "iterations": 3_000, "forest_size": 1_000}
_SETTABLE = [name for name in SETTINGS if name != "seed"]
_READ_OPTIONS = (
    "rounds_epsilon",
    "bias_variance_samples",
    "evidence_scorecard",
    "evidence_scorecard_task",
    "evidence_scorecard_threshold",
)


def _choice(*names: str) -> Callable[[Any], str]:
    return partial(one_of, "choice", names)


def _count(counts: tuple[int, ...], value: Any) -> int:
    if type(value) is not int or value not in counts:
        raise InputError(f"expected one of {', '.join(map(str, counts))}.")
    return value


def _typed(value: Any) -> str:
    """A number as someone would type it."""
    if type(value) is float or (type(value) is int and abs(value) < 10**15):
        return str(value)
    if not isinstance(value, str):
        raise expected("a number of ordinary size, or a word in quotes", value)
    return line(value)


def _sheet(value: Any) -> str | list[list[str]]:
    if isinstance(value, str):
        return one_of("worked example", PRESETS, value)
    return [list(cells) for cells in several(partial(several, _typed, 4), 50, value)]


# Only these can be set, so that a lesson cannot reach into anything else that a window remembers.
OPTIONS: dict[str, Callable[[Any], Any]] = {
    "log_rounds": flag,
    "validation_points": flag,
    "map_features": lambda value: list(several(line, 2, value)),
    "rounds_model": _choice(*MODELS.values()),
    "rounds_page": _choice("tree", "case", "loss", "alpha", "stump", "bag", "margins"),
    "rounds_enlarged": flag,
    "rounds_case": partial(whole, 0, 10**6),
    "rounds_epsilon": share,
    "tuning_page": _choice("boosting", "forest", "size"),
    "tuning_booster": _choice("gradient_boosting", "adaboost"),
    "tuning_rounds": partial(_count, (100, 300, 1_000)),
    "tuning_rate_times_rounds": flag,
    "bias_variance_page": _choice("parts", "correlation"),
    "bias_variance_samples": partial(_count, (10, 20, 50)),
    "evidence_page": _choice("candidates", "threshold", "stability", "scorecard"),
    "evidence_candidate": line,
    "evidence_threshold": share,
    "evidence_scorecard": _sheet,
    "evidence_scorecard_candidate": line,
    "evidence_scorecard_threshold": share,
    "data_page": _choice("columns", "rows", "models"),
}


def read_scene(step: Fields, before: Scene) -> Scene:
    experiment = step.get("data", partial(_with_data, before.experiment), before.experiment)
    experiment = step.get("set", partial(_with_settings, experiment), experiment)
    options = {**before.options, **step.get("options", _options, {})}
    options["tab"] = step.get("tab", partial(one_of, "tab", TABS), options.get("tab", "compare"))
    kept = () if "data" in step.table else pins_on(experiment, before.pins)
    pins = step.get("pins", partial(_pins, experiment), kept)
    position = step.get("position", partial(whole, 0, experiment.longest), None)
    opens_test = step.get("open_test", flag, False)
    if opens_test and not isinstance(experiment.source, Simulated):
        raise InputError("open_test: expected simulated data, since a table has only one test part to spend.")
    return Scene(experiment, position, options, pins, opens_test)


def _with_data(experiment: Experiment, value: Any) -> Experiment:
    name = one_of("built-in data set", [*PROBLEMS, *BUNDLED, *EXAMPLES], value)
    return experiment.with_source(named_source(name))


def _with_settings(experiment: Experiment, value: Any) -> Experiment:
    given = Fields(value, _SETTABLE, "setting")
    return experiment.changed(**{name: given.need(name, partial(_setting, name)) for name in given.table})


def _setting(name: str, value: Any) -> Any:
    parsed: Any = SETTINGS[name].parse(_typed(value))
    if name in CEILINGS and parsed > CEILINGS[name]:
        raise InputError(f"expected at most {CEILINGS[name]:,} in a lesson.")
    return parsed


def _options(value: Any) -> dict[str, Any]:
    given = Fields(value, OPTIONS, "option")
    return {name: given.need(name, OPTIONS[name]) for name in given.table}


def _pins(experiment: Experiment, value: Any) -> tuple[Candidate, ...]:
    pins: list[Candidate] = []
    for own, key in several(partial(_pinned, experiment), MOST_PINS - len(MODELS), value):
        pins.append(Candidate(own, key, own.models[key].member_count, f"pin {len(pins) + 1}"))
        if any(pins[-1].is_same_fit(other) for other in pins[:-1]):
            raise InputError(f"{pins[-1].name} is the same model as an earlier one.")
    return tuple(pins)


def _pinned(experiment: Experiment, value: Any) -> tuple[Experiment, str]:
    given = Fields(value, ["model", *_SETTABLE], "setting")
    suitable = [name for name, key in MODELS.items() if key in experiment.models]
    key = MODELS[given.need("model", partial(one_of, "model for this data", suitable))]
    own = [setting.name for setting in experiment.models[key].field_settings.values()]
    settings = {name: value for name, value in given.table.items() if name != "model"}
    Fields(settings, [*own, "model_draw"], "setting of this model")
    return _with_settings(experiment, settings), key


def readable_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a window's options that readings depend on, without any that is unset."""
    return {name: value for name in _READ_OPTIONS if (value := options.get(name)) is not None}
