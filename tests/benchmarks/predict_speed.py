"""Predicting a million rows with a saved model, beside LightGBM with as many trees of the same depth.

Run `python -m tests.benchmarks.predict_speed`. Each side starts from rows in memory in its own form, and uses every
core. `--command` also times the whole of `ensemble-lab predict`, from one CSV file to another.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import lightgbm
import numpy as np

from engine import Experiment, TableSource, finished_board
from engine.kernels.parallel import THREADS
from engine.predicting.refitting import refit_to_keep
from engine.saving.model_file import open_model, save_model
from engine.tables import Column, Table
from engine.tables.writing import write_csv
from engine.warm_up import warm_up
from tests.benchmarks.timing import print_header, print_row, show_seconds

FEATURES, TRAINING_ROWS, LEVELS = 20, 20_000, tuple("abcdefghijkl")
# Classes, rounds, depth, and whether the table has categories and gaps.
SHAPES = {
    "a number, 300 rounds of depth 4": (0, 300, 4, False),
    "two classes, 200 rounds of depth 6": (2, 200, 6, False),
    "four classes, 100 rounds of depth 4": (4, 100, 4, False),
    "a number, 300 rounds of depth 4, categories and gaps": (0, 300, 4, True),
}


def cases(rows, classes, is_mixed, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, FEATURES)).round(4)
    if is_mixed:
        X[:, :4] = random.integers(len(LEVELS), size=(rows, 4))
    y = (
        np.sin(2 * X[:, :4]).sum(axis=1)
        + X[:, 4] * X[:, 5]
        + X[:, 6:10].sum(axis=1)
        + random.normal(size=rows)
    )
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y).astype(float)
    if is_mixed:
        X[random.random(X.shape) < 0.05] = np.nan
    columns = [
        Column(f"x{at}", "category", values, LEVELS)
        if is_mixed and at < 4
        else Column(f"x{at}", "number", values)
        for at, values in enumerate(X.T.copy())
    ]
    return X, y, Table("rows", (*columns, Column("y", "number", y)))


def save_ours(table, rounds, depth, path):
    limits = {
        "iterations": rounds,
        "depth": depth,
        "stop_early": False,
        "adaboost_depth": 1,
        "forest_size": 1,
    }
    board = finished_board(Experiment(TableSource.guess(table, "y"), **limits))
    save_model(refit_to_keep(board, board.row("gradient_boosting")), path)


def fit_theirs(X, y, classes, rounds, depth, is_mixed):
    objective = {0: {"objective": "l2"}, 2: {"objective": "binary"}}
    settings = objective.get(classes, {"objective": "multiclass", "num_class": classes})
    settings |= {"max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 1, "verbose": -1}
    return lightgbm.train(
        settings, lightgbm.Dataset(X, y, categorical_feature=[0, 1, 2, 3][: 4 * is_mixed]), rounds
    )


def command_seconds(model, table):
    new, output = model.with_name("new.csv"), model.with_name("out.csv")
    write_csv(
        new, {column.name: [*map(column.label, column.values.tolist())] for column in table.columns[:-1]}
    )
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "main.py", "predict", model, new, "-o", output], check=True, capture_output=True
    )
    return time.perf_counter() - start


def measure(shape, rows, repeats, path):
    classes, rounds, depth, is_mixed = shape
    X, y, table = cases(TRAINING_ROWS, classes, is_mixed, seed=0)
    save_ours(table, rounds, depth, path)
    ours, theirs = open_model(path), fit_theirs(X, y, *shape)
    ours.predict(table), theirs.predict(X)  # to warm up
    X, _, table = cases(rows, classes, is_mixed, seed=1)
    works = lambda: ours.predict(table), lambda: theirs.predict(X, num_threads=THREADS)
    return table, *(statistics.median(timeit.repeat(work, number=1, repeat=repeats)) for work in works)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--command", action="store_true")
    options = parser.parse_args()
    warm_up()
    print_header(
        f"{options.rows:,} rows of {FEATURES} features, {THREADS} threads", "Here", "LightGBM", "Lead"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in SHAPES.items():
            table, ours, theirs = measure(
                shape, options.rows, options.repeats, path := Path(folder, "a.elmodel")
            )
            print_row(name, show_seconds(ours), show_seconds(theirs), f"{theirs / ours:.1f}×")
        if options.command:
            print(
                f"\nThe last of these as a command, from CSV to CSV: {show_seconds(command_seconds(path, table))}"
            )


if __name__ == "__main__":
    main()
