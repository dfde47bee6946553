"""Validation scores on real tables, beside published figures and scikit-learn's at the same settings.

Run `python -m tests.benchmarks.table_quality --spam FILE --california FILE --mixed FILE FILE...`.
"""

import argparse

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

from engine import GradientBoosting, RandomForest
from engine.experiment import Experiment
from engine.metrics import METRICS
from engine.tables import TableSource, read_table


def split_of(source, seed=0):
    return source.split(Experiment(source, seed=seed).sampling)


def final_score(model, split, metric):
    return model.fit(split.train, split.validation, metric=metric).curve(metric).validation[-1]


def spam(path):
    """The book's own split, which the column `test` flags."""
    split = split_of(TableSource.guess(read_table(path), "spam"))
    models = {
        "boosting (book 4.5%)": GradientBoosting(learning_rate=0.05, iterations=1000, depth=4),
        "forest (book 4.88%)": RandomForest(size=500),
        "bagging (book 5.4%)": RandomForest(size=500, features_per_split=len(split.schema.features)),
    }
    for name, model in models.items():
        print(f"spam, {name}: {final_score(model, split, 'error'):.2%}")


def california(path):
    split = split_of(TableSource.guess(read_table(path), "MedHouseVal").with_shares(0.2, 0))
    model = GradientBoosting(learning_rate=0.1, iterations=800, depth=3, loss="huber")
    print(f"California, Huber (book 0.31): MAE {final_score(model, split, 'mae'):.3f}")


def one_hot(cases):
    """scikit-learn's forest takes gaps, but no categories."""
    blocks = [
        values[None] if feature.levels is None else values == np.arange(len(feature.levels))[:, None]
        for feature, values in zip(cases.schema.features, cases.columns, strict=True)
    ]
    return np.vstack(blocks).T


def side_by_side(split, rounds=300, trees=200):
    """For boosting and the forest: [ours, scikit-learn's] by [error rate, log loss], on two classes."""
    train, validation = split.train, split.validation
    booster = HistGradientBoostingClassifier(
        learning_rate=0.1,
        max_iter=rounds,
        max_depth=3,
        max_leaf_nodes=None,
        min_samples_leaf=1,
        early_stopping=False,
        categorical_features=[feature.levels is not None for feature in train.schema.features],
    )
    forest = RandomForestClassifier(trees, random_state=0)
    with threadpool_limits(1):
        theirs = [
            booster.fit(train.X, train.outcome).predict_proba(validation.X),
            # Our forest's one uninformed vote, without which a few certain mistakes decide the log loss.
            (trees * forest.fit(one_hot(train), train.outcome).predict_proba(one_hot(validation)) + 0.5)
            / (trees + 1),
        ]
    models = GradientBoosting(learning_rate=0.1, iterations=rounds, depth=3), RandomForest(size=trees)
    ours = [model.fit(train).predict_proba(validation) for model in models]
    return np.array(
        [
            [[METRICS[name].score(each[:, 1], validation) for name in ("error", "log_loss")] for each in pair]
            for pair in zip(ours, theirs, strict=True)
        ]
    )


def mixed(path):
    source = TableSource.guess(read_table(path))
    scores = np.mean([side_by_side(split_of(source, seed)) for seed in range(3)], axis=0)
    for name, (ours, theirs) in zip(("boosting", "forest"), scores, strict=True):
        print(
            f"{source.title}, {name}: error {ours[0]:.2%} (scikit-learn {theirs[0]:.2%}), "
            f"log loss {ours[1]:.3f} ({theirs[1]:.3f})"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spam", help="Spambase, with the book's split in a column named test")
    parser.add_argument("--california", help="California housing, with the target MedHouseVal")
    parser.add_argument("--mixed", nargs="+", default=[], help="two-class tables with categories and gaps")
    options = parser.parse_args()
    for measure, path in (
        (spam, options.spam),
        (california, options.california),
        *((mixed, each) for each in options.mixed),
    ):
        if path:
            measure(path)


if __name__ == "__main__":
    main()
