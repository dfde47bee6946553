"""A small table with every kind of column, and a model of each kind on it."""

import csv

import numpy as np

from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.candidates import Candidate, Ledger
from engine.experiment import Experiment
from engine.predicting.refitting import refit_to_keep
from engine.tables import TableSource, parse_table

TARGETS = "price", "sold", "grade", "band", "claims", "years"
SMALL = {"iterations": 8, "forest_size": 4, "forest_depth": 4, "depth": 3, "stop_early": False}
# For each kind of model: its key, its target, and what else it takes.
KINDS = {
    "boosted_number": ("gradient_boosting", "price", {}),
    "boosted_two_classes": ("gradient_boosting", "sold", {"miss_cost": 3}),
    "boosted_three_classes": ("gradient_boosting", "grade", {}),
    "boosted_rate": ("gradient_boosting", "claims", {"loss": "poisson"}),
    "adaboost_number": ("adaboost", "price", {}),
    "adaboost_two_classes": ("adaboost", "sold", {}),
    "adaboost_three_classes": ("adaboost", "grade", {}),
    "forest_number": ("random_forest", "price", {}),
    "forest_rate": ("random_forest", "claims", {"loss": "poisson"}),
    "forest_other_positive": ("random_forest", "sold", {"voting": "votes", "positive": "no"}),
    "forest_ten_classes": ("random_forest", "band", {}),
    "tree_two_classes": ("single_tree", "sold", {"tree_depth": 4}),
}


def houses(rows=300, seed=0):
    """As CSV text. `agent` has one common level in three, and otherwise a name that occurs about once."""
    random = np.random.default_rng(seed)
    lines = ["id,built,area,town,agent," + ",".join(TARGETS)]
    for at in range(rows):
        area, town, day = random.uniform(30, 200), random.integers(5), random.integers(9000)
        price = 2 * area + 60 * (town % 2) + day / 100 + 20 * random.normal()
        years = random.uniform(0.2, 2)
        cells = [
            f"H{seed}-{at}",
            np.datetime64("1990-01-01") + day,
            "" if random.random() < 0.1 else f"{area:.2f}",
            ["north", "south", "east", "west", ""][town],
            f"Agent{random.integers(10**6)}" if at % 10 == 0 else ["Ann", "Bo"][at % 2],
            f"{price:.1f}",
            "yes" if price + 40 * random.normal() > 320 else "no",
            "abc"[min(2, int(price // 170))],
            f"band {int(price // 30) % 10}",
            random.poisson(years * price / 200),
            f"{years:.2f}",
        ]
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"


def experiment_on(table, target, positive=None, **settings):
    exposure = "years" if target == "claims" else None
    others = [name for name in TARGETS if name not in (target, exposure)]
    source = TableSource.guess(table, target, ignore=others, exposure=exposure).with_use("agent", "category")
    source = source.with_positive_class(positive) if positive else source
    return Experiment(source.with_split("random"), **SMALL | settings)


def board_and_row(kind, table=None):
    key, target, settings = KINDS[kind]
    experiment = experiment_on(table or parse_table(houses(), "houses.csv"), target, **settings)
    pins = [] if key in experiment.models else [Candidate(experiment, key, 1)]
    board = finished_board(experiment, Ledger().with_pins(pins))
    return board, board.row("pin 1" if pins else key)


def model_of(kind):
    return refit_to_keep(*board_and_row(kind))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
