"""One file for each model, and the machinery that grows and scores them member by member."""

from engine.ensembles.adaboost import AdaBoost
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.gradient_boosting import GradientBoosting
from engine.ensembles.random_forest import RandomForest

# The models that race, in the order in which they are shown.
MODELS: dict[str, type[Ensemble]] = {kind.key: kind for kind in (AdaBoost, GradientBoosting, RandomForest)}
for _kind in MODELS.values():
    if _kind.is_boosted:
        _kind.declare_round_setting()
