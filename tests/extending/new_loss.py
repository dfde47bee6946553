"""Another loss, as a contributor would write it at the end of engine/ensembles/losses.py."""

import numpy as np

from engine.ensembles.loss import Loss, register_loss


@register_loss
class Lopsided(Loss):
    """Too low a prediction costs three times as much, so it aims at the 0.75 expectile."""

    name = label = "lopsided"
    metric = "rmse"
    formula = "L = ½ c (y − F)², where c is 3 if y > F"
    residual_formula = "$c ($y − $F_{old})"

    def values(self, outcome, scores, threshold):
        return np.where(outcome > scores[0], 3, 1) * (outcome - scores[0]) ** 2 / 2

    @staticmethod
    def pseudo_residual(y, score, threshold):
        return (3.0 if y > score else 1.0) * (y - score)

    @staticmethod
    def curvature(y, score, residual, parameter):
        return 3.0 if y > score else 1.0

    def best_constant(self, train, parameter):
        return train.mean(train.outcome[None])
