"""Lessons: data files that set up experiments, and claims that are checked against them."""

from pathlib import Path

LESSON_SUFFIX = ".toml"


def is_lesson_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() == LESSON_SUFFIX
