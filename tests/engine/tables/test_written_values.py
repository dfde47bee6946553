from datetime import date

import numpy as np
import pytest

from engine.tables import parse_table
from tests.engine.tables.test_reading import column_of


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1.1M", "$750K", "$900", "-$2bn"], [1_100_000, 750_000, 900, -2e9]),
        (["$2M", "$3.5 million"], [2e6, 3.5e6]),
        (["1,5 M€", "750 k€"], [1_500_000, 750_000]),
        (["1.5M", "750K", "20"], [1_500_000, 750_000, 20]),
        (["10k", "500"], [10_000, 500]),
        (["5 m", "7 m"], [5, 7]),
        (["300 K", "310 K"], [300, 310]),
        (["5 kr", "9 kr"], [5, 9]),
        (["58:30", "1:02:15", "3:20.5"], [3510, 3735, 200.5]),
        (["18:30", "08:15:00", "6:45"], [18.5, 8.25, 6.75]),
        (["-0:30:00", "30:30:00", "1200:00:00"], [-0.5, 30.5, 1200]),
        (["<0.05", "1.5", "0.75", "2.5", ">200"], [0.025, 1.5, 0.75, 2.5, 202]),
        (["<10", "0.5", "3", "40", ">20"], [0.25, 0.5, 3, 40, 40.4]),
    ],
)
def test_one_scale_for_a_column(cells, values):
    assert column_of(*cells).values.tolist() == pytest.approx(values, rel=1e-14)


@pytest.mark.parametrize(
    "cells", [["$5 each", "$7 dozen", "$3 each", "$8 dozen"], ["<=50K", ">50K"], ["<5", "5", ">5"] * 9]
)
def test_suffixes_and_bounds_that_make_labels(cells):
    assert set(column_of(*cells).levels) == set(cells)


def test_a_detection_limit_gets_a_note():
    (note,) = parse_table("lead,n\n<0.05,1\n0.3,2\n0.4,3\n0.9,4").notes
    assert "1 value in 'lead' below every measured one" in note


SOON = date.today().year + 3


@pytest.mark.parametrize(
    "years", [[1952, 1996, 1944, 1975], [1955, 1964], [1935, 1970, 2005], [SOON - 8, SOON], [SOON, SOON + 4]]
)
def test_two_digit_years_stay_together(years):
    column = column_of(*(f"4/27/{year % 100:02}" for year in years))
    assert [column.text(row) for row in range(len(years))] == [f"{year}-04-27" for year in years]


def test_a_year_written_in_full_is_never_moved():
    assert column_of("4/27/2062", "4/27/96").text(0) == "2062-04-27"


@pytest.mark.parametrize(
    ("others", "is_label"),
    [
        (["EU", "APAC"], True),
        (["DE", "FR", "ZA"], True),
        (["male", "female"], False),
        (["MALE", "FEMALE"], False),
        (["A", "B", "AB", "O"], False),
    ],
)
def test_na_is_a_label_among_codes_like_it(others, is_label):
    assert ("NA" in column_of("NA", *others).levels) == is_label


def test_na_stays_missing_in_a_file_that_uses_it_so():
    assert parse_table("state,n\nNY,1\nCA,NA\nTX,3\nNA,4")["state"].levels == ("CA", "NY", "TX")


@pytest.mark.parametrize("odd", ["-0", "-0.0", "0.1", "9007199254740993", "5e-324", "+1", ".5", "1E5", "1."])
def test_a_plain_number_is_read_to_the_last_bit(odd):
    cells = ["0.30000000000000004", odd, "-17"]
    assert column_of(*cells).values.tobytes() == np.array([*map(float, cells)]).tobytes()
