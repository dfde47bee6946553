import numpy as np
import pytest

from engine.data.source import Sampling
from engine.evidence.scorecards.scorecard import scorecard_of
from engine.evidence.scorecards.working import headline_scores
from engine.tables import TableSource, parse_table, read_table
from engine.tables.matching import differences, feature_columns
from engine.tables.writing import write_csv


def table_of(rows, seed, **replaced):
    random = np.random.default_rng(seed)
    columns = {
        "warmth": random.uniform(10, 30, rows),
        "income": random.lognormal(0, 1, rows),
        "town": random.choice(["Ely", "Rye"], rows),
        "sparse": np.where(np.arange(rows) % 10 == 9, "4.5", ""),
        "y": random.normal(size=rows),
    }
    columns |= replaced
    cells = zip(*columns.values(), strict=False)
    return parse_table("\n".join(",".join(map(str, row)) for row in [columns, *cells]))


@pytest.fixture(scope="module")
def train():
    return TableSource.guess(table_of(300, 0)).split(Sampling(0, 0, 0, 0, 0, 0, 0)).train


@pytest.mark.parametrize("rows", [1, 5, 2000])
def test_an_ordinary_new_file_gets_no_note(train, rows):
    assert not list(differences(table_of(rows, 1), train))


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("warmth", [""] * 20, "'warmth' is blank in every row"),
        ("town", ["NA"] * 20, "'town' is blank in every row"),
        ("warmth", range(60, 80), "In 20 of 20 rows, 'warmth' is far outside its training range"),
        ("warmth", [-999, *range(11, 30)], "In 1 of 20 rows, 'warmth' is far outside"),
    ],
)
def test_a_blank_or_far_off_feature_gets_a_note(train, name, cells, words):
    (note,) = differences(table_of(20, 1, **{name: cells}), train)
    assert note.startswith(words)


def test_a_new_file_may_hold_nothing_but_a_limit(train):
    assert feature_columns(table_of(1, 1, warmth=["<10"]), train.schema)[0].tolist() == [5]


@pytest.mark.parametrize("classes", [("-ve", "+ve"), ("=a", "@b", "c;-d")])
def test_labels_guarded_from_spreadsheets_are_read_back(tmp_path, classes):
    observed = np.array(classes * 4)
    chances = {f"model: {label}": 1.0 * (observed == label) for label in classes}
    predicted = chances if len(classes) > 2 else {"model": chances["model: +ve"]}
    write_csv(path := tmp_path / "a.csv", {"observed": observed.tolist(), **predicted})
    card = scorecard_of(read_table(path), "observed")
    assert (card.schema.classes, headline_scores(card)["accuracy"]) == (classes, {"model": 1})


@pytest.mark.parametrize(
    ("trained", "new", "value"),
    [
        (["58:30", "1:02:15"], ["40:30"], 2430),
        (["58:30", "1:02:15"], ["1:30:00"], 5400),
        (["58:30", "40:00"], ["1:30:00", "20:00"], 90),
        (["18:30", "06:00"], ["18:30:00"], 18.5),
        (["750K", "1.5M"], ["200K"], 200_000),
        (["750K", "200K"], ["1.5M", "20K"], 1500),
    ],
)
def test_a_new_file_is_put_on_the_scale_of_training(trained, new, value):
    schema = TableSource.guess(table_of(20, 0, warmth=trained * 10)).schema
    assert feature_columns(table_of(2, 1, warmth=new), schema)[0, 0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("trained", "new", "value"),
    [
        (["2024 Nov", "2024 Dec"], "2025 Jan", 20089),
        (["2024 Q3", "2024 Q4"], "2025 Q1", 20089),
        (["2024-11-30", "2024-12-31"], "-", np.nan),
        (["1500 m2", "2000 m2"], "2000 m2", 2000),
        ([21000, 46000], 45000, 45000),
    ],
)
def test_a_new_file_of_one_period_is_read_as_training_was(trained, new, value):
    schema = TableSource.guess(table_of(20, 0, ordered=trained * 10), "y").schema
    np.testing.assert_equal(feature_columns(table_of(2, 1, ordered=[new] * 2), schema)[-1], [value] * 2)


def test_one_month_is_a_date_under_a_blank_first_cell_too():
    assert table_of(3, 1, month=["", "2025 Jan", "2025 Jan"])["month"].text(1) == "2025-01-01"
