"""Run by tests/extending, in a copy of the program that has one more model, loss and setting."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from engine import Dataset, Experiment, GradientBoosting
from engine.data.previews import named_source
from engine.display import options
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.reports.scikit_learn import constructor_calls
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from gui.widgets.figure import figures_in
from main import main

KEY = "bagged_stumps"
SMALL = {"iterations": 8, "forest_size": 5}
FLAGS = ["--iterations", "8", "--forest-size", "5", "--stumps", "6"]
ON_NUMBERS = ["--dataset", "wave", "--loss", "lopsided", *FLAGS]
PAGES = {
    "rounds": options.ROUNDS_PAGE,
    "tuning": options.TUNING_PAGE,
    "bias_variance": options.BIAS_VARIANCE_PAGE,
    "evidence": options.EVIDENCE_PAGE,
    "data": options.DATA_PAGE,
}


def test_the_loss_is_the_one_that_is_fitted():
    fit = GradientBoosting(1.0, 20, loss="lopsided").fit(Dataset([[0], [0]], [0, 4], "regression"))
    assert fit.predict([[0]]) == pytest.approx([3])  # where 3 (4 − F) = F


@pytest.mark.parametrize(("data", "loss"), [("moons", None), ("penguins", None), ("wave", "lopsided")])
def test_every_page_of_every_tab(open_window, data, loss):
    user = open_window(Experiment(loss=loss, source=named_source(data), **SMALL))
    session = user.session
    user.type("Stumps", "6")
    assert len(user.view.frame.comparison.models[KEY].shown) == 6
    assert {"Bagged stumps map", "Bagged stumps curves"} <= {figure.name for figure in figures_in(user.view)}
    session.pin()
    session.set_option(options.TUNING_ROUNDS, 100)
    session.set_option(options.TUNING_TREES, 50)
    session.set_option(options.BIAS_VARIANCE_SAMPLES, 10)
    session.set_option(options.EVIDENCE_CANDIDATE, KEY)
    session.set_option(options.EVIDENCE_REPEATS, 1)
    session.set_option(options.EVIDENCE_CROSS_VALIDATE, True)
    for tab in options.TAB.labels:
        session.set_option(options.TAB, tab)
        for model in (KEY, "gradient_boosting") if tab == "rounds" else (KEY,):
            session.set_option(options.ROUNDS_MODEL, model)
            for page in PAGES[tab].labels if tab in PAGES else [None]:
                if page:
                    session.set_option(PAGES[tab], page)
                for position in (0, 2, None) if tab == "rounds" else (None,):
                    session.set_position(position)
                    user.settle()
                    user.window.grab()
                    assert user.window.notice.topic not in ("fit", "unexpected"), (tab, page, model)


def test_compare_and_score(tmp_path, capsys):
    predictions = tmp_path / "predictions.csv"
    assert main(["compare", *ON_NUMBERS, "--json", "--predictions", str(predictions)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert len(printed["models"][KEY]["validation"]) == 6
    assert main(["score", str(predictions), "--target", "observed", "--json"]) == 0
    assert KEY in capsys.readouterr().out
    assert main(["compare", *ON_NUMBERS]) == 0
    assert "bagged stumps with 6 stumps" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("tab.png", []),
        ("tab.gif", []),
        ("map.svg", ["--plot", "Bagged stumps map"]),
        ("rounds.pdf", ["--view", "rounds", "--option", f"rounds_model={KEY}"]),
        ("loss.png", ["--view", "rounds", "--option", "rounds_page=loss"]),
        ("report.pdf", ["--view", "evidence"]),
        ("curves.csv", []),
    ],
)
def test_exports(protected_application, tmp_path, name, words):
    assert main(["export", *ON_NUMBERS, *words, "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / name).stat().st_size > 500
    if name.endswith(".csv"):
        assert f"{KEY}_validation_rmse" in next(csv.reader((tmp_path / name).open(encoding="utf-8-sig")))


def test_the_scikit_learn_code_runs():
    experiment = Experiment(named_source("wave"), loss="lopsided", **SMALL)
    train, made = experiment.source.split(experiment.sampling).train, {}
    exec(constructor_calls(experiment, train), made)
    assert np.isfinite(made["gradient_boosting"].fit(train.X, train.y).predict(train.X)).all()


def test_files_keep_the_additions_and_older_files_still_open(tmp_path):
    experiment = Experiment(named_source("wave"), loss="lopsided", stumps=7)
    document = Document(experiment, ledger=Ledger().with_pins(live_candidates(experiment)))
    save_document(document, tmp_path / "new.elab")
    assert open_document(tmp_path / "new.elab") == document
    older = open_document(Path("tests/engine/saving/version_1/table.elab"))
    assert older.experiment.stumps == 4


def test_a_lesson_can_use_them(tmp_path, capsys):
    lesson = Path("tests/extending/new_lesson.toml")
    assert main(["lessons", "--check", "--seeds", "1", str(lesson)]) == 0, capsys.readouterr()
