"""AdaBoost's weights: the cases', and a learner's α against ε.

A numeric target has 0 classes, and the same curve as two.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.kernels.arithmetic import exp, log, maximum, total
from engine.kernels.compiled import kernel, shared

EPSILON_CLIP = 1e-10  # keeps α finite
_LIGHTEST = -200.0  # the log of the smallest relative weight: no case drops out altogether


@kernel
def learner_weight(error: float, classes: int) -> float:
    """α, before shrinkage, for a learner with this weighted error."""
    error = min(max(error, EPSILON_CLIP), 1 - EPSILON_CLIP)
    return 0.5 * log((1 - error) / error * max(classes - 1, 1))


@shared
def exponentiate(case_weights: Floats, exponents: Floats) -> float:
    """Turn each exponent into its case's weight times e^exponent, normalised. Returns the log of the divisor."""
    largest = maximum(exponents)
    for case in range(len(exponents)):
        exponents[case] = case_weights[case] * exp(max(exponents[case] - largest, _LIGHTEST))
    whole = total(exponents)
    for case in range(len(exponents)):
        exponents[case] /= whole
    return largest + log(whole)


def alpha_curve(errors: Floats, classes: int) -> Floats:
    return np.array([learner_weight(error, classes) for error in errors.tolist()])


def chance_error(classes: int) -> float:
    """The error of guessing, at which α is zero."""
    return (classes - 1) / classes if classes else 0.5
