"""Timing that every benchmark shares."""

import statistics
import time

_TURNS = 3


def _warm_times(work, budget, least, most):
    times, deadline = [], time.perf_counter() + budget
    while len(times) < least or (len(times) < most and time.perf_counter() < deadline):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times


def median_seconds(work, least=3):
    """The median of several warm runs, and a result."""
    result = work()
    return statistics.median(_warm_times(work, 1.5, least, 25)), result


def side_by_side(works):
    """The same for each. They take turns, so that a slow spell of the machine falls on them all."""
    results, times = [work() for work in works], [[] for _ in works]
    for _ in range(_TURNS):
        for work, own in zip(works, times, strict=True):
            time.sleep(0.05)  # for the threads of the last to stop spinning
            own += _warm_times(work, 0.2, 1, 9)
    return [*zip(map(statistics.median, times), results, strict=True)]


def show_seconds(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
