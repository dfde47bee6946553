import pytest

from engine.common.errors import InputError
from engine.data.by_hand import EXAMPLES
from engine.data.pairs import read_pairs, write_pairs


@pytest.mark.parametrize(
    "text",
    [
        "1.5, 6\n2, -7.25\n",
        "1.5,6\n\n2,−7.25",
        "1,5\t6\r\n2\t-7,25",
        "1,5;6\n2;-7,25",
        " 1.5   6\n 2 -7.25",
        "[(1.5, 6), (2, -7.25)]",
        "x y\n1.5 ,6\n2 , -7.25",
    ],
)
def test_pairs_are_read_however_they_are_written(text):
    pairs = read_pairs(text)
    assert (pairs.columns.tolist(), pairs.outcome.tolist(), pairs.task) == (
        [[1.5, 2]],
        [6, -7.25],
        "regression",
    )


@pytest.mark.parametrize(
    ("text", "task", "classes", "outcome"),
    [
        ("1 1\n2 0", None, ("0", "1"), [1, 0]),
        ("1 -1\n2 +1", None, ("−1", "+1"), [0, 1]),
        ("age, risk\n1, very low\n2, high", None, ("high", "very low"), [1, 0]),
        ("1 1\n2 0", "regression", (), [1, 0]),
        ("1 10\n2 9", "classification", ("9", "10"), [1, 0]),
    ],
)
def test_y_is_a_class_if_it_looks_like_one_or_is_said_to_be(text, task, classes, outcome):
    pairs = read_pairs(text, task)
    assert (pairs.schema.classes, pairs.outcome.tolist()) == (classes, outcome)
    assert read_pairs(write_pairs(pairs), pairs.task) == pairs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least two"),
        ("x, y\n1, 2", "at least two"),
        ("1, 2\n3", "'3' is not a pair"),
        ("1, 2\n3, 4, 5", "not a pair"),
        ("1, 2\n3, 1O", "In pair 2, y is '1O'"),
        ("1, 2\nnan, 4", "In pair 2, x"),
        ("1, 2\n3, inf", "too large"),
        ("1, 2\n1, 4", "Every x is the same"),
        ("1, a\n2, a", "y has 1"),
        ("a, a\n1, 2\n3, 4", "different names"),
        ("1, 2\n" * 51, "Up to 50"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(text)


@pytest.mark.parametrize("example", EXAMPLES.values())
def test_a_worked_example_can_be_retyped(example):
    pairs = read_pairs(write_pairs(example))
    assert (pairs.schema, pairs.outcome.tolist()) == (example.schema, example.outcome.tolist())
