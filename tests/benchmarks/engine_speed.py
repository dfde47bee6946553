"""The engine beside its peers: `python -m tests.benchmarks.engine_speed [--wide | --fresh] [--alone] [WORDS]`."""

import argparse
from functools import partial
from importlib.util import find_spec

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from engine.data.dataset import Schema
from engine.data.features import Feature
from tests.benchmarks.peers import L2, PEERS, QUANTILE, SUBSAMPLE
from tests.benchmarks.timing import print_header, print_row, show_seconds, side_by_side
from tests.benchmarks.workloads import FRESH, MAIN, WIDE


def dataset(data, X, y):
    if not data.categories:
        return Dataset(X, y, data.task)
    levels = tuple(map(str, range(40)))
    features = tuple(Feature(f"x{at}", levels if at in data.categories else None) for at in range(X.shape[1]))
    return Dataset.from_columns(Schema(data.task, features), X.T, y)


def booster(work):
    model = GradientBoosting(work.rate, work.members, work.depth, work.loss, quantile=QUANTILE)
    if work.has_table_defaults:
        return model.changed(
            splits="newton", l2=L2, subsample=SUBSAMPLE, features_per_split=work.features_per_split
        )
    return model


def ours(work, data):
    model = {
        "boosting": lambda: booster(work),
        "adaboost": lambda: AdaBoost(work.rate, work.members, work.depth),
        "forest": lambda: RandomForest(work.members, features_per_split=work.features_per_split, min_leaf=1),
    }[work.model]()
    parts = dataset(data, data.X, data.y), dataset(data, data.X_validation, data.y_validation)
    metric = "rmse" if data.task == "regression" else "error"
    return model.fit(*parts, metric=metric).curve(metric).validation[-1]


def race(work, data, peers):
    """Our time and score; and each peer's at its better thread count, fastest first."""
    installed = [peer for peer in peers if find_spec(PEERS[peer][1])]  # not all exist for every platform
    entries = [(peer, threads) for peer in installed for threads in PEERS[peer][2]]
    own, *others = side_by_side(
        [partial(ours, work, data), *(partial(peer, work, data, n) for peer, n in entries)]
    )
    best = {}
    for result, (peer, _) in zip(others, entries, strict=True):
        best[peer] = min(result, best.get(peer, result))
    return own, sorted((*result, PEERS[peer][0]) for peer, result in best.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="only the rows whose title holds this")
    parser.add_argument("--wide", action="store_true", help="other shapes, losses and kinds of data")
    parser.add_argument("--fresh", action="store_true", help="shapes on which no kernel was tuned")
    parser.add_argument("--alone", action="store_true", help="skip the peers")
    options = parser.parse_args()
    print_header("Work", "Ours (score)", "Peers (score)", "Ratio to the fastest")
    for work in WIDE if options.wide else FRESH if options.fresh else MAIN:
        if options.words in work.title:
            data = work.data()
            (seconds, score), rivals = race(work, data, () if options.alone else work.peers)
            shown = "; ".join(f"{name} {show_seconds(time)} ({value:.3f})" for time, value, name in rivals)
            ratio = f"{rivals[0][0] / seconds:.1f}" if rivals else ""
            print_row(work.title, f"{show_seconds(seconds)} ({score:.3f})", shown, ratio)


if __name__ == "__main__":
    main()
