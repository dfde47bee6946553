"""A tuning map and a decomposition beside loops over LightGBM: `python -m tests.benchmarks.sweep_speed`."""

import time
from functools import partial
from itertools import pairwise

import lightgbm
import numpy as np

from engine.ensembles.tuning_values import RATES
from engine.evidence.refitting.bias_variance import decompose
from engine.evidence.refitting.sweeps import sweep
from engine.experiment import Experiment
from tests.benchmarks.timing import median_seconds, print_header, print_row, show_seconds

EXPERIMENT, MODEL, SAMPLES, GOAL = Experiment(), "gradient_boosting", 50, 4


def settings(rate, threads):
    """As near to our exact, unregularised trees as LightGBM goes."""
    return {
        "objective": "binary",
        "metric": "binary_error",
        "learning_rate": rate,
        "max_depth": EXPERIMENT.depth,
        "num_leaves": 2**EXPERIMENT.depth,
        "min_data_in_leaf": 1,
        "min_data_in_bin": 1,
        "num_threads": threads,
        "force_col_wise": True,
        "verbose": -1,
    }


ROUNDS = 1_000


def our_map():
    """It also scores the training rows, and finds the cells that are level with the best."""
    return f"best {np.min(sweep(EXPERIMENT, MODEL, 'learning_rate').curves):.3f}"


def lightgbm_map(threads):
    split, curves = EXPERIMENT.source.split(EXPERIMENT.sampling), []
    train = lightgbm.Dataset(split.train.X, split.train.outcome, params=settings(1, threads))
    validation = lightgbm.Dataset(split.validation.X, split.validation.outcome, reference=train)
    for rate in RATES:
        record = {}
        callbacks = [lightgbm.record_evaluation(record)]
        lightgbm.train(settings(rate, threads), train, ROUNDS, valid_sets=[validation], callbacks=callbacks)
        curves.append(record["valid_0"]["binary_error"])
    return f"best {np.min(curves):.3f}"


def our_decomposition():
    parts = decompose(EXPERIMENT, SAMPLES, [MODEL])[MODEL]
    return f"bias² {parts.bias[-1]:.4f}, variance {parts.variance[-1]:.4f}"


def lightgbm_decomposition(counts, threads):
    """Each stage adds only its own trees, so no tree is predicted twice."""
    source, sampling = EXPERIMENT.source, EXPERIMENT.sampling
    split, staged = source.split(sampling), []
    places = np.ascontiguousarray(split.validation.X)
    for repeat in range(SAMPLES):
        sample = source.another_training_sample(sampling, repeat)
        data = lightgbm.Dataset(sample.X, sample.outcome)
        booster = lightgbm.train(settings(EXPERIMENT.learning_rate, threads), data, EXPERIMENT.iterations)
        predict = partial(booster.predict, places, raw_score=True, num_threads=threads)
        steps = [
            predict(start_iteration=first, num_iteration=stop - first) for first, stop in pairwise(counts)
        ]
        staged.append(1 / (1 + np.exp(-np.cumsum(steps, axis=0))))
    truth, variance = (
        split.truth.predictions(split.validation.columns, "brier"),
        np.var(staged, axis=0, ddof=1),
    )
    bias = (np.mean(staged, axis=0) - truth) ** 2 - variance / SAMPLES
    return f"bias² {bias.mean(axis=1)[-1]:.4f}, variance {variance.mean(axis=1)[-1]:.4f}"


def timed(work):
    """Wall seconds, the least CPU seconds of any run, and the result."""
    spent = []

    def counted():
        start = time.process_time()
        result = work()
        spent.append(time.process_time() - start)
        return result

    seconds, result = median_seconds(counted, least=2)
    return seconds, min(spent), result


def main():
    counts = decompose(EXPERIMENT, 2, [MODEL])[MODEL].counts
    print_header("Work", "Ours", "LightGBM", "Ratio", "Ratio of CPU time", "Goal")
    for title, ours, theirs in (
        (f"{len(RATES)} rates × {ROUNDS:,} rounds", our_map, lightgbm_map),
        (f"{SAMPLES}-sample decomposition", our_decomposition, partial(lightgbm_decomposition, counts)),
    ):
        mine, rivals = timed(ours), [timed(partial(theirs, threads)) for threads in (1, 2)]
        shown = (f"{show_seconds(seconds)} ({result})" for seconds, _, result in (mine, min(rivals)))
        ratios = (f"{min(rival[at] for rival in rivals) / mine[at]:.1f}" for at in (0, 1))
        print_row(title, *shown, *ratios, GOAL)


if __name__ == "__main__":
    main()
