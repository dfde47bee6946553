"""Score any predictions in a table against its outcomes, and give the verdict."""

import argparse
import json
import textwrap
from dataclasses import replace

from engine.cli.options import add_reading_options, flag, read_file
from engine.common.errors import InputError
from engine.data.costs import THRESHOLD, Costs
from engine.evidence.scorecards.scorecard import Scorecard, scorecard_of
from engine.evidence.scorecards.working import figure, headline_scores
from engine.metrics import METRICS, Metric
from engine.reports.summary import aligned, decision_json
from engine.settings import FALSE_ALARM_COST, MISS_COST

_COSTS = MISS_COST, FALSE_ALARM_COST

_PARAMETERS = [metric.setting for metric in METRICS.values() if metric.setting]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table of outcomes, with a column for each candidate")
    add("--target", metavar="COL", required=True, help="the column of outcomes")
    usual = "error or rmse; log_loss if a class is rare; cost if costs differ; poisson for a count"
    add("--metric", choices=METRICS, help=f"what the verdict measures; default {usual}")
    for setting in _PARAMETERS:
        add(flag(setting.name), metavar="N", help=f"{setting.help} Default: {setting.default}.")
    add("--weight", metavar="COL", help="how much each row counts; default a column called weight")
    exposure = "what outcomes and predictions built up over; default a column called exposure"
    add("--exposure", metavar="COL", help=exposure)
    add("--threshold", metavar="T", help=f"{THRESHOLD.help} Default: what the costs give.")
    for cost in _COSTS:
        add(flag(cost.name), metavar="N", help=f"{cost.help} Default: the file's, or 1.")
    add("--positive", metavar="LABEL", help="the class that the probabilities are of")
    add("--ignore", metavar="COL", action="append", help="leave a column out; may be repeated")
    add("--json", action="store_true", help="print the scores and the verdict as JSON")
    add_reading_options(parser)


def run(options: argparse.Namespace) -> None:
    threshold = None if options.threshold is None else THRESHOLD.parse(options.threshold)
    table = read_file(options.file, options, options.sheet)
    task = METRICS[options.metric].task if options.metric else None
    card = scorecard_of(
        table, options.target, task, options.positive, options.ignore or (), options.weight, options.exposure
    )
    for name in ("threshold", "positive", *(cost.name for cost in _COSTS)):
        if getattr(options, name) is not None and len(card.schema.classes) != 2:
            raise InputError(
                f"{flag(name)} needs two classes, and {card.schema.target!r} is not read as two."
            )
    miss, false_alarm = (
        None if (text := getattr(options, cost.name)) is None else cost.parse(text) for cost in _COSTS
    )
    card = card.under(Costs(miss or card.costs.miss, false_alarm or card.costs.false_alarm, threshold))
    metric = card.metric(options.metric)
    for setting in _PARAMETERS:
        if (typed := getattr(options, setting.name)) is not None:
            if setting is not metric.setting:
                raise InputError(f"{flag(setting.name)} does not apply to {metric.label}.")
            metric = replace(metric, parameter=float(setting.parse(typed) or 0))
    if options.json:
        report = {
            "metric": metric.name,
            "scores": {name: metric.reading(score) for name, score in card.scores(metric).items()},
            "verdict": card.verdict(metric).as_json(),
            "decision": decision_json(card.schema, card.costs),
            "cases": len(card.outcome),
            "classes": card.schema.class_names,
            "weight": card.schema.weight or None,
            "exposure": card.schema.exposure or None,
            "ignored": card.ignored,
            "notes": table.notes,
        }
        print(json.dumps(report, allow_nan=False))
    else:
        print(*table.notes, _as_text(card, metric), sep="\n")


def _as_text(card: Scorecard, metric: Metric) -> str:
    scores, classes = headline_scores(card, metric), card.schema.class_names
    rows = [[entry.title, *(figure(each[entry.key]) for each in scores.values())] for entry in card.entries]
    about = [f"Left out, as they hold no predictions: {', '.join(card.ignored)}"] * bool(card.ignored)
    about += [f"Rows are weighted by {card.schema.weight}."] * bool(card.schema.weight)
    about += [f"Scores are of rates, per unit of {card.schema.exposure}."] * bool(card.schema.exposure)
    if len(classes) == 2:
        about.append(f"Probabilities are of {classes[1]}, which is called {card.costs.bound}.")
    verdict = textwrap.fill(card.verdict(metric).text, 100)
    return "\n\n".join(filter(None, ("\n".join(about), aligned([["", *scores], *rows]), verdict)))
