"""From a TOML file to a Lesson. Nothing in the file is run, and nothing that it names is opened."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import asdict

from engine.common.errors import InputError
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.by_hand import EXAMPLES, PENCIL_SETTINGS, example_name
from engine.data.editing import as_table
from engine.data.previews import named_source
from engine.data.problems import PROBLEMS
from engine.data.simulated import Simulated
from engine.data.source import Source
from engine.display import options
from engine.ensembles import MODELS
from engine.evidence.choosing.candidates import MOST_PINS, Candidate, live_candidates
from engine.evidence.choosing.training_scores import FOLDS
from engine.evidence.choosing.tuning import TRIALS
from engine.evidence.scorecards.sheets import PRESETS
from engine.experiment import Experiment, default_on
from engine.lessons import quantities
from engine.lessons.expressions import Claim, Template, parse_claim
from engine.lessons.file_format import MOST_BYTES, WrittenLesson, WrittenStep, at, decode, one_of
from engine.lessons.lesson import Lesson, Step, StepSetup, models_by_name, pins_on
from engine.settings import BOOSTING_FEATURES, SETTINGS

MOST_WORK = 10**9
_MOST_ROWS, _MOST_COLUMNS = 50, 4  # of a scorecard
_CEILINGS = {
    "train_size": 5_000,
    "validation_size": 5_000,
    "iterations": 3_000,
    "forest_size": 1_000,
    options.TUNING_ROUNDS.name: 1_000,
    options.BIAS_VARIANCE_SAMPLES.name: 50,
}
_BY_DATA = [setting for setting in SETTINGS.values() if setting.on_tables]
_Naming = TypeVar("_Naming", Template, Claim)


def read_lesson(path: Path) -> Lesson:
    return parse_lesson(read_file(path), path.name)


def read_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"Cannot read {path}: there is no such file.")
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def parse_lesson(content: bytes, file_name: str) -> Lesson:
    with at(file_name):
        written = decode(content, WrittenLesson)
        _check_texts(written)
        name = re.sub(r"^\d+-", "", Path(file_name).stem)
        values: dict[str, Any] = asdict(written) | {"steps": _steps(written)}
        return Lesson(name=name, **values)


def _check_texts(lesson: WrittenLesson) -> None:
    if len(lesson.guesses) < 2 or sum(guess.is_right for guess in lesson.guesses) != 1:
        raise InputError("guess: expected two to five, of which exactly one has right = true.")
    texts = {
        "answer": lesson.answer,
        "holds": lesson.holds,
        "try": lesson.to_try,
        "takeaway": lesson.takeaway,
    }
    texts |= {f"guess {number}: feedback": guess.feedback for number, guess in enumerate(lesson.guesses, 1)}
    for place, text in texts.items():
        with at(place):
            if Template(text).names:
                raise InputError("placeholders belong in a step's say or result.")


def _steps(lesson: WrittenLesson) -> tuple[Step, ...]:
    steps, setup = list[Step](), StepSetup(Experiment(seed=lesson.seed))
    for number, written in enumerate(lesson.steps, 1):
        with at(f"step {number}"):
            setup = _setup(written, setup)
            steps.append(_step(written, setup, steps[-1].controls if steps else ()))
            if sum(map(_work, steps)) > MOST_WORK:
                raise InputError(
                    "this is too much work for a lesson. Use fewer cases, rounds, pins or samples."
                )
    if not any(step.claims for step in steps):
        raise InputError("step: expected at least one with a result and an expect, which can be checked.")
    return tuple(steps)


def _setup(step: WrittenStep, before: StepSetup) -> StepSetup:
    """A step starts from the set-up of the one before."""
    experiment = before.experiment
    if step.data:
        with at("data"):
            name = one_of("built-in data set", [*PROBLEMS, *BUNDLED, *EXAMPLES], step.data)
            experiment = _on_data(experiment, named_source(name))
    if step.split:
        with at("split"):
            experiment = experiment.changed(source=_split_by(step.split, experiment.source))
    if step.table_defaults:
        defaults = {setting.name: default_on(setting, experiment.source) for setting in _BY_DATA}
        experiment = experiment.changed(**defaults)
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


def _on_data(experiment: Experiment, source: Source) -> Experiment:
    """A table's other defaults only come when a step asks, so that they never change what a lesson shows."""
    moved = experiment.with_source(source)
    carried = {setting.name: getattr(experiment, setting.name) for setting in _BY_DATA}
    if example_name(source):
        carried = {name: value for name, value in carried.items() if name not in PENCIL_SETTINGS}
    elif example_name(experiment.source) and experiment == experiment.changed(**PENCIL_SETTINGS):
        carried |= {name: SETTINGS[name].default for name in carried.keys() & PENCIL_SETTINGS.keys()}
    if (carried[BOOSTING_FEATURES.name] or 0) > source.feature_count:
        carried[BOOSTING_FEATURES.name] = None
    return moved.changed(**carried)


def _split_by(method: str, source: Source) -> Source:
    if as_table(source) is None:
        raise InputError("only a table's rows are split. Simulated cases are drawn afresh.")
    bundled = next(bundled_source(name) for name, title in BUNDLED.items() if title == source.title)
    allowed = dict.fromkeys(("random", bundled.method))
    return bundled.with_split("random") if one_of("split", allowed, method) == "random" else bundled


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
    for number, given in enumerate(written, 1):
        with at("model"):
            model = models[one_of("model for this data", models, str(given.pop("model", "")))]
        fields = model.field_settings.items()
        deciding = {setting.name: experiment.setting_for(model.key, name).name for name, setting in fields}
        allowed = [*deciding, *(setting.name for setting in model.unlinked_settings.values()), "model_draw"]
        settings = {deciding.get(name, name): value for name, value in given.items()}
        changed = _with_settings(experiment, settings, allowed, "setting of this model")
        pin = Candidate(changed, model.key, changed.models[model.key].member_count, f"pin {number}")
        if any(map(pin.is_same_fit, pins)):
            raise InputError(f"{pin.name} is the same model as an earlier one.")
        pins.append(pin)
    return tuple(pins)


def _step(written: WrittenStep, setup: StepSetup, controls: tuple[str, ...]) -> Step:
    if bool(written.result) != bool(written.expect):
        raise InputError("a result needs an expect that says when it is true, and an expect needs a result.")
    with at("say"):
        say = _with_known_names(Template(written.say), setup)
    with at("result"):
        result = _with_known_names(Template(written.result), setup)
    with at("expect"):
        claims = tuple(_with_known_names(parse_claim(text), setup) for text in written.expect)
    if written.controls is not None:
        with at("controls"):
            known = ["data", *(name for name in SETTINGS if name != "seed")]
            controls = tuple(one_of("control", known, name) for name in written.controls)
    return Step(setup, say, result, claims, written.look, controls, written.tune)


def _with_known_names(text: _Naming, setup: StepSetup) -> _Naming:
    for name in text.names:
        quantities.find(name, setup)
    return text


def _work(step: Step) -> int:
    """Roughly, cases times trees."""
    setup, experiment = step.setup, step.setup.experiment
    trees = sum(candidate.count for candidate in (*live_candidates(experiment), *setup.pins))
    is_study = setup.options["tab"] in ("bias_variance", "tuning") or any(
        name.startswith("trees.") or name.partition(".")[2] in quantities.LIVE for name in step.names
    )
    refits = options.BIAS_VARIANCE_SAMPLES.value_in(setup.options) if is_study else 1
    refits += TRIALS * FOLDS * step.wants_tuning + FOLDS * bool(experiment.stop_early)
    return int(experiment.train_size + experiment.validation_size) * trees * refits
