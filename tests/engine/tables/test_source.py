from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris

from engine.common.errors import InputError
from engine.data.source import Sampling
from engine.tables import Column, Table, TableSource, parse_table
from engine.tables.matching import differences, feature_columns

SAMPLING = Sampling(0, 0, 0, 0, 0, 0, 0)
ROWS = 200
A, B, C, NOISE = np.random.default_rng(0).normal(size=(4, ROWS))
COUNT = np.arange(ROWS)
LABELS = np.where(A + NOISE > 0.8, "yes", "no")
DAYS = np.datetime64("2024-01-01") + COUNT // 2


def table_of(**columns):
    rows = zip(*columns.values(), strict=False)
    return parse_table("\n".join(",".join(map(str, row)) for row in [columns, *rows]))


def source_of(**columns):
    return TableSource.guess(table_of(**columns))


def rows_of(source, **changes):
    split = source.split(replace(SAMPLING, **changes))
    return [set((part.row_numbers - 1).tolist()) for part in (split.train, split.validation, split.test)]


def test_columns_that_would_flatter_are_left_out_and_measurements_stay():
    source = source_of(
        instant=COUNT + 1,
        shuffled=np.argsort(B),
        CustomerID=np.argsort(C) * 7,
        ticket=[f"T{n}" for n in COUNT],
        story=[f"this is the story of case {n}" for n in COUNT],
        site=["Anvers"] * ROWS,
        blank=[""] * ROWS,
        income=np.sort(np.argsort(A) ** 2 * 3 + 900),
        age=COUNT + 18,
        ticked=["x", ""] * ROWS,
        store_id=COUNT % 4,
        y=LABELS,
    )
    assert source.ignored == {
        "instant": "row counter",
        "shuffled": "row counter",
        "CustomerID": "identifier",
        "ticket": "identifier",
        "story": "free text",
        "site": "constant",
        "blank": "empty",
    }
    assert source.feature_names == ["income", "age", "ticked", "store_id"]
    assert source.schema.features[-1].levels == ("0", "1", "2", "3")
    assert "instant" in source.with_use("instant", "number").feature_names


def test_a_counter_that_is_the_only_feature_stays_unless_named_as_one():
    assert source_of(x=COUNT, y=A).feature_names == ["x"]
    with pytest.raises(InputError, match="'id': row counter"):
        source_of(id=COUNT, y=A).split(SAMPLING)


@pytest.mark.parametrize(
    ("columns", "target", "task"),
    [
        ({"a": A, "b": B, "id": COUNT}, "b", "regression"),
        ({"Survived": COUNT % 2, "a": A}, "Survived", "classification"),
        ({"price": A, "x": A, "y": B, "z": C}, "price", "regression"),
        ({"a": A, "quality": COUNT % 6}, "quality", "classification"),
        ({"a": A, "rings": COUNT % 25}, "rings", "regression"),
    ],
)
def test_target_and_task(columns, target, task):
    source = source_of(**columns)
    assert (source.target, source.task) == (target, task)


@pytest.mark.parametrize(
    "classes",
    [
        ("no", "yes"),
        (9, 10),
        (-1, 1),
        ("normal", "abnormal"),
        ("not fraud", "fraud"),
        ("cat", "dog"),
        (0.5, 1.5),
    ],
)
def test_the_positive_class_is_second_and_can_be_changed(classes):
    source = source_of(a=A, y=classes[::-1] * 20)
    flipped = source.with_positive_class(str(classes[0]))
    assert (source.schema.classes, flipped.schema.classes) == (classes, classes[::-1])
    assert flipped.split(SAMPLING).train.y.tolist() == source.split(SAMPLING).train.y.tolist()


def test_sources_are_values():
    source = source_of(a=A, b=B, y=LABELS)
    changed = source.with_target("a")
    assert (changed.task, changed.feature_names) == ("regression", ["b", "y"])
    assert {changed.with_target("Y"), source, TableSource.guess(source.table)} == {source}


def test_a_stratified_split_keeps_shares_and_a_redraw_leaves_the_test_rows():
    source = source_of(a=A, y=["a", "a", "a", "b"] * 50)
    parts = rows_of(source)
    assert [(len(part), sum(row % 4 == 3 for row in part)) for part in parts] == [
        (120, 30),
        (40, 10),
        (40, 10),
    ]
    for redrawn in (rows_of(source, **{draw: 1}) for draw in ("seed", "train_draw", "validation_draw")):
        assert (redrawn[2] == parts[2], redrawn[1] == parts[1]) == (True, False)
    assert [*map(len, rows_of(source.with_shares(0.3, 0)))] == [140, 60, 0]


@pytest.mark.parametrize("method", ["random", "stratified"])
def test_a_rare_class_always_trains(method):
    source = source_of(a=A, y="a" * 10 + "b" * 10 + "c").with_split(method)
    assert all(20 in rows_of(source, seed=seed)[0] for seed in range(40))


