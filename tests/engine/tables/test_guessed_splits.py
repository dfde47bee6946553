import numpy as np
import pytest

from engine.common.errors import InputError
from engine.tables import TableSource, parse_table
from tests.engine.tables.test_source import COUNT, DAYS, LABELS, SAMPLING, A, B, C, source_of, table_of

PERSON = COUNT // 4
MIXED = np.argsort(C)
AGE = (45 + 12 * C).round().astype(int)


def in_any_order(**columns):
    """The guess, which shuffling the rows does not change."""
    source = source_of(**columns)
    shuffled = source_of(**{name: np.asarray(values)[MIXED] for name, values in columns.items()})
    assert (shuffled.method, shuffled.split_column) == (source.method, source.split_column)
    return source


@pytest.mark.parametrize(
    ("name", "ids"),
    [("nr", 13 + PERSON**2), ("pid", 7001 + PERSON), ("who", PERSON), ("tag", [f"K{n}" for n in PERSON])],
)
def test_repeated_people_are_recognised_from_the_data(name, ids):
    source = in_any_order(a=A, age=AGE[PERSON], **{name: ids}, y=LABELS[PERSON])
    assert (source.method, source.split_column, source.feature_names) == ("group", name, ["a", "age"])


def test_the_few_subjects_of_a_small_study_stay_together():
    for ids in (308 + COUNT % 12, [f"S{n % 12}" for n in COUNT]):
        source = in_any_order(Subject=ids, a=A, y=B)
        assert (source.method, source.feature_names) == ("group", ["a"])
    lessons = np.array(["art", "maths", "music", "history", "physics", "French", "sport", "drama"])
    assert in_any_order(Subject=lessons[COUNT % 8], a=A, y=B).method == "random"


def test_a_label_that_belongs_to_the_person_is_evidence_enough():
    for label in (LABELS[PERSON], PERSON < 25):
        assert in_any_order(a=A, who=PERSON, y=label).split_column == "who"


def test_an_id_in_the_last_column_is_not_the_target():
    source = source_of(a=A, age=AGE[PERSON], ill=LABELS[PERSON], who=PERSON)
    assert (source.target, source.split_column) == ("ill", "who")


