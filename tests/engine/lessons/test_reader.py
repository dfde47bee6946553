import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.display import options
from engine.experiment import Experiment
from engine.lab import Lab
from engine.lessons import quantities
from engine.lessons.expressions import parse_claim
from engine.lessons.file_format import MOST_BYTES, WrittenStep
from engine.lessons.reader import parse_lesson, read_lesson
from engine.settings import SETTINGS
from tests.engine.lessons.example import EXAMPLE, MANUAL, edited, parse, with_step

OPTIONS = [name for name, option in options.OPTIONS.items() if option.in_lessons]
STEP_KEYS = WrittenStep.__struct_encode_fields__


def test_a_step_starts_from_the_one_before():
    first, second = parse(EXAMPLE).steps
    assert second.setup.experiment == first.setup.experiment
    assert (first.setup.experiment.noise, first.setup.experiment.iterations) == (0.2, 800)
    assert (first.setup.position, second.setup.position) == (20, None)
    assert second.controls == ("noise",)


def steps_of(*keys):
    return [step.setup.experiment for step in with_step('\n[[step]]\nsay = "On."\n'.join(keys)).steps]


def test_a_table_leaves_a_lessons_settings_as_they_were_in_version_1():
    plain = Experiment(seed=100).settings
    for before in ("", 'data = "ten_points"', 'data = "penguins"'):
        assert steps_of(before, 'data = "concrete"')[1].settings == plain
    chosen = 'data = "concrete"\nset = { depth = 4, subsample = 0.7 }'  # which are a table's defaults
    for after in steps_of(chosen, 'data = "penguins"', 'data = "moons"'):
        assert after.settings == plain | {"depth": 4, "subsample": 0.7}


def test_a_step_can_ask_for_a_tables_defaults():
    keys = 'data = "breast_cancer"\ntable_defaults = true\nset = { depth = 2 }'
    asked, narrower = steps_of(keys, 'data = "penguins"')
    assert asked == Experiment(asked.source, seed=100, depth=2)
    assert (asked.stop_early, asked.boosting_features, narrower.boosting_features) == (True, 10, None)


def test_a_step_can_split_a_table_at_random_and_back():
    keys = 'data = "co2"', 'split = "random"', 'split = "time"'
    splits = [Lab().split(experiment) for experiment in steps_of(*keys)]
    assert [split.validation.X.min() > split.train.X.max() for split in splits] == [True, False, True]


def test_a_pin_follows_an_unlinked_adaboost():
    keys = (
        "set = { adaboost_rate = 1 }\n"
        'pins = [{ model = "ada", learning_rate = 0.5 }, { model = "ada", adaboost_rate = 0.2 }]'
    )
    assert [pin.model.learning_rate for pin in with_step(keys).steps[0].setup.pins] == [0.5, 0.2]


def test_a_file_from_notepad_reads_the_same():
    assert parse("\ufeff" + EXAMPLE.replace("\n", "\r\n")) == parse(EXAMPLE)


