"""Time reading and splitting a CSV file of 1,000,000 rows by 30 columns, on a thread as the window does.

Run `python -m tests.benchmarks.large_table` on Linux.
"""

import resource
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from engine.data.source import Sampling
from engine.tables import TableSource, read_table

ROWS = 1_000_000
NAP = 0.005


def write_table(path):
    random = np.random.default_rng(0)
    # Formatting every number would take longer than reading it, so most of each row comes from a pool.
    pool = [
        ",".join(f"{value:.6f}" for value in random.normal(size=25))
        + f",{row % 997 or ''},c{row % 40},2024-{random.integers(1, 13):02}-{random.integers(1, 29):02}"
        for row in range(20_011)
    ]
    with path.open("w") as file:
        file.write(",".join(f"f{column}" for column in range(29)) + ",y\n")
        for row, (value, is_yes) in enumerate(
            zip(random.random(ROWS), random.random(ROWS) < 0.3, strict=True)
        ):
            file.write(f"{pool[row % len(pool)]},{value:.7f},{'yes' if is_yes else 'no'}\n")


def measured(name, job):
    with ThreadPoolExecutor(1) as pool:
        moments = [time.perf_counter()]
        future = pool.submit(job)
        while not future.done():
            time.sleep(NAP)
            moments.append(time.perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    wait = 1000 * (np.diff(moments).max() - NAP)
    print(f"{name}: {moments[-1] - moments[0]:.1f} s, peak {peak:.0f} MB, longest wait {wait:.0f} ms")
    return future.result()


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "large.csv"))
        print(f"{path.stat().st_size / 1e6:.0f} MB")
        table = measured("Reading", lambda: read_table(path))
    measured("Guessing and splitting", lambda: TableSource.guess(table).split(Sampling(0, 0, 0, 0, 0, 0, 0)))


if __name__ == "__main__":
    main()
