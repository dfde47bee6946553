"""Lessons: data files that set up experiments, and claims that are checked against them."""

from pathlib import Path

from engine.common.user_state import StoredList

LESSON_SUFFIX = ".toml"
LECTURERS_LESSONS = StoredList("your-lessons", limit=100)  # files that were opened, and folders of them


def is_lesson_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() == LESSON_SUFFIX
