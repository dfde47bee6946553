"""Time and memory at ten times the size, and whole commands: `python -m tests.benchmarks.growth`, on Linux."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from engine import Dataset, GradientBoosting, RandomForest
from tests.benchmarks.timing import median_seconds, print_header, print_row, show_seconds

# Each row's model and shape, as functions of the factor by which it is enlarged.
GROWTHS = {
    "Boosting, 50,000 → 500,000 rows": lambda by: (GradientBoosting(iterations=50), 50_000 * by, 10),
    "Boosting, 100 → 1,000 features": lambda by: (GradientBoosting(iterations=50), 5_000, 100 * by),
    "Boosting, 1,000 → 10,000 rounds": lambda by: (GradientBoosting(0.01, 1_000 * by), 2_000, 5),
    "Forest, 20,000 → 200,000 rows": lambda by: (RandomForest(20, min_leaf=1), 20_000 * by, 10),
    "Forest, 200 → 2,000 trees": lambda by: (RandomForest(200 * by), 1_000, 5),
}
COMMANDS = (
    "compare",
    "compare {table} --json --predictions {folder}/out.csv",
    "score {folder}/out.csv --target observed",
    "export -o {folder}/out.png",
    "export {table} --view evidence -o {folder}/out.pdf",
    "export -o {folder}/out.gif",
    "lessons --check",
)


def arrays(rows, features):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features))
    return X, X[:, 0] * X[:, 1] + random.normal(size=rows)


def seconds_and_megabytes(model, rows, features):
    X, y = arrays(rows, features)

    def fit():
        return model.fit(Dataset(X, y, "regression")).curve()

    seconds, _ = median_seconds(fit)
    tracemalloc.start()  # kernels allocate nothing, so this sees all of a fit's memory
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 2**20


def command_seconds(words):
    start = time.perf_counter()
    subprocess.run([sys.executable, "main.py", *words], check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    print_header("Ten times the size", "Time", "Peak memory")
    for title, work in GROWTHS.items():
        (short, little), (long, much) = (seconds_and_megabytes(*work(by)) for by in (1, 10))
        print_row(title, f"{show_seconds(short)} → {show_seconds(long)}", f"{little:.0f} → {much:.0f} MB")
    print_header("Command", "Time")
    with tempfile.TemporaryDirectory() as folder:
        table, header = Path(folder, "table.csv"), ",".join("abcdefghijy")
        np.savetxt(table, np.column_stack(arrays(20_000, 10)), "%.4f", ",", header=header, comments="")
        for command in COMMANDS:
            fill = partial(str.format, table=table, folder=folder)
            shown = command.format(table="table.csv", folder=".").replace("./", "")
            print_row(f"`{shown}`", show_seconds(command_seconds(list(map(fill, command.split())))))


if __name__ == "__main__":
    main()
