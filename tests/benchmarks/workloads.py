"""What the engine benchmark fits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from sklearn.datasets import make_classification, make_friedman1, make_hastie_10_2, make_moons

from tests.benchmarks import peers


@dataclass
class Arrays:
    task: str
    X: np.ndarray
    y: np.ndarray
    X_validation: np.ndarray
    y_validation: np.ndarray
    categories: list = field(default_factory=list)


def _cut(task, rows, X, y, categories=()):
    return Arrays(task, X[:rows], y[:rows], X[rows:], y[rows:], list(categories))


def moons(rows, validation):
    return _cut("classification", rows, *make_moons(rows + validation, noise=0.3, random_state=0))


def spheres(rows, validation):
    X, y = make_hastie_10_2(rows + validation, random_state=0)
    return _cut("classification", rows, X, (y > 0).astype(int))


def friedman(rows, validation, features=10):
    return _cut("regression", rows, *make_friedman1(rows + validation, features, noise=1, random_state=0))


def clusters(rows, validation, features, classes):
    shape = {"n_informative": min(10, features - 2), "n_classes": classes, "flip_y": 0.05}
    return _cut(
        "classification", rows, *make_classification(rows + validation, features, random_state=0, **shape)
    )


def categories_and_gaps(rows, validation):
    random = np.random.default_rng(0)
    X, y = make_friedman1(rows + validation, 12, noise=1, random_state=0)
    for column, levels in ((9, 4), (10, 12), (11, 40)):
        X[:, column] = random.integers(levels, size=len(y))
        y += 2 * random.normal(size=levels)[X[:, column].astype(int)]
    X[random.random(X.shape) < 0.1] = np.nan
    return _cut("regression", rows, X, y, (9, 10, 11))


def amounts(rows, validation, loss):
    """Counts, costs, or costs that are often zero, whose mean follows Friedman's function."""
    random = np.random.default_rng(0)
    X, y = make_friedman1(rows + validation, 12, random_state=0)
    counts = random.poisson(np.exp(y / 8 - 2))
    drawn = {"poisson": counts, "gamma": random.gamma(2, np.exp(y / 8 - 2)), "tweedie": random.gamma(counts)}
    return _cut("regression", rows, X, 1.0 * drawn[loss])


@dataclass
class Work:
    title: str
    model: str
    data: Callable
    members: int
    peers: tuple
    depth: int | None = None
    rate: float = 0.1
    loss: str | None = None
    features_per_split: int | None = None
    has_table_defaults: bool = False  # Newton splits with λ, a subsample, and a third of the features


FASTEST = (peers.hessboost, peers.lightgbm)
HISTOGRAM = (*FASTEST, peers.xgboost, peers.sklearn_histogram)
BOOSTERS = (*HISTOGRAM, peers.sklearn_boosting)
FORESTS = (peers.intelex_forest, peers.sklearn_forest)


def boosting(title, data, rounds, depth, rivals=FASTEST, **more):
    return Work(f"Gradient boosting, {title}", "boosting", data, rounds, rivals, depth=depth, **more)


def forest(title, data, trees, features_per_split, rivals=FORESTS):
    return Work(f"Forest, {title}", "forest", data, trees, rivals, features_per_split=features_per_split)


def adaboost(title, data, rounds, depth):
    return Work(f"AdaBoost, {title}", "adaboost", data, rounds, (peers.sklearn_adaboost,), depth, rate=1)


# scikit-learn's exact booster needs minutes on the two large rows, so it sits those out.
MAIN = [
    boosting("400 × 2, 500 rounds, depth 3", lambda: moons(400, 2_000), 500, 3, BOOSTERS),
    boosting("2,000 × 10, 400 stumps", lambda: spheres(2_000, 10_000), 400, 1, BOOSTERS, rate=1),
    boosting("16,000 × 10, 500 rounds, depth 6", lambda: friedman(16_000, 4_000), 500, 6, HISTOGRAM),
    boosting("200,000 × 20, 100 rounds, depth 6", lambda: friedman(200_000, 50_000, 20), 100, 6, HISTOGRAM),
    adaboost("2,000 × 10, 400 stumps", lambda: spheres(2_000, 10_000), 400, 1),
    forest("400 × 2, 300 trees", lambda: moons(400, 2_000), 300, 1),
    forest("2,000 × 10, 300 trees", lambda: spheres(2_000, 10_000), 300, 3),
    forest("16,000 × 10, 100 trees", lambda: friedman(16_000, 4_000), 100, 3),
]

