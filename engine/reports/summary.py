"""A finished comparison as text, as JSON and as a table of predictions."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from engine.common.arrays import Floats
from engine.comparison import Comparison, ModelResult
from engine.data.dataset import Schema
from engine.metrics import predicted_classes
from engine.reports.captions import task_text


def as_json(comparison: Comparison, seen: int) -> dict[str, Any]:
    """`seen` counts the test cases that have been opened."""
    split, schema = comparison.split, comparison.split.schema
    verdict = comparison.verdict
    parts = {"train": split.train, "validation": split.validation, "test": split.test}
    return {
        "data": {
            "task": schema.task,
            "target": schema.target,
            "features": schema.feature_names,
            "ignored": dict(split.ignored),
            "classes": schema.class_names,
            "rows": {name: len(part) for name, part in parts.items()} | {"dropped": split.dropped},
            "split": split.method,
            "test_rows_seen": seen,
        },
        "metric": comparison.metric.name,
        "models": {key: _model_json(result) for key, result in comparison.models.items()},
        "baselines": {
            "single_tree": _number(comparison.single_tree.validation_score),
            "constant": _number(comparison.baselines.constant),
            "best_possible": comparison.baselines.bayes,
        },
        "verdict": verdict and verdict.as_json() | {"leader": verdict.leader or None},
    }


def as_text(comparison: Comparison, seen: int) -> str:
    verdict = [comparison.verdict.text] if comparison.verdict else []
    fits = [result.fit for result in comparison.models.values()]
    stops = [f"{fit.model.title}: {fit.stopped}" for fit in fits if fit.stopped]
    paragraphs = ["\n".join(_data_lines(comparison, seen)), aligned(_score_rows(comparison))]
    return "\n\n".join([*paragraphs, *(textwrap.fill(text, 100) for text in (*stops, *verdict))])


def validation_predictions(comparison: Comparison) -> dict[str, Sequence[Any]]:
    comparison.split.require_validation()
    validation = comparison.split.validation
    predictions = {key: result.predictions for key, result in comparison.models.items()}
    predicted = prediction_columns(validation.schema, predictions)
    return {"row": validation.row_numbers.tolist(), "observed": validation.y.tolist(), **predicted}


def prediction_columns(schema: Schema, predictions: dict[str, Floats]) -> dict[str, Sequence[Any]]:
    """A column for each model: its value, or its probability of the second class.

    With more classes it holds the predicted class, and is followed by each class's probability.
    """
    columns: dict[str, Sequence[Any]] = {}
    for key, values in predictions.items():
        if len(values) == 1:
            columns[key] = values[0].tolist()
        else:
            columns[key] = schema.labels(predicted_classes(values)).tolist()
            columns |= {
                f"{key}: {name}": row.tolist() for name, row in zip(schema.class_names, values, strict=True)
            }
    return columns


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A plain-text table: the first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("   ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
    return "\n".join(line.rstrip() for line in lines)


def _number(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _model_json(result: ModelResult) -> dict[str, Any]:
    curve, fit = result.curve, result.fit
    curves = {"train": curve.train, "validation": curve.validation}
    curves |= {name: fit.record(name) for name in fit.model.records}
    curves |= {"out_of_bag": curve.out_of_bag} if fit.model.has_out_of_bag else {}
    numbers = {name: list(map(_number, values.tolist())) for name, values in curves.items()}
    return {**numbers, "stopped": fit.stopped}


def _data_lines(comparison: Comparison, seen: int) -> list[str]:
    split = comparison.split
    test = f"test cases, {seen:,} of them seen" if seen else "sealed test cases"
    return [
        f"{comparison.experiment.source.title}: predicting {task_text(split)}",
        f"{len(split.train):,} training, {len(split.validation):,} validation and {len(split.test):,} {test}"
        f" ({split.method})",
        *[f"Dropped {split.dropped:,} without a target"] * (split.dropped > 0),
        *(f"Left out {name}: {reason}" for name, reason in split.ignored.items()),
    ]


def _score_rows(comparison: Comparison) -> list[list[str]]:
    show, baselines = comparison.metric.show, comparison.baselines
    schema = comparison.split.schema
    rows = [[comparison.metric.titled(schema.target), "members", "training", "validation", "best round"]]
    for result in (*comparison.models.values(), comparison.single_tree):
        at = result.best_round
        best = "" if at is None else f"{at:,} ({show(result.curve.validation[at - 1])})"
        scores = show(result.train_score), show(result.validation_score)
        rows.append([result.fit.model.title, f"{len(result.shown):,}", *scores, best])
    floor = "Bayes error" if schema.classes else "Noise level"
    for name, score in (("Constant", baselines.constant), (floor, baselines.bayes)):
        rows += [] if score is None or math.isnan(score) else [[name, "", "", show(score), ""]]
    return rows
