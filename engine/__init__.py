"""Ensemble Lab's engine: AdaBoost, gradient boosting and the random forest, on numpy and numba."""

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.ensembles.adaboost import AdaBoost
from engine.ensembles.fit import Curve, Fit
from engine.ensembles.gradient_boosting import GradientBoosting
from engine.ensembles.random_forest import RandomForest

__all__ = ["AdaBoost", "Curve", "Dataset", "Fit", "GradientBoosting", "InputError", "RandomForest"]