def test_repeated_rows_stay_together_even_with_their_own_ids():
    source = source_of(id=COUNT, a=np.tile(A[:100], 2), y=np.tile(LABELS[:100], 2))
    assert all({(row + 100) % 200 for row in part} == part for part in rows_of(source))


def test_twins_stay_together_whatever_their_outcomes():
    source = source_of(a=np.tile(A[:50], 4), b=np.tile(B[:50], 4), y=[*LABELS[:50]] * 3 + [*LABELS[50:100]])
    assert all({(row + 50) % 200 for row in part} == part for part in rows_of(source))


def test_a_pattern_that_many_cases_share_is_no_copy():
    a, b = (np.append(np.zeros(100), np.tile(values[:50], 2)) for values in (A, B))
    source = source_of(a=a, b=b, y=[*LABELS[:150], *LABELS[100:150]])
    assert "keeping 50 repeated rows" in source.split(SAMPLING).method
    for part in rows_of(source):
        assert {LABELS[row] for row in part if row < 100} == {"yes", "no"}


def test_a_coarse_table_is_split_row_by_row():
    split = source_of(a=A > 0, b=(B * 2).round(), c=C.round(), y=LABELS).split(SAMPLING)
    assert (split.method, len(split.validation)) == ("at random, stratified by class", 40)


@pytest.mark.parametrize(
    "days", [DAYS, DAYS[::-1], np.tile(DAYS[:100], 2)], ids=["rising", "falling", "panel"]
)
def test_a_table_in_date_order_is_split_in_time_order(days):
    source = source_of(day=days, a=A, y=B)
    train, validation, test = (days[list(part)] for part in rows_of(source))
    assert train.max() < validation.min() <= validation.max() < test.min()
    assert (len(validation), "train_draw" in source.unused_settings) == (40, True)


def test_a_subject_with_many_rows_stays_on_one_side():
    source = source_of(patient_id=COUNT % 40, a=A, y=LABELS)
    assert [len({row % 40 for row in part}) for part in rows_of(source)] == [24, 8, 8]
    assert source.feature_names == ["a"]


@pytest.mark.parametrize(
    ("name", "flags", "sizes"),
    [
        ("test", [0, 0, 0, 1], [150, 50, 0]),
        ("is_train", [True, True, True, False], [150, 50, 0]),
        ("part", ["train", "train", "valid", "test"], [100, 50, 50]),
    ],
)
def test_a_flag_column(name, flags, sizes):
    source = source_of(**{name: flags * 50}, a=A, y=B)
    assert ([*map(len, rows_of(source))], 0 in rows_of(source)[0]) == (sizes, True)
    assert source.with_split("random").feature_names == ["a"]


def test_a_validation_file_is_matched_by_name_and_label():
    training = parse_table("pet,size,y\nant,1,low\nbee,5,high\ncat,2,low\n")
    other = parse_table("Y,extra,Size,pet\nHigh.,0,7,Cat\nlow,0,8,dog\n,0,9,ant\n")
    split = TableSource.guess(training, validation=other).split(SAMPLING)
    assert (len(split.train), len(split.test), split.dropped) == (3, 0, 1)
    assert (split.validation.X.tolist(), split.validation.y.tolist()) == ([[2, 7], [3, 8]], ["high", "low"])
    with pytest.raises(InputError, match="lacks 'size'"):
        TableSource.guess(training, validation=parse_table("pet,y\nant,low\n"))
    with pytest.raises(InputError, match="line 2: the class 'mid'"):
        TableSource.guess(training, validation=parse_table("pet,size,y\nant,1,mid\n")).split(SAMPLING)


def test_a_new_file_gives_columns_in_the_models_terms():
    schema = source_of(zip=["007", "120"] * 3, size=A, y=B).schema
    columns = feature_columns(parse_table("size,zip\n1.5,120\n,7\n2,999\n"), schema)
    np.testing.assert_array_equal(columns, [[1, 0, 2], [1.5, np.nan, 2]])
    with pytest.raises(InputError, match="line 2, column 'size': 'big' is not a number"):
        feature_columns(parse_table("size,zip\nbig,120\nsmall,7\n"), schema)


def test_rows_without_a_target_are_dropped_and_the_rest_keep_their_numbers():
    source = source_of(a=A, y=["", 1.5, "inf", 2.5, 3.5])
    assert (source.split(SAMPLING).dropped, set.union(*rows_of(source))) == (2, {1, 3, 4})


