"""Random numbers that are the same on every numpy version, and that keep their place.

numpy only promises stable raw bits, not stable distributions. Drawing row by row also means that a
larger sample begins with the smaller one.
"""

import numpy as np

from engine.common.arrays import Floats, Ints


def uniforms(key: tuple[int, ...], rows: int, per_row: int) -> Floats:
    """(per_row, rows) numbers strictly between 0 and 1, decided by `key`."""
    # SeedSequence ignores trailing zeros, so the length goes in too.
    bits = np.random.PCG64([len(key), *key]).random_raw(rows * per_row).reshape(rows, per_row)
    return np.ascontiguousarray(((bits.T >> np.uint64(12)) + 0.5) / 2.0**52)


def normals(radius: Floats, angle: Floats) -> Floats:
    """Standard normals from two arrays of uniforms (Box and Muller)."""
    return np.asarray(np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle))


def shuffled(key: tuple[int, ...], count: int) -> Ints:
    return np.argsort(uniforms(key, count, 1)[0], kind="stable")
