"""Ensemble Lab's engine: AdaBoost, gradient boosting and the random forest, on numpy and numba."""

from importlib import import_module
from typing import Any

# What scripts use, by module. Each is imported when it is asked for, so a command loads only what it needs.
_EXPORTS = {
    "common.errors": ("InputError",),
    "data.costs": ("Costs",),
    "data.dataset": ("Dataset",),
    "data.previews": ("named_source",),
    "tables": ("ReadOptions", "TableSource", "read_table"),
    "ensembles": ("AdaBoost", "GradientBoosting", "RandomForest"),
    "ensembles.bands": ("prediction_band",),
    "ensembles.decision_tree": ("DecisionTree",),
    "ensembles.fit": ("Curve", "Fit"),
    "experiment": ("Experiment",),
    "lab": ("Lab",),
    "comparison": ("compare",),
    "evidence.choosing.board": ("finished_board",),
    "evidence.choosing.candidates": ("Ledger", "live_candidates"),
    "evidence.choosing.tuning": ("tune",),
    "evidence.refitting.bias_variance": ("decompose",),
    "evidence.refitting.learning_curves": ("learning_curves",),
    "evidence.refitting.sweeps": ("sweep",),
    "evidence.refitting.tree_correlation": ("tree_correlation",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
