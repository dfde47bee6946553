import re
from pathlib import Path

from engine.lessons.reader import parse_lesson

MANUAL = (Path(__file__).parents[3] / "docs" / "lessons.md").read_text("utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


def edited(old, new):
    assert old in EXAMPLE
    return EXAMPLE.replace(old, new, 1)


def parse(text):
    return parse_lesson(text.encode(), "mine.toml")


def with_step(keys):
    """A lesson whose first step has these keys."""
    opening = EXAMPLE[: EXAMPLE.index("[[step]]")]
    return parse(f'{opening}[[step]]\nsay = "Look."\nresult = "So."\nexpect = "depth > 0"\n{keys}')
