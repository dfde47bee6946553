"""From a TOML file to a Lesson. Nothing in the file is run, and nothing that it names is opened."""

import re
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import asdict

from engine.common.errors import InputError
from engine.display.options import BIAS_VARIANCE_SAMPLES
from engine.evidence.choosing.candidates import live_candidates
from engine.experiment import Experiment
from engine.lessons import quantities
from engine.lessons.claims import Claim, parse_claim
from engine.lessons.file_format import MOST_BYTES, WrittenLesson, WrittenStep, at, decode_lesson, one_of
from engine.lessons.lesson import Lesson, Step, StepSetup
from engine.lessons.setups import read_setup
from engine.lessons.template import Template
from engine.settings import SETTINGS

MOST_WORK = 10**9
_Naming = TypeVar("_Naming", Template, Claim)


def read_lesson(path: Path) -> Lesson:
    try:
        if not path.is_file():
            raise InputError(f"Cannot read {path}: there is no such file.")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    return parse_lesson(content, path.name)


def parse_lesson(content: bytes, file_name: str) -> Lesson:
    with at(file_name):
        written = decode_lesson(content)
        _check_texts(written)
        name = re.sub(r"^\d+-", "", Path(file_name).stem)
        values: dict[str, Any] = asdict(written) | {"steps": _steps(written)}
        return Lesson(name=name, **values)


def _check_texts(lesson: WrittenLesson) -> None:
    if len(lesson.guesses) < 2 or sum(guess.is_right for guess in lesson.guesses) != 1:
        raise InputError("guess: expected two to five, of which exactly one has right = true.")
    texts = {"answer": lesson.answer, "holds": lesson.holds, "try": lesson.to_try}
    texts |= {f"guess {number}: feedback": guess.feedback for number, guess in enumerate(lesson.guesses, 1)}
    for place, text in texts.items():
        with at(place):
            if Template(text).names:
                raise InputError("placeholders belong in a step's say or result.")


def _steps(lesson: WrittenLesson) -> tuple[Step, ...]:
    steps, setup = list[Step](), StepSetup(Experiment(seed=lesson.seed))
    for number, written in enumerate(lesson.steps, 1):
        with at(f"step {number}"):
            setup = read_setup(written, setup)
            steps.append(_step(written, setup, steps[-1].controls if steps else ()))
            if sum(map(_work, steps)) > MOST_WORK:
                raise InputError(
                    "this is too much work for a lesson. Use fewer cases, rounds, pins or samples."
                )
    if not any(step.claims for step in steps):
        raise InputError("step: expected at least one with a result and an expect, which can be checked.")
    return tuple(steps)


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
    return Step(setup, say, result, claims, written.look, controls)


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
    refits = BIAS_VARIANCE_SAMPLES.value_in(setup.options) if is_study else 1
    return int(experiment.train_size + experiment.validation_size) * trees * refits
