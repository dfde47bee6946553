"""Small data sets and shortcuts for the engine's tests."""

import numpy as np

from engine import Dataset, GradientBoosting
from engine.data.dataset import Schema
from engine.trees.storage import LEAF


def classes(x, y):
    return Dataset(_table(x), y, "classification")


def numbers(x, y):
    return Dataset(_table(x), y, "regression")


def outcomes(y, task="regression", weight=None, target="y"):
    """Cases without features. Classes are given by their indices."""
    labels = tuple(range(max(2, int(np.max(y, initial=0)) + 1))) if task == "classification" else ()
    schema = Schema(task, (), target, labels)
    return Dataset.from_columns(schema, np.empty((0, len(y))), np.asarray(y, float), weight=weight)


def _table(x):
    return x if np.ndim(x) == 2 else [[value] for value in x]


def noisy(kind, rows=200, features=4, seed=0):
    """`kind` is 0 for regression, or the number of classes."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    signal = X[:, 0] * X[:, 1] + np.sin(2 * X[:, -1]) + 0.5 * random.normal(size=rows)
    if not kind:
        return numbers(X, signal)
    return classes(X, np.searchsorted(np.quantile(signal, np.arange(1, kind) / kind), signal))


def one_tree(data, depth, min_leaf=1):
    """A least-squares tree: one full step of squared-loss boosting."""
    return GradientBoosting(1, 1, depth, min_leaf=min_leaf).fit(data)


def splits_of(fit):
    nodes = fit.members.batches[0].trees.nodes
    return nodes[nodes["feature"] != LEAF]
