"""From the sum of an ensemble's trees to its predictions."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.kernels.arithmetic import exp, sigmoid
from engine.kernels.compiled import inlined, kernel

SUM, ODDS, LOG, AVERAGE, SHARE = range(5)
MEDIAN = -1
_JUST_UNDER_HALF = 0.5 - 2.0**-54


class Link(NamedTuple):
    """SUM: the scores are the predictions.

    ODDS: `constant` × the scores are log-odds, or with several classes the inputs of a softmax.
    LOG: the scores are the logarithms of the predictions.
    AVERAGE: the mean over members, or `constant` if there are none.
    SHARE: the mean over members and one extra vote, with which the scores start: the training class shares
    or rate. `constant` is what the plain average of no members gives.
    MEDIAN: the scores are the predictions, but they are the weighted median of the trees and no sum.
    """

    kind: int
    constant: float = 0.0
    is_mirrored: bool = (
        False  # even chances go to the first class, as they did before the classes were swapped
    )

    @property
    def is_sum(self) -> bool:
        return self.kind != MEDIAN

    def mirrored(self) -> "Link":
        return self._replace(is_mirrored=True)

    def predictions(self, scores: Floats, members: int) -> Floats:
        """Predictions in the shape of `scores`, which is (outputs, ...)."""
        flat = as_floats(scores).reshape(len(scores), -1)
        predictions = np.empty_like(flat)
        fill_predictions(self, flat, np.full(flat.shape[1], float(members)), predictions)
        return predictions.reshape(scores.shape)


@kernel
def fill_predictions(link: Link, scores: Floats, members: Floats, predictions: Floats) -> None:
    """`members` holds, for each case, how many members its scores sum."""
    if link.kind == ODDS and len(scores) > 1:
        _fill_softmax(link.constant, scores, predictions)
        return
    for output in range(len(scores)):
        row, predicted = scores[output], predictions[output]
        if link.kind == ODDS:
            for case in range(len(row)):
                predicted[case] = sigmoid(link.constant * row[case])
        elif link.kind == LOG:
            for case in range(len(row)):
                predicted[case] = exp(row[case])
        elif link.kind == SHARE:
            for case in range(len(row)):
                share = row[case] / (members[case] + 1)
                predicted[case] = 0.5 if abs(share - 0.5) < 1e-13 else share  # rounding must break no tie
        elif link.kind == AVERAGE:
            for case in range(len(row)):
                predicted[case] = row[case] / members[case] if members[case] else link.constant
        else:
            for case in range(len(row)):
                predicted[case] = row[case]
        for case in range(len(row) if link.is_mirrored else 0):
            predicted[case] = _JUST_UNDER_HALF if predicted[case] == 0.5 else predicted[case]


@inlined
def _fill_softmax(scale: float, scores: Floats, probabilities: Floats) -> None:
    classes, cases = scores.shape
    largest = probabilities[classes - 1]  # which is the last to be filled
    for label in range(classes):
        score = scores[label]
        for case in range(cases):
            largest[case] = max(largest[case], score[case]) if label else score[case]
    for label in range(classes):
        score, row = scores[label], probabilities[label]
        for case in range(cases):
            row[case] = scale * (score[case] - largest[case])
        for case in range(cases):
            row[case] = exp(row[case])
    for case in range(cases):
        total = 0.0
        for label in range(classes):
            total += probabilities[label, case]
        share = 1 / total
        for label in range(classes):
            probabilities[label, case] *= share
