"""Timing that every benchmark shares."""

import statistics
import time


def median_seconds(work, budget=1.5, least=3, most=25):
    """The median of several warm runs, and the last result."""
    result = work()
    times, deadline = [], time.perf_counter() + budget
    while len(times) < least or (len(times) < most and time.perf_counter() < deadline):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def show_seconds(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
