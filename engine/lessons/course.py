"""The built-in lessons: a folder for each chapter, a file for each lesson, both in the order of their names."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from engine.lessons import is_lesson_file
from engine.lessons.lesson import Lesson
from engine.lessons.reader import parse_lesson

_HEADING = "chapter.toml"


@dataclass(frozen=True)
class Chapter:
    title: str
    summary: str
    lessons: tuple[Lesson, ...]


@cache
def course() -> tuple[Chapter, ...]:
    return tuple(_chapter(entry) for entry in _contents(files("resources") / "lessons") if entry.is_dir())


def all_lessons() -> list[Lesson]:
    return [lesson for chapter in course() for lesson in chapter.lessons]


def _chapter(folder: Traversable) -> Chapter:
    heading = tomllib.loads((folder / _HEADING).read_text("utf-8"))
    entries = (entry for entry in _contents(folder) if is_lesson_file(entry.name) and entry.name != _HEADING)
    lessons = tuple(parse_lesson(entry.read_bytes(), entry.name) for entry in entries)
    return Chapter(**heading, lessons=lessons)


def _contents(folder: Traversable) -> list[Traversable]:
    return sorted(folder.iterdir(), key=lambda entry: entry.name)
