"""AdaBoost's α against ε. A numeric target has 0 classes, and the same curve as two."""

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import log
from engine.kernels.compiled import kernel

EPSILON_CLIP = 1e-10  # keeps α finite
LIGHTEST = -200.0  # the log of the smallest relative weight: no case drops out altogether


@kernel
def learner_weight(error: float, classes: int) -> float:
    """α, before shrinkage, for a learner with this weighted error."""
    error = min(max(error, EPSILON_CLIP), 1 - EPSILON_CLIP)
    return 0.5 * log((1 - error) / error * max(classes - 1, 1))


def alpha_curve(errors: Floats, classes: int) -> Floats:
    return np.array([learner_weight(error, classes) for error in errors.tolist()])


def chance_error(classes: int) -> float:
    """The error of guessing, at which α is zero."""
    return (classes - 1) / classes if classes else 0.5
