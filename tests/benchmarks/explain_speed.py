"""`fit.explain` beside LightGBM's `pred_contrib`, and its values beside those of `shap` on the very same trees."""

import time

import lightgbm
import numpy as np
import shap

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting, RandomForest
from engine.kernels.parallel import THREADS
from engine.trees.grown import values_go_left
from engine.trees.storage import LEAF, node_values
from tests.benchmarks.timing import median_seconds, print_header, print_row, show_seconds

TREES, DEPTH, TRAINING_ROWS, ROWS, FEATURES = 200, 5, 10_000, 2_000, 20


def made_up(rows, seed):
    """Friedman's first problem, rounded to the single precision in which `shap` compares."""
    random = np.random.default_rng(seed)
    X = random.random((rows, FEATURES)).astype(np.float32).astype(np.float64)
    a, b, c, d, e = X.T[:5]
    return X, 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + random.normal(size=rows)


def compare_speed():
    (X, y), (new, _) = made_up(TRAINING_ROWS, 0), made_up(ROWS, 1)
    model, train = GradientBoosting(0.1, TREES, DEPTH, min_leaf=20), Dataset(X, y, "regression")
    settings = {"max_depth": DEPTH, "num_leaves": 2**DEPTH, "num_threads": THREADS, "verbose": -1}
    peer = lightgbm.train(settings, lightgbm.Dataset(X, y), TREES)
    theirs, _ = median_seconds(lambda: peer.predict(new, pred_contrib=True, num_threads=THREADS))
    fit = model.fit(train)
    again, _ = median_seconds(lambda: fit.explain(new))
    firsts = []
    for _ in range(5):  # a fit's first call also counts the training rows in each node
        fit, start = model.fit(train), time.perf_counter()
        fit.explain(new)
        firsts.append(time.perf_counter() - start)
    leaves = sum(int((nodes["feature"] == LEAF).sum()) for nodes in fit.members.nodes(TREES))
    their_leaves = sum(tree["num_leaves"] for tree in peer.dump_model()["tree_info"])
    print_header(
        f"{TREES} trees of depth {DEPTH}, {ROWS:,} rows, {THREADS} threads", "Leaves", "Time", "Speed"
    )
    print_row("LightGBM `pred_contrib`", f"{their_leaves:,}", show_seconds(theirs), "1×")
    for name, seconds in (("first call", float(np.median(firsts))), ("later calls", again)):
        print_row(f"`fit.explain`, {name}", f"{leaves:,}", show_seconds(seconds), f"{theirs / seconds:.1f}×")


def as_shap_tree(trees, tree, train, unit):
    root, end = trees.roots[tree : tree + 2]
    nodes, rows = trees.nodes[root:end], {0: np.arange(len(train))}
    is_leaf = nodes["feature"] == LEAF
    left = np.where(is_leaf, -1, nodes["left"] - root)
    right = np.where(is_leaf, -1, left + 1)
    for node in np.flatnonzero(~is_leaf):
        is_left = values_go_left(
            nodes[node], trees.left_levels, train.columns[nodes["feature"][node], rows[node]]
        )
        rows[left[node]], rows[right[node]] = rows[node][is_left], rows[node][~is_left]
    return {
        "children_left": left,
        "children_right": right,
        "children_default": np.where(nodes["missing_left"], left, right),
        "features": nodes["feature"].copy(),
        "thresholds": nodes["threshold"].copy(),
        "values": unit * node_values(trees, root, end, 1),
        "node_sample_weight": np.array([len(rows[node]) for node in range(len(nodes))], np.float64),
    }


def compare_values():
    X, y = made_up(1_200, 2)
    X[np.random.default_rng(3).random(X.shape) < 0.05] = np.nan
    numbers, new = Dataset(X[:1_000], y[:1_000], "regression"), X[1_000:]
    classes = Dataset(X[:1_000], y[:1_000] > 14, "classification")
    print_header("Model, with gaps", "Largest value", "Largest difference from `shap`")
    for model, train, unit in (
        (GradientBoosting(0.1, 100, 5), numbers, 1),
        (GradientBoosting(0.1, 100, 5), classes, 1),
        (AdaBoost(0.5, 100, 3), classes, 2),
        (RandomForest(20), numbers, 1 / 20),
        (RandomForest(20), classes, 1 / 21),
        (DecisionTree(), numbers, 1),
    ):
        fit = model.fit(train)
        batches = fit.members.batches
        trees = [
            as_shap_tree(batch.trees, tree, train, unit) for batch in batches for tree in range(batch.count)
        ]
        theirs = shap.TreeExplainer({"trees": trees}).shap_values(new, check_additivity=False)
        gap = np.abs(fit.explain(new).values - theirs).max()
        print_row(f"{fit.title}, {train.task}", f"{np.abs(theirs).max():.3g}", f"{gap:.0e}")


if __name__ == "__main__":
    compare_speed()
    compare_values()
