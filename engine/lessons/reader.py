"""From a TOML file to a Lesson. Nothing in the file is run, and nothing that it names is opened."""

import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Any

from engine.common.errors import InputError
from engine.evidence.refitting.resampling import SAMPLES
from engine.experiment import SETTINGS, Experiment
from engine.lessons import readings
from engine.lessons.claims import Claim, parse_claim
from engine.lessons.fields import Fields, at, flag, line, one_of, several, text, whole
from engine.lessons.lesson import Guess, Lesson, Scene, Step
from engine.lessons.staging import SCENE_KEYS, read_scene
from engine.lessons.text import Text

MOST_BYTES, MOST_STEPS, MOST_WORK = 30_000, 12, 10**9
_LONGEST_ROW = 1_000  # tomllib's time and memory grow with the square of a dotted key's length
_SEED = 100
_KEYS = ("title", "claim", "question", "guess", "step", "answer", "holds", "try", "seed")
_STEP_KEYS = (*SCENE_KEYS, "say", "result", "expect", "look", "controls")
_CONTROLS = ("data", *(name for name in SETTINGS if name != "seed"))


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
        top = Fields(_tables(content), _KEYS)
        seed = top.get("seed", partial(whole, 0, 10**9), _SEED)
        return Lesson(
            name=re.sub(r"^\d+-", "", Path(file_name).stem),
            title=top.need("title", line),
            claim=top.need("claim", line),
            question=top.need("question", line),
            guesses=_guesses(top.need("guess", partial(several, lambda own: own, 5))),
            steps=_steps(top.need("step", partial(several, lambda own: own, MOST_STEPS)), seed),
            answer=top.need("answer", _fixed),
            holds=top.need("holds", _fixed),
            to_try=top.need("try", _fixed),
            seed=seed,
        )


def _tables(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise InputError(f"a lesson may have at most {MOST_BYTES:,} bytes.")
    for number, row in enumerate(content.split(b"\n"), 1):
        if len(row) > _LONGEST_ROW:
            raise InputError(f"line {number}: expected at most {_LONGEST_ROW:,} bytes on a line.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError("its brackets are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}.") from None


def _fixed(value: Any) -> str:
    if Text(words := text(value)).names:
        raise InputError("placeholders belong in a step's say or result.")
    return words


def _guesses(tables: tuple[Any, ...]) -> tuple[Guess, ...]:
    guesses = []
    for number, table in enumerate(tables, 1):
        with at(f"guess {number}"):
            own = Fields(table, ("text", "feedback", "right"))
            guesses.append(
                Guess(own.need("text", line), own.need("feedback", _fixed), own.get("right", flag, False))
            )
    if len(guesses) < 2 or sum(own.is_right for own in guesses) != 1:
        raise InputError("guess: expected two to five, of which exactly one has right = true.")
    return tuple(guesses)


def _steps(tables: tuple[Any, ...], seed: int) -> tuple[Step, ...]:
    steps, scene = list[Step](), Scene(Experiment(seed=seed))
    for number, table in enumerate(tables, 1):
        with at(f"step {number}"):
            steps.append(_step(Fields(table, _STEP_KEYS), scene, steps[-1].controls if steps else ()))
            scene = steps[-1].scene
            if sum(map(_work, steps)) > MOST_WORK:
                raise InputError(
                    "this is too much work for a lesson. Use fewer cases, rounds, pins or samples."
                )
    if not any(step.claims for step in steps):
        raise InputError("step: expected at least one with a result and an expect, which can be checked.")
    return tuple(steps)


def _step(own: Fields, before: Scene, controls: tuple[str, ...]) -> Step:
    scene = read_scene(own, before)
    if ("result" in own.table) != bool(own.table.get("expect")):
        raise InputError("a result needs an expect that says when it is true, and an expect needs a result.")
    return Step(
        scene,
        say=own.need("say", partial(_text, scene)),
        result=own.get("result", partial(_text, scene), Text()),
        claims=own.get("expect", partial(several, partial(_claim, scene), 10), ()),
        look=own.get("look", partial(several, line, 4), ()),
        controls=own.get("controls", partial(several, partial(one_of, "control", _CONTROLS), 8), controls),
    )


def _text(scene: Scene, value: Any) -> Text:
    words = Text(text(value))
    for name in words.names:
        readings.find(name, scene)
    return words


def _claim(scene: Scene, value: Any) -> Claim:
    claim = parse_claim(line(value))
    for name in claim.names:
        readings.find(name, scene)
    return claim


def _work(step: Step) -> int:
    """Roughly, cases times trees."""
    scene, experiment = step.scene, step.scene.experiment
    trees = 2 * experiment.iterations + experiment.forest_size + sum(pin.count for pin in scene.pins)
    is_study = scene.options["tab"] in ("bias_variance", "tuning") or any(
        name.startswith("trees.") or name.partition(".")[2] in readings.LIVE for name in step.names
    )
    refits: int = scene.options.get("bias_variance_samples", SAMPLES) if is_study else 1
    return (experiment.train_size + experiment.validation_size) * trees * refits
