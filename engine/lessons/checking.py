"""Running a lesson's experiments, to see whether what it says is true."""

from collections.abc import Iterator

from engine.lab import Lab
from engine.lessons.file_format import at
from engine.lessons.fits import StepFits
from engine.lessons.lesson import Lesson
from engine.lessons.narration import Narration, narrate

SEEDS = 4


def failures(lesson: Lesson, seeds: int = SEEDS) -> list[str]:
    """A line for each false claim or missing number, on the lesson's own seed and those that follow it."""
    lines: list[str] = []
    for seed in range(lesson.seed, lesson.seed + seeds):
        lab = Lab()
        for number, step in enumerate(lesson.with_seed(seed).steps, 1):
            with at(f"{lesson.name}: step {number}"):
                narration = narrate(step, StepFits(lab, step.setup))
            lines += (f"step {number}, seed {seed}: {fault}" for fault in _faults(narration))
    return lines


def _faults(narration: Narration) -> Iterator[str]:
    for name, value in narration.values.items():
        if value.why_missing:
            yield f"{name} cannot be read: {value.why_missing}"
    for claim in narration.failed:
        found = ", ".join(
            f"{name} is {narration.values[name].number:.4g}" for name in dict.fromkeys(claim.names)
        )
        yield f"{claim.text} is false: {found}"
