"""Names for the array types that the engine passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]

# Unsigned, so that compiled code need not allow for negative indices.
Rows = NDArray[np.uint32]
Codes = NDArray[np.uint16]
