import numba
import numpy as np

from engine.kernels import vectors


def _use_every_operation(values, words, rows, out):
    first, second = vectors.load(values, 1), vectors.load(values, 9)
    mask = vectors.where(first > second, first, second) >= 2
    vectors.store(out, 0, vectors.where(mask, (first + 1) * second, 3 - first / 4))
    evens, odds = vectors.evens_and_odds(first, second)
    pairs, fours = vectors.running_pair_sums(evens, odds * 0 + 2), vectors.running_four_sums(odds, evens * 0)
    low, high = vectors.low_and_high(vectors.load(words, 3), 29)
    for at, vector in enumerate((pairs[0], pairs[1], fours[0], fours[1], low, high - vectors.places())):
        vectors.store(out, 8 + 8 * at, vector + vectors.repeated(0.5))
    vectors.store(out, 56, vectors.gather(values, rows, 2))
    return vectors.largest(first), vectors.sum_of(second), vectors.bits_of(mask)


def test_compiled_vectors_do_what_their_plain_python_does():
    random, compiled = np.random.default_rng(0), numba.njit(_use_every_operation)
    for _ in range(50):
        values, (plain, fast) = 1.0 * random.integers(-9, 9, 17), np.zeros((2, 64))
        words = ((random.integers(-(2**26), 2**26, 16) << 32) + random.integers(2**26, size=16)).view(float)
        rows = random.integers(17, size=10, dtype=np.uint32)
        assert compiled(values, words, rows, fast) == _use_every_operation(values, words, rows, plain)
        assert (fast == plain).all()