def test_settings_are_read_as_people_type_them():
    step = with_step('set = { forest_depth = "no limit", depth = 2.0, noise = "15%" }').steps[0]
    experiment = step.setup.experiment
    assert (experiment.forest_depth, repr(experiment.depth), experiment.noise) == (None, "2", 0.15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title =", "titel =", "no key named 'titel'. Did you mean 'title'?"),
        ('title = "How long to boost"', "", "the key 'title' is missing"),
        ('"How long to boost"', "3", "title: expected some text in quotes, not a number"),
        ('"How long to boost"', '"open', "line 1"),
        ('"How long to boost"', '"a\\u001b[2J"', "title: expected plain text"),
        ('"How long to boost"', f'"{"x" * 201}"', "title: expected at most 200 characters"),
        (
            "position = 20",
            "positon = 20",
            "step 1: there is no key named 'positon'. Did you mean 'position'?",
        ),
        ("position = 20", "options = { tuning_rounds = 3000 }", "tuning_rounds: expected at most 1,000"),
        ("position = 20", "options = { rounds_page = 3 }", "rounds_page: expected one of 'tree'"),
        ('"Gradient boosting map"', str(list("abcde")), "step 1: look: expected at most 4"),
        ("right = true", "", "exactly one has right = true"),
        ("right = true", 'right = "yes"', "guess 2: right: expected true or false, not some text"),
        ('"moons"', '"../../notes.csv"', "step 1: data: there is no built-in data set"),
        ("noise = 0.2", "noise = 2", "step 1: set: noise: Noise must be a number from 0 to 0.5"),
        ("noise = 0.2", "noise = nan", "step 1: set: noise:"),
        ("noise = 0.2", "depth = 0x" + "f" * 900, "step 1: set: depth: Boosting tree depth must be"),
        ("noise = 0.2", 'loss = "huber"', "step 1: set:"),
        ("= 800 }", "= 9000 }", "iterations: expected at most 3,000"),
        ("position = 20", "position = 900", "step 1: position: expected a whole number from 0 to 800"),
        (
            "position = 20",
            'options = { theme = "dark" }',
            "step 1: options: there is no option named 'theme'",
        ),
        (
            "position = 20",
            'pins = [{ model = "boost", noise = 0 }]',
            "no setting of this model named 'noise'",
        ),
        ("position = 20", 'pins = [{ model = "ada" }, { model = "ada" }]', "pin 2 is the same model"),
        ('"moons"', '"penguins"\nopen_test = true', "open_test: expected simulated data"),
        ("{boost.best}", "{boost.bets}", "step 2: result: there is no quantity of boost named 'bets'"),
        ("{boost.best}", "{pin1.best}", "no subject in this step named 'pin1'"),
        ("{boost.best}", "{boost.test}", "needs open_test = true"),
        ("{boost.best}", "{boost.__class__}", "expected a placeholder"),
        ("{boost.best}", "{boost.best:>999999999}", "expected a placeholder"),
        ("Late rounds", "{boost.best}", "answer: placeholders belong in a step"),
        ("boost.best + 0.02", "abs(boost.best)", "step 2: expect: expected a comparison"),
        ("{boost.best}", "{1 + 2}", "expected a placeholder"),
        ("position = 20", 'split = "random"', "step 1: split: only a table's rows are split"),
        ('"moons"', '"penguins"\nsplit = "time"', "there is no split named 'time'"),
        ("expect =", "# ", "a result needs an expect"),
        ("= 800 }", "= 3000, train_size = 5000 }\ntab = 'bias_variance'", "step 1: this is too much work"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_located_and_explained(old, new, message):
    with pytest.raises(InputError, match=r"^mine\.toml: .*" + re.escape(message)):
        parse(edited(old, new))


@pytest.mark.parametrize(
    "content",
    [b"#\n" * MOST_BYTES, b"a." * 10_000 + b"a = 1", b"a = " + b"[\n" * 5_000, EXAMPLE.encode("utf-16"), b""],
    ids=["large", "dotted", "nested", "utf-16", "empty"],
)
def test_what_is_no_lesson_is_refused(content):
    with pytest.raises(InputError):
        parse_lesson(content, "mine.toml")


def test_a_folder_or_a_missing_file_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.toml"):
        with pytest.raises(InputError, match="Cannot read"):
            read_lesson(path)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a < b", True),
        ("b < a", False),
        ("2 * a = b", True),
        ("2*a<b", False),
        ("2*a<=b", True),
        ("-1.5 < a - b < -0.5", True),
        ("0 < a < b < 2", False),
        ("b >= a + 0.5 * b", True),
        ("gone < 1", False),
        ("gone >= 1", False),
    ],
)
def test_claims(text, holds):
    assert parse_claim(text).holds({"a": 1.0, "b": 2.0, "gone": float("nan")}) is holds


@pytest.mark.parametrize("text", ["a", "1 < 2", "a <", "a b < 1", "a * b < 1", "a == b", "a / 2 < 1"])
def test_what_is_no_claim(text):
    with pytest.raises(InputError):
        parse_claim(text)


def test_the_manual_names_every_key_option_and_reading():
    tables = (
        quantities.ANY_MODEL,
        quantities.LIVE,
        quantities.PINNED,
        quantities.BOOSTER,
        quantities.REWEIGHTING,
        quantities.AVERAGING,
    )
    names = [name for table in (*tables, quantities.GRADIENT, *quantities.OTHERS.values()) for name in table]
    assert [name for name in (*names, *OPTIONS, *STEP_KEYS) if f"`{name}`" not in MANUAL] == []


WORDS = st.sampled_from(
    [*SETTINGS, *OPTIONS, "model", "boost", "ada", "wave", "ten_points", "no limit", "rounds"]
)
PLAIN = st.one_of(WORDS, st.text(max_size=8), st.integers(-2, 12), st.integers(), st.booleans()).map(
    json.dumps
)
VALUES = st.recursive(
    PLAIN | st.floats().map(str) | st.just("2020-01-01"),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(WORDS, inner, max_size=3).map(
            lambda items: "{" + ", ".join(f'"{key}" = {value}' for key, value in items.items()) + "}"
        )
    ),
    max_leaves=5,
)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(STEP_KEYS), VALUES, min_size=1, max_size=2))
def test_any_value_in_a_step_is_read_or_refused(keys):
    try:
        lesson = with_step("\n".join(f"{key} = {value}" for key, value in keys.items()))
    except InputError as error:
        message = str(error)
    else:
        message = "mine.toml: " + json.dumps(lesson.steps[0].setup.options, allow_nan=False)
    assert message.startswith("mine.toml: ")
    assert "\n" not in message


@settings(max_examples=400)
@given(st.integers(0, len(EXAMPLE)), st.integers(0, 20), st.binary(max_size=6) | VALUES.map(str.encode))
def test_a_damaged_file_is_read_or_refused(place, length, patch):
    content = EXAMPLE.encode()
    with suppress(InputError):
        assert parse_lesson(content[:place] + patch + content[place + length :], "mine.toml").steps
