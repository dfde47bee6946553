"""List the lessons, or check their claims against the engine."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from engine.common.errors import InputError
from engine.common.wording import counted
from engine.lab import Lab
from engine.lessons.course import all_lessons, course, lecturers_chapters, read_chapter
from engine.lessons.file_format import at
from engine.lessons.fits import StepFits
from engine.lessons.lesson import Lesson
from engine.lessons.narration import Narration, narrate
from engine.lessons.reader import read_lesson

_SEEDS, _MOST_SEEDS = 4, 100


def add_options(parser: argparse.ArgumentParser) -> None:
    add, files = parser.add_argument, "lessons of your own, or folders of them, in place of the course"
    add("files", nargs="*", metavar="FILE", help=files)
    add("--check", action="store_true", help="run every experiment, and test every claim")
    add("--seeds", type=int, metavar="N", help=f"how many seeds to check on. Default: {_SEEDS}.")


def run(options: argparse.Namespace) -> int:
    """The exit status: 1 if a claim is false."""
    if options.seeds is not None and not (options.check and 1 <= options.seeds <= _MOST_SEEDS):
        raise InputError(f"--seeds goes with --check, and must be from 1 to {_MOST_SEEDS}.")
    given = [lesson for name in options.files for lesson in _lessons_at(Path(name))]
    if options.check:
        return _check(given or all_lessons(), options.seeds or _SEEDS)
    for lesson in given:
        print(f"{lesson.title}: {lesson.claim}")
    for number, chapter in enumerate(() if given else (*course(), *lecturers_chapters()), 1):
        print(f"{number}. {chapter.title}")
        for place, lesson in enumerate(chapter.lessons, 1):
            print(f"   {f'{number}.{place}':<5}{lesson.title}: {lesson.claim}")
        for problem in chapter.problems:
            print(f"   {problem}")
    return 0


def _lessons_at(path: Path) -> tuple[Lesson, ...]:
    if not path.is_dir():
        return (read_lesson(path),)
    chapter = read_chapter(path)
    if chapter.problems:
        raise InputError(chapter.problems[0])
    return chapter.lessons


def _check(lessons: list[Lesson], seeds: int) -> int:
    failed = 0
    for lesson in lessons:
        faults = failures(lesson, seeds)
        failed += bool(faults)
        print(f"{'FAIL' if faults else 'ok':<5}{lesson.name}", *faults, sep="\n       ", flush=True)
    print(f"{len(lessons) - failed} of {counted(len(lessons), 'lesson')} held on {counted(seeds, 'seed')}.")
    return int(failed > 0)


def failures(lesson: Lesson, seeds: int = _SEEDS) -> list[str]:
    """A line for each false claim or missing number, on the lesson's own seed and those that follow it."""
    lines: list[str] = []
    for seed in range(lesson.seed, lesson.seed + seeds):
        lab = Lab()
        for number, step in enumerate(lesson.with_seed(seed).steps, 1):
            with at(f"{lesson.name}: step {number}"):
                shown = step.tuned(lab)
                narration = narrate(shown, StepFits(lab, shown.setup))
            lines += (f"step {number}, seed {seed}: {fault}" for fault in _faults(narration))
    return lines


def _faults(narration: Narration) -> Iterator[str]:
    for name, value in narration.values.items():
        if value.why_missing:
            yield f"{name} cannot be read: {value.why_missing}"
    for claim in narration.failed:
        numbers = {name: narration.values[name].number for name in claim.names}
        found = ", ".join(f"{name} is {number:.4g}" for name, number in numbers.items())
        yield f"{claim.text} is false: {found}"
