import numpy as np
import pandas as pd
import pytest

from engine import Dataset, RandomForest
from engine.common.errors import InputError

STEPS = np.arange(40)
DAYS = pd.Series(pd.date_range("1970-01-02", periods=40))
BANDS = pd.Series(pd.cut(STEPS, [-1, 4, 19, 100]))
COLUMNS = {
    "date": (DAYS, 1),
    "zone": (DAYS.dt.tz_localize("Etc/GMT-6"), 0.75),
    "plain date": (DAYS.dt.date, 1),
    "period": (DAYS.dt.to_period("D"), 1),
    "duration": (pd.Series(pd.to_timedelta(STEPS + 1, "D")), 24),
    "cut": (BANDS, 0),
    "codes": (pd.Series(STEPS // 20 + 7).astype("category"), 0),
    "ordered codes": (pd.Series(pd.Categorical(STEPS + 7, ordered=True)), 7),
    "Int64": (pd.Series(STEPS + 7, dtype="Int64"), 7),
    "boolean": (pd.Series(STEPS < 20, dtype="boolean"), 1),
    "string": (pd.Series(np.where(STEPS < 20, "a", "b"), dtype="string"), 0),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_is_learnt_from_and_predicted_from(kind):
    column, first = COLUMNS[kind]
    frame = pd.DataFrame({"x": column.mask(STEPS == 5), "same": 1.0})
    data = Dataset(frame, STEPS >= 20, "classification")
    np.testing.assert_array_equal(data.columns[0, [0, 5]], [first, np.nan])
    fit = RandomForest().fit(data)
    assert fit.predict(pd.DataFrame({"same": 1.0, "x": column.iloc[[39, 0]]})).tolist() == [True, False]


def test_intervals_keep_their_order():
    (feature,) = Dataset(BANDS.to_frame(), STEPS, "regression").schema.features
    assert feature.levels == ("(-1, 4]", "(4, 19]", "(19, 100]")


def test_codes_match_with_or_without_their_type():
    plain = pd.DataFrame({"x": [10, 2, 2]})
    numbers, codes = (Dataset(frame, [1, 2, 3], "regression") for frame in (plain, plain.astype("category")))
    assert numbers.conform(codes.schema).columns.tolist() == codes.columns.tolist() == [[0, 1, 1]]
    assert codes.conform(numbers.schema).columns.tolist() == [[10, 2, 2]]


def test_dates_are_not_taken_for_numbers():
    numbers, dates = (Dataset(pd.DataFrame({"x": x}), STEPS, "regression") for x in (STEPS, DAYS))
    with pytest.raises(InputError, match="'x' holds dates here"):
        dates.conform(numbers.schema)