@pytest.mark.parametrize(
    ("columns", "leakage"),
    [
        ({"copy": np.where(LABELS == "yes", "p", "q"), "y": LABELS}, ("copy",)),
        ({"paid": np.where(LABELS == "yes", B.astype(str), ""), "y": LABELS}, ("paid",)),
        ({"y": A > 0.3}, ("a",)),
        ({"y": np.exp(A)}, ("a",)),
        ({"y": A + 3 * B}, ("a", "b")),
        ({"gappy": np.where(COUNT % 9, NOISE.astype(str), ""), "y": A - 2 * NOISE}, ("a", "gappy")),
        ({"p": np.exp(NOISE), "q": np.exp(A[::-1]), "y": np.exp(NOISE + A[::-1])}, ("p", "q")),
        ({"low": NOISE < -0.5, "y": NOISE}, ("low",)),
        ({"band": np.array([*"cadb"])[np.digitize(NOISE, [-1, 0, 1])], "y": NOISE}, ("band",)),
        ({"giant": LABELS, "y": NOISE + 20 * (LABELS == "yes")}, ()),
        ({"y": A + B + NOISE / 4}, ()),
        ({"y": LABELS}, ()),
        ({"y": COUNT % 67 == 0}, ()),
    ],
)
def test_leakage(columns, leakage):
    assert source_of(a=A, b=B, c=C, **columns).split(SAMPLING).leakage == leakage


def test_a_class_that_compares_two_features_is_given_away():
    home, away, crowd = np.random.default_rng(1).normal(size=(3, 500))
    source = source_of(home=home, away=away, crowd=crowd, y=home > away)
    assert source.split(SAMPLING).leakage == ("home", "away")


def test_honest_features_of_an_easy_table_raise_no_alarm():
    iris = load_iris()
    source = source_of(**dict(zip("abcd", iris.data.T, strict=True)), y=iris.target)
    assert not any(source.split(replace(SAMPLING, seed=seed)).leakage for seed in range(20))


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: source_of(a=A, b=B, y=["yes"] * 9).split(SAMPLING), "'y' is yes in every row"),
        (
            lambda: source_of(a=[1, 2], y="ab").split(SAMPLING),
            "2 rows with a target leave none for validation",
        ),
        (lambda: TableSource.guess(table_of(a=A, y=[""] * 5), "y").split(SAMPLING), "empty in every row"),
        (lambda: source_of(a=A, y=LABELS).with_task("regression"), "'no' is not a number"),
        (lambda: source_of(a=A, y=B).with_task("classification"), "200 classes"),
        (lambda: source_of(age=A, y=B).with_target("aeg"), "Did you mean 'age'"),
        (lambda: source_of(a=A, y=LABELS).with_positive_class("maybe"), "has 'no', 'yes'"),
        (lambda: source_of(a=A, y=B).with_shares(0.6, 0.4), "leave rows to train on"),
        (lambda: source_of(a=A, y=B).with_split("group"), "needs a column"),
        (lambda: source_of(a=A, y=B).with_split("flag", "a"), "two values"),
        (lambda: Table("t", [Column("a", "number", [1]), Column("b", "number", [])]), "equally long"),
        (lambda: Column("a", "category", [2], ["x"]), "level"),
    ],
)
def test_what_cannot_work_says_why(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


@pytest.mark.parametrize("name", ["customer", "Patient no."])
def test_the_rows_of_one_person_stay_together(name):
    people = np.argsort(B) // 5
    source = source_of(**{name: people}, customer_age=people + 20, y=LABELS)
    assert (source.method, source.split_column, source.feature_names) == ("group", name, ["customer_age"])


def test_in_a_small_table_a_rescaled_copy_is_named_alone():
    source = source_of(honest=A[:50], with_tax=1.2 * B[:50], y=B[:50])
    assert source.split(SAMPLING).leakage == ("with_tax",)


def test_training_rows_in_a_validation_file_are_counted():
    source = source_of(a=A[:120], y=B[:120])
    overlapping, fresh = (source.with_validation(table_of(a=A[at:], y=B[at:])) for at in (100, 120))
    assert "20 of its 100 rows repeat training rows" in overlapping.split(SAMPLING).method
    assert "repeat" not in fresh.split(SAMPLING).method


def test_other_units_and_unknown_labels_in_a_second_file_are_noted():
    train = source_of(share=abs(A), b=B, kind=LABELS, y=C).split(SAMPLING).train
    assert not list(differences(table_of(share=abs(C), b=A, kind=LABELS), train))
    units, labels = differences(table_of(share=100 * abs(C), b=A, kind=["yes"] * 9 + ["oui"]), train)
    assert units.startswith("'share' is typically")
    assert labels.startswith(
        "In 1 of 10 rows, 'kind' has a label that the training table lacks, such as 'oui'"
    )


def test_extreme_scales_are_used_or_refused_before_any_fit():
    huge = np.sign(A) * (1.7 - abs(B) / 10) * 1e308
    assert source_of(date=huge, y=B).split(SAMPLING).schema.feature_names == ["date"]
    with pytest.raises(InputError, match="varies by less than"):
        source_of(a=A, y=B * 1e-300).split(SAMPLING)