@pytest.mark.parametrize(
    "columns",
    [
        {"years": AGE, "squared": AGE**2, "band": [f"b{n // 10 * 7 % 5}" for n in AGE], "old": AGE > 60},
        {"a": A, "budget": (1e5 * np.exp(C)).astype(int)[PERSON], "coastal": LABELS[PERSON]},
        {"town": [chr(97 + n % 25) + chr(97 + n // 25) for n in PERSON], "region": LABELS[PERSON]},
    ],
    ids=["derived columns", "a measurement of a group", "nested categories"],
)
def test_measurements_and_categories_are_not_subjects(columns):
    source = in_any_order(**columns, y=B)
    assert (source.method, source.ignored) == ("random", {})


def test_dated_events_are_split_in_time_order_whatever_the_order_of_the_rows():
    source = in_any_order(born=DAYS[MIXED] - 9000, sold=DAYS, a=A, y=B)
    assert (source.method, source.split_column) == ("time", "sold")


@pytest.mark.parametrize("name", ["date of birth", "DOB", "birthDate", "born"])
def test_a_date_of_birth_is_an_ordinary_feature(name):
    source = in_any_order(**{name: DAYS}, y=B)
    assert (source.method, source.schema.features[0].is_date) == ("random", True)


def test_a_year_that_an_age_counts_from_is_no_event():
    born = 1900 + MIXED % 60
    life = np.where(A > 0, 1992 - born, np.minimum(1992 - born, AGE))  # the rest have died
    assert in_any_order(year=born, life=life, y=B).method == "random"
    assert in_any_order(year=born, a=A, y=life).method == "random"
    assert in_any_order(year=born, age=AGE, since=born - 1900, y=B).method == "time"


def test_people_on_many_dates_are_split_by_time_unless_the_outcome_is_theirs():
    visits = {"nr": PERSON, "seen": DAYS[MIXED], "age": AGE[PERSON], "a": A}
    by_time = in_any_order(**visits, y=LABELS)
    assert (by_time.method, "nr" in by_time.feature_names) == ("time", False)
    assert in_any_order(**visits, y=LABELS[PERSON]).method == "group"


@pytest.mark.parametrize("rows", [101, 404])
def test_a_target_with_too_many_classes_is_refused(rows):
    with pytest.raises(InputError, match="'target' has 101 classes; the limit is 100"):
        source_of(target=[f"c{n % 101}" for n in range(rows)], a=np.arange(rows) / 7, b=np.arange(rows) % 2)


def test_an_unnamed_first_column_is_a_row_index():
    index = MIXED * 5 + 3
    assert source_of(**{"": index}, a=A, y=LABELS).ignored == {"Column 1": "row counter"}
    without_header = parse_table("\n".join(f"{n},{a},{b}" for n, a, b in zip(index, A, B, strict=True)))
    assert not TableSource.guess(without_header).ignored


@pytest.mark.parametrize("rate", [0.01, 0.4])
def test_columns_that_say_whether_a_cost_is_zero_are_leakage(rate):
    random = np.random.default_rng(0)
    age, urban = random.normal(size=6000), random.integers(2, size=6000)
    claims = random.poisson(rate * np.exp(0.5 * age + urban - 0.5))
    policies = {"age": age, "urban": urban, "claimed": 1 * (claims > 0), "claims": claims}
    table = table_of(**policies, cost=claims * random.gamma(1, 900, 6000))
    source = TableSource.guess(table)
    assert source.split(SAMPLING).leakage == ("claimed", "claims")
    assert source.without(["claimed", "claims"]).split(SAMPLING).leakage == ()
    assert TableSource.guess(table, "claims").split(SAMPLING).leakage == ("claimed", "cost")


_MONTHS = np.arange("2010-01", "2020-01", dtype="datetime64[M]").astype("datetime64[D]")
_SPRING = np.arange("2024-03-01", "2024-07-01", dtype="datetime64[D]")


@pytest.mark.parametrize(
    "days",
    [_MONTHS, _MONTHS - 1, _MONTHS[0] + 7 * np.arange(60), _SPRING, _SPRING[np.is_busday(_SPRING)]],
    ids=["months", "ends of months", "weeks", "whole months of days", "working days"],
)
def test_serial_numbers_that_follow_the_calendar_are_dates_under_any_name(days):
    days = days[COUNT % len(days)]
    source = in_any_order(sold=days.astype(int) + 25_569, a=A, y=B)
    assert (source.method, source.table["sold"].text(0)) == ("time", str(days[0]))
    later = source.with_validation(table_of(sold=[45_306, 45_310], a=[1, 2], y=[1, 2])).split(SAMPLING)
    assert later.validation.columns[0, 0] == np.datetime64("2024-01-15").astype(int)


@pytest.mark.parametrize(
    "values", [40_000 + (3_000 * C).astype(int), 21_000 + 700 * (COUNT % 30), 30_001 + COUNT]
)
def test_measurements_and_counters_of_that_size_stay_numbers(values):
    assert table_of(sold=values, y=B)["sold"].kind == "number"


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("target a price", "target"),
        ("survived a class", "survived"),
        ("a attrition b", "attrition"),
        ("price a b", "price"),
        ("price units b", "b"),
        ("sales price b", "sales"),
        ("class a price", "price"),
        ("a b year", "b"),
        ("a b day_of_week kfold", "b"),
    ],
)
def test_the_target_is_guessed_from_names_before_places(names, target):
    assert source_of(**dict(zip(names.split(), (A, B, C, A * B), strict=False))).target == target


def test_a_nearly_empty_last_column_is_not_the_target():
    assert source_of(a=A, b=B, c=np.where(COUNT % 10, "", C.astype(str))).target == "b"


@pytest.mark.parametrize(
    ("name", "values", "method"),
    [
        ("when", [f"{1990 + n // 4} Q{n % 4 + 1}" for n in COUNT // 5], "time"),
        ("fiscal_year", 2001 + COUNT % 9, "time"),
        ("yr", 2001 + COUNT % 9, "time"),
        ("period", 202301 + COUNT % 12, "time"),
        ("time", 1990 + COUNT / 12, "time"),
        ("ordered", 45000 + (COUNT * 37) % 300, "time"),
        ("period", 1 + COUNT % 12, "random"),
        ("time", 1500 + 5 * COUNT, "random"),
        ("model_year", 2001 + COUNT % 9, "random"),
        ("ordered", 21000 + (COUNT * 37) % 300, "random"),
        ("salary", 45000 + (COUNT * 37) % 300, "random"),
    ],
)
def test_time_is_known_in_the_forms_that_businesses_write(name, values, method):
    assert in_any_order(**{name: values}, a=A, y=B).method == method


def test_quarters_weeks_and_months_begin_on_their_first_day():
    written = [
        "2024 Q2",
        "2024q2",
        "2024-Q2",
        "Q2 2024",
        "Q22024",
        "2024-W14",
        "2024 W14",
        "2024M04",
        "2024m4",
    ]
    column = table_of(when=written, y=A)["when"]
    assert (column.kind, {column.text(row) for row in range(9)}) == ("date", {"2024-04-01"})
    assert table_of(part=["1234Q1", "5678Q2", "2024M13"], y=A)["part"].kind == "category"


def test_animals_that_are_tagged_one_diet_after_another_stay_together():
    diet = np.where(PERSON < 25, "barley", "lupins")
    assert in_any_order(tag=[f"B{n:02}" for n in PERSON], diet=diet, a=A, y=B).split_column == "tag"
    assert in_any_order(Rat=1 + COUNT % 16, a=A, y=B).split_column == "Rat"
