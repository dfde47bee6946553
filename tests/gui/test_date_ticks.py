import numpy as np
import pytest

from gui.plots.ticks import date_ticks, show_date


def labels(first, last, most):
    return [text for _, text in date_ticks(*np.array([first, last], "datetime64[D]").astype(float), most)]


def test_ticks_fall_on_the_calendar():
    assert labels("2010-12-10", "2012-04-01", 5) == ["2011-01", "2011-07", "2012-01"]
    assert labels("1998-03-01", "2021-01-01", 5) == ["2000", "2005", "2010", "2015", "2020"]
    assert labels("2024-01-10", "2024-01-15", 6) == ["2024-01-10", "2024-01-12", "2024-01-14"]


@pytest.mark.parametrize("most", [1, 2, 4, 9])
def test_every_span_of_days_has_two_true_ticks(most):
    for low, span in zip(np.arange(60) * 97.3, np.geomspace(2, 200_000, 60), strict=True):
        ticks = date_ticks(low, low + span, most)
        assert 2 <= len(ticks) <= max(2, most)
        assert all(low - 1 < at <= low + span and show_date(at).startswith(text) for at, text in ticks)
