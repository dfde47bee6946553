"""What the 1.0.0 manual showed still runs."""

from pathlib import Path

import pytest

from main import main
from tests.gui.test_manual import blocks, commands, readers_folder  # noqa: F401 (a fixture)

EXAMPLES = Path(__file__).with_name("old_manual.md")
pytestmark = pytest.mark.usefixtures("readers_folder")


def test_its_python_examples_run():
    for block in blocks(EXAMPLES, "python"):
        exec(compile(block, EXAMPLES.name, "exec"), {})


def test_its_commands_run():
    for words in commands(EXAMPLES):
        assert main(words) == 0, words


def test_its_lesson_holds():
    (lesson,) = blocks(EXAMPLES, "toml")
    Path("rounds.toml").write_text(lesson, encoding="utf-8")
    assert main(["lessons", "--check", "rounds.toml", "--seeds", "1"]) == 0
