import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from engine.kernels.arithmetic import exp, log, maximum, total, value_at


@njit
def exps_and_logs(values):
    return np.array([exp(own) for own in values]), np.array([log(exp(own)) for own in values])


@njit
def summaries(values, level):
    return value_at(values.copy(), level * (len(values) - 1)), total(values), maximum(values)


def test_exp_and_log_are_right_to_within_rounding():
    values = np.concatenate([np.linspace(-690, 690, 2_001), np.linspace(-1, 1, 2_001)])
    exps, logs = exps_and_logs(values)
    assert exps == pytest.approx(np.exp(values), rel=1e-15, abs=0)
    assert logs == pytest.approx(np.log(exps), rel=1e-15, abs=0)


@given(
    st.lists(st.integers(-5, 5) | st.floats(-1e6, 1e6), min_size=1, max_size=60),
    st.sampled_from([0, 0.5, 0.9, 1]),
)
def test_quantile_total_and_maximum_equal_numpys(values, level):
    values = np.array(values, dtype=float)
    assert summaries(values, float(level)) == pytest.approx(
        (np.quantile(values, level), values.sum(), values.max()), abs=1e-6
    )
