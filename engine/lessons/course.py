"""The built-in lessons, and a lecturer's own: a folder for each chapter, and a file for each lesson."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from engine.common.errors import InputError
from engine.lessons import LECTURERS_LESSONS, is_lesson_file
from engine.lessons.file_format import Heading, at, decode
from engine.lessons.lesson import Lesson
from engine.lessons.reader import read_file, read_lesson

_HEADING, _MOST_FILES = "chapter.toml", 100


@dataclass(frozen=True)
class Chapter:
    title: str
    summary: str
    lessons: tuple[Lesson, ...]
    problems: tuple[str, ...] = ()  # one for each file that cannot be read
    paths: tuple[Path, ...] = ()  # its folder, or else its files


@cache
def course() -> tuple[Chapter, ...]:
    folders = Path(str(files("resources") / "lessons")).iterdir()
    return tuple(read_chapter(folder) for folder in sorted(folders) if folder.is_dir())


def all_lessons() -> list[Lesson]:
    return [lesson for chapter in course() for lesson in chapter.lessons]


def lecturers_chapters() -> tuple[Chapter, ...]:
    """A chapter for each folder that was added, and one for the other files that were opened. All are read afresh."""
    paths = sorted(map(Path, LECTURERS_LESSONS.read()))
    folders = [path for path in paths if not is_lesson_file(path) or path.is_dir()]
    loose = tuple(path for path in paths if path.is_file() and path.parent not in folders)
    opened = [Chapter("Your lessons", "Files that you have opened.", *_read_all(loose), loose)] * bool(loose)
    return (*map(read_chapter, folders), *opened)


def read_chapter(folder: Path) -> Chapter:
    """Its lessons are in the order of their files' names. A mistake in one does not hide the others."""
    heading, paths, problems = Heading(folder.name), [], list[str]()
    try:
        paths = _lesson_files(folder)
        if (folder / _HEADING).is_file():
            with at(_HEADING):
                heading = decode(read_file(folder / _HEADING), Heading)
    except InputError as error:
        problems.append(str(error))
    lessons, unread = _read_all(paths)
    return Chapter(heading.title, heading.summary, lessons, (*problems, *unread), (folder,))


def _lesson_files(folder: Path) -> list[Path]:
    try:
        names = [path.name for path in folder.iterdir() if is_lesson_file(path)]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror or error}.") from error
    paths = [folder / name for name in sorted(names) if name != _HEADING and not name.startswith(".")]
    if not 0 < len(paths) <= _MOST_FILES:
        raise InputError(f"{folder.name}: expected 1 to {_MOST_FILES} lesson files, not {len(paths):,}.")
    return paths


def _read_all(paths: Iterable[Path]) -> tuple[tuple[Lesson, ...], tuple[str, ...]]:
    lessons, problems = [], []
    for path in paths:
        try:
            lessons.append(read_lesson(path))
        except InputError as error:
            problems.append(str(error))
    return tuple(lessons), tuple(problems)
