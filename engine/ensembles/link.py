"""From the sum of an ensemble's trees to its predictions."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, as_floats
from engine.kernels.arithmetic import exp, sigmoid
from engine.kernels.compiled import inlined, kernel, shared
from engine.kernels.vectors import WIDTH, load, repeated, store

SUM, ODDS, LOG, AVERAGE, SHARE = range(5)
MEDIAN = -1
_INFINITY_BITS = 0x7FF << 52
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


@lru_cache(64)
def least_score_for(link: Link, prediction: float) -> float:
    """The least single score that predicts this much or more. It halves the range of the floats' bits."""

    def score(place: int) -> float:
        return math.copysign(np.int64(abs(place)).view(np.float64), place)

    low, high = -_INFINITY_BITS, _INFINITY_BITS
    while low < high:
        middle = (low + high) // 2
        is_enough = link.predictions(np.array([[score(middle)]]), 0)[0, 0] >= prediction
        low, high = (low, middle) if is_enough else (middle + 1, high)
    return score(low)


@kernel
def fill_predictions(link: Link, scores: Floats, members: Floats, predictions: Floats) -> None:
    """`members` holds, for each case, how many members its scores sum."""
    if link.kind == ODDS and len(scores) > 1:
        fill_softmax(link.constant, scores, predictions, (0, scores.shape[1]))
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


@shared
def fill_softmax(scale: float, scores: Floats, probabilities: Floats, cases: tuple[int, int]) -> None:
    """For a range of cases."""
    own, last = slice(*cases), len(scores) - 1
    largest = probabilities[last][own]  # which is the last to be filled
    for label in range(len(scores)):
        score = scores[label][own]
        for case in range(len(score)):
            largest[case] = max(largest[case], score[case]) if label else score[case]
    for label in range(last):
        score, row = scores[label][own], probabilities[label][own]
        for case in range(len(score)):
            row[case] = exp(scale * (score[case] - largest[case]))
    score = scores[last][own]
    for case in range(len(score)):
        largest[case] = exp(scale * (score[case] - largest[case]))
    _normalise(probabilities, *cases)


@inlined
def _normalise(probabilities: Floats, first: int, stop: int) -> None:
    tail = stop - (stop - first) % WIDTH
    for case in range(first, tail, WIDTH):
        totals = repeated(0.0)
        for label in range(len(probabilities)):
            totals = totals + load(probabilities[label], case)
        for label in range(len(probabilities)):
            store(probabilities[label], case, load(probabilities[label], case) / totals)
    for case in range(tail, stop):
        total = 0.0
        for label in range(len(probabilities)):
            total += probabilities[label, case]
        for label in range(len(probabilities)):
            probabilities[label, case] /= total
