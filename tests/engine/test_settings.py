import pytest

from engine import InputError
from engine.settings import ITERATIONS, LEARNING_RATE, NOISE, SEED


@pytest.mark.parametrize(
    ("setting", "typed", "value"),
    [
        *(
            (ITERATIONS, typed, 1_000)
            for typed in ("1000", "1.000", "1,000", "1 000", "1\u202f000", "1'000", "1e3")
        ),
        (ITERATIONS, "2.500", 2_500),
        (ITERATIONS, "10.000", 10_000),
        (ITERATIONS, "300.0", 300),
        (SEED, "1.234.567", 1_234_567),
        (LEARNING_RATE, "1.000", 1),
        (LEARNING_RATE, "0,050", 0.05),
        (NOISE, "12,5%", 0.125),
    ],
)
def test_a_number_is_read_as_it_was_meant(setting, typed, value):
    assert setting.parse(typed) == value


@pytest.mark.parametrize("typed", ["1.5", "1,5", "1.00", "1,00", "1.0000", "0.500", "1.000,5", "12 34"])
def test_a_whole_number_is_never_guessed(typed):
    with pytest.raises(InputError, match="Iterations must be a whole number"):
        ITERATIONS.parse(typed)
