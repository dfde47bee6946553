"""A document of every kind, and ways to look inside and alter a file."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.comparison import compare
from engine.data.editing import editable
from engine.data.previews import named_source
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.evidence.choosing.sealing import sealed_cases
from engine.experiment import Experiment
from engine.lab import Lab
from engine.saving.document import Document, Slide
from engine.tables import TableSource, parse_table
from engine.view_state import ViewState

VERSION_1 = Path(__file__).parent / "version_1"
QUICK = {"iterations": 8, "forest_size": 5}


def clinic_text(rows=80, seed=0):
    random, lines = np.random.default_rng(seed), ["full name,family id,seen on,dose,ward,stage,recovered"]
    for row in range(rows):
        dose, ward = random.uniform(0, 10), random.choice(["east", "west", "süd"])
        outcome = "" if row == 7 else "yes" if dose + random.normal(0, 2) > 5 else "no"
        cells = (
            *(
                f"Secret Person{row}",
                f"SECRET-{random.integers(25)}",
                np.datetime64("2020-01-01") + np.timedelta64(37 * row % 101, "D"),
            ),
            *("" if row == 3 else f"{dose:.2f}", ward, "ab"[row % 4 == 0], outcome),
        )
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines)


def clinic(rows=80, seed=0):
    source = TableSource.guess(parse_table(clinic_text(rows, seed), "clinic.csv"), "recovered")
    return source.with_split("stratified").without(["full name", "family id", "seen on", "stage"])


def on(source, **settings):
    return Experiment(source, **QUICK | settings)


def edited(source):
    drawing = editable(source, Experiment().sampling)
    return drawing.without(np.arange(len(drawing)) == 1).added(drawing.columns[:, :1] + 0.25, np.ones(1))


def opened(ledger, experiment):
    cases = sealed_cases(experiment.source, Lab().split(experiment))
    return ledger.with_opening(live_candidates(experiment, 4)[0], cases)


def documents():
    table, random = clinic(), np.random.default_rng(1)
    canvas = named_source("blank_two_classes").added(
        random.uniform(0, 10, (2, 48)), random.integers(0, 2, 48)
    )
    ledger = Ledger().with_pins(live_candidates(on(table.without(["ward"]), depth=1))[1:])
    ledger = opened(ledger, on(table))
    ledger = replace(ledger, openings=ledger.openings + opened(Ledger(), on(named_source("moons"))).openings)
    options = {"tab": "evidence", "controls": ["data", "depth"], "log_rounds": True}
    sample = on(named_source("steps"), train_size=40, validation_size=30, loss="huber", seed=5, outliers=0.1)
    sources = {
        "groups": table.with_split("group", "family id"),
        "time": table.with_split("time", "seen on").with_target("dose"),
        "flag": table.with_split("flag", "stage").with_positive_class("no"),
        "two_tables": table.with_validation(clinic(30, 1).table),
        "edited_table": edited(
            table.without(["ward"])
            .with_target("dose")
            .with_use("recovered", "left out")
            .with_use("seen on", "number")
        ),
        "edited_example": edited(named_source("ten_points")),
        "canvas": canvas,
        "bundled": named_source("penguins"),
    }
    return {
        "table": Document(on(table), 6, options, ledger, "Wähle <b>ν</b> = 0.1.\nThen look."),
        "simulated": Document(sample),
        **{name: Document(on(source)) for name, source in sources.items()},
    }


def talk():
    """Its slides are on a table that nothing else uses, on a sample and on edited points."""
    table = on(clinic().without(["ward"]))
    pins = Ledger().with_pins(live_candidates(table.changed(depth=1))[:1]).pins
    sample = on(named_source("steps"), train_size=40, validation_size=30)
    views = {
        "Patients": ViewState(table, 3, {"tab": "data", "data_sort": "full name"}, pins),
        "Wähle <b>ν</b>": ViewState(sample.changed(seed=4), None, {"log_rounds": True}),
        "": ViewState(on(edited(named_source("ten_points")))),
    }
    return Document(sample, slides=tuple(Slide(title, view) for title, view in views.items()))


def scores(experiment, position=None):
    *_, last = compare(Lab(), experiment, position)
    numbers = {key: [item.train_score, item.validation_score] for key, item in last.models.items()}
    return {key: [item for item in pair if item == item] for key, pair in numbers.items()}


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return {name: json.loads(item) if name.endswith(".json") else item for name, item in members.items()}


def write(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, item in members.items():
            archive.writestr(name, item if isinstance(item, bytes) else json.dumps(item))
    return path
