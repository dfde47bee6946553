"""Where AdaBoost's α comes from."""

from typing import Any

import numpy as np

from engine.common.arrays import Floats


def round_loss_parts(error: Any, step: Any, classes: int) -> tuple[Floats, Floats]:
    """The weight of a learner's right and wrong cases after a step: (1 − ε) e^(−α) and ε e^α for two classes."""
    return (1 - error) * np.exp(-2 * step * (classes - 1) / classes), error * np.exp(2 * step / classes)


def round_loss(error: Any, step: Any, classes: int) -> Floats:
    """The factor by which a step multiplies the exponential loss. α is the step that makes it least."""
    right, wrong = round_loss_parts(error, step, classes)
    return right + wrong