WIDE = [
    boosting(
        "two classes, 50,000 × 20, 200 rounds, depth 6", lambda: clusters(50_000, 10_000, 20, 2), 200, 6
    ),
    boosting("7 classes, 10,000 × 20, 100 rounds, depth 4", lambda: clusters(10_000, 3_000, 20, 7), 100, 4),
    boosting(
        "absolute loss, 8,000 × 10, 300 rounds, depth 4",
        lambda: friedman(8_000, 2_000),
        300,
        4,
        loss="absolute",
    ),
    boosting(
        "Huber loss, 8,000 × 10, 300 rounds, depth 4",
        lambda: friedman(8_000, 2_000),
        300,
        4,
        (peers.lightgbm,),  # hessboost has only the pseudo-Huber loss
        loss="huber",
    ),
    boosting(
        "quantile loss, 8,000 × 10, 300 rounds, depth 4",
        lambda: friedman(8_000, 2_000),
        300,
        4,
        loss="quantile",
    ),
    *(
        boosting(
            f"{name} loss, 15,000 × 12, 200 rounds, depth 4",
            partial(amounts, 15_000, 5_000, name.lower()),
            200,
            4,
            loss=name.lower(),
        )
        for name in ("Poisson", "gamma", "Tweedie")
    ),
    boosting(
        "exponential loss, 8,000 × 10, 300 rounds, depth 4",
        lambda: spheres(8_000, 2_000),
        300,
        4,
        loss="exponential",
    ),
    boosting(
        "categories and gaps, 20,000 × 12, 300 rounds, depth 4",
        lambda: categories_and_gaps(20_000, 5_000),
        300,
        4,
    ),
    boosting("1,500 × 30, 300 rounds, depth 5", lambda: clusters(1_500, 500, 30, 2), 300, 5),
    boosting("5,000 × 1,000, 50 rounds, depth 4", lambda: clusters(5_000, 1_000, 1_000, 2), 50, 4),
    boosting("1,000,000 × 30, 50 rounds, depth 3", lambda: friedman(1_000_000, 200_000, 30), 50, 3),
    boosting("400 × 2, 10,000 rounds, depth 3", lambda: moons(400, 2_000), 10_000, 3, rate=0.01),
    adaboost("7 classes, 5,000 × 20, 100 rounds, depth 3", lambda: clusters(5_000, 2_000, 20, 7), 100, 3),
    forest("7 classes, 10,000 × 20, 100 trees", lambda: clusters(10_000, 3_000, 20, 7), 100, 4, FORESTS[:1]),
    forest("5,000 × 1,000, 100 trees", lambda: clusters(5_000, 1_000, 1_000, 2), 100, 31, FORESTS[:1]),
    forest("200,000 × 20, 20 trees", lambda: clusters(200_000, 50_000, 20, 2), 20, 4, FORESTS[:1]),
]


def _three_fits(rows, features, trees):
    data, shape = partial(clusters, rows, rows // 3, features, 2), f"{rows:,} × {features}"
    defaults = {"has_table_defaults": True, "features_per_split": features // 3}
    return [
        boosting(f"{shape}, 200 rounds, depth 5", data, 200, 5),
        boosting(f"a table's defaults, {shape}, 200 rounds", data, 200, 4, **defaults),
        forest(f"{shape}, {trees} trees", data, trees, int(features**0.5), FORESTS[:1]),
    ]


WIDE += _three_fits(640, 8, 300) + _three_fits(1_100, 13, 300)
WIDE += _three_fits(9_000, 15, 200) + _three_fits(120_000, 25, 40)
WIDE += _three_fits(1_750, 18, 300) + _three_fits(6_500, 22, 200) + _three_fits(70_000, 17, 40)
WIDE += _three_fits(1_350, 16, 300)
# Shapes on which no kernel was tuned.
FRESH = _three_fits(1_550, 21, 300) + _three_fits(12_000, 24, 200) + _three_fits(90_000, 14, 40)
