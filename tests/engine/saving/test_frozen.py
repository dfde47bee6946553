"""Files of experiment version 2 and model version 1, as they were first written. Never write them again."""

import json
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from msgspec import Struct

from engine.ensembles import MODELS
from engine.evidence.choosing.board import finished_board
from engine.lab import Lab
from engine.saving import migration, model_file, model_trees, records
from engine.saving.files import open_document, save_document
from tests.engine.saving.examples import members_of

EXPERIMENTS, MODEL_FILES = (
    Path(__file__).parent / "version_2",
    Path(__file__).parents[1] / "predicting/version_1",
)
# For each experiment in a file, and each of its parts: the cases, and the sums of their features and weighted outcomes.
EXPECTED = json.loads((EXPERIMENTS / "expected.json").read_text())


def frozen(name):
    return open_document(EXPERIMENTS / f"{name}.elab")


def values_in(path):
    """Each value of its JSON by its place, with an array's bytes in place of its member's name."""
    members = members_of(path)

    def walk(value, place):
        if isinstance(value, dict | list) and value:
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(members[item] if key == "member" else item, (*place, key))
        else:
            yield place, value

    return dict(walk({name: item for name, item in members.items() if name.endswith(".json")}, ()))


def lost_in(again, path):
    kept, may_change = values_in(again), ("version", "written_by")
    return [
        place
        for place, value in values_in(path).items()
        if kept.get(place, "gone") != value and place[-1] not in may_change
    ]


@pytest.mark.parametrize("name", EXPECTED)
def test_an_experiment_opens_on_its_cases_and_loses_nothing(name, tmp_path):
    document = frozen(name)
    for experiment, expected in zip(document.experiments, EXPECTED[name], strict=True):
        split = Lab().split(experiment)
        parts = split.train, split.validation, split.test
        found = [(len(part), np.nansum(part.columns), part.outcome @ part.case_weights) for part in parts]
        assert np.ravel(found) == pytest.approx(expected, abs=1e-5)
    save_document(document, again := tmp_path / "again.elab")
    assert lost_in(again, EXPERIMENTS / f"{name}.elab") == []


@pytest.mark.parametrize("path", sorted(MODEL_FILES.glob("*.elmodel")), ids=lambda path: path.stem)
def test_a_model_loses_nothing(path, tmp_path):
    model_file.save_model(model_file.open_model(path), again := tmp_path / "again.elmodel")
    assert lost_in(again, path) == []


def test_weights_exposure_and_subjects_keep_their_roles():
    experiment = (document := frozen("weights")).experiment
    assert experiment.source.weighting == {"weight": "copies", "exposure": "years"}
    assert (experiment.loss, experiment.tweedie_power, experiment.splits, experiment.l2) == (
        "tweedie",
        1.3,
        "newton",
        2.5,
    )
    assert (experiment.stop_early, document.position, document.ledger.pins[0].experiment.quantile) == (
        True,
        5,
        0.8,
    )
    by_time, subjects = Lab().split(frozen("subjects").experiment).validation.groups
    assert 1 < len(set(subjects)) < len(subjects) == len(by_time)


def test_costs_picks_pins_and_looks_keep_their_meaning():
    document = frozen("tuned")
    experiment, ledger = document.experiment, document.ledger
    assert (experiment.costs.threshold, experiment.source.class_names[1]) == (pytest.approx(2 / 7), "no")
    assert experiment.picks == {"random_forest": 12, "gradient_boosting": 8, "adaboost": 8}
    assert [look.is_scored for look in ledger.openings] == [False, True, True]
    board = finished_board(experiment, ledger)
    rows = [board.row(f"pin {number}") for number in range(1, 5)]
    assert [(row.candidate.key, row.members, row.test_score is not None) for row in rows] == [
        ("adaboost", 3, False),
        ("gradient_boosting", 5, True),
        ("random_forest", 5, False),
        ("single_tree", 1, False),
    ]
    assert board.seen.count == len(board.split.test)
    assert not board.is_first_look(rows[1])


def test_a_talk_keeps_its_slides():
    slides = frozen("talk").slides
    assert [(slide.title, slide.view.experiment.source.title) for slide in slides] == [
        ("Claims <b>by age</b>", "Motor claims"),
        ("Wähle ν", "Canvas: two classes"),
        ("", "Ten points, edited"),
        ("Next year", "policies.csv"),
        ("Penguins", "Palmer penguins"),
    ]
    first = slides[0].view
    assert (first.position, first.options["hide_validation"], first.pins[0].model.depth) == (4, True, 1)


@pytest.mark.parametrize(
    ("paths", "modules"),
    [
        (sorted(EXPERIMENTS.glob("*.elab")), [records]),
        (sorted(MODEL_FILES.glob("*.elmodel")), [model_file, model_trees]),
    ],
    ids=["experiments", "models"],
)
def test_every_key_has_a_value_in_some_frozen_file(paths, modules):
    """A new key or version needs a new file beside these."""
    values = [each for path in paths for each in values_in(path).items()]
    filled = {key for place, value in values if value not in (None, "", [], {}) for key in place}
    kinds = (kind for module in modules for kind in vars(module).values() if isinstance(kind, type(Struct)))
    assert {key for kind in kinds for key in kind.__struct_fields__} - filled == set()
    latest = migration.VERSION if records in modules else model_file.VERSION
    assert latest in {value for place, value in values if place[1:] == ("version",)}


def test_every_model_and_way_to_combine_trees_is_frozen():
    manifests = [members_of(path)["model.json"] for path in MODEL_FILES.glob("*.elmodel")]
    assert {manifest["key"] for manifest in manifests} >= set(MODELS)
    assert {each["trees"]["combination"] for each in manifests} == set(get_args(model_trees.Combination))
