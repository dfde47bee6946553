"""The array types that the engine passes around."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]

# Unsigned, so that compiled code need not allow for negative indices.
Rows = NDArray[np.uint32]
Codes = NDArray[np.uint16]


def as_floats(array: ArrayLike) -> Floats:
    """The one dtype, layout and flag set that kernels take. Any other would compile them again."""
    return np.require(array, np.float64, ["C", "W"])


def padded_bytes(rows: int, columns: int) -> NDArray[np.uint8]:
    """A row's bytes are read eight at a time, so memory goes on after the last."""
    return np.empty((rows + 8, columns), np.uint8)[:rows]


def aligned_zeros(*shape: int) -> Floats:
    """They start on a cache line, so that no vector straddles two."""
    room = np.zeros(math.prod(shape) + 8)
    return room[-room.ctypes.data % 64 // 8 :][: len(room) - 8].reshape(shape)
