import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine import Experiment, Ledger, live_candidates
from engine.saving.document import Document
from engine.saving.files import save_document
from engine.settings import SETTINGS
from main import main

ROOT = Path(__file__).parents[1]


@pytest.fixture
def table(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "loans.csv"
    rows = [
        f"{at},{x:.3f},{z:.3f},{'yes' if x + z / 2 > 0 else 'no'}"
        for at, (x, z) in enumerate(random.normal(size=(200, 2)), 1)
    ]
    path.write_text("\n".join(["Id,income,debt,repaid", *rows]))
    return str(path)


def compared(capsys, *words):
    assert main(["compare", "--json", *words]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_json_has_the_documented_shape(capsys, table):
    result = compared(
        capsys, table, "--target", "repaid", "--iterations", "9", "--forest-size", "4", "--depth", "1"
    )
    data, models = result["data"], result["models"]
    assert (data["task"], data["features"], data["classes"]) == (
        "classification",
        ["income", "debt"],
        ["no", "yes"],
    )
    assert list(data["ignored"]) == ["Id"]
    assert data["rows"] == {"train": 120, "validation": 40, "test": 40, "dropped": 0}
    assert [len(models["adaboost"][name]) for name in ("train", "validation", "epsilon", "alpha")] == [9] * 4
    assert len(models["random_forest"]["out_of_bag"]) == 4
    assert set(result["verdict"]) == {"call", "leader", "runner_up", "difference", "interval", "text"}


def test_predictions_give_back_the_printed_scores(capsys, table, tmp_path):
    models = compared(capsys, table, "--metric", "brier", "--predictions", str(tmp_path / "out.csv"))[
        "models"
    ]
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    source = Path(table).read_text().splitlines()
    assert all(source[int(row["row"])].endswith(row["observed"]) for row in rows)
    for key, model in models.items():
        brier = np.mean([(float(row[key]) - (row["observed"] == "yes")) ** 2 for row in rows])
        assert brier == pytest.approx(model["validation"][model["members"] - 1]) == model["score"]


def test_a_table_stops_early_unless_told_not_to_and_its_curves_stay_whole(capsys, table):
    words = table, "--learning-rate", "1", "--iterations", "60", "--forest-size", "5"
    booster = compared(capsys, *words)["models"]["gradient_boosting"]
    assert (
        booster["members"] == np.argmin(booster["early_stop"]["curve"]) + 1 < len(booster["validation"]) == 60
    )
    flags = "--no-stop-early --splits gradient --l2 0.5 --boosting-features all --adaboost-depth 1"
    models = compared(capsys, *words, *flags.split())["models"]
    booster = models["gradient_boosting"]
    assert (booster["members"], booster["early_stop"], models["adaboost"]["settings"]["depth"]) == (
        60,
        None,
        1,
    )
    assert [booster["settings"][name] for name in ("splits", "l2", "features_per_split")] == [
        "gradient",
        0.5,
        None,
    ]


def test_the_flags_that_tuning_prints_give_its_result_again(capsys, table):
    assert main(["compare", table, "--tune", "--json"]) == 0
    out, error = capsys.readouterr()
    assert compared(capsys, table, *error[error.index("--") :].split()) == json.loads(out)


def test_a_saved_experiment_is_reported_with_its_position_pick_and_pins(capsys, tmp_path):
    path, small = tmp_path / "work.elab", Experiment(iterations=40, forest_size=20)
    ledger = Ledger().with_pins([*live_candidates(small.changed(depth=1))[:1], *live_candidates(small)[2:]])
    picked = small.picked("gradient_boosting", 40, gradient_boosting_round=9)
    save_document(Document(picked, 30, ledger=ledger), path)
    result = compared(capsys, str(path), "--predictions", str(tmp_path / "out.csv"))
    assert [model["members"] for model in result["models"].values()] == [30, 9, 20]
    assert [pin["members"] for pin in result["pins"].values()] == [40, 20]
    assert result["verdict"]["text"].startswith("The models are unfinished")
    assert result["verdict"]["leader"] in (*result["models"], "pin 1")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert all(row["pin 2"] == row["random_forest"] for row in rows)
    assert main(["compare", str(path)]) == 0
    assert "AdaBoost (pin 1)" in capsys.readouterr().out


def test_regression_has_all_three_models_and_the_text_names_the_verdict(capsys):
    result = compared(capsys, "--dataset", "concrete", "--loss", "huber", "--metric", "mae")
    assert list(result["models"]) == ["adaboost", "gradient_boosting", "random_forest"]
    assert main(["compare", "--dataset", "concrete", "--loss", "huber", "--metric", "mae"]) == 0
    assert (
        result["verdict"]["text"].split()[:12]
        == " ".join(capsys.readouterr().out.split("\n\n")[-1].split()[:12]).split()
    )


def test_the_verdict_says_when_validation_rows_were_trained_on(capsys, table):
    assert (
        "200 of these cases were also trained on"
        in compared(capsys, table, "--validation", table)["verdict"]["text"]
    )


def test_the_seed_decides_everything(capsys):
    first, again, other = (compared(capsys, "--seed", seed, "--iterations", "5") for seed in "112")
    assert first == again != other


def test_every_setting_has_a_flag_and_a_field(capsys):
    with pytest.raises(SystemExit):
        main(["compare", "--help"])
    text = capsys.readouterr().out
    assert {f"--{name.replace('_', '-')}" for name in SETTINGS} <= set(text.replace(",", " ").split())
    assert "Default: off; for a table, on." in " ".join(text.split())
    assert set(SETTINGS) == set(Experiment().settings)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--learning-rate 7", "Learning rate must be"),
        ("--depth two", "Boosting tree depth must be"),
        ("--dataset iris", "invalid choice"),
        ("--metric rmse", "does not apply to classification"),
        ("--features-per-split 3", "only 2"),
        ("--dataset penguins --noise 0.1", "--noise does not apply"),
        ("--tune --no-stop-early", "--no-stop-early does not apply"),
        ("--adaboost-round 301", "at most the number of iterations"),
        ("--target y", "needs a table"),
        ("--colour red", "unrecognized"),
        ("absent.csv", "absent.csv"),
        ("{table} --target age", "'age'"),
        ("{table} --predictions {table}", "not overwritten"),
        ("{table} --predictions {table}/out.csv", "out.csv"),
    ],
)
def test_bad_input_exits_2_with_one_line(capsys, table, words, cause):
    assert main(["compare", *(word.format(table=table) for word in words.split())]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error


def run_without_display(*command):
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so():
    result = run_without_display(sys.executable, "main.py")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no display" in result.stderr


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_real_window_opens_a_table_under_xvfb(table):
    result = run_without_display(
        "xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, "tests/launch.py", table
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.split() == ["xcb", "40", "validation", "cases"]
