"""The manual's short paths, followed step by step: the window shows what the pages say."""

import re
from pathlib import Path

from PySide6.QtCore import Qt

from engine.display import options
from engine.lessons.course import all_lessons, course

Key = Qt.Key
ROOT = Path(__file__).parents[2]


def page(name):
    return " ".join((ROOT / name).read_text(encoding="utf-8").split())


def test_a_learner_sees_the_numbers_that_the_page_gives(user):
    text = page("docs/learn.md")
    user.session.set_option(options.TAB, "tree")
    user.settle()
    user.press(Key.Key_End)
    assert f"now has {user.find('Tree size').text()}," in text
    assert f"gets {user.find('Tree score').text()} of the *validation*" in text
    user.click("Prune page")
    user.click("Lowest score")
    assert f"to {user.find('Tree size').text()}, it gets only {user.find('Tree score').text()} wrong" in text

    user.click("Eight points")
    user.click("Moons")
    user.session.set_option(options.TAB, "compare")
    score = user.settle().cards["gradient_boosting"].score
    assert f"ends at {score.text()}." in text
    assert user.find("Stop early").isVisible()
    user.click("Stop early")
    assert f"gradient boosting gets {score.text()} wrong" in text


def test_the_lessons_that_the_pages_count_and_name_exist():
    for name in ("README.md", "CHANGELOG.md", "docs/learn.md"):
        assert set(re.findall(r"(\d+) lessons", page(name))) == {str(len(all_lessons()))}
    text = page("docs/lecture.md")
    named = {
        f"{chapter}.{number}": course()[int(chapter) - 1].lessons[int(number) - 1]
        for chapter, number in re.findall(r"\b(\d)\.(\d+)\b", text)
    }
    assert f"*4.1 {named['4.1'].title}*" in text
