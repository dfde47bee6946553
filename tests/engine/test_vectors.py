import numba
import numpy as np

from engine.kernels import vectors


def _use_every_operation(values, words, out):
    first, second = vectors.load(values, 1), vectors.load(values, 9)
    mask = (first > second) & (first >= -2)
    vectors.store(out, 0, vectors.where(mask, (first + 1) * second, 3 - first / 4))
    vectors.store(out, 8, vectors.running_sums(vectors.evens(first, second), vectors.places()))
    sums = vectors.running_word_sums(vectors.load(words, 0), vectors.load(words, 8))
    vectors.store(out, 16, vectors.halves(sums)[0])
    vectors.store(out, 24, vectors.halves(sums)[1] - vectors.repeated(0.5))
    return vectors.largest(first), vectors.sum_of(second), vectors.bits_of(mask)


def test_compiled_vectors_do_what_their_plain_python_does():
    random, compiled = np.random.default_rng(0), numba.njit(_use_every_operation)
    for _ in range(50):
        values, (plain, fast) = 1.0 * random.integers(-9, 9, 17), np.zeros((2, 32))
        words = ((random.integers(-(2**26), 2**26, 16) << 32) + random.integers(2**26, size=16)).view(float)
        assert compiled(values, words, fast) == _use_every_operation(values, words, plain)
        assert (fast == plain).all()
