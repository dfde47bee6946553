"""What picking on the validation cases does to real fits. Prints the tables on picking in docs/verdict.md.

python -m tests.benchmarks.picking_rates [--seeds N]

On pure noise every model's error rate is truly 50%, so each "clear" is false and every cell is truly the best.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np

from engine.common.progress import finished
from engine.comparison import compare, verdict_on
from engine.data.previews import named_source
from engine.evidence.refitting.sweeps import sweeps
from engine.experiment import Experiment
from engine.lab import Lab

BOOSTER = "gradient_boosting"
NOISE = Experiment(named_source("noise"), validation_size=300)
OVERFITTING = {
    "pure noise, 300 cases": NOISE,
    "moons, 300 cases": Experiment(validation_size=300),
    "moons, 2,000 cases": Experiment(),
    "wave, 300 cases": Experiment(named_source("wave"), validation_size=300),
}


def past_best_rates(experiment, seeds):
    """For each metric, the share of seeds on which some booster is said to be well past its best."""
    metrics = ("error", "log_loss", "brier") if experiment.source.class_count else ("rmse", "mae")
    counts, lab = Counter(), Lab()
    for seed in range(seeds):
        for metric in metrics:
            verdict = finished(compare(lab, experiment.changed(seed=seed, metric=metric))).verdict
            counts[metric] += "well past its best" in verdict.text
    return {metric: counts[metric] / seeds for metric in metrics}


def calls_after_picking(comparison, predictions, among):
    """Whether the booster is clearly ahead, first as if it had not been picked and then as picked.

    Each is judged against both other models, and then against the last of them alone.
    """
    entries = {key: result.as_entry() for key, result in comparison.models.items()}
    picked, rivals = replace(entries.pop(BOOSTER), predictions=predictions), list(entries.values())
    verdicts = (
        verdict_on(comparison.experiment, comparison.split, [replace(picked, picked_among=count), *others])
        for others in (rivals, rivals[-1:])
        for count in (1, among)
    )
    return [verdict.call == "clear" for verdict in verdicts]


def false_calls(seed, reach=1000):
    """The calls after picking the best round and the best cell on noise, and the share of cells outlined."""
    lab, experiment = Lab(), NOISE.changed(seed=seed)
    comparison = finished(compare(lab, experiment))
    booster = comparison.models[BOOSTER]
    at_round = booster.fit.resized(booster.best_round).predictions_on("validation")
    (cells,) = finished(sweeps(lab, experiment, BOOSTER, ["learning_rate"], reach))
    model = experiment.changed(**cells.settings_at(*cells.best)).models[BOOSTER]
    at_cell = model.fit(comparison.split.train, comparison.split.validation).predictions_on("validation")
    return [
        *calls_after_picking(comparison, at_round, len(booster.fit)),
        *calls_after_picking(comparison, at_cell, cells.scores.size),
        cells.level.mean(),
    ]


def main():
    parser = argparse.ArgumentParser(description="Measure the verdict's allowance for picking.")
    parser.add_argument("--seeds", type=int, default=200)
    seeds = parser.parse_args().seeds
    for name, experiment in OVERFITTING.items():
        rates = past_best_rates(experiment, seeds if experiment is NOISE else seeds // 5)
        print(f"Well past its best, {name}:", *(f"{metric} {rate:.1%}" for metric, rate in rates.items()))
    *rates, outlined = np.mean([false_calls(seed) for seed in range(seeds)], axis=0)
    picks = [f"best {pick}, {rivals}" for pick in ("round", "cell") for rivals in ("two rivals", "one rival")]
    for pick, (before, after) in zip(picks, np.reshape(rates, (-1, 2)), strict=True):
        print(f"False clear calls, {pick}: {before:.1%} without the allowance, {after:.1%} with it")
    print(f"Cells outlined on noise: {outlined:.1%}")


if __name__ == "__main__":
    main()
