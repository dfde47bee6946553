from collections import Counter

import pytest

from engine.cli.lessons import failures
from engine.lessons import LECTURERS_LESSONS
from engine.lessons.course import all_lessons, course
from main import main
from tests.engine.lessons.example import EXAMPLE, edited


@pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.name)
def test_every_claim_holds_on_several_seeds(lesson):
    assert failures(lesson) == []


def test_the_course_is_listed(capsys):
    assert [len(chapter.lessons) for chapter in course()] == [7, 4, 14, 8, 3, 10]
    assert [chapter.problems for chapter in course()] == [()] * 6
    assert main(["lessons"]) == 0
    listing = capsys.readouterr().out
    assert all(listing.count(f" {lesson.title}: ") == 1 for lesson in all_lessons())


def test_every_lesson_has_a_title_and_a_takeaway_of_its_own():
    for key in ("title", "takeaway"):
        assert len({getattr(lesson, key) for lesson in all_lessons()} - {""}) == len(all_lessons())


def test_a_folder_is_checked_and_listed(tmp_path, capsys):
    (folder := tmp_path / "week 3").mkdir()
    assert main(["lessons", str(folder)]) == 2
    assert "expected 1 to 100 lesson files" in capsys.readouterr().err
    (folder / "01-rounds.toml").write_text(EXAMPLE, "utf-8")
    assert main(["lessons", "--check", "--seeds", "1", str(folder)]) == 0
    (folder / "02-broken.toml").write_text("title = ", "utf-8")
    (folder / "chapter.toml").write_text('titel = "Week three"', "utf-8")
    assert main(["lessons", "--check", str(folder)]) == 2
    assert "Did you mean 'title'?" in capsys.readouterr().err
    LECTURERS_LESSONS.add(str(folder))
    assert main(["lessons"]) == 0
    assert "7. week 3\n   7.1  How long to boost" in (listing := capsys.readouterr().out)
    assert "02-broken.toml: this is not valid TOML" in listing


def test_no_place_gives_the_right_guess_away():
    places = Counter([guess.is_right for guess in lesson.guesses].index(True) for lesson in all_lessons())
    assert max(places.values()) < len(all_lessons()) / 2


@pytest.fixture
def check(tmp_path, capsys):
    def check(text, *flags):
        (tmp_path / "mine.toml").write_text(text, "utf-8")
        status = main(["lessons", "--check", str(tmp_path / "mine.toml"), *flags])
        return status, "".join(capsys.readouterr())

    return check


def test_the_manuals_example_holds(check):
    assert check(EXAMPLE) == (0, "ok   mine\n1 of 1 lesson held on 4 seeds.\n")


def test_a_false_claim_fails_with_its_numbers(check):
    status, output = check(edited("validation > boost.best + 0.02", "validation < boost.train"))
    assert status == 1
    assert "step 2, seed 103: boost.validation < boost.train is false: boost.validation is 0." in output


def test_a_claim_that_rests_on_a_lucky_seed_fails(check):
    lucky = edited("boost.validation > boost.best + 0.02", "seed = 100")
    assert [check(lucky, "--seeds", "1")[0], check(lucky)[0]] == [0, 1]


def test_a_placeholder_with_no_number_fails(check):
    status, output = check(edited("{boost.validation}", "{data.outliers}"))
    assert status == 1
    assert "data.outliers cannot be read: it needs outliers" in output


@pytest.mark.parametrize(
    ("text", "flags"), [("title = ", ()), (EXAMPLE, ("--seeds", "0"))], ids=["file", "flag"]
)
def test_bad_input_exits_2_with_one_line(check, text, flags):
    status, output = check(text, *flags)
    assert (status, output.count("\n")) == (2, 1)


def test_other_commands_report_on_a_lesson_before_any_window_opens(tmp_path, capsys):
    (path := tmp_path / "mine.toml").write_text(edited("title =", "titel ="), "utf-8")
    for words, message in (
        ([], "'titel'"),
        (["compare"], "is a lesson"),
        (["--depth", "2"], "no other options"),
    ):
        assert main([*words, str(path)]) == 2
        assert message in capsys.readouterr().err


def test_the_help_says_what_files_are_for(capsys):
    with pytest.raises(SystemExit):
        main(["lessons", "--help"])
    assert "lessons of your own" in capsys.readouterr().out
