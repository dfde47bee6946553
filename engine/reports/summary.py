"""A finished comparison as text, as JSON and as a table of predictions."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from engine.common.arrays import Floats
from engine.common.wording import json_number
from engine.comparison import Comparison, ModelResult
from engine.data.costs import Costs
from engine.data.dataset import Schema
from engine.data.source import Split
from engine.evidence.choosing.board import Board, BoardRow
from engine.evidence.choosing.early_stopping import Ending
from engine.evidence.judging.units import GROUP_COLUMNS, groupings_of
from engine.evidence.scorecards.statements import stating_columns
from engine.evidence.totals import Totals, totals_of
from engine.experiment import usual_loss_on
from engine.metrics import Metric
from engine.reports.captions import task_text


def as_json(comparison: Comparison, seen: int, board: Board | None = None) -> dict[str, Any]:
    """`seen` counts the test cases that have been opened. With a board, the verdict takes in its pins."""
    split = comparison.split
    schema = comparison.split.schema
    metric = comparison.metric
    baselines = comparison.baselines
    parts = {"train": split.train, "validation": split.validation, "test": split.test}
    return {
        "data": {
            "task": schema.task,
            "target": schema.target,
            "weight": schema.weight or None,
            "exposure": schema.exposure or None,
            "features": schema.feature_names,
            "ignored": dict(split.ignored),
            "classes": schema.class_names,
            "rows": {name: len(part) for name, part in parts.items()} | {"dropped": split.dropped},
            "split": split.method,
            "test_rows_seen": seen,
        },
        "metric": metric.name,
        "decision": decision_json(schema, comparison.experiment.costs),
        "models": {
            key: _model_json(result, metric) | _totals_json(result.predictions, split)
            for key, result in comparison.models.items()
        },
        "pins": {row.candidate.name: _pin_json(row, metric) for row in _pin_rows(board)},
        "baselines": {
            "single_tree": _reading(comparison.single_tree.validation_score, metric),
            "constant": _reading(baselines.constant, metric),
            "best_possible": _reading(baselines.bayes, metric),
        },
        "verdict": _verdict_json(comparison, board),
    }


def decision_json(schema: Schema, costs: Costs) -> dict[str, Any] | None:
    if len(schema.classes) != 2:
        return None
    amounts = {"miss_cost": costs.miss, "false_alarm_cost": costs.false_alarm}
    return {"positive": schema.class_names[1], **amounts, "threshold": costs.threshold}


def as_text(comparison: Comparison, seen: int, board: Board | None = None) -> str:
    verdict = (board or comparison).verdict
    texts = [*_ending_notes(comparison), *_apart_notes(board), *([verdict.text] if verdict else [])]
    paragraphs = ["\n".join(_data_lines(comparison, seen)), aligned(_score_rows(comparison, board))]
    paragraphs += [aligned(rows)] if (rows := _total_rows(comparison, board)) else []
    return "\n\n".join([*paragraphs, *(textwrap.fill(text, 100) for text in texts)])


def validation_predictions(comparison: Comparison, board: Board | None = None) -> dict[str, Sequence[Any]]:
    comparison.split.require_validation()
    validation = comparison.split.validation
    predictions = {key: result.predictions for key, result in comparison.models.items()}
    predictions |= {row.candidate.name: row.entry.predictions for row in _pin_rows(board)}
    known: dict[str, Any] = {"row": validation.row_numbers, "observed": validation.y}
    known |= {"weight": validation.weight, "exposure": validation.exposure}
    columns = {name: values.tolist() for name, values in known.items() if values is not None}
    costs = comparison.experiment.costs
    predicted = prediction_columns(validation.schema, predictions, costs, validation.exposure)
    groupings = groupings_of(validation)
    for name, units in zip(GROUP_COLUMNS, groupings, strict=False):
        if units.members is not None and any(each.are_groups for each in groupings):
            predicted[name] = (units.members + 1).tolist()
    return columns | predicted


def prediction_columns(
    schema: Schema, predictions: dict[str, Floats], costs: Costs, exposure: Floats | None = None
) -> dict[str, Sequence[Any]]:
    """A column for each model: its value, or its probability of the second class.

    With more classes it holds the predicted class, and is followed by each class's probability.
    Models with an exposure give what they expect over each row's, if that is known, and then their rate.
    """
    columns: dict[str, Sequence[Any]] = {}
    for key, values in predictions.items():
        if schema.exposure:
            columns |= {} if exposure is None else {key: (values[0] * exposure).tolist()}
            columns[f"{key} rate"] = values[0].tolist()
        elif len(values) == 1:
            columns[key] = values[0].tolist()
        else:
            columns[key] = schema.labels(costs.classes(values)).tolist()
            columns |= zip((f"{key}: {name}" for name in schema.class_names), values.tolist(), strict=True)
    return columns | (stating_columns(schema, predictions, costs) if len(schema.classes) == 2 else {})


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A plain-text table: the first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("   ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
    return "\n".join(line.rstrip() for line in lines)


def _reading(score: float | None, metric: Metric) -> float | None:
    return None if score is None else json_number(metric.reading(score))


def _model_json(result: ModelResult, metric: Metric) -> dict[str, Any]:
    curve, fit = result.curve, result.fit
    curves = {"train": metric.reading(curve.train), "validation": metric.reading(curve.validation)}
    curves |= {name: fit.record(name) for name in fit.model.records}
    curves |= {"out_of_bag": metric.reading(curve.out_of_bag)} if fit.model.has_out_of_bag else {}
    numbers = {name: list(map(json_number, values.tolist())) for name, values in curves.items()}
    judged = _judged_json(len(result.shown), metric.reading(result.validation_score), result.ending)
    return {**numbers, "stopped": fit.stopped, **judged}


def _totals(predictions: Floats, split: Split) -> Totals | None:
    is_summed = split.schema.task == "regression" and len(split.validation)
    return totals_of(predictions[0], split.validation, split.train) if is_summed else None


def _totals_json(predictions: Floats, split: Split) -> dict[str, Any]:
    totals, names = _totals(predictions, split), ("observed", "expected", "reach")
    return {"totals": totals and {name: json_number(getattr(totals, name)) for name in names}}


def _pin_json(row: BoardRow, metric: Metric) -> dict[str, Any]:
    contender = row.contender
    return {
        "model": row.candidate.key,
        "features": contender.split.schema.feature_names,
        **_judged_json(row.members, metric.reading(row.validation_score), contender.ending),
        **_totals_json(row.entry.predictions, contender.split),
        "test": _reading(row.test_score, metric),
    }


def _judged_json(members: int, score: float, ending: Ending) -> dict[str, Any]:
    early_stop = (stop := ending.stop) and {
        "round": stop.round,
        "still_falling": stop.is_still_falling,
        "metric": stop.metric.name,
        "curve": list(map(json_number, stop.curve.tolist())),
    }
    settings = {name: getattr(ending.model, name) for name in ending.model.field_settings}
    return {"members": members, "score": json_number(score), "settings": settings, "early_stop": early_stop}


def _verdict_json(comparison: Comparison, board: Board | None) -> dict[str, Any] | None:
    if (verdict := (board or comparison).verdict) is None:
        return None
    # A live model keeps its key when it is pinned as it stands.
    keys = {row.entry.key: row.candidate.key for row in _pin_rows(board) if row.is_live}
    places = {"leader": verdict.leader or None, "runner_up": verdict.runner_up}
    return verdict.as_json() | {place: keys.get(key or "", key) for place, key in places.items()}


def _pin_rows(board: Board | None) -> list[BoardRow]:
    return board.pin_rows if board else []


def _ending_notes(comparison: Comparison) -> Iterator[str]:
    for result in comparison.models.values():
        title, ending = result.fit.title, result.ending
        if result.fit.stopped and not (ending.stop and ending.round < len(result.fit)):
            yield f"{title}: {result.fit.stopped}"
        elif stop := ending.stop:
            measure = f"{stop.metric.label} on {stop.chosen_on}"
            if stop.is_still_falling:
                yield f"{title}: {measure} is still falling at round {len(stop.curve):,}. Raise --iterations."
            else:
                yield f"{title}: stops at round {stop.round:,} of {len(stop.curve):,}, by {measure}."


def _apart_notes(board: Board | None) -> list[str]:
    if not (board and board.apart):
        return []
    pins = (f"{pin.title}: {pin.how_data_differs(board.experiment)}" for pin in board.apart)
    return [f"Pinned on other data or splits, so not ranked: {'; '.join(pins)}."]


def _data_lines(comparison: Comparison, seen: int) -> list[str]:
    split, schema, costs = comparison.split, comparison.split.schema, comparison.experiment.costs
    positive = split.schema.class_names[1:] if len(split.schema.classes) == 2 else []
    test = f"test cases, {seen:,} of them seen" if seen else "sealed test cases"
    roles = schema.weight, schema.exposure
    return [
        f"{comparison.experiment.source.title}: predicting {task_text(split)}",
        f"{len(split.train):,} training, {len(split.validation):,} validation and {len(split.test):,} {test}"
        f" ({split.method})",
        *(f"Probabilities are of {name}, which is called {costs.bound}" for name in positive),
        *schema.weighting_sentences,
        *(f"Dropped {count:,} {reason}" for reason, count in split.why_dropped.items()),
        *(f"Left out {name}: {why}" for name, why in split.ignored.items() if name not in roles),
    ]


def _score_rows(comparison: Comparison, board: Board | None) -> list[list[str]]:
    show, baselines = comparison.metric.show, comparison.baselines
    schema = comparison.split.schema
    rows = [[comparison.metric.titled(schema.target), "members", "training", "validation", "best round"]]
    for result in (*comparison.models.values(), comparison.single_tree):
        at = result.best_round
        best = "" if at is None else f"{at:,} ({show(result.curve.validation[at - 1])})"
        scores = show(result.train_score), show(result.validation_score)
        rows.append([result.fit.title, f"{len(result.shown):,}", *scores, best])
    for row in _pin_rows(board):
        scores = show(row.train_score), show(row.validation_score)
        rows.append([row.entry.title, f"{row.members:,}", *scores, ""])
    floor = comparison.metric.floor[0].upper() + comparison.metric.floor[1:]
    for name, score in (("Constant", baselines.constant), (floor, baselines.bayes)):
        rows += [] if score is None or math.isnan(score) else [[name, "", "", show(score), ""]]
    return rows


def _total_rows(comparison: Comparison, board: Board | None) -> list[list[str]]:
    """Where the total is what a user is after, or where some model's is far off."""
    split, show = comparison.split, comparison.metric.show
    predictions = {result.fit.title: result.predictions for result in comparison.models.values()}
    predictions |= {row.entry.title: row.entry.predictions for row in _pin_rows(board)}
    found = {title: totals for title, values in predictions.items() if (totals := _totals(values, split))}
    is_summed = split.schema.exposure or usual_loss_on(comparison.experiment.source)
    if not any(totals.adds_up and (is_summed or totals.is_far_off) for totals in found.values()):
        return []
    rows = [[f"Total {split.schema.target}", "observed", "expected", "", ""]]
    for title, totals in found.items():
        remark = "within chance" * totals.is_within_chance
        rows.append([title, show(totals.observed), show(totals.expected), totals.gap_text, remark])
    return rows
