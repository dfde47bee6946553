"""Gradient boosting, untouched and tuned, beside CatBoost's defaults on public tables that chose no default.

python -m tests.benchmarks.against_catboost [--splits N]

Both train on the same 60% of the rows, and are scored on all the others: by log loss, or by RMSE.
"""

import argparse
import time

import catboost
import numpy as np
import pandas as pd

from engine import Dataset, Experiment, Lab, compare
from engine.evidence.choosing.tuning import tune
from engine.evidence.judging.baselines import best_constant
from engine.metrics import METRICS
from tests.benchmarks.public_tables import HELD_OUT, source_of


def frame_of(cases):
    features = zip(cases.schema.features, cases.columns, strict=True)
    return pd.DataFrame(
        {
            feature.name: np.nan_to_num(values, nan=-1).astype(int) if feature.levels else values
            for feature, values in features
        }
    )


def with_catboost(train, held_out):
    """Its predictions, and the seconds that its fit took."""
    classes, X = len(train.schema.classes), frame_of(train)
    kind = catboost.CatBoostClassifier if classes else catboost.CatBoostRegressor
    model, start = kind(verbose=0, allow_writing_files=False), time.perf_counter()
    model.fit(
        X, train.outcome, cat_features=[feature.name for feature in train.schema.features if feature.levels]
    )
    seconds = time.perf_counter() - start
    if not classes:
        return model.predict(frame_of(held_out))[None], seconds
    return model.predict_proba(frame_of(held_out)).T[-classes if classes > 2 else 1 :], seconds


def booster_of(lab, experiment):
    *_, comparison = compare(lab, experiment)
    return comparison.models["gradient_boosting"].shown


def measure(source, draw):
    """Ratios to CatBoost: three losses, and the time of tuning without and with the final fits."""
    experiment, lab = Experiment(source, train_draw=draw), Lab()
    split, metric = lab.split(experiment), METRICS["log_loss" if source.class_count else "rmse"]
    others = (
        np.hstack([getattr(split.validation, name), getattr(split.test, name)])
        for name in ("columns", "outcome")
    )
    held_out = Dataset.from_columns(split.schema, *others)
    start = time.perf_counter()
    tuned = tune(experiment, lab)
    searched = time.perf_counter() - start
    boosters = [booster_of(lab, tuned)]
    refitted = time.perf_counter() - start
    boosters.insert(0, booster_of(lab, experiment))
    theirs, seconds = with_catboost(split.train, held_out)
    constant = np.repeat(best_constant(split.train, metric)[:, None], len(held_out), axis=1)
    ours = [constant, *(fit.predictions(held_out.columns) for fit in boosters)]
    losses = [metric.score(each, held_out) / metric.score(theirs, held_out) for each in ours]
    return [*losses, searched / seconds, refitted / seconds]


def geometric_mean(rows):
    return np.exp(np.log(rows).mean(axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=2)
    draws = range(parser.parse_args().splits)
    booster_of(Lab(), tune(Experiment(source_of(*HELD_OUT[0]))))  # loads the kernels
    print(
        "| Table | Rows | Constant | Untouched | Tuned | Search time | With the refits |\n" + "|---" * 7 + "|"
    )
    ratios, sizes = [], []
    for table in HELD_OUT:
        source = source_of(*table)
        ratios.append(geometric_mean([measure(source, draw) for draw in draws]))
        sizes.append(len(source.table))
        cells = " | ".join(f"{ratio:.2f}" for ratio in ratios[-1])
        print(f"| {table[0]} {table[1]} | {sizes[-1]:,} | {cells} |", flush=True)
    means = [*geometric_mean(ratios)[:3], *geometric_mean(np.array(ratios)[np.array(sizes) >= 1_000])[3:]]
    print(f"| Geometric mean (times from 1,000 rows) | | {' | '.join(f'{mean:.3f}' for mean in means)} |")


if __name__ == "__main__":
    main()
