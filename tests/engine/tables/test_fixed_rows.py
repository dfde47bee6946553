"""No choice of columns or of the positive class moves a row, and no seed moves a test row."""

from dataclasses import replace

import numpy as np
import pytest

from engine.data.bundled import bundled_source
from engine.evidence.choosing.folds import plan_folds
from engine.tables import TableSource
from tests.engine.tables.test_source import COUNT, LABELS, SAMPLING, A, B, C, rows_of, source_of


def with_near_twins():
    """Twenty rows are copies under other ids, and twenty more are copies but for `batch`."""
    original = np.where(COUNT < 160, COUNT, COUNT - 160)
    batch = np.where(COUNT < 180, C[original], C)
    return source_of(id=COUNT, a=A[original], b=B[original].round(), batch=batch, y=LABELS[original])


def rows_and_folds(source):
    plan = plan_folds(source, source.split(SAMPLING))
    folds = [plan.cases.row_numbers[fold.held_out].tolist() for fold in plan.folds(0)]
    return rows_of(source), folds


@pytest.mark.parametrize(
    "change",
    [
        lambda source: source.without(["batch"]),
        lambda source: source.without(["a", "batch"]),
        lambda source: source.with_use("id", "number"),
        lambda source: source.with_use("b", "category"),
        lambda source: source.with_positive_class("no"),
        lambda source: TableSource.guess(source.table, ignore=["batch"]),
    ],
)
def test_no_choice_of_columns_or_class_moves_a_row(change):
    source = with_near_twins()
    assert "20 repeated rows" in source.split(SAMPLING).method
    assert rows_and_folds(change(source)) == rows_and_folds(source)


def test_leaving_out_any_ingredient_of_concrete_moves_no_row():
    source = bundled_source("concrete")
    assert all(rows_of(source.without([name])) == rows_of(source) for name in source.feature_names)


def test_twins_are_found_despite_an_identifier_that_is_not_named_as_one():
    source = source_of(stamp=np.argsort(B) ** 2, a=np.tile(A[:100], 2), y=np.tile(LABELS[:100], 2))
    assert "stamp" in source.feature_names
    assert all({(row + 100) % 200 for row in part} == part for part in rows_of(source))


@pytest.mark.parametrize(("method", "column"), [("random", None), ("stratified", None), ("group", "b")])
def test_a_new_seed_moves_validation_rows_but_no_test_row(method, column):
    source = source_of(a=A, b=COUNT // 4, y=LABELS).with_split(method, column)
    (_, validation, test), (_, other_validation, other_test) = rows_of(source), rows_of(source, seed=7)
    assert (test == other_test, validation == other_validation) == (True, False)


def test_the_schema_says_when_the_user_reversed_the_classes():
    source = source_of(a=A, y=LABELS)
    choices = (replace(source, positive_class=label) for label in (None, "yes", "no"))
    assert [choice.schema.is_reversed for choice in choices] == [False, False, True]


def test_the_commonest_answers_to_a_survey_are_no_copies():
    """Its questions agree too well for independent chance to explain the repeats."""
    random = np.random.default_rng(0)
    attitude = random.normal(size=1000)
    answers = {
        f"a{n}": np.digitize(attitude + 0.3 * random.normal(size=1000), [-0.5, 0, 0.5, 1.5])
        for n in range(12)
    }
    split = source_of(**answers, y=attitude + random.normal(size=1000) > 0).split(SAMPLING)
    for part in (split.train, split.validation, split.test):
        assert 0.1 < np.mean(part.columns.max(axis=0) == 0) < 0.22


def test_many_copies_of_an_ordinary_row_still_stay_together():
    rows = np.append(COUNT, [7] * 6)
    source = source_of(a=A[rows], b=B[rows], c=(COUNT % 3)[rows], y=LABELS[rows])
    assert any({7, *range(200, 206)} <= part for part in rows_of(source))
